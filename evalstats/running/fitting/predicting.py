"""A fitted model's predictions for the test rows, checked and turned into class codes."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn import get_config
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from evalstats.core.arrays import FloatArray, IntArray, compact
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.outcomes import ModelPredictions

Features = Callable[[], Any]  # gives the test rows' features anew for each call, since a model may write into them
# These scikit-learn classes predict the class with the highest score, so one call gives both.
_FIRST_OF_EQUALS_WINS = {
    "DecisionTreeClassifier", "ExtraTreesClassifier", "RandomForestClassifier", "KNeighborsClassifier",
}  # fmt: skip
_HIGHEST_WINS = _FIRST_OF_EQUALS_WINS | {
    "LogisticRegression", "LinearDiscriminantAnalysis", "LinearSVC", "RidgeClassifier", "GaussianNB", "MultinomialNB",
    "BernoulliNB", "ComplementNB", "HistGradientBoostingClassifier", "GradientBoostingClassifier", "MLPClassifier",
}  # fmt: skip
# For two classes, the decision function of these is the log odds, so one call gives the probabilities too.
_GIVE_LOG_ODDS = {"LogisticRegression", "LinearDiscriminantAnalysis", "HistGradientBoostingClassifier"}
_LINEAR = {"LogisticRegression", "LinearDiscriminantAnalysis", "LinearSVC", "RidgeClassifier"}


def predict(
    model: Any, pure_sklearn: bool, test: Features, rows: IntArray, classes: NDArray[Any], trained: NDArray[Any]
) -> ModelPredictions:
    """Labels and class scores. `trained` are those of the `classes` that the training rows hold."""
    labels = None
    if not (pure_sklearn and type(model).__name__ in _HIGHEST_WINS):
        # First, so that a model that draws random numbers gives the labels of a plain fit and predict.
        labels = _labels(model, test, rows, classes)
    probabilities = hasattr(model, "predict_proba")
    if not probabilities and not hasattr(model, "decision_function"):
        return ModelPredictions(labels)

    columns = _codes(np.asarray(getattr(model, "classes_", trained)), classes)
    decision_values = None
    if probabilities:
        if len(columns) == len(classes) == 2:
            decision_values = _decision_values(model, pure_sklearn, test)
        scores = _probabilities(model, pure_sklearn, test, decision_values)
    else:
        scores = _decision_scores(model, pure_sklearn, test, len(columns))
    _check_scores(scores, rows, len(columns))
    if decision_values is not None and columns[1] == 0:
        decision_values = -decision_values

    if labels is None:
        best = scores.argmax(axis=1)
        labels = columns[best] if _scores_decide(model, scores, best) else _labels(model, test, rows, classes)
    return ModelPredictions(
        labels, _widened(scores, columns, len(classes), probabilities), probabilities, decision_values
    )


def _labels(model: Any, test: Features, rows: IntArray, classes: NDArray[Any]) -> IntArray:
    predicted = np.asarray(model.predict(test()))
    if predicted.shape not in (rows.shape, (len(rows), 1)):
        raise EvalstatsError(f"predict gave the shape {predicted.shape} for {counted(len(rows), 'row')}")
    return _codes(predicted.ravel(), classes)


def _codes(labels: NDArray[Any], classes: NDArray[Any]) -> IntArray:
    try:
        positions = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
        foreign = labels[classes[positions] != labels]
    except TypeError:
        foreign = labels
    if len(foreign):
        known = listing(map(repr, classes.tolist()))
        raise EvalstatsError(f"it gave the label {foreign.tolist()[0]!r}, but the classes are {known}")
    return compact(positions, len(classes))


def _floats(values: Any) -> FloatArray:
    array = np.asarray(values)
    return array if array.dtype.kind == "f" else array.astype(float)


def _decision_function(model: Any, pure_sklearn: bool, test: Features) -> FloatArray:
    """On few rows, scikit-learn's checks of the features take far longer than a linear model's product."""
    X = test()
    checked = pure_sklearn and type(X) is np.ndarray and X.dtype == np.float64 and get_config()["assume_finite"]
    if checked and type(model).__name__ in _LINEAR:
        scores = X @ model.coef_.T + model.intercept_
        return scores.ravel() if scores.shape[1:] == (1,) else scores
    return _floats(model.decision_function(X))


def _decision_values(model: Any, pure_sklearn: bool, test: Features) -> FloatArray | None:
    """A two-class model's decision function, if it has one that gives a finite number per row."""
    if not hasattr(model, "decision_function"):
        return None
    values = _decision_function(model, pure_sklearn, test)
    return values.ravel() if values.shape[1:] in ((), (1,)) and np.isfinite(values).all() else None


def _probabilities(model: Any, pure_sklearn: bool, test: Features, decision_values: FloatArray | None) -> FloatArray:
    log_odds = (
        pure_sklearn and type(model).__name__ in _GIVE_LOG_ODDS and getattr(model, "multi_class", "") != "multinomial"
    )
    if decision_values is None or not log_odds:
        return _floats(model.predict_proba(test()))
    second = expit(decision_values)
    return np.column_stack([1 - second, second])


def _decision_scores(model: Any, pure_sklearn: bool, test: Features, classes: int) -> FloatArray:
    """The decision function, with a column for each class."""
    # An SVC set to "ovo" scores pairs of classes, and three classes make three pairs.
    if classes > 2 and any(_one_versus_one(model)):
        model = deepcopy(model)  # a frozen part is still the user's own object
        for svm in list(_one_versus_one(model)):
            svm.decision_function_shape = "ovr"
    scores = _decision_function(model, pure_sklearn, test)
    return np.column_stack([-scores, scores]) if scores.shape[1:] in ((), (1,)) else scores


def _one_versus_one(model: Any) -> Iterator[Any]:
    """The fitted SVCs set to "ovo" from which the model's decision function comes."""
    if isinstance(model, FrozenEstimator):
        yield from _one_versus_one(model.estimator)
        return
    if isinstance(model, Pipeline):
        yield from _one_versus_one(model[-1])
        return
    if getattr(model, "decision_function_shape", None) == "ovo":
        yield model
    for attribute in ("best_estimator_", "final_estimator_", "estimators_", "estimator_"):
        if (inner := getattr(model, attribute, None)) is not None:
            for each in inner if isinstance(inner, list) else [inner]:
                yield from _one_versus_one(each)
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
    """Whether the best scores give the labels: ties break as in `predict`, or there is none within rounding."""
    if type(model).__name__ in _FIRST_OF_EQUALS_WINS:
        return getattr(model, "weights", "uniform") == "uniform"
    rounding = 100 * np.finfo(scores.dtype).eps
    return bool(np.count_nonzero(scores >= np.take_along_axis(scores, best[:, None], axis=1) - rounding) == len(scores))


def _widened(scores: FloatArray, columns: IntArray, classes: int, probabilities: bool) -> FloatArray:
    """A column for every class of the data. One that the model never saw ranks last."""
    if np.array_equal(columns, np.arange(classes)):
        return scores
    wide = np.full((len(scores), classes), 0 if probabilities else np.finfo(scores.dtype).min, scores.dtype)
    wide[:, columns] = scores
    return wide
