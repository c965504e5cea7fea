"""A small calibration on real NUTS runs."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scipy import stats

import weightspace as ws


def test_false_alarms_and_power(cli_json):
    """The test of false alarms fails by chance at most once in 1,000."""
    record = cli_json("calibrate", "--runs", 12, "--power-runs", 2, "--alpha", 0.05, "--seed", 1)
    rows = {(row["error"], row["size"], row["rule"]): row for row in record["rows"]}
    alarms = rows["none", 0, "moments"]["rejected"]
    assert stats.binomtest(alarms, 12, 0.05, alternative="greater").pvalue > 0.001
    assert rows["none", 0, "moments and density"]["rejected"] == 0
    assert rows["variance", 0.1, "moments"]["rate"] == rows["mean", 0.1, "moments"]["rate"] == 1
    assert rows["variance", 1e-5, "moments and density"]["rate"] == 1
    assert "image/svg" in Path("out/calibration.html").read_text()


def test_any_executor_gives_the_figures_of_a_serial_run(cli_json):
    distributed = pytest.importorskip("distributed")
    options = {"power_runs": 1, "alpha": 0.5, "seed": 1}  # rates between 0 and 1 tell runs apart
    serial = ws.calibrate(2, **options)
    with ThreadPoolExecutor(2) as threads:
        assert ws.calibrate(2, executor=threads, **options) == serial
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        flags = ["--runs", 2, "--power-runs", 1, "--alpha", 0.5, "--seed", 1]
        assert cli_json("calibrate", *flags, "--scheduler", cluster.scheduler_address) == serial
