"""The settings that all checks share."""

import numbers
import secrets
from dataclasses import dataclass
from typing import Any

from weightspace.arrays import as_whole_number
from weightspace.draws import CHAINS
from weightspace.errors import InputError
from weightspace.limits import MAX_DRAWS, require_at_most

ALPHA = 0.001
TOLERANCE = 0.05
SAMPLER = "nutpie"
DRAW_BUDGET = 1_024_000
TIME_BUDGET = 600.0


def as_seed(seed: int | None) -> int:
    """Validate a seed, or make one up, so that every run has one to record."""
    return secrets.randbelow(2**31) if seed is None else as_whole_number("seed", seed, 0)


def as_positive(name: str, value: Any, below: float) -> float:
    """Accept a number strictly between 0 and `below`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not 0 < float(value) < below
    ):
        raise InputError(f"{name} must be a number above 0 and below {below:g}, not {value!r}.")
    return float(value)


@dataclass
class Options:
    """Validated settings. `weightspace.check` documents them."""

    seed: int
    alpha: float = ALPHA
    tolerance: float = TOLERANCE
    density: bool = True
    sampler: str = SAMPLER
    max_draws: int = DRAW_BUDGET
    max_seconds: float = TIME_BUDGET

    def __post_init__(self) -> None:
        self.alpha = as_positive("alpha", self.alpha, 1)
        self.tolerance = as_positive("tolerance", self.tolerance, 1)
        self.max_seconds = as_positive("max_seconds", self.max_seconds, 1e9)
        self.max_draws = as_whole_number("max_draws", self.max_draws, CHAINS)
        require_at_most("max_draws", self.max_draws, MAX_DRAWS)
        if self.density not in (True, False):
            raise InputError(f"density must be True or False, not {self.density!r}.")
        self.density = bool(self.density)
        if self.sampler not in ("nutpie", "pymc"):
            raise InputError(f"sampler must be 'nutpie' or 'pymc', not {self.sampler!r}.")
