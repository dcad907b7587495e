"""The built-in metrics, and the names that other tools give to metrics."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import inf

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.metrics import class_counts as counts
from evalstats.core.metrics import row_means
from evalstats.core.metrics.class_counts import FromCounts
from evalstats.core.metrics.curves import AveragePrecision, RocAuc
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.row_means import RowMean

_score = partial(Metric, higher_is_better=True, bounds=(0, 1))
_loss = partial(Metric, higher_is_better=False, needs="probabilities")


def _with_averages(name: str, label: str, per_class: counts.PerClass) -> list[Metric]:
    return [
        _score(name, FromCounts(partial(counts.of_positive, per_class)), label=label, kind="positive"),
        _score(f"{name}_macro", FromCounts(partial(counts.macro, per_class)), label=f"macro {label}"),
        _score(f"{name}_weighted", FromCounts(partial(counts.weighted, per_class)), label=f"weighted {label}"),
    ]


METRICS = {
    metric.name: metric
    for metric in [
        Metric("error", RowMean(row_means.wrong), False, bounds=(0, 1), percent=True, kind="error"),
        _score("accuracy", RowMean(row_means.right), percent=True, kind="accuracy"),
        _score("balanced_accuracy", FromCounts(counts.balanced_accuracy), label="balanced accuracy", percent=True),
        *_with_averages("precision", "precision", counts.precision),
        *_with_averages("recall", "recall", counts.recall),
        *_with_averages("f1", "F1", counts.f1),
        _score("matthews_corrcoef", FromCounts(counts.matthews_corrcoef), bounds=(-1, 1), label="Matthews correlation"),
        _score("cohen_kappa", FromCounts(counts.cohen_kappa), bounds=(-1, 1), label="Cohen's kappa"),
        _score("roc_auc", RocAuc(), needs="scores", label="ROC AUC", kind="auc"),
        _score("average_precision", AveragePrecision(), needs="scores", label="average precision", kind="positive"),
        _loss("log_loss", RowMean(row_means.log_loss), bounds=(0, inf), label="log loss"),
        _loss("brier", RowMean(row_means.brier), bounds=(0, 2), label="Brier score"),
    ]
}  # fmt: skip

_SYNONYMS = {
    "error": "err error_rate misclassification misclassification_rate zero_one_loss percent_incorrect classif_ce",
    "accuracy": "acc top1 top_1 top1_accuracy top_1_accuracy percent_correct classif_acc "
    "mean_accuracy mean_acc cv_accuracy cv_acc acc1 acc_1",
    "balanced_accuracy": "balancedaccuracy bacc balacc bal_acc bal_accuracy balanced_acc classif_bacc",
    "precision": "ppv",
    "recall": "sensitivity tpr",
    "f1": "f_meas fscore",
    "f1_macro": "macro_f1",
    "f1_weighted": "weighted_f1 weighted_avg_f_measure",
    "precision_weighted": "weighted_precision weighted_avg_ir_precision",
    "recall_weighted": "weighted_recall weighted_avg_ir_recall",
    "precision_macro": "macro_precision",
    "recall_macro": "macro_recall",
    "matthews_corrcoef": "mcc",
    "cohen_kappa": "kap kappa kappa_statistic",
    "roc_auc": "auc auroc rocauc auc_roc roc_auc_ovr classif_auc",
    "average_precision": "auprc pr_auc",
    "log_loss": "logloss cross_entropy nll classif_logloss",
    "brier": "brier_score_loss",
}
_CANONICAL = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in [*synonyms.split(), name]}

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
        ["specificity", "true_negative_rate", "f1_micro", "micro_f1", "precision_micro", "recall_micro", "jaccard",
         "roc_auc_ovo", "roc_auc_ovr_weighted", "roc_auc_ovo_weighted", "top_k_accuracy", "top5_accuracy",
         "top5", "top_5_accuracy", "weighted_avg_area_under_roc", "weighted_avg_area_under_prc",
         "weighted_avg_true_positive_rate", "weighted_avg_true_negative_rate", "npv"],
        _score("", None),
    ),
    **dict.fromkeys(
        ["loss", "mae", "mse", "rmse", "mean_absolute_error", "mean_squared_error", "root_mean_squared_error",
         "false_positive_rate", "false_negative_rate", "relative_absolute_error", "root_relative_squared_error"],
        Metric("", None, False, bounds=(0, inf)),
    ),
}  # fmt: skip


def plain_name(name: str) -> str:
    """A metric's name without case, punctuation, or wrapping such as 'test_', '_score' and '(%)'."""
    words = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    words = re.sub(r"^(mean_)?(test|val|valid|validation|eval)_(?=.)", "", words).removesuffix("_score")
    return _CANONICAL.get(words, words)


def find_metric(metric: str | Metric, own: Iterable[Metric] = ()) -> Metric:
    """The metric to compute: one of the user's `own`, or a built-in one."""
    if isinstance(metric, Metric):
        return metric
    if not isinstance(metric, str):
        raise EvalstatsError(
            "A metric is a name, or your own function as Metric(name, function, higher_is_better=...)."
        )
    known = {**METRICS, **{each.name: each for each in own}}
    plain = plain_name(metric)
    found = known.get(metric) or known.get(WEKA_NAMES.get(plain, plain))
    if found is None:
        raise unknown("metric", metric, known)
    return found


def recognise(name: str) -> Metric | None:
    """What a table's metric of this name is, if the name says. Its values come from the table."""
    plain = WEKA_NAMES.get(plain_name(name), plain_name(name))
    known = METRICS | _TABLE_ONLY
    if plain in known:
        return replace(known[plain], name=name, function=None, label=known[plain].label or name)
    if plain.startswith("neg_"):  # scikit-learn negates losses so that higher is always better
        return Metric(name, None, True, bounds=(-inf, 0))
    return None
