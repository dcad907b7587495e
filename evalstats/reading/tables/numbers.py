"""Numbers as people write them (0.91, 0,91, 91 %, 1,234.5) and as papers print them (85.3 ± 0.4, **85.3**, 85.3†)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.spelling import PLAIN_NUMBER

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"])

_EXPONENT = r"(?:e[+-]?\d+)?"
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234: a fraction or a thousand?
_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"
        r"|[+-]?inf(?:inity)?"
    )
    for mark, group in (".,", ",.")
}
_NUMBER = r"[+\-−]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_EMPHASIS = re.compile(r"\\(?:textbf|mathbf|underline|emph|textit|bf)|[*${}_†‡•◦●○↑↓]|\\(?=%)")
_WITH_SPREAD = re.compile(
    rf"({_NUMBER}) ?(%?)\s*(?:(?:±|\+/?-|\\pm)\s*{_NUMBER}\s*%?)?\s*(?:[(\[][\d\s.,;%±+/–−-]+[)\]])?"
)
_DASH = re.compile(r"[-–—−]+")
_NOT_RUN = re.compile(r"[-–—−./\\]*|n\.?/?a\.?|none|not run", re.IGNORECASE)
# Digits may only follow a word, as in 'OOM (32 GB)', and never with a fraction: '0.8x' and 'O.85' are mistyped numbers.
_FAILURE = re.compile(r"(?=.{1,40}$)(?:\D+|\W*[^\W\d]{3}(?!.*[.,]\d).*)")


@dataclass(frozen=True, eq=False)
class Numbers:
    values: FloatArray  # NaN where a cell is missing, is no number or is ambiguous
    foreign: BoolArray  # neither a number nor missing
    ambiguous: BoolArray  # such as 1,234 where the decimal mark is not known
    percent: BoolArray  # written with a percent sign, which does not change the value

    def __getitem__(self, rows: IntArray) -> "Numbers":
        return Numbers(self.values[rows], self.foreign[rows], self.ambiguous[rows], self.percent[rows])

    @property
    def has_fractions(self) -> bool:
        return bool((np.abs(np.modf(self.values)[0]) > 0).any())


def parse(cells: Iterable[str], table_mark: str | None = None) -> Numbers:
    """`table_mark` is the decimal mark of the table, for a column that does not show its own."""
    cells = list(cells)
    if all(map(PLAIN_NUMBER.fullmatch, filter(None, cells))) and table_mark != ",":
        none = np.zeros(len(cells), dtype=bool)
        return Numbers(np.array([float(cell or "nan") for cell in cells]), none, none, none)
    bare = [_bare(cell) for cell in cells]
    marks = decimal_marks(cells) or {table_mark} - {None}
    ambiguous = np.array([_is_ambiguous(cell, marks) for cell in bare], dtype=bool)
    order = ",." if marks == {","} else ".,"
    values = np.where(ambiguous, np.nan, [_value(cell, order) for cell in bare])
    missing = np.array([cell.casefold() in MISSING for cell in cells], dtype=bool)
    percent = np.array([cell.endswith("%") for cell in cells], dtype=bool)
    return Numbers(values, np.isnan(values) & ~missing & ~ambiguous, ambiguous, percent)


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(_bare(cell)) for pattern in _BY_DECIMAL_MARK.values())


def is_not_run(cell: str) -> bool:
    return cell.casefold() in MISSING or bool(_NOT_RUN.fullmatch(cell))


def is_failure(cell: str) -> bool:
    """Whether a cell among scores is a short text such as 'OOM' or 'timeout'."""
    return bool(_FAILURE.fullmatch(cell)) and not is_not_run(cell) and not is_number(cell)


def decimal_marks(cells: Iterable[str]) -> set[str | None]:
    """The decimal marks of those cells that can be read in only one way."""
    marks: set[str | None] = set()
    for cell in cells:
        if "," in cell or "." in cell:
            fits = [mark for mark, pattern in _BY_DECIMAL_MARK.items() if pattern.fullmatch(_bare(cell))]
            if len(fits) == 1:
                marks.add(fits[0])
    return marks


def _bare(cell: str) -> str:
    return normalize("NFKC", cell).casefold().replace("−", "-").removesuffix("%").strip()


def _is_ambiguous(cell: str, marks: set[str | None]) -> bool:
    match = _EITHER.fullmatch(cell)
    if match is None:
        return False
    return "," in marks if match[1] == "." else len(marks) != 1


def _value(cell: str, order: str) -> float:
    for mark in order:
        if _BY_DECIMAL_MARK[mark].fullmatch(cell):
            return float(re.sub(f"[{order.replace(mark, '')} ']", "", cell).replace(",", "."))
    return np.nan


def first_number(cell: str) -> str:
    """The number without its emphasis and spread. Any other text stays as it is."""
    if _DASH.fullmatch(cell):
        return ""
    found = _WITH_SPREAD.fullmatch(_EMPHASIS.sub("", cell).strip())
    if found is None:
        return cell
    return f"{found[1]}%" if found[2] or found[0].endswith("%") else found[1]
