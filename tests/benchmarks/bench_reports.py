"""A default report against a full one, and what display names cost."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import evalstats as es
from tests.benchmarks.bench_table import by_seed, ranked
from tests.benchmarks.timing import Row, race


def reported(scores, **options):
    with TemporaryDirectory() as folder:
        es.report(ranked(scores), Path(folder, "report.html"), **options)


def rows():
    for datasets in (10, 100):
        report = partial(reported, by_seed(datasets, 5))
        work = f"reading, `rank` and HTML, {datasets} data sets, 5 models, 5 seeds"
        yield Row(work, "`full=True`", *race(report, partial(report, full=True)))
        yield Row(f"{work}, `names=`", "no names", *race(partial(report, names={"model 0": "Ours"}), report))
