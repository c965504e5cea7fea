"""`weightspace fit`. It never imports PyMC."""

import json
import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from weightspace.cli import flags
from weightspace.cli.terminal import Reply
from weightspace.errors import InputError
from weightspace.output import require_writable, text_writer, write_files

FIT_FILES = ["predictions.csv", "posterior.json"]


def fit(
    data: Annotated[Path, Argument(help="A CSV, TSV or xlsx table.")],
    target: flags.Target = None,
    features: flags.Features = None,
    no_intercept: flags.NoIntercept = False,
    noise_sd: flags.NoiseSd = None,
    prior_sd: flags.PriorSd = None,
    prior_mean: flags.PriorMean = None,
    basis: flags.Basis = None,
    predict: flags.Predict = None,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    sheet: flags.Sheet = None,
    drop_missing: flags.DropMissing = False,
    out: flags.Out = None,
    as_json: flags.Json = False,
) -> Reply:
    """Compute the closed form alone.

    --out DIR gets posterior.json and predictions.csv; --out FILE.csv, the predictions alone.
    """
    from weightspace.basis import as_basis
    from weightspace.cli.inputs import basis_option, numbers_option, open_source
    from weightspace.reports.fit import fit_summary, predictions_csv
    from weightspace.streaming import fit_in_blocks
    from weightspace.tables.reader import ReadOptions

    folder, files = out, FIT_FILES
    if out is not None and out.suffix == ".csv":
        if predict is None:
            raise InputError("--out FILE.csv is for predictions. Add --predict, or name a folder.")
        folder, files = out.parent, [out.name]
    if folder is not None:
        require_writable(folder, files)
    parsed = as_basis(basis_option(basis))
    reading = ReadOptions(encoding, decimal, sheet, drop_missing)
    source = open_source(data, target, features, predict, reading)
    with warnings.catch_warnings(record=True, action="ignore") as caught:
        warnings.simplefilter("default", RuntimeWarning)  # lost precision belongs in the notes
        post, assumptions, rows = fit_in_blocks(
            lambda: (block.values for block in source.table.blocks(source.columns)),
            source.inputs,
            parsed,
            not no_intercept,
            noise_sd=noise_sd,
            prior_sd=numbers_option("--prior-sd", prior_sd),
            prior_mean=numbers_option("--prior-mean", prior_mean),
        )
    record: dict[str, Any] = {
        "format": "weightspace-posterior",
        "format_version": 1,
        "target": source.target,
        "rows": rows,
        "dropped_rows": source.table.dropped,
        "names": post.names,
        "mean": post.mean.tolist(),
        "cov": post.cov.tolist(),
        "log_evidence": post.log_evidence,
        "noise_sd": assumptions.noise_sd,
        "prior_mean": assumptions.prior_mean.tolist(),
        "prior_sd": assumptions.prior_sd.tolist(),
        "chosen": assumptions.chosen,
        "notes": [*source.notes, *assumptions.notes(), *(str(w.message) for w in caught)],
    }
    table = None
    if source.new is not None:
        found = post.predict(source.new.values)
        record |= {
            "prediction_rows": source.new.numbers.tolist(),
            "f_mean": found.mean.tolist(),
            "f_var": found.f_var.tolist(),
            "y_var": found.y_var.tolist(),
        }
        table = text_writer(predictions_csv(record, source.inputs, source.new.values))
    if folder is not None:
        writers = (table, text_writer(json.dumps(record) + "\n"))
        write_files(folder, dict(zip(files, writers, strict=False)))
    return Reply(json.dumps(record) if as_json else fit_summary(record, out))
