"""Cells that hold several labels: lists such as ['ml', 'nlp'], or labels with a separator between them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from evalstats.reading.labels import is_gap
from evalstats.reading.tables.text import Text, spell

SEPARATORS = "|;, "
_LIST = re.compile(r"\[.*\]|\{.*\}|\(.*\)|set\(\)", re.DOTALL)
_ITEM = re.compile(r"""\s*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^,]+))[\s,]*""")
_NUMBERS = re.compile(r"[\d\s.+-]*")  # numpy prints them without commas
_MOST_JUDGED = 5000
_spelled = lru_cache(maxsize=2**14)(spell)  # a few labels make up many different cells


def is_list(cell: str) -> bool:
    return bool(_LIST.fullmatch(cell))


def split_cell(cell: str, separator: str | None) -> list[str]:
    """The labels in a cell. Without a separator, a cell that is no list is one label."""
    if separator:
        parts = cell.split(separator)
    elif not is_list(cell):
        parts = [cell]
    elif _NUMBERS.fullmatch(inner := cell.removeprefix("set")[1:-1]):
        parts = inner.split()
    else:
        parts = [re.sub(r"\\(['\"\\])", r"\1", one or two) or bare for one, two, bare in _ITEM.findall(inner)]
    return [*filter(None, map(_spelled, parts))]


def holds_label_lists(text: Text) -> bool:
    """Whether the cells are lists of labels, and not classes in brackets such as [none] or the range [0, 10]."""
    cells = [cell for cell in text.values[:_MOST_JUDGED] if not is_gap(cell)]
    if not cells or not all(map(is_list, cells)):
        return False
    lists = [split_cell(cell, None) for cell in cells]
    sizes, is_quoted = set(map(len, lists)), all(cell[1] in "'\"" for cell in cells)
    if sizes == {1} or not all(cell[0] + cell[-1] in ("[]", "{}", "()", "s)") for cell in cells):
        return False
    # Ranges follow one another, so they have more ends than there are ranges.
    return (
        len(sizes) > 1 or is_quoted or (len(lists) >= _count_labels(lists) and _labels_move(lists, np.ones(len(lists))))
    )


def likely_separator(text: Text) -> str | None:
    """The character between the labels, if the cells look like sets of them."""
    cells, counts = text.values[:_MOST_JUDGED], text.counts[:_MOST_JUDGED]
    for separator in SEPARATORS:
        if any(separator in cell for cell in cells):
            sets = [split_cell(cell, separator) for cell in cells]
            # Names of classes often share words, so with spaces the combinations must far outnumber the labels.
            if _labels_move(sets, counts) and (separator != " " or len(sets) > 2 * _count_labels(sets)):
                return separator
    return None


def _count_labels(sets: Sequence[list[str]]) -> int:
    return len({label for labels in sets for label in labels})


def _labels_move(sets: Sequence[list[str]], counts: np.ndarray) -> bool:
    """Whether most cells of several parts have one that stands at another place in another cell.

    The parts of classes such as 'animal|cat' and 'Yes, often' keep their places, and those of genotypes repeat.
    """
    places = defaultdict(set)
    for labels in sets:
        for place, label in enumerate(labels):
            places[label].add(place)
    several = np.array([len(labels) > 1 for labels in sets])
    moving = np.array([any(len(places[label]) > 1 for label in labels) for labels in sets])
    repeating = np.array([len(set(labels)) < len(labels) for labels in sets])
    return bool(several.any() and counts @ (several & moving) >= counts @ several / 2 > 5 * counts @ repeating)
