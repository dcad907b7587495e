"""Two fitted models on rows that mostly lack a label. Only the rows on which they disagree can tell them apart."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import nan
from typing import TypeGuard

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.core.metrics.formulas import RowMean
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.core.references import CLOPPER, Prose, Reference
from evalstats.inference.evidence import Evidence
from evalstats.inference.inputs import Results
from evalstats.inference.methods.method import Method, Scope, fitted_models
from evalstats.stats.few_labels import DoubleSample, p_of_coming_first

BEGG = Reference(
    "begg1983", ("Begg, C. B.", "Greenes, R. A."), 1983,
    "Assessment of diagnostic tests when disease verification is subject to selection bias",
    "Biometrics", 39, "1", "207–215")  # fmt: skip
FAY = Reference(
    "fay2015", ("Fay, M. P.", "Proschan, M. A.", "Brittain, E."), 2015,
    "Combining one-sample confidence procedures for inference in the two-sample case",
    "Biometrics", 71, "1", "146–156")  # fmt: skip
_SEED = "evalstats labels"  # 16 bytes. With another, the labels that users have drawn would no longer be recognised
_BY_CHANCE = 0.001  # how rarely other labels are taken for drawn ones, which only widens the bounds


def has_unlabelled(results: Results) -> TypeGuard[Predictions]:
    return results.per_row is not None and results.per_row.target.has_unlabelled


def predicted_labels(predictions: Predictions, model: str) -> IntArray:
    labels = predictions.by_model[model].labels
    if labels is None:
        message = f"{model!r} has scores but no labels to disagree on. Give a threshold= (--threshold)."
        raise EvalstatsError(message, code="needs_labels")
    return labels.astype(np.int64)


def drawing_order(predictions: Predictions, rows: IntArray) -> IntArray:
    """A random order of these rows that their ids alone set, so that a gate can tell which labels were drawn."""
    assert predictions.keys.row is not None
    ids = np.array([*map(str, predictions.keys.row[rows].tolist())], dtype=object)
    return np.argsort(pd.util.hash_array(ids, hash_key=_SEED, categorize=False), kind="stable")


def partly_labelled(predictions: Predictions, metric: Metric) -> Evidence:
    """The evidence on two models whose own scores are unknown."""
    for model in predictions.models:
        predicted_labels(predictions, model)
    if not (metric.built_in and (metric.is_share or metric.name.startswith("cost"))):
        raise EvalstatsError(
            f"With unlabelled rows a gate can check error, accuracy and cost, but not {metric.name}, which depends "
            "on the rows where the models agree too. Check one of those, or label a random sample of all rows.",
            code="needs_labels",
        )
    if predictions.target.invalid is not None and not metric.is_share:
        raise EvalstatsError(
            "With unlabelled rows a gate cannot give a cost to answers that are no class. Translate them into a class "
            "with labels= (--label), or check error.",
            code="needs_labels",
        )
    metric.check_target(predictions.target)
    return Evidence(predictions, metric, {model: np.array([nan]) for model in predictions.models}, [])


class DoubleSampling(Method):
    name = "double_sampling"
    title = "double sampling"
    adds_resolution = False

    def scope(self) -> Scope:
        scope = fitted_models(self.evidence)
        assumption = "the labelled rows are a random sample of those with the same pair of predictions"
        return replace(
            scope,
            assumptions=f"{scope.assumptions[:-1]}; and {assumption}.",
            limit="if the labelled rows were chosen at random" if self.sample.labels.any() else "",
        )

    def difference(self, a: str, b: str) -> DoubleSample:
        return self.sample if a == self.evidence.models[0] else self.sample.mirrored

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return nan, nan

    def description(self) -> Prose:
        return [
            "double sampling, in which all rows show how often the models disagree and the labelled ones "
            "which model is then right",
            BEGG,
            ", with exact binomial bounds",
            CLOPPER,
            " for these parts melded",
            FAY,
            " by their first three moments",
        ]

    def design_findings(self) -> Iterator[Finding]:
        sample = self.sample
        rows, differing, labels = int(sample.rows), int(sample.sizes.sum()), int(sample.labels.sum())
        text, remedy = f"The models disagree on {differing:,} of {counted(rows, 'row')}. ", ""
        if not differing:
            text = f"No label could tell the models apart on any of the {counted(rows, 'row')}."
        elif not labels:
            text += "Without labels, the bounds allow for either model being wrong on all of those."
        elif sample is self.drawn:
            text += f"The gain rests on the labels of {labels:,} of those, which were drawn at random."
        else:
            text += (
                f"The gain rests on the labels of {labels:,} of those, and assumes that they are a random sample of "
                "the rows with the same pair of predictions."
            )
            remedy = "Labels that were picked by hand, or for another pair of models, are no such sample."
        values = {"rows": rows, "disagreements": differing, "labels": labels}
        if differing and not labels:
            remedy = "To get the rows to label, use rows_to_label (--to-label FILE.csv)."
        yield Finding("few_labels", text, values, remedy=remedy, level="assumption")
        if unused := int(self._in_order[1].sum()) - labels:
            text = (
                f"The labels of {counted(unused, 'disagreement')} were not used, because they follow a gap in the "
                "random draw: a row was skipped, or they were chosen in another way or for other models."
            )
            remedy = "The next rows to label fill the gaps first."
            yield Finding("labels_unused", text, {"labels": unused}, remedy=remedy, level="assumption")
        if labels and (unseen := int(sample.sizes[sample.labels == 0].sum())):
            text = (
                f"For {counted(unseen, 'disagreement')}, no row with the same pair of predictions has a label. "
                "They count as no change in the gain, and at their worst in the bounds."
            )
            yield Finding("pairs_without_labels", text, {"rows": unseen}, level="assumption")

    @cached_property
    def sample(self) -> DoubleSample:
        """The first model's score less the second's.

        Labels that crowd the start of the order of drawing were drawn, so a gap among them is no accident: a row was
        skipped, or the draw was for another pair of models.
        """
        known = self._in_order[1]
        was_drawn = self.drawn.labels.sum() == known.sum() or p_of_coming_first(known) < _BY_CHANCE
        return self.drawn if was_drawn else self.by_pair

    @cached_property
    def by_pair(self) -> DoubleSample:
        """From all labels. Each pair of predictions may have been sampled at its own rate, so each is a stratum."""
        predictions, (rows, _) = self.evidence.per_row, self._disagreements
        first, second = (predicted_labels(predictions, model)[rows] for model in predictions.models)
        return self._stratified(first * len(predictions.target.classes) + second, predictions.target.codes[rows] >= 0)

    @cached_property
    def drawn(self) -> DoubleSample:
        """From the labels that follow the order of drawing without a gap: a random sample of all disagreements."""
        order, known = self._in_order
        unbroken = np.logical_and.accumulate(known)[np.argsort(order)]
        return self._stratified(self._disagreements[1][0], unbroken)  # a cost has two ranges, and error one

    @cached_property
    def _in_order(self) -> tuple[IntArray, BoolArray]:
        """The order of drawing the disagreements, and in that order whether each has a label."""
        predictions, (rows, _) = self.evidence.per_row, self._disagreements
        order = drawing_order(predictions, rows)
        return order, predictions.target.codes[rows[order]] >= 0

    @cached_property
    def _disagreements(self) -> tuple[IntArray, FloatArray]:
        """The rows whose truth matters, and the least and the greatest difference that it can give each."""
        predictions = self.evidence.per_row
        first, second = (predicted_labels(predictions, model) for model in predictions.models)
        rows = np.flatnonzero(first != second)
        # At either end one of the models is right. Two classes that are both negative have the same cost.
        ends = np.sort([self._values(rows, labels[rows]) for labels in (first, second)], axis=0)
        return rows[ends[0] < ends[1]], ends[:, ends[0] < ends[1]]

    def _stratified(self, keys: IntArray | FloatArray, known: BoolArray) -> DoubleSample:
        truth, (rows, ends) = self.evidence.per_row.target.codes, self._disagreements
        _, examples, strata, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        signs = np.sign(self._values(rows[known], truth[rows[known]])).astype(int)
        counts = np.bincount(3 * strata[known] + signs + 1, minlength=3 * len(sizes)).reshape(-1, 3)
        values, span = np.insert(ends[:, examples].T, 1, 0, axis=1), float(self.evidence.metric.bounds[1])
        return DoubleSample(len(truth), sizes.astype(float), values, counts.astype(float), span)

    def _values(self, rows: IntArray, truth: IntArray) -> FloatArray:
        """The difference on each of these rows, if this is its truth."""
        formula, predictions = self.evidence.metric.formula, self.evidence.per_row
        assert isinstance(formula, RowMean)
        target = replace(predictions.target, codes=truth)
        first, second = (formula.per_row(target, own.take(rows)) for own in predictions.by_model.values())
        return first - second
