"""Checks draws from any sampler against a claim."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr
from numpy.typing import ArrayLike

from weightspace import options as defaults
from weightspace.arrays import Array, as_floats
from weightspace.checks.claims import Reading
from weightspace.checks.results import build_result
from weightspace.claim import Claim
from weightspace.closed_form import ExactClaim, Posterior
from weightspace.draws import Draws
from weightspace.errors import InputError, count, listing, nearest
from weightspace.findings import Density, Verdict
from weightspace.netcdf import read_tree
from weightspace.options import as_positive
from weightspace.result import Result
from weightspace.verdict.stages import Case, judge_once

SIMULATION_SEED = 20_060_101  # for a claimed distribution that can only be simulated


def check_draws(
    draws: Any,
    claim: Any,
    *,
    X_new: ArrayLike | None = None,
    alpha: float = defaults.ALPHA,
    tolerance: float = defaults.TOLERANCE,
) -> Result:
    """Check any sampler's draws against a posterior that you trust, or the other way round.

    Parameters
    ----------
    draws
        An array of shape (chain, draw, D), a dict of such, ArviZ data, or a netCDF file's path.
    claim
        A `Claim`, a `posterior(problem)` or a frozen SciPy distribution. It is about the only
        variable, or the one named "w". A dict gives claims by variable name.
    X_new
        The design matrix at which f* is checked, as the claim's `f_mean` and `f_var` have it.
    alpha, tolerance
        As for `check`.
    """
    alpha, tolerance = as_positive("alpha", alpha, 1), as_positive("tolerance", tolerance, 1)
    found, claims = _read(draws, claim)
    design = None if X_new is None else as_floats("X_new", X_new)
    reading = Reading()
    for name, one in claims.items():
        labels, shape = found.labels(name), found.variables[name].shape[2:]
        if design is not None and (
            design.ndim != 2 or design.shape[1] != len(labels) or len(claims) > 1
        ):
            raise InputError(
                f"X_new has shape {design.shape}, but needs one variable of draws, and a column "
                f"for each of its {len(labels)} elements."
            )
        if isinstance(one, Posterior) and len(one.names) == len(labels):
            one = ExactClaim(one, design)
        elif design is not None and not isinstance(one, Claim | Posterior):
            raise InputError("X_new needs a Claim or a posterior, which say what f* should be.")
        points = None if design is None else len(design)
        reading.add(one, name, labels, shape, SIMULATION_SEED, points=points)
        if design is not None and isinstance(one, Claim):
            reading.add_predictions(one, design, partial(_predict, name))

    off = Density("off", "draws alone give no model to evaluate")
    case = Case(reading.targets, list(claims), lambda _: off, reading.invalid)
    chains, length = found.shape
    result = build_result(
        judge_once(found, case, alpha, tolerance),
        reading,
        f"Draws of {listing(claims)}: {count(chains, 'chain')} of {length:,}",
        {
            "check": "check_draws",
            "seed": None,
            "sampler": "external",
            "alpha": alpha,
            "tolerance": tolerance,
        },
    )
    advice = result.advice.replace(" (max_draws, max_seconds)", "")
    if result.verdict == Verdict.DISAGREE and not reading.invalid:
        advice = (
            "One of the two is wrong. If the claim is exact, look for the fault in the sampler."
        )
    return replace(result, advice=advice)


def _predict(name: str, rows: Array, draws: Draws) -> Array:
    return draws.flat(name) @ rows.T


def _read(draws: Any, claim: Any) -> tuple[Draws, dict[str, Any]]:
    """Return the claimed variables, and the claims by name."""
    if isinstance(claim, Mapping) and not claim:
        raise InputError("claim is an empty dict.")
    posterior, stats = _groups(draws, claim)
    known = [str(name) for name in posterior]
    if isinstance(claim, Mapping):
        claims = dict(claim)
    elif len(known) == 1 or "w" in known:
        claims = {"w" if "w" in known else known[0]: claim}
    else:
        raise InputError(f"draws holds {listing(known)}. Say which with a dict: {{name: claim}}.")
    for name in claims:
        if name not in known:
            raise InputError(f"draws has no variable {name!r}. {nearest(str(name), known)}")
        if not {"chain", "draw"} <= set(posterior[name].dims) or not posterior[name].size:
            raise InputError(f"draws of {name!r} need non-empty dimensions 'chain' and 'draw'.")
    ordered = {name: _in_order(posterior[name], one) for name, one in claims.items()}
    found = Draws.from_groups(ordered, stats, claims)
    variables = {name: as_floats(f"draws of {name!r}", v) for name, v in found.variables.items()}
    return replace(found, variables=variables), claims


def _in_order(array: Any, claim: Any) -> Any:
    """Match labelled draws to a posterior's weights by name."""
    for dim in set(array.dims) - {"chain", "draw"}:
        labels = [str(label) for label in array[dim].values]
        if isinstance(claim, Posterior) and sorted(labels) == sorted(claim.names):
            return array.isel({dim: [labels.index(name) for name in claim.names]})
    return array


def _groups(draws: Any, claim: Any) -> tuple[Any, Any]:
    if isinstance(draws, str | PathLike):
        if not Path(draws).is_file():
            raise InputError(f"draws: there is no file {draws}.")
        try:
            draws = read_tree(Path(draws))
        except (OSError, ValueError) as error:
            raise InputError(f"draws: {draws} is not a readable netCDF-4 file: {error}") from error
    if hasattr(draws, "posterior"):
        return draws.posterior.data_vars, getattr(draws, "sample_stats", None)
    if hasattr(draws, "data_vars"):
        return draws.data_vars, None
    if isinstance(draws, xr.DataArray):
        return {str(draws.name or "w"): draws}, None
    if not isinstance(draws, Mapping):
        draws = {next(iter(claim)) if isinstance(claim, Mapping) else "w": draws}
    return {str(name): _labelled(str(name), values) for name, values in draws.items()}, None


def _labelled(name: str, draws: Any) -> xr.DataArray:
    values = as_floats("draws", draws)
    if values.ndim < 2 or (values.ndim == 2 and len(values) > values.shape[1]):
        raise InputError(
            f"draws must have shape (chain, draw, D), not {values.shape}. For a single chain, "
            "add a first axis; a verdict needs two chains or more."
        )
    if values.ndim == 3 and (len(values) > 10 * values.shape[1] > 0 and values.shape[1] < 20):
        raise InputError(f"draws has shape {values.shape}. The order must be (chain, draw, D).")
    dims = ["chain", "draw", *(f"{name}_dim_{k}" for k in range(values.ndim - 2))]
    return xr.DataArray(values, dims=dims)
