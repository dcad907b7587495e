"""evalstats compare"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import inputs, options
from evalstats.cli.outputs import Outputs


@click.command()
@click.option("--test", default="auto", metavar="NAME", help="A test in place of the design's default.")
@options.test_options
@options.by
@options.input_options
@options.output_options
def compare(files: tuple[Path, ...], by: tuple[str, ...], **flags: Any) -> None:
    """Compare results on one data set.

    FILE is a saved run, a score table, a table of predictions (--truth) or of items (--items), or a known tool's
    export. Several files are joined.
    """
    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in ("metric", "baseline", "alpha", "test", "correction", "rope")}
    if by:
        settings["by"] = by
    outputs.deliver(es.compare(inputs.read(files, settings["metric"], flags, by=by), **settings))
