"""Each tool's signature and roles, on made-up numbers in the shapes that the tools write."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

from evalstats import EvalstatsError
from evalstats.core.design import Design
from evalstats.reading.exports.tools import load_table, recognise_export

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


@pytest.fixture
def export(write):
    def read(content, name="table.csv", **given):
        source = content if isinstance(content, pd.DataFrame) else write(content, name)
        return recognise_export(load_table(source), given)

    return read


def cells(export, role):
    return export.table.text(export.columns[role]).cells.tolist()


def models(export):
    return sorted(set(cells(export, "model")))


def codes(export):
    return [finding.code for finding in export.findings]


@pytest.mark.parametrize(
    "text",
    [
        "fold,forest,knn\n1,0.9,0.8\n2,0.8,0.7\n",
        "Resample,forest,knn\nFold1,0.9,0.8\nFold2,0.8,0.7\n",
        "id,truth,prediction,score\n1,a,a,0.1\n2,b,a,0.2\n3,b,b,0.9\n",
        "doc_id,target,old,new\n1,0,1,1\n2,1,1,0\n",
        "name,runtime,fold,accuracy\na,3,1,0.9\nb,4,1,0.8\n",
    ],
)
def test_a_plain_table_is_no_export(export, text):
    assert export(text) is None


def test_caret_resamples_are_stacked(export):
    rows = [f"Fold{fold}.Rep{repeat},0.8{fold},0.6,0.7{repeat},0.5" for fold in (1, 2, 3) for repeat in (1, 2)]
    found = export("Resample,rf~Accuracy,rf~Kappa,glm~Accuracy,glm~Kappa\n" + "\n".join(rows))
    assert found.design == Design("kfold", folds=3, repeats=2)
    assert cells(found, "model") == ["rf"] * 6 + ["glm"] * 6
    assert found.table.numbers(found.metrics["Accuracy"])[[2, 7]].tolist() == [0.82, 0.72]


def test_caret_predictions_of_a_tuning_run_are_named_by_their_parameters(export):
    rows = [f"yes,no,{row},0.3,0.7,{k},gini,Fold{row}" for k in (5, 9) for row in (1, 2)]
    found = export("pred,obs,rowIndex,no,yes,k,rule,Resample\n" + "\n".join(rows))
    assert (models(found), found.positive, found.searched) == (["k=5", "k=9"], "no", True)
    assert found.probabilities == {"no": "no", "yes": "yes"}


def test_caret_warns_that_unnamed_resamples_may_be_a_bootstrap(export):
    found = export("Accuracy,Kappa,Resample\n0.9,0.8,Resample01\n0.8,0.6,Resample02\n")
    assert (found.design, codes(found)) == (None, ["maybe_bootstrap"])


def test_tidymodels_names_a_model_by_its_workflow(export):
    rows = [f"{flow},pre0,rand_forest,Fold{i},accuracy,binary,0.8" for flow in ("plain", "pca") for i in (1, 2)]
    found = export("wflow_id,.config,model,id,.metric,.estimator,.estimate\n" + "\n".join(rows))
    assert (models(found), found.design) == (["pca", "plain"], Design("kfold", folds=2))


def test_tidymodels_leaves_out_the_apparent_sample(export):
    rows = [f"{name},accuracy,binary,0.8" for name in ("Bootstrap1", "Bootstrap2", "Apparent")]
    found = export("id,.metric,.estimator,.estimate\n" + "\n".join(rows))
    assert (len(found.table), found.design) == (2, Design("bootstrap", repeats=2))


def test_tidymodels_finds_the_outcome_under_its_own_name(export):
    text = ".pred_class,.pred_a,.pred_b,id,.row,kind,.config\na,0.9,0.1,Fold1,1,a,m1\na,0.6,0.4,Fold2,2,b,m1\n"
    assert export(text).columns == {"fold": "id", "prediction": ".pred_class", "id": ".row", "truth": "kind"}


MLR3 = "nr,task_id,learner_id,resampling_id,iteration,classif.bbrier,ce_train\n"


def test_mlr3_states_a_cross_validation_and_its_training_scores_are_left_out(export):
    found = export(MLR3 + "".join(f"{n},sonar,tree,cv,{i},0.2,0.1\n" for n in (1, 2) for i in (1, 2, 3)))
    assert (found.design, list(found.metrics)) == (Design("kfold", folds=3), ["classif.bbrier"])
    assert models(found) == ["tree, nr=1", "tree, nr=2"]
    assert found.direction("classif.bbrier") is False


def test_mlr3_does_not_state_the_folds_of_a_repeated_cross_validation(export):
    found = export(MLR3 + "".join(f"1,sonar,tree,repeated_cv,{i},0.2,0.1\n" for i in range(1, 7)))
    assert found.design is None
    assert "fold" not in found.columns


def runs(**more):
    table = pd.DataFrame({"model": ["rf"] * 3 + ["glm"] * 3, "fold": [0, 1, 2] * 2, **more})
    return table.assign(val_acc=np.linspace(0.7, 0.9, 6), train_acc=np.linspace(0.9, 1, 6))


def searched(table):
    names = {name: f"metrics.{name}" if name.endswith("acc") else f"params.{name}" for name in table}
    return table.rename(columns=names).assign(run_id=list("abcdefghijkl"[: len(table)]), status="FINISHED")


def test_mlflow_tells_models_apart_by_settings_but_not_by_paths(export):
    table = pd.concat([runs(depth=3), runs(depth=9)], ignore_index=True)
    table.insert(0, "out", [f"/runs/{i}" for i in range(12)])
    found = export(searched(table))
    assert models(found) == ["glm, depth=3", "glm, depth=9", "rf, depth=3", "rf, depth=9"]
    assert (list(found.metrics), codes(found)) == (["val_acc"], ["training_scores", "models_from_settings"])


def test_mlflow_does_not_take_a_seed_of_the_splits_for_a_setting(export):
    table = searched(pd.concat([runs(cv_seed=1), runs(cv_seed=2)], ignore_index=True))
    with pytest.raises(EvalstatsError, match=r"--column repeat=params\.cv_seed"):
        export(table)
    assert models(export(table, repeat="params.cv_seed")) == ["glm", "rf"]


def test_mlflow_nested_runs_take_their_parents_name(export):
    children = searched(runs().drop(columns="model")).assign(**{"tags.mlflow.parentRunId": list("pppqqq")})
    parents = pd.DataFrame({"run_id": ["p", "q"], "tags.mlflow.runName": ["rf", "glm"], "metrics.val_acc": 0.8})
    found = export(pd.concat([parents, children], ignore_index=True))
    assert cells(found, "model") == ["rf"] * 3 + ["glm"] * 3


def test_mlflows_download_leaves_out_failed_runs_and_says_so(export):
    own = {
        "Run ID": list("abcdef"),
        "Name": list("uvwxyz"),
        "Source Type": "LOCAL",
        "Status": ["FINISHED"] * 5 + ["FAILED"],
    }
    found = export(runs(**own))
    assert (len(found.table), found.columns) == (5, {"model": "model", "fold": "fold"})
    assert found.findings[0].values == {"runs": ["z"]}


def test_wandb_finds_keys_in_run_names(export):
    names = [f"{model}-seed{seed}" for model in ("big_net", "small") for seed in (1, 2, 3)]
    found = export(runs(Name=names, State="finished", Created="today", Runtime=5).drop(columns=["model", "fold"]))
    assert (models(found), cells(found, "seed")) == (["big_net", "small"], list("123123"))


def test_wandb_unpacks_the_dictionaries_of_its_api(export):
    rows = [
        {"summary": {"acc": 0.8 + seed / 100, "x": float("nan")}, "config": {"model": model, "seed": seed}, "name": "a"}
        for model in ("rf", "glm")
        for seed in (1, 2)
    ]
    found = export(pd.DataFrame(rows).to_csv())
    assert found.columns == {"model": "model", "seed": "seed"}
    assert found.table.numbers(found.metrics["acc"]) == pytest.approx([0.81, 0.82] * 2)


PYCARET = "Accuracy,AUC,Recall,Prec.,F1,Kappa,MCC"


def test_pycaret_keeps_only_validation_folds_and_no_auc_of_zero(export):
    splits = ["CV-Train,0", "CV-Train,1", "CV-Val,0", "CV-Val,1", "CV-Train,Mean", "CV-Val,Mean", "Train,"]
    found = export(f"Split,Fold,{PYCARET}\n" + "".join(f"{s},0.{i},0,1,1,1,1,1\n" for i, s in enumerate(splits)))
    assert found.table.numbers("Accuracy").tolist() == [0.2, 0.3]
    assert np.isnan(found.table.numbers("AUC")).all()


def test_pycarets_score_is_a_confidence(export):
    text = "age,churn,prediction_label,prediction_score\n31,0,0,0.9\n45,1,0,0.6\n52,1,1,0.7\n"
    found = export(text)
    assert found.columns == {"truth": "churn", "prediction": "prediction_label", "confidence": "prediction_score"}
    assert (codes(found), codes(export(text, truth="churn"))) == (["assumed_truth"], [])


def test_openml_states_its_design(export):
    rows = [f"{repeat},{fold},0,{fold},0.2,0.8,b,a" for repeat in (0, 1) for fold in (0, 1, 2)]
    found = export("repeat,fold,sample,row_id,confidence.a,confidence.b,prediction,correct\n" + "\n".join(rows))
    assert (found.design, found.columns["truth"]) == (Design("kfold", folds=3, repeats=2), "correct")


@pytest.mark.parametrize("loss", ["logloss,0.4", "neg_logloss,-0.4"])
def test_amlb_results_rise_with_quality_in_every_version(export, loss):
    found = export(
        f"task,framework,fold,metric,result,seed,auc,logloss\na,x,0,auc,0.9,1,0.9,0.3\nb,x,0,{loss},2,,0.4\n"
    )
    assert found.table.numbers("result").tolist() == [0.9, -0.4]
    assert (found.default_metric, found.direction("result"), "seed" in found.columns) == ("result", True, False)


TSML = "toy,rf,TEST,3,MILLISECONDS,made up\n{'a': 1, 'b': 2}\n0.5,10,2,-1,-1,2,,-1,-1\n0,0,,0.8,0.2\n1,0,,0.6,0.4\n"


@pytest.mark.parametrize("text", [TSML, TSML.replace("\n", "\r\n"), TSML.replace(",", ";").replace(".", ",")])
def test_tsml(export, text):
    found = export(text)
    assert (found.model, cells(found, "dataset"), cells(found, "iteration")) == ("rf", ["toy"] * 2, ["3"] * 2)
    assert found.table.numbers(found.probabilities["1"]).tolist() == [0.2, 0.4]
    assert found.table.lines.tolist() == [4, 5]


WEKA_CSV = """
=== Predictions under cross-validation ===

inst#,actual,predicted,error,distribution,
1,1:no,1:no,,*0.9,0.1
2,'2:oh yes',1:no,+,*0.6,0.4
1,'2:oh yes','2:oh yes',,0.2,*0.8

=== Summary ===
Correctly Classified Instances 2
"""
WEKA_PLAIN = """
    inst#     actual  predicted error distribution
        1       1:no       1:no       *0.9,0.1
        2   2:oh yes       1:no   +   *0.6,0.4
        1   2:oh yes   2:oh yes       0.2,*0.8
"""


@pytest.mark.parametrize("text", [WEKA_CSV, WEKA_PLAIN])
def test_weka_folds_start_where_its_count_does(export, text):
    found = export(text)
    assert (cells(found, "truth"), cells(found, "fold")) == (["no", "oh yes", "oh yes"], ["1", "1", "2"])
    assert found.table.numbers(found.probabilities["oh yes"]).tolist() == [0.1, 0.4, 0.8]


def test_orange_has_two_more_header_rows(export):
    text = "y,A,B,A (n),A (p)\nn p,n p,n p,continuous,continuous\nclass,meta,meta,meta,meta\n"
    found = export(text + "n,n,p,0.9,0.1\np,p,p,0.2,0.8\n")
    assert (cells(found, "model"), cells(found, "prediction")) == (list("AABB"), list("nppp"))


def test_lm_eval_filters_are_metrics_and_the_folder_is_the_model(export):
    samples = [
        {"doc_id": i, "doc": {"topic": "t"}, "target": "7", "filter": name, "doc_hash": "f", "exact_match": value}
        for name, values in {"strict": [0, 1], "flexible": [1, 1]}.items()
        for i, value in enumerate(values)
    ]
    found = export("\n".join(map(json.dumps, samples)), "org__net/samples_gsm_8k_2025-01-02T10-58-53.66.jsonl")
    assert (found.model, cells(found, "dataset"), found.default_metric) == ("org__net", ["gsm_8k"] * 2, None)
    assert found.table.numbers(found.metrics["exact_match,strict"]).tolist() == [0, 1]
    assert "doc.topic" in found.table.columns


@pytest.mark.parametrize("suffix", [".json", ".eval"])
def test_inspect_grades_become_numbers(tmp_path, suffix):
    header = {"version": 2, "status": "success", "eval": {"model": "org/net", "task": "toy"}}
    samples = [{"id": i // 2, "epoch": i % 2 + 1, "scores": {"match": {"value": v}}} for i, v in enumerate("CIPN")]
    path = tmp_path / f"log{suffix}"
    if suffix == ".json":
        path.write_text(json.dumps(header | {"samples": samples}, indent=2))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
            archive.writestr("header.json", json.dumps(header))
            archive.writestr("summaries.json", json.dumps(samples))
    found = recognise_export(load_table(path), {})
    assert found.table.numbers(found.metrics["accuracy"]).tolist() == [1, 0, 0.5, 0]
    assert (found.model, found.columns["sample"]) == ("org/net", "epoch")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSML.replace("TEST", "TRAIN"), "training rows"),
        (WEKA_CSV.replace("under cross-validation", "on training data"), "training rows"),
        (MLR3 + "1,sonar,tree,insample,1,0.2,0.1\n", "training rows"),
        ("run_id,params.fold,metrics.training_score\na,1,0.9\nb,2,0.8\n", "training rows"),
        ("run_id,params.model,metrics.acc\na,rf,0.9\nb,glm,0.8\n", "no fold, seed or data set"),
        (".metric,.estimator,mean,n,std_err\naccuracy,binary,0.8,10,0.01\n", "summarize = FALSE"),
        (f"Model,{PYCARET},TT (Sec)\nrf,0.9,1,1,1,1,1,1,0.3\n", "each fold's score"),
        ("row_ids,truth,response\n1,a,a\n3,b,a\n2,a,b\n4,b,b\n", "each row's split"),
        ("number,value,params_rate,state\n0,0.8,0.1,COMPLETE\n", "one value per trial"),
        ("repeat,fold,sample,row_id,prediction,correct\n0,0,0,1,a,a\n0,0,1,1,a,a\n", "learning curve"),
        ('{"doc_id": 0, "doc": {}, "acc": 1}\n{"doc_id": 1, "do', "Line 2"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_the_cause(export, text, message):
    with pytest.raises(EvalstatsError, match=message):
        export(text)
