"""From the command line's text to a table, its columns and a model."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weightspace.arrays import Array, as_names
from weightspace.errors import InputError
from weightspace.tables.reader import Block, ReadOptions, Table
from weightspace.user_code import load_function


@dataclass(frozen=True, eq=False)
class Source:
    """A table, the columns that the model uses, and any new inputs."""

    table: Table
    inputs: list[str]
    target: str
    new: Block | None
    new_notes: list[str]

    @property
    def columns(self) -> list[str]:
        return [*self.inputs, self.target]

    @property
    def X_new(self) -> Array | None:
        return None if self.new is None else self.new.values

    @property
    def notes(self) -> list[str]:
        return self.table.notes + self.new_notes


def open_source(
    path: Path, target: str | None, features: str | None, predict: Path | None, options: ReadOptions
) -> Source:
    """Find the columns, and read the new inputs."""
    if not target:
        raise InputError("--target is needed: name the response column.")
    table = Table(path, target, options)
    target = table.resolve(target)
    if features is None:
        inputs = [name for name in table.columns if name != target]
    else:
        named = [features] if features in table.columns else next(csv.reader([features]), [])
        inputs = list(as_names("--features", (table.resolve(name.strip()) for name in named)))
    if target in inputs:
        raise InputError(f"--features includes the target, {target!r}.")
    if not inputs:
        raise InputError(f"{path} gives no feature column beside the target, {target!r}.")
    if predict is None:
        return Source(table, inputs, target, None, [])
    sheet = options.sheet if predict.resolve() == path.resolve() else None
    other = Table(
        predict, inputs[0], replace(options, sheet=sheet, doubt_points=table.doubts_points)
    )
    new = other.read([other.resolve(name) for name in inputs])
    return Source(table, inputs, target, new, other.notes)


def basis_option(text: str | None) -> Any:
    """Load the function if --basis names one."""
    return load_function("--basis", text) if text and ".py" in text else text


def numbers_option(option: str, text: str | None) -> list[float] | None:
    """Read one number, or several with commas between."""
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(
            f"{option} must be a number, or several with commas, not {text!r}."
        ) from None
