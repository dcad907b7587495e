"""Which metric a column of scores is: its name, its direction, its range and its scale."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import WEKA_NAMES, plain_name, recognise
from evalstats.core.spelling import folded
from evalstats.reading.exports.export import Export
from evalstats.reading.names import PARTS, SPREADS, UNNAMED_VALUES, metric_in, names_training
from evalstats.reading.pairing import Pairing
from evalstats.reading.tables.text import first, plain, words

UNNAMED = "score"  # the metric of a source that does not say what it measures
_ROUNDING = 1e-6
_CHECKPOINT = re.compile(r"^(best|final|last|mean|avg|cv)[\W_]+", re.IGNORECASE)


def matching_metrics(names: Sequence[str], metric: str) -> list[str]:
    """The names that mean this metric: the same one, a synonym, or one that has it as a part, as cv_accuracy does."""

    def synonym(name: str) -> str:
        return WEKA_NAMES.get(plain_name(name), plain_name(name))

    held_out = [name for name in names if not names_training(name) and SPREADS.isdisjoint(words(name))]
    found = [name for name in names if name == metric] or [name for name in names if folded(name) == folded(metric)]
    found = found or [name for name in held_out if synonym(name) == synonym(metric)]
    found = found or [name for name in held_out if synonym((metric_in(name) or ("", ""))[1]) == synonym(metric)]
    tested = [name for name in found if "test" in map(PARTS.get, words(name))]
    return tested if len(found) > 1 and len(tested) == 1 else found


def choose_metric(names: Sequence[str], metric: str | None, *, required: bool = False) -> str | None:
    """The name that `metric` picks, or that of the scores which it names. Without it, the only one there is."""
    if metric is None:
        found = [name for name in names if not names_training(name)] or list(names)
        if len(found) > 1 and not required:
            return None
    else:
        found = matching_metrics(names, metric)
        others = [name for name in names if not metric_in(name) and not names_training(name)]
        found = found or [
            name for name in others if plain_name(name) in UNNAMED_VALUES or plain(name) in UNNAMED_VALUES
        ]
        found = found or (others if len(others) == len(names) == 1 else [])
    if len(found) == 1:
        return found[0]
    if not found:
        error = unknown("metric", metric, names)
        offers = [{"columns": {"value": name}} if name in others else {"metric": name} for name in names[:3]]
        raise EvalstatsError(error.message, code=error.code, offers=offers)
    message = f"The scores hold several metrics: {listing(found)}. Choose one with metric= (--metric)."
    raise EvalstatsError(message, code="ambiguous_metric", offers=[{"metric": name} for name in found[:3]])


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


def with_scale(metric: Metric, numbers: FloatArray, pairing: Pairing, *, percent: bool) -> Metric:
    """The metric on the scale of its values, 0.93 or 93, after checking that they share one and are in range."""
    low, high = metric.bounds
    declared = percent or "%" in metric.name or metric.name.casefold().startswith("percent")
    sizes = pd.Series(np.abs(numbers)).replace(0, np.nan)

    def refuse(rows: BoolArray, problem: str) -> None:
        if rows.any():
            row = first(rows)
            model = pairing.models[pairing.columns[row]]
            message = f"{model!r} has {metric.name} {numbers[row]:g} in {pairing.where(row)}, {problem}"
            raise EvalstatsError(message, code="out_of_range", offers=[{"drop": [model]}])

    if not declared and (high == 1 or (metric.higher_is_better and high == inf)) and sizes.max() > 1:
        _refuse_mixed_scales(metric, sizes, pairing, refuse)
    if high == 1 and (declared or sizes.median() > 1 + _ROUNDING):
        metric = replace(metric, scale=100, bounds=(low * 100, high * 100))
        low, high = metric.bounds
    hint = f", or name the metric '{metric.name} (%)' if all are percentages" if high == 1 else ""
    outside = (numbers < low - _ROUNDING) | (numbers > high + _ROUNDING)
    refuse(outside, f"outside the range {low:g} to {high:g}. Correct the score or the metric's name{hint}.")
    return metric


def _refuse_mixed_scales(
    metric: Metric, sizes: pd.Series, pairing: Pairing, refuse: Callable[[BoolArray, str], None]
) -> None:
    by_model = sizes.groupby(pairing.columns)
    typical = by_model.median()
    # Errors of 0.8% and 1.5% lie on both sides of 1, so only a wide gap shows two scales.
    fractions = (by_model.transform("max") <= 1) & (by_model.transform("median") * 20 < typical.max())
    if metric.higher_is_better and metric.bounds[1] == 1:
        fractions |= (sizes <= 1) & (by_model.transform("median") > 50)
    if 1 < typical.max() <= 100:
        refuse(
            (fractions & sizes.notna()).to_numpy(),
            f"but {pairing.models[typical.idxmax()]!r} is mostly near {typical.max():.3g}: fractions and percentages "
            f"seem mixed. Put all on one scale, or name the metric '{metric.name} (%)' if all are percentages.",
        )
