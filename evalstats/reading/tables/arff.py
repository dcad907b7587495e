"""Weka's ARFF.

The parsers of scipy and liac-arff reject comments after a row and rows separated by spaces, which Weka reads.
So each line is split as Weka splits it, and pandas converts the values.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, counted
from evalstats.reading.tables.frames import column_of
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.table import Table, build
from evalstats.reading.tables.text import Text, first, plain, spell

# A quoted value, a comment, a brace or a word. Commas and white space only separate them.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,%{}]+""", re.ASCII)
_NOT_PLAIN_CSV = re.compile(r"""['"%?{}\s]|,,|^,|,$""")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    values: frozenset[str] | None  # of a nominal attribute


def read_arff(name: str, text: str, as_typed: Collection[str]) -> Table:
    lines = enumerate(text.split("\n"), 1)
    attributes = _read_header(name, lines)
    rows = {number: row for number, line in lines if (row := _as_csv(name, number, line, len(attributes)))}
    check_cells(name, len(rows), len(attributes))
    verbatim = {plain(header) for header in as_typed}
    frame = pd.read_csv(
        BytesIO("\n".join(rows.values()).encode()),
        names=range(len(attributes)),
        dtype={i: object for i, each in enumerate(attributes) if not each.numeric or plain(each.name) in verbatim},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
    )
    columns = [
        column_of(frame[i]) if each.numeric else replace(Text.of(frame[i]), declared=True)
        for i, each in enumerate(attributes)
    ]
    nominal = frozenset(each.name for each in attributes if each.values is not None)
    table = build(name, [each.name for each in attributes], columns, np.array(list(rows)), nominal=nominal)
    for attribute in attributes:
        if attribute.name in table.columns:
            _check_values(table, attribute)
    return table


def _read_header(name: str, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """Read up to the @data line. A list of nominal values may span several lines."""
    declarations: list[list[str]] = []
    for _, line in lines:
        tokens = _tokens(line)
        keyword = tokens[0].casefold() if tokens else ""
        if keyword == "@data" and declarations:
            return [_attribute(name, each) for each in declarations]
        if keyword == "@attribute":
            declarations.append(tokens[1:])
        elif declarations:
            declarations[-1] += tokens
    raise EvalstatsError(
        f"{name} is not an ARFF file: it lacks @attribute or @data lines. Check its extension.", code="bad_format"
    )


def _attribute(name: str, tokens: list[str]) -> _Attribute:
    if len(tokens) < 2:
        raise EvalstatsError(f"{name} has an @attribute without a name or a type. Give it both.", code="bad_format")
    header, kind = spell(_unquote(tokens[0])), tokens[1].casefold()
    if kind == "{":
        return _Attribute(header, False, frozenset(spell(_unquote(token)) for token in tokens[2:] if token != "}"))
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise EvalstatsError(
            f"The attribute {header!r} of {name} has the type {tokens[1]!r}. Only numeric, nominal, string and date "
            "attributes can be read. Put quotes around a name that holds a space.",
            code="format_not_supported",
        )
    return _Attribute(header, kind not in ("string", "date"), None)


def _as_csv(name: str, number: int, line: str, width: int) -> str:
    """A line of data as a line of CSV, in which only a missing value is empty. A comment gives ''."""
    if line.count(",") == width - 1 and not _NOT_PLAIN_CSV.search(line):
        return line
    tokens = _tokens(line)
    if tokens[:1] == ["{"]:
        raise EvalstatsError(
            f"{name} is sparse ARFF (line {number}). Save it from Weka as plain ARFF or as CSV.",
            code="format_not_supported",
        )
    if "{" in tokens:
        raise EvalstatsError(
            f"Line {number} of {name} gives its row a weight in braces, and row weights cannot be used. "
            "Remove the weights to count every row once.",
            code="format_not_supported",
        )
    if tokens and len(tokens) != width:
        raise EvalstatsError(
            f"Line {number} of {name} has {counted(len(tokens), 'value')} for {counted(width, 'attribute')}. "
            "Write ? for a missing value, and put quotes around a value that holds a space, a comma or %.",
            code="ragged_row",
        )
    return ",".join(map(_csv_cell, tokens))


def _csv_cell(token: str) -> str:
    if token == "?":
        return ""
    if token[0] in "'\"":
        return '"' + _unquote(token).replace('"', '""') + '"'
    return token


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquote(token: str) -> str:
    if token[0] in "'\"" and token[-1] == token[0]:
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return token


def _check_values(table: Table, attribute: _Attribute) -> None:
    if attribute.numeric:
        table.numbers(attribute.name)
    elif attribute.values is not None:
        allowed = attribute.values | {""}
        undeclared = table.text(attribute.name).where(lambda value: value not in allowed)
        if undeclared.any():
            raise EvalstatsError(
                f"{table.cell(attribute.name, first(undeclared))}, which its @attribute line does not list. "
                "Correct the value, or add it there.",
                code="bad_format",
            )
