"""Text among a model's parameters reaches no report, file or message. All secrets here are made up."""

import json
import traceback
import warnings
import zipfile
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import evalstats as es

SECRET = "zq7madeupvalue"
URL = f"https://ann:{SECRET}@example.invalid/v1"


class Remote(ClassifierMixin, BaseEstimator):
    def __init__(self, setting=None, retries=0):
        self.setting, self.retries = setting, retries

    def fit(self, X, y, token=None):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


class Warns(Remote):
    def fit(self, X, y, token=None):
        warnings.warn(f"slow answer for password {SECRET}", stacklevel=1)
        return super().fit(X, y)


class Fails(Remote):
    def fit(self, X, y):
        raise ConnectionError(f"refused: {self!r}")


class Uncopyable(Remote):
    def __sklearn_clone__(self):
        raise TypeError(f"cannot copy {self!r}")


class OnlyRepr:
    __slots__ = ()

    def __repr__(self):
        return f"Client({SECRET})"


class Splitter(KFold):
    def __init__(self, source):
        super().__init__(3)
        self.source = source


def shown(run, folder):
    """All that a run writes, as one text."""
    comparison, decision = es.compare(run), es.gate(run, "bayes", "m", margin=0.1)
    files = [es.report(comparison, folder / f"report.{suffix}", full=True) for suffix in ("html", "md", "tex", "json")]
    files += [es.report(decision, folder / "gate.html", full=True), run.save(folder / "again.evalstats")]
    texts = [path.read_bytes().decode("latin-1") for path in files]
    return "\n".join([*texts, str(comparison), repr(run), repr(run.fits), repr(run.findings)])


def parameters(model, iris):
    return es.evaluate({"m": model}, *iris, strategy=es.Holdout()).fits["m"].parameters


def test_no_report_saved_run_or_cache_entry_holds_a_secret(iris, bayes, tmp_path):
    models = {"m": Warns(URL, retries=3), **bayes}
    options = {"strategy": Splitter(URL), "fit_params": {"m": {"token": SECRET}}, "cache": tmp_path / "fits"}
    run = es.evaluate(models, *iris, **options)
    assert run.fits["m"].parameters == "Warns(retries=3, setting=...), fitted with {'token': ...}"
    assert run.findings[0].values["message"].startswith("slow answer for password")
    text, entries = shown(run, tmp_path), list((tmp_path / "fits").rglob("*.npz"))
    assert "retries=3" in text and SECRET not in text
    assert len(entries) == 4 and not any(SECRET.encode() in path.read_bytes() for path in entries)


@pytest.mark.parametrize(
    "setting",
    [
        SECRET,
        SECRET.encode(),
        [(f"my note {SECRET}", 1)],
        {SECRET: 1},
        {"headers": {SECRET}},
        np.array([SECRET]),
        np.array([SECRET] * 200),
        pd.DataFrame({SECRET: [SECRET]}, index=[SECRET]),
        partial(print, end=SECRET),
        PurePosixPath(SECRET),
        OnlyRepr(),
        FunctionTransformer(kw_args={"key": SECRET}),
        SVC(kernel=SECRET),
    ],
    ids=lambda setting: type(setting).__name__,
)
def test_text_is_left_out_whatever_holds_it(iris, setting):
    text = parameters(Remote(setting, retries=2), iris)
    assert text.startswith("Remote(retries=2, setting=") and SECRET not in text


@pytest.mark.parametrize(
    ("model", "text"),
    [
        (SVC(C=np.float64(2), kernel="linear", random_state=1), "SVC(C=2.0, kernel='linear', random_state=1)"),
        (KNeighborsClassifier(metric="cosine"), "KNeighborsClassifier(metric='cosine')"),
        (SVC(kernel=lambda a, b: a @ b.T), "SVC(kernel=<lambda>, random_state=0)"),
        (
            make_pipeline(SelectKBest(chi2, k=2), Remote("linear")),
            "Pipeline(steps=[('selectkbest', SelectKBest(k=2, score_func=chi2)), ('remote', Remote(setting=...))])",
        ),
        (
            GridSearchCV(Pipeline([("last", SVC())]), {"last__kernel": ["rbf", "poly"]}, scoring="f1_macro"),
            "GridSearchCV(estimator=Pipeline(steps=[('last', SVC(random_state=0))]), "
            "param_grid={'last__kernel': ['rbf', 'poly']}, scoring='f1_macro')",
        ),
        (
            RandomizedSearchCV(GaussianNB(), {"var_smoothing": stats.uniform(1, 2)}, n_iter=1, cv=KFold(3)),
            "RandomizedSearchCV(cv=KFold(n_splits=3), estimator=GaussianNB(), n_iter=1, "
            "param_distributions={'var_smoothing': uniform(1, 2)}, random_state=0)",
        ),
    ],
)
def test_numbers_names_and_a_librarys_options_are_kept(iris, model, text):
    assert parameters(model, iris) == text


@pytest.mark.parametrize(
    "arguments",
    [
        {"models": {"m": Fails(URL)}},
        {"models": {"m": Fails(["filler " * 200, URL, "filler " * 200])}},
        {"models": {"m": Uncopyable(URL)}},
        {"models": {"m": GridSearchCV(Remote(URL), {"misspelt": [1]})}},
        {"models": {Remote(URL): "m"}},
        {"strategy": Remote(URL)},
        {"metrics": Remote(URL)},
        {"fit_params": {Remote(URL): {}}},
    ],
)
def test_no_error_prints_a_secret(iris, bayes, arguments):
    with pytest.raises(es.EvalstatsError) as raised:
        es.evaluate(**{"models": bayes, "X": iris[0], "y": iris[1], **arguments})
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_models_that_differ_only_in_text_do_not_share_cache_entries(iris, tmp_path):
    for prompt in ("first prompt", "second prompt"):
        es.evaluate({"m": Remote(prompt)}, *iris, strategy=es.KFold(3), cache=tmp_path / "fits")
    assert len(list((tmp_path / "fits").iterdir())) == 2


@pytest.mark.parametrize(
    ("number", "saved", "reported"),
    [
        (1, f"Remote(key='{SECRET}', retries=-3)", "Remote(key=..., retries=-3)"),
        (2, f"Remote(f=<lambda>, n=3), fitted with {{'url': '{URL}'}}", "Remote(f=..., n=3), fitted with {...: ...}"),
        (2, f"Remote(client=Client({SECRET}), key='{SECRET}')", "Remote(client=Client(...), key=...)"),
        (2, f"Remote(engine=Engine({URL}), key='{SECRET}')", "Remote(...)"),
    ],
)
def test_an_older_file_opens_whole_and_its_reports_leave_the_text_out(number, saved, reported, tmp_path):
    path, note = tmp_path / "old.evalstats", f"'m' gave a warning in 1 of 5 fits: UserWarning: bad key {SECRET}."
    with zipfile.ZipFile(Path(__file__).parents[1] / "core" / f"format-{number}.evalstats") as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members["run.json"])
    manifest["models"][0] |= {"name": "m", "parameters": saved}
    manifest["design"]["splitter"] = f"Splitter(source='{URL}')"
    manifest |= {"notes": [note], "findings": [{"code": "fit_warning", "text": note, "values": {"message": SECRET}}]}
    reason = f"'m' failed on a half (OSError: {SECRET})"
    manifest["findings"].append({"code": "halves_missing", "text": f"No, as {reason}.", "values": {"reason": reason}})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"run.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    run = es.load(path)
    assert run.fits["m"].parameters == saved
    text = shown(run, tmp_path)
    assert reported in text and "bad key" in text and SECRET not in text
