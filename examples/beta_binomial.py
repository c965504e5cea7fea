"""A Beta(a, b) prior and k successes in n trials give Beta(a + k, b + n − k)."""

import pymc as pm
from scipy import stats

import weightspace as ws

a, b, trials, successes = 2.0, 3.0, 12, 1

with pm.Model() as model:
    chance = pm.Beta("chance", alpha=a, beta=b)
    pm.Binomial("successes", n=trials, p=chance, observed=successes)

claims = {"chance": stats.beta(a + successes, b + trials - successes)}

if __name__ == "__main__":
    result = ws.check_model(model, claims, seed=1)
    print(result)
    ws.testing.assert_agrees(result)
