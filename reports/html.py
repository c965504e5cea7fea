"""The HTML report of a check, and its short form for notebooks."""

from collections.abc import Iterator, Mapping
from typing import Any

from weightspace.reports.page import render
from weightspace.reports.text import COMPARISON_HEADS, SUMMARY_ROWS, comparison_rows, findings
from weightspace.reports.wording import printable, to_precision
from weightspace.result import Result

OPEN_ROWS = 12
MAX_ROWS = 500
HEALTH_ROWS = 20
HEADLINES = {
    "agree": "Agree: the claim matches the sampled posterior.",
    "disagree": "Disagree: the claim does not match the posterior.",
    "inconclusive": "Inconclusive: this run can neither confirm nor refute the claim.",
}
ARGUMENTS = (
    *("prior_mean", "seed", "alpha", "tolerance", "density"),
    *("sampler", "max_draws", "max_seconds", "literal"),
)
CALLS = {
    "check": "problem, claim",
    "check_derivation": "derivation",
    "check_model": "model, claims",
    "check_draws": "draws, claim",
}


def _answer(result: Result) -> dict[str, Any]:
    return {
        "verdict": str(result.verdict),
        "headline": HEADLINES[result.verdict],
        "findings": findings(result),
        "heads": COMPARISON_HEADS,
    }


def notebook_table(result: Result) -> str:
    """Return the verdict and the worst comparisons as an HTML fragment."""
    return render("notebook.html", **_answer(result), rows=comparison_rows(result, SUMMARY_ROWS))


def check_report(result: Result) -> str:
    """Return the whole report as one self-contained page."""
    from weightspace.reports import draw_figures, score_figures
    from weightspace.reports.figures import styled
    from weightspace.reports.health_figures import health_figures

    evidence = result._evidence
    with styled():
        pictures = [
            score_figures.z_scores(evidence),
            draw_figures.marginals(evidence),
            draw_figures.ellipses(evidence),
            score_figures.covariance_heat_map(evidence),
            score_figures.running_error(evidence),
            draw_figures.predictive_bands(result),
            score_figures.density_witness(evidence),
        ]
        health_pictures = health_figures(evidence)
    rows = [tuple(map(printable, row)) for row in comparison_rows(result, MAX_ROWS)]
    return render(
        "check.html",
        **_answer(result),
        subject=printable(result.subject),
        notes=[printable(note) for note in result.notes],
        probes=[tuple(probe.values()) for probe in evidence.probes],
        rows=rows[:OPEN_ROWS],
        more_rows=rows[OPEN_ROWS:],
        comparisons=len(evidence.moments.table),
        rejected=len(evidence.moments.rejected()),
        threshold=evidence.moments.threshold,
        has_scores=(evidence.moments.table["space"] == "score").any(),
        pictures=list(filter(None, pictures)),
        health=evidence.health,
        health_rows=_health_rows(result),
        health_pictures=health_pictures,
        shape=evidence.draws.shape,
        call=_call(result.run),
        command=printable(result.run.get("command", "")),
        settings=list(_flattened({k: v for k, v in result.run.items() if k != "command"})),
    )


def _health_rows(result: Result) -> list[tuple[str, ...]]:
    table = result._evidence.health.table
    return [
        (
            printable(row.label),
            to_precision(row.mean, row.mcse_mean),
            f"{row.sd:.4g}",
            f"{row.mcse_mean:.2g}",
            f"{row.ess_bulk:,.0f}",
            f"{row.ess_tail:,.0f}",
            f"{row.r_hat:.4f}",
        )
        for row in table.sort_values("ess_bulk", na_position="first").head(HEALTH_ROWS).itertuples()
    ]


def _call(run: Mapping[str, Any]) -> str:
    names = ("alpha", "tolerance") if run["check"] == "check_draws" else ARGUMENTS
    options = ", ".join(f"{name}={run[name]!r}" for name in names if name in run)
    return f"ws.{run['check']}({CALLS[run['check']]}, {options})"


def _flattened(run: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in run.items():
        if isinstance(value, Mapping):
            value = "; ".join(f"{inner} {text}" for inner, text in _flattened(value))
        elif isinstance(value, list):
            value = ", ".join(value[:12]) + ", …" * (len(value) > 12) or "none"
        if key not in (*ARGUMENTS, "check") or key in ("seed", "sampler"):
            yield key.replace("_", " "), printable(value)
