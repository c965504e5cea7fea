"""Correct digits on NIST's certified regressions: python benchmarks/accuracy.py FOLDER.

FOLDER holds a CSV for each set, with the response `y`, and certified.json, which gives each set's
`degree` or `predictors`, `intercept`, `coef`, `coef_sd` and `residual_sd`.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import weightspace as ws


def nist_problems(folder: Path) -> Iterator[tuple[str, ws.Problem, dict[str, Any]]]:
    """Yield each set with a very wide prior, and its certified values."""
    for name, certified in json.loads((folder / "certified.json").read_text()).items():
        table = pd.read_csv(folder / f"{name}.csv")
        degree = certified.get("degree")
        problem = ws.Problem(
            table.drop(columns="y"),
            table["y"],
            basis=f"powers:{degree}" if degree else None,
            intercept=certified["intercept"],
            noise_sd=float(certified["residual_sd"]) or 1.0,  # two sets fit exactly
            prior_sd=1e30,
        )
        yield name, problem, certified


def digits(found: np.ndarray, certified: list[str]) -> float:
    """Count the correct digits of the worst value."""
    error = np.abs(found / np.array(certified, float) - 1).max()
    return float(np.clip(-np.log10(max(error, 1e-15)), 0, 15)) + 0.0


if __name__ == "__main__":
    from sklearn.linear_model import LinearRegression
    from statsmodels.api import OLS

    warnings.simplefilter("ignore")
    print(
        "| Set | weightspace | its sds | `lstsq` | scikit-learn | with `tol=1e-16` | statsmodels "
        '| with `method="qr"` |\n' + "| --- " * 8 + "|"
    )
    for name, problem, certified in nist_problems(Path(sys.argv[1])):
        X, y, post = problem.X, problem.y, ws.posterior(problem)
        own, *peers = (
            f"{digits(found, certified['coef']):.1f}"
            for found in (
                post.mean,
                np.linalg.lstsq(X, y)[0],
                LinearRegression(fit_intercept=False).fit(X, y).coef_,
                LinearRegression(fit_intercept=False, tol=1e-16).fit(X, y).coef_,
                OLS(y, X).fit().params,
                OLS(y, X).fit(method="qr").params,
            )
        )
        exact = not float(certified["residual_sd"])
        sds = "–" if exact else f"{digits(np.sqrt(np.diag(post.cov)), certified['coef_sd']):.1f}"
        print(f"| {' | '.join([name, own, sds, *peers])} |")
