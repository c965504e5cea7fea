"""Draws in stages until the question is settled or the budget ends."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from weightspace.draws import CHAINS, Draws
from weightspace.findings import Density, Health, Moments
from weightspace.options import Options
from weightspace.progress import progress
from weightspace.verdict.decide import Decision, decide
from weightspace.verdict.health import diagnose, is_stuck
from weightspace.verdict.moments import compare
from weightspace.verdict.targets import Target


@dataclass(frozen=True, eq=False)
class Case:
    """A claim, ready to be judged. `verdict.decide` describes the last three fields."""

    targets: Sequence[Target]
    sampled: Sequence[str]  # the variables whose health matters
    density: Callable[[Draws], Density]
    invalid: str | None = None
    covered: Collection[str] = ()
    mismatch: float = 0.0

    def decide(
        self, moments: Moments, health: Health, density: Density, tolerance: float
    ) -> Decision:
        return decide(
            moments, health, density, tolerance, self.invalid, self.covered, self.mismatch
        )


@dataclass(frozen=True, eq=False)
class Judgement:
    """A decision with all that it rests on."""

    decision: Decision
    moments: Moments
    health: Health
    density: Density
    draws: Draws


def schedule(max_draws: int) -> list[int]:
    """Return the totals at which the draws may be looked at. They are fixed in advance."""
    totals, step = [8_000, 32_000], 64_000
    while step < max_draws:
        totals += [step, step * 3 // 2]
        step *= 2
    last = max_draws - max_draws % CHAINS
    return [total for total in totals if total < 0.9 * last] + [last]


def judge_once(draws: Draws, case: Case, alpha: float, tolerance: float) -> Judgement:
    """Judge a fixed set of draws."""
    moments, health = compare(draws, case.targets, alpha), diagnose(draws, case.sampled)
    density = case.density(draws)
    decision = case.decide(moments, health, density, tolerance)
    return Judgement(decision, moments, health, density, draws)


def judge_in_stages(
    source: Callable[[int], Draws],
    case: Case,
    options: Options,
    health_of: Callable[[Draws, Sequence[str]], Health] = diagnose,
) -> Judgement:
    """Ask `source` for ever larger totals of draws. Each look gets an equal share of alpha."""
    totals, started = schedule(options.max_draws), time.monotonic()
    promising, was_stuck, ailing = 0.0, False, True
    for total, following in zip(totals, [*totals[1:], None], strict=True):
        progress.info(f"Sampling up to {total:,} draws")
        draws = source(total)
        elapsed = time.monotonic() - started
        last = following is None or elapsed * following / total > options.max_seconds
        if total < promising and not last:
            continue
        progress.info(f"Comparing with {total:,} draws")
        if total == totals[0]:
            density = case.density(draws)
        moments = compare(draws, case.targets, options.alpha / len(totals))
        precise = moments.widest <= options.tolerance
        if ailing or last or precise or len(moments.rejected()):  # else spare the costly ranks
            health = health_of(draws, case.sampled)
            decision = case.decide(moments, health, density, options.tolerance)
            if decision.final or last or draws.faults or (was_stuck and is_stuck(health)):
                break
            was_stuck, ailing = is_stuck(health), bool(health.faults)
        # Intervals shrink as 1/√draws, so earlier looks could not reach the tolerance.
        noise = max(moments.catches_mean or 0, moments.catches_variance or 0)
        hope = 0.6 * total * (noise / options.tolerance) ** 2
        promising = 0 if ailing else min(hope, 16 * total)
    return Judgement(decision, moments, health, density, draws)
