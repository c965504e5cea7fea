"""Sets the two sides of a linear check: the claim as a case to judge, and the draws."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from weightspace.arrays import Array
from weightspace.checks.claims import Reading
from weightspace.claim import Claim
from weightspace.draws import Draws, element_labels
from weightspace.findings import Density
from weightspace.options import Options
from weightspace.problem import Problem
from weightspace.verdict.density import POINTS, normal_witness, witness
from weightspace.verdict.stages import Case
from weightspace.verdict.targets import ROUND_OFF

if TYPE_CHECKING:
    from weightspace.models.linear import LinearData


def linear_data(problem: Problem) -> "LinearData":
    """Hand the raw inputs, and nothing else, to the PyMC side."""
    from weightspace.models.linear import LinearData

    return LinearData.from_cov(
        problem.X, problem.y, problem.noise_sd, problem.prior_mean, problem.prior_cov
    )


def linear_case(problem: Problem, claim: Claim, options: Options) -> tuple[Case, Reading]:
    """Prepare a claim about a problem that has `X_new`."""
    from weightspace.models.density import linear_log_joint
    from weightspace.models.linear import latent

    X_new, mean, cov = problem.X_new, claim.mean, claim.cov
    assert X_new is not None
    reading, labels = Reading(), element_labels("w", {"weight": problem.names})
    reading.add(claim, "w", labels, (len(labels),), options.seed, points=len(X_new))
    reading.add_predictions(claim, X_new, lambda rows, draws: latent(rows, draws.variables["w"]))

    def density(draws: Draws) -> Density:
        if not options.density:
            return Density("off", "it was turned off")
        if mean is None or cov is None or reading.invalid:
            return Density("off", "it needs the mean and a valid covariance of w")
        data, drawn = linear_data(problem), draws.spaced(POINTS)["w"]
        return normal_witness(
            lambda w: linear_log_joint(data, w), drawn, mean, cov, problem.prior_cov, options.seed
        )

    mismatch = _prediction_mismatch(claim, X_new)
    return Case(reading.targets, ["w"], density, reading.invalid, ["w", "f*"], mismatch), reading


def _prediction_mismatch(claim: Claim, X_new: Array) -> float:
    """Measure how far the claims about f* are, beyond round-off, from what those about w imply."""
    if claim.mean is None or claim.cov is None:
        return 0.0
    variance, size = ((X_new @ claim.cov) * X_new).sum(axis=1), np.abs(X_new)
    sd = np.sqrt(np.abs(variance))
    implied = [
        (claim.f_mean, X_new @ claim.mean, size @ np.abs(claim.mean), sd),
        (claim.f_var, variance, ((size @ np.abs(claim.cov)) * size).sum(axis=1), sd**2),
    ]
    errors = [
        (np.abs(claimed - value) - ROUND_OFF * terms)[unit > 0] / unit[unit > 0]
        for claimed, value, terms, unit in implied
        if claimed is not None
    ]
    return float(np.hstack([0.0, *errors]).max())


def confirmed_source(
    problem: Problem, options: Options, literal: bool
) -> tuple[Callable[[int], Draws], Callable[[], dict[str, object]]]:
    """Return a source of draws, and of its settings, that answers to the literal model.

    NUTS runs on a restated, perhaps reduced, problem. If that density is not the row-by-row one
    plus a constant, the draws carry a fault.
    """
    from weightspace.models.density import linear_log_joint
    from weightspace.models.samplers import LinearSampler

    data = linear_data(problem)
    sampler = LinearSampler(data, problem.names, options.sampler, options.seed, literal)
    confirmation: list[Density] = []

    def source(total: int) -> Draws:
        draws = sampler.draws(total)
        if not confirmation:
            confirmation.append(
                witness(
                    lambda at: linear_log_joint(data, at["w"]),
                    lambda at: sampler.sampled_log_joint(at["w"]),
                    draws.spaced(POINTS),
                    0.0,
                )
            )
        status, spread = confirmation[0].status, confirmation[0].spread
        if status == "varies" or spread is None or spread > options.tolerance / 10:
            fault = "the sampled density could not be confirmed against the row-by-row model"
            return replace(draws, faults=(fault,))
        return draws

    return source, lambda: {**sampler.settings(), "restatement_spread": confirmation[0].spread}
