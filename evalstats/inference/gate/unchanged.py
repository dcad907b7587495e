"""Whether the candidate is the baseline over again."""

from typing import Any

import numpy as np

from evalstats.core.label_sets import is_sparse
from evalstats.inference.inputs import Results

FEW_VALUES = 10  # scores with no more distinct values than this are as coarse as labels


def is_unchanged(results: Results, candidate: str, baseline: str) -> bool:
    """Whether the two give the same continuous scores on every row.

    Different models often agree on all the labels of a small test set, but not on all its scores.
    """
    if results.per_row is None:
        return False
    own, other = (results.per_row.by_model[model].arrays for model in (candidate, baseline))
    scores = own.get("scores", own.get("item_values"))
    if scores is None or own.keys() != other.keys() or not all(_equal(own[key], other[key]) for key in own):
        return False
    scores = scores.data if is_sparse(scores) else scores
    values = np.unique(scores.reshape(len(scores), -1)[:, -1])
    return bool((values % 1).any()) and len(values) > min(FEW_VALUES, len(scores) / 2)


def _equal(one: Any, other: Any) -> bool:
    if is_sparse(one) or is_sparse(other):
        return one.shape == other.shape and not (one != other).sum()
    return np.array_equal(one, other)
