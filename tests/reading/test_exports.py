"""Which tables are taken for a tool's export, and which exports are refused."""

import pytest

import evalstats as es

MLR3 = "nr,task_id,learner_id,resampling_id,iteration,classif.acc\n"
PYCARET = "Accuracy,AUC,Recall,Prec.,F1,Kappa,MCC"
WEKA = "=== Predictions on training data ===\n\ninst#,actual,predicted,error,prediction\n1,1:no,1:no,,0.9\n"
REFUSED = {
    "tsml": ("toy,rf,TRAIN,3,MILLISECONDS,\n{}\n0.5,10,2\n0,0,,0.8,0.2\n", "training_results"),
    "weka": (WEKA, "training_results"),
    "mlr3 insample": (MLR3 + "1,sonar,tree,insample,1,0.2\n", "training_results"),
    "mlflow training": ("run_id,params.fold,metrics.training_score\na,1,0.9\nb,2,0.8\n", "training_results"),
    "run": ("iteration,row,truth,split,a,b\n0,0,x,train,x,y\n0,1,y,train,y,y\n", "training_results"),
    "mlflow means": ("run_id,params.model,metrics.acc\na,rf,0.9\nb,glm,0.8\n", "only_means"),
    "tune": (".metric,.estimator,mean,n,std_err\naccuracy,binary,0.8,10,0.01\n", "only_means"),
    "tune, wide": ("depth,.config,accuracy,roc_auc\n1,m1,0.8,0.9\n2,m2,0.7,0.8\n3,m3,0.6,0.9\n", "only_means"),
    "caret": ("k,Accuracy,Kappa,AccuracySD,KappaSD\n5,0.9,0.8,0.01,0.02\n7,0.8,0.7,0.01,0.03\n", "only_means"),
    "search": ("param_C,mean_test_accuracy,mean_test_f1\n1,0.9,0.8\n2,0.8,0.7\n", "only_means"),
    "pycaret": (f"Model,{PYCARET},TT (Sec)\nrf,0.9,1,1,1,1,1,1,0.3\n", "only_means"),
    "optuna": ("number,value,params_rate,state\n0,0.8,0.1,COMPLETE\n", "only_means"),
    "mlr3 aggregate": ("task_id,learner_id,resampling_id,classif.ce\na,x,cv,0.1\na,y,cv,0.2\n", "only_means"),
    "weka averages": ("Key_Dataset,Key_Run,Key_Scheme,Avg_Percent_correct\niris,1,J48,90\n", "only_means"),
    "mlr3 pooled": ("row_ids,truth,response\n1,a,a\n3,b,a\n2,a,b\n4,b,b\n", "splits_not_shown"),
    "mlr3 mixed": (MLR3 + "1,sonar,tree,cv,1,0.2\n2,sonar,tree,holdout,1,0.2\n", "mixed_designs"),
    "openml": ("repeat,fold,sample,row_id,prediction,correct\n0,0,0,1,a,a\n0,0,1,1,a,a\n", "unequal_training"),
    "lm-eval": ('{"doc_id": 0, "doc": {}, "acc": 1}\n{"doc_id": 1, "do', "broken_export"),
    "wandb": ("summary,config,name\n{'acc': 1},{},a\n{'acc,{},b\n", "broken_export"),
    "mlflow failed": ("run_id,status,params.fold,metrics.acc\na,FAILED,1,0.9\nb,KILLED,2,0.8\n", "unfinished"),
}


@pytest.mark.parametrize(("text", "code"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_tested_is_refused_with_the_cause(write, text, code):
    with pytest.raises(es.EvalstatsError) as caught:
        es.read(write(text))
    assert caught.value.code == code


@pytest.mark.parametrize("name", ["caret", "search", "tune, wide", "optuna"])
def test_means_of_settings_do_not_pass_for_the_folds_of_a_file_per_model(write, name):
    paths = [write(REFUSED[name][0], f"{model}.csv") for model in ("rf", "glm")]
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_scores(paths, metric="accuracy", test_size=0.2)
    assert caught.value.code == "only_means"


def test_means_over_data_sets_are_an_ordinary_table(write):
    rows = "a,rf,0.9,0.01,0.02\na,glm,0.8,0.01,0.02\nb,rf,0.7,0.02,0.03\nb,glm,0.6,0.01,0.02\n"
    scores = es.read_scores(write("dataset,model,Accuracy,AccuracySD,KappaSD\n" + rows), metric="accuracy")
    assert scores.table().values.to_dict("list") == {"rf": [0.9, 0.7], "glm": [0.8, 0.6]}


@pytest.mark.parametrize(
    "extra",
    [
        {"prediction_label": "x"},
        {".pred_x": "n"},
        {"split0_test_score": "n"},
        {"Resample": "n"},
        {"Name": "Ann", "State": "TX", "Notes": "none", "Tags": "new"},
        {"name": "Ann", "summary": "short", "config": "usual"},
    ],
    ids=",".join,
)
def test_columns_that_are_only_named_as_a_tools_make_no_export(write, extra):
    rows = [f"{i},{'xy'[i % 2]},{'xy'[i % 3 > 0]},{'xy'[i % 2]},{','.join(extra.values())}\n" for i in range(12)]
    path = write(f"id,truth,old,new,{','.join(extra)}\n" + "".join(rows))
    result = es.compare(es.read_predictions(path, models=["old", "new"]), metric="accuracy")
    assert result.summary["mean"].to_dict() == {"new": 1, "old": 0.5}
