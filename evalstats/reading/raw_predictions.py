"""What a model's columns hold: labels, a score for the positive class, or a probability for each class."""

from dataclasses import dataclass, field

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, compact
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.spelling import PLAIN_NUMBER
from evalstats.reading.labels import Classes, Truth, is_gap
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, first, plain, quoted, spell


@dataclass(frozen=True, eq=False)
class RawPredictions:
    """One model's columns, read before the full list of classes is known."""

    labels: Text | None = None
    score: FloatArray | None = None
    probabilities: dict[str, FloatArray] = field(default_factory=dict)  # by class
    findings: tuple[Finding, ...] = ()

    @property
    def classes(self) -> list[str]:
        return [*self.probabilities, *([] if self.labels is None else self.labels.values)]

    def encode(self, model: str, classes: Classes, positive: int | None) -> ModelPredictions:
        """The labels as positions among `classes`, and the scores with a column per class."""
        labels = None if self.labels is None else compact(classes.codes(self.labels), len(classes))
        if self.probabilities:
            given, positions = np.column_stack(list(self.probabilities.values())), classes.positions(self.probabilities)
            scores = np.zeros((len(given), len(classes)))
            scores[:, positions] = given
            if len(positions) == 1:  # the other of two classes has the rest
                scores[:, 1 - positions[0]] = 1 - given[:, 0]
            elif labels is None:
                labels = compact(scores.argmax(axis=1), len(classes))
            return ModelPredictions(labels, scores, probabilities=True)
        if self.score is None:
            return ModelPredictions(labels)
        if positive is None or len(classes) != 2:
            raise EvalstatsError(
                f"{model!r} holds scores. Name the class that high scores stand for with positive= (--positive); "
                f"there must be two classes, and these are {classes}."
            )
        probabilities = bool(self.score.min() >= 0 and self.score.max() <= 1)
        negative = 1 - self.score if probabilities else -self.score
        columns = [negative, self.score] if positive == 1 else [self.score, negative]
        return ModelPredictions(labels, np.column_stack(columns), probabilities)


def read_column(table: Table, header: str, truth: Truth) -> RawPredictions:
    """Read a column as labels if it holds classes, and otherwise as scores."""
    column, classes = table.columns[header], truth.classes
    if blank(column).any():
        raise EvalstatsError(
            f"{header!r} has no prediction on {table.place(first(blank(column)))}. "
            "Fill it in, or remove the row for all models."
        )
    parsed = table.parsed(header)
    fractions = np.unique(parsed.values[np.modf(parsed.values)[0] != 0][:1000])
    if parsed.foreign.mean() < 0.5 and any(spell(value) not in classes for value in fractions[np.isfinite(fractions)]):
        if len(classes) > 2:
            raise EvalstatsError(
                f"{header!r} in {table.name} holds scores, which need two classes, but the truth holds {classes}. "
                "Give labels, or a file per model with a proba_CLASS column for each class. "
                "If the column is no model, name it in keep= (--keep)."
            )
        return RawPredictions(score=read_score(table, header))
    text = table.text(header)
    foreign = classes.codes(text) < 0
    if not foreign.any() or (len(classes) != 2 and _are_absent_classes(text, foreign, truth)):
        return RawPredictions(text)
    if len(classes) == 2 and not np.isnan(parsed.values).any() and _are_grades(parsed.values, foreign):
        message = f"{header!r} holds whole numbers that are not the classes, so they were read as scores."
        finding = Finding("grades_read_as_scores", message, {"column": header}, in_verdict=True)
        return RawPredictions(score=read_score(table, header), findings=(finding,))
    raise EvalstatsError(
        f"{header!r} predicts {listing(quoted(sorted(text[foreign].values)), 4)} (first on "
        f"{table.place(first(foreign))}), but the truth holds {classes}. Use the truth's labels. "
        "If the column is no model, name it in keep= (--keep)."
    )


def read_score(table: Table, header: str) -> FloatArray:
    parsed = table.parsed(header)
    values = table.numbers(header, parsed)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{table.cell(header, first(~np.isfinite(values)))}, which is not a finite score. "
            "Correct it, or remove the row for all models."
        )
    return values / 100 if parsed.percent.any() else values


def _are_grades(values: FloatArray, foreign: BoolArray) -> bool:
    """Whether whole numbers are grades, such as 1 to 5, and not labels in another code or labels with a typo."""
    return len(np.unique(values)) > 2 and len(np.unique(values[foreign])) > 1 and bool(foreign.mean() > 0.1)


def _are_absent_classes(text: Text, foreign: BoolArray, truth: Truth) -> bool:
    """Whether unknown labels are classes that the test set lacks, and not gaps, typos or another numbering."""
    classes, unknown_labels = truth.classes, text[foreign].values
    numbered = classes.labels.dtype.kind in "ib"
    spellings = set(map(plain, classes.spellings.values()))
    for label in unknown_labels:
        misspelt = not numbered and plain(label) in spellings
        if misspelt or is_gap(label) or numbered != bool(PLAIN_NUMBER.fullmatch(classes.key(label))):
            return False
    if len(classes) == 1:
        return not foreign.all() or {*classes.spellings, *map(classes.key, unknown_labels)} == {"0", "1"}
    if foreign.mean() >= 0.5 or not numbered:
        return bool(foreign.mean() < 0.5)
    offsets = np.array([float(classes.key(label)) for label in text.values])[text.codes] - classes.labels[truth.codes]
    return bool(max((offsets == 1).sum(), (offsets == -1).sum()) <= (offsets == 0).sum())
