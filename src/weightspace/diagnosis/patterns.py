"""Describes a discrepancy in words, without guessing at its cause."""

import numpy as np
import pandas as pd

from weightspace.findings import Moments, describe_row


def times_too(ratio: float) -> str:
    """Word a claimed value's ratio to the true one."""
    factor, direction = max(ratio, 1 / ratio), "large" if ratio > 1 else "small"
    if factor < 1.1:
        return f"{abs(ratio - 1) * 100:.2g}% too {direction}"
    return f"{factor:#.3g}".rstrip(".") + f" times too {direction}"


def off_by_sds(error: float) -> str:
    """Word the size of an error in a mean."""
    return f"{abs(error):.3g} posterior sd"


def diagnose_moments(moments: Moments) -> str:
    """Say, variable by variable, what the draws reject and by how much."""
    if not len(moments.rejected()):
        return "No moment is rejected, so these draws do not show where the error lies."
    table = moments.worst_first()
    findings = []
    for variable in moments.table["variable"].unique():
        rows = table[table["variable"] == variable]
        second_order = rows["quantity"].isin(["variance", "covariance"])
        for what, group in (("location", rows[~second_order]), ("spread", rows[second_order])):
            rejected = group[group["z"].abs() > moments.threshold]
            if len(rejected):
                findings.append(_pattern(group, rejected, moments.threshold))
            elif len(group):
                findings.append(f"the {what} of {variable} is not rejected")
    return f"Beside the draws, {'; '.join(findings)}."


def _pattern(group: pd.DataFrame, rejected: pd.DataFrame, threshold: float) -> str:
    raw = rejected[rejected["space"] == "raw"]
    row = (raw if len(raw) else rejected).iloc[0]  # raw rows are the easiest to read
    numbers = f"{row['claimed']:.6g} claimed, {row['sampled']:.6g} sampled"
    if row["quantity"] == "mean" and np.isfinite(row["error"]):
        return f"the {describe_row(row)} is off by {off_by_sds(row['error'])} ({numbers})"
    variances = group[(group["quantity"] == "variance") & (group["sampled"] > 0)]
    if len(variances) > 1 and (ratio := (variances["claimed"] / variances["sampled"]).median()) > 0:
        misfit = (group["claimed"] / ratio - group["sampled"]).abs()
        if (misfit <= threshold * group["mcse"]).all():
            return f"the covariance of {row['variable']} is {times_too(ratio)}"
    if row["quantity"] == "variance" and min(row["claimed"], row["sampled"]) > 0:
        return (
            f"the {describe_row(row)} is {times_too(row['claimed'] / row['sampled'])} ({numbers})"
        )
    return f"the {describe_row(row)} is off ({numbers})"
