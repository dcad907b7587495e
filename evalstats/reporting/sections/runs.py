"""The single iterations or seeds behind the means, and the time that fitting took."""

from collections.abc import Iterator

from evalstats.core.errors import counted
from evalstats.core.fitting import Fitting
from evalstats.core.numbers import fixed
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.reporting import selection
from evalstats.reporting.document import Block, Figure, Heading, ReportTable
from evalstats.reporting.labels import iteration_noun
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import MOST_DOTS, MOST_IN_A_FIGURE, MOST_SIDE_BY_SIDE, has_iterations, top_pair

MOST_MODELS_BY_ITERATION = 6


def iterations(comparison: Comparison) -> Iterator[Block]:
    evidence = comparison.evidence
    if not has_iterations(evidence):
        return
    values = evidence.results.labelled(evidence.metric, evidence.all_values)
    unit = iteration_noun(evidence)
    shown, scale = values.head(MOST_DOTS), scale_of(comparison)
    remark = col.first_of(len(shown), len(values), unit, "first")
    yield Heading(f"Each {unit}")
    if "seed_share" in comparison.pairs and comparison.pairs["seed_share"].notna().any():
        yield _variance_shares(comparison)
    paired = selection.is_paired(evidence) and len(comparison.pairs) > 0
    if paired:
        a, b = top_pair(comparison)
        caption = (
            f"The {evidence.metric.label} of {a} and {b}, {unit} by {unit} in the table's order. "
            f"A line has the colour of the model that did better.{remark}"
        )
        yield Figure("iterations", caption, "iterations", comparison, (a, b), wide=len(shown) > 40)
    models = comparison.order[: 4 if selection.has_long_names(comparison) else MOST_MODELS_BY_ITERATION]
    columns = [col.words(str(key).capitalize(), shown.index.get_level_values(key)) for key in shown.index.names]
    columns += [col.scaled(model, shown[model], scale) for model in models]
    caption = f"The {evidence.metric.label}{scale.score_unit} in each {unit}."
    if paired:
        columns.append(col.scaled("Difference", shown[a] - shown[b], scale, signed=True))
        caption += f" The difference is {a} − {b}."
    caption += remark + col.first_of(len(models), len(comparison.order), "model")
    yield ReportTable("iterations", caption, columns, folded=len(shown) > col.FOLD_ABOVE)


def fit_times(comparison: Comparison) -> Iterator[Block]:
    fitting, models = comparison.evidence.results.fitting, comparison.order
    if fitting is None:
        return
    yield Heading("Fit times")
    if len(models) > 1:
        caption = f"Each model's {comparison.evidence.metric.label} against the time that one fit takes."
        caption += col.first_of(MOST_SIDE_BY_SIDE, len(models), "model")
        yield Figure("cost", caption, "fit_times", comparison)
    yield _fit_times(fitting, models)


def _variance_shares(comparison: Comparison) -> ReportTable:
    pairs, units = selection.featured(comparison), comparison.evidence.design.units
    columns = [
        col.decimals("Seeds (%)", 100 * pairs["seed_share"], 0),
        col.decimals(f"Test {units} (%)", 100 - 100 * pairs["seed_share"], 0),
    ]
    caption = (
        "Each source's share of the variance of a difference. "
        f"More seeds shrink only the first, and more test {units} the second."
    )
    return col.pair_table(comparison, "variance", caption, pairs, columns)


def _fit_times(fitting: Fitting, models: list[str]) -> ReportTable:
    shown = models[: 2 * MOST_IN_A_FIGURE]
    seconds = [fitting.by_model[model].seconds for model in shown]
    columns = [
        col.words("Model", shown),
        col.numbers("Per fit (ms)", [each.mean() for each in seconds], lambda value: fixed(1000 * value, 1), 1000),
        col.decimals("Total (s)", [each.sum() for each in seconds], 2),
    ]
    if any(fitting.by_model[model].shortcut for model in shown):
        columns.append(col.words("Shortcut", [fitting.by_model[model].shortcut for model in shown]))
    caption = f"Time to fit, over {counted(len(seconds[0]), 'iteration')}."
    caption += col.first_of(len(shown), len(models), "model")
    return ReportTable("fit-times", caption, columns, folded=len(shown) > col.FOLD_ABOVE)
