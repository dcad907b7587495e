"""What a fitted model says of the test rows, checked and put into the run's terms."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import FloatArray, IntArray, compact
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.outcomes import ModelPredictions

# These scikit-learn classes predict the class with the highest score, so one call gives both.
_FIRST_OF_EQUALS_WINS = {
    "DecisionTreeClassifier", "ExtraTreesClassifier", "RandomForestClassifier", "KNeighborsClassifier",
}  # fmt: skip
_HIGHEST_WINS = {
    "LogisticRegression", "LinearDiscriminantAnalysis", "LinearSVC", "RidgeClassifier", "GaussianNB", "MultinomialNB",
    "BernoulliNB", "ComplementNB", "HistGradientBoostingClassifier", "GradientBoostingClassifier", "MLPClassifier",
}  # fmt: skip


class Vocabulary:
    """The labels that a model is trained on, and the way back from them to positions among all classes."""

    def __init__(self, classes: NDArray[Any], train_codes: IntArray, encoded: bool) -> None:
        self.size = len(classes)
        seen = compact(np.flatnonzero(np.bincount(train_codes)), self.size)
        self.labels = np.arange(len(seen)) if encoded else classes[seen]
        self.train_labels = self.labels[np.searchsorted(seen, train_codes)]
        # A rule written by hand may name a class that its training rows lack.
        self._known = self.labels if encoded else classes
        self._codes = seen if encoded else compact(np.arange(self.size), self.size)

    def codes(self, labels: NDArray[Any]) -> IntArray:
        try:
            positions = np.searchsorted(self._known, labels).clip(max=len(self._known) - 1)
            foreign = labels[self._known[positions] != labels]
        except TypeError:
            foreign = labels
        if len(foreign):
            known = listing(map(repr, self._known.tolist()))
            raise EvalstatsError(f"it gave the label {foreign.tolist()[0]!r}, but the classes are {known}")
        return self._codes[positions]


def ask(model: Any, stock: bool, test: Callable[[], Any], rows: IntArray, vocabulary: Vocabulary) -> ModelPredictions:
    """`test` gives the test rows' features anew for each call, since a model may write into them."""
    probabilities = hasattr(model, "predict_proba")
    scores = _scores(model, probabilities, test)
    labels = None
    if scores is not None:
        columns = vocabulary.codes(np.asarray(getattr(model, "classes_", vocabulary.labels)))
        _check_scores(scores, rows, len(columns))
        if stock and _scores_decide(model, scores, best := scores.argmax(axis=1)):
            labels = columns[best]
        scores = _widened(scores, columns, vocabulary.size, probabilities)
    if labels is None:
        predicted = np.asarray(model.predict(test()))
        if predicted.shape not in (rows.shape, (len(rows), 1)):
            raise EvalstatsError(f"predict gave the shape {predicted.shape} for {counted(len(rows), 'row')}")
        labels = vocabulary.codes(predicted.ravel())
    return ModelPredictions(labels, scores, probabilities)


def _scores(model: Any, probabilities: bool, test: Callable[[], Any]) -> FloatArray | None:
    if not probabilities:
        if not hasattr(model, "decision_function"):
            return None
        _score_each_class(model)
    scores = np.asarray(model.predict_proba(test()) if probabilities else model.decision_function(test()))
    if scores.dtype.kind != "f":
        scores = scores.astype(float)
    one_margin = not probabilities and scores.shape[1:] in ((), (1,))
    return np.column_stack([-scores, scores]) if one_margin else scores


def _score_each_class(model: Any) -> None:
    """An SVC set to "ovo" scores pairs of classes, and three classes make three pairs. Its labels stay the same."""
    if getattr(model, "decision_function_shape", None) == "ovo":
        model.decision_function_shape = "ovr"
    for attribute in ("_final_estimator", "best_estimator_", "final_estimator_", "estimators_", "estimator_"):
        if (inner := getattr(model, attribute, None)) is not None:
            for each in inner if isinstance(inner, list) else [inner]:
                _score_each_class(each)
            return


def _check_scores(scores: FloatArray, rows: IntArray, classes: int) -> None:
    if scores.shape != (len(rows), classes):
        raise EvalstatsError(
            f"its class scores have the shape {scores.shape} for {counted(len(rows), 'row')} "
            f"and {counted(classes, 'class', 'classes')}"
        )
    if not np.isfinite(scores).all():
        bad = rows[~np.isfinite(scores).all(axis=1)]
        raise EvalstatsError(f"its class scores are NaN or infinite in {counted(len(bad), 'row')} ({listing(bad, 5)})")


def _scores_decide(model: Any, scores: FloatArray, best: IntArray) -> bool:
    name = type(model).__name__
    if name in _FIRST_OF_EQUALS_WINS and getattr(model, "weights", "uniform") == "uniform":
        return True
    if name not in _HIGHEST_WINS:
        return False
    rounding = 100 * np.finfo(scores.dtype).eps
    return bool(np.count_nonzero(scores >= np.take_along_axis(scores, best[:, None], axis=1) - rounding) == len(scores))


def _widened(scores: FloatArray, columns: IntArray, classes: int, probabilities: bool) -> FloatArray:
    """A column for every class of the data. One that the model never saw ranks last."""
    if np.array_equal(columns, np.arange(classes)):
        return scores
    wide = np.full((len(scores), classes), 0 if probabilities else np.finfo(scores.dtype).min, scores.dtype)
    wide[:, columns] = scores
    return wide
