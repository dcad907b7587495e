import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.dummy import DummyClassifier

import evalstats as es
from tests.running.plain import Says

X = np.array([[1, 0], [3, 4], [0, 6]])


def fingerprint(X=X, y=(0, 1, 1), groups=None):
    run = es.evaluate({"m": DummyClassifier()}, X, y, groups=groups, strategy=es.Resubstitution())
    return run.fitting.data_fingerprint


def test_the_fingerprint_follows_the_content_and_not_its_storage():
    same = [np.asfortranarray(X), X.astype(">f4"), X.astype("int8"), pd.DataFrame(X, [7, 8, 9], ["a", "b"])]
    assert set(map(fingerprint, same)) == {fingerprint()}
    assert fingerprint(sparse.csc_matrix(X)) == fingerprint(sparse.coo_array(X * 1.0))
    texts = ["a", None, "c"]
    assert (
        fingerprint(texts) == fingerprint(pd.Series(texts, dtype="category")) == fingerprint(pd.Series(pd.array(texts)))
    )


def test_any_change_shows_in_the_fingerprint():
    others = [X + 1e-9, X[::-1], X[:, ::-1], X + 2**60, X + 2**60 + 1, ["a", "b", "c"], ["ab", "", "c"]]
    others += [pd.DataFrame({"day": pd.date_range(start, periods=3), "n": X[:, 0]}) for start in ("2020", "2021")]
    others += [[{"a": 1}] * 3, [{"a": 2}] * 3, sparse.csr_array(X), sparse.csr_array(X[::-1])]
    found = [fingerprint(), *map(fingerprint, others), fingerprint(y=(0, 0, 1)), fingerprint(y=list("abb"))]
    found += [fingerprint(groups=[1, 1, 2]), fingerprint(groups=[1, 2, 2])]
    assert len(set(found)) == len(found)


def parameters(setting):
    model = Says(0)
    model.setting = setting
    return es.evaluate({"m": model}, X, [0, 1, 1], strategy=es.Resubstitution()).fits["m"].parameters


def test_the_parameters_name_functions_and_sort_sets():
    assert parameters([np.log1p, np.mean, {2, 1}]) == "Says(label=0, setting=[log1p, mean, {1, 2}])"


def test_the_parameters_hold_every_number_and_no_address():
    text = parameters([np.random.RandomState(0), list(range(500)), object()])
    assert str(list(range(500))) in text and "0x" not in text and "\n" not in text
    assert parameters(np.arange(999)) != parameters(np.r_[0:500, 0, 501:999])
