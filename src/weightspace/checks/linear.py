"""Checks a claim about the linear model against NUTS."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np

from weightspace import options as defaults
from weightspace.arrays import Array
from weightspace.checks.claims import POINTS_AT_ONCE
from weightspace.checks.linear_case import confirmed_source, linear_case
from weightspace.checks.results import build_result
from weightspace.claim import Claim, require_shapes
from weightspace.closed_form import ExactClaim, Posterior, closed_form_claim
from weightspace.diagnosis.linear import diagnose_linear
from weightspace.errors import InputError, count
from weightspace.findings import Verdict
from weightspace.limits import MAX_SAMPLED_WEIGHTS, MAX_STORED_VALUES, require_at_most
from weightspace.options import Options, as_seed
from weightspace.problem import Problem, require_problem, with_prediction_points
from weightspace.result import Result
from weightspace.user_code import call_user_function, describe_function
from weightspace.verdict.stages import judge_in_stages

Derivation = Callable[[Problem], Claim]
BAND_POINTS = 60


def check(
    problem: Problem,
    claim: Claim | Posterior | Derivation | None = None,
    *,
    seed: int | None = None,
    alpha: float = defaults.ALPHA,
    tolerance: float = defaults.TOLERANCE,
    density: bool = True,
    sampler: str = defaults.SAMPLER,
    max_draws: int = defaults.DRAW_BUDGET,
    max_seconds: float = defaults.TIME_BUDGET,
    literal: bool = False,
) -> Result:
    """Check a closed-form posterior against NUTS.

    Parameters
    ----------
    problem
        The data and the model. Without `X_new`, points inside and outside the data are chosen.
    claim
        Your numbers, or a function from the problem to them. By default, `posterior(problem)`.
    seed
        Repeats a run. By default one is made up, and recorded in the result.
    alpha
        Bounds the chance that a correct claim is rejected, over all comparisons and stages.
    tolerance
        "agree" needs every interval within this: in posterior sds for a mean, and relative for a
        variance or covariance.
    density
        Whether to hear the density witness. Turn it off for rounded numbers or an approximation.
    sampler
        "nutpie", or "pymc" for PyMC's own NUTS.
    max_draws, max_seconds
        The budget: draws over all four chains, and time. No stage starts that would pass either.
    literal
        Whether to sample the likelihood row by row even when there are many rows.

    Examples
    --------
    >>> check(Problem([1, 1, 1, 1], [1, 2, 3, 4], noise_sd=2, prior_sd=3), seed=1).verdict
    'agree'
    """
    require_problem(problem)
    options = Options(as_seed(seed), alpha, tolerance, density, sampler, max_draws, max_seconds)
    require_at_most("The number of weights to sample", len(problem.names), MAX_SAMPLED_WEIGHTS)
    if isinstance(claim, Claim):
        require_shapes(
            claim, len(problem.names), None if problem.X_new is None else len(problem.X_new)
        )
    problem = with_prediction_points(problem)
    if claim is None:
        source, claim = "The built-in closed form", closed_form_claim(problem)
    elif isinstance(claim, Posterior):
        require_shapes(Claim(claim.mean), len(problem.names), None)
        source, claim = "Your posterior", ExactClaim(claim, problem.X_new)
    elif isinstance(claim, Claim):
        source = "Your claim"
    elif callable(claim):
        source, claim = f"The derivation {describe_function(claim)}", derive_claim(claim, problem)
    else:
        raise InputError(f"claim must be a Claim or a function, not {type(claim).__name__}.")
    return check_linear([(problem, claim)], source, options, bool(literal))


def derive_claim(derivation: Derivation, problem: Problem) -> Claim:
    """Run a user's function on a problem that has `X_new`, and validate what it returns."""
    assert problem.X_new is not None
    claim = call_user_function(derivation, problem)
    try:
        if not isinstance(claim, Claim):
            raise InputError(f"It must return a weightspace.Claim, not {type(claim).__name__}.")
        require_shapes(claim, len(problem.names), len(problem.X_new))
    except InputError as error:
        raise InputError(f"{describe_function(derivation)}: {error}") from None
    return claim


def check_linear(
    cases: Sequence[tuple[Problem, Claim]], source: str, options: Options, literal: bool = False
) -> Result:
    """Check the first claim. The others, from the same derivation, only help to diagnose it."""
    from weightspace.models.linear import latent

    problem, claim = cases[0]
    (rows, size), X_new = problem.X.shape, problem.X_new
    assert X_new is not None
    require_at_most("max_draws times the weights", options.max_draws * size, MAX_STORED_VALUES)
    case, reading = linear_case(problem, claim, options)
    draw, settings = confirmed_source(problem, options, literal)
    judgement = judge_in_stages(draw, case, options)

    if len(X_new) <= POINTS_AT_ONCE:
        draws, points = judgement.draws, tuple(str(k + 1) for k in range(len(X_new)))
        variables = {**draws.variables, "f_star": latent(X_new, draws.variables["w"])}
        axes = {**draws.axes, "f_star": {"point": points}}
        judgement = replace(judgement, draws=replace(draws, variables=variables, axes=axes))
    reading.arrays.update(_problem_arrays(problem))
    model = {
        "rows": rows,
        "names": list(problem.names),
        "inputs": list(problem._features.input_names),
        "noise_sd": problem.noise_sd,
        "chosen": list(problem.chosen),
    }
    result = build_result(
        judgement,
        reading,
        f"{source}, on {count(rows, 'row')} and {count(size, 'weight')}",
        {
            "check": "check",
            **asdict(options),
            "literal": literal,
            "nuts": settings(),
            "problem": model,
        },
        problem._assumptions.notes(),
    )
    if result.verdict == Verdict.DISAGREE:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            diagnosis = diagnose_linear(cases)
        if diagnosis is not None:
            result = replace(result, diagnosis=diagnosis[0], mistakes=diagnosis[1])
    return result


def _problem_arrays(problem: Problem) -> dict[str, Array]:
    """Collect what repeats the run, and for a single input, a grid for predictive bands."""
    names = ("X", "y", "X_new", "prior_mean", "prior_cov")
    arrays = {name: getattr(problem, name) for name in names}
    inputs = problem._inputs
    varying = np.flatnonzero(np.ptp(inputs, axis=0))
    if len(varying) == 1:
        x = inputs[:, varying[0]]
        for margin in (np.ptp(x) / 10, 0.0):  # a user's basis may be undefined beyond the data
            grid = np.repeat(inputs[:1], BAND_POINTS, axis=0)
            grid[:, varying[0]] = np.linspace(x.min() - margin, x.max() + margin, BAND_POINTS)
            if (design := problem._features.where_defined(grid)) is not None:
                column = np.array(float(varying[0]))
                return arrays | {
                    "input": x,
                    "input_column": column,
                    "grid": grid[:, varying[0]],
                    "grid_X": design,
                }
    return arrays
