"""Time and peak memory of whole commands as the problem grows: python benchmarks/scale.py."""

import json
import tempfile
from pathlib import Path

from common import WEIGHTSPACE, regression, run, write_table

MODEL = ["--target", "y", "--no-intercept", "--noise-sd", 2, "--prior-sd", 3]
CHECKS = [
    ("usual", 10_000, 20, []),
    ("10 × rows", 100_000, 20, []),
    ("10 × draws", 10_000, 20, ["--tolerance", 0.016, "--max-draws", 2_048_000]),
    ("D = 100", 10_000, 100, []),
    ("10 × weights", 10_000, 200, []),
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch, "table.csv"), Path(scratch, "out")
        for rows in (1_000_000, 10_000_000):
            write_table(table, *regression(20_000, 9), repeats=rows // 20_000)
            seconds, memory = run([*WEIGHTSPACE, "fit", table, "--target", "y"])
            print(f"fit, {rows:,} rows of 10 columns: {seconds:.0f} s, {memory:.0f} MB")
        for name, rows, size, options in CHECKS:
            write_table(table, *regression(rows, size, 0.9))
            command = [*WEIGHTSPACE, "check", table, *MODEL, *options, "--seed", 1, "--out", out]
            seconds, memory = run(command)
            result = json.loads((out / "result.json").read_text())
            print(
                f"check, {name} (n = {rows:,}, D = {size}): {result['verdict']}, "
                f"{result['run']['draws']:,} draws, {seconds:.0f} s, {memory:.0f} MB, "
                f"report {(out / 'report.html').stat().st_size / 1e6:.1f} MB"
            )
