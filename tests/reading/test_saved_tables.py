"""Results as teams save them: predictions beside features, and layouts from public repositories."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, wilcoxon
from sklearn.metrics import accuracy_score, roc_auc_score

import evalstats as es
from tests.reading.samples import codes, in_verdict, means, refused

RANDOM = np.random.default_rng(20)
ROWS = 240
TRUTH = RANDOM.integers(2, size=ROWS)
SCORES = [(1 / (1 + np.exp(RANDOM.normal(gap * (0.5 - TRUTH))))).round(4) for gap in (1.2, 1.9)]
OLD, NEW = ((score >= 0.5).astype(int) for score in SCORES)
ACCURACIES = [accuracy_score(TRUTH, labels) for labels in (OLD, NEW)]
AUCS = [roc_auc_score(TRUTH, score) for score in SCORES]
IDS = RANDOM.permutation(9000)[:ROWS] + 1000
CREDIT = pd.DataFrame(
    {
        "limit": RANDOM.integers(1, 60, ROWS) * 1000,
        "sex": RANDOM.integers(2, size=ROWS),
        "age": RANDOM.integers(20, 70, ROWS),
        "education": RANDOM.integers(1, 5, ROWS),
        "months_late": RANDOM.integers(-1, 3, ROWS) + TRUTH,
    }
)
CHURN = pd.DataFrame(
    {
        "tenure": RANDOM.integers(1, 72, ROWS),
        "charges": RANDOM.uniform(20, 120, ROWS).round(2),
        "contract": RANDOM.choice(["monthly", "1y", "2y"], ROWS),
        "is_senior": RANDOM.integers(2, size=ROWS),
        "has_partner": RANDOM.choice(["Yes", "No"], ROWS),
        "region": RANDOM.choice([*"NESW"], ROWS),
    }
)
BODY = {"height": RANDOM.normal(170, 9, ROWS).round(), "weight": RANDOM.normal(72, 9, ROWS).round(1)}
PAYMENT = {"method": RANDOM.choice(["card", "cash", "wire"], ROWS), "period": RANDOM.choice([12, 24, 36], ROWS)}
VERSIONS = pd.concat(
    CREDIT.assign(id=IDS, model_version=version, label=TRUTH, prediction=labels, score=score)
    for version, labels, score in zip(["v1.3.0", "v1.4.0"], [OLD, NEW], SCORES, strict=True)
)
BESIDE_FEATURES = {
    "marked names": (CREDIT.assign(y_true=TRUTH, y_pred=OLD, y_pred_v2=NEW), "y_true"),
    "plain names": (CREDIT.assign(id=IDS, label=TRUTH, baseline=OLD, candidate=NEW), "label"),
    "body weight": (CREDIT.assign(patient_id=IDS, **BODY, diagnosis=TRUTH, pred_logreg=OLD, pred_xgb=NEW), "diagnosis"),
    "versions": (VERSIONS, "label"),
    "payment method": (CHURN.assign(id=IDS, **PAYMENT, label=TRUTH, pred_old=OLD, pred_new=NEW), "label"),
}


@pytest.fixture
def save(write):
    return lambda table, name="table.csv", index=False: write(table.to_csv(index=index), name)


def assert_one_test_set(predictions, metric, expected):
    assert (predictions.design.kind, predictions.design.ordered) == ("test_set", False)
    assert list(means(predictions, metric).values()) == pytest.approx(expected)


@pytest.mark.parametrize(("table", "truth"), BESIDE_FEATURES.values(), ids=BESIDE_FEATURES)
def test_labels_beside_features(save, table, truth):
    assert_one_test_set(es.read(save(table), truth=truth), "accuracy", ACCURACIES)


def test_a_label_and_a_score_for_each_model(save):
    table = CREDIT.assign(id=IDS, y_true=TRUTH, y_pred=OLD, proba=SCORES[0], y_pred_v2=NEW, proba_v2=SCORES[1])
    predictions = es.read(save(table), truth="y_true")
    assert_one_test_set(predictions, "roc_auc", AUCS)
    assert_one_test_set(predictions, "accuracy", ACCURACIES)


@pytest.mark.parametrize("shared", [600 + 30 * TRUTH + IDS % 50, (TRUTH + IDS % 50 / 25) / 3])
def test_a_score_that_is_the_same_in_both_files_is_a_feature(save, shared):
    paths = [
        save(pd.DataFrame({"id": IDS, "truth": TRUTH, "churn_proba": score, "score": shared}), f"{name}.csv")
        for name, score in zip(["baseline", "candidate"], SCORES, strict=True)
    ]
    assert_one_test_set(es.read(paths), "roc_auc", AUCS)


def test_predictions_in_another_code(save):
    path = save(CHURN.assign(actual=np.where(TRUTH, "Yes", "No"), predicted_v1=OLD, predicted_v2=NEW))
    with refused("unknown_labels", {"labels": {"1": "Yes", "0": "No"}}):
        es.read(path, truth="actual")
    for labels in ({"1": "Yes", "0": "No"}, {1: "Yes", 0: "No"}):
        assert_one_test_set(es.read(path, truth="actual", labels=labels), "accuracy", ACCURACIES)


def test_only_the_test_rows_are_read(save):
    split = np.random.default_rng(0).choice(["train", "val", "test"], ROWS)
    table = CHURN.assign(split=split, y=TRUTH, yhat_a=OLD, yhat_b=NEW, correct_a=OLD == TRUTH, correct_b=NEW == TRUTH)
    expected = [accuracy_score(TRUTH[split == "test"], labels[split == "test"]) for labels in (OLD, NEW)]
    inferred, declared = (es.read(save(table), truth="y", where=where) for where in (None, {"split": "test"}))
    assert_one_test_set(inferred, "accuracy", expected)
    assert_one_test_set(declared, "accuracy", expected)
    assert "held_out_rows" in in_verdict(inferred) and "held_out_rows" not in codes(declared)


CLASSES = RANDOM.integers(3, size=ROWS)
CHANCES = {
    name: RANDOM.dirichlet([1] * 3, ROWS) * (1 - gap) + np.eye(3)[CLASSES] * gap
    for name, gap in [("lr", 0.2), ("rf", 0.35)]
}
GUESSES = {name: own.argmax(axis=1) for name, own in CHANCES.items()}
HITS = [accuracy_score(CLASSES, own) for own in GUESSES.values()]
DISEASES = np.array(["blight", "mildew", "rust"])


def test_a_plants_seed_and_date_are_features(save):
    table = pd.DataFrame({"date": IDS % 7, "seed": CREDIT["sex"], "moisture": SCORES[0], "Class": DISEASES[CLASSES]})
    table = table.assign(**{f"pred_{name}": DISEASES[own] for name, own in GUESSES.items()})
    assert_one_test_set(es.read(save(table), truth="Class"), "accuracy", HITS)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize("header", ["probability", "{}"])
def test_a_list_of_probabilities_in_a_cell(tmp_path, suffix, header):
    paths = [tmp_path / f"{name}.{suffix}" for name in CHANCES]
    for path, (name, own) in zip(paths, CHANCES.items(), strict=True):
        table = pd.DataFrame({"id": IDS, "label": CLASSES, header.format(name): own.tolist()})
        if suffix == "jsonl":
            table.to_json(path, orient="records", lines=True)
        else:
            getattr(table, f"to_{suffix}")(path, index=False)
    predictions = es.read(paths, truth="label")
    assert_one_test_set(predictions, "accuracy", HITS)
    np.testing.assert_allclose(predictions.by_model["rf"].scores, CHANCES["rf"], atol=1e-6)


def test_models_of_another_truth_are_not_scored_against_this_one(save):
    table = pd.DataFrame({"true_fine": CLASSES, "true_coarse": CLASSES // 2})
    table = table.assign(**{f"pred_fine_{name}": own for name, own in GUESSES.items()})
    table = table.assign(**{f"pred_coarse_{name}": own // 2 for name, own in GUESSES.items()})
    assert_one_test_set(es.read(save(table), truth="true_fine"), "accuracy", HITS)


def test_files_join_on_a_pandas_index(save):
    # Both files are sorted by class, so that their truths agree by position too.
    old, new = (pd.DataFrame({"true": TRUTH, "pred": labels}, index=IDS) for labels in (OLD, NEW))
    tables = {"old": old.sort_values("true"), "new": new.sort_index().sort_values("true")}
    gains, losses = ((a == TRUTH)[b != TRUTH].sum() for a, b in [(NEW, OLD), (OLD, NEW)])
    for source in (tables, [save(table, f"{name}.csv", index=True) for name, table in tables.items()]):
        result = es.compare(es.read(source, truth="true"), test="mcnemar")
        assert result.pairs["p_value"][0] == pytest.approx(binomtest(gains, gains + losses).pvalue)


def test_a_truth_with_a_name_per_file(save):
    old = save(pd.DataFrame({"label": TRUTH, "prediction": OLD}), "old.csv")
    new = save(pd.DataFrame({"true_label": TRUTH, "predicted": NEW}), "new.csv")
    assert_one_test_set(es.read([old, new], truth=["label", "true_label"]), "accuracy", ACCURACIES)


def test_the_truth_in_a_file_of_its_own(save):
    answers = save(pd.DataFrame({"id": IDS, "grade": DISEASES[CLASSES]})[::-1], "answers.csv")
    guesses = save(pd.DataFrame({"id": IDS} | {name: DISEASES[own] for name, own in GUESSES.items()}))
    for source, truth in [([answers, guesses], "grade"), ([guesses, answers], "grade"), (guesses, answers)]:
        assert_one_test_set(es.read(source, truth=truth), "accuracy", HITS)


TREES = ["alder", "birch", "cedar", "damson", "elder", "fir"]
RESULTS = pd.DataFrame(
    [[0.712, 0.655, 0.804, 0.59, 0.761, 0.688], [0.7, 0.631, 0.797, 0.559, 0.742, 0.661]],
    index=pd.Index(["quill", "reed"], name="model"),
    columns=TREES,
)
TIDY = RESULTS.reset_index().melt("model", var_name="dataset", value_name="accuracy")


def assert_results(scores, expected=RESULTS):
    table = scores.table().values
    assert {model: table[model].tolist() for model in table} == expected.T.to_dict("list")
    assert scores.datasets == list(expected)


def test_one_huge_score_does_not_make_the_others_ties(save):
    losses = np.append(np.linspace(0.2, 0.3, 11), 4e9)
    table = pd.DataFrame({"dataset": [*"abcdefghijkl"], "quill": losses, "reed": losses * 1.002})
    assert es.rank(es.read(save(table), metric="log_loss")).summary["mean_rank"].to_dict() == {"quill": 1, "reed": 2}


def test_folds_in_the_names_of_data_sets(save):
    table = pd.concat(
        TIDY.assign(dataset=TIDY.index // 2 + 4100, accuracy=TIDY["accuracy"] + fold / 1000, fold=fold)
        for fold in range(10)
    )
    table["dataset"] = table["dataset"].astype(str) + "_" + table.pop("fold").astype(str)
    scores = es.read(save(table))
    assert (len(scores.datasets), scores.design.folds) == (6, 10)
    assert es.rank(scores).pairs["p_value"][0] == pytest.approx(wilcoxon(*RESULTS.to_numpy()).pvalue)


@pytest.mark.parametrize("header", ["Average score over 6 tasks", "Moyenne", "平均"])
def test_an_average_is_no_data_set_in_any_language(save, header):
    table = RESULTS.copy()
    table.insert(0, header, RESULTS.mean(axis=1).round(4))
    assert_results(es.read(save(table, index=True), metric="accuracy"))


def test_data_sets_without_the_metric_are_named(save):
    others = TIDY[:4].assign(dataset=["ginkgo", "ginkgo", "hazel", "hazel"]).rename(columns={"accuracy": "recall"})
    ranking = es.rank(es.read(save(pd.concat([TIDY, others])), metric="accuracy"))
    assert ranking.pairs["p_value"][0] == pytest.approx(wilcoxon(*RESULTS.to_numpy()).pvalue)
    assert "ginkgo" in str(ranking) and "hazel" in str(ranking)


def test_a_file_per_data_set(save, tmp_path):
    paths = [save(RESULTS[[tree]].set_axis(["top1"], axis=1), f"results-{tree}.csv", index=True) for tree in TREES]
    assert_results(es.read(tmp_path / "results-{dataset}.csv", metric="top1"))
    assert es.read(paths, metric="top1").table().values["reed"].tolist() == RESULTS.loc["reed"].tolist()


@pytest.mark.parametrize("drop", [None, "*_drop_pct"])
def test_columns_that_are_derived_from_the_scores(save, drop):
    drops = (RESULTS[TREES[1:]].rsub(RESULTS["alder"], axis=0).abs() * 100 + 2).add_suffix("_drop_pct")
    assert_results(es.read(save(RESULTS.join(drops), index=True), metric="accuracy", drop=drop))


@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
def test_a_header_of_two_rows(tmp_path, form):
    parts = {"small": RESULTS, "large": (RESULTS + 0.1).round(3)}
    source = table = pd.concat(parts, axis=1, names=["budget", "dataset"])
    if form != "frame":
        source = tmp_path / f"table.{form}"
        (table.to_csv if form == "csv" else table.to_excel)(source)
    for budget, expected in parts.items():
        assert_results(es.read(source, metric="accuracy", header_rows=2, where={"budget": budget}), expected)


def test_a_winner_that_is_worse_than_acting_on_every_row():
    truth = (np.arange(ROWS) % 5 < 2).astype(int)
    table = pd.DataFrame({"truth": truth, "quill": SCORES[0] / 4, "reed": SCORES[1] / 8})
    result = es.compare(es.read(table), metric="net_benefit:0.1")
    everyone = 0.4 - 0.6 * 0.1 / 0.9
    assert result.summary["mean"].max() < everyone
    assert any(value == pytest.approx(everyone) for each in result.findings for value in each.values.values())
