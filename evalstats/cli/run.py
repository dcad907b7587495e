"""evalstats run"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import evalstats as es
from evalstats.cli import options
from evalstats.cli.outputs import Outputs
from evalstats.core.errors import EvalstatsError, counted

# The flags that each strategy takes.
STRATEGIES = {
    "resubstitution": (),
    "holdout": ("test_size", "repeats"),
    "kfold": ("folds", "repeats", "halves"),
    "loo": (),
    "bootstrap": ("iterations",),
}


@click.command()
@click.argument("data")
@click.option("--target", metavar="COLUMN", help="The column of classes; by default the last.")
@click.option(
    "--models",
    metavar="A,B|FILE.py:NAME",
    help="Of logistic, knn, naive_bayes, lda, svm, tree, forest, boosting and majority; or your own.",
)
@options.positive
@options.groups
@click.option("--no-group-duplicates", is_flag=True, help="Let copies of a row fall on both sides of a split.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Leave out a column. Repeatable.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Keep a column that looks like an id or the target.")
@click.option("--strategy", type=click.Choice([*STRATEGIES, "all"]), default="kfold", help="By default 5 × 5-fold.")
@click.option("--folds", type=int, metavar="K", help="The number of folds.")
@click.option("--repeats", type=int, metavar="R", help="Repeats of k-fold or holdout.")
@click.option("--halves", type=int, metavar="H", help="Extra k-fold runs on halves of the data; 0 turns them off.")
@click.option("--test-size", type=float, metavar="F", help="The share that holdout tests on.  [default: 1/3]")
@click.option("--iterations", type=int, metavar="B", help="Bootstrap draws.  [default: 200]")
@click.option("--metric", multiple=True, callback=options.names, metavar="NAME", help="The metric.  [default: error]")
@options.baseline
@options.alpha
@click.option("--seed", type=int, default=0, metavar="N", help="Seeds the splits and the models.  [default: 0]")
@click.option("--jobs", type=int, metavar="N", help="Fits at a time; -1 uses every core.")
@click.option("--cache", type=Path, metavar="FOLDER", help="Keep finished fits here, and do not repeat them.")
@click.option("--no-shortcuts", is_flag=True, help="Refit everything plainly.")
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
        raise EvalstatsError("A saved run holds one strategy. Name one with --strategy, or write a report instead.")
    table = read_data(data, **{name: flags[name] for name in ("target", "groups", "drop", "keep", "encoding", "sheet")})
    if models and ".py" in models:
        learners = load_models(models)
    else:
        learners = built_in_models(models.split(",") if models else DEFAULT_MODELS, table.X)
    if baseline is not None:
        baseline = find_model(baseline, learners)
    if len(strategies) > 1:
        groups = table.groups
        if not flags["no_group_duplicates"]:
            groups = with_duplicates_grouped(Data.of(table.X, table.y, groups, None))[0].groups
        fits = sum(count_fits(strategy, table.y, groups, len(learners)) for strategy in strategies)
        click.echo(f"All five strategies take {fits:,} fits of {counted(len(learners), 'model')}.", err=True)
    comparisons = []
    for strategy in strategies:
        result = es.evaluate(
            learners,
            table.X,
            table.y,
            strategy=strategy,
            metrics=flags["metric"] or "error",
            positive=flags["positive"],
            groups=table.groups,
            group_duplicates=not flags["no_group_duplicates"],
            random_state=flags["seed"],
            n_jobs=flags["jobs"],
            name=table.name,
            cache=flags["cache"],
            shortcuts=not flags["no_shortcuts"],
        )
        result = replace(
            result,
            target_name=table.target if table.source.paths else None,
            findings=(*table.findings, *result.findings),
        )
        for path in outputs.saved_runs:
            result.save(path)
        comparisons.append(es.compare(result, baseline=baseline, alpha=alpha))
    outputs.deliver(*comparisons)


def _strategies(flags: dict[str, Any]) -> list[Any]:
    from evalstats.running.planning import default_strategy

    chosen = list(STRATEGIES) if flags["strategy"] == "all" else [flags["strategy"]]
    given = {flag: flags[flag] for taken in STRATEGIES.values() for flag in taken if flags[flag] is not None}
    for flag in given:
        if not any(flag in STRATEGIES[name] for name in chosen):
            fitting = " or ".join(name for name, taken in STRATEGIES.items() if flag in taken)
            raise EvalstatsError(f"--{flag.replace('_', '-')} does not apply to {chosen[0]}. Add --strategy {fitting}.")

    def kfold(folds: int | None = None, **others: int) -> es.KFold | None:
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
    }
    return [makers[name](**{flag: given[flag] for flag in STRATEGIES[name] if flag in given}) for name in chosen]
