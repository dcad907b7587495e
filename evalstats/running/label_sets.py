"""Multi-label data in a run: the user's matrix of labels, and a fitted model's predictions for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.label_sets import LabelSets, indicators, is_one_hot, is_sparse
from evalstats.core.outcomes import ModelPredictions, Target


def as_label_matrix(y: Any) -> Any:
    """y as models will get it, if it has several columns of numbers; otherwise None."""
    if is_sparse(y):
        return y.tocsr() if y.ndim == 2 and y.shape[1] > 1 else None
    if isinstance(y, list | tuple) and y and isinstance(y[0], list | tuple | np.ndarray):
        y = np.array(y) if len({np.shape(row) for row in y}) == 1 else None
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) != 2 or shape[1] < 2 or not shape[0]:
        return None
    return y if isinstance(y, pd.DataFrame) else np.asarray(y)


def read_label_sets(y: Any, positive: object) -> Target:
    """From what `as_label_matrix` gave."""
    matrix = indicators(_numbers(y))
    if matrix is None or not matrix.nnz or is_one_hot(matrix):
        raise EvalstatsError(
            f"y (--target) has the shape {y.shape}. Give a single column, with one label per row (for one-hot rows, "
            "their argmax), or for multi-label data a matrix of zeros and ones with a column per label.",
            code="bad_truth",
        )
    if positive is not None:
        raise EvalstatsError(
            "Multi-label data have no positive class. Leave out positive=.", code="argument_does_not_apply"
        )
    names = np.array([*map(str, y.columns)]) if isinstance(y, pd.DataFrame) else np.arange(y.shape[1])
    if len(set(names)) < len(names):
        raise EvalstatsError("Two columns of y have the same name. Give each label its own.", code="bad_truth")
    return Target.of_sets(LabelSets(names, matrix, len(names)))


def predict_label_sets(model: Any, test: Callable[[], Any], rows: IntArray, labels: int) -> ModelPredictions:
    shape, predicted = (len(rows), labels), _numbers(model.predict(test()))
    sets = indicators(predicted) if predicted.shape == shape else None
    if sets is None:
        raise EvalstatsError(
            f"predict gave the shape {predicted.shape}, and must give zeros and ones for {counted(len(rows), 'row')} "
            f"and {counted(labels, 'label')}"
        )
    probabilities = hasattr(model, "predict_proba")
    if not probabilities and not hasattr(model, "decision_function"):
        return ModelPredictions(None, sets=sets)
    given = model.predict_proba(test()) if probabilities else model.decision_function(test())
    scores: Any = _of_having(given, model) if isinstance(given, list) and np.ndim(given[0]) == 2 else _numbers(given)
    scores = scores.toarray() if is_sparse(scores) else scores
    if scores.shape != shape or not np.isfinite(scores).all():
        raise EvalstatsError(f"its scores have the shape {scores.shape}, and must be {shape} finite numbers")
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    return ModelPredictions(None, scores, probabilities, sets=sets)


def _of_having(by_label: list[FloatArray], model: Any) -> FloatArray:
    """Forests and neighbours give a matrix per label, with one column if all training rows lack it or have it."""
    classes = getattr(model, "classes_", [(0, 1)] * len(by_label))
    return np.column_stack([scores[:, -1] * (own[-1] == 1) for scores, own in zip(by_label, classes, strict=True)])


def _numbers(matrix: Any) -> Any:
    """An array, unless it is sparse. A DataFrame may hold sparse columns, or columns of several types."""
    if not isinstance(matrix, pd.DataFrame):
        return matrix if is_sparse(matrix) else np.asarray(matrix)
    if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in matrix.dtypes):
        return matrix.sparse.to_coo()
    array = matrix.to_numpy()
    is_mixed = array.dtype == object and all(map(pd.api.types.is_numeric_dtype, matrix.dtypes))
    return matrix.to_numpy(np.float32, na_value=np.nan) if is_mixed else array
