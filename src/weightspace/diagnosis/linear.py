"""Diagnoses a claim about the linear model, by comparing it with the closed form."""

from collections.abc import Mapping, Sequence

import numpy as np

from weightspace.arrays import Array
from weightspace.claim import PARTS, Claim, parts_of
from weightspace.closed_form import closed_form_claim
from weightspace.diagnosis.catalogue import CATALOGUE
from weightspace.diagnosis.patterns import off_by_sds, times_too
from weightspace.diagnosis.recipe import derive
from weightspace.problem import Problem

SAME = 1e-7  # in sds, or relative for a variance
MATCH = 1e-3  # a mistake must explain all but this share of the discrepancy

Parts = Mapping[str, Array]


def _errors(part: str, values: Array, reference: Array, right: Parts) -> Array:
    """Measure a difference in units of the true posterior's spread."""
    sd = np.sqrt(right["f_var"] if part.startswith("f_") else np.diag(right["cov"]))
    sd = np.where(sd > 0, sd, sd.max() or 1.0)
    unit = {"cov": np.outer(sd, sd) if part == "cov" else sd, "f_var": sd**2}.get(part, sd)
    return np.asarray((values - reference) / unit)


def _distance(part: str, values: Array, reference: Array, right: Parts) -> float:
    return float(np.abs(_errors(part, values, reference, right)).max())


def _discrepancies(claimed: Parts, right: Parts) -> dict[str, float]:
    distances = {part: _distance(part, claimed[part], right[part], right) for part in claimed}
    return {part: distance for part, distance in distances.items() if distance > SAME}


def _explanations(problem: Problem, claim: Claim) -> dict[str, bool]:
    """Find the mistakes that give every wrong part, and say if they give the right parts too."""
    claimed, right = parts_of(claim), parts_of(closed_form_claim(problem))
    wrong, found = _discrepancies(claimed, right), dict[str, bool]()
    for name, ways in CATALOGUE.items():
        for way in ways:
            made = derive(problem, way)
            if made is None:
                continue
            fits = {
                part: _distance(part, claimed[part], made[part], right)
                <= max(SAME, MATCH * wrong.get(part, 0.0))
                for part in claimed
            }
            if all(fits[part] for part in wrong):
                found[name] = found.get(name, False) or all(fits.values())
    return found


def name_mistakes(cases: Sequence[tuple[Problem, Claim]]) -> tuple[str, ...]:
    """Name the mistakes that give the first claim. The other cases settle ties."""
    candidates = list(_explanations(*cases[0]))
    for problem, claim in cases:
        if len(candidates) > 1:
            found = _explanations(problem, claim)
            partly = [name for name in candidates if name in found]
            candidates = [name for name in partly if found[name]] or partly or candidates
    return tuple(candidates)


def diagnose_linear(cases: Sequence[tuple[Problem, Claim]]) -> tuple[str, tuple[str, ...]] | None:
    """Return a diagnosis and the matching mistakes; or None if the claim is the closed form."""
    problem, claim = cases[0]
    claimed, right = parts_of(claim), parts_of(closed_form_claim(problem))
    wrong = _discrepancies(claimed, right)
    if not wrong:
        return None
    findings = [
        f"{PARTS[part]} "
        + (_pattern(part, values, right, problem.names) if part in wrong else "is right")
        for part, values in claimed.items()
    ]
    mistakes = name_mistakes(cases)
    if mistakes:
        named = f"These numbers are what you get with {', or with '.join(mistakes)}."
    else:
        named = "No known mistake gives these numbers."
    return f"{named} Beside the exact posterior, {'; '.join(findings)}.", mistakes


def _pattern(part: str, values: Array, right: Parts, names: tuple[str, ...]) -> str:
    true = right[part]
    errors = _errors(part, values, true, right)
    worst = np.unravel_index(np.abs(errors).argmax(), errors.shape)
    largest = np.unravel_index(np.abs(_errors(part, true, 0 * true, right)).argmax(), true.shape)
    ratio = float(values[largest] / true[largest]) if true[largest] else 0.0
    uniform = _distance(part, values, ratio * true, right) <= MATCH * abs(errors[worst])
    if ratio > 0 and uniform and (true.size > 1 or part in ("cov", "f_var")):
        return f"is {times_too(ratio)}"
    labels = [f"point {k + 1}" if part.startswith("f_") else repr(names[k]) for k in worst]
    where = f"at {' and '.join(dict.fromkeys(labels))} ({values[worst]:.6g} for {true[worst]:.6g})"
    if part.endswith("mean"):
        return f"is off by {off_by_sds(errors[worst])} {where}"
    if len(set(worst)) == 1 and values[worst] > 0 and true[worst] > 0:
        return f"is {times_too(values[worst] / true[worst])} {where}"
    return f"is off by {abs(errors[worst]):.3g} of the product of the sds {where}"
