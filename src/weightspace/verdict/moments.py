"""The moments witness: claimed against sampled, raw and whitened, at one family-wise level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from weightspace.arrays import Array
from weightspace.draws import Draws
from weightspace.findings import Moments
from weightspace.verdict.mcse import Estimate, Sampled, centre_of, sample_moments
from weightspace.verdict.targets import ROUND_OFF, Target, Whitening

POWER_Z = 2.326  # this much beyond the threshold, an error is caught 99 times in 100
TAIL_DRAWS = 200
MAX_ROUND_OFF = 0.005  # sds


@dataclass
class _Tally:
    """Rows of the table, and what the threshold needs to know about their errors."""

    blocks: list[dict[str, Any]] = field(default_factory=list)
    ess: float = np.inf
    skewness: float = 0.0
    batches: float = np.inf

    def add(self, sampled: Sampled, order: int, /, **columns: Any) -> None:
        self.blocks.append(dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True)))
        ess, skewness = sampled.ess[order], sampled.skewness[order]
        known = np.isfinite(ess) & np.isfinite(skewness) & (ess > 0)
        self.ess = ess[known].min(initial=self.ess)
        self.skewness = np.max(np.abs(skewness[known]) / np.sqrt(ess[known]), initial=self.skewness)
        self.batches = min(self.batches, sampled.batches)


def compare(draws: Draws, targets: Sequence[Target], alpha: float) -> Moments:
    """Test every claimed moment, so that a correct claim fails with chance at most `alpha`."""
    tally, heavy_tailed, coarse, unresolved = _Tally(), [], [], 0
    for target in targets:
        values = target.series(draws)
        if target.space == "raw":
            heavy_tailed += _heavy_tailed(values, target)
            coarse += _coarse(values, target)
        for transform, whitening in _views(values, target):
            _compare_view(tally, values, target, transform)
            if whitening is not None and target.spread is not None:
                unresolved += int((~whitening.resolved).sum())

    columns = {key: np.concatenate([b[key] for b in tally.blocks]) for key in tally.blocks[0]}
    slack, scale = columns.pop("slack"), columns.pop("scale")
    difference, mcse = columns["sampled"] - columns["claimed"], columns["mcse"]
    excess = np.maximum(np.abs(difference) - slack, 0.0)
    limit = threshold(alpha, len(excess), min(tally.batches - 1, tally.ess / 8), tally.skewness)
    with np.errstate(divide="ignore", invalid="ignore"):  # a constant is compared directly
        z = np.where(excess > 0, np.sign(difference) * excess / mcse, 0.0)
        error = np.where(excess > 0, np.sign(difference) * excess / scale, 0.0)
        noise = np.where(scale > 0, mcse / scale, 0.0)
    second_order = np.isin(columns["quantity"], ["variance", "covariance"])

    def catches(rows: np.ndarray) -> float | None:
        return float((limit + POWER_Z) * noise[rows].max()) if rows.any() else None

    return Moments(
        table=pd.DataFrame({**columns, "z": z, "error": error}),
        threshold=limit,
        widest=float((np.abs(error) + limit * noise).max()),
        catches_mean=catches(~second_order),
        catches_variance=catches(second_order),
        least_ess=float(tally.ess),
        heavy_tailed=heavy_tailed,
        coarse=coarse,
        unresolved=unresolved,
    )


def threshold(alpha: float, comparisons: int, freedom: float, skewness: float = 0.0) -> float:
    """Return the |z| that any of the comparisons exceeds with chance at most `alpha`.

    This is Bonferroni's bound on Student's t, as the MCSE is itself an estimate. A mean of
    squares is skewed, which fattens one tail of z; the Cornish-Fisher term covers that.
    """
    t = -special.stdtrit(max(freedom, 3.0), alpha / (2 * comparisons))
    return float(t + skewness * (2 * t**2 + 1) / 6)


def _views(values: Array, target: Target) -> Iterator[tuple[Array, Whitening | None]]:
    """Yield the raw scaling, and then the whitening, in which narrow directions show."""
    sample = values[:, :: max(values.shape[1] // 2000, 1)]
    deviations = (sample - centre_of(sample)).reshape(-1, values.shape[2])
    reach = np.abs(deviations).max(axis=0)
    reach = np.where(reach > 0, reach, 1.0)
    yield 1 / reach, None
    if target.whiten and values.shape[2] > 1:
        # Where only a mean is claimed, the draws give the axes.
        cov = (
            deviations.T @ deviations / len(deviations) if target.spread is None else target.spread
        )
        whitening = Whitening.of(cov)
        yield whitening.matrix, whitening


def _compare_view(tally: _Tally, values: Array, target: Target, transform: Array) -> None:
    joint = target.spread is not None and target.spread.ndim == 2
    sampled = sample_moments(values, transform, joint)
    raw = transform.ndim == 1
    matrix = np.diag(transform) if raw else transform
    unit = 1 / transform if raw else np.ones(len(matrix))  # raw rows go back to the user's units
    labels = np.array(
        target.labels if raw else [f"{target.variable} axis {k + 1}" for k in range(len(matrix))],
        dtype=object,
    )
    common = {"variable": target.variable, "space": target.space if raw else "whitened"}

    def numbers(
        claimed: Array, found: Estimate, slack: Array, scale: Array, units: Array
    ) -> dict[str, Array]:
        return {
            "claimed": claimed * units,
            "sampled": found.value * units,
            "mcse": np.hypot(found.mcse, target.claim_error * scale) * units,
            "slack": ROUND_OFF * slack * units,
            "scale": scale * units,
        }

    grain = np.abs(matrix) @ np.abs(values[:, -1]).max(axis=0)  # sets the draws' own round-off
    if target.mean is not None:
        slack = np.abs(matrix) @ np.abs(target.mean) + grain
        tally.add(
            sampled,
            0,
            **common,
            quantity="probability" if target.space == "quantile" else "mean",
            label=labels,
            first=np.arange(len(labels)),
            second=-1,
            **numbers(matrix @ target.mean, sampled.mean, slack, sampled.sd, unit),
        )
    if target.spread is not None:
        cov = (target.spread + target.spread.T) / 2 if joint else np.diag(target.spread)
        i, j = sampled.pairs
        claimed = (matrix @ cov @ matrix.T)[i, j]
        size = np.abs(matrix) @ np.sqrt(np.abs(np.diag(cov)))
        slack = size[i] * size[j] + ROUND_OFF * grain[i] * grain[j]
        scale = sampled.sd[i] * sampled.sd[j]
        tally.add(
            sampled,
            1,
            **common,
            quantity=np.where(i == j, "variance", "covariance"),
            label=np.where(i == j, labels[i], labels[i] + " and " + labels[j]),
            first=i,
            second=j,
            **numbers(claimed, sampled.second, slack, scale, unit[i] * unit[j]),
        )


def _coarse(values: Array, target: Target) -> list[str]:
    """Name the series that lie so far from zero that their last digits blur the comparison."""
    last = values[:, -1000:]
    sd = (last - last[0, 0]).std(axis=(0, 1))
    blurred = ROUND_OFF * np.abs(last).max(axis=(0, 1)) > MAX_ROUND_OFF * sd
    if target.spread is None:
        blurred &= sd > 0
    else:  # a claimed constant is compared directly
        blurred &= (np.diag(target.spread) if target.spread.ndim == 2 else target.spread) != 0
    return [label for label, is_blurred in zip(target.labels, blurred, strict=True) if is_blurred]


def _heavy_tailed(values: Array, target: Target) -> list[str]:
    """Name the series whose tails leave the claimed moment without a standard error.

    A mean needs a finite second moment, and a variance a finite fourth. Hill's estimator gives
    the order at which moments stop existing, and must fall short by two of its standard errors.
    """
    total = values.shape[0] * values.shape[1]
    tail = min(TAIL_DRAWS, total // 50)
    if tail < 20:
        return []
    needed = 2.25 if target.spread is None else 4.5
    heavy = []
    for label, series in zip(target.labels, np.moveaxis(values, 2, 0), strict=True):
        distance = np.abs(series - np.median(series[:, -1000:])).reshape(-1)
        top = np.partition(distance, total - tail - 1)[-tail - 1 :]
        if top[0] > 0 and np.log(top[1:] / top[0]).mean() * needed > 1 + 2 / np.sqrt(tail):
            heavy.append(label)
    return heavy
