"""Saves and loads results. docs/results.md describes the format."""

import hashlib
import json
import math
from dataclasses import fields, is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from weightspace.errors import InputError
from weightspace.findings import Curve, Density, Health, Moments, Verdict
from weightspace.netcdf import from_tree, read_tree, write_tree
from weightspace.output import RESULT_FILES, require_writable, text_writer, write_files
from weightspace.result import Evidence, Result

FORMAT = "weightspace-result"
FORMAT_VERSION = 1
TEXTS = ("subject", "reason", "sensitivity", "advice", "diagnosis")
LISTS = ("mistakes", "unchecked", "notes")
TEXT_COLUMNS = ("variable", "space", "quantity", "label")
INDEX_COLUMNS = ("first", "second")


def plain(value: Any) -> Any:
    """Convert to strict JSON's types. NaN and infinities become "nan", "inf" and "-inf"."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def headline(result: Result) -> dict[str, Any]:
    """Return the public attributes that JSON can hold."""
    return {key: plain(getattr(result, key)) for key in ("verdict", *TEXTS, *LISTS, "run")}


def save(result: Result, folder: str | PathLike[str]) -> Path:
    """Write the three files of a result, and return the report's path."""
    from weightspace.reports.html import check_report

    require_writable(folder, RESULT_FILES)
    evidence = result._evidence

    def write_json(path: Path) -> None:
        record = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **headline(result),
            "draws_sha256": _digest(path.with_name("draws.nc")),
            **{
                key: plain(getattr(evidence, key))
                for key in ("probes", "density", "health", "moments", "curves")
            },
        }
        record["sha256"] = _seal(record)
        lines = (f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in record.items())
        text_writer("{\n" + ",\n".join(lines) + "\n}\n")(path)

    written = write_files(
        folder,
        {
            "draws.nc": lambda path: write_tree(result.draws, path),
            "report.html": text_writer(check_report(result)),
            "result.json": write_json,
        },
    )
    return written / "report.html"


def load(folder: str | PathLike[str]) -> Result:
    """Read back what `Result.save` wrote. No code in the files is run."""
    path = Path(folder)
    for name in ("result.json", "draws.nc"):
        if not (path / name).is_file():
            raise InputError(f"{path} holds no whole saved result: there is no {name} in it.")
    try:
        record = json.loads((path / "result.json").read_text(encoding="utf-8"))
        if record["format"] != FORMAT or record["format_version"] < 1:
            raise ValueError("it is not in weightspace's format")
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} is in format {record['format_version']}, which is newer than this "
                f"weightspace reads ({FORMAT_VERSION}). Upgrade weightspace."
            )
        if record.pop("sha256") != _seal(record):
            raise ValueError("its content does not match its checksum")
        if _digest(path / "draws.nc") != record["draws_sha256"]:
            raise InputError(f"{path / 'draws.nc'} is damaged, or belongs to another result.")
        return _rebuild(record, path / "draws.nc")
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path / 'result.json'} is damaged: {cause}.") from error


def _rebuild(record: dict[str, Any], draws_path: Path) -> Result:
    draws, arrays = from_tree(read_tree(draws_path))
    evidence = Evidence(
        moments=Moments(**_numbers(record["moments"])),
        health=Health(**_numbers(record["health"])),
        density=Density(**_numbers(record["density"])),
        draws=draws,
        curves={label: Curve(**curve) for label, curve in record["curves"].items()},
        arrays=arrays,
        probes=list(record["probes"]),
    )
    subject, reason, sensitivity, advice, diagnosis = (str(record[key]) for key in TEXTS)
    mistakes, unchecked, notes = (tuple(record[key]) for key in LISTS)
    return Result(
        *(Verdict(record["verdict"]), subject, reason, sensitivity, advice, diagnosis),
        *(mistakes, unchecked, notes, dict(record["run"]), evidence),
    )


def _numbers(section: dict[str, Any]) -> dict[str, Any]:
    """Undo `plain` for one finding."""
    restored = {k: float(v) if v in ("nan", "inf", "-inf") else v for k, v in section.items()}
    if "table" in restored:
        table = pd.DataFrame(restored["table"])
        floats = table.columns.difference([*TEXT_COLUMNS, *INDEX_COLUMNS])
        restored["table"] = table.astype(dict.fromkeys(floats, float))
    return restored


def _seal(record: dict[str, Any]) -> str:
    """Hash the content, whatever its layout, so that a changed digit cannot pass unnoticed."""
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
