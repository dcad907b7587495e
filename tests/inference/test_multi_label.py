"""Multi-label data, from the readers and from `evaluate` to verdicts, saved runs and reports."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as sk
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.tree import DecisionTreeClassifier

import evalstats as es

NAMES = np.array(["art", "bio", "cars", "data", "eco"])


def sample(rows=300, seed=0, shares=(0.5, 0.3, 0.2, 0.1, 0.03)):
    random = np.random.default_rng(seed)
    truth = random.random((rows, len(shares))) < shares
    scores = {
        model: (1 / (1 + np.exp(-(skill * (2 * truth - 1) + random.normal(size=truth.shape))))).round(2)
        for model, skill in (("old", 0.8), ("new", 1.6))
    }
    return truth.astype(int), scores


TRUTH, SCORES = sample()
LABELS = {model: (own >= 0.5).astype(int) for model, own in SCORES.items()}


def outside(name, truth, labels, scores, weights=None):
    if name in ("roc_auc", "average_precision"):
        return getattr(sk, f"{name}_score")(truth, scores, average="macro", sample_weight=weights)
    if name in ("accuracy", "error", "hamming_loss"):
        function = {"accuracy": sk.accuracy_score, "error": sk.zero_one_loss, "hamming_loss": sk.hamming_loss}[name]
        return function(truth, labels, sample_weight=weights)
    score, average = name.split("_")
    return getattr(sk, f"{score}_score")(truth, labels, average=average, sample_weight=weights, zero_division=0)


AVERAGES = [f"{s}_{a}" for s in ("precision", "recall", "f1") for a in ("micro", "macro", "weighted", "samples")]
METRICS = [*AVERAGES, "accuracy", "error", "hamming_loss", "roc_auc", "average_precision"]


def cells(matrix, write=list):
    return [write(NAMES[row == 1].tolist()) for row in matrix]


def table(write=list, **columns):
    return pd.DataFrame({name: cells(own, write) for name, own in {"truth": TRUTH, **LABELS}.items()} | columns)


def code_of(function, *arguments, **options):
    with pytest.raises(es.EvalstatsError) as caught:
        function(*arguments, **options)
    return caught.value.code


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", METRICS)
def test_values_and_jackknife_equal_scikit_learns(name, weighted):
    truth, scores = sample(24, 3, (0.5, 0.4, 0.3))
    weights = np.random.default_rng(0).integers(1, 4, len(truth)) if weighted else None
    frame = pd.DataFrame({"truth": truth.tolist(), "new": scores["old"].tolist(), "w": weights if weighted else 1})
    results = es.read(frame, models="new", threshold=0.5, weights="w" if weighted else None)
    comparison = es.compare(results, metric=name)

    def on(rows):
        own = scores["old"][rows]
        return outside(name, truth[rows], own >= 0.5, own, weights[rows] if weighted else None)

    assert comparison.summary["mean"]["new"] == pytest.approx(on(slice(None)))
    without = np.array([on(np.arange(24) != row) for row in range(24)])
    assert comparison.evidence.influence("new", None) == pytest.approx(without.mean() - without)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["f1_macro", "average_precision"])
def test_a_label_without_rows_counts_as_in_scikit_learn(name):
    truth = TRUTH * [1, 1, 1, 1, 0]
    comparison = es.compare(es.read(SCORES, truth=truth, threshold=0.5), metric=name)
    assert comparison.summary["mean"]["old"] == pytest.approx(outside(name, truth, LABELS["old"], SCORES["old"]))
    assert "absent_labels" in [finding.code for finding in comparison.findings]


def framed(matrix):
    return pd.DataFrame(matrix, columns=NAMES)


def through_file(frame, folder, **options):
    frame.to_csv(folder / "tags.csv", index=False)
    return es.read(folder / "tags.csv", **options)


def per_model():
    ids = np.arange(len(TRUTH))
    return {
        m: pd.DataFrame({"id": ids, "truth": cells(TRUTH), "pred": cells(LABELS[m])}).sample(frac=1) for m in LABELS
    }


LAYOUTS = {
    "arrays": lambda _: es.read(LABELS, truth=TRUTH),
    "sparse": lambda _: es.read({m: sparse.coo_matrix(x) for m, x in LABELS.items()}, truth=sparse.csc_array(TRUTH)),
    "scores": lambda _: es.read(SCORES, truth=TRUTH.astype(bool), threshold=0.5),
    "sparse scores": lambda _: es.read({m: sparse.csr_array(x) for m, x in SCORES.items()}, truth=TRUTH, threshold=0.5),
    "frames": lambda _: es.read({m: framed(x).iloc[:, ::-1] for m, x in SCORES.items()},
                                truth=framed(TRUTH), threshold=0.5),
    "frames and an array": lambda _: es.read({m: framed(x) for m, x in LABELS.items()}, truth=TRUTH),
    "frames and lists": lambda _: es.read({m: framed(x).iloc[:, ::-1] for m, x in LABELS.items()}, truth=cells(TRUTH)),
    "lists": lambda _: es.read({m: cells(x) for m, x in LABELS.items()}, truth=cells(TRUTH)),
    "numbers": lambda _: es.read(table(lambda own: [NAMES.tolist().index(name) for name in own])),
    "sets": lambda _: es.read(table(set)),
    "tuples": lambda _: es.read(table(tuple)),
    "numpy cells": lambda _: es.read(table(np.array)),
    "per model": lambda _: es.read(per_model()),
    "long": lambda _: es.read(pd.concat(own.assign(model=model) for model, own in per_model().items())),
    "file of lists": lambda folder: through_file(table(json.dumps, note="x", age=np.arange(300) % 70), folder),
    "separator": lambda folder: through_file(table("|".join), folder, separator="|"),
    "separator in a frame": lambda _: es.read(table("; ".join), separator=";"),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_numbers(layout, tmp_path):
    results = LAYOUTS[layout](tmp_path)
    for name in ("f1_macro", "accuracy"):
        expected = {model: outside(name, TRUTH, own, None) for model, own in LABELS.items()}
        assert es.compare(results, metric=name).summary["mean"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("separator", ["|", ";", ",", " "])
def test_cells_that_look_like_sets_are_asked_about(separator):
    frame = table(lambda own: separator.join(own) or "none")
    with pytest.raises(es.EvalstatsError) as caught:
        es.read(frame)
    assert (caught.value.code, caught.value.offers[0]) == ("sets_of_labels", {"separator": separator})
    assert code_of(es.evaluate, {"tree": DecisionTreeClassifier()}, TRUTH, frame["truth"]) == "sets_of_labels"
    frame["old"] = frame["new"] = np.roll(frame["truth"], 1)
    assert len(es.read(frame, models=["old", "new"], separator="").target.classes) == frame["truth"].nunique()


@pytest.mark.parametrize(
    "classes",
    [
        ["animal|cat", "animal|dog", "animal", "plant|oak"],
        ["Yes, often", "Yes", "No, never", "No"],
        ["0|0", "0|1", "1|0", "1|1"],
        ["very good", "good", "bad", "very bad"],
        ["(0, 10]", "(10, 20]", "(20, 30]"],
        ["[none]", "[some]"],
        ["red;small", "red;large", "blue;small", "blue;large"],
    ],
)
def test_classes_with_such_characters_stay_classes(classes):
    truth = np.resize(classes, 60)
    results = es.read(pd.DataFrame({"truth": truth, "old": np.sort(truth), "new": truth}), models=["old", "new"])
    assert sorted(results.target.classes) == sorted(classes)


def test_an_empty_truth_has_no_labels_and_is_counted_beside_the_verdict(tmp_path):
    def counts(results):
        return [(each.values["rows"], each.in_verdict) for each in results.findings if each.code == "empty_truth"]

    assert counts(es.compare(LAYOUTS["separator"](tmp_path))) == [((TRUTH.sum(axis=1) == 0).sum(), True)]
    assert counts(es.compare(LAYOUTS["file of lists"](tmp_path))) == []


@pytest.mark.parametrize("gap", ["NA", "n/a", "null", "?"])
@pytest.mark.parametrize(("write", "separator"), [("|".join, "|"), (json.dumps, None)])
def test_a_missing_truth_is_no_label(gap, write, separator):
    frame = table(write)
    frame.loc[:20, "truth"] = gap
    assert code_of(es.read, frame, separator=separator) == "missing_prediction"


def test_na_is_a_label_where_it_stands_beside_others():
    results = es.read(table(lambda own: "|".join(own).replace("art", "NA")), separator="|")
    mean = es.compare(results, metric="f1_macro").summary.loc["new", "mean"]
    assert mean == pytest.approx(outside("f1_macro", TRUTH, LABELS["new"], None))


def test_several_data_sets_have_rows_and_not_items():
    text = str(es.compare({name: es.read(LABELS, truth=TRUTH[::step]) for name, step in (("a", 1), ("b", -1))}))
    assert "600 rows" in text


def test_rare_labels_widen_the_interval_toward_the_true_value():
    """Half of each label's rows are found, and none falsely, so every label's F1 is 2/3."""
    random = np.random.default_rng(0)
    truth = random.random((600, 400)) < 0.004
    results = es.read({"new": truth & (random.random(truth.shape) < 0.5)}, truth=truth)
    comparison = es.compare(results, metric="f1_macro")
    own = comparison.summary.loc["new"]
    assert own["mean"] < 0.6 < 2 / 3 < own["ci_high"]
    assert "rare_labels" in [finding.code for finding in comparison.findings]


def test_an_invented_label_hurts_only_the_model_that_gives_it():
    frame = table()
    frame.loc[0, "new"].append("zoo")
    before, after = (es.compare(es.read(each), metric="f1_macro").summary["mean"] for each in (table(), frame))
    assert (after["old"], after["new"]) == pytest.approx((before["old"], before["new"] * 5 / 6))


def test_what_cannot_be_done_is_refused():
    results, custom = es.read(SCORES, truth=TRUTH, threshold=0.5), es.Metric("own", lambda y, p: 0.5, True)
    for metric in ("balanced_accuracy", "f1", "log_loss", "top_k:2", custom):
        assert code_of(es.compare, results, metric=metric) == "unsuitable_metric"
    assert code_of(es.compare, es.read({"a": [0, 1, 1]}, truth=[0, 1, 0]), metric="f1_samples") == "unsuitable_metric"
    assert code_of(es.compare, es.read(SCORES, truth=TRUTH), metric="f1_micro") == "needs_labels"
    assert code_of(es.read, LABELS, truth=TRUTH, positive=1) == "argument_does_not_apply"
    assert code_of(es.read, {"old": LABELS["old"][:, :4]}, truth=TRUTH) == "unknown_labels"
    assert code_of(es.read, LABELS, truth=TRUTH * 2) == "bad_truth"
    tables = per_model()
    tables["new"]["truth"] = tables["new"]["pred"]
    assert code_of(es.read, tables) == "tables_disagree"


def with_collapse():
    truth, scores = sample(1500, 1)
    old, new = scores["old"] >= 0.5, scores["new"] >= 0.5
    new[:, 3] = False
    return es.read({"old": old, "new": new}, truth=truth), truth, old


def test_each_label_is_tested_and_adjusted():
    results, truth, old = with_collapse()
    comparison = es.compare(results, metric="f1_micro")
    labels = comparison.labels.set_index("label")
    assert labels["better"].to_dict() == {"3": "old", "0": "new", "1": "new", "2": "new", "4": "new"}
    assert labels["mean_b"].sort_index().tolist() == pytest.approx(sk.f1_score(truth, old, average=None))
    assert labels["rows"].sort_index().tolist() == truth.sum(axis=0).tolist()
    assert labels["p_adjusted"].tolist() == pytest.approx(5 * labels["p_value"], rel=1e-9, abs=0)
    assert [each.values["where"] for each in comparison.findings if each.code == "worse_label"] == [["label 3"]]


@pytest.mark.parametrize("suffix", ["html", "md", "tex", "json", "pdf"])
def test_reports_show_the_labels(suffix, tmp_path):
    results = es.read(table(lambda own: [name.replace("art", "qartq") for name in own]))
    for number, result in enumerate([es.compare(results), es.gate(results, "new", "old", margin=0.01)]):
        (folder := tmp_path / str(number)).mkdir()
        es.report(result, folder / f"report.{suffix}")
        written = b"".join(path.read_bytes() for path in folder.rglob(f"*.{suffix}"))
        assert written.startswith(b"%PDF") if suffix == "pdf" else b"qartq" in written


def test_a_gate_sees_a_slice_and_a_rare_label_collapse():
    truth, _ = sample(2000, 2, (0.5, 0.3, 0.2, 0.1, 0.02))
    region = np.where(np.arange(2000) < 200, "north", "south")
    good, broken = truth.copy(), truth * (region == "south")[:, None]
    frame = pd.DataFrame({"truth": cells(truth), "old": cells(good), "new": cells(broken), "region": region})
    results = es.read(frame, keep="region")
    assert es.gate(results, "new", "old", margin=0.1, metric="f1_micro").status == "pass"
    assert es.gate(results, "new", "old", margin=0.1, metric="f1_micro", by="region").status == "fail"
    results = es.read({"old": good, "new": good * [1, 1, 1, 1, 0]}, truth=truth)
    assert es.gate(results, "new", "old", margin=0.05).status == "fail"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_unchanged_model_passes(form):
    results = es.read({"old": form(SCORES["old"]), "new": form(SCORES["old"])}, truth=TRUTH, threshold=0.5)
    assert es.gate(results, "new", "old", margin=0.001, metric="f1_micro").unchanged


def test_a_macro_average_has_probabilities_for_a_rope():
    pair = es.compare(es.read(table()), metric="f1_macro", rope=0.01).pairs.iloc[0]
    assert (pair["b"], round(pair["p_b_better"], 2)) == ("new", 1)


def test_absent_labels_do_not_dilute_a_loss_in_a_slice():
    truth = np.random.default_rng(0).random((3000, 40)) < 0.1
    truth[:100] = np.arange(40) == 0
    new = truth & (np.arange(3000) >= 100)[:, None]
    columns = {"truth": truth, "old": truth, "new": new}
    frame = pd.DataFrame({name: own.astype(int).tolist() for name, own in columns.items()})
    results = es.read(frame.assign(part=np.where(np.arange(3000) < 100, "a", "b")), keep="part")
    assert es.gate(results, "new", "old", margin=0.05, metric="f1_macro", by="part").status == "fail"


def test_seeds_data_sets_rank_and_plan():
    seeds = {model: {seed: np.roll(own, seed, 0) if seed else own for seed in (0, 1)} for model, own in LABELS.items()}
    means = es.compare(es.read(seeds, truth=TRUTH), metric="f1_macro").summary["mean"]
    assert means["old"] == pytest.approx(np.mean([outside("f1_macro", TRUTH, x, None) for x in seeds["old"].values()]))
    frame = table(dataset=np.repeat(list("abcdef"), 50))
    frame.loc[:49, ["truth", "old", "new"]] = frame.loc[:49, ["truth", "old", "new"]].map(
        lambda x: [f"{n}2" for n in x]
    )
    parts = [slice(start, start + 50) for start in range(0, 300, 50)]
    expected = np.mean([outside("f1_micro", TRUTH[part], LABELS["old"][part], None) for part in parts])
    assert es.compare(es.read(frame), metric="f1_micro").summary["mean"]["old"] == pytest.approx(expected)
    assert es.compare(es.read(frame), metric="f1_macro").summary["mean"]["new"] > 0.6  # by each one's own labels
    assert es.gate(es.read(frame), "new", "old", margin=0.05, metric="f1_macro").status == "pass"
    assert es.gate(es.read(frame), "old", "new", margin=0.01).status == "fail"
    assert "rows" in str(es.plan(es.read(frame), metric="f1_macro", difference=0.05))
    assert es.gate(es.read(table()), "new", require={"f1_macro": 0.5}).status == "pass"
    assert es.gate(es.read(table()), "old", require={"f1_macro": 0.9}).status == "fail"
    assert es.rank(es.read(frame), metric="f1_macro").order == ["new", "old"]
    assert "rows" in str(es.plan(es.read(table()), metric="f1_macro", difference=0.01))


def test_sparse_matrices_stay_sparse():
    truth, new = (sparse.random_array((20_000, 20_000), density=2e-4, rng=seed).astype(bool) for seed in (0, 1))
    tracemalloc.start()
    comparison = es.compare(es.read({"old": truth + new, "new": truth}, truth=truth), metric="f1_macro")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert comparison.pairs["better"].tolist() == ["new"]
    assert peak < 60e6  # one dense matrix of bytes would take 400 MB


X, Y = make_multilabel_classification(120, n_classes=5, random_state=0)
MODELS = {
    "linear": OneVsRestClassifier(LogisticRegression()),
    "tree": DecisionTreeClassifier(max_depth=3, random_state=0),
}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, framed])
def test_a_run_equals_plain_fits_and_is_saved_whole(form, tmp_path):
    models = {"linear": MODELS["linear"]} | (
        {} if form is sparse.csr_matrix else {**MODELS, "ridge": RidgeClassifier()}
    )
    for _ in range(2):  # the second comes from the cache
        run = es.evaluate(models, X, form(Y), strategy=es.KFold(3), metrics="f1_macro", cache=tmp_path / "cache")
    loaded = es.load(run.save(tmp_path / "run.evalstats"))
    train, test = run.splits[1]
    fitted = MODELS["linear"].fit(X[train], Y[train])
    for name in ("f1_macro", "hamming_loss", "roc_auc"):
        expected = outside(name, Y[test], fitted.predict(X[test]), fitted.predict_proba(X[test]))
        assert loaded.scores(name)["linear"][1] == pytest.approx(expected)
        pd.testing.assert_frame_equal(es.compare(loaded, metric=name).summary, es.compare(run, metric=name).summary)
        back = es.read(run.predictions(scores=True))
        assert es.compare(back, metric=name).summary["mean"].to_dict() == pytest.approx(
            run.scores(name).mean().to_dict()
        )
    assert "stratified" not in str(run.design)


@pytest.mark.parametrize(
    "strategy", [es.KFold(2, halves=5), es.Bootstrap(3), es.LeaveOneOut(), es.Resubstitution(), es.Forward()]
)
def test_every_strategy_reaches_a_report(strategy, tmp_path):
    models = {"tree": MODELS["tree"], "ridge": RidgeClassifier()}
    run = es.evaluate(models, X[:60], Y[:60], strategy=strategy)
    for metric in (None, "f1_macro"):
        comparison = es.compare(run, metric=metric)
        assert comparison.summary["mean"].between(0, 1).all()
    es.report(comparison, tmp_path / "report.md")
    assert "5 labels" in (tmp_path / "report.md").read_text()
