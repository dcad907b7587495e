"""Which rows to label next."""

from numbers import Integral

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.inference.arguments import find_model
from evalstats.inference.inputs import Results
from evalstats.inference.methods.few_labels import drawing_order, predicted_labels

ROWS_TO_LABEL = 100


def rows_to_label(results: Results, candidate: str, baseline: str, rows: int = ROWS_TO_LABEL) -> pd.DataFrame:
    """Draw unlabelled rows on which two models disagree. No other row can change their difference in error.

    The draw depends on a fixed seed and the ids alone, so a second one goes on where the first ended.

    Parameters
    ----------
    results : Predictions
        What a reader returns with ``unlabelled="random"``.
    candidate : str
        The new model.
    baseline : str
        The model that it would replace.
    rows : int, default 100
        How many to draw, if there are so many.

    Returns
    -------
    DataFrame
        The ``id`` of each row as text; in a table without ids, its number counting from 1. The order is random, so
        the first few are a random sample too. Label them in order, and skip none for being hard.

    Examples
    --------
    >>> table = pd.DataFrame({"id": ["a", "b", "c"], "truth": [1, None, None], "old": [1, 0, 0], "new": [0, 0, 1]})
    >>> es.rows_to_label(es.read(table, unlabelled="random"), "new", "old")["id"].tolist()
    ['c']
    """
    if not isinstance(rows, Integral) or rows < 1:
        raise EvalstatsError(f"rows= is {rows!r}. Give a whole number from 1 up.", code="bad_argument")
    if not isinstance(results, Predictions) or not results.target.has_unlabelled:
        raise EvalstatsError(
            "There are no unlabelled rows to draw from. Add both models' predictions on rows without a truth, and read "
            "them with unlabelled='random' (--unlabelled random).",
            code="no_unlabelled_rows",
        )
    first, second = (predicted_labels(results, find_model(name, results.models)) for name in (candidate, baseline))
    assert results.keys.row is not None
    unlabelled = np.flatnonzero((first != second) & (results.target.codes < 0))
    drawn = unlabelled[drawing_order(results, unlabelled)[:rows]]
    return pd.DataFrame({"id": pd.Series([*map(str, results.keys.row[drawn].tolist())], dtype=str)})
