"""The parts of a ranking's report, in order."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from evalstats.core.errors import listing
from evalstats.core.numbers import Scale, capital, fixed, level, p_is
from evalstats.inference.pairs import is_adjusted, leading, oriented
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Block, Figure, Heading, Paragraph, ReportTable
from evalstats.reporting.labels import ranking_scale, rope_text
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.datasets import dataset_tables
from evalstats.reporting.sections.findings import notes
from evalstats.reporting.sections.methods import ranking_methods
from evalstats.reporting.sections.provenance import provenance
from evalstats.reporting.sections.ranking_verdict import ranking_verdict
from evalstats.reporting.selection import MOST_CURVES, MOST_IN_A_MATRIX, MOST_PAIRS_LISTED, featured

MOST_GROUP_TEXT = 500  # characters; beyond that the diagram says it better
_PERCENT, _WHOLE = Scale(100, 0, percent=True), Scale(1, 0, percent=False)


def title(ranking: Ranking) -> str:
    return f"Classifier ranking over {len(ranking.scores)} data sets"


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
    yield Figure("critical-difference", _diagram_caption(ranking), "critical_difference", ranking, wide=wide)
    yield _summary_table(ranking)
    groups = [listing(group, len(group)) for group in ranking.groups if len(group) > 1]
    if len(groups) > 1 and sum(map(len, groups)) <= MOST_GROUP_TEXT and ranking.baseline is None:
        yield Paragraph([f"No difference is shown within each of these groups: {'; '.join(groups)}."])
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
    joins = "models with no difference shown"
    if ranking.baseline:
        joins = f"{ranking.baseline} with the models not told from it"
    caption = f"Mean ranks; 1 is best. A bar joins {joins} by {ranking.method.title} at α = {ranking.alpha:g}."
    if ranking.method.uses_critical_difference and not ranking.collection.shares_rows:
        caption += " Models differ if their mean ranks lie further apart than the ruler is long."
    places = [[ranking.order.index(model) for model in group] for group in ranking.groups]
    if any(own[-1] - own[0] >= len(own) for own in places):
        caption += " Dots mark a bar's members, and it is dotted where it passes a model that is not one."
    return caption


def _summary_table(ranking: Ranking) -> ReportTable:
    scale, summary, contenders = ranking_scale(ranking), ranking.summary, ranking.contenders
    columns = [
        *col.model_columns(ranking, contenders),
        col.numbers(
            "Mean rank", summary["mean_rank"], lambda rank: fixed(rank, 2), bold=summary.index.isin(contenders)
        ),
        col.estimates("Mean", summary[["mean", "ci_low", "ci_high"]], scale),
        col.estimates("Place by mean", summary[["rank", "rank_low", "rank_high"]], _WHOLE),
        col.scaled("Median", summary["median"], scale),
    ]
    caption = (
        f"Mean ranks, and {ranking.collection.metric.label}{scale.score_unit} over the data sets. "
        f"The {level(ranking.alpha)} intervals in brackets allow for {ranking.interval_scope}."
    )
    return ReportTable("models", caption, columns, bold_means=col.bold_means(ranking))


def _pairs_table(ranking: Ranking, key: str, pairs: pd.DataFrame) -> ReportTable:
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


def _pairs(ranking: Ranking, wide: bool) -> Iterator[Block]:
    models, closest = ranking.order, leading(ranking).iloc[0]
    a, b = closest["a"], closest["b"]
    yield Heading("Pairs")
    if len(ranking.pairs) > 1:
        caption = (
            f"Each row's model against each column's: its mean advantage{ranking_scale(ranking).gap_unit}, "
            f"wins/ties/losses, and the {'adjusted ' if is_adjusted(ranking) else ''}p-value. "
            f"Bold: a difference shown by {ranking.method.title}."
        ) + col.first_of(MOST_IN_A_MATRIX, len(models), "model")
        yield Figure("matrix", caption, "pair_matrix", ranking, wide=len(models) > 5 or wide)
    yield _pairs_table(ranking, "pairs", featured(ranking))
    caption = f"{a} against {b}, with a mark for each data set. On the diagonal they tie."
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
        f"{confidence} bands. {run} Higher is better."
    ) + col.first_of(MOST_CURVES, len(ranking.order), "model")
    yield Heading("Run by run")
    yield Figure("profile", caption, "performance_profile", ranking)
    column = col.estimates("A wins (%)", pairs[["p_improvement", "improvement_low", "improvement_high"]], _PERCENT)
    caption = (
        "The probability of improvement: how often a run of A beats a run of B on the same data set, where a tie "
        f"counts half. Its {confidence} interval allows for {ranking.share_scope}."
    ) + col.first_of(len(pairs), len(ranking.pairs), "pair", "best model's")
    yield col.pair_table(ranking, "improvement", caption, pairs, [column])
