"""Ids with gaps are no features of `evalstats run`."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.samples import codes, in_verdict, run_on

RANDOM = np.random.default_rng(0)
RISING = RANDOM.integers(1, 9, size=60).cumsum()
SHUFFLED = RANDOM.permutation(RISING)


@pytest.fixture
def read(tmp_path):
    def read(header, values, *flags):
        table = pd.DataFrame({header: values, "x": np.sin(np.arange(60)), "y": np.arange(60) // 30})
        return run_on(table, tmp_path, *flags)

    return read


@pytest.mark.parametrize(
    ("header", "values", "is_assumed"),
    [("record", RISING, False), ("Serial", SHUFFLED, False), ("entry", RISING, True), ("entry", RISING[::-1], True)],
)
def test_ids_with_gaps_are_left_out(read, header, values, is_assumed):
    run = read(header, values)
    assert (run.fitting.features, "row_id_column" in codes(run)) == (1, True)
    assert ("row_id_column" in in_verdict(run)) == is_assumed
    assert read(header, values, "--keep", header).fitting.features == 2


@pytest.mark.parametrize(
    ("header", "values"),
    [("income", SHUFFLED), ("age", RISING // 10), ("record", RISING + 0.5), ("record", RISING % 7)],
)
def test_measurements_stay(read, header, values):
    assert read(header, values).fitting.features == 2
