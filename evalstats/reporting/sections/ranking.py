"""A ranking's report: its parts in order, its verdict, and its tables by data set."""

from collections.abc import Iterator
from dataclasses import replace
from math import isinf
from typing import Any

import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.numbers import MISSING, Scale, capital, chance, fixed, level, p_is
from evalstats.inference.compare.headline import adjusted_p, standing
from evalstats.inference.pairs import is_adjusted, leading, oriented
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Block, Cell, Column, Figure, Heading, Paragraph, ReportTable, Verdict
from evalstats.reporting.labels import directed, ranking_scale, rope_text
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.methods import ranking_methods
from evalstats.reporting.sections.study import input_line, notes, provenance, seeds_of_ranking, verdict_findings
from evalstats.reporting.selection import (
    MOST_CURVES,
    MOST_IN_A_MATRIX,
    MOST_MODELS_RANKED,
    MOST_PAIRS_LISTED,
    featured,
    spoken,
)
from evalstats.stats.ties import tied_differences

MOST_GROUP_TEXT = 500  # characters; beyond that the diagram says it better
_PERCENT, _WHOLE = Scale(100, 0, percent=True), Scale(1, 0, percent=False)
_MARKS = {1: "○", -1: "●"}


def title(ranking: Ranking) -> str:
    return f"Model ranking over {len(ranking.scores)} data sets"


def overview(ranking: Ranking) -> Iterator[Block]:
    yield ranking_verdict(ranking)
    yield _summary_table(ranking)
    yield _pairs_table(ranking, "pairs", featured(ranking))
    if ranking.rope is not None:
        yield _rope_table(ranking)
    yield from notes(ranking)


def full(ranking: Ranking) -> Iterator[Block]:
    models = ranking.order
    yield ranking_verdict(ranking)
    yield Heading("Ranks")
    wide = len(models) > 8 or max(map(len, models)) > 11
    is_drawn = len(models) <= MOST_MODELS_RANKED
    if is_drawn:
        yield Figure("critical-difference", _diagram_caption(ranking), "critical_difference", ranking, wide=wide)
    yield _summary_table(ranking)
    groups = [listing(group, len(group)) for group in (ranking.groups if is_drawn else []) if len(group) > 1]
    if len(groups) > 1 and sum(map(len, groups)) <= MOST_GROUP_TEXT and ranking.baseline is None:
        yield Paragraph([f"There is no significant difference within any of these groups: {'; '.join(groups)}."])
    yield from _pairs(ranking, wide)
    yield from _run_by_run(ranking)
    yield Heading("Each data set")
    yield from dataset_tables(ranking)
    yield Heading("Methods")
    yield from ranking_methods(ranking)
    yield from notes(ranking)
    yield from provenance(ranking)
    if len(featured(ranking)) < len(ranking.pairs) <= MOST_PAIRS_LISTED:
        yield Heading("All pairs")
        yield _pairs_table(ranking, "all-pairs", oriented(ranking))


def headline_numbers(ranking: Ranking) -> Iterator[tuple[list[str], str]]:
    scale = ranking_scale(ranking)
    yield ["best model"], ranking.order[0]
    yield ["best mean rank"], fixed(ranking.summary["mean_rank"].iloc[0], 2)
    yield ["datasets"], str(len(ranking.scores))
    yield ["friedman"], fixed(ranking.omnibus["chi2"], 2)
    if not ranking.collection.shares_rows:
        yield ["friedman p"], p_is(ranking.omnibus["p_value"], ranking.alpha)
    yield ["critical difference"], fixed(ranking.critical_difference, 2)
    for model, own in ranking.summary.iterrows():
        yield ["mean rank", model], fixed(own["mean_rank"], 2)
        for word, column in (("mean", "mean"), ("low", "ci_low"), ("high", "ci_high")):
            yield [word, model], scale.score(own[column])
    for pair in ranking.pairs.head(MOST_PAIRS_LISTED).itertuples():
        yield ["difference", pair.a, "minus", pair.b], scale.number(pair.difference)
        yield ["record", pair.a, "vs", pair.b], f"{pair.wins}/{pair.ties}/{pair.losses}"
        yield ["p", pair.a, "vs", pair.b], p_is(pair.p_adjusted, ranking.alpha)


def _diagram_caption(ranking: Ranking) -> str:
    joins = "models with no significant difference"
    if ranking.baseline:
        joins = f"{ranking.baseline} with the models that do not differ significantly from it"
    caption = f"Mean ranks{_basis(ranking)}; 1 is best. "
    caption += f"A bar joins {joins} by {ranking.method.title} at α = {ranking.alpha:g}."
    if ranking.method.uses_critical_difference and not ranking.collection.shares_rows:
        caption += " Models differ if their mean ranks lie further apart than the ruler is long."
    places = [[ranking.order.index(model) for model in group] for group in ranking.groups]
    if any(own[-1] - own[0] >= len(own) for own in places):
        caption += " Dots mark a bar's members, and it is dotted where it passes a model that is not one."
    return caption


def _summary_table(ranking: Ranking) -> ReportTable:
    scale, summary, contenders = ranking_scale(ranking), ranking.summary.head(MOST_MODELS_RANKED), ranking.contenders
    columns = [
        *col.model_columns(ranking, contenders, len(summary)),
        col.numbers(
            "Mean rank", summary["mean_rank"], lambda rank: fixed(rank, 2), bold=summary.index.isin(contenders)
        ),
        col.estimates("Mean", summary[["mean", "ci_low", "ci_high"]], scale),
        col.estimates("Rank by mean", summary[["rank", "rank_low", "rank_high"]], _WHOLE),
        col.scaled("Median", summary["median"], scale),
    ]
    caption = (
        f"Mean ranks, and {ranking.collection.metric.label}{scale.score_unit}"
        f"{_basis(ranking) or ' over the data sets'}. "
        f"The {level(ranking.alpha)} confidence intervals in brackets allow for {ranking.interval_scope}. "
        f"Those of the rank by mean come from {'tests' if ranking.collection.mean_test else 't-tests'} of the means, "
        "so they can disagree with the verdict."
    ) + col.first_of(len(summary), len(ranking.order), "model")
    return ReportTable("models", caption, columns, bold_means=col.bold_means(ranking))


def _pairs_table(ranking: Ranking, key: str, pairs: pd.DataFrame) -> ReportTable:
    scale = ranking_scale(ranking)
    columns = [
        col.scaled("Gain", ranking.collection.metric.sign * pairs["difference"], scale, signed=True),
        *(col.counts(capital(outcome), pairs[outcome]) for outcome in ("wins", "ties", "losses")),
        *col.verdict_columns(pairs, ranking),
    ]
    caption = (
        f"How much better A is than B on average in {ranking.collection.metric.label}{scale.gap_unit}, "
        f"the data sets that A wins, ties and loses, and {ranking.method.title}."
    )
    caption += col.first_of(len(pairs), len(ranking.pairs), "pair", "best model's")
    return col.pair_table(ranking, key, caption, pairs, columns)


def _pairs(ranking: Ranking, wide: bool) -> Iterator[Block]:
    models, closest = ranking.order, leading(ranking).iloc[0]
    a, b = closest["a"], closest["b"]
    yield Heading("Pairs")
    if len(ranking.pairs) > 1:
        caption = (
            f"Each row's model against each column's: its mean gain{ranking_scale(ranking).gap_unit}, "
            f"wins/ties/losses, and the {'adjusted ' if is_adjusted(ranking) else ''}p-value. "
            f"Bold: a significant difference by {ranking.method.title}."
        ) + col.first_of(MOST_IN_A_MATRIX, len(models), "model")
        yield Figure("matrix", caption, "pair_matrix", ranking, wide=len(models) > 5 or wide)
    yield _pairs_table(ranking, "pairs", featured(ranking))
    caption = f"{a} against {b}, with a mark for each data set where both have a score. On the diagonal they tie."
    yield Figure("scatter", caption, "pair_scatter", ranking, (a, b))
    if ranking.rope is None:
        return
    yield _rope_table(ranking)
    if pd.notna(closest["p_equivalent"]):
        caption = (
            f"Posterior samples for {a} and {b}. Each gives the chances of the three outcomes on a new data set. "
            "A corner's label is the share of samples in which its outcome is the likeliest."
        )
        yield Figure("simplex", caption, "simplex", ranking, (a, b))


def _rope_table(ranking: Ranking) -> ReportTable:
    assert ranking.rope is not None
    table = col.rope_table(ranking, rope_text(ranking.rope, ranking_scale(ranking)))
    meaning = "Each is the probability that its outcome is the likeliest on a new data set (Bayesian signed-rank test)."
    return replace(table, description=f"{table.description} {meaning}")


def _run_by_run(ranking: Ranking) -> Iterator[Block]:
    pairs, confidence = featured(ranking), level(ranking.alpha)
    seeded = ranking.datasets["seeds"].notna().all()
    run = "A run is one seed on one data set." if seeded else "A run is the mean on one data set."
    better = "above" if ranking.collection.metric.higher_is_better else "below"
    caption = (
        f"The performance profile: the share of each model's runs that score {better} each value, with pointwise "
        f"{confidence} confidence bands. {run} Higher is better."
    ) + col.first_of(MOST_CURVES, len(ranking.order), "model")
    yield Heading("Run by run")
    yield Figure("profile", caption, "performance_profile", ranking)
    column = col.estimates("A wins (%)", pairs[["p_improvement", "improvement_low", "improvement_high"]], _PERCENT)
    caption = (
        "The probability of improvement: how often a run of A beats a run of B on the same data set, where a tie "
        f"counts half. Its {confidence} confidence interval allows for {ranking.share_scope}."
    ) + col.first_of(len(pairs), len(ranking.pairs), "pair", "best model's")
    yield col.pair_table(ranking, "improvement", caption, pairs, [column])


# The verdict.


def ranking_verdict(ranking: Ranking) -> Verdict:
    collection, pairs = ranking.collection, leading(ranking)
    lines = [_pair_sentence(ranking, pair) for pair in spoken(ranking).itertuples()]
    if ranking.rope is not None:
        lines += _rope_sentences(ranking)
    # That the data sets are too few for any verdict goes first.
    lines = verdict_findings(ranking) + lines if ranking.datasets_needed else lines + verdict_findings(ranking)
    if len(ranking.order) > 2 and not collection.shares_rows:  # for two models it is only a rough sign test
        lines.append(_omnibus_sentence(ranking))
    data, designs = [collection.source.layout, f"{len(ranking.scores)} data sets"], listing(collection.designs, 3, "or")
    understood = input_line(data, list(ranking.scores.columns), directed(collection.metric), designs)
    best, second = ranking.summary["mean_rank"].iloc[:2]
    headline = standing(
        ranking, f"the {'joint ' if best == second else ''}best mean rank ({best:.2f}{_basis(ranking)})"
    )
    return Verdict(headline, lines, "good" if pairs["better"].notna().any() else "open", understood)


def _basis(ranking: Ranking) -> str:
    """What means and mean ranks rest on, where that is not every data set."""
    ranked, datasets = len(ranking.ranked_on), len(ranking.scores)
    return f" on {ranked} of {datasets} data sets" if ranked < datasets else ""


def _pair_sentence(ranking: Ranking, pair: Any) -> str:
    tied = f", tied on {pair.ties}" if pair.ties else ""
    facts = [adjusted_p(ranking, pair.p_adjusted, ranking.alpha)]
    if pd.notna(pair.difference):
        gain = ranking_scale(ranking).gap(ranking.collection.metric.sign * pair.difference)
        facts.insert(0, f"mean gain {gain}")
    record = f"{counted(pair.wins, 'data set')}{tied} and lost on {pair.losses}"
    if pair.wins > 1 and not (pair.ties or pair.losses):
        record = f"all {pair.wins} data sets"
    return f"{pair.a} beat {pair.b} on {record} ({', '.join(facts)})."


def _omnibus_sentence(ranking: Ranking) -> str:
    chi2, p, f, f_p = (ranking.omnibus[key] for key in ("chi2", "p_value", "f", "f_p_value"))
    text = f"Friedman's test of any difference{_basis(ranking)} gives χ² = {chi2:.2f}, {p_is(p, ranking.alpha)}"
    if isinf(f):
        return f"{text}; every data set ranks the models alike."
    return f"{text}; Iman and Davenport's test gives F = {f:.2f}, {p_is(f_p, ranking.alpha)}."


def _rope_sentences(ranking: Ranking) -> Iterator[str]:
    """The test's probabilities are of which outcome is likeliest, so they run much higher than an outcome's own."""
    assert ranking.rope is not None
    rope = rope_text(ranking.rope, ranking_scale(ranking))
    for place, pair in enumerate(spoken(ranking).itertuples()):
        ahead, within, behind = map(chance, (pair.p_a_better, pair.p_equivalent, pair.p_b_better))
        if pair.equivalent:
            yield (
                f"{pair.a} and {pair.b} are practically equivalent: with probability {within}, the likeliest outcome "
                f"on a new data set is a difference within {rope}."
            )
        elif place == 0 and pd.isna(pair.p_equivalent):
            yield f"Identical scores cannot show whether {pair.a} and {pair.b} are within {rope}."
        elif place == 0:
            yield (
                f"The probability that the likeliest outcome on a new data set is a lead of {pair.a} over {pair.b} "
                f"by more than {rope} is {ahead}; that it is a smaller gap, {within}; "
                f"such a lead of {pair.b}, {behind}."
            )


# The tables with a row for each data set.


def dataset_tables(ranking: Ranking) -> Iterator[ReportTable]:
    names = col.words("Data set", ranking.scores.index)
    if facts := _fact_columns(ranking.datasets):
        yield ReportTable("data", "The data sets.", [names, *facts])
    models = sorted(ranking.order, key=lambda model: model != ranking.baseline)
    columns = [_score_column(ranking, model) for model in models[:MOST_MODELS_RANKED]]
    caption = _scores_caption(ranking) + col.first_of(len(columns), len(models), "model")
    yield from col.page_wide("datasets", caption, names, columns)


def _fact_columns(facts: pd.DataFrame) -> list[Column]:
    """A design or number of seeds that all data sets share is left to the text."""
    columns = [col.counts(capital(key), facts[key]) for key in ("rows", "features", "classes") if facts[key].count()]
    if facts["seeds"].nunique(dropna=False) > 1:
        columns.append(col.counts("Seeds", facts["seeds"]))
    if facts["design"].nunique(dropna=False) > 1:
        columns.append(col.words("Design", facts["design"]))
    return columns


def _score_column(ranking: Ranking, model: str) -> Column:
    scale, marks, merits = ranking_scale(ranking), ranking.marks, ranking.collection.metric.sign * ranking.scores
    best = tied_differences(merits[model].to_numpy(), merits.max(axis=1).to_numpy()) == 0
    signs = marks[model] if marks is not None and model in marks else [0] * len(best)
    cells = []
    own = ranking.scores[model], ranking.spread[model], ranking.failures[model]
    for mean, spread, failure, bold, sign in zip(*own, best, signs, strict=True):
        if pd.isna(mean):
            cells.append(Cell(failure or MISSING))
            continue
        after = "" if pd.isna(spread) else f" ± {scale.number(spread)}"
        cells.append(Cell(scale.number(mean) + after, mean * scale.factor, bold, _MARKS.get(sign, ""), after))
    return Column(model, cells, numeric=True)


def _scores_caption(ranking: Ranking) -> str:
    caption = f"{capital(ranking.collection.metric.label)}{ranking_scale(ranking).score_unit} on each data set"
    if ranking.spread.notna().to_numpy().any():
        over = seeds_of_ranking(ranking) if ranking.datasets["seeds"].notna().all() else "its splits"
        caption += f": the mean ± the standard deviation over {over}"
    caption += ". Bold: the best there, without a test."
    if ranking.gaps.to_numpy().any():
        caption += " A dash: not run."
    if ranking.marks is not None:
        caption += (
            f" ○ and ●: better and worse than {ranking.baseline} on that data set, by "
            f"{listing(ranking.mark_tests, last='or')} at α = {ranking.alpha:g}, unadjusted."
        )
    return caption
