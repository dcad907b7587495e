"""A comparison's report: its parts in order, its verdict, and the figures behind the verdict."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from evalstats.core.numbers import chance, level, p_is
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import headline, pair_sentence, scale_of
from evalstats.inference.pairs import is_adjusted, leading, oriented, with_gains
from evalstats.reporting import selection
from evalstats.reporting.document import Alerts, Block, Figure, Heading, Paragraph, ReportTable, Tone, Verdict
from evalstats.reporting.labels import iteration_noun, rope_text, short_label
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.classes import class_sections, disagreements
from evalstats.reporting.sections.details import fit_times, iterations, parts, scorecard, textbook
from evalstats.reporting.sections.label_sets import label_sections, label_summary
from evalstats.reporting.sections.methods import comparison_methods
from evalstats.reporting.sections.study import notes, provenance, understood

MOST_PARTS = 6
JOINT = "† marks a simultaneous interval, which holds for all pairs at once."


def title(comparison: Comparison) -> str:
    name = comparison.evidence.results.name
    return f"Model comparison: {name}" if name else "Model comparison"


def overview(comparison: Comparison) -> Iterator[Block]:
    """Only what `compare` has computed already, so that printing is quick."""
    yield comparison_verdict(comparison)
    yield from comparison_alerts(comparison)
    yield _summary_table(comparison)
    if selection.is_tested(comparison):
        yield _pairs_table(comparison, "pairs", selection.featured(comparison), with_textbook=True)
        yield from _rope(comparison)
        yield from parts(comparison, brief=True)
        yield from label_summary(comparison.label_tests)
    yield from notes(comparison)


def full(comparison: Comparison) -> Iterator[Block]:
    tested = selection.is_tested(comparison)
    yield comparison_verdict(comparison)
    yield from comparison_alerts(comparison)
    figures = pictures(comparison)
    opening = 2 if len(figures) < 4 else 4  # they stand two abreast
    yield from figures[:opening]
    yield Heading("Scorecard" if len(comparison.scorecard_metrics) > 1 else "Each model")
    yield from scorecard(comparison)
    yield from figures[opening:]
    yield _summary_table(comparison)
    if tested:
        yield Heading("Differences")
        yield _pairs_table(comparison, "pairs", selection.featured(comparison))
        yield from _omnibus(comparison)
        yield from _rope(comparison, with_figure=True)
        yield from parts(comparison)
    yield from class_sections(comparison)
    yield from label_sections(comparison.label_tests)
    yield from iterations(comparison)
    yield from fit_times(comparison)
    yield Heading("Methods")
    yield from comparison_methods(comparison)
    yield from notes(comparison)
    if tested:
        yield from textbook(comparison)
    yield from disagreements(comparison)
    if tested and len(selection.featured(comparison)) < len(comparison.pairs) <= selection.MOST_PAIRS_LISTED:
        yield Heading("All pairs")
        yield _pairs_table(comparison, "all-pairs", oriented(comparison))
    yield from provenance(comparison)


def headline_numbers(comparison: Comparison) -> Iterator[tuple[list[str], str]]:
    scale, best = scale_of(comparison), comparison.order[0]
    yield ["best model"], best
    yield ["best mean"], scale.score(comparison.summary.loc[best, "mean"])
    for model, own in comparison.summary.iterrows():
        for word, column in (("mean", "mean"), ("low", "ci_low"), ("high", "ci_high")):
            yield [word, model], scale.score(own[column])
    # Named in the models' own order, so that a macro keeps its name when the leader changes.
    for pair in comparison.pairs.head(selection.MOST_PAIRS_LISTED).itertuples():
        for word, value in (("difference", pair.difference), ("low", pair.ci_low), ("high", pair.ci_high)):
            yield [word, pair.a, "minus", pair.b], scale.number(value)
        yield ["p", pair.a, "vs", pair.b], p_is(pair.p_adjusted, comparison.alpha)


def _summary_table(comparison: Comparison) -> ReportTable:
    scale, summary = scale_of(comparison), comparison.summary.loc[comparison.order]
    contenders = comparison.contenders if len(summary) > 1 else []
    confidence = level(comparison.alpha)
    titles = {"sd": "SD", "ci_low": f"{confidence} CI low", "ci_high": f"{confidence} CI high"}
    titles |= {"point632": ".632", "point632_plus": ".632+"}
    known = summary.dropna(axis="columns", how="all")
    caption = f"Each model's {comparison.evidence.metric.label}{scale.score_unit}, best first."
    if "sd" in known:
        over = "data set" if comparison.evidence.by_dataset else iteration_noun(comparison.evidence)
        caption += f" SD is the standard deviation over {over}s, not a standard error."
    caption += _picked(comparison)
    columns = [
        *col.model_columns(comparison, contenders),
        col.scaled("Mean", summary["mean"], scale, bold=summary.index.isin(contenders)),
        *(col.scaled(name, known[key], scale) for key, name in titles.items() if key in known),
    ]
    return ReportTable("models", caption, columns, bold_means=col.bold_means(comparison) if contenders else "")


def _picked(comparison: Comparison) -> str:
    best = comparison.order[0]
    low, high = comparison.summary.loc[best, ["picked_low", "picked_high"]]
    if len(comparison.order) < 2 or pd.isna(low):
        return ""
    scale = scale_of(comparison)
    return (
        f" Adjusted for its selection as the best of {len(comparison.order):,}, "
        f"the confidence interval of {best} is {scale.score(low)} to {scale.score(high)}."
    )


def _pairs_table(comparison: Comparison, key: str, pairs: pd.DataFrame, with_textbook: bool = False) -> ReportTable:
    scale, confidence = scale_of(comparison), level(comparison.alpha)
    pairs = with_gains(pairs, comparison.evidence.metric.sign)
    joint, highs = (
        selection.joint_rows(comparison, pairs),
        col.scaled(f"{confidence} CI high", pairs["high"], scale, signed=True),
    )
    marked = [replace(cell, mark="†") if flag else cell for cell, flag in zip(highs.cells, joint, strict=True)]
    columns = [
        col.scaled("Gain", pairs["gain"], scale, signed=True),
        col.scaled(f"{confidence} CI low", pairs["low"], scale, signed=True),
        replace(highs, cells=marked),
    ]
    if "only_a_wrong" in pairs:
        columns += [
            col.counts("Only A wrong", pairs["only_a_wrong"]),
            col.counts("Only B wrong", pairs["only_b_wrong"]),
        ]
    columns += col.verdict_columns(pairs, comparison)
    caption = (
        f"How much better A is than B in {comparison.evidence.metric.label}{scale.gap_unit}, "
        f"by {comparison.method.title}."
    )
    if len(comparison.pairs) > 1:
        caption += " The confidence intervals are not adjusted for the number of pairs."
    if joint.any():
        caption += f" {JOINT}"
    caption += col.first_of(len(pairs), len(comparison.pairs), "pair", "best model's")
    if not with_textbook and comparison.published is not None:
        published = oriented(comparison, comparison.published.assign(better=None)).set_index(["a", "b"])["p_value"]
        p_values = published.loc[list(zip(pairs["a"], pairs["b"], strict=True))]
        columns.append(col.p_values("Published p", p_values, comparison.alpha))
        caption += " The published p is that of the standard test, unadjusted; the verdict does not use it."
    if with_textbook and "p_paired_t" in pairs and comparison.method.textbook_column != "p_paired_t":
        columns.append(col.p_values("Textbook p", pairs["p_paired_t"], comparison.alpha))
        caption += " The textbook paired t-test ignores that iterations share rows, so the verdict does not use it."
    return col.pair_table(comparison, key, caption, pairs, columns)


def _omnibus(comparison: Comparison) -> Iterator[Block]:
    if result := comparison.omnibus:
        outcome = (
            f"Q = {result['q']:.2f} with {result['df']} degrees of freedom, {p_is(result['p_value'], comparison.alpha)}"
        )
        yield Paragraph([f"Cochran's test of whether any of the models differ gives {outcome}."])


def _rope(comparison: Comparison, with_figure: bool = False) -> Iterator[Block]:
    if comparison.rope is None:
        return
    yield col.rope_table(comparison, rope_text(comparison.rope, scale_of(comparison)))
    pair = leading(comparison).iloc[0]
    if with_figure and pair["ci_low"] < pair["ci_high"] and pd.notna(pair["p_equivalent"]):
        caption = (
            f"The posterior of how much better {pair['a']} is than {pair['b']}. "
            "The band is the region of practical equivalence."
        )
        yield Figure("posterior", caption, "posterior", comparison, (pair["a"], pair["b"]))


# The verdict.


def comparison_verdict(comparison: Comparison) -> Verdict:
    lines = []
    if comparison.test and len(comparison.summary) > 2:
        pairs = with_gains(selection.spoken(comparison), comparison.evidence.metric.sign)
        lines = [pair_sentence(comparison, pair) for pair in pairs.itertuples()]
    if comparison.rope is not None:
        lines += _rope_sentences(comparison, comparison.rope)
        if _has_conservative_probabilities(comparison):
            lines.append("These probabilities are conservative: they come from the same test as the verdict.")
    lines += _nowhere_worse(comparison)
    lines += [finding.text for finding in comparison.findings if finding.level == "detail"]
    if comparison.test:
        lines.append(comparison.scope.sentence)
    tone: Tone = "good" if _has_winner(comparison) else "open"
    return Verdict(headline(comparison), lines, tone, understood(comparison.evidence), _answer(comparison))


def comparison_alerts(comparison: Comparison) -> Iterator[Alerts]:
    """Where the leading model is worse comes first."""
    findings = [finding for finding in comparison.findings if finding.level in ("warning", "assumption")]
    if findings:
        findings.sort(key=lambda finding: finding.level != "warning")
        yield Alerts("Before you rely on this", [finding.text for finding in findings])


def _answer(comparison: Comparison) -> str:
    if comparison.test is None or comparison.pairs["p_value"].isna().all():
        return ""
    label = short_label(comparison.evidence.metric)
    if not _has_winner(comparison):
        return f"No clear winner by {label}"
    reservation = ", but not everywhere" if any(each.level == "warning" for each in comparison.findings) else ""
    if any(finding.code.startswith("below_treat") for finding in comparison.findings):
        reservation = ", but worse than using no model"
    return f"Winner by {label}: {comparison.order[0]}{reservation}"


def _has_winner(comparison: Comparison) -> bool:
    """Whether the best model is significantly better than every other, and is not practically equivalent to any."""
    best, pairs = comparison.order[0], comparison.pairs
    if pairs.empty or comparison.contenders != [best]:
        return False
    own = pairs[(pairs["a"] == best) | (pairs["b"] == best)]
    return bool((own["better"] == best).all() and not ("equivalent" in own and own["equivalent"].any()))


def _has_conservative_probabilities(comparison: Comparison) -> bool:
    """The default tests of predictions allow for hard cases. The tests of bare scores cannot."""
    by_default = comparison.method is comparison.default_method
    has_any = bool(comparison.pairs["p_equivalent"].notna().any())
    return has_any and by_default and comparison.evidence.predictions is not None


def _nowhere_worse(comparison: Comparison) -> Iterator[str]:
    """No significant difference does not establish equivalence, so the model's worst part is named."""
    for _, noun, table in selection.part_tables(comparison):
        a, b = selection.top_pair(comparison)
        parts = selection.worst_first(comparison, table, (a, b))
        tested = parts.dropna(subset="p_value")
        if tested.empty and noun != "group":
            yield f"No {noun} has enough data for a test of its own."
        if a != comparison.order[0] or tested.empty or (parts["better"] == b).any():
            continue
        count = f"{len(tested):,}" if len(tested) == len(parts) else f"{len(tested):,} of {len(parts):,} could be"
        sentence, worst = f"{a} is not significantly worse than {b} in any {noun} ({count} tested).", tested.iloc[0]
        if worst["gain"] < 0:
            gap = scale_of(comparison).showing(worst["gain"]).gap(-worst["gain"])
            sentence += f" It trails most on {worst['name']}, by {gap}."
        yield sentence


def _rope_sentences(comparison: Comparison, width: float) -> Iterator[str]:
    rope = rope_text(width, scale_of(comparison))
    for place, pair in enumerate(selection.spoken(comparison).itertuples()):
        ahead, within, behind = map(chance, (pair.p_a_better, pair.p_equivalent, pair.p_b_better))
        if pair.equivalent:  # the verdict has said so
            yield f"The probability that {pair.a} and {pair.b} are within {rope} is {within}."
        elif place == 0 and pd.isna(pair.p_equivalent) and pd.notna(pair.p_value):
            yield f"Identical scores cannot show whether {pair.a} and {pair.b} are within {rope}."
        elif place == 0 and pd.notna(pair.p_equivalent):
            yield (
                f"The probability that {pair.a} is better than {pair.b} by more than {rope} is {ahead}; "
                f"that they are within {rope}, {within}; that it is worse by more, {behind}."
            )


# The figures behind the verdict.


def pictures(comparison: Comparison) -> list[Figure]:
    """The figures of the verdict, the most telling first."""
    figures = []
    if selection.is_tested(comparison):
        parts = [_parts_figure(comparison, *each) for each in selection.part_tables(comparison)]
        # A figure of the parts starts with the top pair's difference, and two models have no other.
        figures = parts if parts and len(comparison.pairs) == 1 else [_differences_figure(comparison), *parts]
        if comparison.over_time is not None:
            figures.append(_over_time_figure(comparison))
    return [*figures, _scores_figure(comparison)]


def _figure(comparison: Comparison, key: str, caption: str, **options: object) -> Figure:
    wide = selection.has_long_names(comparison)
    return Figure(key, caption, key.replace("-", "_"), comparison, options=options, wide=wide, small=not wide)


def _differences_figure(comparison: Comparison) -> Figure:
    shown = leading(comparison).head(selection.figure_rows(comparison))
    caption = f"Differences with {level(comparison.alpha)} confidence intervals. A filled mark is significant"
    caption += ", after adjusting for the number of pairs." if is_adjusted(comparison) else "."
    if selection.joint_rows(comparison, with_gains(shown, comparison.evidence.metric.sign)).any():
        caption += f" {JOINT}"
    if comparison.rope:
        caption += " The band is the region of practical equivalence."
    caption += col.first_of(len(shown), len(leading(comparison)), "pair", "first")
    return _figure(comparison, "differences", caption, all_pairs=False)


def _parts_figure(comparison: Comparison, key: str, noun: str, table: pd.DataFrame) -> Figure:
    own, caption = selection.worst_first(comparison, table, selection.top_pair(comparison)), f"By {noun}, worst first"
    if own["p_value"].notna().any():
        caption += (
            f", with {level(comparison.alpha)} confidence intervals that hold for all {noun}s at once. "
            "A triangle is significantly worse, and a filled circle significantly better."
        )
    else:
        caption += f". One {noun} alone has too little data for an interval."
    caption += col.first_of(MOST_PARTS, len(own), noun, "worst")
    return _figure(comparison, key, caption, most=MOST_PARTS)


def _over_time_figure(comparison: Comparison) -> Figure:
    caption = "The difference in each period, without a test. The dashed line is the difference over all periods"
    if pd.notna(leading(comparison)["ci_low"].iloc[0]):
        caption += f", and the band its {level(comparison.alpha)} confidence interval"
    return _figure(comparison, "over-time", f"{caption}.")


def _scores_figure(comparison: Comparison) -> Figure:
    evidence = comparison.evidence
    caption = f"Each model's {evidence.metric.label}"
    caption += f", with its {level(comparison.alpha)} confidence interval." if comparison.test else "."
    if selection.has_iterations(evidence):
        which = (
            f"{selection.MOST_DOTS} quantiles of the"
            if max(map(len, evidence.values.values())) > selection.MOST_DOTS
            else "the single"
        )
        caption += f" Dots are {which} {iteration_noun(evidence)}s."
    if (majority := comparison.majority_score) is not None:
        caption += f" Always answering the majority class scores {scale_of(comparison).score(majority)}."
    caption += col.first_of(selection.figure_rows(comparison), len(evidence.models), "model")
    return _figure(comparison, "scores", caption)
