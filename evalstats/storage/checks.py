"""Whether the parts of a run that came from a file fit together."""

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD, HALVES
from evalstats.core.predictions import Predictions

_NEEDED_REFIT = {"loo": FIVE_FOLD, "bootstrap": ALL_ROWS}


def check_whole(run: Predictions) -> None:
    """Raise ValueError for a part that is missing, the wrong size, or out of range."""
    rows, classes = len(run.target.codes), len(run.target.classes)
    _require(bool(run.by_model and run.metrics and str(run.design)), "models and metrics")
    _require(_are_indices(run.target.codes, rows, classes), "true labels")
    _require(run.target.positive in (None, *range(classes)), "positive class")
    _require(run.keys.group is None or _are_indices(run.keys.group, rows, rows), "groups")
    columns = [run.keys.time, run.target.weights, *run.kept.values()]
    _require(all(column is None or column.shape == (rows,) for column in columns), "times, weights or kept columns")
    _require(run.keys.time is None or run.keys.time.dtype.kind in "iufM", "times")
    weights, names = run.target.weights, run.keys.group_names
    _require(weights is None or bool((np.isfinite(weights) & (weights >= 0)).all()), "weights")
    _require(names is None or (run.keys.group is not None and run.keys.group.max() < len(names)), "groups' names")
    _require(_NEEDED_REFIT.get(run.design.kind) in (None, *run.refits), "extra fits")
    _require(HALVES not in run.refits or run.refits[HALVES].repeat is not None, "halves")
    for predictions in (run, *map(run.refit, run.refits)):
        _check_splits(predictions)
        _check_models(predictions)


def _check_splits(predictions: Predictions) -> None:
    splits, rows = predictions.splits, len(predictions.target.codes)
    assert splits is not None
    for indices, edges in ((splits.test_rows, splits.test_edges), (splits.train_rows, splits.train_edges)):
        ordered = len(edges) == len(splits) + 1 and edges[0] == 0 and (np.diff(edges) >= 0).all()
        _require(bool(ordered) and _are_indices(indices, edges[-1], rows), "splits")
    _require(splits.rows == rows and len(splits) > 0 and bool(np.diff(splits.test_edges).all()), "splits")
    keys = (predictions.keys.repeat, predictions.keys.fold)
    _require(all(key is None or _are_indices(key, len(splits), len(splits)) for key in keys), "repeats or folds")


def _check_models(predictions: Predictions) -> None:
    size, classes = len(predictions.rows), len(predictions.target.classes)
    for own in predictions.by_model.values():
        _require(own.labels is not None and _are_indices(own.labels, size, classes), "labels")
        for scores, shape in ((own.scores, (size, classes)), (own.decision_values, (size,))):
            _require(scores is None or (scores.shape == shape and bool(np.isfinite(scores).all())), "class scores")


def _are_indices(array: IntArray, length: int, size: int) -> bool:
    return array.dtype.kind in "iu" and array.shape == (length,) and bool(((array >= 0) & (array < size)).all())


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} do not fit the rest")
