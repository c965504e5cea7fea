"""Reads users' claims about named variables into what the verdict and the report need."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from weightspace.arrays import Array
from weightspace.claim import Claim, require_shapes
from weightspace.closed_form import ExactClaim, Posterior
from weightspace.draws import Draws
from weightspace.findings import Curve
from weightspace.limits import MAX_CHECKED_POINTS, MAX_SAMPLED_WEIGHTS, require_at_most
from weightspace.verdict.targets import Target, Whitening, why_no_covariance

POINTS_AT_ONCE = 32  # of f*, so that memory does not grow with X_new
CURVE_LEVELS = np.array([0.002, 0.998])
CURVE_POINTS = 60


@dataclass(eq=False)
class Reading:
    """The claims of one check. `distributions` keeps those that were SciPy's, by variable."""

    targets: list[Target] = field(default_factory=list)
    curves: dict[str, Curve] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)
    invalid: str | None = None
    distributions: dict[str, Any] = field(default_factory=dict)

    def add(
        self,
        claim: Any,
        name: str,
        labels: tuple[str, ...],
        shape: tuple[int, ...],
        seed: int,
        may_be_constant: bool = False,
        points: int | None = None,
    ) -> None:
        """Read a `Claim`, a `Posterior` or a SciPy distribution, for one variable."""
        require_at_most(f"The size of {name!r}", len(labels), MAX_SAMPLED_WEIGHTS)
        if isinstance(claim, Posterior):
            claim = ExactClaim(claim, None)
        if isinstance(claim, Claim):
            require_shapes(claim, len(labels), points)
            self._add_moments(claim, name, labels, may_be_constant)
        else:
            self._add_distribution(claim, name, labels, shape, seed)

    def _add_moments(
        self, claim: Claim, name: str, labels: tuple[str, ...], may_be_constant: bool
    ) -> None:
        mean, cov = claim.mean, claim.cov
        self._note_parts(name, mean=mean, covariance=cov)
        if mean is None and cov is None:
            return
        raw = Target(name, labels, lambda d: d.flat(name), mean, cov, whiten=True)
        if (
            isinstance(claim, ExactClaim)
            and cov is not None
            and not Whitening.of(cov).resolved.all()
        ):
            root, centre, size = claim.root, np.asarray(mean), len(labels)
            exact = Target(
                name,
                tuple(f"{name} axis {k + 1}" for k in range(size)),
                lambda d: (d.flat(name) - centre) @ root.T,
                np.zeros(size),
                np.eye(size),
                space="whitened",
            )
            self.targets += [replace(raw, whiten=False), exact]
        else:
            self.targets.append(raw)
        if cov is not None and (why := why_no_covariance(cov, may_be_constant)):
            self.invalid = f"the covariance of {name} {why}"
        if mean is not None and cov is not None:
            z = np.linspace(-4, 4, CURVE_POINTS)
            for label, middle, variance in zip(labels, mean, np.diag(cov), strict=True):
                if variance > 0:
                    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi * variance)
                    x = middle + z * np.sqrt(variance)
                    self.curves[label] = Curve(x.tolist(), density.tolist())

    def _add_distribution(
        self, claim: Any, name: str, labels: tuple[str, ...], shape: tuple[int, ...], seed: int
    ) -> None:
        from weightspace.verdict.distributions import method, read_distribution  # slow to import

        found = self.distributions[name] = read_distribution(claim, name, labels, shape, seed)
        self.targets += found.targets
        self._note_parts(name, median=found.median)
        if found.normal is not None:
            self._note_parts(name, mean=found.normal[0], covariance=found.normal[1])
        if found.log_density is None:
            self.unchecked.append(f"the dependence between the elements of {name}")
        if found.marginal is not None:
            quantile = method(found.marginal, "ppf", "icdf")
            low, high = (quantile(level) + np.zeros(found.shape) for level in CURVE_LEVELS)
            grid = np.linspace(low, high, CURVE_POINTS)
            x, density = (a.reshape(CURVE_POINTS, -1).T for a in (grid, found.marginal.pdf(grid)))
            for label, xs, ys in zip(labels, x, density, strict=True):
                finite = np.isfinite(ys)
                self.curves[label] = Curve(xs[finite].tolist(), ys[finite].tolist())

    def add_predictions(
        self, claim: Claim, X_new: Array, latent: Callable[[Array, Draws], Array]
    ) -> None:
        """Read the claims about f*. `latent` gives its draws at some rows of `X_new`."""
        require_at_most("The number of rows in X_new", len(X_new), MAX_CHECKED_POINTS)
        self._note_parts("f*", mean=claim.f_mean, variance=claim.f_var)
        if claim.f_mean is None and claim.f_var is None:
            return
        for start in range(0, len(X_new), POINTS_AT_ONCE):
            rows = slice(start, start + POINTS_AT_ONCE)

            def series(draws: Draws, rows: slice = rows) -> Array:
                return latent(X_new[rows], draws)

            labels = tuple(f"f*[{k + 1}]" for k in range(len(X_new))[rows])
            mean, variance = (v if v is None else v[rows] for v in (claim.f_mean, claim.f_var))
            self.targets.append(Target("f*", labels, series, mean, variance))

    def _note_parts(self, name: str, **parts: Array | None) -> None:
        for part, values in parts.items():
            if values is None:
                self.unchecked.append(f"the {part} of {name}")
            else:
                self.arrays[f"claimed_{part}_{name.replace('f*', 'f_star')}"] = values
