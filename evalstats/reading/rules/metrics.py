"""Which metric a column of scores is: its name, its direction, its range and its scale."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import WEKA_NAMES, plain_name, recognise
from evalstats.core.spelling import folded
from evalstats.reading.exports.export import Export
from evalstats.reading.names import PARTS, SPREADS, metric_in, names_training, names_value, preferring, split_metric
from evalstats.reading.tables.text import words

UNNAMED = "score"  # the metric of a source that does not say what it measures
_CHECKPOINT = re.compile(r"^(best|final|last|mean|avg|cv)[\W_]+", re.IGNORECASE)


def matching_metrics(names: Sequence[str], metric: str) -> list[str]:
    """The names that mean this metric: the same one, a synonym, or one that has it as a part, as cv_accuracy does."""

    def synonym(name: str) -> str:
        return WEKA_NAMES.get(plain_name(name), plain_name(name))

    held_out = [name for name in names if not names_training(name) and SPREADS.isdisjoint(words(name))]
    found = [name for name in names if name == metric] or [name for name in names if folded(name) == folded(metric)]
    found = found or [name for name in held_out if synonym(name) == synonym(metric)]
    found = found or [name for name in held_out if synonym(split_metric(name)[1]) == synonym(metric)]
    tested = [name for name in found if "test" in map(PARTS.get, words(name))]
    return tested if len(found) > 1 and len(tested) == 1 else found


def choose_metric(names: Sequence[str], metric: str | None) -> str:
    """The name that `metric` picks, or that of the scores which it names. Without it, the only one there is."""
    unnamed = [name for name in names if not metric_in(name) and not names_training(name)]
    if metric is None:
        found = held_out_metrics(names)
    else:
        values = [name for name in unnamed if names_value(name) or names_value(plain_name(name))]
        found = matching_metrics(names, metric) or values or (unnamed if len(names) == 1 else [])
    if len(found) == 1:
        return found[0]
    if not found:
        error = unknown("metric", metric, names)
        offers = [{"columns": {"value": name}} if name in unnamed else {"metric": name} for name in names[:3]]
        raise EvalstatsError(error.message, code=error.code, offers=offers)
    message = f"The scores hold several metrics: {listing(found)}. Choose one with metric= (--metric)."
    raise EvalstatsError(message, code="ambiguous_metric", offers=[{"metric": name} for name in found[:3]])


def held_out_metrics(names: Sequence[str]) -> list[str]:
    return preferring(names, lambda name: not names_training(name))


def identify(name: str, higher_is_better: bool | None, export: Export | None, values: FloatArray) -> Metric:
    """The metric of this name. Its direction is the known one, the user's or the tool's."""
    known = recognise(name)
    if known is None and (at_checkpoint := recognise(_CHECKPOINT.sub("", name))):
        known = replace(at_checkpoint, name=name, label=name)
    maximised = bool(export and export.maximised)  # scikit-learn negates losses
    if known and maximised and not known.higher_is_better and (values < 0).any() and not (values > 0).any():
        known = Metric(name, None, True, bounds=(-inf, 0), label=f"negated {known.label}")
    if known and higher_is_better not in (None, known.higher_is_better):
        raise EvalstatsError(
            f"For {name}, {'higher' if known.higher_is_better else 'lower'} is better. Leave out "
            "higher_is_better=, or give the metric another name.",
            code="metric_conflict",
            offers=[{"higher_is_better": None}],
        )
    if higher_is_better is None and export:
        higher_is_better = True if maximised else export.direction(name)
    if known is None and higher_is_better is None:
        subject = "The scores do not say what they measure" if name == UNNAMED else f"{name!r} is not a known metric"
        named = [{"metric": "accuracy"}, {"metric": "error"}] if name == UNNAMED else []
        raise EvalstatsError(
            f"{subject}, so it is not clear whether higher is better. Name a known metric with metric= (--metric), "
            "or give the direction with higher_is_better=.",
            code="no_direction",
            offers=[*named, {"higher_is_better": True}, {"higher_is_better": False}],
        )
    metric = known or Metric(name, None, bool(higher_is_better))
    return replace(metric, label=export.labels[name]) if export and name in export.labels else metric
