"""A gate with 300 labels on disagreements, against the same gate with every row labelled."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import evalstats as es
from tests.benchmarks.bench_commands import evalstats
from tests.benchmarks.timing import Row, race
from tests.inference.test_few_labels import table as noisy_table

ALL = "the same with every row labelled"


def gate(source, **options):
    return es.gate(es.read(source, models=["old", "new"], by="part", **options), "new", "old", margin=0.01, by="part")


def rows():
    for size in (100_000, 1_000_000):
        whole = noisy_table(size, classes=10).assign(part=lambda rows: rows["id"] % 20)
        ids = es.rows_to_label(
            es.read(whole.assign(truth=None), models=["old", "new"], unlabelled="random"), "new", "old", 300
        )
        some = whole.assign(truth=whole["truth"].where(whole["id"].isin(ids["id"].astype(int))))
        times = race(partial(gate, some, unlabelled="random"), partial(gate, whole))
        yield Row(f"`read` and `gate`, {size:,} rows with 300 labels, 20 slices", ALL, *times)
        with TemporaryDirectory() as folder:
            few, every = Path(folder, "few.csv"), Path(folder, "all.csv")
            some.to_csv(few, index=False)
            whole.to_csv(every, index=False)
            flags = "--candidate new --baseline old --margin 0.01 --by part"
            line = f"gate {few} {flags} --unlabelled random --to-label {folder}/next.csv"
            yield Row(
                f"`evalstats gate --to-label`, {size:,} rows",
                ALL,
                *race(evalstats(line), evalstats(f"gate {every} {flags}")),
            )
