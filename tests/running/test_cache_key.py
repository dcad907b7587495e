"""A change that the one repeated fit does not show still reaches the cache's key."""

import sys
import threading
from types import ModuleType

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import evalstats as es

X, Y = np.arange(8)[:, None], [0, 1] * 4
SPLITS = [([6, 7], [2, 3]), ([6, 7], [4, 5])]
SOURCE = """
import dataclasses, functools, os, pathlib
import numpy as np
from sklearn.base import BaseEstimator
{top}

class Model(BaseEstimator):
    {member}

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 3, {label}, 0)
"""


@pytest.mark.parametrize(
    ("top", "member", "label", "cached"),
    [
        ("LABEL = VALUE", "", "LABEL", True),
        ("TABLE = {'a': np.array([VALUE])}", "", "[TABLE[key][0] for key in 'a']", True),
        ("", "label = VALUE", "self.label", True),
        ("", "def label(self, value=VALUE): return value", "self.label()", True),
        ("", "def label(self, *, value=VALUE): return value", "self.label()", True),
        ("", "label = staticmethod(lambda: VALUE)", "self.label()", True),
        ("", "label = classmethod(lambda cls: VALUE)", "self.label()", True),
        ("", "label = property(lambda self: VALUE)", "self.label", True),
        ("inner = lambda: VALUE\ndef outer(): return inner()", "", "outer()", True),
        ("@functools.cache\ndef helper(): return VALUE", "", "helper()", True),
        ("helper = (lambda box: lambda: box[0])([VALUE])", "", "helper()", True),
        ("helper = functools.partial(int, VALUE)", "", "helper()", True),
        ("@dataclasses.dataclass\nclass Config:\n    label: int\nCONFIG = Config(VALUE)", "", "CONFIG.label", True),
        ("import own_settings\nown_settings.LABEL = VALUE", "", "own_settings.LABEL", True),
        (
            "import own_settings as settings\nsettings.LABEL = VALUE",
            "def label(self): from own_settings import LABEL; return LABEL",
            "self.label()",
            True,
        ),
        ("LABEL = VALUE", "", "globals()['LABEL']", False),
        ("os.environ['OWN_LABEL'] = 'VALUE'", "", "int(os.environ['OWN_LABEL'])", False),
        ("FILE = pathlib.Path('label')\nFILE.write_text('VALUE')", "", "int(FILE.read_text())", False),
    ],
)
def test_a_changed_value_is_never_answered_from_the_cache(top, member, label, cached, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OWN_LABEL", "")
    for name in ("own_settings", "own_models"):
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
    for value in (0, 1, 0):
        namespace = {"__name__": "own_models"}
        exec(SOURCE.format(top=top, member=member, label=label).replace("VALUE", str(value)), namespace)
        run = es.evaluate({"a": namespace["Model"]()}, X, Y, strategy=SPLITS, cache="cache")
        assert run.predictions()["a"].tolist() == [0, 0, value, value]
    assert len(list(tmp_path.rglob("*.npz"))) == (2 if cached else 0)
    assert [finding.code for finding in run.findings] == ([] if cached else ["cache_not_used"])


def test_a_value_that_cannot_be_hashed_means_a_refit(iris, tmp_path):
    lock = threading.Lock()
    model = make_pipeline(FunctionTransformer(lambda X: X + lock.locked()), LogisticRegression(max_iter=500))
    run = es.evaluate({"a": model}, *iris, strategy=es.KFold(2), cache=tmp_path)
    assert "without the cache" in run.notes[0]
    assert not list(tmp_path.rglob("*.npz"))


def test_common_models_are_cached_whole(iris, tmp_path):
    X, y = iris[0], iris[1] == 1
    models = {
        "steps": make_pipeline(FunctionTransformer(np.log1p), SelectKBest(chi2, k=2), LogisticRegression()),
        "search": RandomizedSearchCV(LogisticRegression(), {"C": stats.loguniform(0.1, 1)}, n_iter=1, cv=2),
        "forest": FrozenEstimator(RandomForestClassifier(2).fit(X, y)),
        "boosting": FrozenEstimator(HistGradientBoostingClassifier(max_iter=2).fit(X, y)),
    }
    first, second = (es.evaluate(models, X, y, strategy=es.KFold(2), cache=tmp_path) for _ in range(2))
    assert len(list(tmp_path.rglob("*.npz"))) == len(models)
    assert second.by_model["steps"].decision_values is not None
    for name in models:
        np.testing.assert_equal(vars(second.by_model[name]), vars(first.by_model[name]))
