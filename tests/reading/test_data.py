"""Data sets for `evalstats run`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from evalstats.reading.data import BUNDLED, read_data
from tests.reading.samples import codes, csv, in_verdict, refused, run_on

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RANDOM.normal(size=60).round(3), "kind": RANDOM.choice(["None", "NA", "mild"], 60)})


def with_column(name, cells):
    return pd.concat([pd.DataFrame({name: cells}), FRAME], axis=1)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_data_are_whole_and_have_their_class_names(name):
    data, bunch = read_data(name), getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(data.X, bunch.data)
    assert data.y.tolist() == bunch.target_names[bunch.target].tolist()
    assert (data.name, data.findings) == (name, ())


def test_types_and_missing_values(write):
    rows = [(1.5, "None", "07", "NA"), ("?", "red", "07", "None"), ("NA", "?", "08", "NA"), ("", "red", "08", "None")]
    data = read_data(write(csv("size,colour,ward,class", rows), "study.csv"), groups="ward")
    assert data.X["size"].isna().tolist() == [False, True, True, True]
    assert (list(data.X["colour"].cat.categories), data.X["colour"].isna().sum()) == (["None", "red"], 1)
    assert (data.y.tolist(), data.groups.tolist()) == (["NA", "None"] * 2, ["07", "07", "08", "08"])
    assert (data.name, data.target, list(data.X)) == ("study", "class", ["size", "colour"])


def test_nominal_numbers_of_arff_are_categories(write):
    text = "@attribute a {1,2}\n@attribute b numeric\n@attribute c {x,y}\n@data\n1,1,x\n2,?,x\n?,2,y\n"
    assert read_data(write(text, "a.arff")).X.dtypes.astype(str).tolist() == ["category", "float64"]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PassengerId", np.arange(60) * 7, "row_id_column"),
        ("number", RANDOM.permutation(60), "row_id_column"),
        ("name", [f"person {i}" for i in range(60)], "row_id_column"),
        ("copy", FRAME["kind"].replace("NA", "na"), "target_copy"),
        ("code", FRAME["kind"].map({"None": 7, "NA": 2, "mild": 5}), "target_copy"),
        ("partial", FRAME["kind"].map({"None": 7, "NA": 2, "mild": 5}).mask(FRAME.index < 5), "target_copy"),
        ("nothing", [np.nan] * 60, "empty_column"),
    ],
)
def test_ids_and_leaks_are_left_out_unless_kept(name, cells, reason, tmp_path):
    frame = with_column(name, cells)
    run = run_on(frame, tmp_path)
    assert run.fitting.features == 1
    assert [each.values["column"] for each in run.findings if each.code == reason] == [name]
    assert list(read_data(frame, keep=name).X) == [name, "x"]


def test_honest_features_stay():
    small = pd.DataFrame({"dose": range(6), "smoker": [0, 0, 0, 1, 1, 1], "ill": list("nnnyyy")})
    assert list(read_data(small).X) == ["dose", "smoker"]
    for name, cells in [("income", np.arange(60) ** 2), ("lipid", range(0, 120, 2)), ("mild", FRAME["kind"] == "mild")]:
        assert name in read_data(with_column(name, cells)).X


def test_a_word_among_numbers_is_not_a_category(write):
    path = write(with_column("age", ["unknown", *range(20, 79)]).to_csv(index=False))
    with refused("not_a_number"):
        read_data(path)
    assert list(read_data(path, drop=["Age"]).X) == ["x"]
    assert read_data(path, keep=["age"]).X["age"].dtype == "category"
    assert read_data(with_column("doors", ["2", "4", "more"] * 20)).X["doors"].dtype == "category"


@pytest.mark.parametrize(
    ("source", "options", "code"),
    [
        (FRAME, {"target": "x"}, "bad_truth"),
        (FRAME, {"target": "kinds"}, "unknown_column"),
        (FRAME, {"drop": "x"}, "no_features"),
        (FRAME, {"target": "kind", "groups": "kind"}, "two_roles"),
        (with_column("y", ["?", *"ab" * 29, "a"]), {"target": "y"}, "bad_truth"),
        (with_column("z", [np.inf, *RANDOM.random(59)]), {}, "not_a_number"),
    ],
)
def test_what_is_refused(source, options, code):
    with refused(code):
        read_data(source, **options)


def test_a_file_without_a_header_does_not_lose_its_first_row(write):
    with refused("no_header"):
        read_data(write("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n"))


def test_spellings_of_a_category_are_one():
    data = read_data(with_column("city", ["KYIV", "Kyiv.", *["Kyiv", "Oslo"] * 29]))
    assert list(data.X["city"].cat.categories) == ["Kyiv", "Oslo"]
    assert "labels_merged" in codes(data)
    assert len(read_data(with_column("gene", ["AA", "Aa", "aa"] * 20)).X["gene"].cat.categories) == 3


@pytest.mark.parametrize(
    ("header", "cell", "code"),
    [
        ("income", "${},041", "not_a_number"),
        ("weight", "{}.5 kg", "not_a_number"),
        ("patient_id", "P{}", "repeated_id"),
    ],
)
def test_columns_that_would_mislead_as_categories_are_refused_unless_kept(header, cell, code):
    table = pd.DataFrame({header: [cell.format(row // 3) for row in range(60)], "class": ["a", "b"] * 30})
    with refused(code):
        read_data(table)
    assert list(read_data(table, keep=header).X) == [header]


@pytest.mark.parametrize(
    "name", ["customerid", "CUSTOMERID", "row_num", "Row No.", "subject", "id_client", "encounterid"]
)
def test_ids_are_known_however_they_are_spelt(name, tmp_path):
    assert run_on(with_column(name, np.arange(60) * 7), tmp_path).fitting.features == 1


@pytest.mark.parametrize("name", ["customerid", "CUSTOMERID", "subject", "id_client", "encounterid"])
def test_an_id_that_repeats_is_no_feature(name):
    with refused("repeated_id", {"groups": name}):
        read_data(with_column(name, np.arange(60) // 3))


def test_a_few_subjects_are_groups_too():
    with refused("repeated_id"):
        read_data(with_column("Subject", np.arange(60) // 10))


@pytest.mark.parametrize("name", ["education_num", "amountpaid", "uric_acid", "bid", "num_orders", "user_age"])
def test_names_that_only_resemble_ids_stay(name, tmp_path):
    assert run_on(with_column(name, np.arange(60) // 3), tmp_path).fitting.features == 2


@pytest.mark.parametrize("wrong", ["mild", "typo"])
@pytest.mark.parametrize("relabel", [str, len])
def test_a_near_copy_of_the_target_is_left_out_and_the_verdict_says_so(wrong, relabel, tmp_path):
    target = ["no", "yes", "mild"] * 20
    cells = [relabel(label) for label in [wrong, *target[1:]]]
    run = run_on(pd.DataFrame({"x": FRAME["x"], "outcome": cells, "class": target}), tmp_path)
    assert (run.fitting.features, "target_near_copy" in in_verdict(run)) == (1, True)


def test_strong_features_and_rare_flags_are_no_near_copies():
    rows = np.arange(1000)
    assert "vote" in read_data(pd.DataFrame({"vote": (rows % 2 == 0) ^ (rows < 45), "class": rows % 2})).X
    assert "flag" in read_data(pd.DataFrame({"flag": (rows > 2) & (rows < 14), "class": rows < 10})).X


def test_values_that_arff_declares_are_not_missing(write):
    text = "@attribute a {NA,'?',x}\n@attribute c {NA,y}\n@data\nNA,NA\n'?',NA\n?,y\nx,y\nx,NA\n"
    data = read_data(write(text, "a.arff"))
    assert data.X["a"].isna().tolist() == [False, False, True, False, False]
    assert data.findings == ()


def test_spellings_of_a_group_are_one():
    data = read_data(with_column("patient", ["p1", *[f"P{row // 3 + 1}" for row in range(1, 60)]]), groups="patient")
    assert len(set(data.groups)) == 20


@pytest.mark.parametrize("cell", ["({}.5)", "{}.5-", "${}.50"])
def test_amounts_that_never_repeat_are_not_taken_for_ids(cell):
    with refused("not_a_number"):
        read_data(with_column("balance", [cell.format(row) for row in range(60)]))
