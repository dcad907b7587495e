"""Options that several commands share."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import evalstats as es
from evalstats.cli import config
from evalstats.core.errors import EvalstatsError
from evalstats.core.user_code import load_object

if TYPE_CHECKING:
    from evalstats.core.metrics.metric import Metric

Decorator = Callable[[Any], Any]


class Command(click.Command):
    """A command with a set-up file, in which a second value of a flag does not silently replace the first."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params += config.options()

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        given = Counter(self.make_parser(context).parse_args(arguments.copy())[2])
        for option, count in given.items():
            if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                raise click.UsageError(f"{option.opts[-1]} takes one value, but is given {count} times.", context)
        return super().parse_args(context, arguments)


def read(files: Sequence[Path], metric: "str | Metric | None", flags: Mapping[str, Any]) -> Any:
    """The results in the files. `flags` are those of `input_options`, which are the arguments of `evalstats.read`."""
    given = {name: value for name, value in flags.items() if value not in (None, (), [], {})}
    name = metric if metric is None or isinstance(metric, str) else metric.name
    results = click.get_current_context().meta["read"] = es.read(list(files), metric=name, **given)
    return results


def _option_group(*options: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """The names given to an option that may be repeated, or may hold several with commas between."""
    parts = (part for value in values for part in re.split(r"(?<!\\),", value))
    return [part.replace(r"\,", ",").strip() for part in parts if part.strip()]


def metric_from(text: str | None) -> "str | Metric | None":
    """A metric's name as it is, or the user's own Metric from FILE.py:NAME."""
    if text is None or ".py:" not in text:
        return text
    from evalstats.core.metrics.metric import Metric

    metric = load_object(text, "--metric")
    if not isinstance(metric, Metric):
        raise EvalstatsError(
            f"{text} is no Metric. Define it as evalstats.Metric(name, function, higher_is_better=...).",
            code="bad_argument",
        )
    return metric


def numbers_by_name(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> float | dict[str, float] | None:
    """The value of an option that is one number, or NAME=NUMBER repeated."""
    parts = [value.rpartition("=") for value in values]
    try:
        numbers = {name.strip(): float(number) for name, _, number in parts}
    except ValueError:
        raise click.BadParameter(f"Give a number such as 0.01, in the form {option.metavar}.") from None
    if len(numbers) < len(values) or ("" in numbers and len(numbers) > 1):
        raise click.BadParameter("Give one number for all, or NAME=X once for each.")
    return numbers.get("", numbers or None)


def _lists_by_name(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for name, equals, value in (each.partition("=") for each in values):
        if not equals:
            raise click.BadParameter(f"Give it in the form {option.metavar}.")
        by_name.setdefault(name.strip(), []).append(value)
    return by_name


def values_by_name(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    by_name = _lists_by_name(context, option, values)
    if len(by_name) < len(values):
        raise click.BadParameter(f"Give {option.metavar} once for each name.")
    return {name: own[0] for name, own in by_name.items()}


by = click.option(
    "--by", multiple=True, metavar="COLUMN", help="Also look within each value of this column. Repeatable."
)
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
    click.option("--header-rows", type=int, default=1, metavar="N", help="The rows of the header.  [default: 1]"),
    click.option("--drop", multiple=True, metavar="COLUMN", help="Leave out a column; * matches any text. Repeatable."),
    click.option(
        "--where",
        multiple=True,
        callback=_lists_by_name,
        metavar="COLUMN=VALUE",
        help="Keep only these rows; with != leave them out. Repeatable.",
    ),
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
    click.option("--full", is_flag=True, help="Put every table, figure and finding in the reports."),
    click.option("--template-dir", type=click.Path(exists=True, file_okay=False), help="Templates that override ours."),
)
score_options = _option_group(
    click.argument("files", nargs=-1, required=True, type=Path, metavar="FILE..."),
    models,
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=values_by_name,
        metavar="ROLE=NAME",
        help="A column's role, such as model, dataset, fold, seed, metric, value, prediction or score. Repeatable.",
    ),
    click.option("--missing", type=click.Choice(["drop", "worst"]), help="What to do with rows that a model lacks."),
    click.option("--dataset", metavar="NAME", help="The data set to use, of several."),
    click.option("--test-size", type=float, metavar="F", help="The results come from holdouts of this share."),
    click.option("--folds", type=int, metavar="K", help="Scores: they come from K-fold cross-validation."),
    click.option("--paired-seeds", is_flag=True, help="Each seed is shared by the models."),
    click.option("--higher-is-better/--lower-is-better", default=None, help="Scores, items: the metric's direction."),
    click.option("--infer/--no-infer", default=True, help="With --no-infer, only declared columns are read."),
    click.option("--use", multiple=True, metavar="COLUMN", help="Read these columns and no others. Repeatable."),
    click.option("--tool", metavar="NAME", help="The tool that wrote the files; by default it is recognised."),
    file_options,
)
prediction_options = _option_group(
    click.option(
        "--truth",
        multiple=True,
        metavar="COLUMN",
        help="Read predictions, with the true class in this column or file. Repeat it for other names in other files.",
    ),
    click.option(
        "--label",
        "labels",
        multiple=True,
        callback=values_by_name,
        metavar="PREDICTED=CLASS",
        help="Predictions: the class that a predicted label stands for. Repeatable.",
    ),
    click.option(
        "--unlabelled",
        metavar="drop|random",
        help="Predictions: leave out rows without a truth, or let gate use them for how often the models disagree.",
    ),
    click.option("--separator", metavar="TEXT", help="Predictions: cells hold several labels, with this between them."),
    click.option("--items", is_flag=True, help="Read a score per item, such as right or wrong, with no labels."),
    click.option("--id", metavar="COLUMN", help="Predictions, items: the column that names each row."),
    positive,
    click.option(
        "--threshold",
        multiple=True,
        callback=numbers_by_name,
        metavar="[MODEL=]X",
        help="Predictions: a score of at least this gives the positive label. Repeatable.",
    ),
    groups,
    click.option("--time", metavar="COLUMN", help="Predictions, items: the column that puts the rows in time order."),
    click.option("--weights", metavar="COLUMN", help="Predictions, items: the column that weighs each row."),
    click.option("--keep", multiple=True, callback=names, metavar="COLUMN", help="A column that is no model or key."),
)
input_options = _option_group(score_options, prediction_options)
test_options = _option_group(
    click.option(
        "--metric",
        callback=lambda context, option, text: metric_from(text),
        metavar="NAME|FILE.py:NAME",
        help="The metric to compare by: a built-in one, or your own.",
    ),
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
