"""Times weightspace beside its peers.

python benchmarks/speed.py [startup] [process] [algebra] [sampling]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import WEIGHTSPACE, median_seconds, regression, run, write_table

import weightspace as ws


def show(times: dict[str, float], peer: str) -> None:
    for name, seconds in times.items():
        print(f"  {name}: {seconds:.2f} s, {seconds / times[peer]:.2f} × {peer}")


def least_ess_of_squares(w: np.ndarray) -> float:
    from arviz_stats.base import array_stats

    squares = ((w - w.mean(axis=(0, 1))) / w.std(axis=(0, 1))) ** 2
    return float(array_stats.ess(np.moveaxis(squares, 2, 0), method="mean").min())


def sampling(folder: Path) -> None:
    """A full check of a second problem, against default pm.sample run to the same ESS."""
    import pymc as pm

    ws.check(ws.Problem(*regression(10_000, 20, 0.9, seed=1), noise_sd=2, prior_sd=3), seed=1)
    X, y = regression(10_000, 20, 0.9, seed=2)
    start = time.perf_counter()
    result = ws.check(ws.Problem(X, y, noise_sd=2, prior_sd=3), seed=2)
    ours = time.perf_counter() - start
    goal = least_ess_of_squares(result.draws["posterior"]["w"].values)
    print(
        f"  check: {ours:.1f} s, {result.verdict}, {result.run['draws']:,} draws, ESS {goal:,.0f}"
    )

    def peer(draws: int) -> tuple[float, float]:
        start = time.perf_counter()
        with pm.Model():
            w = pm.Normal("w", 0, 3, shape=20)
            pm.Normal("y", X @ w, 2, observed=y)
            trace = pm.sample(draws, progressbar=False, random_seed=3)
        return time.perf_counter() - start, least_ess_of_squares(trace["posterior"]["w"].values)

    seconds, ess = peer(int(4000 * goal / peer(4000)[1]))  # a trial run sizes the real one
    ratio = seconds * goal / ess / ours
    print(f"  pm.sample: {seconds:.0f} s, ESS {ess:,.0f}; at equal ESS, {ratio:.0f} × check")


def process(folder: Path) -> None:
    """The whole command with its report, against a plain script."""
    write_table(table := folder / "small.csv", *regression(100, 5))
    model = ["--target", "y", "--no-intercept", "--noise-sd", 2, "--prior-sd", 3]
    script = [sys.executable, Path(__file__).with_name("plain_script.py"), table, folder / "t.png"]
    jobs = {
        "check": lambda: run([*WEIGHTSPACE, "check", table, *model, "--out", folder / "out"]),
        "plain script": lambda: run(script),
    }
    show(median_seconds(jobs, 5), "plain script")


def algebra(folder: Path) -> None:
    """The posterior with its covariance, validation included, on a million rows."""
    from sklearn.linear_model import BayesianRidge, Ridge

    X, y = regression(1_000_000, 50)
    far = X + 1e4  # too ill-conditioned for the Gram matrix
    jobs = {
        "posterior": lambda: ws.posterior(ws.Problem(X, y, noise_sd=2, prior_sd=3)).cov,
        "posterior by QR": lambda: ws.posterior(ws.Problem(far, y, noise_sd=2, prior_sd=3)).cov,
        "Ridge": lambda: Ridge().fit(X, y),
        "BayesianRidge": lambda: BayesianRidge().fit(X, y),
        "XᵀX": lambda: X.T @ X,
    }
    show(median_seconds(jobs, 5), "Ridge")


def startup(folder: Path) -> None:
    """The quick commands, against importing what any such program needs."""
    write_table(table := folder / "small.csv", *regression(100, 5))
    jobs = {
        "--help": lambda: run([*WEIGHTSPACE, "--help"]),
        "fit": lambda: run([*WEIGHTSPACE, "fit", table, "--target", "y"]),
        "imports": lambda: run([sys.executable, "-c", "import pandas, scipy.linalg"]),
    }
    show(median_seconds(jobs, 11), "imports")


if __name__ == "__main__":
    for benchmark in (startup, process, algebra, sampling):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            print(benchmark.__doc__)
            with tempfile.TemporaryDirectory() as scratch:
                benchmark(Path(scratch))
