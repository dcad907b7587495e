"""Multi-label data: an interval for macro F1 against scipy's bootstrap, and how the time grows with the rows."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.metrics import f1_score

import evalstats as es
from tests.benchmarks.timing import Row, race

RESAMPLES, TIMED_RESAMPLES = 9999, 50  # scipy's default; each resample takes as long as any other


def rows():
    truth, models = _sample(100_000, 1000)
    new = models["new"]

    def ours():
        return es.compare(es.read({"new": new}, truth=truth), metric="f1_macro").summary

    def theirs():
        def macro_f1(drawn):
            return f1_score(truth[drawn], new[drawn], average="macro", zero_division=0)

        data = (np.arange(truth.shape[0]),)
        return stats.bootstrap(data, macro_f1, n_resamples=TIMED_RESAMPLES, method="percentile", vectorized=False)

    own, other = race(ours, theirs)
    against = f"scipy's percentile bootstrap ({RESAMPLES:,} resamples, scaled from {TIMED_RESAMPLES})"
    yield Row("Macro F1 interval, 100,000 rows × 1,000 labels", against, own, other * RESAMPLES / TIMED_RESAMPLES, 100)
    with TemporaryDirectory() as folder:
        large, small = (partial(_command, _file(Path(folder), size)) for size in (100_000, 10_000))
        yield Row("compare on a file of 100,000 rows × 50 labels", "10,000 rows", *race(large, small), within=10)


def _sample(size, labels):
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, labels + 1)

    def draw(per_row):
        cells = (
            random.integers(size, size=int(size * per_row)),
            random.choice(labels, int(size * per_row), p=shares / shares.sum()),
        )
        return sparse.csr_array((np.ones(len(cells[0]), dtype=bool), cells), shape=(size, labels))

    found, missed = draw(3), draw(1)
    return found + missed, {"old": found + draw(1), "new": found + draw(0.8)}


def _file(folder, size):
    truth, models = _sample(size, 50)
    cells = {
        name: ["|".join(f"tag{label}" for label in row) for row in matrix.tolil().rows]
        for name, matrix in {"truth": truth, **models}.items()
    }
    pd.DataFrame(cells).to_csv(path := folder / f"{size}.csv", index=False)
    return path


def _command(path):
    arguments = ["compare", str(path), "--separator", "|", "--metric", "f1_macro"]
    subprocess.run([sys.executable, "-m", "evalstats", *arguments], check=True, capture_output=True)
