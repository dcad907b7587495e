"""A gate with floors, an unchanged model and paired seeds, each against the gate that is most like it."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import evalstats as es
from tests.benchmarks.bench_commands import evalstats
from tests.benchmarks.timing import Row, race
from tests.samples import noisy_scores

SIZES = (10_000, 100_000)
MARGIN = "the same gate with a margin"


def rows():
    for size in SIZES:
        table = noisy_scores(size).assign(part=np.arange(size) % 20)

        def gate(frame, reading=None, **options):
            return partial(es.gate, es.read_predictions(frame, keep="part", **reading or {}), "new", "old", **options)

        plain, name = gate(table, margin=0.01, by="part"), f"{size:,} rows, 20 slices"
        yield Row(f"`gate` with a floor, {name}", MARGIN, *race(gate(table, require=0.7, by="part"), plain))
        unchanged = gate(table.assign(new=table["old"]), margin=0.01, by="part")
        yield Row(f"`gate` of an unchanged model, {name}", MARGIN, *race(unchanged, plain))
        seeds = pd.concat(table.assign(seed=seed, new=table["new"] ** (1 + seed / 10)) for seed in range(3))
        seeds = seeds.reset_index(names="id")
        times = race(gate(seeds, {"paired_seeds": True}, margin=0.01), gate(seeds, margin=0.01))
        yield Row(f"`gate` with 3 paired seeds, {size:,} rows", "independent seeds", *times)
        with TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder, "scores.csv"), index=False)
            line = f"gate {path} --candidate new --baseline old --by part"
            times = race(evalstats(f"{line} --require 0.7"), evalstats(f"{line} --margin 0.01"))
            yield Row(f"`evalstats gate --require`, {name}", MARGIN, *times)
