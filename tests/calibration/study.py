"""The calibration study: python -m tests.calibration.study [--tuning] [--jobs N]

Fits and finished cells are kept in .calibration/, so a run that is stopped goes on where it was.
A cell is scored again when the package's statistics change; delete the folder to fit again.
"""

import argparse
from pathlib import Path
from zlib import crc32

import pandas as pd
from joblib import Parallel, delayed

import evalstats as es
from evalstats.core.files import replacing
from evalstats.core.source import fingerprint
from tests.calibration import gate_study, tables
from tests.calibration.cells import CELLS
from tests.calibration.fixed_models import FIXED_CELLS, FixedCell
from tests.calibration.scoring import score

SAMPLES = 600
HERE = Path(__file__).parent
ROOT = HERE.parent.parent
STORE = ROOT / ".calibration"


def code_fingerprint():
    layers = [
        path
        for layer in ("core", "stats", "measuring", "inference")
        for path in (ROOT / "evalstats" / layer).rglob("*.py")
    ]
    own = [HERE / name for name in ("scoring.py", "gate_study.py", "hard_cases.py")]
    return fingerprint(path.read_bytes() for path in sorted([*layers, *own]))


def samples(cell, folder):
    for sample in range(SAMPLES):
        path = folder / f"{sample}.evalstats"
        if isinstance(cell, FixedCell):  # drawing is quicker than loading
            yield cell.run(sample)
        else:
            yield es.load(path if path.exists() else cell.run(sample).save(path))


def kept(name, code, compute):
    """The table that `compute(folder)` gives, from the store if this code has made it before."""
    folder = STORE / f"{crc32(name.encode()):08x}"
    path = folder / f"scores-{code}.csv"
    if not path.exists():
        table = compute(folder)
        with replacing(path) as stream:
            table.to_csv(stream, index=False)
    print(name, flush=True)
    return pd.read_csv(path)


def scored(cell, code):
    return kept(cell.name, code, lambda folder: score(cell, samples(cell, folder)))


def gated(question, *case, code):
    return kept(f"{question.__name__} {case}", code, lambda _: pd.DataFrame([question(*case)]))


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
    tables.publish()


if __name__ == "__main__":
    main()
