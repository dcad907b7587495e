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
@options.score_options
@options.prediction_options
@options.output_options
def compare(files: tuple[Path, ...], **flags: Any) -> None:
    """Compare results on one data set.

    FILE is a saved run, a score table or, with --truth, a prediction table. Several files are joined.
    """
    from evalstats.inference.inputs import as_results, select_models

    outputs = Outputs.take(flags, files)
    settings = {name: flags.pop(name) for name in ("metric", "baseline", "alpha", "test", "correction", "rope")}
    results = as_results(inputs.read(files, settings["metric"], flags))
    if flags["models"] and not flags["truth"]:
        results = select_models(results, flags["models"])
    outputs.deliver(es.compare(results, **settings))
