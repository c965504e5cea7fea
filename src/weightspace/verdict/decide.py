"""The rules that turn the witnesses' findings into a verdict."""

from collections.abc import Collection
from dataclasses import dataclass

from weightspace.errors import count, listing
from weightspace.findings import Density, Health, Moments, Verdict, describe_row
from weightspace.verdict.health import MIN_ESS

SMALL_DISCREPANCY = 0.05
MAX_MISMATCH = 1e-4  # room for a route to f* that cancels, such as the kernel form
FIX_IT = "Correct the claim and check again."


@dataclass(frozen=True)
class Decision:
    """A verdict, why it was reached, and what to do next. `final` if no more draws can help."""

    verdict: Verdict
    reason: str
    advice: str
    final: bool = True


def decide(
    moments: Moments,
    health: Health,
    density: Density,
    tolerance: float,
    invalid: str | None = None,
    covered: Collection[str] = (),
    mismatch: float = 0.0,
) -> Decision:
    """Apply the table in docs/verdict.md, from the top.

    `invalid` says why the claim is no distribution, if it is none. `covered` names the variables
    whose claims should follow from the joint density, and `mismatch` is how far they do not.
    """
    if invalid:
        return Decision(Verdict.DISAGREE, f"The claim is no distribution: {invalid}.", FIX_IT)
    if density.status == "varies":
        return _density_varies(density)
    if density.status == "constant" and mismatch > MAX_MISMATCH + 10 * (density.spread or 0):
        return Decision(
            Verdict.DISAGREE,
            "The density confirms the claim about w, but the claim about f* = x*ᵀw does not follow "
            f"from it: the relative error is {mismatch:.2g}.",
            _advice(mismatch),
        )

    faults = list(health.faults)
    if not faults and moments.least_ess < MIN_ESS:
        faults.append(f"the ESS of a tested moment is {moments.least_ess:.0f}, below {MIN_ESS}")
    if moments.heavy_tailed and not health.faults:
        return Decision(
            Verdict.INCONCLUSIVE,
            f"The tails of {listing(moments.heavy_tailed, 3)} are too heavy for the sampled "
            "moments to have a standard error.",
            "Claim a SciPy distribution, which is tested through its quantiles.",
            final=False,
        )
    if faults:
        return Decision(
            Verdict.INCONCLUSIVE,
            f"The draws cannot be trusted: {'; '.join(faults)}.",
            "Draw more, in several chains (max_draws, max_seconds). If the chains still differ or "
            "diverge, centre the inputs, narrow the prior or reparametrise the model.",
            final=False,
        )

    rejected = moments.rejected()
    if len(rejected):
        worst = rejected.iloc[0]
        finding = (
            f"the {describe_row(worst)} is {abs(worst['z']):.1f} MCSEs from the draws, where "
            f"chance allows {moments.threshold:.1f}"
        )
        if density.status == "constant" and rejected["variable"].isin(list(covered)).any():
            return Decision(
                Verdict.INCONCLUSIVE,
                f"The density confirms the claim, yet {finding}. The sampler is the suspect.",
                "Run again with another seed, or with the other sampler.",
            )
        share = f"{len(rejected):,} of {count(len(moments.table), 'comparison')}"
        return Decision(Verdict.DISAGREE, f"The draws reject {share}: {finding}.", FIX_IT)

    if moments.coarse:
        return Decision(
            Verdict.INCONCLUSIVE,
            f"Nothing is rejected, but {listing(moments.coarse, 3)} lies so many sds from zero "
            "that round-off would hide an error.",
            "Subtract a constant, so that it lies nearer zero.",
        )
    if not moments.widest <= tolerance:
        return Decision(
            Verdict.INCONCLUSIVE,
            f"Nothing is rejected, but the draws are too few: an interval reaches "
            f"{moments.widest:.3g}, and the tolerance is {tolerance:g}.",
            f"Draw about {max((moments.widest / tolerance) ** 2, 1.2):.1f} times as many "
            "(max_draws, max_seconds), or accept a wider tolerance.",
            final=False,
        )
    confirmed = ". The density confirms the joint posterior" if density.status == "constant" else ""
    return Decision(
        Verdict.AGREE,
        f"The claim matches the draws within Monte Carlo error in "
        f"{count(len(moments.table), 'comparison')}, each to a tolerance of {tolerance:g}"
        f"{confirmed}.",
        "Nothing needs fixing. One problem can hide a mistake, so if the formula is your own, "
        "check it on several.",
    )


def _density_varies(density: Density) -> Decision:
    if density.spread is None:
        return Decision(Verdict.DISAGREE, f"The density rejects it: {density.why}.", FIX_IT)
    return Decision(
        Verdict.DISAGREE,
        f"The claimed density is not the model's: log p(y, w) − log q(w) should be constant, but "
        f"has sd {density.spread:.2g}, where round-off allows {density.allowance:.1g}.",
        _advice(density.spread),
    )


def _advice(discrepancy: float) -> str:
    if discrepancy >= SMALL_DISCREPANCY:
        return FIX_IT
    return (
        "The discrepancy is small. If your numbers are rounded, lost digits to cancellation, or "
        "are meant as an approximation, turn the density witness off (density=False, "
        "--no-density). Otherwise correct the claim."
    )
