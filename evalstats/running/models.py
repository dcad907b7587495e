"""The models that the command line offers: built-in ones, or the user's own from a Python file."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.user_code import call_user_code, load_object

BUILT_IN: Mapping[str, Callable[[], Any]] = {
    "logistic": partial(LogisticRegression, max_iter=1000),
    "knn": KNeighborsClassifier,
    "naive_bayes": GaussianNB,
    "lda": LinearDiscriminantAnalysis,
    "svm": SVC,
    "tree": DecisionTreeClassifier,
    "forest": RandomForestClassifier,
    "boosting": HistGradientBoostingClassifier,
    "majority": DummyClassifier,
}
DEFAULT_MODELS = ("logistic", "knn", "naive_bayes", "forest")
MAX_CATEGORIES = 30  # one-hot columns per text column; rarer values, and those seen only once, share the last


def built_in_models(names: Sequence[str], X: pd.DataFrame) -> dict[str, Any]:
    """Pipelines that impute, encode and scale the columns of `X` inside the training fold."""
    models = {}
    for given in names:
        name = given.strip().casefold()
        if name not in BUILT_IN:
            raise unknown("built-in model", given, BUILT_IN)
        if name in models:
            raise EvalstatsError(f"--models names {name} twice. Give each model once.")
        models[name] = make_pipeline(_preparation(X), BUILT_IN[name]())
    return models


def _preparation(X: pd.DataFrame) -> Any:
    numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes], dtype=bool)
    if numeric.all() and not X.isna().any(axis=None):
        return StandardScaler()
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", min_frequency=2, max_categories=MAX_CATEGORIES, sparse_output=False
    )
    return make_column_transformer(
        (numbers, np.flatnonzero(numeric).tolist()),
        (make_pipeline(FunctionTransformer(as_text), one_hot), np.flatnonzero(~numeric).tolist()),
    )


def as_text(columns: pd.DataFrame) -> NDArray[Any]:
    """A missing value becomes a category of its own."""
    return columns.astype("string").to_numpy(dtype=object, na_value="")


def load_models(reference: str) -> dict[str, Any]:
    """From "FILE.py:NAME", where NAME is a mapping of names to models, one model, or a function that returns either."""
    found = load_object(reference, "--models")
    if callable(found) and not hasattr(found, "fit"):
        found = call_user_code(reference, found)
    if not (isinstance(found, Mapping) or hasattr(found, "fit")):
        raise EvalstatsError(
            f"{reference} gives a value of type {type(found).__name__}. "
            "Make it a mapping of names to models, one model, or a function that returns either."
        )
    return dict(found) if isinstance(found, Mapping) else {reference.rpartition(":")[2]: found}
