"""A validated linear-Gaussian regression problem."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from weightspace.analytic.summary import summarise
from weightspace.arrays import Array, as_data, as_names, by_name, frozen
from weightspace.assumptions import settle
from weightspace.basis import as_basis
from weightspace.errors import InputError, count
from weightspace.features import FeatureMap


class Problem:
    """y = Xw + ε, with ε ~ N(0, σ²I) and w ~ N(m, Σp).

    Parameters
    ----------
    X
        Inputs, one **row** per observation: the transpose of the textbook's X. A data frame's
        column names become the weights' names.
    y
        Responses, one per row.
    noise_sd
        σ. By default, the value that maximises the evidence.
    prior_sd, prior_cov
        One sd or D of them; or else Σp. By default, a weak prior scaled to the data.
    prior_mean
        m, as one number or D. By default 0.
    X_new
        Inputs at which f* is checked, with the columns of X.
    names
        A name for each weight.
    basis
        "poly:N", "powers:N", "rbf:N", "fourier:N", or a function from inputs to features.
        The attributes `X` and `X_new` then hold the features.
    intercept
        Whether to put a column of ones first. By default only a named basis gets one.

    Examples
    --------
    >>> Problem([[1.0], [2.0]], [1.0, 3.0], noise_sd=2.0, prior_sd=3.0).prior_cov
    array([[9.]])
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        noise_sd: float | None = None,
        prior_sd: ArrayLike | None = None,
        prior_cov: ArrayLike | None = None,
        prior_mean: ArrayLike | None = None,
        X_new: ArrayLike | None = None,
        names: Iterable[str] | None = None,
        basis: str | Callable[[Array], Any] | None = None,
        intercept: bool | None = None,
    ) -> None:
        parsed = as_basis(basis)
        self._inputs, self._y = as_data(X, y)
        self._features = FeatureMap.fit(
            self._inputs,
            list(X.columns) if hasattr(X, "columns") else None,
            parsed,
            isinstance(basis, str) if intercept is None else bool(intercept),
        )
        self._X = self._features(self._inputs)
        size = self._X.shape[1]
        self._names = self._features.names if names is None else as_names("names", names)
        if len(self._names) != size:
            raise InputError(
                f"names has {len(self._names)} entries, but the number of weights is {size}."
            )
        self._X_new = (
            None if X_new is None else self._features(self._features.new_inputs("X_new", X_new))
        )
        self._assumptions = settle(
            size,
            lambda: (summarise(self._X, self._y), self._X.min(axis=0), self._X.max(axis=0)),
            noise_sd,
            *(by_name(value, self._names) for value in (prior_sd, prior_cov, prior_mean)),
        )

    @property
    def X(self) -> Array:
        """The n × D design matrix, after any basis and intercept."""
        return self._X

    @property
    def y(self) -> Array:
        return self._y

    @property
    def X_new(self) -> Array | None:
        """The design matrix of the new inputs, if there are any."""
        return self._X_new

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    @property
    def noise_sd(self) -> float:
        return self._assumptions.noise_sd

    @property
    def prior_mean(self) -> Array:
        return self._assumptions.prior_mean

    @property
    def prior_cov(self) -> Array:
        return self._assumptions.prior_cov

    @property
    def chosen(self) -> tuple[str, ...]:
        """Which of "noise_sd" and "prior_sd" were chosen from the data."""
        return self._assumptions.chosen

    def __repr__(self) -> str:
        rows, size = self._X.shape
        return f"<Problem: {count(rows, 'row')}, {count(size, 'weight')}, σ = {self.noise_sd:.4g}>"


def with_prediction_points(problem: Problem) -> Problem:
    """Give a problem that lacks `X_new` three points inside its data and two outside."""
    if problem.X_new is not None:
        return problem
    inputs = problem._inputs
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    points = [inputs.mean(axis=0), inputs[0], inputs[-1]]
    points += [low - (high - low) / 4, high + (high - low) / 4]
    designs = [problem._features.where_defined(point[None]) for point in points]
    extended = copy.copy(problem)
    extended._X_new = frozen(np.vstack([design for design in designs if design is not None]))
    return extended


def require_problem(problem: object) -> None:
    """Refuse anything but a `Problem`."""
    if not isinstance(problem, Problem):
        raise InputError(f"problem must be a weightspace.Problem, not {type(problem).__name__}.")
