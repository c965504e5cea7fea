"""Checks a claim about the linear model against NUTS."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import numpy as np

from weightspace import options as defaults
from weightspace.arrays import Array
from weightspace.checks.claims import POINTS_AT_ONCE, Reading
from weightspace.checks.results import build_result
from weightspace.claim import Claim, require_shapes
from weightspace.closed_form import ExactClaim, Posterior, closed_form_claim
from weightspace.diagnosis.linear import diagnose_linear
from weightspace.draws import Draws, element_labels
from weightspace.errors import InputError, count
from weightspace.findings import Density, Verdict
from weightspace.limits import MAX_SAMPLED_WEIGHTS, MAX_STORED_VALUES, require_at_most
from weightspace.options import Options, as_seed
from weightspace.problem import Problem, require_problem, with_prediction_points
from weightspace.result import Result
from weightspace.user_code import call_user_function, describe_function
from weightspace.verdict.density import POINTS, normal_witness, witness
from weightspace.verdict.stages import Case, judge_in_stages
from weightspace.verdict.targets import ROUND_OFF

if TYPE_CHECKING:
    from weightspace.models.linear import LinearData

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
