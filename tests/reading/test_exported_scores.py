"""Other tools' scores, from the file to the verdict."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import csv, values

FOLDS = {"rf": [0.86, 0.83, 0.88, 0.84, 0.87], "glm": [0.82, 0.82, 0.83, 0.79, 0.85]}
RUNS = [(model, fold, score) for model, scores in FOLDS.items() for fold, score in enumerate(scores, 1)]
PYCARET = "Fold,Accuracy,AUC,Recall,Prec.,F1,Kappa,MCC"

# A header, and a row for a model {0}, fold {1} and accuracy {2}.
TABLES = {
    "tidymodels, tuning": (
        "id,engine,.metric,.estimator,.estimate,.config",
        "Fold{1},{0},accuracy,binary,{2},Preprocessor1_{0}",
    ),
    "tidymodels, wide": ("engine,.config,id,accuracy,brier_class", "{0},pre0_{0},Fold{1},{2},0.2"),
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
    "Weights & Biases, Keras": (
        "Name,State,Created,Runtime,fold,model,epoch/epoch,epoch/accuracy,epoch/val_accuracy,batch/accuracy",
        "calm-sky-{1}{2},finished,2025-01-01,12,{1},{0},30,0.99{1},{2},0.98{1}",
    ),
    "Weights & Biases, API": (
        "summary,config,name",
        "\"{{'_wandb': {{'runtime': 1}}, 'accuracy': {2}, 'x': nan}}\","
        "\"{{'model': {{'name': '{0}'}}, 'train': {{'fold': {1}}}}}\",run-{0}{1}",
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
    with pytest.raises(es.EvalstatsError):  # one model's metrics are no models
        es.compare(es.read_scores(paths[0], metric="accuracy"))


def error_of(source, **options):
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_scores(source, **options)
    return caught.value


def codes(scores):
    return {finding.code for finding in scores.findings}


def mean_ranks(source, **options):
    return es.rank(es.read_scores(source, **options)).summary["mean_rank"].to_dict()


@pytest.mark.parametrize("loss", [None, "logloss", "neg_logloss"])
def test_the_automl_benchmarks_result_rises_with_quality_in_every_version(loss):
    table = pd.DataFrame(
        [(task, model, fold, score) for task in "abc" for model, fold, score in RUNS],
        columns=["task", "framework", "fold", "auc"],
    )
    binary = table["task"] == "a"
    table = table.assign(seed=range(30), logloss=1 - table["auc"], auc=table["auc"].where(binary))
    table["result"] = table["auc"].where(binary, table["logloss"] * (-1 if loss == "neg_logloss" else 1))
    if loss:
        table["metric"] = np.where(binary, "auc", loss)
    assert mean_ranks(table) == {"rf": 1, "glm": 2}
    assert "mixed_metrics" in codes(es.read_scores(table))
    assert mean_ranks(table[~binary]) == {"rf": 1, "glm": 2}
    if loss:
        table.loc[10, ["result", "logloss"]] = np.nan
    else:  # one run of a task with many classes reports an AUC
        table.loc[10, ["result", "auc", "logloss"]] = 0.5, 0.5, np.nan
    assert "failed_folds" in codes(es.read_scores(table))


@pytest.mark.parametrize("metric", ["accuracy", "predictive_accuracy"])
def test_openml_evaluations_are_ranked_by_flow(write, metric):
    rows = [(model, f"set {task}", "predictive_accuracy", score) for model, task, score in RUNS]
    rows += [(model, f"set {task}", "area_under_roc_curve", 1 - score) for model, task, score in RUNS]
    assert mean_ranks(write(csv("flow_name,data_name,function,value", rows)), metric=metric) == {"rf": 1, "glm": 2}


def test_caret_resamples_hold_every_model(write):
    rows = [(f"Fold{fold}.Rep{repeat}", f"0.8{fold}", 0.6, f"0.7{repeat}", 0.5) for repeat in (1, 2) for fold in (1, 2)]
    scores = es.read_scores(write(csv("Resample,rf~Accuracy,rf~Kappa,glm~Accuracy,glm~Kappa", rows)), metric="accuracy")
    assert (scores.design.folds, scores.design.repeats) == (2, 2)
    assert values(scores) == {"rf": [0.81, 0.82, 0.81, 0.82], "glm": [0.71, 0.71, 0.72, 0.72]}


def test_carets_unnamed_resamples_may_be_a_bootstrap(write):
    scores = es.read_scores(write("a~ROC,b~ROC,Resample\n0.9,0.8,Resample01\n0.8,0.6,Resample02\n"))
    assert (scores.design.kind, codes(scores)) == ("unknown", {"maybe_bootstrap"})


def test_tidymodels_names_a_model_by_its_workflow_and_leaves_out_the_apparent_sample(write):
    rows = [(flow, "pre0", "rand_forest", i, "accuracy", 0.8) for flow in "ab" for i in ("Fold1", "Fold2", "Apparent")]
    scores = es.read_scores(write(csv("wflow_id,.config,model,id,.metric,.estimate", rows)))
    assert values(scores) == {"a": [0.8, 0.8], "b": [0.8, 0.8]}


@pytest.mark.parametrize(("resampling", "folds"), [("cv", 5), ("repeated_cv", None)])
def test_mlr3_tells_learners_apart_and_leaves_out_training_scores(write, resampling, folds):
    rows = [(len(model), "sonar", "tree", resampling, fold, score, 0.1) for model, fold, score in RUNS]
    scores = es.read_scores(write(csv(TABLES["mlr3"][0] + ",ce_train", rows)))
    assert (scores.design.folds, list(scores.tables)) == (folds, ["classif.acc"])
    assert values(scores) == {"tree, nr=2": FOLDS["rf"], "tree, nr=3": FOLDS["glm"]}


def mlflow(*settings):
    """The runs, once for each mapping of further parameters."""
    runs = pd.DataFrame(RUNS, columns=["params.model", "params.fold", "metrics.val_acc"])
    table = pd.concat([runs.assign(**{f"params.{k}": v for k, v in each.items()}) for each in settings or [{}]])
    return table.reset_index(drop=True).assign(run_id=[f"r{i}" for i in range(len(table))], status="FINISHED")


def test_mlflow_tells_models_apart_by_settings_but_not_by_paths():
    table = mlflow({"depth": 3}, {"depth": 9})
    table.insert(0, "params.out", "/runs/" + table["run_id"])
    scores = es.read_scores(table)
    assert sorted(scores.models) == ["glm, depth=3", "glm, depth=9", "rf, depth=3", "rf, depth=9"]
    assert "models_from_settings" in codes(scores)


def test_mlflow_does_not_take_a_seed_of_the_splits_for_a_setting():
    table = mlflow({"cv_seed": 1}, {"cv_seed": 2})
    error = error_of(table)
    assert error.code == "ambiguous_role"
    for offer in error.offers:
        assert values(es.read_scores(table, **offer)) == {model: folds * 2 for model, folds in FOLDS.items()}


@pytest.mark.parametrize(
    ("name", "kind"), [("fold_id", "kfold"), ("cv_fold", "kfold"), ("train.fold", "kfold"), ("random_seed", "seeds")]
)
def test_a_trackers_parameters_give_the_keys(name, kind):
    table = mlflow().rename(columns={"params.model": "params.model_name", "params.fold": f"params.{name}"})
    scores = es.read_scores(table)
    assert (scores.design.kind, values(scores)) == (kind, FOLDS)


def test_mlflows_nested_runs_take_their_parents_name():
    children = mlflow().rename(columns={"params.model": "tags.mlflow.parentRunId"})
    parents = pd.DataFrame({"run_id": list(FOLDS), "tags.mlflow.runName": ["big", "small"], "metrics.val_acc": 0.8})
    scores = es.read_scores(pd.concat([parents, children], ignore_index=True))
    assert values(scores) == {"big": FOLDS["rf"], "small": FOLDS["glm"]}


def test_wandb_finds_keys_in_run_names_and_names_the_runs_that_failed(write):
    rows = [(f"{model}-seed{seed}", "finished", "today", 5, score) for model, seed, score in RUNS]
    rows.append(("rf-seed6", "crashed", "today", 5, 0.1))
    scores = es.read_scores(write(csv("Name,State,Created,Runtime,val_acc", rows)))
    assert (scores.design.kind, values(scores)) == ("seeds", FOLDS)
    assert [each.values for each in scores.findings if each.code == "unfinished_runs"] == [{"runs": ["rf-seed6"]}]


def test_kerass_held_out_score_is_read_by_its_own_name_and_its_training_score_is_not(write):
    path = write(text_of(TABLES["Weights & Biases, Keras"], RUNS))
    table = es.read_scores(path, metric="epoch/val_accuracy").table()
    assert (table.metric.higher_is_better, table.values.to_dict("list")) == (True, FOLDS)
    assert error_of(path, metric="epoch/accuracy").code == "unknown_name"


def test_pycaret_keeps_only_validation_folds_and_no_auc_of_zero(write):
    splits = ["CV-Train,0", "CV-Train,1", "CV-Val,0", "CV-Val,1", "CV-Train,Mean", "CV-Val,Mean", "Train,"]
    rows = [(split, i / 10 if i != 5 else 0.25, 0, 1, 1, 1, 1, 1) for i, split in enumerate(splits)]
    scores = es.read_scores([write(csv(f"Split,{PYCARET}", rows), f"{name}.csv") for name in "ab"], metric="accuracy")
    assert values(scores) == {"a": [0.2, 0.3], "b": [0.2, 0.3]}
    assert "AUC" not in scores.tables


def test_pycarets_means_over_classes_are_not_the_positive_classs(write):
    def files(recall):
        shape = PYCARET, "{1},{2},0.9," + recall + ",0.8,0.75,0.7,0.7"
        return [write(text_of(shape, [run for run in RUNS if run[0] == model]), f"{model}.csv") for model in FOLDS]

    assert values(es.read_scores(files("0.7"), metric="f1"))["rf"] == [0.75] * 5
    assert values(es.read_scores(files("{2}"), metric="f1_weighted"))["rf"] == [0.75] * 5
    for metric in ("f1", "recall", "precision"):
        error_of(files("{2}"), metric=metric)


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
    error_of(write(text_of(TABLES["mlr3"], RUNS).replace(",cv,", ",bootstrap,")), folds=5)
