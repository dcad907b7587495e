"""The built-in metrics of multi-label data. `METRICS`, at the end, lists them.

As in scikit-learn, a share of nothing is 0: the F1 of a label that no row has, and of a row without labels.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evalstats.constants import TRAINING_WEIGHT_AVERAGED_F1
from evalstats.core.arrays import BoolArray, FloatArray, IntArray, owners
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.label_sets import Sparse, as_sparse, differences
from evalstats.core.metrics import of_labels, of_scores
from evalstats.core.metrics.formulas import Counts, Formula, FromCounts, RowMean, ratio, row_weights
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.metrics.of_labels import PerClass
from evalstats.core.outcomes import ModelPredictions, Target, each_label

_MISSED, _FALSE_ALARM, _RIGHT = 1, 2, 3


def _cells(target: Target, predictions: ModelPredictions) -> Sparse:
    """What became of each label that a row has or is given."""
    return target.label_sets.matrix * _MISSED + predictions.sets * _FALSE_ALARM


def _counts(cells: Sparse, groups: IntArray, size: int, weights: FloatArray | None) -> Counts:
    """The counts in each of `size` groups of cells."""
    totals = np.bincount(groups * np.int64(4) + cells.data, weights, 4 * size).reshape(size, 4).astype(float)
    right = totals[:, _RIGHT]
    return Counts(right, right + totals[:, _MISSED], right + totals[:, _FALSE_ALARM])


# Means over the rows.


def _wrong(target: Target, predictions: ModelPredictions) -> FloatArray:
    return target.is_wrong(predictions).astype(float)


def _right(target: Target, predictions: ModelPredictions) -> FloatArray:
    return 1 - _wrong(target, predictions)


def _hamming_loss(target: Target, predictions: ModelPredictions) -> FloatArray:
    """A label that only predictions have is a mistake, and must not make all mistakes a smaller share."""
    truth = target.label_sets
    return np.minimum(differences(truth.matrix, predictions.sets) / truth.known, 1)


def _of_each_row(score: PerClass, target: Target, predictions: ModelPredictions) -> FloatArray:
    cells = _cells(target, predictions)
    return score(_counts(cells, owners(cells.indptr), cells.shape[0], None))


# Metrics of three counts per label. Leaving a row out changes the terms of its own labels only, so the jackknife takes
# time and memory in proportion to the ones in the matrices.


@dataclass(frozen=True)
class FromLabelCounts(FromCounts):
    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        rows = len(target.codes)
        samples = as_sparse((row_weights(target), np.arange(rows), edges), shape=(len(edges) - 1, rows))
        return self._on(samples, target, predictions)

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        return self._on(as_sparse(row_weights(target, times)), target, predictions)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        cells = _cells(target, predictions)
        (rows, labels), row_of_cell, kinds = cells.shape, owners(cells.indptr), cells.data
        weights = None if target.weights is None else target.weights[row_of_cell]
        totals = _counts(cells, cells.indices, labels, weights)
        terms = self._terms(totals, np.arange(labels), target)
        own, sizes, place = cells.indices, weights, slice(None)
        if sizes is None:  # cells of one label and kind all have the same effect
            own, kinds = np.divmod(np.arange(4 * labels), 4)
            sizes, place = (kinds > 0).astype(float), cells.indices * np.int64(4) + cells.data
        removed = Counts(sizes * (kinds == _RIGHT), sizes * (kinds != _FALSE_ALARM), sizes * (kinds != _MISSED))
        after = Counts(*(total[own] - part for total, part in zip(totals, removed, strict=True)))
        changes = self._terms(after, own, target) - terms[:, own]
        by_row = [np.bincount(row_of_cell, change[place], rows) for change in changes]
        return self.summary(*(terms.sum(axis=1, keepdims=True) + by_row))

    def _on(self, samples: Sparse, target: Target, predictions: ModelPredictions) -> FloatArray:
        """`samples` has a line per sample, with the weight of each row in it."""
        true, predicted = target.label_sets.matrix, predictions.sets
        counts = Counts(*((samples @ each).toarray() for each in (true * predicted, true, predicted)))
        values = self.summary(*self._terms(counts, np.arange(true.shape[1]), target).sum(axis=-1))
        return np.where(samples.sum(axis=1) > 0, values, np.nan)


def _micro_terms(counts: Counts, labels: IntArray, target: Target) -> Counts:
    return counts


def _micro(score: PerClass, *sums: FloatArray) -> FloatArray:
    return score(Counts(*sums))


def _macro_terms(score: PerClass, counts: Counts, labels: IntArray, target: Target) -> list[FloatArray | BoolArray]:
    """A label that only predictions have counts against the models that give it."""
    truth = target.label_sets
    return [score(counts), ((labels < truth.known) & (not truth.is_slice)) | (counts.true + counts.predicted > 0)]


def _weighted_terms(score: PerClass, counts: Counts, labels: IntArray, target: Target) -> list[FloatArray]:
    return [score(counts) * counts.true, counts.true]


# Means of a curve's metric over the labels.


@dataclass(frozen=True)
class MeanOverLabels(Formula):
    of_one: Formula
    # The values of a label that no row has, and of one that every row has. NaN leaves it out of the mean.
    if_absent: float = np.nan
    if_everywhere: float = np.nan

    def by_iteration(self, target: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        def total(weights: FloatArray) -> FloatArray:
            return np.add.reduceat(weights, edges[:-1])

        return self._mean(target, predictions, partial(self.of_one.by_iteration, edges=edges), total)

    def weighted(self, target: Target, predictions: ModelPredictions, times: IntArray) -> FloatArray:
        return self._mean(target, predictions, partial(self.of_one.weighted, times=times), times.dot)

    def without_each(self, target: Target, predictions: ModelPredictions) -> FloatArray:
        return self._mean(target, predictions, self.of_one.without_each, lambda weights: weights.sum() - weights)

    def _mean(
        self,
        target: Target,
        predictions: ModelPredictions,
        of_one: Callable[[Target, ModelPredictions], FloatArray],
        total: Callable[[Any], FloatArray],
    ) -> FloatArray:
        """`total` sums a value per row over each of the samples that `of_one` scores."""
        counted = (row_weights(target) > 0).astype(float)
        rows, if_absent = total(counted), np.nan if target.label_sets.is_slice else self.if_absent
        sums, labels = np.zeros(len(rows)), np.zeros(len(rows))
        for truth, own in zip(target.each_label(), each_label(replace(predictions, sets=None)), strict=False):
            having = total(counted * truth.codes)
            values = np.select([having == 0, having == rows], [if_absent, self.if_everywhere], of_one(truth, own))
            sums += np.nan_to_num(values)
            labels += ~np.isnan(values)
        return np.where(rows > 0, ratio(sums, labels), np.nan)


@dataclass(frozen=True, kw_only=True)
class LabelSetMetric(Metric):
    average: str = "samples"  # what it is a mean over: "micro", "macro", "weighted", "samples" or "cells"
    of_label: str = "f1"  # the metric that shows each label's part in it

    def values(self, model: str, truth: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        self.check_target(truth)
        scores = predictions.scores is not None
        self.check_model(model, labels=predictions.has_labels, scores=scores, probabilities=predictions.probabilities)
        return self.formula.by_iteration(truth, predictions, edges)

    def check_target(self, target: Target) -> None:
        if target.sets is None:
            raise unsuitable(self, target)


def is_macro(metric: Metric) -> bool:
    """Whether it is a plain mean over the labels of multi-label data."""
    return isinstance(metric, LabelSetMetric) and metric.average == "macro"


def unsuitable(metric: Metric, target: Target) -> EvalstatsError:
    """For a metric of classes on multi-label data, or the reverse."""
    if target.sets is None:
        problem, others = "is for multi-label data, which these are not", ["accuracy", "f1_macro"]
    else:
        problem, others = "cannot be computed on multi-label data", ["f1_micro", "f1_macro", "hamming_loss"]
        others = others if metric.needs == "labels" else ["roc_auc", "average_precision"]
        others = [f"{metric.name}_micro", f"{metric.name}_macro"] if metric.traits.has_averages else others
    return EvalstatsError(
        f"{metric.name} {problem}. Use a built-in metric such as {listing(others, last='or')}.",
        code="unsuitable_metric",
        offers=[{"metric": name} for name in others],
    )


_score = partial(LabelSetMetric, higher_is_better=True, bounds=(0, 1))
_loss = partial(LabelSetMetric, higher_is_better=False, bounds=(0, 1))


def _averages(label: str, score: PerClass) -> Iterator[Metric]:
    name = label.lower()
    for average, words, formula in (
        ("micro", "micro", FromLabelCounts(_micro_terms, partial(_micro, score))),
        ("macro", "macro", FromLabelCounts(partial(_macro_terms, score), ratio)),
        ("weighted", "weighted", FromLabelCounts(partial(_weighted_terms, score), partial(ratio, otherwise=0))),
        ("samples", "per-sample", RowMean(partial(_of_each_row, score))),
    ):
        traits = Traits(f"{average}_{name}", training_weight=TRAINING_WEIGHT_AVERAGED_F1)
        yield _score(
            f"{name}_{average}", formula, label=f"{words} {label}", traits=traits, average=average, of_label=name
        )


def _area(name: str, label: str, formula: Formula) -> Metric:
    traits = Traits(f"{name}_macro")
    return _score(name, formula, needs="scores", label=f"macro {label}", traits=traits, average="macro", of_label=name)


METRICS = [
    _loss("error", RowMean(_wrong), label="exact-match error", percent=True, traits=Traits(share_of="wrong")),
    _score("accuracy", RowMean(_right), label="exact-match accuracy", percent=True,
           traits=Traits("exact_match subset_accuracy", share_of="right")),
    _loss("hamming_loss", RowMean(_hamming_loss), label="Hamming loss", average="cells"),
    *_averages("precision", of_labels.precision),
    *_averages("recall", of_labels.recall),
    *_averages("F1", of_labels.f1),
    _area("roc_auc", "ROC AUC", MeanOverLabels(of_scores.RocAuc())),
    _area("average_precision", "average precision", MeanOverLabels(of_scores.AveragePrecision(), 0, 1)),
]  # fmt: skip
