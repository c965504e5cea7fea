"""What a derivation says the posterior is."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from weightspace.arrays import Array, as_floats, as_vector
from weightspace.errors import InputError

PARTS = {
    "mean": "the mean of w",
    "cov": "the covariance of w",
    "f_mean": "the mean of f*",
    "f_var": "the variance of f*",
}


@dataclass(frozen=True, eq=False, init=False)
class Claim:
    """Claimed moments. Any part may be left out, and is then reported as not checked.

    Parameters
    ----------
    mean, cov
        w̄ and A⁻¹, of shapes (D,) and (D, D).
    f_mean, f_var
        x*ᵀw̄ and x*ᵀA⁻¹x*, one of each per row of `X_new`.

    Examples
    --------
    >>> Claim(mean=2.25, cov=0.9).cov
    array([[0.9]])
    """

    mean: Array | None
    cov: Array | None
    f_mean: Array | None
    f_var: Array | None

    def __init__(
        self,
        mean: ArrayLike | None = None,
        cov: ArrayLike | None = None,
        f_mean: ArrayLike | None = None,
        f_var: ArrayLike | None = None,
    ) -> None:
        for part, value in zip(PARTS, (mean, cov, f_mean, f_var), strict=True):
            convert = _as_square if part == "cov" else as_vector
            array = None if value is None else convert(f"The claim's {part}", value)
            object.__setattr__(self, part, array)
        if not parts_of(self):
            raise InputError("A Claim needs at least one of mean, cov, f_mean and f_var.")


def _as_square(name: str, value: Any) -> Array:
    array = as_floats(name, value)
    if array.size == 1:
        return array.reshape(1, 1)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(f"{name} must be a square matrix, but has shape {array.shape}.")
    return array


def parts_of(claim: Claim) -> dict[str, Array]:
    """Return the parts that were given."""
    return {part: value for part in PARTS if (value := getattr(claim, part)) is not None}


def require_shapes(claim: Claim, size: int, points: int | None) -> None:
    """Refuse a claim that does not fit `size` unknowns and `points` new inputs."""
    for part, value in parts_of(claim).items():
        if points is None and part.startswith("f_"):
            raise InputError(f"The claim has {part}, but there is no X_new to which it refers.")
        wanted = {"mean": (size,), "cov": (size, size)}.get(part, (points,))
        if value.shape != wanted:
            raise InputError(f"The claim's {part} has shape {value.shape}, but needs {wanted}.")
