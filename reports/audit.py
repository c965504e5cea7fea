"""The audit, for the terminal and as HTML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from weightspace.reports.page import render
from weightspace.reports.text import text_table
from weightspace.reports.wording import printable

MISPRINT_HEADS = ("Beside", "Form", "Formula", "Outcome", "Evidence")


def _headline(record: Mapping[str, Any]) -> str:
    statements, misprints = record["statements"], record["misprints"]
    hold = sum(row["outcome"] == "holds" for row in statements)
    fail = sum(row["outcome"] == "fails" for row in misprints)
    held = f"{hold} of {len(statements)} statements hold"
    return f"{held}, and {fail} of {len(misprints)} misprints fail."


def _misprint_rows(record: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    return [
        line
        for row in record["misprints"]
        for line in (
            (row["beside"], "misprint", row["misprinted"], row["outcome"], row["detail"]),
            ("", "correct", row["correct"], row["correct_outcome"], row["correct_detail"]),
        )
    ]


def audit_summary(record: Mapping[str, Any], report: Path) -> str:
    """Return both tables as text."""
    keys = ("number", "name", "route", "outcome", "detail")
    statements = [[row[key] for key in keys] for row in record["statements"]]
    return "\n\n".join(
        [
            text_table(("#", "Statement", "Route", "Outcome", "Evidence"), statements, words=5),
            text_table(MISPRINT_HEADS, _misprint_rows(record), words=5),
            f"{_headline(record)} Seed {record['seed']}.\nReport: {printable(report)}",
        ]
    )


def audit_report(record: Mapping[str, Any]) -> str:
    """Return the audit as one page."""
    return render(
        "audit.html",
        record=record,
        headline=_headline(record),
        statements=[tuple(row.values()) for row in record["statements"]],
        misprint_heads=MISPRINT_HEADS,
        misprints=_misprint_rows(record),
    )
