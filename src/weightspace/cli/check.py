"""`weightspace check`."""

import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import weightspace as ws
from weightspace import options as defaults
from weightspace.cli import flags
from weightspace.cli.terminal import EXIT_STATUS, Reply
from weightspace.errors import InputError
from weightspace.output import RESULT_FILES, require_writable
from weightspace.progress import progress
from weightspace.user_code import load_function

if TYPE_CHECKING:
    from weightspace.result import Result


def check(
    data: Annotated[Path | None, Argument(help="A CSV, TSV or xlsx table.")] = None,
    target: flags.Target = None,
    features: flags.Features = None,
    no_intercept: flags.NoIntercept = False,
    noise_sd: flags.NoiseSd = None,
    prior_sd: flags.PriorSd = None,
    prior_mean: flags.PriorMean = None,
    basis: flags.Basis = None,
    predict: flags.Predict = None,
    claim: Annotated[
        str | None,
        Option(
            metavar="FILE.py:FUNCTION", help="Your derivation. Without DATA it meets the probes."
        ),
    ] = None,
    probe_prior_mean: Annotated[
        bool, Option("--probe-prior-mean", help="Give the probes a non-zero prior mean.")
    ] = False,
    seed: flags.Seed = None,
    alpha: flags.Alpha = defaults.ALPHA,
    tolerance: Annotated[
        float, Option(help="The precision that 'agree' needs: sds for a mean, else relative.")
    ] = defaults.TOLERANCE,
    density: Annotated[bool, Option(help="Whether to hear the density witness.")] = True,
    sampler: Annotated[str, Option(help="nutpie or pymc.")] = defaults.SAMPLER,
    max_draws: Annotated[int, Option(help="The budget, over all chains.")] = defaults.DRAW_BUDGET,
    max_seconds: Annotated[float, Option(help="The budget of time.")] = defaults.TIME_BUDGET,
    literal: Annotated[
        bool, Option("--literal", help="Sample the likelihood row by row, however many rows.")
    ] = False,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    sheet: flags.Sheet = None,
    drop_missing: flags.DropMissing = False,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> Reply:
    """Check the closed form, or your own derivation, against NUTS."""
    if out is not None:
        require_writable(out, RESULT_FILES)
    derivation = None if claim is None else load_function("--claim", claim)
    settings: dict[str, Any] = {
        "seed": seed,
        "alpha": alpha,
        "tolerance": tolerance,
        "density": density,
        "sampler": sampler,
        "max_draws": max_draws,
        "max_seconds": max_seconds,
    }
    if data is None:
        if derivation is None:
            raise InputError("Give a table (DATA), or a derivation (--claim), or both.")
        described = (target, features, noise_sd, prior_sd, prior_mean, basis, predict)
        if no_intercept or any(option is not None for option in described):
            raise InputError("The model's options need DATA: the probe problems bring their own.")
        result = ws.check_derivation(derivation, prior_mean=probe_prior_mean, **settings)
        extra: dict[str, Any] = {}
    else:
        if probe_prior_mean:
            raise InputError("--probe-prior-mean is for the probes. With DATA, use --prior-mean.")
        import pandas as pd

        from weightspace.cli.inputs import basis_option, numbers_option, open_source
        from weightspace.tables.reader import ReadOptions

        reading = ReadOptions(encoding, decimal, sheet, drop_missing)
        source = open_source(data, target, features, predict, reading)
        values = source.table.read(source.columns).values
        problem = ws.Problem(
            pd.DataFrame(values[:, :-1], columns=source.inputs),
            values[:, -1],
            noise_sd=noise_sd,
            prior_sd=numbers_option("--prior-sd", prior_sd),
            prior_mean=numbers_option("--prior-mean", prior_mean),
            X_new=source.X_new,
            basis=basis_option(basis),
            intercept=not no_intercept,
        )
        result = ws.check(problem, derivation, literal=literal, **settings)
        result = replace(
            result,
            subject=f"{result.subject} from {data.name}",
            notes=(*source.notes, *result.notes),
        )
        extra = {"target": source.target, "dropped_rows": source.table.dropped}

    command = [
        "weightspace",
        *sys.argv[1:],
        *(["--seed", str(result.run["seed"])] * (seed is None)),
    ]
    result = replace(result, run={**result.run, **extra, "command": shlex.join(command)})
    progress.info("Writing the report")
    report = None if out is None else result.save(out)
    text = json.dumps(_as_json(result, report)) if as_json else describe(result, report)
    return Reply(text, EXIT_STATUS[result.verdict])


def describe(result: "Result", report: Path | None) -> str:
    """Sum up a result, and say where its report is."""
    from weightspace.reports.wording import printable

    where = "For a report, add --out DIR." if report is None else f"Report: {printable(report)}"
    return f"{result}\n\n{where}"


def _as_json(result: "Result", report: Path | None) -> dict[str, Any]:
    from weightspace.storage import headline, plain

    arrays = result._evidence.arrays
    claimed = {
        "mean": arrays.get("claimed_mean_w"),
        "cov": arrays.get("claimed_covariance_w"),
        "f_mean": arrays.get("claimed_mean_f_star"),
        "f_var": arrays.get("claimed_variance_f_star"),
        "prior_sd": arrays["prior_cov"].diagonal() ** 0.5,
    }
    return {
        **headline(result),
        **result.run["problem"],
        **plain(claimed),
        "dropped_rows": result.run.get("dropped_rows", 0),
        "probes": result._evidence.probes,
        "report": report and str(report),
    }
