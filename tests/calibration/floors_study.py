"""How often a gate passes a candidate whose true score is exactly at its floor, or at its margin with paired seeds."""

from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

import evalstats as es
from evalstats.core.metrics.table import METRICS
from tests.calibration.fixed_models import draw_test_set
from tests.calibration.gate_study import pool

RESULTS = Path(__file__).with_name("floors_results.csv")
SAMPLES = 500
SCENARIOS = ("common errors", "rare errors", "rare class", "grouped rows")
NAMES = ("error", "recall", "f1", "roc_auc")
SIZES = (200, 2000)


def at_the_floor(scenario, rows, samples):
    """One gate holds every metric to its true value, and each check is counted by itself."""
    whole = pool(scenario).select_models(["new"])
    floors = {name: float(METRICS[name].formula.overall(whole.target, whole.by_model["new"])) for name in NAMES}
    random = np.random.default_rng(crc32(f"{scenario} {rows}".encode()))
    checks = pd.concat(
        es.gate(draw_test_set(whole, random, rows), "new", require=floors).checks for _ in range(samples)
    )
    rates = (checks["status"] == "pass").groupby(checks["metric"], sort=False).mean()
    return [{"scenario": scenario, "rows": rows, "metric": name, "passes": rate} for name, rate in rates.items()]


def with_paired_seeds(rows, samples, seeds=3):
    """A seed moves both models' error by 2 points and their difference by half a point. The true loss is 2 points."""
    random, passes = np.random.default_rng(rows), 0
    truth = np.tile(np.arange(rows) % 2, seeds)
    keys = {"id": np.tile(np.arange(rows), seeds), "seed": np.repeat(np.arange(seeds), rows), "truth": truth}
    for _ in range(samples):
        old = random.normal(0.2, 0.02, (seeds, 1))
        new, hardness = old + random.normal(0.02, 0.005, (seeds, 1)), random.random(rows)
        wrong = {
            name: np.where(random.random((seeds, rows)) < 0.1, random.random((seeds, rows)), hardness) < error
            for name, error in (("old", old), ("new", new))
        }
        table = pd.DataFrame(keys | {name: truth ^ own.ravel() for name, own in wrong.items()})
        passes += bool(es.gate(es.read_predictions(table, paired_seeds=True), "new", "old", margin=0.02))
    return {"scenario": "3 paired seeds, at the margin", "rows": rows, "metric": "error", "passes": passes / samples}


def main(samples=SAMPLES):
    found = [each for scenario in SCENARIOS for rows in SIZES for each in at_the_floor(scenario, rows, samples)]
    found += [with_paired_seeds(rows, samples) for rows in SIZES]
    pd.DataFrame(found).assign(samples=samples).to_csv(RESULTS, index=False)


def tables():
    table = pd.read_csv(RESULTS).pivot_table("passes", ["scenario", "rows"], "metric", sort=False)
    lines = [["Scenario", "Rows", *table.columns], ["---"] * (2 + len(table.columns))]
    for (scenario, rows), rates in table.iterrows():
        lines.append([scenario, f"{rows:,}", *("" if pd.isna(rate) else f"{rate:.1%}" for rate in rates)])
    return {"floors": "\n".join(f"| {' | '.join(line)} |" for line in lines)}


if __name__ == "__main__":
    main()
