"""A ranking's answer, in plain words."""

from collections.abc import Iterator
from math import isinf

import pandas as pd

from evalstats.core.errors import counted, listing, some_names
from evalstats.core.numbers import chance, p_is
from evalstats.inference.compare.headline import standing
from evalstats.inference.pairs import is_adjusted, leading
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Verdict
from evalstats.reporting.labels import directed, ranking_scale, rope_text
from evalstats.reporting.sections.findings import verdict_findings
from evalstats.reporting.selection import spoken


def ranking_verdict(ranking: Ranking) -> Verdict:
    collection, pairs = ranking.collection, leading(ranking)
    adjusted = "adjusted " if is_adjusted(ranking) else ""
    lines = [
        f"Against {pair.b}, {pair.a} wins on {counted(pair.wins, 'data set')}, ties on {pair.ties} and loses on "
        f"{pair.losses} ({adjusted}{p_is(pair.p_adjusted, ranking.alpha)})."
        for pair in spoken(ranking).itertuples()
    ]
    if ranking.rope is not None:
        lines += _rope_sentences(ranking)
    # That the data sets are too few for any verdict goes first.
    lines = verdict_findings(ranking) + lines if ranking.datasets_needed else lines + verdict_findings(ranking)
    if len(ranking.order) > 2 and not collection.shares_rows:  # for two models it is only a rough sign test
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
    chi2, p, f, f_p = (ranking.omnibus[key] for key in ("chi2", "p_value", "f", "f_p_value"))
    text = f"Friedman's test of any difference gives χ² = {chi2:.2f}, {p_is(p, ranking.alpha)}"
    if isinf(f):
        return f"{text}; every data set ranks the models alike."
    return f"{text}; Iman and Davenport's, F = {f:.2f}, {p_is(f_p, ranking.alpha)}."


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
