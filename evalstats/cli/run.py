"""evalstats run"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import evalstats as es
from evalstats.cli import options
from evalstats.cli.outputs import Outputs, is_trial
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding

if TYPE_CHECKING:
    from evalstats.reading.data import LabelledData

# The flags that each strategy takes.
STRATEGIES = {
    "resubstitution": (),
    "holdout": ("test_size", "repeats"),
    "kfold": ("folds", "repeats", "halves"),
    "loo": (),
    "bootstrap": ("iterations",),
    "forward": ("splits", "gap"),
}
ALL = [name for name in STRATEGIES if name != "forward"]


@click.command(cls=options.Command)
@click.argument("data")
@click.option("--target", metavar="COLUMN", help="The column of classes; by default the last.")
@click.option(
    "--models",
    metavar="A,B|FILE.py:NAME",
    help="Of logistic, knn, naive_bayes, lda, svm, tree, forest, boosting and majority; or your own.",
)
@options.positive
@options.groups
@click.option("--time", metavar="COLUMN", help="The column of dates: train on the past, and test on what follows.")
@click.option("--weights", metavar="COLUMN", help="The column that weighs each row in the metric.")
@click.option(
    "--fit-params", multiple=True, metavar="MODEL:NAME=COLUMN", help="Give a model's fit a column of weights."
)
@options.by
@click.option("--no-group-duplicates", is_flag=True, help="Let copies of a row fall on both sides of a split.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Keep a column that is left out by default.")
@click.option(
    "--strategy", type=click.Choice([*STRATEGIES, "all"]), help="By default 5 × 5-fold; with --time, forward."
)
@click.option("--folds", type=int, metavar="K", help="The number of folds.")
@click.option("--repeats", type=int, metavar="R", help="Repeats of k-fold or holdout.")
@click.option("--halves", type=int, metavar="H", help="Extra k-fold runs on halves of the data; 0 turns them off.")
@click.option("--test-size", type=float, metavar="F", help="The share that holdout tests on.  [default: 1/3]")
@click.option("--iterations", type=int, metavar="B", help="Bootstrap draws.  [default: 200]")
@click.option("--splits", type=int, metavar="N", help="The periods that forward tests on.  [default: 5]")
@click.option("--gap", type=int, metavar="N", help="Times that forward skips before each period.  [default: 0]")
@click.option(
    "--metric",
    multiple=True,
    callback=options.names,
    metavar="NAME",
    help="The metric, or FILE.py:NAME; by default error.",
)
@options.baseline
@options.alpha
@click.option("--seed", type=int, default=0, metavar="N", help="Seeds the splits and the models.  [default: 0]")
@click.option("--jobs", type=int, default=-1, metavar="N", help="Fits at a time; by default one per core.")
@click.option("--cache", type=Path, metavar="FOLDER", help="Keep finished fits here, and do not repeat them.")
@click.option("--no-shortcuts", is_flag=True, help="Refit everything plainly.")
@click.option(
    "--on-error",
    type=click.Choice(["raise", "record"]),
    default="raise",
    help="With record, a model that fails is noted and the others finish.",
)
@options.file_options
@options.output_options
def run(data: str, models: str | None, baseline: str | None, alpha: float, **flags: Any) -> None:
    """Fit models on a data set and compare them.

    DATA is a CSV, TSV, xlsx or ARFF file, or one of iris, wine, breast_cancer and digits.
    """
    from evalstats.inference.arguments import check_alpha, find_model
    from evalstats.reading.data import read_data
    from evalstats.running.data import Data
    from evalstats.running.duplicates import with_duplicates_grouped
    from evalstats.running.models import DEFAULT_MODELS, built_in_models, load_models
    from evalstats.running.planning import count_fits

    outputs = Outputs.take(flags, [Path(data)])
    check_alpha(alpha)
    strategies = _strategies(flags)
    if outputs.saved_runs and len(strategies) > 1:
        raise EvalstatsError(
            "A saved run holds one strategy. Name one with --strategy, or write a report instead.", code="bad_output"
        )
    metrics = [options.metric_from(text) for text in flags["metric"]]
    fit_columns = [_fit_column(text) for text in flags["fit_params"]]
    reading = ("target", "groups", "time", "weights", "by", "drop", "keep", "where", "header_rows", "encoding", "sheet")
    table = read_data(
        data, for_fitting=[column for *_, column in fit_columns], **{name: flags[name] for name in reading}
    )
    assumptions = _check_dates(table, flags["strategy"])
    if models and ".py" in models:
        learners = load_models(models)
    else:
        learners = built_in_models(models.split(",") if models else DEFAULT_MODELS, table.X)
    if baseline is not None:
        baseline = find_model(baseline, learners)
    fit_params: dict[str, dict[str, object]] = {}
    for model, name, column in fit_columns:
        fit_params.setdefault(find_model(model, learners), {})[name] = table.for_fitting[column]
    if is_trial():
        return
    if len(strategies) > 1:
        groups = table.groups
        if not flags["no_group_duplicates"]:
            groups = with_duplicates_grouped(Data.of(table.X, table.y, groups, None))[0].groups
        fits = sum(count_fits(strategy, table.y, groups, len(learners)) for strategy in strategies)
        click.echo(f"All five strategies take up to {fits:,} fits of {counted(len(learners), 'model')}.", err=True)
    comparisons = []
    for strategy in strategies:
        result = es.evaluate(
            learners,
            table.X,
            table.y,
            strategy=strategy,
            metrics=[metric for metric in metrics if metric] or "error",
            positive=flags["positive"],
            groups=table.groups,
            time=table.time,
            weights=table.weights,
            keep=table.slices,
            fit_params=fit_params,
            group_duplicates=not flags["no_group_duplicates"],
            random_state=flags["seed"],
            n_jobs=flags["jobs"],
            name=table.name,
            cache=flags["cache"],
            shortcuts=not flags["no_shortcuts"],
            on_error=flags["on_error"],
        )
        result = replace(
            result,
            target_name=table.target if table.source.paths else None,
            findings=(*table.findings, *assumptions, *result.findings),
        )
        for path in outputs.saved_runs:
            result.save(path)
        comparisons.append(es.compare(result, baseline=baseline, alpha=alpha, by=list(table.slices)))
    outputs.deliver(*comparisons)


def _fit_column(text: str) -> tuple[str, str, str]:
    """The model, the argument of its fit, and the column."""
    argument, _, column = text.partition("=")
    model, _, name = argument.rpartition(":")
    if not (model and name and column):
        raise EvalstatsError(
            f"--fit-params is {text!r}. Write it as in forest:sample_weight=amount.", code="bad_argument"
        )
    return model, name.strip(), column


def _check_dates(table: "LabelledData", strategy: str | None) -> list[Finding]:
    """Dated rows are shuffled only if the user has named a strategy, or given the dates another use."""
    if not table.dates or strategy == "resubstitution":
        return []
    unused = [header for header, used in table.dates.items() if not used]
    if unused and strategy == "forward":
        raise EvalstatsError(
            f"{unused[0]!r} seems to date the rows. Name it with --time, or in --drop to go by the order of the rows.",
            code="ambiguous_time",
            offers=[{"time": unused[0]}, {"drop": unused}],
        )
    if unused and strategy is None:
        raise EvalstatsError(
            f"{unused[0]!r} seems to date the rows, and shuffling them would let the models learn from the future. "
            "To train on the past and test on what follows, name the column with --time. "
            "If the order does not matter, add --strategy kfold.",
            code="ambiguous_time",
            offers=[{"time": unused[0]}, {"strategy": "kfold"}],
        )
    if strategy == "forward":
        return []
    text = (
        f"The rows are dated by {listing(map(repr, table.dates))}, and this assumes that their order does not matter."
    )
    remedy = "If the models are to predict later rows, use --time."
    return [Finding("dates_ignored", text, {"columns": list(table.dates)}, level="assumption", remedy=remedy)]


def _strategies(flags: dict[str, Any]) -> list[Any]:
    from evalstats.running.planning import default_strategy

    strategy = flags["strategy"] or ("kfold" if flags["time"] is None else "forward")
    if flags["time"] is not None and strategy != "forward":
        raise EvalstatsError(
            f"--strategy {strategy} ignores --time, so the models would learn from the future. "
            "Use --strategy forward, or leave out --time if the order does not matter.",
            code="bad_argument",
        )
    chosen = ALL if strategy == "all" else [strategy]
    given = {flag: flags[flag] for taken in STRATEGIES.values() for flag in taken if flags[flag] is not None}
    for flag in given:
        if not any(flag in STRATEGIES[name] for name in chosen):
            fitting = " or ".join(name for name, taken in STRATEGIES.items() if flag in taken)
            raise EvalstatsError(
                f"--{flag.replace('_', '-')} does not apply to {chosen[0]}. Add --strategy {fitting}.",
                code="argument_does_not_apply",
            )

    def kfold(folds: int | None = None, **others: Any) -> es.KFold | None:
        if folds is not None:
            return replace(es.KFold(folds), **others)
        # Without flags, `evaluate` picks the number of halves that suits the data.
        return replace(default_strategy(units=0), **others) if others else None

    makers: dict[str, Any] = {
        "resubstitution": es.Resubstitution,
        "holdout": es.Holdout,
        "kfold": kfold,
        "loo": es.LeaveOneOut,
        "bootstrap": es.Bootstrap,
        "forward": es.Forward,
    }
    return [makers[name](**{flag: given[flag] for flag in STRATEGIES[name] if flag in given}) for name in chosen]
