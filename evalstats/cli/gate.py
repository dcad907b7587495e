"""evalstats gate"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import options
from evalstats.cli.outputs import Outputs
from evalstats.cli.to_label import next_rows_file

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


def _distance_option(name: str, meaning: str) -> options.Decorator:
    return click.option(name, multiple=True, callback=options.numbers_by_name, metavar="[METRIC=]X", help=meaning)


@click.command(cls=options.Command)
@click.option("--candidate", required=True, metavar="NAME", help="The new model.")
@click.option("--baseline", metavar="NAME", help="The model that it would replace. --require alone needs none.")
@_distance_option("--margin", "The candidate may be worse by at most this. Repeatable.")
@_distance_option("--min-gain", "The candidate must be better by more than this. Repeatable.")
@_distance_option("--require", "A level that the candidate itself must be shown to meet. Repeatable.")
@click.option(
    "--metric",
    multiple=True,
    callback=options.names,
    metavar="NAME|FILE.py:NAME",
    help="A metric to check. Repeatable.",
)
@options.by
@_distance_option("--slice-margin", "A looser margin for the slices.")
@click.option("--require-slices", is_flag=True, help="An undecided slice blocks a pass.")
@click.option("--looks", type=int, default=1, metavar="N", help="How often the test set may be judged as it grows.")
@click.option(
    "--to-label", type=Path, metavar="FILE.csv", help="With --unlabelled random: write the rows to label next."
)
@options.alpha
@options.input_options
@options.output_options
def gate(files: tuple[Path, ...], candidate: str, baseline: str | None, metric: list[str], **flags: Any) -> int:
    """Pass or stop a new model, for CI.

    FILE is anything that compare takes. Exit codes: 0 pass, 1 fail, 2 any error, 3 inconclusive.
    """
    from evalstats.core.metrics.table import recognise

    outputs, to_label = Outputs.take(flags, files), flags.pop("to_label")
    names = ("margin", "min_gain", "require", "slice_margin", "require_slices", "looks", "alpha")
    settings = {name: flags.pop(name) for name in names}
    metrics: list[Any] = [options.metric_from(text) for text in metric]
    distance = next((settings[name] for name in names[:3] if settings[name] is not None), None)
    named = list(distance) if isinstance(distance, dict) else [getattr(each, "name", each) for each in metrics]
    # The reader gets one metric: the first of unknown direction, to which a direction flag applies, or else the first.
    unrecognised = [name for name in named if not recognise(name)]
    first_metric = next(iter(unrecognised or named), None)
    flags["models"] = flags["models"] or list(dict.fromkeys(filter(None, [baseline, candidate])))
    results = options.read(files, first_metric, flags)
    decision = es.gate(results, candidate, baseline, metric=metrics, by=flags["by"], **settings)
    next_rows = None if to_label is None else next_rows_file(decision, to_label, outputs)
    outputs.deliver(decision, others=next_rows)
    return EXIT_CODES[decision.status]
