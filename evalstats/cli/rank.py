"""evalstats rank"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import inputs, options
from evalstats.cli.outputs import Outputs


@click.command()
@click.option("--test", default="wilcoxon", metavar="NAME", help="wilcoxon (default), nemenyi or sign.")
@options.test_options
@options.score_options
@options.models
@options.positive
@options.output_options
def rank(files: tuple[Path, ...], **flags: Any) -> None:
    """Rank models over several data sets.

    FILE is a score table with a column of data sets, a table for each model, or a saved run for each data set.
    """
    from evalstats.inference.inputs import select_models

    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in ("metric", "baseline", "alpha", "test", "correction", "rope")}
    results = inputs.read(files, settings["metric"], flags)
    if models := flags["models"]:
        is_runs = isinstance(results, list)
        results = [select_models(run, models) for run in results] if is_runs else select_models(results, models)
    outputs.deliver(es.rank(results, **settings))
