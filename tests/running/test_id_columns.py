"""Ids with gaps are no features of `evalstats run`."""

import numpy as np
import pandas as pd
import pytest

from evalstats.reading.data import read_data

RANDOM = np.random.default_rng(0)
RISING = RANDOM.integers(1, 9, size=60).cumsum()
SHUFFLED = RANDOM.permutation(RISING)


@pytest.fixture
def read(tmp_path):
    def read(header, values, **options):
        table = pd.DataFrame({header: values, "x": np.sin(np.arange(60)), "y": np.arange(60) // 30})
        table.to_csv(tmp_path / "data.csv", index=False)
        return read_data(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    ("header", "values", "in_verdict"),
    [("record", RISING, False), ("Serial", SHUFFLED, False), ("entry", RISING, True), ("entry", RISING[::-1], True)],
)
def test_ids_with_gaps_are_left_out(read, header, values, in_verdict):
    data = read(header, values)
    assert list(data.X) == ["x"]
    assert [(each.code, each.in_verdict) for each in data.findings] == [("row_id_column", in_verdict)]
    assert header in read(header, values, keep=header).X


@pytest.mark.parametrize(
    ("header", "values"),
    [("income", SHUFFLED), ("age", RISING // 10), ("record", RISING + 0.5), ("record", RISING % 7)],
)
def test_measurements_stay(read, header, values):
    assert header in read(header, values).X
