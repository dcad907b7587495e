"""Only numbers that sum to 1 in each row are scored as probabilities."""

import pytest
from sklearn.naive_bayes import GaussianNB

import evalstats as es


class Shrunk(GaussianNB):
    def predict_proba(self, X):
        return 0.3 * super().predict_proba(X)


class Rounded(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X).round(2).astype("float32")


@pytest.mark.parametrize("metric", ["brier", "log_loss"])
def test_rows_that_do_not_sum_to_1_only_rank(iris, metric):
    with pytest.raises(es.EvalstatsError, match=r"'m' gave a row that sums to 0\.3\."):
        es.evaluate({"m": Shrunk()}, *iris, strategy=es.KFold(3), metrics=metric)
    run = es.evaluate({"m": Shrunk(), "plain": GaussianNB()}, *iris, strategy=es.KFold(3))
    assert "do not sum to 1" in run.notes[0]
    assert run.scores("roc_auc").m.tolist() == pytest.approx(run.scores("roc_auc").plain.tolist(), abs=1e-3)
    with pytest.raises(es.EvalstatsError, match="probabilities"):
        run.scores(metric)


def test_rounded_probabilities_count(iris):
    run = es.evaluate(
        {"m": Rounded(var_smoothing=1), "plain": GaussianNB(var_smoothing=1)}, *iris, strategy=es.KFold(3)
    )
    assert run.scores("brier").m.tolist() == pytest.approx(run.scores("brier").plain.tolist(), abs=0.005)
