"""Other tools' scores, from the file to the verdict."""

import json

import pytest

import evalstats as es
from tests.reading.samples import csv, refused
from tests.reading.test_score_columns import MEAN_RANKS, PAPER, mean_ranks

FOLDS = {"rf": [0.86, 0.83, 0.88, 0.84, 0.87], "glm": [0.82, 0.82, 0.83, 0.79, 0.85]}
RUNS = [(model, fold, score) for model, scores in FOLDS.items() for fold, score in enumerate(scores, 1)]
PYCARET = "Fold,Accuracy,AUC,Recall,Prec.,F1,Kappa,MCC"

# A header, and a row for a model {0}, fold {1} and accuracy {2}.
TABLES = {
    "tidymodels, tuning": (
        "id,engine,.metric,.estimator,.estimate,.config",
        "Fold{1},{0},accuracy,binary,{2},Preprocessor1_{0}",
    ),
    "mlr3": ("nr,task_id,learner_id,resampling_id,iteration,classif.acc", "1,sonar,{0},cv,{1},{2}"),
    "MLflow": (
        "run_id,status,metrics.test_acc,metrics.training_accuracy_score,params.fold,params.model",
        "{0}{1},FINISHED,{2},0.99,{1},{0}",
    ),
    "MLflow, web": (
        "Start Time,Duration,Run ID,Name,Source Type,Source Name,User,Status,clf,fold,lr,accuracy",
        "2025-01-01 10:00:00,2.1s,{0}{1},sly-owl-{1}{2},LOCAL,a.py,user,FINISHED,{0},{1},0.1,{2}",
    ),
    "Weights & Biases": (
        "Name,State,Notes,User,Tags,Created,Runtime,Sweep,fold,model,train/accuracy,eval/accuracy",
        "calm-sky-{1}{2},finished,-,user,,2025-01-01T10:00:00.000Z,12,,{1},{0},0.99,{2}",
    ),
}
FILE_PER_MODEL = {
    "tidymodels": ("id,.metric,.estimator,.estimate,.config", "Fold{1},accuracy,multiclass,{2},Preprocessor1_Model1"),
    "caret": ("Accuracy,Kappa,Resample", "{2},0.6,Fold{1}"),
    "PyCaret": (PYCARET, "{1},{2},0.9,0.7,0.8,0.75,0.7,0.7"),
}


def text_of(shape, runs):
    return csv(shape[0], [[shape[1].format(*run)] for run in runs])


def p_value(source, **options):
    (p,) = es.compare(es.read_scores(source, **options)).pairs["p_value"]
    return p


@pytest.mark.parametrize("shape", TABLES.values(), ids=TABLES)
def test_a_table_needs_only_the_metric(write, shape):
    assert p_value(write(text_of(shape, RUNS[::-1])), metric="accuracy") == pytest.approx(0.0493, abs=5e-5)


@pytest.mark.parametrize("shape", FILE_PER_MODEL.values(), ids=FILE_PER_MODEL)
def test_a_file_per_model_needs_only_the_metric(write, shape):
    paths = [write(text_of(shape, [run for run in RUNS if run[0] == model]), f"{model}.csv") for model in FOLDS]
    assert p_value(paths, metric="accuracy") == pytest.approx(0.0493, abs=5e-5)
    with refused("metrics of one model"):
        es.read_scores(paths[0], metric="accuracy")


def test_the_automl_benchmark_is_ranked_by_framework(write):
    rows = [
        (task, model, fold, score / 100, 1000 + fold, score / 100)
        for (task, model), score in PAPER.stack().items()
        for fold in range(3)
    ]
    path = write(csv("task,framework,fold,result,seed,auc", rows))
    assert es.rank(es.read_scores(path)).summary["mean_rank"].to_dict() == MEAN_RANKS


def test_openml_evaluations_are_ranked_by_flow(write):
    rows = [(model, task, "accuracy", score / 100) for (task, model), score in PAPER.stack().items()]
    assert mean_ranks(write(csv("flow_name,data_name,function,value", rows))) == MEAN_RANKS


def test_tsmls_resamples_are_read_as_their_accuracy(write):
    paths = []
    for model, resample, score in RUNS:
        start = f"toy,{model},TEST,{resample},MILLISECONDS,\n{{}}\n{score},-1,-1\n"
        right = round(score * 100)
        paths.append(write(start + "1,1\n" * right + "0,1\n" * (100 - right), f"{model}/testResample{resample}.csv"))
    assert es.read_scores(paths).models == ["rf", "glm"]
    assert p_value(paths, test_size=0.2) == pytest.approx(0.0493, abs=5e-5)


def test_a_tool_gives_the_direction_of_its_own_metrics(write):
    path = write(text_of(TABLES["mlr3"], RUNS).replace("classif.acc", "classif.bbrier"))
    assert not es.read_scores(path).table().metric.higher_is_better


def test_ten_folds_that_a_tool_states_are_no_assumption(write):
    scores = es.read_scores(write(csv("Resample,a~ROC,b~ROC", [(f"Fold{i:02}", 0.9, 0.8) for i in range(1, 11)])))
    assert (scores.design.folds, scores.findings) == (10, ())


def test_a_bootstrap_is_not_tested_as_folds(write):
    with refused("5 bootstrap draws"):
        es.read_scores(write(text_of(TABLES["mlr3"], RUNS).replace(",cv,", ",bootstrap,")), folds=5)


def test_predictions_are_sent_to_their_reader(write):
    with refused("predictions from Weka.*read_predictions"):
        es.read_scores(write("inst#,actual,predicted,error,prediction\n1,1:no,1:no,,0.9\n2,2:yes,1:no,+,0.6\n"))


@pytest.mark.parametrize(
    ("tool", "file", "metric"),
    [
        ("caret", "caret_resamples.csv", "accuracy"),
        ("tidymodels", "tidymodels_metrics.csv", "accuracy"),
        ("mlflow", "mlflow_runs.csv", "roc_auc"),
    ],
)
def test_files_that_the_tools_wrote_give_the_tools_figures(reference, tool, file, metric):
    expected = json.loads((reference / "tools/expected.json").read_text())[tool]
    scores = es.read_scores(reference / "tools" / file, metric=metric)
    means = scores.table().values.mean().to_dict()
    assert len(means) == 2
    assert means == pytest.approx({model: expected[model] for model in means})
    if tool == "caret":
        assert p_value(reference / "tools" / file, metric=metric) == pytest.approx(expected["corrected_p"])
    if tool == "tidymodels":
        assert scores.table("roc_auc").values["plain_glm"].mean() == pytest.approx(expected["auc_plain_glm"])
