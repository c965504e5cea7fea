"""Finds a table's header among titles and comments, and what each column is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from weightspace.errors import InputError, count, listing, nearest
from weightspace.tables.cells import looks_numeric
from weightspace.tables.sources import Row

INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?")  # an index that pandas read and wrote again


def _fold(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def _filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row.cells)


def _numbers(row: Row) -> int:
    return sum(map(looks_numeric, row.cells))


def names_column(row: Row, name: str) -> bool:
    """Say whether a cell of the row is this name. NumPy puts "# " before a header."""
    return any(_fold(name) in (_fold(cell), _fold(cell).removeprefix("# ")) for cell in row.cells)


def find_header(readings: Mapping[str, Sequence[Row]], known_name: str) -> tuple[str, int]:
    """Choose among readings of the file's first non-blank rows. Return one, and its header's place.

    The header holds a name that the user gave, stands above numbers, and is no comment. Where no
    row is all three, the best one still serves to word the error.
    """

    def merit(choice: tuple[str, int]) -> tuple[int, ...]:
        rows, place = readings[choice[0]], choice[1]
        row, below = rows[place], rows[place + 1 : place + 2]
        named = names_column(row, known_name)
        return (
            named,
            named or not _numbers(row),
            not str(row.cells[0]).lstrip().startswith("#") if named else 0,
            any(_numbers(other) for other in below) and _filled(row) > 1,
            _filled(row),
            any(_numbers(other) for other in below),
        )

    return max(((key, k) for key, rows in readings.items() for k in range(len(rows))), key=merit)


@dataclass(frozen=True)
class Header:
    """The columns of a table.

    `positions` maps each name to its cell, and `width` is the number of cells that a row needs.
    With any trailing separator, the header has `length` cells, and most rows `usual_length`.
    """

    positions: dict[str, int]
    index_columns: frozenset[int]
    width: int
    length: int
    usual_length: int
    last_line: int

    @classmethod
    def read(
        cls, rows: Sequence[Row], place: int, known_name: str, where: str, notes: list[str]
    ) -> "Header":
        """Interpret `rows[place]`. `where` names the file in messages."""
        row, above, below = rows[place], rows[:place], rows[place + 1 :]
        if _numbers(row) == _filled(row) and not names_column(row, known_name):
            raise InputError(f"{where} has no header. Add a first row that names the columns.")
        names = [str(cell).strip() for cell in row.cells]
        if names[0].startswith("# ") and (len(names) == 1 or not names[0].startswith("# of")):
            names[0] = names[0].removeprefix("# ")
        while not names[-1]:
            names.pop()
        if _has_row_names(below, len(names)):
            names.insert(0, "")
        for other in above:
            if _numbers(other) == _filled(other) == _filled(row) > 1:
                raise InputError(
                    f"{where}, row {other.number}: there is data above the header, which is row "
                    f"{row.number}. Move the header to the top."
                )
        if above:
            notes.append(f"Skipped {count(len(above), 'row')} above the header of {where}.")

        first_named = next(k for k, name in enumerate(names) if name)
        unnamed_first = {first_named - 1} if first_named else set()
        index = {
            k
            for k in unnamed_first
            if any(str(r.cells[k]).strip() for r in below if len(r.cells) > k)
        }
        index |= {k for k, name in enumerate(names[:2]) if INDEX_NAME.fullmatch(name)}
        if index:
            notes.append(f"Left out the unnamed index column of {where}.")
        positions = {name: k for k, name in enumerate(names) if name and k not in index}
        for name, times in Counter(filter(None, names)).items():
            if times > 1:
                columns = listing(k + 1 for k, other in enumerate(names) if other == name)
                raise InputError(
                    f"{where}, row {row.number}: columns {columns} have the duplicate name "
                    f"{name!r}. Rename one."
                )
        lengths = Counter(len(other.cells) for other in below).most_common(1)
        usual = lengths[0][0] if lengths else len(names)
        return cls(
            positions,
            frozenset(index),
            len(names),
            max(len(names), len(row.cells)),
            usual,
            row.last_line,
        )

    def resolve(self, name: str, where: str) -> str:
        """Return the column that a user means, in whatever letter case."""
        if name in self.positions:
            return name
        alike = [known for known in self.positions if _fold(known) == _fold(name)]
        if len(alike) > 1:
            raise InputError(f"{where}: {name!r} could be {listing(alike)}. Match its case.")
        if not alike and len(self.positions) == 1:
            raise InputError(
                f"{where} has no column {name!r}, only {listing(self.positions)}. If that is "
                "several names, separate the columns with commas, semicolons or tabs."
            )
        if not alike:
            raise InputError(f"{where} has no column {name!r}. {nearest(name, [*self.positions])}")
        return alike[0]


def _has_row_names(rows: Sequence[Row], width: int) -> bool:
    """Recognise R's write.table, whose header has no cell for the row numbers."""
    return len(rows) > 1 and all(
        len(row.cells) == width + 1 and str(row.cells[-1]).strip() and row.cells[0] == str(k)
        for k, row in enumerate(rows, start=1)
    )
