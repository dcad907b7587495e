"""Class labels as people type them: 1 and 1.0 are one class, and so are 'Yes' and 'yes '."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.spelling import BOOLEANS, PLAIN_NUMBER, loose
from evalstats.reading.tables.numbers import MISSING, is_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, natural, quoted, spell

_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
_CODE = re.compile(r"[0-9]+(\.0*[1-9][0-9]*)?")
_NEVER_LABELS = re.compile(r"\?|nan|<na>|[+-]?inf(inity)?|#(n/a|div/0!|value!|ref!|name\?|num!|null!)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes of a problem, and the rule that matches a label to one."""

    key: Callable[[str], str]  # the same for every spelling of a class
    spellings: dict[str, str]  # by key, in the classes' order
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, truth: Text) -> Self:
        """The classes of a column, each under its most common spelling."""
        clashes = _clashes(truth)
        by_use = [label for _, label in sorted(zip(-truth.counts, truth.values, strict=True))]
        if _spelling_matters(clashes, truth.declared):
            return cls(str, {}).including(by_use)
        merged = [group for group in clashes if not is_number(group[0])]
        if not merged:
            return cls(loose, {}).including(by_use)
        finding = Finding("labels_merged", f"Read as one label each: {_equations(merged)}.", {"spellings": merged})
        return cls(loose, {}, (finding,)).including(by_use)

    def including(self, labels: Iterable[str]) -> Self:
        spellings = {key: group[0] for key, group in _group(labels, self.key).items()} | self.spellings
        numeric = all(map(PLAIN_NUMBER.fullmatch, spellings))
        order = sorted(spellings, key=lambda key: (float(key), natural(key)) if numeric else spellings[key])
        return type(self)(self.key, {key: spellings[key] for key in order}, self.findings)

    def at_least_two(self, positive: object) -> Self:
        """Where labels are too few to show two classes, they are 0 and 1, or the positive one and another."""
        if len(self) > 1:
            return self
        known = self if positive is None else self.including([spell(positive)])
        if set(known.spellings) <= {"0", "1"}:
            return known.including(["0", "1"])
        return known if len(known) > 1 or positive is None else known.including([f"not {spell(positive)}"])

    def __len__(self) -> int:
        return len(self.spellings)

    def __contains__(self, label: str) -> bool:
        return self.key(label) in self.spellings

    def __str__(self) -> str:
        return listing(quoted(self.labels.tolist()))

    @property
    def labels(self) -> NDArray[Any]:
        """Booleans or numbers where all are, and otherwise text."""
        typed = list(self.spellings.values())
        if typed and all(label.casefold() in BOOLEANS for label in typed) and self.key is loose:
            return np.array([key == "1" for key in self.spellings])
        padded = any(re.match(r"0\d", label) for label in typed)
        if self.key is loose and not padded and all(re.fullmatch(r"-?[0-9]{1,18}", key) for key in self.spellings):
            return np.array([int(key) for key in self.spellings])
        return np.array(typed, dtype=object)

    def positions(self, labels: Iterable[str]) -> IntArray:
        """Each label's position among the classes, or -1 if it is not one."""
        known = {key: i for i, key in enumerate(self.spellings)}
        return np.array([known.get(self.key(label), -1) for label in labels], dtype=int)

    def codes(self, text: Text) -> IntArray:
        return self.positions(text.values)[text.codes]


@dataclass(frozen=True, eq=False)
class Truth:
    """The true label of each row, and the classes. An unlabelled row is blank, and has the code -1."""

    text: Text
    classes: Classes

    @classmethod
    def of(cls, text: Text) -> Self:
        return cls(text, Classes.of(text if all(text.values) else text[~text.blank]))

    def take(self, rows: IntArray) -> Self:
        """The truth of these rows, with all the classes."""
        return replace(self, text=replace(self.text, codes=self.text.codes[rows]))

    @cached_property
    def codes(self) -> IntArray:
        return self.classes.codes(self.text)


def merge_spellings(text: Text, column: str) -> tuple[Text, tuple[Finding, ...]]:
    """Give each value its most common spelling, by the rules for class labels."""
    clashes = _clashes(text)
    if not clashes or _spelling_matters(clashes, text.declared):
        return text, ()
    usual = {spelling: group[0] for group in clashes for spelling in group}
    message = f"Read as one value each in {column!r}: {_equations(clashes)}."
    finding = Finding("spellings_merged", message, {"column": column, "spellings": clashes})
    return text.map(lambda value: usual.get(value, value)), (finding,)


def _equations(groups: Iterable[list[str]]) -> str:
    return listing(" = ".join(quoted(group)) for group in groups)


def translate(text: Text, labels: Mapping[str, str]) -> Text:
    """Predicted labels in the truth's classes, where the user has said which is which."""
    meanings = {loose(predicted): true for predicted, true in labels.items()}
    return text.map(lambda label: meanings.get(loose(label), label)) if labels else text


def is_gap(label: str) -> bool:
    return label.casefold() in MISSING or bool(_NEVER_LABELS.fullmatch(label))


def read_labels(table: Table, header: str) -> Text:
    """A column of true classes, in which none is missing."""
    text = table.filled(header)
    if not text.declared:
        _refuse_gaps(table, header, text)
    fractions = [label for label in text.values if PLAIN_NUMBER.fullmatch(key := loose(label)) and float(key) % 1]
    if len(fractions) > min(20, len(text) / 2):
        raise EvalstatsError(
            f"{header!r} in {table.name} holds continuous values such as {fractions[0]}, not classes. "
            "Name the column that holds the true classes (--truth or --target).",
            code="bad_truth",
        )
    return text


def unlabelled_error(problem: str) -> EvalstatsError:
    return EvalstatsError(
        f"{problem}. Leave out such rows with unlabelled='drop' (--unlabelled drop). Or, if the labelled rows were "
        "chosen at random, let a gate use all rows with unlabelled='random'.",
        code="unlabelled_rows",
        offers=[{"unlabelled": "random"}, {"unlabelled": "drop"}],
    )


def _refuse_gaps(table: Table, header: str, text: Text) -> None:
    """'NA' is a class among words, but a missing value among numbers, as is a lone word or dash."""
    if all(map(str.isdecimal, text.values)):
        return
    numbers = text.where(lambda label: is_number(label) or label.casefold() in BOOLEANS)
    lone = (text.counts == 1)[text.codes]
    dashes = text.where(lambda label: not label.strip("-–—"))
    gaps = text.where(_NEVER_LABELS.fullmatch) | (lone & dashes & (len(text.values) > 2))
    strays = ~numbers & (text.where(is_gap) | (lone & (numbers.mean() > 0.9)))
    if numbers.any() and (numbers | strays).all():
        gaps |= strays
    if gaps.any():
        raise EvalstatsError(
            f"{table.cell(header, first(gaps))}, which seems to be no class. Correct it or remove the row.",
            code="bad_truth",
        )


def _group(labels: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return groups


def _clashes(text: Text) -> list[list[str]]:
    """The spellings of each value that has several, with the most common first."""
    if len(set(map(loose, text.values))) == len(text.values):  # the usual case, quick for a million groups
        return []
    counts = dict(zip(text.values, text.counts.tolist(), strict=True))
    groups = [group for group in _group(text.values, loose).values() if len(group) > 1]
    return sorted(sorted(group, key=lambda value: (-counts[value], value)) for group in groups)


def _spelling_matters(clashes: Collection[list[str]], declared: bool) -> bool:
    """True for an alphabet in both cases, genotypes such as Aa, and codes such as 01 beside 1 or 1.10 beside 1.1."""
    if declared:
        return bool(clashes)
    letters = sum(all(len(label) == 1 and label.isalpha() for label in group) for group in clashes)
    genotypes = any(_GENOTYPE.fullmatch(group[0]) for group in clashes)
    codes = any(sum(bool(_CODE.fullmatch(label)) for label in group) > 1 for group in clashes)
    return letters > 2 or genotypes or codes
