"""Which metric a column of scores is: its direction, its range and its scale."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray
from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import WEKA_NAMES, plain_name, recognise
from evalstats.reading.layouts.headers import names_training
from evalstats.reading.layouts.records import UNNAMED, Records, Values
from evalstats.reading.pairing import Pairing
from evalstats.reading.tables.text import first, plain

_ROUNDING = 1e-6
_GENERIC = (UNNAMED, "scores", "value", "result", "performance", "estimate", "test")
_CHECKPOINT = re.compile(r"^(best|final|last)[\W_]+", re.IGNORECASE)
_CONFUSION = re.compile(r"(num_)?(true|false)_(positive|negative)(s|_rate)")
_ONLY_WEKA_WRITES = ("IR_precision", "IR_recall", "F_measure", "Area_under_ROC", "Area_under_PRC")


def choose_metric(records: Records, metric: str | None, higher_is_better: bool | None) -> tuple[Records, str | None]:
    """The default metric's name in the records. `metric` picks one, or names scores that are unnamed."""
    names = list(records.metrics)
    if metric is None:
        chosen = records.default or _only_metric(records)
        if chosen is None and higher_is_better is not None:
            raise EvalstatsError(
                f"The scores hold several metrics: {listing(names)}. Say which one the direction is for "
                "with metric= (--metric)."
            )
        return records, chosen
    for spelling in (str, plain, plain_name):
        found = [name for name in names if spelling(name) == spelling(metric)]
        if len(found) == 1:
            return _renamed(records, found[0], metric if "%" in metric else found[0])
    for name in names:
        if WEKA_NAMES.get(plain_name(name)) == plain_name(metric):
            if not is_about_first_class(records, name):
                return _renamed(records, name, metric)
            raise EvalstatsError(
                f"Weka's {name} describes the first class only, so it is not taken for {metric}. If you want that, "
                "name it in metric= (--metric); the columns that start with Weighted_avg_ cover all classes."
            )
    generic = [name for name in names if plain_name(name) in _GENERIC]
    if len(generic) != 1 or any(map(recognise, names)):
        raise unknown("single metric", metric, found) if found else _no_such_metric(metric, records)
    known, positive = recognise(metric), (records.metrics[generic[0]].numbers > 0).any()
    if records.maximised and positive and known and not known.higher_is_better and higher_is_better is None:
        raise EvalstatsError(
            f"Higher is better for scikit-learn's scores, so these do not seem to be {metric}. Name the scorer that "
            "made them, or confirm with higher_is_better=False (--lower-is-better)."
        )
    return _renamed(records, generic[0], metric)


def _no_such_metric(metric: str, records: Records) -> EvalstatsError:
    error = unknown("metric", metric, records.metrics)
    if all(map(recognise, records.metrics)) or not records.layout.startswith("long"):
        return error
    return EvalstatsError(f"{error} If one of these holds {metric}, name it with --column value=NAME.")


def is_about_first_class(records: Records, name: str) -> bool:
    """Whether a column is one that Weka computes for the first class, with all the others as negatives."""
    if records.from_weka:
        return plain_name(name) in WEKA_NAMES or bool(_CONFUSION.fullmatch(plain_name(name)))
    return name in _ONLY_WEKA_WRITES


def _only_metric(records: Records) -> str | None:
    """The one metric of the source, not counting training scores and columns of whole numbers, if there is one."""
    candidates = [
        name
        for name, values in records.metrics.items()
        if recognise(name) or (not names_training(name) and (np.abs(np.modf(values.numbers)[0]) > 0).any())
    ]
    names = candidates or list(records.metrics)
    return names[0] if len(names) == 1 else None


def _renamed(records: Records, old: str, new: str) -> tuple[Records, str]:
    metrics = {new if name == old else name: values for name, values in records.metrics.items()}
    return replace(records, metrics=metrics), new


def identify(name: str, values: Values, higher_is_better: bool | None, *, maximised: bool) -> Metric:
    """The metric that a column holds. `maximised` says that it comes from scikit-learn, which negates losses."""
    known = recognise(name)
    if known is None and (at_checkpoint := recognise(_CHECKPOINT.sub("", name))):
        known = replace(at_checkpoint, name=name, label=name)
    negated = (values.numbers < 0).any() and not (values.numbers > 0).any()
    if known and maximised and not known.higher_is_better and negated:
        known = Metric(name, None, True, bounds=(-inf, 0), label=f"negated {known.label}")
    if known and higher_is_better not in (None, known.higher_is_better):
        raise EvalstatsError(
            f"For {name}, {'higher' if known.higher_is_better else 'lower'} is better. Leave out "
            f"higher_is_better={higher_is_better} (--{'higher' if higher_is_better else 'lower'}-is-better), "
            "or give the metric another name."
        )
    if known:
        return known
    if higher_is_better is None:
        higher_is_better = values.higher_is_better
    if higher_is_better is None and not maximised:
        subject = "The scores do not say what they measure" if name == UNNAMED else f"{name!r} is not a known metric"
        raise EvalstatsError(
            f"{subject}, so it is not clear whether higher is better. Name the metric with metric= (--metric), "
            "such as accuracy or error, or pass higher_is_better= (--higher-is-better or --lower-is-better)."
        )
    return Metric(name, None, higher_is_better is not False)


def with_scale(metric: Metric, values: Values, pairing: Pairing) -> Metric:
    """The metric on the scale of its values, 0.93 or 93, after checking that they share one and are in range."""
    numbers = values.numbers
    low, high = metric.bounds
    declared = values.percent or "%" in metric.name or metric.name.casefold().startswith("percent")
    sizes = pd.Series(np.abs(numbers)).replace(0, np.nan)

    def refuse(rows: BoolArray, problem: str) -> None:
        if rows.any():
            row = first(rows)
            model = pairing.keys["model"].iloc[row]
            raise EvalstatsError(f"{model!r} has {metric.name} {numbers[row]:g} in {pairing.where(row)}, {problem}")

    if not declared and (high == 1 or (metric.higher_is_better and high == inf)):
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
