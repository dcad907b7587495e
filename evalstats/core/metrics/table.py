"""The built-in metrics by name, and the names that other tools give to metrics."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import inf

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.metrics import of_label_sets, of_labels, of_scores
from evalstats.core.metrics.calibration_error import ECE
from evalstats.core.metrics.items import pass_at_k
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import Target

METRICS = {metric.name: metric for metric in [*of_labels.METRICS, *of_scores.METRICS, ECE]}
_OF_LABEL_SETS = {
    name: metric for metric in of_label_sets.METRICS for name in [metric.name, *metric.traits.synonyms.split()]
}
_CANONICAL = {synonym: name for name, metric in METRICS.items() for synonym in metric.traits.synonyms.split()}
_CANONICAL |= dict.fromkeys(["top5", "top5_accuracy", "top_5_accuracy"], "top_k:5")
_CANONICAL |= dict.fromkeys(["r²", "r_squared", "rsquared", "rsq"], "r2")

# Weka computes these for the first class only. They are no synonyms, so that asking for "auc" does not select one.
WEKA_NAMES = {
    "ir_precision": "precision",
    "ir_recall": "recall",
    "true_positive_rate": "recall",
    "f_measure": "f1",
    "matthews_correlation": "matthews_corrcoef",
    "area_under_roc": "roc_auc",
    "area_under_prc": "average_precision",
}

# Metrics that only tables hold: their direction is known, and nothing here computes them.
_TABLE_ONLY = {
    **dict.fromkeys(
        ["f1_samples", "precision_samples", "recall_samples",
         "true_negative_rate", "f1_micro", "micro_f1", "precision_micro", "recall_micro", "jaccard",
         "roc_auc_ovo", "roc_auc_ovr_weighted", "roc_auc_ovo_weighted", "top_k_accuracy",
         "weighted_avg_area_under_roc", "weighted_avg_area_under_prc",
         "weighted_avg_true_positive_rate", "weighted_avg_true_negative_rate"],
        Metric("", None, True, bounds=(0, 1)),
    ),
    **dict.fromkeys(
        ["hamming_loss",
         "loss", "mae", "mse", "rmse", "mean_absolute_error", "mean_squared_error", "root_mean_squared_error",
         "false_positive_rate", "false_negative_rate", "relative_absolute_error", "root_relative_squared_error"],
        Metric("", None, False, bounds=(0, inf)),
    ),
    "r2": Metric("", None, True, bounds=(-inf, 1)),
}  # fmt: skip
_PASS_AT = re.compile(r"pass_?(?:@|at)_?0*([1-9]\d*)")


@dataclass(frozen=True)
class Family:
    """Built-in metrics whose names hold numbers, such as cost:1:5."""

    example: str
    needs: str  # its numbers, in words
    allows: Callable[..., bool]
    build: Callable[..., Metric]  # from the whole name and the numbers


_RECALL = "a recall above 0 and below 1"
_FAMILIES = [
    Family(
        "recall_at_specificity:0.9",
        "a specificity above 0 and below 1",
        lambda specificity: 0 < specificity < 1,
        of_scores.recall_at_specificity,
    ),
    Family(
        "recall_at_precision:0.8",
        "a precision above 0 and below 1",
        lambda precision: 0 < precision < 1,
        of_scores.recall_at_precision,
    ),
    Family("specificity_at_recall:0.9", _RECALL, lambda recall: 0 < recall < 1, of_scores.specificity_at_recall),
    Family("precision_at_recall:0.9", _RECALL, lambda recall: 0 < recall < 1, of_scores.precision_at_recall),
    Family(
        "partial_auc:0.1",
        "a false positive rate above 0 and up to 1",
        lambda rate: 0 < rate <= 1,
        of_scores.partial_auc,
    ),
    Family("f_beta:2", "a weight on recall above 0", lambda beta: 0 < beta * abs(beta) < inf, of_labels.f_beta),
    Family("top_k:5", "a whole number of classes", lambda k: k >= 1 and k.is_integer(), of_scores.top_k),
    Family("net_benefit:0.3", "a risk threshold above 0 and below 1", lambda risk: 0 < risk < 1, of_scores.net_benefit),
    Family(
        "cost:1:5",
        "the costs of a false alarm and of a miss, neither below 0 and not both 0",
        lambda false_alarm, miss: min(false_alarm, miss) >= 0 and 0 < false_alarm + miss < inf,
        of_labels.cost,
    ),
]
FAMILIES = {family.example.partition(":")[0]: family for family in _FAMILIES}


def read_name(family: str, parameters: str) -> str | None:
    """The one spelling of a family's metric with these parameters, or None if there is no such metric."""
    if family not in FAMILIES:
        return None
    try:
        numbers = [float(each) for each in parameters.split(":")]
    except ValueError:
        return None
    if len(numbers) != FAMILIES[family].example.count(":") or not FAMILIES[family].allows(*numbers):
        return None
    return ":".join([family, *(f"{number:.15g}" for number in numbers)])


@cache  # so that a name always gives the same metric
def from_name(name: str) -> Metric | None:
    """The metric of a name as `read_name` spells it."""
    if passes := _PASS_AT.fullmatch(name):
        return pass_at_k(int(passes[1]))
    family, _, parameters = name.partition(":")
    if read_name(family, parameters) != name:
        return None
    return FAMILIES[family].build(name, *map(float, parameters.split(":")))


@lru_cache(maxsize=2**12)  # the rules for reading ask about each header many times
def plain_name(name: str) -> str:
    """A metric's name without case, punctuation, or wrapping such as 'test_', '_score' and '(%)'."""
    family, _, parameters = name.partition(":")
    if parameters and (with_parameters := read_name(_plain_words(family), parameters)):
        return with_parameters
    words = _plain_words(name)
    if passes := _PASS_AT.fullmatch(_plain_words(name.replace("@", "_at_"))):
        return f"pass@{passes[1]}"
    return _CANONICAL.get(words, words)


def _plain_words(name: str) -> str:
    words = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    return re.sub(r"^(mean_)?(test|val|valid|validation|eval)_(?=.)", "", words).removesuffix("_score")


def find_metric(metric: str | Metric, own: Iterable[Metric] = ()) -> Metric:
    """The metric to compute: one of the user's `own`, or a built-in one."""
    if isinstance(metric, Metric):
        return metric
    if not isinstance(metric, str):
        raise EvalstatsError(
            "A metric is a name, or your own function as Metric(name, function, higher_is_better=...).",
            code="not_a_metric",
        )
    known = {**METRICS, **{each.name: each for each in own}}
    plain = plain_name(metric)
    found = known.get(metric) or known.get(WEKA_NAMES.get(plain, plain)) or from_name(plain)
    found = found or _OF_LABEL_SETS.get(plain)
    if found is None:
        if family := FAMILIES.get(_plain_words(metric.partition(":")[0])):
            raise EvalstatsError(
                f"The metric {metric!r} needs {family.needs}, as in {family.example}.",
                code="bad_metric_parameters",
                offers=[{"metric": family.example}],
            )
        raise unknown("metric", metric, [*known, *(family.example for family in FAMILIES.values()), "pass@5"], "metric")
    return found


def metric_for(target: Target, metric: str | Metric, own: Iterable[Metric] = ()) -> Metric:
    """As `find_metric`, in the form that suits the target. Names such as f1_macro serve classes and sets of labels."""
    found = find_metric(metric, own)
    if (target.sets is not None) == isinstance(found, of_label_sets.LabelSetMetric):
        return found
    if found.built_in and (twin := (METRICS if target.sets is None else _OF_LABEL_SETS).get(found.name)):
        return twin
    raise of_label_sets.unsuitable(found, target)


def recognise(name: str) -> Metric | None:
    """What a table's metric of this name is, if the name says. Its values come from the table."""
    plain = WEKA_NAMES.get(plain_name(name), plain_name(name))
    if known := METRICS.get(plain) or _TABLE_ONLY.get(plain) or from_name(plain):
        return replace(known, name=name, function=None, needs="labels", label=known.label or name)
    if plain.startswith("neg_"):  # scikit-learn negates losses so that higher is always better
        return Metric(name, None, True, bounds=(-inf, 0))
    return None
