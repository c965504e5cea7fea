"""A template: the linear model in the book's notation. Copy it, and put in your own formulas.

weightspace check --claim examples/linear_model.py:derive
"""

import numpy as np

import weightspace as ws


def derive(problem: ws.Problem) -> ws.Claim:
    """Rasmussen & Williams, section 2.1, with a prior mean of zero."""
    # The book has one column per observation, and weightspace one row.
    X, X_star = problem.X.T, np.transpose(problem.X_new)  # D × n and D × m
    y, sigma, Sigma_p = problem.y, problem.noise_sd, problem.prior_cov

    A = X @ X.T / sigma**2 + np.linalg.inv(Sigma_p)
    A_inverse = np.linalg.inv(A)
    w_bar = A_inverse @ X @ y / sigma**2

    return ws.Claim(
        mean=w_bar,
        cov=A_inverse,
        f_mean=X_star.T @ w_bar,
        f_var=np.diag(X_star.T @ A_inverse @ X_star),
    )


if __name__ == "__main__":
    result = ws.check_derivation(derive, seed=1)
    print(result)
    ws.testing.assert_agrees(result)
