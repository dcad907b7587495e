import warnings

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import evalstats as es
from evalstats.core.combining import combine
from tests.running.plain import Says, assert_same_run, plain_fits

PLAIN, HALVED = es.KFold(3), es.KFold(3, halves=5)


class WarnsOnFewRows(GaussianNB):
    def fit(self, X, y):
        if len(X) < 80:
            warnings.warn("few rows", stacklevel=1)
        return super().fit(X, y)


class ScoresOnManyRows(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X) * (1 if self.class_count_.sum() > 80 else 2)


def reason(run):
    (finding,) = [finding for finding in run.findings if finding.code == "halves_missing"]
    assert finding.in_verdict
    assert "halves" not in run.refits
    return finding.text


def test_the_default_adds_halves_and_leaves_the_main_splits_alone(bayes, iris):
    run, plain = es.evaluate(bayes, *iris), es.evaluate(bayes, *iris, strategy=es.KFold(5, repeats=5))
    assert (len(run.splits), len(run.refits["halves"].splits), len(run.fits["bayes"].seconds)) == (25, 100, 25)
    assert run.splits.fingerprint == plain.splits.fingerprint
    assert run.predictions().equals(plain.predictions())
    assert (run.keys.repeat.tolist(), run.keys.fold.tolist()) == (sorted([*range(5)] * 5), [*range(5)] * 5)


@pytest.mark.parametrize(("rows", "halves"), [(4999, 10), (5000, 6)])
def test_larger_data_get_fewer_halves(rows, halves):
    run = es.evaluate({"m": Says(0)}, np.arange(rows)[:, None], np.arange(rows) % 2)
    assert len(run.refits["halves"].splits) == halves * 2 * 5


@pytest.mark.parametrize("grouped", [False, True])
def test_each_pair_of_halves_divides_the_units_and_each_half_is_cross_validated(bayes, iris, grouped):
    X, y = iris
    units = np.arange(150) % 41 if grouped else np.arange(150)
    refit = es.evaluate(bayes, X, y, strategy=HALVED, groups=units if grouped else None).refits["halves"]
    assert refit.repeat.tolist() == sorted([*range(10)] * 5)
    halves = [np.concatenate([test for _, test in refit.splits[i : i + 5]]) for i in range(0, 50, 5)]
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert sorted([*first, *second]) == list(range(150))
        assert set(units[first]).isdisjoint(units[second])
        assert len(set(units[first])) == len(set(units)) // 2
    for (train, test), half in zip(refit.splits, refit.repeat, strict=True):
        assert sorted([*train, *test]) == sorted(halves[half])
        assert set(units[train]).isdisjoint(units[test])
    assert len({tuple(np.bincount(y[half])) for half in halves}) > 2
    labels = [model.predict(test) for model, test, _ in plain_fits(GaussianNB(), X, y, refit.splits)]
    assert refit.by_model["bayes"].labels.tolist() == np.concatenate(labels).tolist()


def test_every_training_set_holds_a_class_of_four_rows(bayes, iris):
    X, y = iris[0][:104], iris[1][:104]
    assert all(2 in y[train] for train, _ in es.evaluate(bayes, X, y, strategy=HALVED).refits["halves"].splits)


@pytest.mark.parametrize(
    ("y", "why"),
    [
        ([0, 1] * 9, "fewer than 20 rows"),
        ([0] * 30 + [1] * 3, "a class has fewer than 4 rows"),
        ([*range(20)] * 4, "too rare"),
    ],
)
def test_data_that_cannot_be_halved_still_run(y, why):
    assert why in reason(es.evaluate({"majority": DummyClassifier()}, np.eye(len(y)), y, strategy=HALVED))


@pytest.mark.parametrize("options", [{}, {"n_jobs": 2, "shortcuts": False}])
def test_a_model_that_fails_on_a_half_costs_only_the_halves(bayes, iris, options):
    models = {**bayes, "knn": KNeighborsClassifier(70)}
    run = es.evaluate(models, *iris, strategy=HALVED, **options)
    assert "'knn' failed on a half (ValueError" in reason(run)
    assert run.predictions().equals(es.evaluate(models, *iris, strategy=PLAIN).predictions())


def test_what_happens_on_the_halves_leaves_the_main_fits_alone(iris):
    assert es.evaluate({"warns": WarnsOnFewRows()}, *iris, strategy=HALVED).findings == ()
    run = es.evaluate({"odd": ScoresOnManyRows()}, *iris, strategy=HALVED, metrics="log_loss")
    assert run.by_model["odd"].probabilities
    assert "another kind of class scores" in reason(run)


def test_workers_the_cache_and_the_file_keep_the_halves(bayes, iris, tmp_path):
    run = es.evaluate(bayes, *iris, strategy=HALVED, cache=tmp_path)
    assert len(list(tmp_path.rglob("*.npz"))) == 52
    assert_same_run(run, es.evaluate(bayes, *iris, strategy=HALVED, cache=tmp_path))
    assert_same_run(run, es.evaluate(bayes, *iris, strategy=HALVED, n_jobs=2, shortcuts=False))
    assert_same_run(run, es.load(run.save(tmp_path / "run.evalstats")))


def test_runs_combine_with_halves_only_if_all_have_the_same(bayes, iris):
    run, other = es.evaluate(bayes, *iris, strategy=HALVED), {"majority": DummyClassifier()}
    both = combine([run, es.evaluate(other, *iris, strategy=HALVED)])
    assert list(both.refits["halves"].by_model) == ["bayes", "majority"]
    for strategy in (PLAIN, es.KFold(3, halves=6)):
        runs = [run, es.evaluate(other, *iris, strategy=strategy)]
        assert "the same halves" in reason(combine(runs)) == reason(combine(runs[::-1]))


@pytest.mark.parametrize("halves", [1, 4, -1, True, 5.0, None])
def test_too_few_halves_are_refused(halves):
    with pytest.raises(es.EvalstatsError, match="Give 0, or a whole number from 5"):
        es.KFold(halves=halves)
