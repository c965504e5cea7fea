"""Reads the variables of a user's PyMC model."""

import pymc as pm
import pytensor
from pytensor.compile.mode import Mode

from weightspace.draws import Axes
from weightspace.errors import InputError, listing


def free_names(model: object) -> list[str]:
    """Name the unknowns, and refuse a model that NUTS cannot sample."""
    if not isinstance(model, pm.Model):
        raise InputError(f"model must be a pymc.Model, not {type(model).__name__}.")
    if not model.free_RVs:
        raise InputError("model has no free variables.")
    if discrete := [v.name for v in model.free_RVs if not v.dtype.startswith("float")]:
        raise InputError(
            f"model has discrete unknowns, which NUTS cannot sample: {listing(discrete)}."
        )
    return [variable.name for variable in model.free_RVs]


def variable_axes(model: pm.Model) -> dict[str, Axes]:
    """Find the axes of each free and deterministic variable, with the model's own labels."""
    variables = [*model.free_RVs, *model.deterministics]
    shapes = pytensor.function(
        [], [v.shape for v in variables], mode=Mode(linker="py", optimizer="fast_run")
    )()
    found = {}
    for variable, shape in zip(variables, shapes, strict=True):
        dims = list(model.named_vars_to_dims.get(variable.name) or [None] * len(shape))
        axes: Axes = {}
        for k, (dim, length) in enumerate(zip(dims, shape, strict=True)):
            name = f"{variable.name}_dim_{k}" if dim is None or dim in axes else dim
            axes[name] = tuple(map(str, model.coords.get(dim) or range(length)))
        found[variable.name] = axes
    return found
