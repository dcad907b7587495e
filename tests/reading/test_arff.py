"""ARFF, as Weka reads it."""

import numpy as np
import pytest

from evalstats import read_predictions
from evalstats.reading.data import read_data
from evalstats.reading.tables.read import read_table
from tests.reading.samples import explained


def arff(values, *rows):
    header = f"@relation r\n@attribute size numeric\n@attribute kind {{{values}}}\n@attribute c {{u,v}}\n@data\n"
    return header + "".join(f"{row}\n" for row in rows * 3)


FORMS = {
    "comment after a row": (arff("m,n", "1.5,m,u% seen twice", "2,n,v"), ["m", "n"]),
    "comma and tab": (arff("'m 1',n", "1.5,\t'm 1',\tu", "2,\tn,\tv"), ["m 1", "n"]),
    "spaces around commas": (arff("'m 1',n", "1.5 , 'm 1' , u", "2 , n , v"), ["m 1", "n"]),
    "spaces": (arff("m,n", "1.5 m u", "2 n v"), ["m", "n"]),
    "tabs": (arff("'m,1',n", "1.5\t'm,1'\tu", "2\tn\tv"), ["m,1", "n"]),
    "escaped tab": (arff(r"'m\tn',mtn", r"1.5,'m\tn',u", "2,mtn,v"), ["m\tn", "mtn"]),
    "quotes": (arff(r"""'a"b',"c'\"" """, """1.5,'a"b',u""", r"""2,"c'\"",v"""), ['a"b', "c'\""]),
    "decimal comma in a value": (arff("'1,5','2,5'", "1.5,'1,5',u", "2,'2,5',v"), ["1,5", "2,5"]),
    "NA": (arff("NA,EU", "1.5,NA,u", "2,EU,v"), ["NA", "EU"]),
    "quoted question mark": (arff("'?',n", "1.5,'?',u", "2,n,v"), ["?", "n"]),
    "letter case": (arff("Low,low", "1.5,Low,u", "2,low,v"), ["Low", "low"]),
}


@pytest.mark.parametrize(("text", "kinds"), FORMS.values(), ids=FORMS)
def test_rows_are_split_as_weka_splits_them(write, text, kinds):
    path = write(text, "a.arff")
    table = read_table(path)
    assert table.numbers("size").tolist() == [1.5, 2] * 3
    assert table.text("kind").cells.tolist() == kinds * 3
    assert table.text("c").cells.tolist() == ["u", "v"] * 3


@pytest.mark.parametrize("classes", [("'?'", "n"), ("NA", "EU"), ("Low", "low"), ("nan", "1")])
def test_declared_values_are_classes(write, classes):
    declared = ",".join(classes)
    rows = f"{classes[0]},{classes[1]}\n{classes[1]},{classes[1]}\n" * 3
    text = f"@relation r\n@attribute truth {{{declared}}}\n@attribute a {{{declared}}}\n@data\n{rows}"
    assert read_predictions(write(text, "a.arff")).target.counts.tolist() == [3, 3]


def test_a_list_of_values_may_span_lines(write):
    assert read_table(write(arff("m, % first\n n", "1,n,u"), "a.arff")).text("kind").at(0) == "n"


@pytest.mark.parametrize("form", ["NA", "quoted question mark", "letter case"])
def test_declared_values_are_categories(write, form):
    text, kinds = FORMS[form]
    assert read_data(write(text, "a.arff"), keep=["size", "kind"]).X["kind"].tolist() == kinds * 3


def test_a_bare_question_mark_is_missing(write):
    table = read_table(write(arff("'?'", "?,'?',u", "2,?,v"), "a.arff"))
    np.testing.assert_array_equal(table.numbers("size")[:2], [np.nan, 2])
    assert table.text("kind").blank[:2].tolist() == [False, True]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,m,u,{2}", "Line 6.*row weights"),
        ("1,m,u {0.5}", "Line 6.*row weights"),
        ("1,M,u", "'M' on line 6.*does not list"),
        ("big,m,u", "'big' on line 6.*not a number"),
        ("1,,u", "Line 6.*2 values for 3 attributes"),
        ("1,m,u,v", "Line 6.*4 values"),
        ("% none", "no rows"),
    ],
)
def test_what_is_refused(write, row, message):
    with explained(message):
        read_table(write(arff("m,n", row), "a.arff"))
