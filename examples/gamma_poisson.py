"""A Gamma(a, rate b) prior and n Poisson counts give Gamma(a + Σ counts, rate b + n)."""

import pymc as pm
from scipy import stats

import weightspace as ws

a, b, counts = 1.5, 0.5, [0, 2, 1, 0]

with pm.Model() as model:
    rate = pm.Gamma("rate", alpha=a, beta=b)
    pm.Poisson("counts", mu=rate, observed=counts)
    pm.Deterministic("mean_wait", 1 / rate)

shape, inverse_scale = a + sum(counts), b + len(counts)
claims = {
    "rate": stats.gamma(shape, scale=1 / inverse_scale),  # SciPy takes a scale, and PyMC a rate
    "mean_wait": stats.invgamma(shape, scale=inverse_scale),
}

if __name__ == "__main__":
    result = ws.check_model(model, claims, seed=1)
    print(result)
    ws.testing.assert_agrees(result)
