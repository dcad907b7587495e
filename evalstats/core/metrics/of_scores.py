"""The built-in metrics of class scores and probabilities. `METRICS`, at the end, lists those without parameters."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from statistics import NormalDist

import numpy as np

from evalstats.constants import TRAINING_WEIGHT_F1
from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.metrics.formulas import Curve, Levels, Ordering, RowMean, ordering, ratio
from evalstats.core.metrics.metric import Metric, Traits
from evalstats.core.outcomes import ModelPredictions, Target

LIGHT, SERIES_TERMS = 0.1, 9  # the series errs by at most 0.1⁹ of its sum
TINY_SHARE = 1e-30  # keeps its powers finite
ROUNDING = 1e-12  # so that 9 of 10 reaches 0.9, and 1 − 0.9 is a risk of 0.1
# Forty equally likely sampling errors, in standard errors.
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((number + 0.5) / 40) for number in range(40)])


# The areas under the ROC curve and the precision-recall curve.


class RocAuc(Curve):
    def value(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        ordered_pairs = levels.total(negatives * (levels.so_far(positives) - positives / 2))
        return ratio(ordered_pairs, levels.total(positives) * levels.total(negatives))

    def value_without(self, rows: Ordering) -> FloatArray:
        positives, negatives, _ = rows.levels()
        level: IntArray | slice
        all_positives, all_negatives = positives.sum(), negatives.sum()
        positives_above = positives.cumsum() - positives / 2
        negatives_below = all_negatives - negatives.cumsum() + negatives / 2
        if len(positives) == len(rows.order):  # no ties
            as_positive, as_negative, level = positives, negatives, slice(None)
        else:
            as_positive, as_negative, level = rows.weights * rows.positive, rows.weights * ~rows.positive, rows.level
        own_pairs = as_positive * negatives_below[level] + as_negative * positives_above[level]
        pairs = (all_positives - as_positive) * (all_negatives - as_negative)
        return ratio(negatives @ positives_above - own_pairs, pairs)


@dataclass(frozen=True)
class PartialAuc(Curve):
    """The area up to a false positive rate, scaled as by McClish (1989): 0.5 for guessing, and 1 for no mistakes."""

    limit: float

    def curves(self, target: Target, predictions: ModelPredictions, edges: IntArray | None) -> Iterator[Ordering]:
        yield ordering(target, predictions, target.scored_class, edges)

    def value(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        room = self.limit * levels.total_at_each(negatives) - (levels.so_far(negatives) - negatives)
        areas = _trapezium(levels.so_far(positives) - positives, positives, negatives, room)
        return self._scaled(ratio(levels.total(areas), levels.total(positives) * levels.total(negatives)))

    def value_without(self, rows: Ordering) -> FloatArray:
        """The levels above the row's stay, its own shrinks, and those below move down or to the left."""
        (positives, negatives, _), level = rows.levels(), rows.level
        found, false = positives.cumsum() - positives, negatives.cumsum() - negatives  # above each level
        whole = negatives * (found + positives / 2)
        before = whole.cumsum() - whole

        def area_up_to(end: FloatArray) -> FloatArray:
            at = np.searchsorted(false[1:], end)
            return before[at] + _trapezium(found[at], positives[at], negatives[at], end - false[at])

        down, left = rows.weights * rows.positive, rows.weights * ~rows.positive
        end, start, stop = self.limit * (negatives.sum() - left), false[level], (false + negatives)[level]
        own = _trapezium(found[level], positives[level] - down, negatives[level] - left, end - start)
        last = np.maximum(end + left, stop)
        below = area_up_to(last) - (before + whole)[level] - down * (last - stop)
        area = area_up_to(np.minimum(end, start)) + own + below
        return self._scaled(ratio(area, (positives.sum() - down) * (negatives.sum() - left)))

    def _scaled(self, area: FloatArray) -> FloatArray:
        guessing = self.limit**2 / 2
        return (1 + (area - guessing) / (self.limit - guessing)) / 2


def _trapezium(height: FloatArray, rise: FloatArray, width: FloatArray, room: FloatArray) -> FloatArray:
    """The area under one straight piece of a curve, as far as there is room."""
    used = np.clip(room, 0, width)
    return used * (height + rise * ratio(used, width, 0) / 2)


def partial_auc(name: str, limit: float) -> Metric:
    label, bounds = f"partial AUC up to {100 * limit:g}% false positives", ((1 - limit) / (2 - limit), 1)
    traits = Traits(about_positive=True, training_weight=TRAINING_WEIGHT_F1)
    return Metric(name, PartialAuc(limit), True, needs="scores", bounds=bounds, label=label, traits=traits)


class AveragePrecision(Curve):
    def value(self, levels: Levels) -> FloatArray:
        positives, negatives, _ = levels
        precision = ratio(levels.so_far(positives), levels.so_far(positives + negatives), 0)
        areas = ratio(levels.total(positives * precision), levels.total(positives))
        return np.where(levels.total(negatives) > 0, areas, np.nan)

    def value_without(self, rows: Ordering) -> FloatArray:
        (positives, negatives, _), level = rows.levels(), rows.level
        found, false = positives.cumsum(), negatives.cumsum()
        called = found + false
        terms = positives * ratio(found, called, 0)
        # Removing a row changes the precision at its level and below, and nothing above.
        values = (terms.cumsum() - terms)[level]
        at, weights = level[~rows.positive], rows.weights[~rows.positive]
        values[~rows.positive] += _over_fewer(positives * found, called, at, weights)
        at, weights = level[rows.positive], rows.weights[rows.positive]
        own_term = weights * (1 - ratio(false[at], called[at] - weights, 0))
        lower_terms = _from_here_on(positives)[at] - _over_fewer(positives * false, called, at, weights)
        values[rows.positive] += lower_terms - own_term
        return ratio(values, found[-1] - rows.weights * rows.positive)


def _over_fewer(terms: FloatArray, called: FloatArray, level: IntArray, weights: FloatArray) -> FloatArray:
    """For each row, the sum of terms / (called − its weight) from its level on.

    That takes a pass over the levels for each distinct weight. So light rows share the passes of a geometric
    series, and only the few that are a large part of all rows above them get their own.
    """
    if not len(weights) or weights.min() == weights.max():
        return _from_here_on(ratio(terms, called - weights.max(initial=0), 0))[level]
    unit = called[-1]
    shares, inverse = weights / unit, 1 / np.maximum(called / unit, TINY_SHARE)
    sums, scaled, powers = np.zeros(len(weights)), terms / unit, np.ones(len(weights))
    for _ in range(SERIES_TERMS):
        scaled = scaled * inverse
        sums += powers * _from_here_on(scaled)[level]
        powers *= shares
    for row in np.flatnonzero(shares * inverse[level] > LIGHT):
        sums[row] = ratio(terms[level[row] :], called[level[row] :] - weights[row], 0).sum()
    return sums


def _from_here_on(values: FloatArray) -> FloatArray:
    return values[::-1].cumsum()[::-1]


_area = partial(Metric, higher_is_better=True, needs="scores", bounds=(0, 1))
_ROC = Traits("auc auroc rocauc auc_roc roc_auc_ovr classif_auc", share_of_pairs=True)
_PRECISION = Traits("auprc pr_auc", about_positive=True, mean_of_many_classes=True)
_AREAS = [
    _area("roc_auc", RocAuc(), label="ROC AUC", traits=_ROC),
    _area("average_precision", AveragePrecision(), label="average precision", traits=_PRECISION),
]


# The best of one rate among the thresholds that reach a given level of another on the test rows.


@dataclass(frozen=True)
class RecallAt(Curve):
    """A threshold qualifies where its surplus, a sum over the rows, is not below zero."""

    required: float

    @abstractmethod
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        """From the weight of the positives called positive, of the negatives called so, and of all negatives."""

    @abstractmethod
    def surplus_variance(self, rows: Ordering) -> FloatArray:
        """At each level, if it only just qualified."""

    def curves(self, target: Target, predictions: ModelPredictions, edges: IntArray | None) -> Iterator[Ordering]:
        yield ordering(target, predictions, target.scored_class, edges)

    def value(self, levels: Levels) -> FloatArray:
        found = np.where(self._surpluses(levels) >= 0, levels.so_far(levels.positives), 0)
        recall = ratio(np.maximum.reduceat(found, levels.starts, axis=-1), levels.total(levels.positives))
        return np.where(levels.total(levels.negatives) > 0, np.minimum(recall, 1), np.nan)

    def value_without(self, rows: Ordering) -> FloatArray:
        """As a smooth curve would give it.

        Leaving one row out moves the threshold by a whole row or not at all, so a plain jackknife never settles on
        the right variance. Instead, each row takes its part of the threshold's sampling error in recall.
        """
        levels, level = rows.levels(), rows.level
        positives, recall = levels.positives.sum(), self.value(levels)[0]
        if np.isnan(recall):
            return np.full(len(level), np.nan)
        reached = self._levels_called(rows, np.append(0, NORMAL_QUANTILES))
        recalls = np.append(0, levels.positives.cumsum())[reached[1:]] / positives
        slope = (
            recalls @ NORMAL_QUANTILES / (NORMAL_QUANTILES @ NORMAL_QUANTILES)
        )  # per standard error of the threshold

        own = rows.weights * rows.positive
        at_threshold = ratio(own * ((level < reached[0]) - recall), positives - own, 0)
        parts = self._parts_of_surplus(rows, level < reached[0])
        if not reached[0] or not parts.any():
            parts = self._parts_of_surplus(rows, level < max(reached.max(), 1))
        return recall - at_threshold - slope * ratio(parts, np.sqrt(parts @ parts), 0)

    def jump(self, target: Target, predictions: ModelPredictions) -> float:
        """Rows of equal score qualify all together or not at all."""
        (rows,) = self.curves(target, predictions, None)
        levels = rows.levels()
        if np.isnan(self.value(levels)[0]):
            return 0.0
        fewest, most = self._levels_called(rows, NORMAL_QUANTILES[[0, -1]])
        return float(self._steps(rows)[fewest:most].max(initial=0))

    def _steps(self, rows: Ordering) -> FloatArray:
        """How far the value moves at each level, beyond what one row does."""
        positives = rows.levels().positives
        return (positives - np.maximum.reduceat(rows.weights * rows.positive, rows.firsts)) / positives.sum()

    def _levels_called(self, rows: Ordering, errors: FloatArray) -> IntArray:
        """For each sampling error, the number of levels that the lowest qualifying threshold calls positive."""
        margins = ratio(self._surpluses(rows.levels()), np.sqrt(self.surplus_variance(rows)), 0)
        best_from_here = np.maximum.accumulate(margins[::-1])[::-1]
        return np.searchsorted(-best_from_here, errors, side="right")

    def _surpluses(self, levels: Levels) -> FloatArray:
        negatives = levels.total_at_each(levels.negatives)
        found, false = levels.so_far(levels.positives), levels.so_far(levels.negatives)
        return self.surplus(found, false, negatives) + ROUNDING * (found + negatives)

    def _parts_of_surplus(self, rows: Ordering, called: BoolArray) -> FloatArray:
        positive, negative = rows.weights * rows.positive, rows.weights * ~rows.positive
        parts = self.surplus(positive * called, negative * called, negative)
        counted = rows.weights * (parts != 0)
        centred = parts - counted * ratio(parts.sum(), counted.sum(), 0)
        # Where all rows that count are alike, only the sign of their part is known.
        return centred if np.abs(centred).sum() > 1e-9 * np.abs(parts).sum() else parts


class RecallAtSpecificity(RecallAt):
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        return (1 - self.required) * negatives - false

    def surplus_variance(self, rows: Ordering) -> FloatArray:
        return np.full(len(rows.firsts), self.required * (1 - self.required) * (rows.weights**2 @ ~rows.positive))


class SpecificityAtRecall(RecallAtSpecificity):
    """The same curve from its other end: the classes swap, and the lowest scores come first."""

    def curves(self, target: Target, predictions: ModelPredictions, edges: IntArray | None) -> Iterator[Ordering]:
        label = target.scored_class
        swapped = replace(target, codes=(target.codes != label).view(np.int8))
        yield ordering(swapped, ModelPredictions(None, decision_values=-predictions.ranking(label)), 1, edges)


class PrecisionAtRecall(SpecificityAtRecall):
    """On that same curve, whose negatives are the positive class. The levels not yet passed are called positive."""

    def value(self, levels: Levels) -> FloatArray:
        negatives, positives = levels.total(levels.positives), levels.total(levels.negatives)
        precisions = np.where(self._surpluses(levels) >= 0, self._precisions(levels), 0)
        best = np.maximum(
            np.maximum.reduceat(precisions, levels.starts, axis=-1), ratio(positives, positives + negatives)
        )
        return np.where((positives > 0) & (negatives > 0), np.minimum(best, 1), np.nan)

    def value_without(self, rows: Ordering) -> FloatArray:
        """At a fixed recall, precision follows from the specificity and the classes' sizes."""
        levels, at_recall = rows.levels(), SpecificityAtRecall(self.required)
        negatives, positives = levels.positives.sum(), levels.negatives.sum()
        found = self.required * np.append(positives, positives - rows.weights * ~rows.positive)
        false = np.append(negatives, negatives - rows.weights * rows.positive)
        false *= 1 - np.append(at_recall.value(levels), at_recall.value_without(rows))
        precisions = ratio(found, found + false)
        return self.value(levels) + precisions[1:] - precisions[0]

    def _steps(self, rows: Ordering) -> FloatArray:
        levels = rows.levels()
        everything = levels.negatives.sum() / rows.weights.sum()
        steps = np.diff(self._precisions(levels)[:-1], prepend=everything)
        return np.abs(steps) * (np.diff(rows.firsts) > 1)

    def _precisions(self, levels: Levels) -> FloatArray:
        false, found = (levels.total_at_each(each) - levels.so_far(each) for each in levels[:2])
        return ratio(found, found + false, 0)


class RecallAtPrecision(RecallAt):
    def surplus(self, found: FloatArray, false: FloatArray, negatives: FloatArray) -> FloatArray:
        return (1 - self.required) * found - self.required * false

    def surplus_variance(self, rows: Ordering) -> FloatArray:
        called = np.add.reduceat(rows.weights, rows.firsts).cumsum()
        positive, negative = (_typical(rows.weights[side]) for side in (rows.positive, ~rows.positive))
        precision = self.required
        return called * precision * (1 - precision) * ((1 - precision) * positive + precision * negative)


def _typical(weights: FloatArray) -> float:
    return float(weights @ weights / weights.sum())


def recall_at_specificity(name: str, specificity: float) -> Metric:
    return _metric(name, RecallAtSpecificity(specificity), "recall", "specificity")


def recall_at_precision(name: str, precision: float) -> Metric:
    return _metric(name, RecallAtPrecision(precision), "recall", "precision")


def specificity_at_recall(name: str, recall: float) -> Metric:
    return _metric(name, SpecificityAtRecall(recall), "specificity", "recall")


def precision_at_recall(name: str, recall: float) -> Metric:
    return _metric(name, PrecisionAtRecall(recall), "precision", "recall")


def _metric(name: str, formula: RecallAt, measured: str, fixed: str) -> Metric:
    traits = Traits(about_positive=True, picks_threshold=True, training_weight=TRAINING_WEIGHT_F1)
    label = f"{measured} at {100 * formula.required:g}% {fixed}"
    return Metric(name, formula, True, needs="scores", bounds=(0, 1), label=label, traits=traits)


# Top-k accuracy: the share of rows whose class is among the k with the highest scores.


@dataclass(frozen=True)
class TopK(RowMean):
    k: int

    def check_target(self, target: Target) -> None:
        if self.k >= len(target.real_classes):
            raise EvalstatsError(
                f"top_k:{self.k} is 100% for any model, since there are only {len(target.real_classes)} classes. "
                "Use a smaller k, or accuracy.",
                code="too_few_classes",
                offers=[{"metric": "accuracy"}],
            )


def top_k(name: str, k: float) -> Metric:
    formula, label = TopK(partial(_is_among_top, int(k)), int(k)), f"top-{k:.0f} accuracy"
    traits = Traits(among=_all_rows)
    return Metric(name, formula, True, needs="scores", bounds=(0, 1), label=label, percent=True, traits=traits)


def _is_among_top(k: int, target: Target, predictions: ModelPredictions) -> FloatArray:
    """Ties go as in scikit-learn: to the first of two classes, and to the later of many."""
    scores, classes, true = predictions.scores, np.arange(len(target.classes)), target.codes[:, None]
    assert scores is not None
    own = np.take_along_axis(scores, true, axis=1)
    wins_tie = classes < true if len(classes) == 2 else classes > true
    ahead = np.count_nonzero((scores > own) | ((scores == own) & wins_tie), axis=1)
    return np.asarray(ahead < k, dtype=float)


def _all_rows(target: Target, predictions: ModelPredictions) -> BoolArray:
    return np.ones(len(target.codes), dtype=bool)


# Losses of predicted probabilities.


def log_loss(target: Target, predictions: ModelPredictions) -> FloatArray:
    tiny = least_probability(predictions)
    return -np.log(np.clip(_true_class_scores(target, predictions), tiny, 1 - tiny).astype(float))


def least_probability(predictions: ModelPredictions) -> float:
    """What log loss takes a probability of 0 for, as scikit-learn does."""
    assert predictions.scores is not None
    return float(np.finfo(predictions.scores.dtype).eps)


def brier(target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    if len(target.classes) == 2:
        return (predictions.scores[:, target.scored_class].astype(float) - (target.codes == target.scored_class)) ** 2
    misses = predictions.scores.astype(float)
    misses[np.arange(len(misses)), target.codes] -= 1
    return np.einsum("ij,ij->i", misses, misses)


def _true_class_scores(target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    return predictions.scores[np.arange(len(target.codes)), target.codes]


_loss = partial(Metric, higher_is_better=False, needs="probabilities")
_LOG_LOSS = Traits("logloss cross_entropy nll classif_logloss", punishes_confidence=True)
_LOSSES = [
    _loss("log_loss", RowMean(log_loss), bounds=(0, inf), label="log loss", traits=_LOG_LOSS),
    _loss("brier", RowMean(brier), bounds=(0, 2), label="Brier score", traits=Traits("brier_score_loss")),
]


# Net benefit.


def net_benefit(name: str, threshold: float) -> Metric:
    """Vickers and Elkin (2006): true positives less false positives, which are weighted by the threshold's odds."""
    odds = threshold / (1 - threshold)
    return Metric(
        name,
        RowMean(partial(_benefit, threshold, odds)),
        higher_is_better=True,
        needs="probabilities",
        bounds=(-odds, 1),
        label=f"net benefit at a risk of {100 * threshold:g}%",
        traits=Traits(about_positive=True, doubt=min(threshold, 1 - threshold) / 2, training_weight=TRAINING_WEIGHT_F1),
    )


def _benefit(threshold: float, odds: float, target: Target, predictions: ModelPredictions) -> FloatArray:
    assert predictions.scores is not None
    acted = predictions.scores[:, target.scored_class] >= threshold - ROUNDING
    return np.where(acted, np.where(target.codes == target.positive, 1.0, -odds), 0.0)


METRICS = [*_AREAS, *_LOSSES]
