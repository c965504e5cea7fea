"""Can the draws be trusted? The diagnostics are ArviZ's."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from weightspace.arrays import Array
from weightspace.draws import Draws
from weightspace.errors import count, listing
from weightspace.findings import Health

MAX_R_HAT = 1.01
MIN_ESS = 400
STUCK_R_HAT = 1.1
COLUMNS = ["mean", "sd", "mcse_mean", "r_hat", "ess_bulk", "ess_tail"]


def diagnose(draws: Draws, names: Sequence[str]) -> Health:
    """Diagnose each element of the named variables."""
    labels = [label for name in names for label in draws.labels(name)]
    series = [element for name in names for element in np.moveaxis(draws.flat(name), 2, 0)]
    with warnings.catch_warnings(), ThreadPoolExecutor(4) as pool:  # sorting frees the GIL
        warnings.simplefilter("ignore", RuntimeWarning)
        table = pd.DataFrame(list(pool.map(_diagnose_one, series)), columns=COLUMNS)
    table.insert(0, "label", labels)

    faults = list(draws.faults)
    undefined = table[table[COLUMNS].isna().any(axis=1)]
    if len(undefined):
        faults.append(
            f"the diagnostics of {listing(undefined['label'], 3)} are undefined, as they are for "
            "a single chain, a handful of draws, or draws that never move"
        )
    if table["r_hat"].max() > MAX_R_HAT:
        worst = table.loc[table["r_hat"].idxmax()]
        faults.append(f"R-hat of {worst['label']} is {worst['r_hat']:.3f}, above {MAX_R_HAT}")
    ess = table[["ess_bulk", "ess_tail"]].min(axis=1)
    if ess.min() < MIN_ESS:
        faults.append(f"the ESS of {labels[ess.idxmin()]} is {ess.min():.0f}, below {MIN_ESS}")
    if draws.divergences:
        faults.append(f"NUTS had {count(draws.divergences, 'divergence')}")
    if not len(undefined) and len({chain.tobytes() for chain in series[0]}) < draws.shape[0]:
        faults.append("two chains are identical, so they are not independent")
    return Health(table, draws.divergences, faults)


def is_stuck(health: Health) -> bool:
    """Say whether more of the same draws would be no use."""
    return bool(health.divergences) or not (health.table["r_hat"] < STUCK_R_HAT).all()


def _diagnose_one(series: Array) -> list[float]:
    mean, sd = float(series.mean()), float(series.std())
    chains, length = series.shape
    if chains < 2 or length < 4 or np.ptp(series) == 0:
        return [mean, sd, np.nan, np.nan, np.nan, np.nan]
    standard = (series - mean) / sd  # ArviZ's thresholds are absolute
    return [
        mean,
        sd,
        float(array_stats.mcse(standard, method="mean")) * sd,
        float(array_stats.rhat(standard)),
        float(array_stats.ess(standard, method="bulk")),
        float(array_stats.ess(standard, method="tail", prob=(0.05, 0.95))),
    ]
