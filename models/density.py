"""PyMC's own log p(y, unknowns), at points of the caller's choice."""

import functools
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.logprob.utils import ParameterValueError
from pymc.model.transform.conditioning import remove_value_transforms
from pytensor.compile.mode import Mode
from pytensor.graph.replace import vectorize_graph

from weightspace.arrays import Array
from weightspace.models.linear import LinearData, linear_model

# A few hundred evaluations cost less in plain NumPy than any compiler would.
INTERPRETED = Mode(linker="py", optimizer=None)
CELLS_AT_ONCE = 4_000_000  # rows times points
_one_at_a_time = threading.Lock()  # a PyTensor function has one set of buffers


def linear_log_joint(data: LinearData, points: Array) -> Array:
    """Evaluate log p(y, w), row by row of the data, at each row of `points`."""
    step = max(CELLS_AT_ONCE // len(data.y), 1)
    with _one_at_a_time:
        function = _linear_function(points.shape[1])
        return np.hstack(
            [function(points[k : k + step], *data) for k in range(0, len(points), step)]
        )


@functools.cache
def _linear_function(size: int) -> Any:
    data = LinearData(pt.dmatrix(), pt.dvector(), pt.dscalar(), pt.dvector(), pt.dmatrix())
    model, points = linear_model(data, range(size)), pt.tensor(dtype="float64", shape=(None, size))
    at_points = vectorize_graph(model.logp(), {model.value_vars[0]: points})
    # PyMC multiplies the prior's factor out and factors it again, which fails when it is
    # ill-conditioned. The rewrites undo that.
    mode = Mode(linker="py", optimizer="fast_run").excluding("fusion", "inplace", "BlasOpt")
    return pytensor.function([points, *data], at_points, mode=mode)


def model_log_joint(model: pm.Model) -> Callable[[Mapping[str, Array]], Array]:
    """Return log p(y, unknowns) as a function of the free variables, each with a leading axis.

    The variables keep their own scale, so no Jacobian of a sampler's transform enters.
    """
    plain = remove_value_transforms(model)
    names = [variable.name for variable in plain.free_RVs]
    function = pytensor.function(
        plain.value_vars,
        plain.logp(jacobian=False),
        mode=INTERPRETED,
        on_unused_input="ignore",
        allow_input_downcast=True,
    )

    def at(point: tuple[Array, ...]) -> float:
        try:
            return float(function(*point))
        except ParameterValueError:  # such as a negative rate
            return -np.inf

    def log_joint(points: Mapping[str, Array]) -> Array:
        columns = (points[name] for name in names)
        return np.array([at(point) for point in zip(*columns, strict=True)])

    return log_joint


def log_density(family: str, value: Array, **parameters: Any) -> Array:
    """Evaluate the log density of one of PyMC's distributions, such as "Normal"."""
    distribution = getattr(pm, family).dist(**parameters)
    return np.asarray(pytensor.function([], pm.logp(distribution, value), mode=INTERPRETED)())
