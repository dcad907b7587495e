"""Exact binomial bounds, to which a gate widens those of its test where the models seldom disagree."""

from math import inf, log
from typing import NamedTuple

import numpy as np

from evalstats.constants import FEW_EVENTS, LOPSIDED
from evalstats.core.arrays import FloatArray
from evalstats.core.metrics.of_scores import least_probability
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.dataset_mean import DatasetMean
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.one_test_set import McNemarTest
from evalstats.stats.influences import size_factor
from evalstats.stats.proportions import confident_mistakes, exact_half_width, most_events


class Disagreements(NamedTuple):
    """The rows that raise the difference a − b and those that lower it, among all rows."""

    raising: float
    lowering: float
    rows: float
    unit: float  # how far the difference would move if all the rows did

    def distance_below(self, growth: float, tail: float) -> float:
        """From the estimate down to its exact lower bound, on `growth` times the rows."""
        rows = self.rows * growth
        return self.unit * exact_half_width(self.raising * growth, self.lowering * growth, rows, tail) / rows

    def reversed(self) -> "Disagreements":
        """Those of b − a."""
        return self._replace(raising=self.lowering, lowering=self.raising)


class ConfidentMistakes(NamedTuple):
    """For log loss, where one row that the sample lacks can outweigh all the others."""

    seen: float
    cost: float  # what the metric charges for a probability of 0
    rows: float

    def distance_below(self, growth: float, tail: float) -> float:
        seen, rows = self.seen * growth, self.rows * growth
        return self.cost * (most_events(seen, rows, tail) - seen) / rows


def disagreements(method: Method, a: str, b: str | None) -> Disagreements | None:
    """A metric that counts no rows is put in those terms through its resolution, the cost of one mistake.

    Without b, they are a's disagreements with the truth.
    """
    method, evidence = method.plain, method.evidence
    if evidence.predictions is None:
        return None
    if isinstance(method, DatasetMean):
        return _over_datasets(method, a, b)
    unit = _unit(evidence, a, b)
    if b is None and (mistakes := _own_mistakes(evidence, a)):
        return mistakes
    if b is not None and isinstance(method, McNemarTest):
        counts = method.difference(a, b)
        return Disagreements(counts.only_a, counts.only_b, counts.rows, unit)
    mistake = _one_mistake(evidence, a, b)
    return _from_influences(evidence.influence(a, b), mistake, unit) if mistake else None


def candidate_mistakes(method: Method, candidate: str, baseline: str | None) -> ConfidentMistakes | None:
    evidence, predictions = method.evidence, method.evidence.predictions
    if predictions is None or not evidence.metric.traits.punishes_confidence:
        return None
    cost, rows = -log(least_probability(predictions.by_model[candidate])), predictions.row_count
    gains = np.concatenate([-each.influence(candidate, baseline) for each in evidence.each_dataset])
    gains = gains * rows / len(evidence.each_dataset)
    clusters = method.clusters if isinstance(method, DatasetMean) else None
    if clusters and (influence := clusters.influence(candidate, baseline)) is not None:
        gains, rows = -influence.astype(float) * clusters.count, clusters.count  # a shared item counts once
    return ConfidentMistakes(confident_mistakes(gains, cost), cost, rows)


def _own_mistakes(evidence: Evidence, model: str) -> Disagreements | None:
    """Where the metric is a proportion of plain rows. These counts give Clopper and Pearson's bound."""
    metric, predictions = evidence.metric, evidence.per_row
    if not (evidence.has_plain_rows and (metric.is_share or metric.traits.among)):
        return None
    among, share = metric.traits.among, evidence.mean(model)
    rows = int(among(predictions.truth, predictions.by_model[model]).sum()) if among else predictions.row_count
    if not rows:
        return None
    raising, lowering = (0.0, rows * (1 - share)) if metric.higher_is_better else (rows * share, 0.0)
    return Disagreements(raising, lowering, rows, 1.0)


def _from_influences(influence: FloatArray, mistake: float, unit: float) -> Disagreements:
    moves, rows = influence / mistake, unit / mistake
    # Where nearly all rows pull one way, the estimate is skewed long after the events stop being few.
    lopsided = abs(moves**2 @ moves) > LOPSIDED * (moves**2 @ abs(moves))
    events = min(float(moves @ moves), inf if lopsided else FEW_EVENTS, rows / 2)
    return Disagreements(events, events, rows, unit)


def _over_datasets(method: DatasetMean, a: str, b: str | None) -> Disagreements | None:
    """In rows of the data set where one weighs most. Other rows count by their share of such a row's variance."""
    found = [counts for each in method.by_dataset.values() if (counts := disagreements(each, a, b))]
    if not found:
        return None
    raising, lowering, rows, units = np.array(found).T
    worth, unit, datasets = units / rows, float(units.max()), len(method.by_dataset)
    if method.clusters and len(found) == datasets:  # one item can be wrong in all its data sets at once
        mistake, influence = method.clusters.largest_sum(worth) / datasets, method.clusters.influence(a, b)
        if influence is not None:
            return _from_influences(influence, mistake, unit)
        return Disagreements(float(raising.mean()), float(lowering.mean()), unit / mistake, unit)
    shares = (worth / worth.max()) ** 2
    return Disagreements(float(shares @ raising), float(shares @ lowering), unit * datasets / float(worth.max()), unit)


def _unit(evidence: Evidence, a: str, b: str | None) -> float:
    span = evidence.metric.bounds[1] - evidence.metric.bounds[0]
    if evidence.metric.traits.punishes_confidence or span <= 2:
        return 1.0
    return span if span < inf else _one_mistake(evidence, a, b) * evidence.per_row.unit_count


def _one_mistake(evidence: Evidence, a: str, b: str | None) -> float:
    """A gate must allow for a whole group that breaks, whether or not any in the sample did."""
    predictions = evidence.per_row
    group_size = predictions.group_size * size_factor(np.bincount(predictions.units)) if predictions.grouped else 1
    return max(evidence.measured[model].resolution for model in (a, b or a)) * group_size
