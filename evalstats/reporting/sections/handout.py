"""The same models under several strategies, as a handout: the textbook's t-test worked out, beside the default test."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from math import sqrt

from scipy.special import stdtrit

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import counted
from evalstats.core.findings import Finding
from evalstats.core.numbers import MISSING, MOST_DECIMALS, Scale, capital, fixed, level, p_is
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import headline, scale_of
from evalstats.inference.methods.textbook import PairedT
from evalstats.inference.pairs import is_adjusted
from evalstats.inference.result import Result
from evalstats.reporting.document import (
    Block,
    Cell,
    Column,
    Figure,
    Heading,
    Items,
    Paragraph,
    ReportTable,
    Tone,
    Verdict,
)
from evalstats.reporting.labels import strategy_names
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.details import parts
from evalstats.reporting.sections.methods import comparison_methods
from evalstats.reporting.sections.study import understood
from evalstats.reporting.selection import MOST_SIDE_BY_SIDE, main_comparison, top_pair
from evalstats.stats.estimate import Estimate

LONGEST_VECTOR, HEAD = 30, 10
TABLE_WIDTH = 108  # in characters, many of which are narrow
# By strategy: what it does, and how its iterations depend on each other.
_STRATEGIES = {
    "resubstitution": ("Each model is tested on the rows that it was trained on, which rewards overfitting.", ""),
    "holdout": (
        "Each model is trained on one part of the rows and tested on the rest.",
        "the repeats share both training rows and test rows",
    ),
    "kfold": (
        "The rows are dealt into folds, and each fold is tested after training on the others.",
        "the folds share training rows, and any repeats test the same rows again",
    ),
    "loo": (
        "Each row, or group of rows, is tested after training on all the others.",
        "their training sets are almost the same",
    ),
    "bootstrap": (
        "Each model is trained on rows drawn with replacement, and tested on those that were not drawn.",
        "all draws reuse the same rows, so more draws shrink its interval without any new data",
    ),
    "forward": ("Each period is tested after training on those before it.", "the periods share training rows"),
    "splits": ("Each model is trained and tested on the splits that were given.", "the splits can share rows"),
}


def differ_only_in_strategy(results: Sequence[Result]) -> list[Comparison] | None:
    """The results, if they are runs that differ only in their splits."""
    comparisons = [result for result in results if isinstance(result, Comparison)]
    subjects, splits = set(), []
    for comparison in comparisons:
        run = comparison.evidence.predictions
        if run and run.fitting and run.splits:
            subjects.add((run.fitting.data_fingerprint, frozenset(run.models), comparison.metric, comparison.alpha))
            splits.append(run.splits.fingerprint)
    return comparisons if len(subjects) == 1 and 1 < len(set(splits)) == len(results) else None


def handout_title(comparisons: Sequence[Comparison]) -> str:
    name = comparisons[0].evidence.results.name
    return f"Evaluation strategies on {name}" if name else "Evaluation strategies"


def handout(comparisons: Sequence[Comparison], brief: bool) -> Iterator[Block]:
    """`brief` leaves out the figure and the methods."""
    main, names = main_comparison(comparisons), strategy_names(comparisons)
    findings = list(_each_finding_once(main, comparisons, names))
    lines = [f"That verdict is from {main.evidence.design}.", *_optimism(main, comparisons)]
    lines += [each.text for each in findings if each.level == "warning"]
    tone: Tone = "good" if len(main.contenders) < len(main.summary) else "open"
    yield Verdict(headline(main), lines, tone, understood(main.evidence, designs=names))
    yield Heading("Strategies side by side")
    yield from _side_by_side(main, comparisons, names)
    if not brief:
        caption = (
            f"Each model's {main.evidence.metric.label} under each strategy. Lines are the {level(main.alpha)} "
            "confidence intervals of the table, and shaded bars the textbook's t intervals."
        ) + col.first_of(MOST_SIDE_BY_SIDE, len(main.summary), "model")
        yield Figure("strategies", caption, "strategies", tuple(comparisons), wide=True)
    yield Heading("The textbook method")
    yield _formulas(main)
    for number, (name, comparison) in enumerate(zip(names, comparisons, strict=True), start=1):
        yield Heading(f"{number}. {capital(name)}")
        yield from _strategy(comparison, main, f"{number}-models")
    yield from parts(main, brief)
    if notes := [each.text for each in findings if each.level != "warning"]:
        yield Heading("Notes")
        yield Items(notes)
    if not brief:
        yield Heading("Methods", folded=True)
        yield from comparison_methods(main, brief=True)


def _each_finding_once(main: Comparison, comparisons: Sequence[Comparison], names: Sequence[str]) -> Iterator[Finding]:
    """Those that bear on the verdict, and what went wrong only while fitting another strategy."""
    yield from (finding for finding in main.findings if finding.level not in ("background", "detail"))
    said = {(finding.code, finding.values.get("model")) for finding in main.findings}
    for name, comparison in zip(names, comparisons, strict=True):
        for finding in comparison.evidence.results.findings:
            subject = (finding.code, finding.values.get("model"))
            if subject not in said and finding.level != "background":
                said.add(subject)
                yield replace(finding, statement=f"{capital(name)}: {finding.statement}")


def _optimism(main: Comparison, comparisons: Sequence[Comparison]) -> Iterator[str]:
    metric, scale = main.evidence.metric, scale_of(main)
    if trained_on := next((each for each in comparisons if each.test is None), None):
        optimism = metric.sign * (trained_on.summary["mean"] - main.summary["mean"])
        model = optimism.idxmax()
        if optimism[model] > 0:
            seen, real = (scale.score(each.summary.loc[model, "mean"]) for each in (trained_on, main))
            yield (
                f"Resubstitution is most optimistic for {model}: "
                f"{metric.label} {seen} on its training rows, and {real} on others."
            )


def _side_by_side(main: Comparison, comparisons: Sequence[Comparison], names: Sequence[str]) -> Iterator[ReportTable]:
    scale, titles, rows = scale_of(main), [], []
    for name, comparison in zip(names, comparisons, strict=True):
        summary = comparison.summary.loc[main.order]
        titles.append(capital(name))
        rows.append(col.estimates(name, summary[["mean", "ci_low", "ci_high"]], scale).cells)
        if "point632_plus" in summary:
            titles.append(f"{capital(name)}, .632+")
            rows.append(col.scaled(name, summary["point632_plus"], scale).cells)
    columns = [Column(model, own, numeric=True) for model, own in zip(main.order, zip(*rows, strict=True), strict=True)]
    caption = (
        f"Each model's mean {main.evidence.metric.label}{scale.score_unit} under each strategy, with the "
        f"{level(main.alpha)} confidence interval of that strategy's test."
    )
    yield from col.page_wide("strategies", caption, col.words("Strategy", titles), columns, TABLE_WIDTH)


def _formulas(main: Comparison) -> Items:
    label = main.evidence.metric.label
    items = [
        f"A strategy with n iterations gives each model n values: its {label} vector. Take their mean m, and their "
        "standard deviation s, with n − 1 in the denominator.",
        f"The {level(main.alpha)} t interval is m ± c × s / √n. The critical value c is the "
        f"{1 - main.alpha / 2:g} quantile of Student's t distribution with n − 1 degrees of freedom.",
    ]
    if len(main.pairs):
        a, b = top_pair(main)
        several = f"; the verdict above is adjusted for {len(main.pairs)} pairs" if is_adjusted(main) else ""
        items += [
            "The paired t-test takes m and s of the differences between two models' vectors. With t = m / (s / √n), "
            "the difference is significant if t lies outside −c to c.",
            f"Below, it compares {a} with {b}. The p-values are two-sided, and for that pair alone{several}.",
        ]
    items.append("Beside the textbook's results stand those of the test that evalstats uses by default.")
    return Items(items)


def _strategy(comparison: Comparison, main: Comparison, key: str) -> Iterator[Block]:
    evidence, scale = comparison.evidence, _finer(scale_of(main))
    models, size = main.order[:MOST_SIDE_BY_SIDE], len(evidence.values[main.order[0]])
    pair = top_pair(main) if len(main.pairs) else None
    does, overlap = _STRATEGIES[evidence.design.kind]
    unit = ", in percent" if scale.percent and size > 1 else ""
    shown = f", of which the first {HEAD} are shown" if size > LONGEST_VECTOR else ""
    vectors = f"Each {evidence.metric.label} vector has {counted(size, 'value')}{unit}{shown}"
    if size == 1:
        vectors += ", so there is no standard deviation, t interval or paired t-test"
        vectors += ". A holdout with repeats has them" if evidence.design.kind == "holdout" else ""
    yield Paragraph([f"{does} {vectors}."])
    if size > 1:
        items = [f"{model}: {_vector(evidence.values[model], scale)}" for model in models]
        if pair:
            items.append(
                f"{pair[0]} − {pair[1]}: {_vector(evidence.values[pair[0]] - evidence.values[pair[1]], scale)}"
            )
        yield Items(items)
    yield _moments(comparison, models, scale, key)
    steps = list(_worked(comparison, models[0], pair, scale)) if size > 1 else []
    if pair and comparison.test:
        steps.append(_default_test(comparison, *pair, scale))
    if steps:
        yield Items(steps)
    if size > 1 and comparison.test:
        why = (
            f"The textbook method takes the {size:,} iterations to be independent, but {overlap}. "
            f"The default test allows for {comparison.default_method.scope().variability}."
        )
        yield Paragraph([why])


def _moments(comparison: Comparison, models: Sequence[str], scale: Scale, key: str) -> ReportTable:
    summary, confidence = comparison.summary.loc[list(models)], level(comparison.alpha)
    columns = [col.words("Model", models), col.scaled("Mean", summary["mean"], scale)]

    def intervals(title: str, ends: Sequence[tuple[float, float]]) -> Column:
        texts = [scale.interval(low, high) if low <= high else MISSING for low, high in ends]
        return Column(f"{confidence} {title}", [Cell(text, text) for text in texts], numeric=True)

    if summary["sd"].notna().any():
        columns += [
            col.scaled("SD", summary["sd"], scale),
            intervals("t interval", summary[["t_low", "t_high"]].values),
        ]
    if comparison.test:
        default = [comparison.default_method.interval(model, comparison.alpha) for model in models]
        columns.append(intervals("default interval", default))
    caption = f"{capital(comparison.evidence.metric.label)}{scale.score_unit} under {comparison.evidence.design}."
    return ReportTable(key, caption + col.first_of(len(models), len(comparison.order), "model"), columns)


def _worked(comparison: Comparison, model: str, pair: tuple[str, str] | None, scale: Scale) -> Iterator[str]:
    """The t interval of one model and the paired t-test, with the digits that a calculator needs."""
    values, own, fine = comparison.evidence.values, comparison.summary.loc[model], _finer(scale)
    size = len(values[model])
    critical = float(stdtrit(size - 1, 1 - comparison.alpha / 2))
    yield (
        f"The t interval of {model}: {fine.number(own['mean'])} ± {critical:.3f} × {fine.number(own['sd'])} / √{size}, "
        f"or {scale.interval(own['t_low'], own['t_high'])}."
    )
    if pair is None:
        return
    a, b = pair
    differences, found = values[a] - values[b], PairedT(comparison.evidence).difference(a, b)
    mean, sd = float(differences.mean()), float(differences.std(ddof=1))
    if not found.scale > 0:
        yield f"The paired t-test of {a} − {b}: every difference is {scale.number(mean)}, so s = 0 and t is undefined."
        return
    for decimals in count(fine.decimals):
        m, s = (round(value * scale.factor, decimals) for value in (mean, sd))
        if (s and fixed(m / (s / sqrt(size)), 2) == fixed(found.statistic, 2)) or decimals >= MOST_DECIMALS:
            break
    m_text, s_text = fixed(m, decimals), fixed(s, decimals)
    side = "outside" if found.p_value < comparison.alpha else "within"
    yield (
        f"The paired t-test of {a} − {b}: m = {m_text}, s = {s_text}, and "
        f"t = {m_text} / ({s_text} / √{size}) = {fixed(found.statistic, 2)}, "
        f"with {counted(size - 1, 'degree')} of freedom. "
        f"That is {side} ±{critical:.3f}: {_outcome(found, comparison.alpha, scale)}"
    )


def _default_test(comparison: Comparison, a: str, b: str, scale: Scale) -> str:
    method = comparison.default_method
    outcome = _outcome(method.difference(a, b), comparison.alpha, scale)
    return f"The default test of {a} − {b}, which is {method.title}: {outcome}"


def _outcome(found: Estimate, alpha: float, scale: Scale) -> str:
    p_value, bounds = found.p_value, found.bounds(alpha / 2)
    if not p_value >= 0:
        return "the difference cannot be tested."
    return (
        f"{'a' if p_value < alpha else 'no'} significant difference "
        f"({p_is(p_value, alpha)}; {level(alpha)} interval {scale.interval(*bounds)})."
    )


def _vector(values: FloatArray, scale: Scale) -> str:
    if len(values) > LONGEST_VECTOR:
        return f"{_vector(values[:HEAD], scale)}, …"
    return ", ".join(map(scale.number, values))


def _finer(scale: Scale) -> Scale:
    return replace(scale, decimals=scale.decimals + 1)
