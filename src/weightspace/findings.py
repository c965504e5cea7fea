"""What each witness found. The verdict fills these in; reports and storage only read them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import pandas as pd


class Verdict(StrEnum):
    """The answer. It compares equal to its text."""

    AGREE = "agree"
    DISAGREE = "disagree"
    INCONCLUSIVE = "inconclusive"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False)
class Moments:
    """The moments witness.

    `table` has a row per comparison, as docs/python.md describes. A row is rejected when its
    |z| exceeds `threshold`. `widest` is the furthest that any interval reaches, and the two
    `catches_` are the errors that would be rejected 99 times in 100: in posterior sds for a mean,
    and relative for a variance or covariance.
    """

    table: pd.DataFrame
    threshold: float
    widest: float
    catches_mean: float | None
    catches_variance: float | None
    least_ess: float
    heavy_tailed: list[str]
    coarse: list[str]  # so many sds from zero that round-off hides an error
    unresolved: int  # directions in which the claimed covariance is mere round-off

    def worst_first(self) -> pd.DataFrame:
        """Return the table by falling |z|."""
        return self.table.sort_values("z", key=abs, ascending=False, kind="stable")

    def rejected(self) -> pd.DataFrame:
        """Return the rows beyond the threshold, worst first."""
        ordered = self.worst_first()
        return ordered[ordered["z"].abs() > self.threshold]


@dataclass(frozen=True, eq=False)
class Density:
    """The density witness: is log p(y, w) − log q(w) the same at every w?

    `gaps` are its values less their mean, `level`. `spread` is their sd, and `allowance` the
    spread that round-off could explain. `why` is set when the witness is off or abstains.
    """

    status: Literal["constant", "varies", "abstains", "off"]
    why: str = ""
    spread: float | None = None
    allowance: float | None = None
    level: float | None = None
    gaps: list[float] | None = None
    log_q: list[float] | None = None


@dataclass(frozen=True, eq=False)
class Health:
    """ArviZ's diagnostics for each sampled element, and whatever is wrong with them."""

    table: pd.DataFrame
    divergences: int | None
    faults: list[str]


@dataclass(frozen=True, eq=False)
class Curve:
    """A claimed marginal density on a grid, kept so that a report can be drawn again."""

    x: list[float]
    density: list[float]


def describe_row(row: pd.Series) -> str:
    """Name a comparison, as in "variance of w[age]"."""
    return f"{row['quantity']} of {row['label']}"
