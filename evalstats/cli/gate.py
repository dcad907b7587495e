"""evalstats gate"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import inputs, options
from evalstats.cli.outputs import Outputs

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


def _distance(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> float | dict[str, float] | None:
    parts = [value.rpartition("=") for value in values]
    try:
        numbers = {metric.strip(): float(number) for metric, _, number in parts}
    except ValueError:
        raise click.BadParameter("Give a number such as 0.01, or METRIC=0.01.") from None
    if len(numbers) < len(values) or ("" in numbers and len(numbers) > 1):
        raise click.BadParameter("Give one number for all metrics, or METRIC=X once for each.")
    return numbers.get("", numbers or None)


def _distance_option(name: str, meaning: str) -> options.Decorator:
    return click.option(name, multiple=True, callback=_distance, metavar="[METRIC=]X", help=meaning)


@click.command()
@click.option("--candidate", required=True, metavar="NAME", help="The new model.")
@click.option("--baseline", required=True, metavar="NAME", help="The model that it would replace.")
@_distance_option("--margin", "The candidate may be worse by at most this. Repeatable.")
@_distance_option("--min-gain", "The candidate must be better by more than this. Repeatable.")
@click.option("--metric", multiple=True, callback=options.names, metavar="NAME", help="A metric to check. Repeatable.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Also check each value of this column. Repeatable.")
@_distance_option("--slice-margin", "A looser margin for the slices.")
@click.option("--require-slices", is_flag=True, help="An undecided slice blocks a pass.")
@click.option("--looks", type=int, default=1, metavar="N", help="How often the test set may be judged as it grows.")
@options.alpha
@options.score_options
@options.prediction_options
@options.output_options
def gate(files: tuple[Path, ...], candidate: str, baseline: str, metric: list[str], **flags: Any) -> int:
    """Pass or stop a new model, for CI.

    FILE is anything that compare takes. Exit codes: 0 pass, 1 fail, 2 any error, 3 inconclusive.
    """
    from evalstats.core.metrics.table import recognise

    outputs = Outputs.take(flags, files)
    names = ("margin", "min_gain", "by", "slice_margin", "require_slices", "looks", "alpha")
    settings = {name: flags.pop(name) for name in names}
    if flags["truth"]:
        flags["keep"] = [*flags["keep"], *settings["by"]]
    if flags["truth"] and len(files) == 1:  # the other columns need not be models
        flags["models"] = flags["models"] or list(dict.fromkeys([baseline, candidate]))
    distance = settings["margin"] or settings["min_gain"]
    metrics = list(distance) if isinstance(distance, dict) else metric
    # The reader gets one metric: the first of unknown direction, to which a direction flag applies, or else the first.
    unrecognised = [name for name in metrics if not recognise(name)]
    first_metric = next(iter(unrecognised or metrics), None)
    decision = es.gate(inputs.read(files, first_metric, flags), candidate, baseline, metric=metric, **settings)
    outputs.deliver(decision)
    return EXIT_CODES[decision.status]
