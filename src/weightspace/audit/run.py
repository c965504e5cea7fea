"""Runs the audit, and returns it as plain data."""

from typing import Any

from weightspace.audit.routes import Lab
from weightspace.audit.statements import MISPRINTS, STATEMENTS
from weightspace.options import ALPHA
from weightspace.progress import progress

WORDS = {"agree": "holds", "disagree": "fails", "inconclusive": "inconclusive"}


def run_audit(seed: int) -> dict[str, Any]:
    """The verdict is "agree" only if every statement holds and every misprint fails."""
    lab, statements, misprints = Lab(seed), [], []
    for number, name, formula, route, check in STATEMENTS:
        progress.info(f"Statement {number}: {name}")
        outcome = check(lab)
        statements.append(
            {
                "number": number,
                "name": name,
                "formula": formula,
                "route": route,
                "outcome": WORDS[outcome.verdict],
                "detail": outcome.detail,
            }
        )
    for misprint in MISPRINTS:
        wrong, right = misprint.check(lab)
        misprints.append(
            {
                "beside": misprint.beside,
                "misprinted": misprint.misprinted,
                "outcome": WORDS[wrong.verdict],
                "detail": wrong.detail,
                "correct": misprint.correct,
                "correct_outcome": WORDS[right.verdict],
                "correct_detail": right.detail,
            }
        )
    outcomes = {row["outcome"] for row in statements} | {
        row["correct_outcome"] for row in misprints
    }
    if "fails" in outcomes or any(row["outcome"] != "fails" for row in misprints):
        verdict = "disagree"
    else:
        verdict = "agree" if outcomes == {"holds"} else "inconclusive"
    return {
        "verdict": verdict,
        "seed": seed,
        "alpha": ALPHA,
        "statements": statements,
        "misprints": misprints,
    }
