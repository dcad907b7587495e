"""Which columns could hold predictions, by their values, and which of them belong to one model."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from evalstats.core.spelling import loose
from evalstats.reading import names
from evalstats.reading.labels import Classes, translate
from evalstats.reading.names import preferring
from evalstats.reading.schema import Column, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import words

Holds = Literal["labels", "probabilities", "numbers", "other labels"]
_OUTPUT_WORDS = names.OUTPUTS | names.SCORES | names.CONFIDENCES | {"y", "label", "class"}
_TOKEN = re.compile(r"[^\W_]+(?:\.\d+)?")


@dataclass(frozen=True, eq=False)
class Output:
    """A column that could hold a model's labels or scores, or the columns of its scores by class."""

    columns: tuple[Column, ...]
    holds: Holds
    name: str  # the header, less the class

    @property
    def header(self) -> str:
        return self.columns[0].header

    @property
    def by_class(self) -> bool:
        return self.columns[0].label is not None

    @property
    def stem(self) -> str:
        """Its name without words such as pred and proba: what the columns of one model have in common."""
        spaced = re.sub(r"(?<=[a-z])(?=Pred|Prob|Score)", "_", self.name)
        kept = re.sub(r"[^\W_]+", lambda word: "" if word[0].casefold() in _OUTPUT_WORDS else word[0], spaced)
        return re.sub(r"([_ .:-])[_ .:-]+", r"\1", kept).strip("_ .:-")

    @property
    def marked(self) -> bool:
        """Whether its name says that it is a prediction. 'Score' and a bare 'p' do not: credit_score is a feature."""
        return self.by_class or (words(self.name) != ["p"] and not names.OUTPUTS.isdisjoint(words(self.name)))

    @property
    def named_score(self) -> bool:
        return not (names.SCORES | names.PROBABILITIES | names.LOGITS).isdisjoint(words(self.name))

    @property
    def is_confidence(self) -> bool:
        parts = set(words(self.name))
        is_named = bool(parts & names.CONFIDENCES or ("max" in parts and parts & names.PROBABILITIES))
        return is_named and not self.by_class and self.holds != "labels"

    @property
    def is_named(self) -> bool:
        """Whether its name suggests any kind of prediction."""
        return self.marked or self.named_score or self.is_confidence

    @property
    def is_label(self) -> bool:
        return self.holds in ("labels", "other labels")


def could_be_labels(table: Table, header: str, classes: Classes, labels: Mapping[str, str]) -> bool:
    """Whether at least half of a column's cells are classes. Two classes of numbers leave room for no third number."""
    text = translate(table.sample().text(header), labels)
    known = classes.codes(text) >= 0
    if len(classes) == 2 and table.holds_numbers(header) and table.sample().distinct(header) > 4:
        return False
    return bool(known[~text.blank].mean() >= 0.5) if known.any() else False


def find_outputs(table: Table, headers: Sequence[str], classes: Classes, labels: Mapping[str, str]) -> list[Output]:
    """The columns whose values could be predictions, in the table's order."""
    sample = table.sample()
    holds = {header: _holds(table, header, classes, labels) for header in headers}
    numeric = [h for h in headers if sample.holds_numbers(h) and holds[h] != "labels"]
    outputs = list(_by_class(sample, numeric, headers, classes, labels))
    taken = {column.header for output in outputs for column in output.columns}
    for header, kind in holds.items():
        if kind and header not in taken:
            outputs.append(Output((Column(header, Role.PREDICTION),), kind, header))
    return sorted(outputs, key=lambda output: headers.index(output.header))


def _holds(table: Table, header: str, classes: Classes, labels: Mapping[str, str]) -> Holds | None:
    sample = table.sample()
    if (matrix := sample.matrix(header)) is not None:
        return "probabilities" if matrix.shape[1] >= len(classes) else None
    parsed = sample.parsed(header)
    is_discrete = not parsed.has_fractions or sample.distinct(header) <= len(classes)
    if is_discrete and could_be_labels(table, header, classes, labels):
        return "labels"
    values = parsed.values[np.isfinite(parsed.values)]
    if len(values) > parsed.foreign.sum() and len(pd.unique(values)) > (1 if parsed.has_fractions else 2):
        if parsed.has_fractions and values.min() >= 0 and values.max() <= (100 if parsed.percent.any() else 1):
            return "probabilities"
        if len(classes) == 2 or parsed.has_fractions:
            return "numbers"
    has_values = len(values) or parsed.foreign.any()
    return "other labels" if has_values and sample.distinct(header) <= max(len(classes), 2) + 1 else None


def _by_class(
    table: Table, numeric: Sequence[str], headers: Sequence[str], classes: Classes, labels: Mapping[str, str]
) -> Iterator[Output]:
    """Sets of columns with a score for each class. They sum to 1, or are named as proba_cat and proba_dog are."""
    known = {*classes.spellings, *map(loose, labels)}

    def is_class(label: str) -> bool:
        return classes.key(label) in known

    taken: set[str] = set()
    for (before, after), group in _similar_headers(headers, is_class):
        if not any(table.has_fractions(h) for h in group.values() if h in numeric) or taken & set(group.values()):
            continue
        group = {label: header for label, header in group.items() if table.holds_numbers(header)}
        sums = np.sum([table.parsed(header).values for header in group.values()], axis=0)
        sum_to_one = len(group) > 1 and bool(np.mean(np.abs(sums - 1) < 0.02) > 0.9)
        named = None if after else _role_named(before)
        fewest = 1 if named == Role.PROBABILITY and len(group) == 1 else 2  # proba_1 is enough for two classes
        role = Role.PROBABILITY if sum_to_one else named if sum(map(is_class, group)) >= fewest else None
        if role:
            taken |= set(group.values())
            columns = tuple(Column(header, role, label=label) for label, header in group.items())
            yield Output(columns, "probabilities", before + after)


def _similar_headers(
    headers: Sequence[str], is_class: Callable[[str], bool]
) -> list[tuple[tuple[str, str], dict[str, str]]]:
    """Groups of headers that differ only in a class or in their last word, the largest first.

    Each has the text before and after that part, and the header for each value of it.
    """
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for header in headers:
        tokens = list(_TOKEN.finditer(header))
        for start, end in {(token.start(), end) for token in tokens for end in (token.end(), len(header))}:
            is_last_word = 0 < start == tokens[-1].start() and end == len(header)
            if is_last_word or header.isdecimal() or is_class(header[start:end]):
                groups[header[:start], header[end:]][header[start:end]] = header
    return sorted(groups.items(), key=lambda item: -len(item[1]))


def _role_named(prefix: str) -> Role | None:
    """What the text before a class, as in 'logit_class_', says that the columns hold."""
    word = next((word for word in reversed(words(prefix)) if word != "class"), "")
    kinds = {Role.LOGIT: names.LOGITS, Role.SCORE: names.SCORES, Role.PROBABILITY: names.PROBABILITIES}
    return next((role for role, known in kinds.items() if word in known), None)


@dataclass(frozen=True, eq=False)
class Model:
    """The outputs that belong to one model: its labels, its scores, or both."""

    name: str
    outputs: tuple[Output, ...]

    @property
    def headers(self) -> list[str]:
        return [column.header for output in self.outputs for column in output.columns]

    @property
    def marked(self) -> bool:
        return len(self.outputs) > 1 or self.first.marked

    @property
    def first(self) -> Output:
        """Its labels, if it has both."""
        return self.outputs[0]

    def columns(self) -> list[Column]:
        by_class = any(output.by_class for output in self.outputs)
        columns: list[Column] = []
        for output in self.outputs:
            if output.by_class or output.is_label or len(self.outputs) == 1:
                columns += output.columns
            else:
                role = Role.CONFIDENCE if output.is_confidence else Role.DECISION if by_class else Role.SCORE
                columns.append(replace(output.columns[0], role=role))
        return columns


def group_models(table: Table, outputs: Sequence[Output], classes: Classes) -> list[Model]:
    """old_pred and old_proba are one model's. Every other output is a model by itself, unless it is a confidence."""
    by_stem: dict[str, list[Output]] = defaultdict(list)
    for output in outputs:
        by_stem[output.stem.casefold()].append(output)
    several_have_both = sum(len(own) > 1 for own in by_stem.values()) > 1
    some_are_bare = len(by_stem.get("", [])) > 1
    models = []
    for stem, own in by_stem.items():
        together = _together(table, own, classes, by_name=bool(stem) or several_have_both)
        if len(together) > 1:
            models.append(Model(together[0].name if some_are_bare else together[0].stem, together))
            own = [each for each in own if each not in together]
        for each in own:
            # The most probable class has at least an even share.
            if not each.is_confidence or (table.sample().parsed(each.header).values < 1 / len(classes)).mean() > 0.1:
                models.append(Model(each.stem if each.by_class else each.name, (each,)))
    order = list(table.columns)
    return sorted(models, key=lambda model: min(map(order.index, model.headers)))


def _together(table: Table, outputs: Sequence[Output], classes: Classes, *, by_name: bool) -> tuple[Output, ...]:
    """One model's labels, scores and decision values. Unless `by_name`, a bare 'score' must decide the labels."""
    labels = preferring([each for each in outputs if each.is_label], lambda each: each.marked)[:1]
    scores = [each for each in outputs if not each.is_label and each.is_named]
    scores.sort(key=lambda each: (not each.by_class, each.is_confidence, not each.marked))
    if labels and not by_name:
        scores = [each for each in scores if each.marked or each.is_confidence or decides(table, each, labels[0])]
    if not scores or not covers_classes(table, scores[0], classes):
        return tuple(labels)
    decisions = [each for each in scores[1:] if scores[0].by_class and "decision" in words(each.name)]
    return *labels, scores[0], *decisions[:1]


def covers_classes(table: Table, score: Output, classes: Classes) -> bool:
    """One number per row can tell only two classes apart."""
    return len(classes) <= 2 or score.by_class or table.holds_lists(score.header)


def decides(table: Table, score: Output, label: Output) -> bool:
    """Whether some threshold on a score gives the labels."""
    sample = table.sample()
    values, codes = sample.parsed(score.header).values, sample.codes(label.header)
    if score.by_class or codes.max() != 1:
        return False
    one, other = values[codes == 0], values[codes == 1]
    return bool(one.max() <= other.min() or other.max() <= one.min())


def agreement(table: Table, model: Model, truth: str, classes: Classes, labels: Mapping[str, str]) -> float:
    """By how many standard errors a model agrees with a column more than chance would have it."""
    sample, output = table.sample(), model.first
    if output.by_class or table.holds_lists(output.header):
        return np.inf
    if sample.text(truth).blank.any():  # the labelled rows may be those on which the models are at their worst
        return 0
    true = classes.codes(sample.text(truth))
    if output.holds != "labels":
        is_text = not sample.holds_numbers(output.header)
        values = pd.Series(sample.codes(output.header) if is_text else sample.parsed(output.header).values)
        if values.nunique() < 2 or np.ptp(true) == 0:
            return 0
        return float(np.nan_to_num(abs(values.rank().corr(pd.Series(true))))) * len(true) ** 0.5
    said = classes.codes(translate(sample.text(output.header), labels))
    p, q = (np.bincount(codes[codes >= 0], minlength=len(classes)) / len(codes) for codes in (true, said))
    chance = p @ q
    variance = (chance + chance**2 - p * q @ (p + q)) / len(true)  # of the agreement, as for Cohen's kappa
    return float((np.mean((true == said) & (true >= 0)) - chance) / variance**0.5) if variance > 1e-12 else 0
