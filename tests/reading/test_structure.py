"""Predictions with seeds, folds, data sets, times and weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from evalstats.core.design import Design
from tests.reading.samples import in_verdict, refused

RANDOM = np.random.default_rng(0)
ROWS = 60
TRUTH = RANDOM.integers(0, 2, ROWS)
IDS = [f"r{row}" for row in range(ROWS)]
LABELS = {
    model: {seed: np.where(RANDOM.random(ROWS) < error, 1 - TRUTH, TRUTH) for seed in range(seeds)}
    for model, error, seeds in [("ours", 0.1, 3), ("base", 0.3, 2)]
}
RUNS = [(model, seed, labels) for model, own in LABELS.items() for seed, labels in own.items()]
LONG = pd.concat(
    pd.DataFrame({"model": model, "seed": seed, "id": IDS, "truth": TRUTH, "prediction": labels})
    for model, seed, labels in RUNS
).reset_index(drop=True)
WIDE = pd.DataFrame({"id": IDS, "truth": TRUTH, "ours": LABELS["ours"][0], "base": LABELS["base"][0]})


def values(predictions, metric="error"):
    return {model: list(each) for model, each in predictions.values(predictions.find_metric(metric)).items()}


def files(folder, name, drop):
    paths = []
    for (model, seed), part in LONG.groupby(["model", "seed"], sort=False):
        paths.append(folder / name.format(model=model, seed=seed))
        paths[-1].parent.mkdir(exist_ok=True)
        part.drop(columns=drop).to_csv(paths[-1], index=False)
    return paths


SEEDED = {
    "long": lambda _: es.read_predictions(LONG.sample(frac=1, random_state=0)),
    "long without ids": lambda _: es.read_predictions(LONG.drop(columns="id")),
    "runs": lambda _: es.read_predictions(LONG.rename(columns={"seed": "run"})),
    "named columns": lambda _: es.read_predictions(
        LONG.set_axis([*"abcde"], axis=1), truth="d", id="c", columns={"model": "a", "seed": "b", "prediction": "e"}
    ),
    "seed in the header": lambda _: es.read_predictions(
        pd.DataFrame({"truth": TRUTH} | {f"{model}_seed{seed}": labels for model, seed, labels in RUNS})
    ),
    "arrays": lambda _: es.read_predictions(LABELS, truth=TRUTH),
    "files": lambda folder: es.read_predictions(files(folder, "{model}_seed{seed}.csv", ["model", "seed"])),
    "folders": lambda folder: es.read_predictions(files(folder, "{model}/seed_{seed}.csv", ["model", "seed", "id"])),
    "files that name their keys": lambda folder: es.read_predictions(files(folder, "out{seed}{model}.csv", [])),
}


@pytest.mark.parametrize("read", SEEDED.values(), ids=SEEDED)
def test_seeds_in_every_layout(read, tmp_path):
    predictions = read(tmp_path)
    assert predictions.design == Design("seeds", repeats=3, paired=False)
    assert dict(predictions.keys.seed) == {"ours": ("0", "1", "2"), "base": ("0", "1")}
    for model, own in LABELS.items():
        assert values(predictions)[model] == pytest.approx([np.mean(labels != TRUTH) for labels in own.values()])


def test_a_wide_table_with_a_column_of_seeds():
    table = LONG.pivot(index=["seed", "id", "truth"], columns="model", values="prediction").reset_index()
    assert values(es.read_predictions(table.dropna()))["base"] == values(es.read_predictions(LONG))["base"]
    with refused("missing_prediction"):
        es.read_predictions(table)


def test_a_model_may_have_no_seeds():
    table = LONG[(LONG["model"] == "ours") | (LONG["seed"] == 0)]
    table = table.assign(seed=table["seed"].where(table["model"] == "ours"))
    assert es.read_predictions(table).keys.seed["base"] == ("",)


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (LONG.drop(index=ROWS + 7), "missing_rows"),
        (LONG.drop(columns="seed"), "repeated_id"),
        (LONG.rename(columns={"seed": "repeat"}).query("repeat < 2"), "missing_key"),
        (LONG.assign(truth=LONG["truth"].mask(LONG.index == 70, 1 - LONG["truth"])), "tables_disagree"),
        (LONG.drop(columns="id").sample(frac=1, random_state=0), "tables_disagree"),
    ],
)
def test_what_does_not_line_up(table, code):
    with refused(code):
        es.read_predictions(table)


X, Y = make_classification(90, random_state=0, flip_y=0.2)


def run(strategy, **options):
    return es.evaluate({"bayes": GaussianNB(), "ridge": RidgeClassifier()}, X, Y, strategy=strategy, **options)


def pairs(results, **options):
    return es.compare(results, test="guarded_t", **options).pairs[["difference", "ci_low", "ci_high", "p_value"]]


@pytest.mark.parametrize("strategy", [es.KFold(5), es.KFold(3, repeats=4), es.KFold(2, repeats=5, stratify=False)])
@pytest.mark.parametrize("metric", ["error", "f1"])
def test_a_cross_validation_reads_back(strategy, metric, tmp_path):
    fitted = run(strategy)
    table = fitted.predictions()
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "cv.csv", index=False)
    repeat, fold = np.divmod(table.pop("iteration"), strategy.k)
    long = table.assign(seed=repeat, fold=fold).melt(["seed", "fold", "row", "truth"], None, "model", "prediction")
    for source in (tmp_path / "cv.csv", table.assign(repeat=repeat, fold=fold), long):
        predictions = es.read_predictions(source)
        assert (predictions.design.folds, predictions.design.repeats) == (strategy.k, strategy.repeats)
        pd.testing.assert_frame_equal(pairs(predictions, metric=metric), pairs(fitted, metric=metric))


@pytest.mark.parametrize(
    ("strategy", "code"),
    [
        (es.Holdout(repeats=5), "no_design"),
        (es.Bootstrap(10), "no_design"),
        (es.Resubstitution(), "training_results"),
        (es.LeaveOneOut(), "design_not_supported"),
        (TimeSeriesSplit(4), "no_time"),
    ],
)
def test_a_design_that_the_table_cannot_show_is_refused(strategy, code):
    with refused(code):
        es.read_predictions(run(strategy).predictions().drop(columns="time", errors="ignore"))


@pytest.mark.parametrize(
    ("strategy", "options"),
    [
        (es.KFold(3, repeats=2), {"groups": np.arange(90) // 3, "weights": np.linspace(1, 2, 90)}),
        (es.Forward(4), {"time": np.arange(90)}),
    ],
)
def test_scores_groups_weights_and_times_read_back(strategy, options):
    fitted = run(strategy, **options)
    predictions = es.read_predictions(fitted.predictions(scores=True))
    assert (predictions.models, predictions.design.kind, predictions.notes) == (fitted.models, fitted.design.kind, ())
    test = "auto" if "time" in options else "guarded_t"
    read, own = (es.compare(each, metric="roc_auc", test=test).pairs for each in (predictions, fitted))
    pd.testing.assert_frame_equal(read, own)


def test_repeated_holdouts_read_back_with_their_size():
    fitted = run(es.Holdout(1 / 3, repeats=4))
    pd.testing.assert_frame_equal(pairs(es.read_predictions(fitted.predictions(), test_size=1 / 3)), pairs(fitted))


def test_a_missing_fold_names_the_model_and_the_fold():
    table = pd.concat(WIDE.assign(repeat=repeat, fold=np.roll(np.arange(ROWS) % 5, repeat)) for repeat in (1, 2))
    long = table.melt(["repeat", "fold", "id", "truth"], None, "model", "prediction")
    with refused("missing_rows"):
        es.read_predictions(long.query("not (model == 'base' and repeat == 2 and fold == 3)"))
    with refused("missing_rows"):
        es.read_predictions(long.query("not (id == 'r4' and repeat == 2)"))
    with refused("missing_rows"):
        es.read_predictions(long.query("repeat == 1 and fold != 2"))


def test_data_sets_may_share_their_ids_and_differ_in_their_classes():
    words = WIDE.replace({0: "no", 1: "yes"}).assign(task="words", ours=WIDE["truth"].map({0: "no", 1: "yes"}))
    table = pd.concat([WIDE.assign(task="digits"), words[:40]])
    parts = es.read_predictions(table).by_dataset()
    assert {name: part.target.classes.tolist() for name, part in parts.items()} == {
        "digits": ["0", "1"],
        "words": ["no", "yes"],
    }
    assert values(parts["digits"]) == values(es.read_predictions(WIDE))
    chosen = es.read_predictions(table, dataset="Words")
    assert (chosen.name, chosen.row_count, values(chosen)["ours"]) == ("words", 40, [0])


def test_a_file_per_model_and_data_set(write):
    paths = [
        write(WIDE[["id", "truth"]].assign(task=task, prediction=WIDE[model]).to_csv(), f"{model}_{task}.csv")
        for model in LABELS
        for task in ("news", "mail")
    ]
    predictions = es.read_predictions(paths)
    assert (predictions.datasets, values(predictions)) == (["mail", "news"], values(es.read_predictions(WIDE)))


DAYS = pd.date_range("2024-01-01", periods=ROWS)


@pytest.mark.parametrize(
    "form", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%Y/%m/%d"]
)
def test_a_date_puts_the_rows_in_time_order(form):
    predictions = es.read_predictions(WIDE.assign(date=DAYS.strftime(form) if form else DAYS))
    assert predictions.design.ordered
    np.testing.assert_array_equal(predictions.keys.time, DAYS.to_numpy())
    (finding,) = predictions.findings
    assert (finding.code, finding.in_verdict, finding.values) == ("assumed_time", True, {"column": "date"})


def test_which_dates_are_times():
    assert es.read_predictions(WIDE.assign(date=DAYS), keep="date").keys.time is None
    assert es.read_predictions(WIDE.assign(exported="2024-05-01")).keys.time is None
    assert es.read_predictions(WIDE.assign(tick=range(ROWS)), time="tick").keys.time.tolist() == [*range(ROWS)]
    with refused("ambiguous_time"):
        es.read_predictions(WIDE.assign(opened=DAYS, closed=DAYS[::-1]))
    with refused("bad_time"):
        es.read_predictions(WIDE.assign(date=["01/02/2024", "03/02/2024"] * 30))


def test_folds_that_follow_each_other_in_time_are_forward_splits():
    assert es.read_predictions(WIDE.assign(date=DAYS, fold=np.arange(ROWS) // 15)).design.kind == "forward"


def test_weights_count_only_where_they_are_declared():
    assert es.read(WIDE.assign(weight=np.linspace(50, 90, ROWS))).target.weights is None
    assert "weights_unused" in in_verdict(es.read(WIDE.assign(sample_weight=np.linspace(1, 2, ROWS))))


def test_weights_follow_their_rows():
    weights = np.linspace(0, 3, ROWS)
    table = LONG.assign(w=np.tile(weights, 5)).sample(frac=1, random_state=1)
    predictions = es.read_predictions(table, weights="w")
    assert dict(zip(predictions.keys.row, predictions.target.weights, strict=True)) == dict(
        zip(IDS, weights, strict=True)
    )
    with refused("bad_weights"):
        es.read_predictions(WIDE.assign(w=-1), weights="w")


def test_a_threshold_turns_scores_into_labels():
    table = pd.DataFrame({"truth": TRUTH, "a": np.arange(ROWS) / 100, "b": np.linspace(-2, 2, ROWS)})
    predictions = es.read_predictions(table, threshold={"A": 0.3, "b": 0})
    for model, cut in [("a", 0.3), ("b", 0)]:
        assert values(predictions, "recall")[model] == pytest.approx([metrics.recall_score(TRUTH, table[model] >= cut)])
    for threshold, code in [(30, "bad_threshold"), ({"c": 0.5}, "unknown_name")]:
        with refused(code):
            es.read_predictions(table, threshold=threshold)
    with refused("bad_threshold"):
        es.read_predictions(WIDE, threshold=0.5)


@pytest.mark.parametrize("classes", [["A", "B", "C"], [0, 1, 2], ["no", "yes"]])
@pytest.mark.parametrize("answer", ["[invalid]", "I cannot answer that"])
def test_an_answer_that_is_no_class_is_wrong_and_no_class(classes, answer):
    truth = np.resize(classes, ROWS).astype(str)
    answers = np.where(np.arange(ROWS) % 7 == 0, np.roll(truth, 1), truth).astype(object)
    answers[:5] = answer
    predictions = es.read_predictions(pd.DataFrame({"truth": truth, "a": answers}))
    assert values(predictions, "accuracy")["a"] == pytest.approx([np.mean(answers == truth)])
    expected = {"labels": np.unique(truth), "average": "macro"}
    recall = metrics.recall_score(truth, answers.astype(str), **expected)
    assert values(predictions, "balanced_accuracy")["a"] == pytest.approx([recall])
    if len(classes) > 2:
        f1 = metrics.f1_score(truth, answers.astype(str), **expected)
        assert values(predictions, "f1_macro")["a"] == pytest.approx([f1])
    assert [(each.code, each.values["count"]) for each in predictions.findings] == [("invalid_answers", 5)]


def test_another_name_for_a_rare_class_is_another_coding():
    truth = ["fraud"] * 6 + ["fine"] * 54
    with refused("unknown_labels"):
        es.read_predictions(pd.DataFrame({"truth": truth, "a": ["bad"] * 5 + ["fine"] * 55}))
