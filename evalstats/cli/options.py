"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]


def _option_group(*options: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """The names given to an option that may be repeated, or may hold several with commas between."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


alpha = click.option("--alpha", type=float, default=0.05, metavar="X", help="The error rate to allow.  [default: 0.05]")
positive = click.option("--positive", metavar="CLASS", help="The class that a binary metric is about.")
groups = click.option("--groups", metavar="COLUMN", help="The column of groups, such as patients.")
baseline = click.option("--baseline", metavar="NAME", help="Compare each model with this one only.")
models = click.option(
    "--models", multiple=True, callback=names, metavar="A,B", help="The models to use; by default all."
)

file_options = _option_group(
    click.option("--encoding", default="utf-8", metavar="NAME", help="The text encoding.  [default: utf-8]"),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)
output_options = _option_group(
    click.option(
        "-o",
        "--output",
        "outputs",
        multiple=True,
        type=Path,
        metavar="FILE",
        help="Write a report: .html, .pdf, .md, .tex, .json or .csv; .xml from gate; .evalstats from run. Repeatable.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output."),
    click.option("--title", help="The reports' title."),
    click.option("--template-dir", type=click.Path(exists=True, file_okay=False), help="Templates that override ours."),
)
score_options = _option_group(
    click.argument("files", nargs=-1, required=True, type=Path, metavar="FILE..."),
    click.option("--folds", type=int, metavar="K", help="Scores: they come from K-fold cross-validation."),
    click.option("--test-size", type=float, metavar="F", help="Scores: they come from holdouts of this share."),
    click.option("--dataset", metavar="NAME", help="Scores: the data set to use, of several."),
    click.option("--paired-seeds", is_flag=True, help="Scores: each seed is shared by the models."),
    click.option("--higher-is-better/--lower-is-better", default=None, help="Scores: the metric's direction."),
    file_options,
)
prediction_options = _option_group(
    click.option("--truth", metavar="COLUMN", help="Read predictions, with the true class in this column."),
    models,
    click.option("--id", metavar="COLUMN", help="Predictions: the column that names each row."),
    positive,
    groups,
    click.option(
        "--keep", multiple=True, callback=names, metavar="COLUMN", help="Predictions: a column that is no model."
    ),
)
test_options = _option_group(
    click.option("--metric", metavar="NAME", help="The metric to compare by."),
    baseline,
    click.option(
        "--correction",
        default="holm",
        metavar="NAME",
        help="holm (default), shaffer, hochberg, bonferroni, benjamini_hochberg or none.",
    ),
    click.option("--rope", type=float, metavar="X", help="The largest difference that does not matter."),
    alpha,
)
