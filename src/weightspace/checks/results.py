"""Assembles a `Result` from a judgement."""

import functools
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from weightspace.checks.claims import Reading
from weightspace.diagnosis.patterns import diagnose_moments
from weightspace.errors import count
from weightspace.findings import Verdict
from weightspace.result import Evidence, Result
from weightspace.verdict.stages import Judgement

LIBRARIES = ("weightspace", "numpy", "scipy", "pymc", "pytensor", "nutpie", "arviz-stats")


@functools.cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}


def build_result(
    judgement: Judgement,
    reading: Reading,
    subject: str,
    run: Mapping[str, Any],
    notes: Sequence[str] = (),
) -> Result:
    """Put a judgement into words, and record how it was reached."""
    decision, moments, density = judgement.decision, judgement.moments, judgement.density
    notes = list(notes)
    if density.status in ("off", "abstains"):
        state = "is off" if density.status == "off" else "abstains"
        notes.append(f"The density witness {state}: {density.why}.")
    if moments.unresolved:
        notes.append(
            f"In {count(moments.unresolved, 'direction')} the claimed covariance is no larger "
            "than its own round-off, and is confirmed only to that precision."
        )
    trusted = not judgement.health.faults
    wrong = decision.verdict == Verdict.DISAGREE
    return Result(
        verdict=decision.verdict,
        subject=subject,
        reason=decision.reason,
        sensitivity=_sensitivity(judgement),
        advice=decision.advice,
        diagnosis=diagnose_moments(moments) if wrong and trusted else "",
        mistakes=(),
        unchecked=tuple(reading.unchecked),
        notes=tuple(notes),
        run={**run, "draws": judgement.draws.total, "versions": dict(_versions())},
        _evidence=Evidence(
            moments, judgement.health, density, judgement.draws, reading.curves, reading.arrays
        ),
    )


def _sensitivity(judgement: Judgement) -> str:
    moments, density = judgement.moments, judgement.density
    sizes = []
    if moments.catches_mean is not None:
        sizes.append(f"{moments.catches_mean:.2g} posterior sd in a mean")
    if moments.catches_variance is not None:
        sizes.append(f"{moments.catches_variance:.1%} in a variance")
    if judgement.health.faults or moments.heavy_tailed or moments.coarse:
        text = "No size of error can be stated for these draws."
    else:
        text = (
            f"With {count(judgement.draws.total, 'draw')}, the moments would catch an error of "
            f"{' or '.join(sizes)}, 99 times in 100."
        )
    if density.allowance is not None and density.allowance < 0.05:
        reach = f"{2 * density.allowance:.0e}"
        text += (
            f" The density would catch a relative error of about {reach} in the joint posterior."
        )
    return text
