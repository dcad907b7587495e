"""The parts of a ranking's report, in order."""

from collections.abc import Iterator
from dataclasses import replace
from math import isinf

import pandas as pd

from evalstats.core.errors import counted, listing, some_names
from evalstats.core.numbers import capital, fixed, p_is
from evalstats.inference.headline import standing
from evalstats.inference.pairs import is_adjusted, leading, oriented
from evalstats.inference.ranking import Ranking
from evalstats.reporting.document import Block, Column, Figure, Heading, Items, Paragraph, Table, Verdict
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.closing import notes, provenance
from evalstats.reporting.sections.methods import ranking_methods
from evalstats.reporting.sections.verdict import directed, rope_sentences, rope_text, verdict_findings
from evalstats.reporting.selection import MOST_IN_A_MATRIX, MOST_PAIRS_LISTED, featured, ranking_scale, spoken, top_pair

MOST_GROUP_TEXT = 500  # characters; beyond that the diagram says it better


def title(ranking: Ranking) -> str:
    return f"Classifier ranking over {len(ranking.scores)} data sets"


def overview(ranking: Ranking) -> Iterator[Block]:
    yield _verdict(ranking)
    yield _summary_table(ranking)
    yield _pairs_table(ranking, "pairs", featured(ranking))
    if ranking.rope is not None:
        yield col.rope_table(ranking, rope_text(ranking.rope, ranking_scale(ranking)))
    yield from notes(ranking)


def full(ranking: Ranking) -> Iterator[Block]:
    models, closest = ranking.order, top_pair(ranking)
    yield _verdict(ranking)
    yield Heading("Ranks")
    wide = len(models) > 8 or max(map(len, models)) > 11
    yield Figure("critical-difference", _diagram_caption(ranking), "critical_difference", ranking, wide=wide)
    yield _summary_table(ranking)
    groups = [listing(group, len(group)) for group in ranking.groups if len(group) > 1]
    if 0 < sum(map(len, groups)) <= MOST_GROUP_TEXT and ranking.baseline is None:
        yield Paragraph(["No difference is shown within each of these groups:"])
        yield Items(groups)
    yield Heading("Pairs")
    if len(ranking.pairs) > 1:
        caption = (
            f"Each row's model against each column's: its mean advantage{ranking_scale(ranking).gap_unit}, "
            "wins/ties/losses, and the adjusted p-value. Bold type is a difference that the test shows."
        ) + col.first_of(MOST_IN_A_MATRIX, len(models), "model")
        yield Figure("matrix", caption, "pair_matrix", ranking, wide=len(models) > 4 or wide)
    yield _pairs_table(ranking, "pairs", featured(ranking))
    caption = f"{closest[0]} against {closest[1]}, with a mark for each data set. On the diagonal they tie."
    yield Figure("scatter", caption, "pair_scatter", ranking, closest)
    if ranking.rope is not None:
        yield col.rope_table(ranking, rope_text(ranking.rope, ranking_scale(ranking)))
        caption = f"Posterior samples for {closest[0]} and {closest[1]}. Each counts for its nearest corner."
        yield Figure("simplex", caption, "simplex", ranking, closest)
    yield Heading("Each data set")
    yield from _dataset_tables(ranking)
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
    yield ["friedman p"], p_is(ranking.omnibus["p_value"], ranking.alpha)
    yield ["critical difference"], fixed(ranking.critical_difference, 2)
    for model, own in ranking.summary.iterrows():
        yield ["mean rank", model], fixed(own["mean_rank"], 2)
        yield ["mean", model], scale.score(own["mean"])
    for pair in ranking.pairs.head(MOST_PAIRS_LISTED).itertuples():
        yield ["difference", pair.a, "minus", pair.b], scale.number(pair.difference)
        yield ["record", pair.a, "vs", pair.b], f"{pair.wins}/{pair.ties}/{pair.losses}"
        yield ["p", pair.a, "vs", pair.b], p_is(pair.p_adjusted, ranking.alpha)


def _verdict(ranking: Ranking) -> Verdict:
    collection, pairs = ranking.collection, leading(ranking)
    adjusted = "adjusted " if is_adjusted(ranking) else ""
    lines = verdict_findings(ranking)
    lines += [
        f"Against {pair.b}, {pair.a} wins on {counted(pair.wins, 'data set')}, ties on {pair.ties} and loses on "
        f"{pair.losses} ({adjusted}{p_is(pair.p_adjusted, ranking.alpha)})."
        for pair in spoken(ranking).itertuples()
    ]
    if ranking.rope is not None:
        lines += rope_sentences(ranking, ranking_scale(ranking))
    if len(ranking.order) > 2:  # for two models it is only a rough sign test
        lines.append(_omnibus_sentence(ranking))
    understood = (
        f"Input: {collection.source.layout}, {len(ranking.scores)} data sets. "
        f"Models: {some_names(list(ranking.scores.columns))}. "
        f"Metric: {directed(collection.metric)}."
    )
    if collection.designs:
        understood += f" Design: {listing(collection.designs, 3, 'or')}."
    if left_out := collection.left_out:
        understood += f" Left out, as not all models have them: {listing(left_out, len(left_out))}."
    best, second = ranking.summary["mean_rank"].iloc[:2]
    headline = standing(ranking, f"the {'joint ' if best == second else ''}best mean rank ({best:.2f})")
    return Verdict(headline, lines, "good" if pairs["better"].notna().any() else "open", understood)


def _omnibus_sentence(ranking: Ranking) -> str:
    chi2, p, f, f_p = ranking.omnibus.values()
    text = f"Friedman's test of any difference gives χ² = {chi2:.2f}, {p_is(p, ranking.alpha)}"
    if isinf(f):
        return f"{text}; every data set ranks the models alike."
    return f"{text}; Iman and Davenport's, F = {f:.2f}, {p_is(f_p, ranking.alpha)}."


def _diagram_caption(ranking: Ranking) -> str:
    joins = (
        f"{ranking.baseline} with the models not told from it"
        if ranking.baseline
        else "models with no difference shown"
    )
    return (
        f"Mean ranks; 1 is best. A bar joins {joins} by {ranking.method.title} at α = {ranking.alpha:g}. "
        "Dots mark a bar's members, and it is dotted where it passes a model that is not one."
    )


def _summary_table(ranking: Ranking) -> Table:
    scale, summary, contenders = ranking_scale(ranking), ranking.summary, ranking.contenders
    columns = [
        *col.model_columns(ranking, contenders),
        col.numbers(
            "Mean rank", summary["mean_rank"], lambda rank: fixed(rank, 2), bold=summary.index.isin(contenders)
        ),
        *(col.scaled(capital(key), summary[key], scale) for key in ("mean", "median")),
    ]
    caption = f"Mean ranks, and {ranking.collection.metric.label}{scale.score_unit} over the data sets."
    return Table("models", caption, columns, bold_means=col.bold_means(ranking))


def _pairs_table(ranking: Ranking, key: str, pairs: pd.DataFrame) -> Table:
    scale = ranking_scale(ranking)
    columns = [
        col.scaled("Advantage", ranking.collection.metric.sign * pairs["difference"], scale, signed=True),
        *(col.counts(capital(outcome), pairs[outcome]) for outcome in ("wins", "ties", "losses")),
        *col.verdict_columns(pairs, ranking),
    ]
    caption = (
        f"How much better A is than B on average in {ranking.collection.metric.label}{scale.gap_unit}, "
        f"the data sets that A wins, ties and loses, and {ranking.method.title}."
    )
    caption += col.first_of(len(pairs), len(ranking.pairs), "pair", "best model's")
    return col.pair_table(ranking, key, caption, pairs, columns)


def _dataset_tables(ranking: Ranking) -> Iterator[Table]:
    scale, scores, marks = ranking_scale(ranking), ranking.scores, ranking.marks
    best = ranking.ranks.eq(ranking.ranks.min(axis=1), axis=0)
    columns = []
    for model in sorted(ranking.order, key=lambda model: model != ranking.baseline):
        column = col.scaled(model, scores[model], scale, bold=best[model])
        if marks is not None and model in marks:
            signs = marks[model].map({1: "○", -1: "●"}).fillna("")
            column = Column(
                model, [replace(cell, mark=sign) for cell, sign in zip(column.cells, signs, strict=True)], True
            )
        columns.append(column)
    caption = f"Mean {ranking.collection.metric.label}{scale.score_unit} on each data set."
    caption += " Bold: the best there, without a test."
    if marks is not None:
        caption += (
            f" ○ and ●: better and worse than {ranking.baseline} on that data set, by "
            f"{listing(ranking.mark_tests, last='or')} at α = {ranking.alpha:g}, unadjusted."
        )
    return col.page_wide("datasets", caption, col.words("Data set", scores.index), columns)
