"""Whole commands, start-up included, against the least that a script could do."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.benchmarks.timing import Row, race
from tests.samples import noisy_labels, noisy_scores

READING = "importing pandas and reading the file"
TARGETS = {100_000: 1.8, 1_000_000: 2.5}


def python(*arguments):
    def run():
        done = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        assert done.returncode != 2, done.stderr

    return run


def evalstats(line):
    return python("-m", "evalstats", *line.split())


def against_reading(path, line):
    return race(evalstats(line), python("-c", f"import pandas; pandas.read_csv({str(path)!r})"))


def rows():
    with TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        timed = partial(against_reading, path)
        gate = f"gate {path} --truth truth --candidate new --baseline old --margin 0.01 --by part"
        for kind, make in (("labels", partial(noisy_labels, errors=(0.2, 0.2))), ("scores", noisy_scores)):
            for size, target in TARGETS.items():
                make(size).assign(part=np.arange(size) % 50).rename_axis("id").to_csv(path)
                yield Row(f"`evalstats gate`, {size:,} rows of {kind}, 50 slices", READING, *timed(gate), within=target)
                times = timed(f"compare {path} --truth truth --keep part")
                yield Row(f"`evalstats compare`, {size:,} rows of {kind}", READING, *times, within=target)
