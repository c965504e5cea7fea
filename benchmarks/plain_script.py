"""The peer of `weightspace check`: default pm.sample, an ArviZ summary and a trace plot."""

import sys

import arviz_plots
import arviz_stats
import pandas as pd
import pymc as pm

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    y = table.pop("y").to_numpy()
    with pm.Model():
        w = pm.Normal("w", 0, 3, shape=table.shape[1])
        pm.Normal("y", table.to_numpy() @ w, 2, observed=y)
        trace = pm.sample(progressbar=False)
    print(arviz_stats.summary(trace))
    arviz_plots.plot_trace_dist(trace, backend="matplotlib").savefig(sys.argv[2])
