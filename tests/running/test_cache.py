import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import evalstats as es
from tests.running.plain import Says, assert_same_run

FIVE = es.KFold(5)
FITS = []
SETTING = {"power": 1}


class Counting(GaussianNB):
    def fit(self, X, y):
        FITS.append(self.var_smoothing)
        return super().fit(X ** SETTING["power"], y)


@pytest.fixture
def fits_made(iris, tmp_path):
    """Evaluates with the cache, checks the run against one without, and gives the number of fits that it made."""

    def run(models=None, X=iris[0], y=iris[1], strategy=FIVE):
        models = models or {"a": Counting()}
        fresh = es.evaluate(models, X, y, strategy=strategy)
        FITS.clear()
        assert_same_run(es.evaluate(models, X, y, strategy=strategy, cache=tmp_path / "cache"), fresh)
        return len(FITS)

    return run


def test_only_new_fits_and_one_check_per_model_are_made(fits_made):
    assert fits_made() == 5
    assert fits_made({"renamed": Counting()}) == 1
    assert fits_made({"a": Counting(), "b": Counting(var_smoothing=0.1), "labels only": Says(1)}) == 1 + 5
    assert fits_made({"labels only": Says(1)}) == 0
    assert fits_made(strategy=es.KFold(5, repeats=2)) == 1 + 5
    assert [fits_made(strategy=es.Bootstrap(3)) for _ in range(2)] == [4, 1]


def test_other_data_are_fitted_anew(fits_made, iris):
    X, y = iris
    fits_made()
    nudged = X.copy()
    nudged[7, 0] += 1e-12
    assert fits_made(X=nudged) == fits_made(X=pd.DataFrame(X)) == fits_made(y=y + 1) == 5


def test_changed_code_is_noticed(fits_made, monkeypatch):
    fits_made()
    monkeypatch.setitem(SETTING, "power", 1.1)
    assert [fits_made(), fits_made()] == [5, 1]


def test_a_change_that_the_checked_fit_does_not_show_is_noticed(fits_made, iris):
    for function in (lambda X: X, lambda X: X + (len(X) == 99)):
        models = {"a": make_pipeline(FunctionTransformer(function), Counting())}
        assert fits_made(models, strategy=[(range(20, 120), [0]), (range(20, 119), [0, 149])]) == 2


def test_warnings_are_remembered(fits_made):
    models = {"a": make_pipeline(FunctionTransformer(lambda X: np.nan_to_num(np.log(X - 1), neginf=0)), Counting())}
    assert [fits_made(models), fits_made(models)] == [5, 1]


def test_damaged_entries_are_refitted(fits_made, tmp_path):
    fits_made()
    cut, flipped, swapped, intact = sorted(tmp_path.rglob("*.npz"))
    cut.write_bytes(cut.read_bytes()[:300])
    content = bytearray(flipped.read_bytes())
    content[len(content) * 2 // 3] ^= 1
    flipped.write_bytes(content)
    swapped.write_bytes(intact.read_bytes())
    assert [fits_made(), fits_made()] == [1 + 3, 1]
    with np.load(intact, allow_pickle=False) as entry:
        assert not any(array.dtype.hasobject for array in entry.values())


SCRIPT = """
import os, sys
import evalstats as es
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

fits = []

class Mortal(GaussianNB):
    def fit(self, X, y):
        fits.append(1)
        if len(fits) == int(sys.argv[1]):
            os._exit(9)
        return super().fit(X, y)

run = es.evaluate({"a": Mortal()}, *load_iris(return_X_y=True), strategy=es.KFold(5, repeats=5), cache="cache")
print(len(fits), run.fitting.data_fingerprint, run.by_model["a"].scores.tobytes().hex())
"""


def test_a_killed_run_resumes_and_processes_share_the_folder(tmp_path, iris, bayes):
    def start(dies_at):
        environment = os.environ | {"PYTHONHASHSEED": "random"}
        command = [sys.executable, "-c", SCRIPT, str(dies_at)]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, env=environment)

    with start(dies_at=11) as killed:
        assert killed.wait() == 9
    run = es.evaluate(bayes, *iris, strategy=es.KFold(5, repeats=5))
    for process in [start(0), start(0)]:
        fits, *results = process.communicate()[0].split()
        assert int(fits) <= 1 + 15
        assert results == [run.fitting.data_fingerprint, run.by_model["bayes"].scores.tobytes().hex()]
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 24
