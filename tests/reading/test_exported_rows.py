"""Other tools' predictions and items, from the files to the command's numbers."""

import json
import sys

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

import evalstats as es
from evalstats.cli.main import main
from tests.reading.samples import csv

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

TRUTH = np.arange(40) % 2
_NOISE = np.random.default_rng(3).normal(size=(2, 40))
YES = {
    model: (1 / (1 + np.exp(-skill * (2 * TRUTH - 1) - noise))).round(3)
    for model, skill, noise in zip(["rf", "glm"], [1.6, 0.5], _NOISE, strict=True)
}
LABELS = {model: (yes > 0.5).astype(int) for model, yes in YES.items()}
RIGHT = {model: labels == TRUTH for model, labels in LABELS.items()}
WORDS = ["no", "yes"]


def lines(model):
    """Each row's number, truth, label, the two class probabilities and the confidence in the label."""
    for row, (truth, label, yes) in enumerate(zip(TRUTH, LABELS[model], YES[model], strict=True)):
        no = round(1 - yes, 3)
        yield row, truth, label, no, yes, max(no, yes)


def pycaret(model):
    rows = [(row, truth, label, confidence) for row, truth, label, _, _, confidence in lines(model)]
    return "csv", csv("id,target,prediction_label,prediction_score", rows)


def weka(model):
    coded = ["1:no", "2:yes"]
    rows = [
        (row + 1, coded[truth], coded[label], "" if truth == label else "+", confidence)
        for row, truth, label, _, _, confidence in lines(model)
    ]
    return "csv", csv("inst#,actual,predicted,error,prediction", rows)


def tsml(model):
    head = (
        f"toy,{model},TEST,0,MILLISECONDS,PREDICTIONS,made up\nno parameters\n{RIGHT[model].mean()},1,2,-1,-1,2,,-1,-1"
    )
    return "csv", csv(head, [(truth, label, "", no, yes) for _, truth, label, no, yes, _ in lines(model)])


def tsml_in_europe(model):
    return "csv", tsml(model)[1].replace(",", ";").replace(".", ",").replace("\n", "\r\n")


def weka_folds(model):
    coded = ["1:no", "'2:oh yes'"]
    rows = [
        (row % 8 + 1, coded[truth], coded[label], "", f"*{no}", yes) for row, truth, label, no, yes, _ in lines(model)
    ]
    head = "=== Predictions under cross-validation ===\n\ninst#,actual,predicted,error,distribution,"
    return "txt", csv(head, rows) + "\n=== Summary ===\nCorrectly Classified Instances 2\n"


def weka_printed(model):
    coded = ["1:no", "2:oh yes"]
    rows = [
        [f"{row % 8 + 1:9} {coded[truth]:>10} {coded[label]:>10}   {' +'[int(truth != label)]}   *{no}", yes]
        for row, truth, label, no, yes, _ in lines(model)
    ]
    return "txt", csv("\n    inst#     actual  predicted error distribution", rows)


def caret(model):
    rows = [
        (WORDS[label], WORDS[truth], row + 1, no, yes, 5, f"Fold{row // 8 + 1}")
        for row, truth, label, no, yes, _ in lines(model)
    ]
    return "csv", csv("pred,obs,rowIndex,no,yes,k,Resample", rows)


def tidymodels(model):
    rows = [
        (WORDS[label], no, yes, f"Fold{row // 8 + 1}", row + 1, WORDS[truth], "m1")
        for row, truth, label, no, yes, _ in lines(model)
    ]
    return "csv", csv(".pred_class,.pred_no,.pred_yes,id,.row,kind,.config", rows)


def mlr3(model):
    rows = [
        (row // 8 + 1, row + 1, WORDS[truth], WORDS[label], no, yes) for row, truth, label, no, yes, _ in lines(model)
    ]
    return "csv", csv("iteration,row_ids,truth,response,prob.no,prob.yes", rows)


def pycaret_without_scores(model):
    return "csv", csv(
        "age,churn,prediction_label", [(20 + row, truth, label) for row, truth, label, *_ in lines(model)]
    )


def openml(model):
    numeric = ["repeat", "fold", "sample", "row_id", "confidence.no", "confidence.yes"]
    head = ["@relation made_up", *(f"@attribute {name} numeric" for name in numeric)]
    head += ["@attribute prediction {no,yes}", "@attribute correct {no,yes}", "@data"]
    rows = [
        (0, row // 8, 0, row, no, yes, WORDS[label], WORDS[truth]) for row, truth, label, no, yes, _ in lines(model)
    ]
    return "arff", csv("\n".join(head), rows)


def harness(model):
    return "csv", csv("doc_id,target,acc", zip(range(40), TRUTH, RIGHT[model].astype(float), strict=True))


@pytest.fixture
def files(write):
    def of(tool):
        written = {model: tool(model) for model in YES}
        return [write(text, f"{model}.{suffix}") for model, (suffix, text) in written.items()]

    return of


@pytest.fixture
def command(capsys):
    """Runs a command, checks its exit code, and returns what it printed."""

    def run(*arguments, code=0):
        assert main(list(map(str, arguments))) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


@pytest.fixture
def compared(command):
    return lambda *arguments: json.loads(command("compare", *arguments, "--json"))


def means(result):
    return {row["model"]: row["mean"] for row in result["summary"]}


def assert_mcnemar(result):
    assert means(result) == pytest.approx({model: right.mean() for model, right in RIGHT.items()})
    wins, disagreements = (RIGHT["rf"] > RIGHT["glm"]).sum(), (RIGHT["rf"] != RIGHT["glm"]).sum()
    assert result["pairs"][0]["p_value"] == pytest.approx(binomtest(wins, disagreements).pvalue)


@pytest.mark.parametrize("tool", [pycaret, pycaret_without_scores, weka, tsml, tsml_in_europe, harness])
def test_one_test_set_gets_mcnemars_test(files, compared, tool):
    assert_mcnemar(compared(*files(tool), "--metric", "accuracy"))


@pytest.mark.parametrize("tool", [pycaret, weka, tsml])
def test_auc_is_that_of_the_class_scores_and_not_of_the_confidence(files, compared, tool):
    expected = {model: roc_auc_score(TRUTH, yes) for model, yes in YES.items()}
    assert means(compared(*files(tool), "--metric", "auc")) == pytest.approx(expected)


@pytest.mark.parametrize("tool", [openml, weka_folds, weka_printed, caret, tidymodels, mlr3])
def test_a_cross_validation_is_measured_fold_by_fold(files, compared, tool):
    folds = np.arange(40).reshape(5, 8)
    expected = {model: np.mean([roc_auc_score(TRUTH[rows], yes[rows]) for rows in folds]) for model, yes in YES.items()}
    assert means(compared(*files(tool), "--metric", "auc")) == pytest.approx(expected)
    assert es.read_predictions(files(tool)).design.folds == 5


def test_oranges_header_rows_are_no_data(write, compared):
    head = "class,rf,glm\nno yes,no yes,no yes\nclass,meta,meta"
    rows = np.array(WORDS)[np.column_stack([TRUTH, *LABELS.values()])]
    assert_mcnemar(compared(write(csv(head, rows)), "--metric", "accuracy"))


def orange(write, splits):
    head = "y,rf,glm,Fold,x\nno yes,no yes,no yes,1 2 3 4 5,continuous\nclass,meta,meta,meta,"
    labels = np.array(WORDS)[np.column_stack([TRUTH, *LABELS.values()])]
    return write(csv(head, [(*labels[row], fold, row / 7) for fold, rows in enumerate(splits, 1) for row in rows]))


def test_oranges_folds_are_told_from_its_random_sampling(write):
    assert es.read_predictions(orange(write, np.arange(40).reshape(5, 8))).design.folds == 5
    rng = np.random.default_rng(0)
    path = orange(write, [rng.permutation(40)[:14] for _ in range(5)])
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_predictions(path)
    assert caught.value.code == "no_design"
    design = es.read_predictions(path, test_size=0.35).design
    assert (design.kind, design.repeats, design.test_size) == ("holdout", 5, 0.35)
    assert es.read_predictions(path, columns={"fold": "Fold"}).design.folds == 5


def test_oranges_equal_splits_without_features_are_left_to_the_user(write):
    path = orange(write, np.arange(40).reshape(5, 8))
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_predictions(path, drop=["x"])
    kinds = [es.read_predictions(path, drop=["x"], **offer).design.kind for offer in caught.value.offers]
    assert kinds == ["holdout", "kfold"]


def test_carets_candidates_are_named_by_their_parameters(write):
    text = caret("rf")[1] + caret("glm")[1].partition("\n")[2].replace(",5,Fold", ",9,Fold")
    result = es.compare(es.read_predictions(write(text)), metric="recall")
    first_class = {"k=5": RIGHT["rf"][TRUTH == 0].mean(), "k=9": RIGHT["glm"][TRUTH == 0].mean()}
    assert result.summary["mean"].to_dict() == pytest.approx(first_class)


def test_right_and_wrong_answers_are_not_read_as_labels(files):
    with pytest.raises(es.EvalstatsError):
        es.read_predictions(files(harness), truth="target")


def test_the_harnesss_filters_are_metrics_and_the_folder_is_the_model(write, compared):
    paths = []
    for model, right in RIGHT.items():
        samples = [
            {"doc_id": i, "doc": {"topic": "t"}, "target": "7", "filter": name, "doc_hash": "f", "exact_match": int(x)}
            for name, scores in {"flexible": np.ones(40), "strict": right}.items()
            for i, x in enumerate(scores)
        ]
        paths.append(write("\n".join(map(json.dumps, samples)), f"{model}/samples_gsm_8k_2025-01-02T10-58-53.66.jsonl"))
    assert_mcnemar(compared(*paths, "--metric", "exact_match,strict"))


@pytest.mark.parametrize("suffix", [".json", ".eval"])
def test_inspects_grades_become_numbers(tmp_path, compared, suffix):
    paths = [tmp_path / f"log{i}{suffix}" for i in (1, 2)]
    for path, model, grades in zip(paths, ["org/big", "org/small"], ["CCPN" * 5, "CIII" * 5], strict=True):
        header = {"version": 2, "status": "success", "eval": {"model": model, "task": "toy"}}
        samples = [{"id": i // 2, "epoch": i % 2 + 1, "scores": {"match": {"value": v}}} for i, v in enumerate(grades)]
        if suffix == ".json":
            path.write_text(json.dumps(header | {"samples": samples}, indent=2))
        else:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
                archive.writestr("header.json", json.dumps(header))
                archive.writestr("summaries.json", json.dumps(samples))
    assert means(compared(*paths)) == pytest.approx({"org/big": 0.625, "org/small": 0.25})


def run_of(cv, **options):
    return es.evaluate(
        {"nb": GaussianNB(), "dummy": DummyClassifier()}, YES["rf"][:, None], TRUTH, strategy=cv, **options
    )


def test_a_runs_table_is_read_back():
    run = run_of(es.KFold(4))
    again = es.read_predictions(run.predictions())
    assert again.design.folds == 4
    assert es.compare(again).summary["mean"].to_dict() == pytest.approx(es.compare(run).summary["mean"].to_dict())


def test_a_runs_splits_in_time_are_no_folds():
    table = run_of(TimeSeriesSplit(4)).predictions()
    assert es.read_predictions(table).design.kind == "forward"
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_predictions(table, drop=["time"])
    assert caught.value.code == "no_time"


def test_a_runs_single_groups_are_folds_only_if_declared():
    table = run_of(LeaveOneGroupOut(), groups=np.arange(40) // 8).predictions()
    with pytest.raises(es.EvalstatsError) as caught:
        es.read_predictions(table)
    assert caught.value.code == "leave_one_out"
    assert es.read_predictions(table, **caught.value.offers[0]).design.folds == 5
