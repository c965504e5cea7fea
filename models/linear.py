"""The linear-Gaussian model, as the textbook defines it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pymc as pm

from weightspace.arrays import Array


class LinearData(NamedTuple):
    """All that the model is given. X has a row per observation, and Σp = prior_chol prior_cholᵀ."""

    X: Array
    y: Array
    noise_sd: float
    prior_mean: Array
    prior_chol: Array

    @classmethod
    def from_cov(
        cls, X: Array, y: Array, noise_sd: float, prior_mean: Array, prior_cov: Array
    ) -> "LinearData":
        """Take the prior as a covariance."""
        return cls(X, y, noise_sd, prior_mean, np.linalg.cholesky(prior_cov))

    @classmethod
    def placeholder(cls, size: int) -> "LinearData":
        """Return data with which to compile a model of `size` weights."""
        return cls(np.ones((2, size)), np.ones(2), 1.0, np.zeros(size), np.eye(size))


def linear_model(data: LinearData, names: Sequence[str] | None = None) -> pm.Model:
    """w ~ N(m, Σp); f(x) = xᵀw; y ~ N(f(x), σ²).

    Every input is a `pm.Data`, so that one compiled model serves all problems with as many
    weights.
    """
    size = len(data.prior_mean)
    with pm.Model(coords={"weight": names or range(size)}, check_bounds=False, model=None) as model:
        X, y, noise_sd, prior_mean, prior_chol = (
            pm.Data(name, np.asarray(value)) for name, value in data._asdict().items()
        )
        w = pm.MvNormal("w", mu=prior_mean, chol=prior_chol, shape=size, dims="weight")
        pm.Normal("observed", mu=latent(X, w), sigma=noise_sd, observed=y, shape=X.shape[0])
    return model


def latent(X: Any, w: Any) -> Any:
    """f = xᵀw for each row x. Given new rows and draws of w, this gives draws of f*."""
    return w @ X.T
