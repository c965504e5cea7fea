"""Opens a text file or a workbook as numbered rows of cells."""

import codecs
import csv
import itertools
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pandas as pd

from weightspace.errors import InputError, listing, nearest

SNIFF_BYTES = 1 << 20
MAX_LINES_IN_CELL = 1000
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Row(NamedTuple):
    """Cells, with the first and last line of the file that they occupy, counted from 1."""

    number: int
    cells: list[Any]
    last_line: int

    def is_blank(self) -> bool:
        return not any(str(cell).strip() for cell in self.cells)


def choose_encoding(path: Path, given: str | None, notes: list[str]) -> str:
    """Go by the option, then a byte-order mark, then UTF-8, then Windows-1252."""
    with path.open("rb") as file:
        start = file.read(SNIFF_BYTES)
    marked = [name for mark, name in BYTE_ORDER_MARKS if start.startswith(mark)]
    for encoding in [given] if given else marked[:1] or ["utf-8", "cp1252"]:
        try:
            "".encode(encoding)  # refuses codecs that are no text encoding
            text = codecs.getincrementaldecoder(encoding)().decode(start)
        except LookupError as error:
            raise InputError(f"--encoding: there is no encoding {encoding!r}.") from error
        except UnicodeError:
            continue
        if "\0" in text:
            break
        if encoding == "cp1252" and not given:
            notes.append(
                f"{path.name} was read as Windows-1252. If names look wrong, give --encoding."
            )
        return encoding
    raise InputError(
        f"{path} is not text in {given or 'UTF-8, marked UTF-16 or Windows-1252'}. Save it as "
        "CSV in UTF-8 or as xlsx, or name its encoding with --encoding (such as gb18030)."
    )


def open_text(path: Path, encoding: str) -> TextIO:
    """Open with any line ends. A bad byte in a number makes it text, which is refused there."""
    file = path.open(encoding=encoding, errors="replace")
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file


def line_blocks(file: TextIO, size: int) -> Iterator[list[str]]:
    """Yield about `size` lines at a time, and never end inside a quoted cell."""
    while lines := list(itertools.islice(file, size)):
        if "".join(lines).count('"') % 2:
            for line in itertools.islice(file, MAX_LINES_IN_CELL):
                lines.append(line)
                if line.count('"') % 2:
                    break
        yield lines


def split_rows(lines: Sequence[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    """Split lines into cells. Unlike pandas, this tells a short row from empty cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            yield Row(first_line + done, cells, first_line + reader.line_num - 1)
            done = reader.line_num
    except csv.Error:  # a cell without end: pass it on as a row whose quote does not close
        yield Row(first_line + done, ['"\n'], first_line + len(lines) - 1)


def quotes_close(lines: Sequence[str], separator: str) -> bool:
    """Say whether a row's quotes are sound. An open one would swallow the rows after it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def read_sheets(path: Path, sheet: str | None) -> dict[str, list[Row]]:
    """Read the named sheet of a workbook, or every sheet that holds anything."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles
            frames = pd.read_excel(
                path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again."
        ) from error
    if sheet is not None and sheet not in frames:
        raise InputError(f"{path} has no sheet {sheet!r}. {nearest(sheet, list(frames))}")
    sheets = {
        name: [Row(k, cells, k) for k, cells in enumerate(frame.to_numpy().tolist(), start=1)]
        for name, frame in frames.items()
        if sheet in (None, name) and not frame.empty
    }
    if not sheets:
        raise InputError(f"{path} has no rows in {listing([sheet] if sheet else frames)}.")
    return sheets
