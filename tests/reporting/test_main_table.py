import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from evalstats.cli.main import main
from tests.core.errors import refused
from tests.samples import AWKWARD_NAMES, FOREST, KNN, cancer, cancer_run, dataset_table, fold_scores, ranked

KNN_NAME = es.Latex("$k$-NN", text="k-NN")


def by_seed(models=("ours", "svm", "knn"), datasets=8, gap=0.02):
    random = np.random.default_rng(0)
    rows = [
        (f"set {dataset}", model, seed, 0.9 - dataset / 1000 - gap * place + random.normal(0, 0.01))
        for dataset in range(datasets)
        for place, model in enumerate(models)
        for seed in range(5)
    ]
    return pd.DataFrame(rows, columns=["dataset", "model", "seed", "accuracy"])


def cells(table):
    return pd.DataFrame(table.to_dict()["cells"]).set_index(["row", "column"])


def where(flags):
    return set(flags.index[flags])


def test_cells_are_the_means_and_standard_deviations_in_the_authors_order():
    scores = by_seed()
    table = es.table(ranked(scores), models=["knn", "svm", "ours"], names={"knn": KNN_NAME}, decimals=1, summary=())
    moments = (100 * scores.set_index(["dataset", "model"])["accuracy"]).groupby(level=[0, 1]).agg(["mean", "std"])
    expected = moments.apply(lambda own: f"{own['mean']:.1f} ± {own['std']:.1f}", axis=1).unstack()
    frame = table.to_frame().map(lambda text: text.removesuffix(" †"))
    assert list(frame) == ["k-NN", "svm", "ours"]
    assert frame.to_numpy().tolist() == expected[["knn", "svm", "ours"]].to_numpy().tolist()


def test_intervals_are_those_of_each_data_set():
    scores = by_seed()
    own = 100 * scores.query("dataset == 'set 3' and model == 'ours'")["accuracy"]
    low, high = stats.ttest_1samp(own, 0).confidence_interval()
    frame = es.table(ranked(scores), spread="ci").to_frame()
    assert frame.loc["set 3", "ours"] == f"{own.mean():.2f} ({low:.2f} to {high:.2f})"


def test_summaries_and_bold_follow_the_metrics_direction():
    errors = pd.DataFrame({"dataset": list("xyz"), "a": [0.1, 0.2, 0.3], "b": [0.2, 0.2, 0.25], "c": [0.4, 0.5, 0.2]})
    ranking = es.rank(es.read_scores(errors, metric="error"))
    table = es.table(ranking, models=list("abc"), summary=("mean", "rank", "wins"), decimals=1)
    summaries = [["20.0", "21.7", "36.7"], ["1.83", "1.83", "2.33"], ["2", "1", "1"]]
    assert table.to_frame().loc[["Mean", "Mean rank", "Wins"]].to_numpy().tolist() == summaries
    best = {"x": "a", "y": "ab", "z": "c", "Mean": "a", "Mean rank": "ab", "Wins": "a"}
    assert where(cells(table)["bold"]) == {(row, model) for row, models in best.items() for model in models}
    assert es.table(ranking, transpose=True).to_frame().T.equals(es.table(ranking).to_frame())


def test_a_model_far_behind_is_not_bold_where_the_test_has_no_power():
    ranking = ranked(dataset_table(["good", "poor"], datasets=4, gap=0.25))
    comparison = es.compare(fold_scores({"good": [0.9, 0.8, 0.95], "poor": [0.4, 0.75, 0.75]}))
    for result in (ranking, comparison):
        assert result.contenders == ["good", "poor"]
        found = cells(es.table(result))
        assert found["bold"].any()
        assert not any("poor" in place for place in where(found["bold"]))
        assert not found["mark"].any()


@pytest.mark.parametrize("baseline", [None, "svm"])
def test_marks_are_the_verdicts_of_compare_and_rank(baseline):
    scores = by_seed(gap=0.015)
    ranking = ranked(scores, baseline=baseline)
    options = {"baseline": baseline, "correction": "none" if baseline else "holm"}
    results = {name: es.compare(es.read_scores(scores, dataset=name), **options) for name in ranking.scores.index}
    expected = {}
    for row, result in {**results, "Mean rank": ranking}.items():
        for a, b, better in result.pairs.dropna(subset="better")[["a", "b", "better"]].to_numpy():
            if baseline:
                expected[row, a] = "○" if better == a else "●"
            elif better == result.order[0]:
                expected[row, b if better == a else a] = "†"
    table = es.table(ranking)
    marks = cells(table)["mark"]
    assert marks[marks != ""].to_dict() == expected
    assert 4 < len(expected) < 18
    assert all(mark in table.caption for mark in expected.values())


def test_a_comparison_has_a_column_per_metric():
    run = cancer_run(es.KFold(5))
    found = cells(es.table(es.compare(run)))
    for column, metric, factor in (("Error", "error", 100), ("Brier", "brier", 1)):
        own = found[found.index.get_level_values("column").str.startswith(column)].droplevel("column")
        means = run.scores(metric).mean()[own.index]
        assert own["value"].tolist() == pytest.approx((factor * means).tolist())
        assert where(own["bold"]) == {means.idxmin()}


def test_a_score_tables_other_metrics_are_shown():
    scores = pd.DataFrame({"model": ["a"] * 10 + ["b"] * 10, "fold": [*range(10)] * 2, "accuracy": FOREST + KNN})
    scores["log_loss"] = 2 * scores["accuracy"]
    found = cells(es.table(es.compare(es.read_scores(scores), metric="accuracy")))
    assert found["value"].tolist() == pytest.approx(
        [factor * np.mean(own) for own in (FOREST, KNN) for factor in (100, 2)]
    )
    assert found["bold"].tolist() == [True, False, False, True]


def test_failed_and_missing_cells_are_printed():
    scores = dataset_table(["a", "b", "c"], datasets=6).astype(object)
    scores.loc[1, "a"], scores.loc[2, "b"] = "OOM", np.nan
    table = es.table(ranked(scores), summary=("mean", "wins"))
    frame = table.to_frame()
    assert (frame.loc["set001", "a"], frame.loc["set002", "b"], frame.loc["Mean", "a"]) == ("OOM", "–", "–")
    assert frame.loc["Wins"].astype(int).sum() == 5
    assert "OOM" in table.caption
    assert not cells(table).loc[[("set001", "a"), ("set002", "b")], "bold"].any()


def test_a_comparison_keeps_the_row_of_a_model_that_failed():
    models = {"broken": GaussianNB(priors=[1.0]), "bayes": GaussianNB()}
    run = es.evaluate(models, *cancer(), strategy=es.KFold(3), on_error="record")
    table = es.table(es.compare(run), spread=None, decimals=1)
    assert table.to_frame().iloc[:, 0].to_dict() == {
        "bayes": f"{100 * run.errors()['bayes'].mean():.1f}",
        "broken": "failed",
    }
    assert "failed" in table.caption


def test_only_latex_objects_are_markup(tmp_path):
    names = {"a": KNN_NAME, "b": "$k$ & <b>", "set000": es.Latex(r"\textsc{Iris}", text="=Iris")}
    table = es.table(ranked(baseline="a"), names=names, caption=es.Latex(r"\emph{Main}.", text="Main."))
    latex = table.to_latex()
    assert latex.count("$k$-NN") == 2  # the column and the caption
    assert all(part in latex for part in (r"\textsc{Iris}", r"\caption{\emph{Main}. ", r"{\char36}k{\char36} \&"))
    texts = {kind: es.report(table, tmp_path / f"t.{kind}").read_text() for kind in ("md", "html", "csv", "json")}
    assert all("k-NN" in text and "$k$-NN" not in text and "textsc" not in text for text in texts.values())
    assert "$k$ &amp; &lt;b&gt;" in texts["html"]
    assert r"\$k\$ \& \<b\>" in texts["md"]
    assert table.to_markdown().strip() == texts["md"].strip()
    assert "\n'=Iris," in texts["csv"]
    assert es.report(table, tmp_path / "t.pdf").read_bytes().startswith(b"%PDF")


def test_the_csv_has_unrounded_numbers(tmp_path):
    ranking = ranked(by_seed())
    written = pd.read_csv(es.report(es.table(ranking, decimals=0), tmp_path / "t.csv"), index_col=0)
    assert written.loc[ranking.scores.index, "svm"].tolist() == pytest.approx((100 * ranking.scores["svm"]).tolist())


@pytest.mark.parametrize("kind", ["{article}", "[conference]{IEEEtran}"])
def test_tables_and_an_appendix_compile_in_one_paper(kind, program, tmp_path):
    ranking = ranked(by_seed(["ours", *AWKWARD_NAMES]))
    wide = es.table(ranked(by_seed([f"method {number}" for number in range(12)], datasets=50)), label="tab:wide")
    ablation = es.table(es.compare(fold_scores()), names={"knn": KNN_NAME})
    es.report(wide, tmp_path / "wide.tex")
    es.report([es.table(ranking, label="tab:main"), ablation, ranking], tmp_path / "appendix.tex")
    body = [r"\ref{tab:main} \ref{tab:wide} \ref{appendix:table:models}", r"\input{wide}\clearpage"]
    body += [ablation.to_latex(), es.table(ranking, transpose=True).to_latex(), r"\input{appendix-body}"]
    opening = rf"\documentclass{kind}\usepackage{{booktabs,graphicx}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text("\n".join([opening, *body, r"\end{document}"]))
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    for _ in range(2):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r".*(?:Overfull|Reference .* undefined|multiply|too large).*", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"models": ["z"]}, "unknown_name"),
        ({"spread": "se"}, "unknown_name"),
        ({"summary": ["median"]}, "unknown_name"),
        ({"decimals": -1}, "bad_argument"),
        ({"label": "a}b"}, "bad_argument"),
        ({"names": ["A", "B"]}, "bad_argument"),
    ],
)
def test_bad_arguments_are_refused(arguments, code):
    with refused(code):
        es.table(ranked(), **arguments)


def test_the_command_makes_the_same_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    by_seed().to_csv("many.csv", index=False)
    flags = "--models knn,ours --name knn=k-NN --decimals 1 --spread none --summary wins --transpose --caption Main."
    assert main(f"table many.csv {flags} --label tab:main -o main.tex".split()) == 0
    style = {"names": {"knn": "k-NN"}, "decimals": 1, "spread": None, "summary": "wins", "transpose": True}
    ranking = es.rank(es.read_scores("many.csv", models=["knn", "ours"]))
    table = es.table(ranking, models=["knn", "ours"], caption="Main.", label="tab:main", **style)
    assert (tmp_path / "main.tex").read_text() == table.to_latex()
    run = cancer_run(es.KFold(3))
    run.save("run.evalstats")
    capsys.readouterr()
    assert main(["table", "run.evalstats", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cells"] == es.table(es.compare(run)).to_dict()["cells"]


def test_a_saved_set_up_gives_the_same_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    by_seed(gap=-0.02).to_csv("many.csv", index=False)
    flags = "--name knn=k-NN --label tab:main --save-config table.toml"
    assert main(f"table many.csv {flags} -o one.tex".split()) == 0
    assert main(["table", "--config", "table.toml", "-o", "two.tex"]) == 0
    assert (tmp_path / "one.tex").read_text() == (tmp_path / "two.tex").read_text()
