"""What each column of a score table is: what the user says, what is plain, and where reading stops."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import CLEAN, FOREST, KNN, LONG, LONG_ROWS, ROWS, WIDE, csv, in_verdict, refused, values

DATASETS = [f"set_{letter}" for letter in "abcdefgh"]
PAPER = pd.DataFrame(
    {
        "ours": [85.3, 71.2, 90.4, 66.8, 78.9, 93.1, 59.7, 81.5],
        "forest": [84.2, 68.9, 90.0, 63.6, 77.2, 92.2, 56.9, 80.9],
        "knn": [83.5, 69.2, 88.1, 61.0, 77.0, 90.9, 53.8, 81.0],
    },
    index=pd.Index(DATASETS, name="Dataset"),
)
MEAN_RANKS = {"ours": 1.0, "forest": 2.25, "knn": 2.75}


def mean_ranks(source, **options):
    return es.rank(es.read_scores(source, metric="accuracy", **options)).summary["mean_rank"].to_dict()


def offered(source):
    with pytest.raises(es.EvalstatsError) as error:
        es.read_scores(source, metric="accuracy")
    return error.value.offers[0]


PAPERS = {
    "spreads": PAPER.map("{} ± 0.4".format),
    "one model's spreads": PAPER.assign(ours=PAPER["ours"].map("{} ± 0.4".format)),
    "brackets": PAPER.map("{} (0.4)".format),
    "decimal commas": PAPER.map(lambda score: f"{score}+/-0.4".replace(".", ",")),
    "percent signs": PAPER.map("{}% ± 0.4%".format),
    "marks": PAPER.assign(ours=PAPER["ours"].map(r"\textbf{{{}}}".format), knn=PAPER["knn"].map("{}†".format)),
    "facts about the data": PAPER.assign(**{"#Attr": [4, 60, 13, 34, 9, 19, 8, 77], "IR": np.linspace(1.9, 9.1, 8)}),
    "summary rows": pd.concat(
        [PAPER, pd.DataFrame([[1, 2.25, 2.75], ["-", "8/0/0", "8/0/0"]], ["Friedman rank", "W/T/L"], PAPER.columns)]
    ).rename_axis("data"),
    "a metric in every name": PAPER.T.rename_axis("Method").add_suffix(" acc"),
    "mean column": PAPER.assign(Mean=PAPER.mean(axis=1).round(1)),
    "methods under another name": PAPER.T.rename_axis("Network"),
    "methods in the index": PAPER.T.rename_axis(index=None, columns=None),
    "methods in rows": PAPER.T.rename_axis("Method"),
    "methods in rows, with facts": PAPER.T.rename_axis("Method").assign(**{"Params (M)": [25.6, 1, 2], "Avg.": 77.7}),
    "a dash for no score": pd.concat([PAPER, pd.DataFrame([[70, "–", 60]], ["set_i"], PAPER.columns)]).rename_axis(
        "data"
    ),
}


@pytest.mark.parametrize("table", PAPERS.values(), ids=PAPERS)
def test_tables_from_papers(write, table):
    assert mean_ranks(write(table.to_csv())) == MEAN_RANKS


def test_a_column_far_out_of_line_is_asked_about(write):
    path = write(PAPER.assign(Noise=np.linspace(1.5, 9.5, 8)).to_csv())
    assert mean_ranks(path, **offered(path)) == MEAN_RANKS


def test_an_ensemble_called_median_is_a_model_and_the_verdict_says_so(write):
    path = write(csv("fold,forest,knn,median", [(*row, row[1] + 0.02) for row in ROWS]))
    scores = es.read(path, metric="accuracy", folds=10)
    assert (scores.models, in_verdict(scores)) == ([*CLEAN, "median"], ["average_kept"])


def test_any_tidy_table_can_be_described(write):
    rows = [("x", fold, model, "accuracy", score, fold * 7 + len(model)) for fold, model, score in LONG_ROWS]
    columns = {"dataset": "A", "fold": "b", "model": "c", "metric": "d", "value": "e", "seed": ""}
    scores = es.read_scores(write(csv("a,b,c,d,e,seed", rows)), columns=columns)
    assert (values(scores), scores.name, scores.design.folds) == (CLEAN, "x", 10)
    with refused("unknown_column"):
        es.read_scores(write(LONG), columns={"model": "z"})
    with refused("argument_does_not_apply"):
        es.read_scores(write(LONG), columns={"prediction": "model"})


def test_models_picks_columns_or_rows(write):
    wide = write(csv("fold,MAE,task,broken", [(*row, "") for row in ROWS]))
    assert values(es.read_scores(wide, metric="accuracy", models=["mae", "task"])) == {"MAE": FOREST, "task": KNN}
    long = write(LONG + "1,broken,0.5\n")
    assert list(values(es.read_scores(long, models=["knn", "forest"]))) == ["knn", "forest"]
    with refused("unknown_name"):
        es.read_scores(long, models="forrest")


@pytest.mark.parametrize(
    "name", ["LR", "lr", "support_vector_machine", "SVC(C=2, gamma=auto)", "lr=0.1", "Tree (depth 3)", "weighted knn"]
)
def test_a_word_within_a_models_name_raises_no_doubt(name):
    table = pd.DataFrame({"fold": range(10), **CLEAN, name: FOREST[::-1]})
    assert es.read_scores(table, metric="accuracy").models == [*CLEAN, name]


def test_a_learning_rate_is_left_out_and_the_verdict_says_so():
    scores = es.read_scores(pd.DataFrame({"fold": range(10), **CLEAN, "lr": [0.01, 0.1] * 5}), metric="acc", folds=10)
    assert (values(scores), in_verdict(scores)) == (CLEAN, ["not_taken_for_models"])


def test_a_metric_in_every_name_is_not_contradicted(write):
    with refused("metric_conflict"):
        es.read_scores(write(csv("fold,rf_error,svm_error", ROWS)), metric="accuracy")


@pytest.mark.parametrize("text", [WIDE, LONG])
def test_epochs_are_no_folds(write, text):
    with refused("checkpoints"):
        es.read_scores(write(text.replace("fold", "epoch")), metric="accuracy", folds=10)


def test_a_model_may_be_two_columns(write):
    path = write(csv("fold,model,accuracy,depth", [(*row, depth) for row in LONG_ROWS for depth in (3, 9)]))
    assert es.read_scores(path, **offered(path)).models == ["forest, 3", "forest, 9", "knn, 3", "knn, 9"]


def test_a_column_per_model_and_metric(write):
    text = csv("fold,forest_acc,knn_acc,forest_auc,knn_auc", [(*row, 0.7, 0.6) for row in ROWS])
    scores = es.read_scores(write(text), metric="accuracy")
    assert (values(scores), values(scores, "auc")["knn"]) == (CLEAN, [0.6] * 10)


def test_a_model_whose_cells_cannot_be_read_is_not_dropped(write):
    with refused("not_a_number"):
        es.read_scores(write(csv("fold,a,b,c", [(*row, f"{row[1]}/0.9") for row in ROWS])), metric="accuracy")


def test_training_scores_are_never_tested(write):
    by_row = [(*row, "test") for row in LONG_ROWS] + [(fold, model, 1, "train") for fold, model, _ in LONG_ROWS]
    assert values(es.read_scores(write(csv("fold,model,accuracy,phase", by_row)))) == CLEAN
    wide = csv("fold,a_test,b_test,a_train,b_train", [(*row, 0.99, 0.98) for row in ROWS])
    assert es.read_scores(write(wide), metric="accuracy").models == ["a_test", "b_test"]
    with refused("training_results"):
        es.read_scores(write(LONG.replace("accuracy", "train_accuracy")), higher_is_better=True)


@pytest.mark.parametrize("header", ["doc_id", "k"])
@pytest.mark.parametrize("folds", [None, 10])
def test_right_and_wrong_answers_are_no_folds(write, header, folds):
    path = write(csv(f"{header},rf,glm", [(i, int(i % 9 > 0), int(i % 4 > 0)) for i in range(40)]))
    with refused("wrong_kind"):
        es.read_scores(path, metric="accuracy", folds=folds)


def test_numbered_folds_are_an_assumption_until_the_user_confirms_them(write):
    scores = es.read_scores(write(WIDE), metric="accuracy")
    assert in_verdict(scores) == ["assumed_one_repeat"]
    assert "--folds 2" in " ".join(str(es.compare(scores)).split())
    assert in_verdict(es.read_scores(write(WIDE), metric="accuracy", folds=10)) == []
    assert in_verdict(es.read_scores(write(csv("fold,a,b", ROWS[:5])), metric="accuracy")) == []


def test_seeds_are_an_assumption_that_test_size_overrides(write):
    path = write(WIDE.replace("fold", "seed"))
    assert in_verdict(es.read_scores(path, metric="accuracy")) == ["assumed_one_test_set"]
    assert str(es.read_scores(path, metric="accuracy", test_size=0.2).design) == "10 × holdout of 20%"


SEEDS = {"ours_seed1": 0.91, "ours_seed2": 0.93, "ours_seed3": 0.9, "base_seed1": 0.85, "base_seed2": 0.86}


@pytest.mark.parametrize("text", [csv(",".join(SEEDS), [SEEDS.values()]), csv("model,accuracy", SEEDS.items())])
def test_names_with_a_seed_are_one_methods_seeds(write, text):
    scores = es.read_scores(write(text), metric="accuracy")
    assert scores.design.kind == "seeds"
    assert scores.table().values.mean().to_dict() == pytest.approx({"ours": 2.74 / 3, "base": 0.855})


def test_seeds_in_names_are_averaged_within_a_data_set(write):
    table = pd.concat([(PAPER + shift).add_suffix(f"_seed{seed}") for seed, shift in [(1, -1), (2, 1)]], axis=1)
    assert mean_ranks(table) == MEAN_RANKS
    assert es.read_scores(table, metric="acc", models=["ours", "knn"]).models == ["ours", "knn"]
    assert es.read_scores(table, metric="acc", models=["knn_seed1", "knn_seed2"]).models == ["knn_seed1", "knn_seed2"]
