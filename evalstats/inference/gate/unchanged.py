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
    own, other = (results.per_row.by_model[model] for model in (candidate, baseline))
    # Labels come first, so that the scores of a model that changed are seldom converted.
    if own.held != other.held or not all(_equal(getattr(own, name), getattr(other, name)) for name in own.held):
        return False
    scores: Any = own.item_values if own.scores is None else own.scores
    if scores is None:
        return False
    scores = scores.data if is_sparse(scores) else scores
    values = np.unique(scores.reshape(len(scores), -1)[:, -1])
    return bool((values % 1).any()) and len(values) > min(FEW_VALUES, len(scores) / 2)


def _equal(one: Any, other: Any) -> bool:
    if is_sparse(one) or is_sparse(other):
        return one.shape == other.shape and not (one != other).sum()
    return np.array_equal(one, other)
