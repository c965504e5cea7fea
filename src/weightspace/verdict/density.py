"""The density witness: if q is the posterior, log p(y, w) − log q(w) is the same at every w."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from weightspace.arrays import EPS, Array
from weightspace.findings import Density
from weightspace.verdict.targets import Whitening

POINTS = 64
FLOOR = 2e-7  # room for the digits that other, equally correct algebra loses
SAFETY = 16.0
MAX_CANCELLATION = 2e-6  # more would hide an error of 1e-5 under any wide prior
MAX_VOUCHED_SPREAD = 1e-3

#: Each variable's values, with a leading axis over the points.
Points = Mapping[str, Array]
LogDensity = Callable[[Points], Array]


def witness(log_p: LogDensity, log_q: LogDensity, points: Points, claim_noise: float) -> Density:
    """Judge whether two log densities differ by a constant, up to round-off.

    Round-off in evaluating them is measured, by moving each point in its last bits.
    `claim_noise` is what round-off in the claim's own numbers may add.
    """
    rng = np.random.default_rng(0)
    nudged = {k: v * (1 + EPS * rng.choice([-2, -1, 1, 2], v.shape)) for k, v in points.items()}
    with np.errstate(all="ignore"):
        p, q = log_p(points), log_q(points)
        p_moved, q_moved = np.abs(log_p(nudged) - p), np.abs(log_q(nudged) - q)
    moved = p_moved + q_moved
    if (np.isfinite(q_moved) & (p == -np.inf)).any():
        return Density("varies", "the claim gives density to values that the model rules out")
    if (np.isfinite(p_moved) & (q == -np.inf)).any():
        return Density("varies", "the claim gives no density to values that the model allows")
    usable = np.isfinite(moved)  # a draw may have rounded onto a boundary
    p, q, moved = p[usable], q[usable], moved[usable]
    flat = np.hstack([values.reshape(len(values), -1) for values in points.values()])[usable]
    if min(len(np.unique(column)) for column in flat.T) < POINTS // 2:
        return Density("abstains", "too few distinct points have a finite density")
    gaps = p - q
    spread = float(gaps.std())
    allowance = FLOOR + SAFETY * _rms(moved + EPS * (np.abs(p) + np.abs(q))) + claim_noise
    evidence = spread, allowance, float(gaps.mean()), (gaps - gaps.mean()).tolist(), q.tolist()
    if spread > allowance:
        return Density("varies", "", *evidence)
    if spread > MAX_VOUCHED_SPREAD:
        why = f"precision ran out (round-off alone could explain the spread of {spread:.1e})"
        return Density("abstains", why, *evidence)
    return Density("constant", "", *evidence)


@dataclass(frozen=True, eq=False)
class Normal:
    """A claimed N(mean, cov), as far as floating point can represent it."""

    mean: Array
    whitening: Whitening

    def log_density(self, w: Array) -> Array:
        z = (w - self.mean) @ self.whitening.matrix.T
        log_det = np.log(self.whitening.eigenvalues).sum() + 2 * np.log(self.whitening.sd).sum()
        return np.asarray(-((z**2).sum(axis=1) + log_det + len(self.mean) * np.log(2 * np.pi)) / 2)

    def sample(self, number: int, seed: int) -> Array:
        z = np.random.default_rng(seed).standard_normal((number, len(self.mean)))
        root = self.whitening.axes * np.sqrt(self.whitening.eigenvalues)
        return np.asarray(self.mean + z @ root.T * self.whitening.sd)

    def noise(self, w: Array) -> float:
        """Bound what round-off does to log q when the claim was computed by inverting A.

        An explicit inverse C leaves a residual of about ε|C||A| on one side or ε|A||C| on the
        other. Either acts on the mean and on w − mean, and moves log q through its gradient.
        """
        sd, axes, eigenvalues = self.whitening.sd, self.whitening.axes, self.whitening.eigenvalues
        cov, precision = (axes * eigenvalues) @ axes.T, (axes / eigenvalues) @ axes.T
        offset, mean = (w - self.mean) / sd, self.mean / sd
        residual, gradient = EPS * np.abs(cov) @ np.abs(precision), np.abs(offset @ precision)
        left = (gradient @ residual * (np.abs(offset) + np.abs(mean))).sum(axis=1)
        right = np.abs(precision @ mean) @ residual @ np.abs(offset).T
        return _rms(left + right)


def normal_witness(
    log_p: Callable[[Array], Array],
    drawn: Array,
    mean: Array,
    cov: Array,
    prior_cov: Array,
    seed: int,
) -> Density:
    """Test a Gaussian claim at draws from the sampler and from the claim itself.

    With the claim's own draws, the witness does not depend on a healthy sampler.
    """
    claim = Normal(mean, Whitening.of(cov))
    if not claim.whitening.resolved.all():
        return Density("abstains", "precision ran out (the covariance is singular to round-off)")
    w = np.vstack([drawn, claim.sample(POINTS, seed)])
    # Woodbury's identity subtracts from the prior covariance, and keeps only its last digits.
    shrinkage = ((np.abs(claim.whitening.matrix) @ np.sqrt(np.diag(prior_cov))) ** 2).sum()
    noise = claim.noise(w) + min(EPS * float(shrinkage), MAX_CANCELLATION)
    return witness(
        lambda at: log_p(at["w"]), lambda at: claim.log_density(at["w"]), {"w": w}, noise
    )


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
