"""The table reader: formats, and files as people save them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from evalstats import read_scores
from evalstats.reading.tables import limits
from evalstats.reading.tables.read import read_table
from tests.reading.samples import CLEAN, ROWS, WIDE, csv, explained, values

EUROPEAN = WIDE.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": WIDE.replace(",", ";"),
    "tabs": WIDE.replace(",", "\t"),
    "bars": WIDE.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "spreadsheet": ("\ufeffValidación cruzada;;\n;;\n" + EUROPEAN.replace("fold", "Fold ") + ";;\n").replace(
        "\n", "\r\n"
    ),
    "old Mac": WIDE.replace("\n", "\r"),
    "no last line end": WIDE.strip(),
    "title with a comma": "Results, May\n\n" + WIDE,
    "title over two lines": '"Results\nof May"\n' + WIDE,
    "export details": "sep=,\nExported,2024\nBy,lab\n\n" + WIDE,
    "empty rows": WIDE.replace("\n1,", "\n\n1,").replace("\n4,", "\n  \n,,\n4,") + "\n\n",
    "spaces": WIDE.replace(",", " , "),
    "trailing separators": WIDE.replace("\n", ",,\n"),
    "trailing separators under the header": WIDE.replace("\n", ",\n").replace("knn,", "knn"),
    "empty first column": "".join(f",{line}\n" for line in WIDE.splitlines()),
    "exponents": csv("fold,forest,knn", [[f"{cell:.3e}" for cell in row] for row in ROWS]),
    "summary rows": WIDE + "Mean,0.905,0.878\nStd. dev.,0.03,0.017\n",
    "pandas index twice": csv(",Unnamed: 0,fold,forest,knn", [(i, i, *row) for i, row in enumerate(ROWS)]),
    "times": csv("fold,forest,knn,Fit time (s),comment", [(*row, 12.5, "ok") for row in ROWS]),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_saved_gives_the_clean_result(write, text):
    scores = read_scores(write(text), metric="accuracy")
    assert values(scores) == CLEAN
    assert scores.design.folds == 10


BROKEN = {
    "empty": ("", "is empty"),
    "header only": ("fold,forest,knn\n", "no rows"),
    "no header": (WIDE.partition("\n")[2], "no header"),
    "duplicate header": (WIDE.replace("knn", "forest"), "'forest' 2 times"),
    "long row": (WIDE.replace("4,0.86,0.87", "4,0,86,0.87"), "Line 5 .* 4 cells .* '4,0,86,0.87'"),
    "short row": (WIDE.replace("4,0.86,0.87", "4,0.87"), "Line 5 .* 2 cells"),
    "decimal commas between commas": (WIDE.replace(".", ","), "Line 2 .* 5 cells"),
    "open quote": (WIDE.replace("4,0.86", '4,"0.86'), "quote that never closes.*line 5"),
    "word": (WIDE.replace("0.95", "about 0.95"), "'forest' has 'about 0.95' on line 7"),
    "some percent signs": (WIDE.replace("0.95", "95%"), "percent sign"),
    "ambiguous": ("fold\ta\tb\n1\t93,333\t91,111\n2\t92,222\t90,001\n", "'93,333' on line 2.*fraction or thousands"),
    "unnamed column": (csv("fold,forest,,knn", [(1, 0.9, 0.8, 0.7), (2, 0.9, "", 0.7)]), "Column 3 has no header"),
    "cp1252": (WIDE.replace("knn", "ñ").encode("cp1252"), r"encoding= \(--encoding\)"),
    "utf-16": (WIDE.encode("utf-16-le"), r"encoding= \(--encoding\)"),
}


@pytest.mark.parametrize(("content", "message"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_names_the_cause(write, content, message):
    with explained(message):
        read_scores(write(content), metric="accuracy")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_used(write, encoding):
    assert list(read_table(write(WIDE.replace("knn", "ñ").encode(encoding)), encoding=encoding).columns)[-1] == "ñ"


def test_what_cannot_be_opened(write, tmp_path):
    for source, options, message in [
        (tmp_path, {}, tmp_path.name),
        (tmp_path / "absent.csv", {}, "Cannot read"),
        (write(WIDE), {"encoding": "klingon"}, "no text encoding"),
        (write(WIDE, "a.xlsx"), {}, "not a readable xlsx"),
        (write(WIDE, "a.parquet"), {}, "not a readable Parquet"),
        (write(WIDE, "a.arff"), {}, "not an ARFF"),
        (write(WIDE, "a.pkl"), {}, "Save the table as CSV"),
        (42, {}, "Pass a path or a DataFrame"),
    ]:
        with explained(message):
            read_table(source, **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "7,125"], [1234.5, 7.125]),
        (["1 234,5", "−3"], [1234.5, -3]),
        (["0,912", "93,333"], [0.912, 93.333]),
        (["91 %", "88.5%"], [91, 88.5]),
    ],
)
def test_numbers_as_people_write_them(write, cells, expected):
    assert (
        read_table(write("n\tx\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells)))).numbers("x").tolist()
        == expected
    )


@pytest.mark.parametrize("european", [False, True])
def test_faults_past_the_sample_are_found_on_their_line(write, european):
    def table(last):
        text = csv("id,x,y", [*((f"{i:04}", i / 8, "a") for i in range(1000)), last])
        return read_table(write(text.replace(",", ";").replace(".", ",") if european else text))

    clean = table(("1000", 0.5, "a", "", ""))
    assert clean.numbers("x").tolist() == [*(np.arange(1000) / 8), 0.5]
    assert clean.text("id").at(7) == "0007"
    with explained("'x' has 'oops' on line 1002"):
        table(("1000", "oops", "a")).numbers("x")
    for row in [("1000", 0.5), ("1000", 0.5, "a", "b")]:
        with explained("Line 1002"):
            table(row)


def test_names_stay_as_typed(write):
    text = WIDE.replace("forest", "_svm C=1 & 50% <b>$x$</b>").replace("knn", '"=1+1 #[k]{5}^~\\ ""ñ"" |*"')
    names = list(values(read_scores(write(text), metric="accuracy")))
    assert names == ["_svm C=1 & 50% <b>$x$</b>", '=1+1 #[k]{5}^~\\ "ñ" |*']


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbook_with_a_title_and_a_margin(tmp_path):
    rows = [["Results"], [], *([None, *row] for row in [("Fold", "forest", "knn"), *ROWS, ("Mean", 0.9, 0.8)])]
    assert values(read_scores(workbook(tmp_path / "a.XLSX", cv=rows), metric="accuracy")) == CLEAN


def test_several_sheets_are_not_guessed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", old=[["a"], [1]], new=[["id", "x"], ["007", 1], ["008", "word"]])
    with explained("'old' and 'new'"):
        read_table(path)
    with explained("no sheet 'newer'"):
        read_table(path, sheet="newer")
    table = read_table(path, sheet="New")
    assert table.text("id").cells.tolist() == ["007", "008"]
    with explained("'word' on row 3"):
        table.numbers("x")


def test_a_stray_cell_far_away_is_refused_unread(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "a.xlsx")
    with explained("limit is"):
        read_table(tmp_path / "a.xlsx")


def test_size_limits(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 20)
    with explained("limit is 20 cells"):
        read_table(write(WIDE))
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with explained("limit for one file"):
        read_table(write(WIDE))


@pytest.mark.parametrize("late", ["007", "", "1.50", "x", "1" * 25])
def test_a_cell_below_many_whole_numbers_stays_as_typed(write, late):
    table = read_table(write(csv("id,a", [*((row, 1) for row in range(500)), (late, 1)])))
    assert table.text("id").cells[-2:].tolist() == ["499", late]


def test_arff(write):
    text = """% a comment
@RELATION r
@ATTRIBUTE 'the size' REAL
@attribute note string
@attribute grade{1,2}
@data
% another
1.5, 'it\\'s, 50% ?', 1
?, "it's é", 2 % trailing
"""
    table = read_table(write(text, "a.arff"))
    assert table.text("note").cells.tolist() == ["it's, 50% ?", "it's é"]
    np.testing.assert_array_equal(table.numbers("the size"), [1.5, np.nan])
    assert (table.nominal, table.lines.tolist()) == ({"grade"}, [8, 9])
    with explained("sparse"):
        read_table(write(text + "{0 1}\n", "a.arff"))


def test_dataframes_and_parquet(tmp_path):
    frame = pd.DataFrame(CLEAN, index=pd.Index(range(1, 11), name="fold"))
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, frame.convert_dtypes(), frame.astype(str), frame[::-1].reset_index(), tmp_path / "a.parquet"):
        assert values(read_scores(source, metric="accuracy")) == CLEAN


def test_readers_are_light_and_need_no_pyarrow(write):
    script = """
import sys
sys.modules["pyarrow"] = None
from evalstats import EvalstatsError, read_predictions, read_scores
import evalstats.reading.data
read_scores(sys.argv[1], metric="accuracy")
read_predictions(sys.argv[2])
print(sorted({"scipy", "sklearn", "matplotlib"} & set(sys.modules)))
try:
    read_scores(sys.argv[3])
except EvalstatsError as error:
    print(error)
"""
    predictions = csv("id,truth,a,b", [(i, i % 2, 1, i / 500) for i in range(500)])
    paths = write(WIDE), write(predictions, "p.csv"), write("", "a.parquet")
    output = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True).stdout
    assert output.startswith("[]\n")
    assert "pip install pyarrow" in output


def test_lines_longer_than_any_cell_may_be(write):
    frame = pd.DataFrame(np.full((2, 300), "x" * 500)).add_prefix("c")
    assert len(read_table(write(frame.to_csv(index=False))).columns) == 300
