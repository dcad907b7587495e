"""A column of text, held so that work is done once per distinct value."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalstats.core.arrays import BoolArray, IntArray
from evalstats.reading.tables.numbers import MISSING


@dataclass(frozen=True, eq=False)
class Text:
    codes: IntArray
    values: NDArray[np.object_]  # distinct, all in use and without outer spaces; a blank cell is ""
    declared: bool = False  # as in ARFF: spelling counts, and only a blank cell is missing

    @classmethod
    def of(cls, cells: pd.Series | NDArray[Any]) -> Self:
        codes, distinct = _factorize(cells)
        raw = distinct.tolist()
        if (codes < 0).any():
            codes, raw = np.where(codes < 0, len(raw), codes), [*raw, None]
        elif distinct.dtype.kind in "iu":  # these two are quick for a million ids
            return cls(codes, np.fromiter(map(str, raw), object, len(raw)))
        elif _are_plain_text(raw):
            return cls(codes, np.array(raw, dtype=object))
        return cls(codes, np.fromiter(raw, object, len(raw))).map(spell)

    @classmethod
    def constant(cls, value: str, rows: int) -> Self:
        return cls(np.zeros(rows, dtype=np.int8), np.array([value], dtype=object))

    def map(self, change: Callable[[Any], str]) -> Self:
        values = np.fromiter(map(change, self.values), object, len(self.values))
        if np.array_equal(values, self.values):
            return self
        merged, values = pd.factorize(values)
        return replace(self, codes=merged[self.codes], values=values)

    def __getitem__(self, rows: IntArray | BoolArray) -> Self:
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, codes=codes, values=self.values[used])

    def __len__(self) -> int:
        return len(self.codes)

    def at(self, row: int) -> str:
        return self.values[self.codes[row]]

    def where(self, test: Callable[[str], object]) -> BoolArray:
        return np.array([bool(test(value)) for value in self.values], dtype=bool)[self.codes]

    def is_missing(self, value: str) -> bool:
        """Whether a value stands for a missing one, as '', 'NA' and '?' do."""
        return value == "" if self.declared else value.casefold() in MISSING

    @property
    def cells(self) -> NDArray[np.object_]:
        return self.values[self.codes]

    @property
    def blank(self) -> BoolArray:
        return np.zeros(len(self), dtype=bool) if all(self.values) else (self.values == "")[self.codes]

    @property
    def counts(self) -> IntArray:
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def unique(self) -> bool:
        return len(self.values) == len(self.codes)

    def categorical(self) -> pd.Categorical:
        """With the values in natural order, whatever the order of the rows."""
        order = pd.Index(sorted(self.values, key=natural), dtype=object)
        return pd.Categorical.from_codes(order.get_indexer(self.values)[self.codes], order)


def _factorize(cells: pd.Series | NDArray[Any]) -> tuple[IntArray, Any]:
    """As pd.factorize, but quicker for a long column of ones and zeros."""
    if isinstance(cells, np.ndarray) and cells.dtype == np.intp and len(cells) and np.bitwise_or.reduce(cells) == 1:
        codes = cells ^ 1 if cells[0] else cells
        return codes, np.array([cells[0], 1 - cells[0]] if codes.any() else [1])
    return pd.factorize(np.asarray(cells) if cells.dtype == object else cells)


def _are_plain_text(values: list[Any]) -> bool:
    """Whether all are ASCII without white space, so that `spell` would leave them as they are."""
    try:
        joined = "".join(values)
    except TypeError:
        return False
    return joined.isascii() and joined.isprintable() and " " not in joined


def spell(cell: object) -> str:
    """A cell as text: accents in one form, no outer spaces, and 3.0 from a column of floats as 3."""
    if isinstance(cell, str):
        return normalize("NFC", cell.strip())
    if cell is None or cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    return str(cell).removesuffix(".0")


def plain(name: str) -> str:
    """A header without case or punctuation: 'Data Set', 'data-set' and 'DataSet' are all 'dataset'."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold()) or name


def words(name: str) -> list[str]:
    """'patientID' and 'Patient id' are both ['patient', 'id']."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def natural(text: str) -> tuple[list[Any], str]:
    """A sort key that puts 'fold 2' before 'fold 10'."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def first(flags: BoolArray) -> int:
    """The position of the first true value."""
    return int(np.argmax(flags))


def quoted(names: Iterable[object]) -> list[str]:
    """Each name in quotes and cut to 60 characters, for messages."""
    return [repr(f"{name[:57]}..." if isinstance(name, str) and len(name) > 60 else name) for name in names]
