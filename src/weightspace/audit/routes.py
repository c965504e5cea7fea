"""The independent routes: NUTS, forward simulation, PyMC's log density and quadrature."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize, special

from weightspace.arrays import Array
from weightspace.checks.foreign_draws import check_draws
from weightspace.checks.linear_case import confirmed_source, linear_data
from weightspace.claim import Claim
from weightspace.findings import Verdict
from weightspace.models.density import linear_log_joint, log_density
from weightspace.options import ALPHA, Options
from weightspace.problem import Problem
from weightspace.verdict.moments import threshold

STATISTICAL_TESTS = 20  # at most; they share alpha
DRAWS = 192_000
REPETITIONS = 400_000


@dataclass(frozen=True)
class Outcome:
    """Whether a formula matched its route, and the numbers that show it."""

    verdict: Verdict
    detail: str

    def __and__(self, other: "Outcome") -> "Outcome":
        order = [Verdict.AGREE, Verdict.INCONCLUSIVE, Verdict.DISAGREE]
        verdict = max(self.verdict, other.verdict, key=order.index)
        return Outcome(verdict, f"{self.detail}; {other.detail}")


def _outcome(holds: Any, detail: str) -> Outcome:
    return Outcome(Verdict.AGREE if holds else Verdict.DISAGREE, detail)


def equal(formula: Any, found: Any, within: float = 1e-9) -> Outcome:
    """Compare with a route that has no Monte Carlo error."""
    error = np.abs(np.subtract(formula, found)).max() / np.abs(found).max()
    values = f"{np.ravel(formula)[0]:.4g} against {np.ravel(found)[0]:.4g}, " * (
        np.size(found) == 1
    )
    return _outcome(error <= within, f"{values}relative error {error:.0e}")


def expectation(formula: Any, repetitions: Array) -> Outcome:
    """Compare with the mean of independent repetitions, which lie along the first axis."""
    mean, mcse = repetitions.mean(axis=0), repetitions.std(axis=0) / np.sqrt(len(repetitions))
    z = np.abs((mean - formula) / mcse)
    limit = threshold(ALPHA / STATISTICAL_TESTS, np.size(z), len(repetitions) - 1)
    values = f"{formula:.4g} against {mean:.4f} ± {mcse:.4f}, " if np.ndim(z) == 0 else "largest "
    return _outcome(z.max() <= limit, f"{values}|z| {z.max():.1f} (limit {limit:.1f})")


def sampled(draws: Array, mean: Array, cov: Array) -> Outcome:
    """Compare with NUTS draws, by the moments witness alone."""
    result = check_draws(draws, Claim(mean, cov), alpha=ALPHA / STATISTICAL_TESTS)
    moments = result._evidence.moments
    detail = f"largest |z| {moments.table['z'].abs().max():.1f} (limit {moments.threshold:.1f})"
    return Outcome(result.verdict, result.reason if result.verdict == "inconclusive" else detail)


def pymc_density(family: str, value: Any, **parameters: Any) -> Array:
    """Evaluate one of PyMC's densities."""
    floats = {name: np.asarray(number, float) for name, number in parameters.items()}
    return np.exp(log_density(family, np.asarray(value, float), **floats))


class Bench:
    """One problem, as PyMC sees it."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self._seed = problem, seed

    def log_joint(self, w: Array) -> Array:
        return linear_log_joint(linear_data(self.problem), np.atleast_2d(w))

    @cached_property
    def w(self) -> Array:
        """NUTS draws of the weights."""
        source, _ = confirmed_source(self.problem, Options(self._seed), literal=True)
        return source(DRAWS).variables["w"]

    @property
    def f(self) -> Array:
        """NUTS draws of f*."""
        assert self.problem.X_new is not None
        return self.w @ self.problem.X_new.T

    def mode(self) -> Array:
        """Maximise the log density numerically."""
        found = optimize.minimize(
            lambda w: -self.log_joint(w)[0], self.problem.prior_mean, jac="3-point", tol=1e-9
        )
        return np.asarray(found.x)

    def curvature(self) -> Array:
        """Return minus the Hessian, by second differences, which are exact for a quadratic."""
        steps = np.eye(len(self.problem.names))
        single, origin = self.log_joint(steps), self.log_joint(0 * steps[0])
        double = np.array([self.log_joint(step + steps) for step in steps])
        return np.asarray(single[:, None] + single - double - origin)

    def log_integral(self) -> float:
        """Integrate p(y, w) over w by the trapezoid rule, on a grid laid over the draws."""
        flat = self.w.reshape(-1, self.w.shape[2])
        axes = np.linalg.cholesky(np.cov(flat.T))
        grid = np.array(list(itertools.product(np.arange(-7.0, 8.0), repeat=len(axes))))
        values = self.log_joint(flat.mean(axis=0) + grid @ axes.T)
        return float(special.logsumexp(values) + np.log(np.diag(axes)).sum())


class Lab:
    """The problems and the random numbers of one audit."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        inputs = self.rng.normal(1.0, 1.0, size=(8, 3))
        y = inputs[:6] @ [1.0, -2.0, 0.5] + 1.5 * self.rng.standard_normal(6)
        cov = [[4.0, 1.2, -0.8], [1.2, 1.0, 0.1], [-0.8, 0.1, 2.0]]
        linear = Problem(
            inputs[:6], y, noise_sd=1.5, prior_cov=cov, prior_mean=[0.5, -1, 2], X_new=inputs[6:]
        )
        curved = Problem(
            inputs[:6, 0], y, noise_sd=0.7, prior_cov=cov, basis="poly:2", X_new=[0.5, 3.5]
        )
        self.linear, self.curved = Bench(linear, seed), Bench(curved, seed + 1)

    def normal_samples(self, mean: float, sd: float, n: int) -> Array:
        """Simulate many independent samples of size n, one a row."""
        return self.rng.normal(mean, sd, size=(REPETITIONS, n))
