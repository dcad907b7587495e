"""evalstats table"""

from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import options
from evalstats.cli.outputs import Outputs, is_trial


def _labels(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """The readers' --label always holds an equals sign, and a LaTeX label never does."""
    own = [value for value in values if "=" not in value]
    if len(own) > 1:
        raise click.BadParameter("A table has one label.")
    context.params["label"] = next(iter(own), None)
    return options.values_by_name(context, option, tuple(value for value in values if "=" in value))


@click.command(cls=options.Command)
@click.option(
    "--name",
    "names",
    multiple=True,
    callback=options.values_by_name,
    metavar="NAME=TEXT",
    help="A display name for a model, data set or metric. Repeatable.",
)
@click.option("--decimals", type=int, metavar="N", help="The decimals of the scores.")
@click.option(
    "--spread", type=click.Choice(["sd", "ci", "none"]), default="sd", help="After each score; by default sd."
)
@click.option(
    "--summary",
    multiple=True,
    default=["mean,rank"],
    callback=options.names,
    metavar="A,B",
    help="Rows below the data sets, of mean, rank and wins; or none.  [default: mean,rank]",
)
@click.option("--transpose", is_flag=True, help="Swap rows and columns.")
@click.option("--caption", help="The start of the caption.")
@click.option("--test", metavar="NAME", help="The test behind the marks, as in compare or rank.")
@options.test_options
@options.input_options
@options.output_options
def table(files: tuple[Path, ...], spread: str, summary: list[str], **flags: Any) -> None:
    """Make a paper's main table.

    FILE is anything that rank takes, which gives data sets by models; or that compare takes, which gives models by
    metrics. --models also sets their order.
    """
    outputs = Outputs.take(flags, files)
    style = {name: flags.pop(name) for name in ("names", "decimals", "transpose", "caption", "label")}
    settings = {name: flags.pop(name) for name in ("metric", "baseline", "alpha", "correction", "rope")}
    settings |= {"test": test} if (test := flags.pop("test")) else {}
    results = options.read(files, settings["metric"], flags)
    analyse = es.rank if _has_several_datasets(results) else es.compare
    result = analyse(results, **settings)
    if not is_trial():  # a table shows no sign of how its input was read
        from evalstats.reporting.escaping import printable
        from evalstats.reporting.sections.assemble import verdict_of

        warnings = [finding.text for finding in result.findings if finding.level == "warning"]
        click.echo("\n".join(map(printable, [verdict_of(result).understood, *warnings])), err=True)
    rows = [kind for kind in summary if kind != "none"]
    outputs.deliver(
        es.table(result, models=flags["models"], spread=None if spread == "none" else spread, summary=rows, **style)
    )


def _has_several_datasets(results: Any) -> bool:
    if isinstance(results, list):
        return len({run.fitting.data_fingerprint for run in results}) > 1
    return len(results.datasets) > 1


_label = next(option for option in table.params if option.name == "labels")
assert isinstance(_label, click.Option)
_label.callback, _label.metavar = _labels, "LABEL|PREDICTED=CLASS"
_label.help = f"The table's LaTeX label. {_label.help}"
