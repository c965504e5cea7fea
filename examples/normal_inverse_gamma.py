"""Regression with unknown noise: σ² ~ InvGamma(a₀, b₀) and w | σ² ~ N(0, σ²τ²I).

There are two free variables, so the density witness needs the joint density as well.
"""

from typing import Any

import numpy as np
import pymc as pm
from scipy import stats

import weightspace as ws

ROWS, SIZE, A_0, B_0, TAU = 442, 3, 2.0, 3.0, 5.0
rng = np.random.default_rng(0)
X = np.column_stack([np.ones(ROWS), rng.normal(1.0, 1.0, (ROWS, SIZE - 1))])
y = X @ [1.0, -2.0, 0.5] + 1.5 * rng.standard_normal(ROWS)

with pm.Model() as model:
    variance = pm.InverseGamma("variance", alpha=A_0, beta=B_0)
    w = pm.Normal("w", 0.0, TAU * pm.math.sqrt(variance), shape=SIZE)
    pm.Normal("y", X @ w, pm.math.sqrt(variance), observed=y)


def derive(a_n: float = A_0 + ROWS / 2) -> dict[str, Any]:
    """Return the claimed marginals and joint density, as arguments for `check_model`."""
    precision = X.T @ X + np.eye(SIZE) / TAU**2
    V_n = np.linalg.inv(precision)
    m_n = V_n @ X.T @ y
    b_n = B_0 + (y @ y - m_n @ precision @ m_n) / 2
    noise = stats.invgamma(a_n, scale=b_n)

    def log_density(point: dict[str, Any]) -> float:
        given_noise = stats.multivariate_normal(m_n, point["variance"] * V_n)
        return float(noise.logpdf(point["variance"]) + given_noise.logpdf(point["w"]))

    weights = stats.multivariate_t(m_n, b_n / a_n * V_n, df=2 * a_n)
    return {"claims": {"variance": noise, "w": weights}, "log_density": log_density}


if __name__ == "__main__":
    result = ws.check_model(model, **derive(), seed=1)
    print(result)
    ws.testing.assert_agrees(result)
