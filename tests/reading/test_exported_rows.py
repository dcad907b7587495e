"""Other tools' predictions and items, from the files to the command's numbers."""

import json

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from evalstats.cli.main import main
from tests.reading.samples import csv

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


@pytest.mark.parametrize("tool", [pycaret, weka, tsml, harness])
def test_one_test_set_gets_mcnemars_test(files, compared, tool):
    assert_mcnemar(compared(*files(tool), "--metric", "accuracy"))


@pytest.mark.parametrize("tool", [pycaret, weka, tsml])
def test_auc_is_that_of_the_class_scores_and_not_of_the_confidence(files, compared, tool):
    expected = {model: roc_auc_score(TRUTH, yes) for model, yes in YES.items()}
    assert means(compared(*files(tool), "--metric", "auc")) == pytest.approx(expected)


def test_openml_is_measured_fold_by_fold(files, command, compared):
    folds = np.arange(40).reshape(5, 8)
    expected = {model: np.mean([roc_auc_score(TRUTH[rows], yes[rows]) for rows in folds]) for model, yes in YES.items()}
    assert means(compared(*files(openml), "--metric", "auc")) == pytest.approx(expected)
    assert "5-fold cross-validation" in command("read", *files(openml))


def test_oranges_header_rows_are_no_data(write, compared):
    head = "class,rf,glm\nno yes,no yes,no yes\nclass,meta,meta"
    rows = np.array(WORDS)[np.column_stack([TRUTH, *LABELS.values()])]
    assert_mcnemar(compared(write(csv(head, rows)), "--metric", "accuracy"))


def test_right_and_wrong_answers_are_not_read_as_labels(files, command):
    assert "--items" in command("compare", *files(harness), "--truth", "target", code=2)


def test_a_table_of_right_and_wrong_is_handed_the_flag_that_reads_it(write, command, compared):
    path = write(csv("doc_id,rf,glm", zip(range(40), *(right.astype(int) for right in RIGHT.values()), strict=True)))
    assert "Pass --items --column id=doc_id" in command("compare", path, "--metric", "accuracy", code=2)
    assert_mcnemar(compared(path, "--items", "--column", "id=doc_id"))
