"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option


def _in(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Target = Annotated[str | None, _in("NAME", "The response column.")]
Features = Annotated[str | None, _in("A,B", "The input columns. Default: all the others.")]
NoIntercept = Annotated[bool, Option("--no-intercept", help="Add no first weight 'intercept'.")]
NoiseSd = Annotated[float | None, _in("S", "The noise sd. Default: maximise the evidence.")]
PriorSd = Annotated[
    str | None, _in("P", "One prior sd, or one per weight with commas. Default: weak and scaled.")
]
PriorMean = Annotated[str | None, _in("M", "One prior mean, or one per weight. Default: 0.")]
Basis = Annotated[
    str | None, _in("KIND:N", "poly:N, powers:N, rbf:N, fourier:N, or FILE.py:FUNCTION.")
]
Predict = Annotated[Path | None, _in("NEW", "A table of new inputs, matched by column name.")]
Encoding = Annotated[str | None, _in("CODEC", "The text encoding, such as gb18030.")]
Decimal = Annotated[str | None, _in("MARK", "The decimal mark, . or , where it is ambiguous.")]
Sheet = Annotated[str | None, _in("NAME", "The sheet of a workbook.")]
DropMissing = Annotated[bool, Option("--drop-missing", help="Drop rows with missing values.")]
Seed = Annotated[int | None, _in("N", "Repeats a run. Default: a new one, which is printed.")]
Alpha = Annotated[float, Option(help="The chance of rejecting a correct claim, at most.")]
Out = Annotated[Path | None, _in("DIR", "The folder to write to. Default: write nothing.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
