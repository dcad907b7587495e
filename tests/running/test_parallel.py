import os
import subprocess
import sys
import time

import joblib
import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import evalstats as es
from evalstats.running.fitting import scheduling
from evalstats.running.models import load_models
from tests.running.plain import assert_same_run

MODELS = {
    "forest": RandomForestClassifier(5),
    "knn": KNeighborsClassifier(),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=5)),
    "bayes": make_pipeline(StandardScaler(), GaussianNB()),
}


@pytest.fixture(scope="module")
def digits():
    return load_digits(return_X_y=True)


@pytest.fixture(scope="module")
def alone(digits):
    return es.evaluate(MODELS, *digits, strategy=es.KFold(5))


@pytest.fixture
def handed_over(monkeypatch):
    """The numbers of tasks that went to workers."""
    counts, in_workers = [], scheduling._in_workers
    monkeypatch.setattr(scheduling, "_in_workers", lambda *a: counts.append(len(a[1])) or in_workers(*a))
    return counts


def set_threshold(monkeypatch, seconds):
    monkeypatch.setattr(scheduling, "WORTH_STARTING", seconds)
    monkeypatch.setattr(scheduling, "WORTH_WAKING", seconds)


def test_the_same_numbers_and_notes_when_workers_take_over(digits, alone, monkeypatch, handed_over):
    set_threshold(monkeypatch, 1e-6)
    assert_same_run(es.evaluate(MODELS, *digits, strategy=es.KFold(5), n_jobs=2), alone)
    assert handed_over == [14]
    assert "ConvergenceWarning" in alone.notes[0]


def test_little_work_stays_here(digits, alone, monkeypatch, handed_over):
    set_threshold(monkeypatch, 1e4)
    assert_same_run(es.evaluate(MODELS, *digits, strategy=es.KFold(5), n_jobs=2), alone)
    assert not handed_over


def test_the_same_numbers_in_threads(digits, alone):
    with joblib.parallel_config("threading", n_jobs=2):
        assert_same_run(es.evaluate(MODELS, *digits, strategy=es.KFold(5)), alone)


def test_a_failure_in_a_worker_names_the_model(iris):
    with pytest.raises(es.EvalstatsError, match=r"^'bad' failed in iteration \d+: .*'C'"):
        es.evaluate({"bad": SVC(C=-1)}, *iris, n_jobs=2, shortcuts=False)


def test_classes_from_a_models_file_reach_the_workers(iris, bayes, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # restores sys.path afterwards
    (tmp_path / "own.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "def same(X): return X\n"
        "class Own(GaussianNB):\n"
        "    def fit(self, X, y): return super().fit(same(X), y)\n"
        "bayes = Own()\n"
    )
    run = es.evaluate(load_models(f"{tmp_path}/own.py:bayes"), *iris, n_jobs=2, shortcuts=False)
    assert run.errors().equals(es.evaluate(bayes, *iris).errors())


def test_dask_gives_the_same_numbers_though_a_worker_dies(iris, tmp_path):
    distributed = pytest.importorskip("distributed")
    here, log, tomb = os.getpid(), tmp_path / "fits", tmp_path / "tomb"

    class Mortal(GaussianNB):
        def fit(self, X, y):
            if os.getpid() != here:
                with log.open("a") as stream:
                    print(os.getpid(), file=stream)
                time.sleep(0.02)
                if len(log.read_text().split()) >= 8 and not tomb.exists():
                    tomb.touch()
                    os._exit(9)
            return super().fit(X, y)

    models = {"mortal": Mortal(), "forest": RandomForestClassifier(3)}
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, local_directory=tmp_path) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config("dask"),
    ):
        run = es.evaluate(models, *iris, n_jobs=-1)
    assert tomb.exists() and len(np.unique(log.read_text().split())) >= 2
    assert_same_run(run, es.evaluate(models, *iris))


class Guesses(GaussianNB):
    def predict(self, X):
        time.sleep(0.005)  # lets another thread in
        return np.random.choice(self.classes_, len(X))  # noqa: NPY002


def test_threads_do_not_disturb_the_global_generators(digits):
    X, y = digits[0][:300], digits[1][:300]
    models = {"guess": Guesses(), "liblinear": LinearSVC(dual=True, max_iter=20), "tree": RandomForestClassifier(2)}
    with joblib.parallel_config("threading", n_jobs=3):
        threaded = es.evaluate(models, X, y, strategy=es.KFold(5))
    alone = es.evaluate(models, X, y, strategy=es.KFold(5))
    assert threaded.predictions().equals(alone.predictions())
    np.testing.assert_array_equal(threaded.by_model["liblinear"].scores, alone.by_model["liblinear"].scores)


def test_the_multiprocessing_back_end(iris):
    models = {"bayes": GaussianNB(), "forest": RandomForestClassifier(2)}
    with joblib.parallel_config("multiprocessing", n_jobs=2):
        run = es.evaluate(models, *iris)
    assert_same_run(run, es.evaluate(models, *iris))


def test_dask_with_one_worker_of_one_thread(iris, bayes, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, local_directory=tmp_path) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config("dask"),
    ):
        runs = [es.evaluate(bayes, *iris, strategy=es.KFold(3), n_jobs=n_jobs) for n_jobs in (None, -1)]
    for run in runs:
        assert_same_run(run, es.evaluate(bayes, *iris, strategy=es.KFold(3)))


SLEEPERS = """
import os, pathlib, sys, time
import joblib
import evalstats as es

class Sleeps:
    def fit(self, X, y):
        pathlib.Path(sys.argv[1], str(os.getpid())).touch()
        time.sleep(120)
    def predict(self, X): ...

if __name__ == "__main__":
    with joblib.parallel_config(sys.argv[2]):
        es.evaluate({"m": Sleeps()}, [[i] for i in range(20)], [0, 1] * 10, n_jobs=2, shortcuts=False)
"""


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_workers_end_when_their_parent_is_killed(tmp_path, backend):
    psutil = pytest.importorskip("psutil")
    (script := tmp_path / "sleepers.py").write_text(SLEEPERS)
    (started := tmp_path / "started").mkdir()

    def wait_until(condition, seconds):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.1)

    def alive(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with subprocess.Popen([sys.executable, script, started, backend]) as parent:
        wait_until(lambda: len(list(started.iterdir())) == 2 or parent.poll() is not None, 90)
        workers = [psutil.Process(int(path.name)) for path in started.iterdir()]
        parent.kill()
    wait_until(lambda: not any(map(alive, workers)), 10)
    survivors = list(filter(alive, workers))
    for worker in survivors:
        worker.kill()
    assert len(workers) == 2 and not survivors
