"""Checks claims about any PyMC model with continuous unknowns."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from weightspace import options as defaults
from weightspace.arrays import Array
from weightspace.checks.claims import Reading
from weightspace.checks.results import build_result
from weightspace.draws import Draws, element_labels
from weightspace.errors import InputError, listing, nearest
from weightspace.findings import Density
from weightspace.limits import MAX_STORED_VALUES, require_at_most
from weightspace.options import Options, as_seed
from weightspace.result import Result
from weightspace.user_code import call_user_function
from weightspace.verdict.density import POINTS, Normal, Points, witness
from weightspace.verdict.stages import Case, judge_in_stages
from weightspace.verdict.targets import Whitening

JointLogDensity = Callable[[dict[str, Array]], float]


def check_model(
    model: Any,
    claims: Mapping[str, Any],
    *,
    log_density: JointLogDensity | None = None,
    seed: int | None = None,
    alpha: float = defaults.ALPHA,
    tolerance: float = defaults.TOLERANCE,
    density: bool = True,
    sampler: str = defaults.SAMPLER,
    max_draws: int = defaults.DRAW_BUDGET,
    max_seconds: float = defaults.TIME_BUDGET,
) -> Result:
    """Check claimed posteriors of a PyMC model's variables against NUTS.

    Parameters
    ----------
    model
        A `pymc.Model` whose free variables are continuous.
    claims
        For each free or deterministic variable to check, a frozen SciPy distribution or a `Claim`
        of its mean and covariance.
    log_density
        The claimed joint log posterior, up to a constant, as a function of a dict with a value for
        every free variable. With several free variables the density witness needs it.

    The other options are those of `check`.
    """
    from weightspace.models.inspection import free_names, variable_axes
    from weightspace.models.samplers import model_sampler

    options = Options(as_seed(seed), alpha, tolerance, density, sampler, max_draws, max_seconds)
    free, axes = free_names(model), variable_axes(model)
    if not isinstance(claims, Mapping) or not claims:
        raise InputError("claims must be a dict from a variable's name to its claimed posterior.")
    if log_density is not None and not callable(log_density):
        raise InputError(f"log_density must be a function, not {type(log_density).__name__}.")
    reading = Reading()
    for name, claim in claims.items():
        if name not in axes:
            raise InputError(
                f"claims names {name!r}, which is no free or deterministic variable of the model. "
                f"{nearest(str(name), list(axes))}"
            )
        shape = tuple(map(len, axes[name].values()))
        labels = element_labels(name, axes[name])
        reading.add(claim, name, labels, shape, options.seed, may_be_constant=name not in free)
    names = list(dict.fromkeys([*free, *claims]))
    size = sum(len(element_labels(name, axes[name])) for name in names)
    require_at_most("max_draws times the unknowns", options.max_draws * size, MAX_STORED_VALUES)
    reading.unchecked += [f"the posterior of {name}" for name in free if name not in claims]

    def hear_density(draws: Draws) -> Density:
        if not options.density:
            return Density("off", "it was turned off")
        points = {name: values for name, values in draws.spaced(2 * POINTS).items() if name in free}
        return _density(model, points, claims, reading, log_density, options.seed)

    # An explicit joint density can be right while a marginal derived from it is wrong.
    covered = free if log_density is None else []
    source = model_sampler(model, {name: axes[name] for name in names}, sampler, options.seed)
    case = Case(reading.targets, free, hear_density, reading.invalid, covered)
    judgement = judge_in_stages(source.draws, case, options)
    run = {"check": "check_model", **asdict(options), "nuts": source.settings()}
    return build_result(judgement, reading, f"Claims about {listing(claims)} in a PyMC model", run)


def _density(
    model: Any,
    points: Points,
    claims: Mapping[str, Any],
    reading: Reading,
    log_density: JointLogDensity | None,
    seed: int,
) -> Density:
    from weightspace.models.density import model_log_joint
    from weightspace.verdict.distributions import own_points

    if log_density is not None:
        return witness(model_log_joint(model), lambda at: _each(log_density, at), points, 0.0)
    name = next(iter(points))
    claimed = reading.distributions.get(name) if len(points) == 1 else None
    if claimed is None or claimed.log_density is None:
        return Density("off", "it needs the joint density, which log_density= can supply")

    def flat(at: Points) -> Array:
        return at[name].reshape(len(at[name]), -1)

    # The claim's own points show where it has mass that the model, and so the sampler, has not.
    own = own_points(claims[name], POINTS, seed).reshape(POINTS, *points[name].shape[1:])
    points, noise = {name: np.concatenate([points[name][::2], own])}, 0.0
    if claimed.normal is not None:
        normal = Normal(claimed.normal[0], Whitening.of(claimed.normal[1]))
        if not normal.whitening.resolved.all():
            return Density("abstains", "the claimed covariance is singular to round-off")
        noise = normal.noise(flat(points))
    log_q = claimed.log_density
    return witness(model_log_joint(model), lambda at: log_q(flat(at)).reshape(-1), points, noise)


def _each(log_density: JointLogDensity, points: Points) -> Array:
    rows = zip(*points.values(), strict=True)
    values = [call_user_function(log_density, dict(zip(points, row, strict=True))) for row in rows]
    try:
        numbers = np.array(values, dtype=float).reshape(len(values))
    except (TypeError, ValueError) as error:
        raise InputError(f"log_density must return one number, not {values[0]!r}.") from error
    if np.isnan(numbers).all():
        raise InputError(f"log_density must return a number, not {values[0]!r}.")
    return numbers
