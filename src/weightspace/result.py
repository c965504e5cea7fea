"""The outcome of a check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from weightspace.arrays import Array
from weightspace.draws import Draws
from weightspace.findings import Curve, Density, Health, Moments, Verdict

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that stands behind a result. Reports read it, and it is not public.

    `arrays` holds the problem and the claim, under the names that docs/results.md lists.
    `probes` has an entry for each probe problem that was run.
    """

    moments: Moments
    health: Health
    density: Density
    draws: Draws
    curves: Mapping[str, Curve]
    arrays: Mapping[str, Array] = field(default_factory=dict)
    probes: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A verdict, with its reasons.

    Attributes
    ----------
    verdict
        Compares equal to "agree", "disagree" or "inconclusive".
    subject
        What was checked.
    reason, sensitivity, advice
        Why; what size of error would have been caught; and what to do next.
    diagnosis
        On "disagree", what is off and by how much.
    mistakes
        The known mistakes that give the claimed numbers.
    unchecked
        What the claim left out.
    notes
        Anything else that a reader should know.
    run
        The seed, sampler, settings and library versions.
    """

    verdict: Verdict
    subject: str
    reason: str
    sensitivity: str
    advice: str
    diagnosis: str
    mistakes: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]
    run: Mapping[str, Any]
    _evidence: Evidence

    @property
    def comparisons(self) -> pd.DataFrame:
        """Claimed, sampled, MCSE and z for every comparison, worst first."""
        table = self._evidence.moments.worst_first()
        return table.drop(columns=["first", "second"]).reset_index(drop=True)

    @property
    def draws(self) -> "DataTree":
        """The draws, ready for ArviZ."""
        from weightspace.netcdf import to_tree

        return to_tree(self._evidence.draws, self._evidence.arrays)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write report.html, result.json and draws.nc, all or none. Return the report's path."""
        from weightspace.storage import save

        return save(self, folder)

    def __bool__(self) -> bool:
        """Refuse, since `assert check(...)` would pass on any verdict."""
        raise TypeError("A Result has three outcomes. Test result.verdict == 'agree'.")

    def __str__(self) -> str:
        from weightspace.reports.text import plain_summary

        return plain_summary(self)

    def __repr__(self) -> str:
        return f"<Result: {self.verdict}. {self.reason}>"

    def _repr_html_(self) -> str:
        from weightspace.reports.html import notebook_table

        return notebook_table(self)
