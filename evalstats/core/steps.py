"""A step: how far one row that the sample did not happen to hold could move a metric."""

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.metrics.class_counts import confusion
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.trial import DOUBT, Trial, answers

# Trees and neighbours give shares of a few rows as probabilities, and so can be wrong with no doubt at all.
COARSE_DOUBT = 1e-15
MOST_COUNTS = 1_000_000


def step(trial: Trial, metric: Metric, model: str) -> float:
    """What one row does to a typical iteration, times the share of iterations that test it."""
    if metric.kind in ("error", "accuracy"):
        return 1 / trial.row_count
    output, iterations = trial.outputs[model], len(trial.edges_for(metric)) - 1
    rows_tested = len(trial.origins) / iterations
    counts = np.maximum(np.rint(trial.class_counts * rows_tested / trial.row_count), trial.class_counts > 0)
    doubt = COARSE_DOUBT if metric.needs == "probabilities" and _is_coarse(output) else DOUBT
    largest = _one_mistake(trial, metric, counts.astype(int), doubt)
    if metric.needs == "labels":
        typical = np.rint(confusion(trial.target, output) / iterations).astype(int)
        largest = max(largest, _one_more_row(trial, metric, typical))
    return largest * rows_tested / trial.row_count


def _one_mistake(trial: Trial, metric: Metric, counts: IntArray, doubt: float) -> float:
    """The most that a flawless model loses by getting one row wrong."""
    present = np.flatnonzero(counts)
    true, said = _telling_rows(trial)
    true, said = true[true != said], said[true != said]
    weights = _each_added(counts[present], len(true))
    weights[np.arange(1, len(weights)), np.searchsorted(present, true)] -= 1
    return _largest_move(trial, metric, np.append(present, true), np.append(present, said), weights, doubt)


def _one_more_row(trial: Trial, metric: Metric, matrix: IntArray) -> float:
    """The most that a row adds to this confusion matrix. Precision, for one, hangs on the few rows called positive."""
    true, said = np.nonzero(matrix)
    if not 0 < len(true) * len(matrix) <= MOST_COUNTS:  # among so many classes, no one row weighs much
        return 0.0
    new_true, new_said = _telling_rows(trial)
    weights = _each_added(matrix[true, said], len(new_true))
    return _largest_move(trial, metric, np.append(true, new_true), np.append(said, new_said), weights, DOUBT)


def _telling_rows(trial: Trial) -> tuple[IntArray, IntArray]:
    """True and predicted classes of the rows that could matter most."""
    counts = trial.class_counts
    present = np.flatnonzero(counts)
    telling = {int(present[counts[present].argmin()]), int(counts.argmax()), trial.target.scored_class, 0}
    true, said = np.array([(true, said) for true in telling for said in telling if counts[true]]).T
    return true, said


def _each_added(counts: IntArray, added: int) -> IntArray:
    """Weights: the counts as they are, then with each further row in turn."""
    return np.hstack([np.tile(counts, (added + 1, 1)), np.eye(added + 1, added, k=-1, dtype=int)])


def _largest_move(
    trial: Trial, metric: Metric, true: IntArray, said: IntArray, weights: IntArray, doubt: float
) -> float:
    target = Target(trial.target.classes, true, trial.target.positive)
    values = metric.formula.weighted(target, answers(said, len(target.classes), doubt), weights)
    return float(np.fmax.reduce(np.abs(values - values[0]), initial=0))


def _is_coarse(output: ModelPredictions) -> bool:
    assert output.scores is not None
    return not output.scores.all() or len(np.unique(output.scores[:, 0])) < len(output.scores) / 2
