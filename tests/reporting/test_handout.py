import html
import re

import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from evalstats.cli.main import main
from tests.reporting.contents import table
from tests.samples import FOREST, KNN, cancer, cancer_run, fold_scores

NUMBER = r"(-?[\d.]*\d)"


@pytest.mark.parametrize("alpha", [0.05, 0.1])
@pytest.mark.parametrize("strategy", [es.KFold(10), es.Holdout(repeats=3), es.LeaveOneOut(), es.Bootstrap(12)])
def test_the_t_interval_is_scipys(strategy, alpha):
    run = cancer_run(strategy)
    summary = es.compare(run, alpha=alpha).summary
    for model, errors in run.errors().items():
        expected = stats.ttest_1samp(errors, 0).confidence_interval(1 - alpha)
        assert summary.loc[model, ["t_low", "t_high"]].tolist() == pytest.approx(list(expected))


def test_one_split_has_no_t_interval():
    assert es.compare(cancer_run(es.Holdout())).summary[["t_low", "t_high"]].isna().all(axis=None)


def test_only_the_paired_t_test_shows_the_t_interval():
    near_one = [1.0] * 9 + [0.9]  # its t interval passes 1
    scores = fold_scores({"forest": FOREST, "knn": KNN, "lucky": near_one})
    default, textbook = es.compare(scores).summary, es.compare(scores, test="paired_t")
    assert (default["ci_low"] < default["t_low"]).all()
    for model, *cells in table(textbook, "models").rows:
        expected = [f"{100 * end:.1f}" for end in default.loc[model.text, ["t_low", "t_high"]]]
        assert [cell.text for cell in cells[-2:]] == expected


def printed(capsys, flags):
    assert main(f"run iris --strategy all --jobs 1 {flags}".split()) == 0
    return capsys.readouterr().out


def test_a_calculator_reproduces_the_handout(capsys):
    text = printed(capsys, "--models lda,tree --folds 5 --repeats 4 --iterations 12")
    sections = re.split(r"\n\d\. .*\n", text)[2:]  # resubstitution has one iteration
    assert len(sections) == 4
    for section in sections:
        mean, critical, sd, size, low, high = map(
            float, re.search(rf"{NUMBER} ± {NUMBER} × {NUMBER} / √(\d+), or {NUMBER} to {NUMBER}", section).groups()
        )
        assert critical == round(stats.t.ppf(0.975, size - 1), 3)
        assert [mean - critical * sd / size**0.5, mean + critical * sd / size**0.5] == pytest.approx(
            [low, high], abs=0.01
        )
        m, s, n, t, p = map(
            float, re.search(rf"t = {NUMBER} / \({NUMBER} / √(\d+)\) = {NUMBER}.*?p [=<] {NUMBER}", section).groups()
        )
        assert round(m / (s / n**0.5), 2) == t
        assert 2 * stats.t.sf(abs(t), n - 1) == pytest.approx(p, abs=0.005)
        vectors = [line.split(", ") for line in re.findall(r"- [^:]*: (-?\d[-\d., …]*)\n", section)]
        assert len(vectors) == 3
        if n > 30:
            assert [len(vector) for vector in vectors] == [11] * 3
            continue
        a, b, differences = np.array(vectors, dtype=float)
        assert [len(a), a.mean(), a.std(ddof=1)] == pytest.approx([n, mean, sd], abs=0.01)
        assert a - b == pytest.approx(differences, abs=0.011)
        assert stats.ttest_rel(a, b).statistic == pytest.approx(t, abs=0.02)


def test_the_default_test_stands_beside_the_textbooks(tmp_path):
    runs = [cancer_run(each) for each in (es.KFold(5), es.Bootstrap(10))]
    text = es.report([es.compare(run, test="paired_t") for run in runs], tmp_path / "handout.md").read_text()
    comparisons = [es.compare(run) for run in runs]
    pairs = [each.pairs.set_index(["a", "b"]).loc[tuple(comparisons[0].order[:2])] for each in comparisons]
    expected = [pair[column] for pair in pairs for column in ("p_paired_t", "p_value")]
    found = re.findall(rf"\(p \S+ {NUMBER};", text)
    assert list(map(float, found)) == pytest.approx(expected, abs=0.001)


def test_the_methods_point_to_no_table_that_the_handout_lacks(tmp_path):
    comparisons = [es.compare(cancer_run(each)) for each in (es.KFold(5), es.Bootstrap(10))]
    assert "table of pairs" in es.report(comparisons[0], tmp_path / "one.md").read_text()
    assert "table of pairs" not in es.report(comparisons, tmp_path / "handout.md").read_text()


@pytest.mark.parametrize("names", [["only"], ["one", "its copy"]])
def test_one_model_and_equal_models_need_no_t(names, tmp_path):
    runs = [
        es.evaluate(dict.fromkeys(names, GaussianNB()), *cancer(), strategy=each) for each in (es.KFold(3), es.KFold(4))
    ]
    text = es.report([es.compare(run) for run in runs], tmp_path / "handout.md").read_text()
    assert text.count("√3") == text.count("√4") == 1
    assert not re.search(r"\bnan\b|∞", text)


def test_a_finding_that_all_strategies_share_is_said_once(tmp_path):
    X, y = cancer()
    rows = [*range(len(y)), *range(20)]  # some rows twice
    runs = [es.evaluate({"bayes": GaussianNB()}, X[rows], y[rows], strategy=es.KFold(k)) for k in (3, 4, 5)]
    (finding,) = runs[0].findings
    assert all(run.findings[0].code == finding.code for run in runs)
    text = es.report([es.compare(run) for run in runs], tmp_path / "handout.html").read_text()
    assert html.unescape(text).count(finding.statement) == 1
