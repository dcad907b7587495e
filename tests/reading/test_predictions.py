"""Prediction tables and files per model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalstats import read_predictions
from tests.reading.samples import codes, csv, refused

TRUTH = [*map(int, "1101011010001000000101100001011100101110")]
OLD = [*map(int, "1000010011011010001101000000110100101010")]
NEW = [*map(int, "1101011010001000000101100001111100101111")]
GOOD = [
    0.28, 0.48, 0.16, 0.62, 0.1, 2.9, 1.48, -1.58, 2.73, 0.35, -0.94, 0.91, 1.02, -0.62, -0.63, -0.99, 0.05, 1.07,
    -0.33, 1.42, 1.88, -0.21, 1.26, -0.31, -1.06, -1.03, -0.02, 1.43, -0.53, 1.05, 1.72, 1.3, 0.87, 0.46, 1.49,
    1.83, 1.62, 1.13, 1.71, -0.92,
]  # fmt: skip
BACKWARDS = [
    -0.84, 0.29, 0.63, 1.05, 0.01, -1.96, 1.45, 1.09, -1.56, 1.38, 0.03, -1.81, -0.92, -0.51, 1.59, -0.79, -0.25,
    -0.28, -0.38, -1.41, 0.22, 0.58, 0.12, -0.93, -1.15, 0.12, -0.71, -1.13, -1.68, 1.45, 0.42, -1.47, 0.91, 1.34,
    -2.89, -0.55, -0.89, 0.15, -0.62, -0.23,
]  # fmt: skip
IDS = [f"{i:03}" for i in range(40)]
WORDS = ["yes" if label else "no" for label in TRUTH]
ANIMALS = ["cat", "dog", "owl", "cat"] * 10


def table(**columns):
    return csv(",".join(columns), zip(*columns.values(), strict=True))


def errors(predictions):
    return {
        model: int((output.labels != predictions.target.codes).sum()) for model, output in predictions.by_model.items()
    }


def changed(column, value, row=3):
    return [*column[:row], value, *column[row + 1 :]]


@pytest.mark.parametrize(
    "spell",
    [float, bool, lambda label: f" {label} ", lambda label: f"{label:e}", lambda label: "TRUE" if label else "false"],
)
def test_spellings_of_a_number_are_one_label(write, spell):
    columns = {"truth": TRUTH, "old": [*map(spell, OLD)], "new": NEW}
    for source in (write(table(**columns)), pd.DataFrame(columns)):
        predictions = read_predictions(source)
        assert errors(predictions) == {"old": 12, "new": 2}
        assert (predictions.target.classes.tolist(), predictions.target.positive) == ([0, 1], 1)


def test_letter_case_counts_only_in_an_alphabet_and_zeros_only_in_codes(write):
    predictions = read_predictions(write(table(Truth=changed(WORDS, "Yes "), a=[word.upper() for word in WORDS])))
    assert (predictions.target.classes.tolist(), errors(predictions)) == (["no", "yes"], {"a": 0})
    assert codes(predictions) == ["labels_merged"]
    for classes in ("a b c A B C", "1 01 001 2", "1.1 1.10 2.5", "AA Aa aa"):
        truth = classes.split() * 3
        assert errors(read_predictions(write(table(truth=truth, a=np.roll(truth, 1))))) == {"a": len(truth)}


def test_scores_are_never_flipped_or_cut(write):
    predictions = read_predictions(write(table(truth=TRUTH, good=GOOD, backwards=BACKWARDS)))
    aucs = [roc_auc_score(TRUTH, output.scores[:, 1]) for output in predictions.by_model.values()]
    assert aucs == pytest.approx([0.863636, 0.415404], abs=1e-6)
    assert all(output.labels is None and not output.probabilities for output in predictions.by_model.values())


def test_a_score_goes_to_the_positive_class(write):
    chances = np.linspace(0, 1, 40)
    path = write(table(truth=WORDS, a=chances, grade=[1, 2, 3, 4, 5] * 8))
    with refused("no_positive"):
        read_predictions(path)
    outputs = read_predictions(path, positive="No").by_model
    np.testing.assert_array_equal(outputs["a"].scores, np.column_stack([chances, 1 - chances]))
    assert outputs["a"].probabilities
    assert outputs["grade"].scores[4].tolist() == [5, -5]


DIGITS = [1, 2, 3, 4] * 10
WRONG = {
    "foreign": ({"truth": WORDS, "new": NEW}, "unknown_labels"),
    "another code": ({"truth": TRUTH, "new": [2 * label - 1 for label in NEW]}, "unknown_labels"),
    "one slip": ({"truth": TRUTH, "new": changed(NEW, 2)}, "unknown_labels"),
    "counted from zero": ({"truth": DIGITS, "new": [digit - 1 for digit in DIGITS]}, "unknown_labels"),
    "numbers for names": ({"truth": ANIMALS, "new": DIGITS}, "unknown_labels"),
    "misspelt": ({"truth": ANIMALS, "new": changed(ANIMALS, "*cat*")}, "unknown_labels"),
    "gap": ({"truth": ANIMALS, "new": changed(ANIMALS, "NaN")}, "unknown_labels"),
    "empty": ({"truth": TRUTH, "new": changed(NEW, "")}, "missing_prediction"),
    "NaN score": ({"truth": TRUTH, "new": changed(GOOD, "nan")}, "missing_prediction"),
    "infinite score": ({"truth": TRUTH, "new": changed(GOOD, "-inf")}, "missing_prediction"),
    "scores of many classes": ({"truth": ANIMALS, "new": GOOD}, "no_predictions"),
    "empty truth": ({"truth": changed(TRUTH, ""), "new": NEW}, "unlabelled_rows"),
    "NA among numbers": ({"truth": changed(TRUTH, "NA"), "new": NEW}, "bad_truth"),
    "NA among words": ({"truth": changed(WORDS, "NA"), "new": WORDS}, "bad_truth"),
    "row of units": ({"truth": ["-", *WORDS], "new": ["-", *WORDS]}, "bad_truth"),
    "continuous truth": ({"truth": GOOD, "new": NEW}, "bad_truth"),
    "no truth": ({"label": TRUTH, "new": NEW}, "no_truth"),
    "no model": ({"id": IDS, "truth": TRUTH}, "no_predictions"),
    "repeated id": ({"id": changed(IDS, "000"), "truth": TRUTH, "new": NEW}, "repeated_id"),
    "unnamed groups": ({"patient_id": DIGITS, "truth": TRUTH, "new": NEW}, "repeated_id"),
}


@pytest.mark.parametrize(("columns", "code"), WRONG.values(), ids=WRONG)
def test_what_is_refused(write, columns, code):
    with refused(code):
        read_predictions(write(table(**columns)))


def test_a_predicted_class_may_be_absent_from_the_test_set(write):
    predictions = read_predictions(write(table(truth=ANIMALS, a=changed(ANIMALS, "eel"))))
    assert predictions.target.classes.tolist() == ["cat", "dog", "eel", "owl"]
    assert (predictions.target.counts.tolist(), errors(predictions)) == ([20, 10, 0, 10], {"a": 1})
    assert codes(predictions) == ["class_not_in_test_set"]


def test_na_is_a_class_that_a_model_predicts(write):
    regions = ["NA", "EU", "None"] * 3
    assert read_predictions(write(table(truth=regions, a=regions))).target.classes.tolist() == ["EU", "NA", "None"]


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("ID", IDS),
        ("", IDS),
        ("case", range(101, 141)),
        ("sampleId", range(0, 120, 3)),
    ],
)
def test_an_id_is_no_model(write, header, ids):
    predictions = read_predictions(write(table(**{header: ids}, truth=TRUTH, resnet_id=OLD) + "Total,18,20\n"))
    assert errors(predictions) == {"resnet_id": 12}
    assert predictions.keys.row.tolist() == [*map(str, ids)]


def test_groups_and_slices_ignore_the_order_of_rows(write):
    frame = pd.DataFrame({"site": ["10", "02", "", "1.50"] * 10, "patient": IDS[:20] * 2, "truth": TRUTH, "a": OLD})
    options = {"groups": "Patient", "keep": ["site", "truth", "patient"]}
    forward, backward = (read_predictions(write(rows.to_csv(index=False)), **options) for rows in (frame, frame[::-1]))
    assert forward.keys.group.tolist() == backward.keys.group.tolist()[::-1] == [*range(20)] * 2
    assert list(forward.kept["site"][:4]) == ["10", "02", "(blank)", "1.50"]
    assert list(forward.kept["site"].categories) == list(backward.kept["site"].categories)
    assert list(forward.by_model) == ["a"]
    assert list(read_predictions(frame, models="a", groups="patient").by_model) == ["a"]


@pytest.fixture
def old(write):
    return write(table(id=IDS, truth=TRUTH, prediction=OLD), "old.csv")


def test_files_join_on_their_ids(write, old):
    new = pd.DataFrame({"ID": IDS, "truth": np.array(TRUTH, float), "prediction": NEW}).sample(frac=1, random_state=0)
    path = write(new.to_csv(index=False), "new.csv")
    truth = write(table(id=IDS, truth=TRUTH), "labels.csv")
    bare = {"truth": truth, "old": pd.DataFrame({"id": IDS, "guess": OLD}), "new": new.drop(columns="truth")}
    renamed = {"old": old, "new": new.rename(columns={"ID": "row"})}
    for source in ([old, path], {"old": old, "new": new}, bare, renamed):
        predictions = read_predictions(source)
        assert (errors(predictions), predictions.keys.row.tolist()) == ({"old": 12, "new": 2}, IDS)
    assert read_predictions([old, path]).source.paths == (old, path)


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        ({"id": IDS[1:], "prediction": NEW[1:]}, "missing_rows"),
        ({"id": [*IDS, "x"], "prediction": [*NEW, 1]}, "missing_rows"),
        ({"id": range(40), "prediction": NEW}, "missing_rows"),
        ({"id": IDS, "truth": changed(TRUTH, 0), "prediction": NEW}, "tables_disagree"),
        ({"id": IDS, "a": OLD, "b": NEW}, "ambiguous_predictions"),
        ({"id": IDS, "truth": TRUTH}, "no_predictions"),
    ],
)
def test_files_that_do_not_join(write, old, columns, code):
    with refused(code):
        read_predictions([old, write(table(**columns), "new.csv")])


def test_a_label_with_a_score_but_not_with_a_confidence(write, old):
    def read(score):
        return read_predictions([old, write(table(id=IDS, label=NEW, score=score, ms=DIGITS), "new.csv")])

    assert read(GOOD).by_model["new"].scores[:, 1].tolist() == GOOD
    confident = read(np.linspace(0.5, 1, 40))
    assert (confident.by_model["new"].scores, errors(confident)["new"]) == (None, 2)
    assert "score" in [finding.values.get("column") for finding in confident.findings]


def test_a_probability_per_class(write):
    def read(*rows, header="truth,proba_owl,proba_cat,proba_dog"):
        return read_predictions(
            write(csv(header, [("cat", 0.33, 0.33, 0.33), ("dog", 0.1, 0.2, 0.7), *rows]), "net.csv")
        )

    output = read(("owl", 0.1, 0.6, 0.3)).by_model["net"]
    assert (output.labels.tolist(), output.scores[1].tolist(), output.probabilities) == (
        [0, 1, 0],
        [0.2, 0.7, 0.1],
        True,
    )
    assert read().target.counts.tolist() == [1, 1, 0]
    for row, code in [
        (("owl", 0.5, 0.6, 0.3), "out_of_range"),
        (("owl", -0.2, 0.9, 0.3), "out_of_range"),
        (("eel", 0.1, 0.6, 0.3), "unknown_labels"),
    ]:
        with refused(code):
            read(row)


def test_proba_columns_that_name_no_class_are_models(write):
    assert list(read_predictions(write(table(truth=TRUTH, proba_a=GOOD, proba_b=GOOD))).by_model) == [
        "proba_a",
        "proba_b",
    ]
