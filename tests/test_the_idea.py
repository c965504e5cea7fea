"""The whole idea: the algebra and NUTS must meet, and a wrong formula must not get through.

The density witness is off, so only real draws speak. False-alarm rate: 0.001 a check.
"""

import numpy as np
import pytest

import weightspace as ws

X = np.array([[1.0, 0.5], [1.0, 1.5], [1.0, 2.0], [1.0, 4.0]])  # a row per observation
y = np.array([1.0, 4.0, 3.5, 9.0])
X_new = np.array([[1.0, 2.0], [1.0, 10.0]])
sigma, prior_cov = 2.0, np.diag([9.0, 4.0])
problem = ws.Problem(X, y, noise_sd=sigma, prior_cov=prior_cov, X_new=X_new)

A = X.T @ X / sigma**2 + np.linalg.inv(prior_cov)
A_inverse = np.linalg.inv(A)
w_bar = A_inverse @ X.T @ y / sigma**2
RIGHT = {
    "mean": w_bar,
    "cov": A_inverse,
    "f_mean": X_new @ w_bar,
    "f_var": np.diag(X_new @ A_inverse @ X_new.T),
}
WRONG = {
    "mean": A_inverse @ X.T @ y / sigma,  # σ for σ²
    "cov": np.diag(np.diag(A_inverse)),  # correlations lost
    "f_mean": X_new @ np.linalg.lstsq(X, y)[0],  # prior forgotten
    "f_var": RIGHT["f_var"] + sigma**2,  # y* for f*
}


def test_the_right_formulas_agree_with_nuts():
    assert ws.check(problem, ws.Claim(**RIGHT), density=False, seed=1).verdict == "agree"


@pytest.mark.parametrize("part", WRONG)
def test_one_wrong_formula_disagrees(part):
    claim = ws.Claim(**{**RIGHT, part: WRONG[part]})
    assert ws.check(problem, claim, density=False, seed=1).verdict == "disagree"
