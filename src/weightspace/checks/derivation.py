"""Checks a user's formula on the probe problems."""

from dataclasses import asdict, replace

import numpy as np

from weightspace import options as defaults
from weightspace.checks.linear import Derivation, check_linear, derive_claim
from weightspace.checks.probes import probe_problems
from weightspace.claim import Claim
from weightspace.errors import InputError
from weightspace.findings import Verdict
from weightspace.options import Options, as_seed
from weightspace.problem import Problem
from weightspace.result import Result
from weightspace.user_code import describe_function


def check_derivation(
    derivation: Derivation,
    *,
    prior_mean: bool = False,
    seed: int | None = None,
    alpha: float = defaults.ALPHA,
    tolerance: float = defaults.TOLERANCE,
    density: bool = True,
    sampler: str = defaults.SAMPLER,
    max_draws: int = defaults.DRAW_BUDGET,
    max_seconds: float = defaults.TIME_BUDGET,
) -> Result:
    """Check a function from `Problem` to `Claim` on problems built to expose mistakes.

    The result shows the smallest probe that fails, or else the least precise one. With
    `prior_mean`, the probes have a non-zero prior mean. The other options are those of `check`:
    `alpha` covers all probes together, and the budget applies to each.
    """
    if not callable(derivation):
        raise InputError(f"derivation must be a function, not {type(derivation).__name__}.")
    options = Options(as_seed(seed), alpha, tolerance, density, sampler, max_draws, max_seconds)
    problems = probe_problems(bool(prior_mean))
    cases, breakdown = _derive_all(derivation, problems)

    results: dict[str, Result] = {}
    for index, (name, case) in enumerate(cases.items()):
        source = f"The derivation {describe_function(derivation)}, probe “{name}”"
        share = replace(options, alpha=options.alpha / len(problems), seed=options.seed + index)
        others = [other for other in cases.values() if other is not case]
        results[name] = check_linear([case, *others], source, share)
        if results[name].verdict == Verdict.DISAGREE:
            break
    order = [Verdict.AGREE, Verdict.INCONCLUSIVE, Verdict.DISAGREE]
    shown = max(
        results.values(), key=lambda r: (order.index(r.verdict), r._evidence.moments.widest)
    )
    if breakdown is not None and shown.verdict != Verdict.DISAGREE:
        raise breakdown

    notes, advice = list(shown.notes), shown.advice
    if breakdown is not None:
        notes.append(str(breakdown))
    if shown.verdict == Verdict.AGREE:
        notes.insert(0, f"All {len(problems)} probes agree. The least precise is shown.")
        advice = "Nothing needs fixing."
    elif shown.verdict == Verdict.DISAGREE:
        notes.insert(0, f"This is the smallest probe that fails: {_spell_out(problems[name])}.")
    unchecked = [part for result in results.values() for part in result.unchecked]
    if not prior_mean:
        unchecked.append("a non-zero prior mean (prior_mean=True, --probe-prior-mean)")
    probes = [
        {
            "name": name,
            "rows": len(problem.y),
            "weights": len(problem.names),
            "verdict": str(results[name].verdict) if name in results else "not run",
        }
        for name, problem in problems.items()
    ]
    return replace(
        shown,
        advice=advice,
        notes=tuple(notes),
        unchecked=tuple(dict.fromkeys(unchecked)),
        run={
            **shown.run,
            **asdict(options),
            "check": "check_derivation",
            "prior_mean": bool(prior_mean),
        },
        _evidence=replace(shown._evidence, probes=probes),
    )


def _derive_all(
    derivation: Derivation, problems: dict[str, Problem]
) -> tuple[dict[str, tuple[Problem, Claim]], InputError | None]:
    """Run the function on every probe before any sampling, so that its errors come at once.

    A singular matrix is held back: a wrong formula, such as least squares with D > n, causes it,
    and another probe can say so.
    """
    cases, breakdown = {}, None
    for name, problem in problems.items():
        try:
            cases[name] = problem, derive_claim(derivation, problem)
        except InputError as error:
            located = InputError(f"On the probe “{name}”, {error}")
            located.__cause__ = error.__cause__
            singular = isinstance(error.__cause__, np.linalg.LinAlgError)
            if not (singular and cases and len(problem.y) < len(problem.names)):
                raise located from error.__cause__
            breakdown = located
    return cases, breakdown


def _spell_out(problem: Problem) -> str:
    names = ("X", "y", "noise_sd", "prior_mean", "prior_cov")
    return ", ".join(f"{n} = {np.round(getattr(problem, n), 12).tolist()}" for n in names)
