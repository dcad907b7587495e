"""Score tables: layouts, pairing, metrics and designs."""

import random

import numpy as np
import pandas as pd
import pytest

from evalstats import read_scores
from evalstats.core.design import Design
from tests.reading.samples import CLEAN, FOREST, KNN, LONG, LONG_ROWS, ROWS, WIDE, csv, refused, values

LAYOUTS = {
    "long": LONG,
    "shuffled": csv("fold,model,accuracy", random.Random(0).sample(LONG_ROWS, 20)),
    "synonyms": csv("CV Fold,Classifier Name,Test ACC", [(f"Fold{fold}", *rest) for fold, *rest in LONG_ROWS]),
    "respelled model": LONG.replace("7,knn", "7,KNN"),
    "models under another name": LONG.replace("model", "pipeline_name"),
    "and an unnamed metric": LONG.replace("model", "pipeline_name").replace("accuracy", "score"),
    "a weight": csv("fold,forest,knn,weight", [(*row, 0.5 + row[0] / 20) for row in ROWS]),
    "two columns of folds": csv("cv_fold,forest,knn,fold_id", [(*row, row[0] - 1) for row in ROWS]),
    "across, in the index": csv("," + ",".join(f"fold{i}" for i in range(10)), [(m, *s) for m, s in CLEAN.items()]),
    "one seed and one split": csv("fold,model,accuracy,seed,split", [(*row, 42, "test") for row in LONG_ROWS]),
    "a seed per fold": csv("fold,model,accuracy,seed", [(*row, row[0]) for row in LONG_ROWS]),
    "means by model": LONG + "mean,forest,0.905\nmean,knn,0.878\n,Total,17.83\n",
    "metric column": csv(
        "id,wflow_id,.metric,.estimate",
        [(f"Fold{fold:02}", model, name, score) for fold, model, score in LONG_ROWS for name in ("accuracy", "f1")],
    ),
    "across": csv(
        "Model," + ",".join(f"Fold {i}" for i in range(1, 11)) + ",Mean",
        [(m, *s, 0.9) for m, s in {**CLEAN, "Mean": KNN}.items()],
    ),
    "index of folds": csv(",forest,knn", [(f"fold {fold}", *rest) for fold, *rest in ROWS[::-1]]),
    "summary columns": csv("fold,forest,knn,mean,diff,#", [(*row, 0.5, 0.1, row[0]) for row in ROWS]),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_agree(write, text):
    scores = read_scores(write(text), metric="accuracy")
    assert values(scores) == CLEAN
    assert scores.design == Design("kfold", folds=10)


def test_what_was_understood(write, monkeypatch):
    path = write(WIDE + "Mean,0.905,0.878\nStd,0.03,0.017\n")
    monkeypatch.chdir(path.parent)
    scores = read_scores(path.name, metric="accuracy", folds=10)
    assert (scores.source.layout, scores.source.paths) == ("wide table", (path,))
    assert [(each.code, each.values["rows"]) for each in scores.findings] == [
        ("summary_rows_left_out", ["Mean", "Std"])
    ]


@pytest.mark.parametrize("header", ["", "k", "No"])
def test_a_row_counter_is_no_model_and_no_design(write, header):
    path = write(csv(f"{header},forest,knn", [*ROWS, ("mean", 0.905, 0.878)]))
    assert read_scores(path, metric="accuracy").design.kind == "unknown"
    assert values(read_scores(path, metric="accuracy", folds=10)) == CLEAN


def test_models_with_suggestive_names_are_kept(write):
    names = ["InceptionTime", "time series forest", "benchmark", "average blend"]
    text = csv("fold," + ",".join(names), [(fold, *[score] * 4) for fold, score, _ in ROWS])
    assert list(values(read_scores(write(text), metric="accuracy"))) == names


UNPAIRED = {
    "missing fold": (LONG.replace("7,knn,0.88\n", ""), "missing_score"),
    "duplicate": (LONG + "3,forest,0.5\n", "repeated_score"),
    "empty cell": (WIDE.replace("4,0.86,0.87", "4,0.86,"), "missing_score"),
    "infinity": (WIDE.replace("0.95", "inf"), "missing_score"),
    "empty key": (WIDE + ",0.9,0.8\n", "empty_cell"),
    "unknown summary": (WIDE + "Moyenne,0.9,0.8\n", "bad_key"),
    "unknown key": (LONG.replace("fold", "partition"), "missing_key"),
    "training scores": (csv("split,model,accuracy", [("train", "a", 1), ("train", "b", 1)]), "training_results"),
    "epochs in folds": (csv("iter,fold,a", [(i, f, 0.5) for i in (1, 2) for f in (1, 2)]), "design_conflict"),
    "metrics for models": (csv("fold,accuracy,f1", ROWS), "no_models"),
    "predictions": (csv("truth,a,b", [(1, 1, 0), (0, 0, 0)]), "wrong_kind"),
    "two scales": (csv("fold,a,b", [(f, a, b * 100) for f, a, b in ROWS]), "out_of_range"),
    "one fraction": (csv("fold,a,b", [(1, 0.91, 88), (2, 88, 87), (3, 90, 86)]), "out_of_range"),
    "above the range": (WIDE.replace("0.95", "9.5"), "out_of_range"),
    "below the range": (WIDE.replace("0.95", "-1"), "out_of_range"),
}


@pytest.mark.parametrize(("text", "code"), UNPAIRED.values(), ids=UNPAIRED)
def test_what_cannot_be_compared(write, text, code):
    with refused(code):
        read_scores(write(text), metric="accuracy")


def test_direction(write):
    assert not read_scores(write(LONG.replace("accuracy", "Error"))).table().metric.higher_is_better
    assert not read_scores(write(WIDE), higher_is_better=False).table().metric.higher_is_better
    assert read_scores(write(LONG.replace("accuracy", "score")), metric="f1").table().metric.name == "f1"
    for text in (WIDE, LONG.replace("accuracy", "cost")):
        with refused("no_direction"):
            read_scores(write(text, "results_accuracy.csv"))
    with refused("metric_conflict"):
        read_scores(write(LONG), higher_is_better=False)
    with refused("unknown_name"):
        read_scores(write(LONG), metric="error")


def test_every_usable_metric_is_kept(write):
    rows = [(*row, 1 - row[2], "" if row[0] == 2 else 0.5, 2.5, 3.5) for row in LONG_ROWS]
    path = write(csv("fold,model,accuracy,log_loss,auc,cost,fit_time", rows))
    scores = read_scores(path)
    assert (scores.metric, list(scores.tables), list(scores.unusable)) == (
        None,
        ["accuracy", "log_loss"],
        ["auc", "cost"],
    )
    with refused("missing_score"):
        read_scores(path, metric="roc_auc")
    assert list(read_scores(path, metric="cost", higher_is_better=False).tables) == ["accuracy", "log_loss", "cost"]


@pytest.mark.parametrize(
    ("cells", "metric", "scale"),
    [
        ("91,88 93,89", "accuracy", 100),
        ("0.4%,0.5% 0.3%,0.6%", "error", 100),
        ("0.4,0.5 0.3,1.6", "error (%)", 100),
        ("0.8,1.5 1.2,1.9", "error", 100),
        ("1,0 1,1", "accuracy", 1),
        ("0.1,3.5 0.2,4.5", "log_loss", 1),
    ],
)
def test_scores_keep_their_scale(write, cells, metric, scale):
    table = read_scores(write("a,b\n" + cells.replace(" ", "\n")), metric=metric).table()
    assert table.metric.scale == scale
    assert table.metric.bounds[1] in (scale, np.inf)
    assert table.values.iloc[0, 0] == float(cells.split(",")[0].rstrip("%"))


def design_of(header, keys, **told):
    frame = pd.DataFrame(keys, columns=header.split(",")).assign(a=0.9, b=0.8)
    return read_scores(frame, metric="accuracy", **told).design


def numbers(count):
    return [(i + 1,) for i in range(count)]


GRID = [(repeat, fold) for repeat in (0, 1, 2) for fold in range(5)]


@pytest.mark.parametrize(
    ("header", "keys", "told", "expected"),
    [
        ("repeat,fold", GRID, {}, Design("kfold", 5, 3)),
        ("seed,fold", GRID, {"folds": 5}, Design("kfold", 5, 3)),
        ("run,fold", [(r, r * 5 + f) for r, f in GRID], {}, Design("kfold", 5, 3)),
        ("Resample", [(f"Fold{f}.Rep{r}",) for r, f in GRID], {}, Design("kfold", 5, 3)),
        ("id,id2", [(f"Repeat{r}", f"Fold{f}") for r, f in GRID], {}, Design("kfold", 5, 3)),
        ("fold", numbers(100), {}, Design("unknown")),
        ("repeat,fold", [(1, i) for i in range(25)], {}, Design("unknown")),
        ("fold", [(1,), (2,), (4,)], {}, Design("unknown")),
        ("fold", numbers(100), {"folds": 10}, Design("kfold", 10, 10)),
        ("fold", numbers(20), {"folds": 20}, Design("kfold", 20)),
        ("fold", numbers(10), {"folds": 2}, Design("kfold", 2, 5)),
        ("run", numbers(5), {}, Design("unknown")),
        ("run", numbers(5), {"test_size": 0.2}, Design("holdout", repeats=5, test_size=0.2)),
        ("seed", numbers(5), {}, Design("seeds", repeats=5, paired=False)),
        ("run,seed", [(i, 7 * i) for i in range(5)], {"paired_seeds": True}, Design("seeds", repeats=5)),
        ("run,seed", [(i, 42) for i in range(5)], {}, Design("unknown")),
    ],
)
def test_designs(header, keys, told, expected):
    assert design_of(header, keys, **told) == expected


@pytest.mark.parametrize(
    ("header", "keys", "told", "code"),
    [
        ("repeat,fold", GRID, {"folds": 15}, "design_conflict"),
        ("fold", numbers(5), {"folds": 10}, "design_conflict"),
        ("fold", numbers(5), {"test_size": 0.2}, "design_conflict"),
        ("seed", numbers(5), {"folds": 5}, "design_conflict"),
        ("fold", numbers(5), {"paired_seeds": True}, "design_conflict"),
        ("run", numbers(5), {"folds": 1}, "bad_argument"),
        ("run", numbers(5), {"test_size": 20}, "bad_argument"),
        ("run", numbers(5), {"folds": 5, "test_size": 0.2}, "bad_argument"),
    ],
)
def test_contradicted_designs(header, keys, told, code):
    with refused(code):
        design_of(header, keys, **told)


def test_only_unpaired_seeds_may_differ(write):
    long = csv("model,seed,acc", [("a", 1, 0.9), ("a", 2, 0.8), ("b", 2, 0.7), ("b", 3, 0.6)])
    table = read_scores(write(long)).table().values
    assert {model: table[model].dropna().tolist() for model in table} == {"a": [0.9, 0.8], "b": [0.7, 0.6]}
    with refused("missing_score"):
        read_scores(write(long), paired_seeds=True)
    with refused("missing_score"):  # an empty cell is how a diverged run is saved
        read_scores(write("seed,a,b\n1,0.9,0.8\n2,0.8,0.7\n3,,0.6\n"), metric="acc")
    with refused("missing_score"):
        read_scores(write(long.replace("0.7", "nan")))


def test_several_data_sets(write):
    rows = [("iris", *row) for row in LONG_ROWS] + [("wine", *row) for row in LONG_ROWS if row[0] <= 5]
    rows += [("007", *row) for row in LONG_ROWS[:10]]
    path = write(csv("dataset,fold,model,accuracy", rows))
    scores = read_scores(path)
    assert scores.table().datasets == ["007", "iris", "wine"]
    assert scores.table().values.loc["007", "knn"].isna().all()
    assert (scores.design.folds, scores.designs) == (10, {"wine": Design("kfold", 5)})
    iris = read_scores(path, dataset="Iris")
    assert (iris.name, values(iris), iris.table().datasets) == ("iris", CLEAN, [])
    with refused("unknown_name"):
        read_scores(path, dataset="wines")
    with refused("missing_score"):
        read_scores(write(csv("dataset,fold,model,accuracy", rows[:29])))


def test_an_index_of_names_holds_data_sets():
    frame = pd.DataFrame({"a": [0.7, 0.8], "b": [0.6, np.nan]}, index=["wine", "iris"])
    assert read_scores(frame, metric="auc").table().datasets == ["iris", "wine"]
    assert list(values(read_scores(frame, metric="auc", dataset="iris"))) == ["a"]


def test_a_file_per_model(write):
    paths = [
        write(csv("fold,score", list(enumerate(scores))[::step]), f"{model}_test_accuracy.csv")
        for (model, scores), step in zip(CLEAN.items(), (1, -1), strict=True)
    ]
    scores = read_scores(paths)
    assert (values(scores), scores.metric, scores.design.folds) == (CLEAN, "test_accuracy", 10)
    assert scores.source.paths == tuple(paths)
    with refused("repeated_file"):
        read_scores([paths[0], paths[0]])
    with refused("unlike_keys"):
        read_scores([paths[0], write(csv("seed,score", enumerate(KNN)))])
    with refused("missing_score"):
        read_scores([paths[0], write(LONG)])


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["a/results.csv", "b/results.csv"], ["a", "b"]),
        (["v1.0.csv", "v2.0.csv"], ["v1.0", "v2.0"]),
        (["resnet.csv", "convnet.csv"], ["resnet", "convnet"]),
    ],
)
def test_names_of_files(write, files, names):
    assert list(values(read_scores([write("accuracy\n0.9\n0.8\n", name) for name in files]))) == names


def test_vectors():
    forest, knn = pd.Series(FOREST), pd.Series(KNN)
    for source in (
        CLEAN,
        {"forest": np.array(FOREST), "knn": knn.set_axis(range(10, 20))},
        {"forest": forest, "knn": knn[::-1]},
    ):
        assert values(read_scores(source, metric="accuracy", folds=5)) == CLEAN
    assert read_scores(CLEAN, metric="accuracy", paired_seeds=True).design == Design("seeds", repeats=10)
    for source, code in [
        ({"a": [np.nan, 0.9, 0.8], "b": [0.9, np.nan, 0.8]}, "missing_score"),
        ({"a": FOREST, "b": KNN[:9]}, "missing_score"),
        ({"a": 0.9, "b": 0.8}, "bad_source"),
        ({"a": []}, "empty_table"),
        ({}, "bad_source"),
    ]:
        with refused(code):
            read_scores(source, metric="accuracy")


def test_a_models_standard_deviation_is_no_model(write):
    scores = read_scores(write("fold,a,a_std,b\n1,0.2,0.01,0.3\n2,0.1,0.02,0.4\n"), metric="error")
    assert list(scores.table().values) == ["a", "b"]


def test_a_model_named_like_a_key_stays_a_model_when_its_scores_are_negative(write):
    text = "fold,benchmark,ours\n1,-0.41,-0.32\n2,-0.45,-0.35\n3,-0.39,-0.36\n"
    assert list(read_scores(write(text), metric="neg_log_loss").table().values) == ["benchmark", "ours"]
