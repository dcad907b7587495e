"""evalstats plan"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import inputs, options
from evalstats.cli.outputs import Outputs


@click.command()
@click.option("--difference", type=float, required=True, metavar="X", help="The smallest difference that matters.")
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
    settings = {name: flags.pop(name) for name in ("difference", "power", "metric", "alpha")}
    results = inputs.read(files, settings["metric"], flags)
    outputs.deliver(es.plan(results, **settings))
