"""evalstats compare, rank and plan"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import options
from evalstats.cli.outputs import Outputs

_TEST_SETTINGS = ("metric", "baseline", "alpha", "test", "correction", "rope")


@click.command(cls=options.Command)
@click.option("--test", default="auto", metavar="NAME", help="A test in place of the design's default.")
@options.test_options
@options.by
@options.input_options
@options.output_options
def compare(files: tuple[Path, ...], **flags: Any) -> None:
    """Compare results on one data set.

    FILE is a saved run, a score table, a table of predictions (--truth) or of items (--items), or a known tool's
    export. Several files are joined.
    """
    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in _TEST_SETTINGS}
    results = options.read(files, settings["metric"], flags)
    outputs.deliver(es.compare(results, by=flags["by"], **settings))


@click.command(cls=options.Command)
@click.option("--test", default="wilcoxon", metavar="NAME", help="wilcoxon (default), nemenyi or sign.")
@options.test_options
@options.input_options
@options.output_options
def rank(files: tuple[Path, ...], **flags: Any) -> None:
    """Rank models over several data sets.

    FILE is a table of scores, predictions or items with a column of data sets, a table for each model or data set,
    or a saved run for each data set.
    """
    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in _TEST_SETTINGS}
    outputs.deliver(es.rank(options.read(files, settings["metric"], flags), **settings))


@click.command(cls=options.Command)
@click.option("--difference", type=float, metavar="X", help="The smallest difference that matters.")
@click.option(
    "--require",
    multiple=True,
    callback=options.numbers_by_name,
    metavar="[METRIC=]X",
    help="Or a floor that a gate should pass.",
)
@click.option("--power", type=float, default=0.8, metavar="P", help="How often to find it.  [default: 0.8]")
@click.option("--metric", metavar="NAME", help="The metric to compare by.")
@options.alpha
@options.input_options
@options.output_options
def plan(files: tuple[Path, ...], **flags: Any) -> None:
    """Say how much data it takes to find a difference.

    FILE is a pilot: anything that compare or rank takes.
    """
    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in ("difference", "require", "power", "metric", "alpha")}
    metric = next(iter(settings["require"])) if isinstance(settings["require"], dict) else settings["metric"]
    outputs.deliver(es.plan(options.read(files, metric, flags), **settings))
