"""The calibration study: python -m tests.calibration.study [--tuning] [--jobs N]

Finished cells are kept in .calibration/, so a run that is stopped goes on where it was.
A cell is run again when the package's statistics or the study's code change.
Weights and the metrics of decisions have a study of their own: python -m tests.calibration.metrics_study
"""

import argparse
from pathlib import Path
from zlib import crc32

import pandas as pd
from joblib import Parallel, delayed

from evalstats.core.files import replacing
from evalstats.core.source import fingerprint
from tests.calibration import decisions_study, designs_study, gate_study, metrics_study, tables
from tests.calibration.cells import CELLS
from tests.calibration.fixed_models import FIXED_CELLS
from tests.calibration.scoring import score

SAMPLES = 400
HERE = Path(__file__).parent
ROOT = HERE.parent.parent
STORE = ROOT / ".calibration"


def code_fingerprint():
    layers = [
        path
        for layer in ("core", "stats", "measuring", "inference", "running")
        for path in (ROOT / "evalstats" / layer).rglob("*.py")
    ]
    own = [path for path in HERE.glob("*.py") if path.name != "tables.py" and not path.name.startswith("test_")]
    return fingerprint(path.read_bytes() for path in sorted([*layers, *own]))


def kept(name, code, compute):
    """The table that `compute()` gives, from the store if this code has made it before."""
    path = STORE / f"{crc32(name.encode()):08x}-{code}.csv"
    if not path.exists():
        table = compute()
        with replacing(path) as stream:
            table.to_csv(stream, index=False)
    print(name, flush=True)
    return pd.read_csv(path)


def scored(cell, code):
    return kept(repr(cell), code, lambda: score(cell, SAMPLES))


def gated(question, *case, code):
    return kept(f"{question.__name__} {case}", code, lambda: pd.DataFrame([question(*case)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="run the tuning set, and publish nothing")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    cells, code = [cell for cell in CELLS + FIXED_CELLS if cell.checking != options.tuning], code_fingerprint()
    results = pd.concat(Parallel(options.jobs)(delayed(scored)(cell, code) for cell in cells))
    if options.tuning:
        print(*tables.calibration_tables(tables.by_cell(results)).values(), sep="\n\n")
        return
    tables.by_cell(results).to_csv(tables.RESULTS, index=False, float_format="%.4g")
    gates = Parallel(options.jobs)(delayed(gated)(*task, code=code) for task in gate_study.TASKS)
    pd.concat(gates).to_csv(tables.GATE_RESULTS, index=False, float_format="%.4g")
    designs_study.main()
    metrics_study.publish()
    decisions_study.main()
    tables.publish()


if __name__ == "__main__":
    main()
