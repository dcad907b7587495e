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
@options.input_options
@options.output_options
def rank(files: tuple[Path, ...], **flags: Any) -> None:
    """Rank models over several data sets.

    FILE is a table of scores, predictions or items with a column of data sets, a table for each model, or a saved
    run for each data set.
    """
    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in ("metric", "baseline", "alpha", "test", "correction", "rope")}
    outputs.deliver(es.rank(inputs.read(files, settings["metric"], flags), **settings))
