"""A run that is too large is refused before its splits are made."""

import tracemalloc

import numpy as np
import pytest
from sklearn.model_selection import ShuffleSplit

import evalstats as es
from evalstats.cli.main import main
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


def test_very_many_fits_are_announced_before_any_split_is_made(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(es.KFold, "_plan", interrupt)
    assert main(["run", "iris", "--repeats", "100000"]) == 2
    assert capsys.readouterr().err.startswith("This run takes up to 2,000,400 fits: 4 models on 500,100 splits.")
    assert main(["run", "iris", "--repeats", "3"]) == 2
    with pytest.raises(KeyboardInterrupt):
        es.evaluate({"m": Says(0)}, X[:200], Y[:200] % 2, strategy=es.KFold(5, repeats=10_000), progress=False)
    assert "fits" not in capsys.readouterr().err
