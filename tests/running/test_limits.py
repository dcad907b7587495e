"""A run that is too large is refused before its splits are made."""

import tracemalloc

import numpy as np
import pytest
from sklearn.model_selection import ShuffleSplit

import evalstats as es
from tests.running.plain import Says

X, Y = np.arange(10_000)[:, None], np.arange(10_000) % 100


@pytest.mark.parametrize(
    ("strategy", "models"),
    [
        (es.KFold(5, repeats=2_500), 1),
        (es.Holdout(repeats=10_000), 1),
        (es.Bootstrap(6_000), 1),
        (ShuffleSplit(30_000), 1),
        (es.KFold(2_000, repeats=501), 1),
        (es.KFold(5, repeats=1_999), 1_000),
    ],
)
def test_refusal_takes_little_memory(strategy, models):
    tracemalloc.start()
    try:
        with pytest.raises(es.EvalstatsError, match=r"the limit is .* Lower repeats="):
            es.evaluate({str(number): Says(0) for number in range(models)}, X, Y, strategy=strategy)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
