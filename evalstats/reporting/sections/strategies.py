"""The same models and data under several strategies, side by side."""

from collections.abc import Iterator, Sequence

from evalstats.core.numbers import capital, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import headline, scale_of
from evalstats.inference.result import Result
from evalstats.reporting.document import Block, Figure, Heading, Items, ReportTable, Verdict
from evalstats.reporting.labels import strategy_names
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.study import understood
from evalstats.reporting.selection import MOST_SIDE_BY_SIDE, main_comparison


def side_by_side(results: Sequence[Result]) -> list[Comparison] | None:
    """The results, if they are runs that differ only in their splits."""
    comparisons = [result for result in results if isinstance(result, Comparison)]
    subjects, splits = set(), []
    for comparison in comparisons:
        run = comparison.evidence.predictions
        if run and run.fitting and run.splits:
            subjects.add((run.fitting.data_fingerprint, frozenset(run.models), comparison.metric, comparison.alpha))
            splits.append(run.splits.fingerprint)
    return comparisons if len(subjects) == 1 and 1 < len(set(splits)) == len(results) else None


def overview(comparisons: Sequence[Comparison], with_figure: bool = False) -> Iterator[Block]:
    main, names = main_comparison(comparisons), strategy_names(comparisons)
    scale, label = scale_of(main), main.evidence.metric.label
    lines = [f"That verdict is from {main.evidence.design}."]
    if trained_on := next((each for each in comparisons if each.test is None), None):
        flattery = main.evidence.metric.sign * (trained_on.summary["mean"] - main.summary["mean"])
        model = flattery.idxmax()
        if flattery[model] > 0:
            seen, real = (scale.score(each.summary.loc[model, "mean"]) for each in (trained_on, main))
            lines.append(
                f"Resubstitution flatters {model} most: {label} {seen} on its training rows, and {real} on others."
            )
    description = understood(main.evidence, designs=names)
    yield Verdict(headline(main), lines, "good" if len(main.contenders) < len(main.summary) else "open", description)
    yield Heading("Strategies side by side")
    if with_figure:
        caption = f"Each model's {label} under each strategy, with {level(main.alpha)} intervals."
        caption += col.first_of(MOST_SIDE_BY_SIDE, len(main.summary), "model")
        yield Figure("strategies", caption, "strategies", tuple(comparisons), wide=True)
    columns = [col.words("Model", main.order)]
    for name, comparison in zip(names, comparisons, strict=True):
        for key, heading in (("mean", capital(name)), ("point632_plus", ".632+")):
            if key in comparison.summary:
                columns.append(col.scaled(heading, comparison.summary.loc[main.order, key], scale))
    caption = f"Each model's {label}{scale.score_unit} under each strategy."
    yield ReportTable("strategies", caption, columns)
    yield Items([f"{capital(name)}: {headline(each)}" for name, each in zip(names, comparisons, strict=True)])
