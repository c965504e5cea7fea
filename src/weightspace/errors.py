"""The error for bad input, and the wording that its messages share."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """An argument or a file cannot be used. The message names it and the cause."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items and count the rest."""
    quoted = [repr(item) for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def nearest(name: str, known: Sequence[str]) -> str:
    """Say which of the known names are most like an unknown one."""
    ranked = sorted(
        known, key=lambda k: -difflib.SequenceMatcher(None, name.casefold(), k.casefold()).ratio()
    )
    return f"The nearest names are {listing(ranked, most=5)}."


def count(number: int, noun: str) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
