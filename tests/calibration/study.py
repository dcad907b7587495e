"""The calibration study. It rewrites its results, and the tables in the docs.

Fits, cells and the gate's cases are cached in .calibration/, so a run that is stopped goes on where it was. After a
change to the code, they are computed again, all but scikit-learn's fits.
"""

import argparse
from dataclasses import replace

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from tests.calibration import decisions_study, gate_study, metrics_study, tables
from tests.calibration.cells import CELLS
from tests.calibration.fixed_models import FIXED_CELLS
from tests.calibration.scoring import score
from tests.calibration.store import code_fingerprint, kept


def scored(cell):
    found = kept((repr(cell), code_fingerprint()), lambda: score(cell))
    print(cell.name, flush=True)
    return found


def score_cells(samples=None, checking=True):
    cells = [
        replace(cell, samples=samples or cell.samples) for cell in CELLS + FIXED_CELLS if cell.checking == checking
    ]
    return tables.by_cell(pd.concat(Parallel()(map(delayed(scored), cells))))


def publish_cells(samples=None):
    score_cells(samples).to_csv(tables.RESULTS, index=False, float_format="%.4g")


PARTS = {"cells": publish_cells} | {
    study.__name__.split(".")[-1].removesuffix("_study"): study.main
    for study in (*tables.STUDIES, gate_study, decisions_study)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS), help="keep the other parts' results")
    parser.add_argument("--samples", type=int, help="so many for every cell, to check that the study runs")
    parser.add_argument("--tuning", action="store_true", help="print results on the tuning populations instead")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    with parallel_config(n_jobs=options.jobs):
        if options.tuning:
            metrics = metrics_study.scored(metrics_study.TUNING, options.samples or metrics_study.SAMPLES)
            for found in (score_cells(options.samples, checking=False), pd.DataFrame(metrics)):
                print(found.round(3).to_string())
            return
        for part in options.only:
            print(f"== {part}", flush=True)
            PARTS[part](**({"samples": options.samples} if options.samples else {}))
    tables.publish()


if __name__ == "__main__":
    main()
