"""A ranking's tables with a row for each data set."""

from collections.abc import Iterator

import pandas as pd

from evalstats.core.errors import listing
from evalstats.core.numbers import capital
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Cell, Column, ReportTable
from evalstats.reporting.labels import ranking_scale
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.study import seeds_of_ranking

_MARKS = {1: "○", -1: "●"}


def dataset_tables(ranking: Ranking) -> Iterator[ReportTable]:
    names = col.words("Data set", ranking.scores.index)
    if facts := _fact_columns(ranking.datasets):
        yield ReportTable("data", "The data sets.", [names, *facts])
    models = sorted(ranking.order, key=lambda model: model != ranking.baseline)
    yield from col.page_wide("datasets", _caption(ranking), names, [_scores(ranking, model) for model in models])


def _fact_columns(facts: pd.DataFrame) -> list[Column]:
    """A design or number of seeds that all data sets share is left to the text."""
    columns = [col.counts(capital(key), facts[key]) for key in ("rows", "features", "classes") if facts[key].count()]
    if facts["seeds"].nunique(dropna=False) > 1:
        columns.append(col.counts("Seeds", facts["seeds"]))
    if facts["design"].nunique(dropna=False) > 1:
        columns.append(col.words("Design", facts["design"]))
    return columns


def _scores(ranking: Ranking, model: str) -> Column:
    scale, marks = ranking_scale(ranking), ranking.marks
    best = ranking.ranks[model] == ranking.ranks.min(axis=1)
    signs = marks[model] if marks is not None and model in marks else [0] * len(best)
    cells = []
    for mean, spread, bold, sign in zip(ranking.scores[model], ranking.spread[model], best, signs, strict=True):
        after = "" if pd.isna(spread) else f" ± {scale.number(spread)}"
        cells.append(Cell(scale.number(mean) + after, mean * scale.factor, bold, _MARKS.get(sign, ""), after))
    return Column(model, cells, numeric=True)


def _caption(ranking: Ranking) -> str:
    caption = f"{capital(ranking.collection.metric.label)}{ranking_scale(ranking).score_unit} on each data set"
    if ranking.spread.notna().to_numpy().any():
        over = seeds_of_ranking(ranking) if ranking.datasets["seeds"].notna().all() else "its splits"
        caption += f": the mean ± the standard deviation over {over}"
    caption += ". Bold: the best there, without a test."
    if ranking.marks is not None:
        caption += (
            f" ○ and ●: better and worse than {ranking.baseline} on that data set, by "
            f"{listing(ranking.mark_tests, last='or')} at α = {ranking.alpha:g}, unadjusted."
        )
    return caption
