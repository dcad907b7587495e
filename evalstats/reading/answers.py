"""What a model's columns hold: labels, a score for the positive class, or a probability for each class."""

from dataclasses import dataclass, field

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, compact
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.spelling import PLAIN_NUMBER
from evalstats.reading.labels import Classes, Truth, is_gap
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, first, plain, quoted, spell


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's columns, read before the full list of classes is known."""

    labels: Text | None = None
    score: FloatArray | None = None
    probabilities: dict[str, FloatArray] = field(default_factory=dict)  # by class
    notes: tuple[str, ...] = ()

    @property
    def classes(self) -> list[str]:
        return [*self.probabilities, *([] if self.labels is None else self.labels.values)]

    def output(self, model: str, classes: Classes, positive: int | None) -> ModelPredictions:
        labels = None if self.labels is None else compact(classes.codes(self.labels), len(classes))
        if self.probabilities:
            scores = np.zeros((len(next(iter(self.probabilities.values()))), len(classes)))
            scores[:, classes.positions(self.probabilities)] = np.column_stack(list(self.probabilities.values()))
            if len(self.probabilities) == 1:
                scores[:, 1 - classes.positions(self.probabilities)[0]] = 1 - scores.sum(axis=1)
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
        pair = (1 - self.score if probabilities else -self.score, self.score)
        return ModelPredictions(labels, np.column_stack(pair if positive else pair[::-1]), probabilities)


def read_column(table: Table, header: str, truth: Truth) -> Answers:
    """Labels or scores, by what the column holds beside the true classes."""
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
        return Answers(score=read_score(table, header))
    text = table.text(header)
    foreign = classes.codes(text) < 0
    if not foreign.any() or (len(classes) != 2 and _are_absent_classes(text, foreign, truth)):
        return Answers(text)
    if len(classes) == 2 and not np.isnan(parsed.values).any() and _are_grades(parsed.values, foreign):
        note = f"{header!r} holds whole numbers that are not the classes, so they were read as scores."
        return Answers(score=read_score(table, header), notes=(note,))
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
    """Grades 1 to 5 are scores. Two values are labels in another code, and a stray one among labels is a slip."""
    return len(np.unique(values)) > 2 and len(np.unique(values[foreign])) > 1 and bool(foreign.mean() > 0.1)


def _are_absent_classes(text: Text, foreign: BoolArray, truth: Truth) -> bool:
    """A test set may lack a class that a model knows. A gap, a misspelling or another numbering is no such class."""
    classes, strangers = truth.classes, text[foreign].values
    numbered = classes.labels.dtype.kind in "ib"
    spellings = set(map(plain, classes.spellings.values()))
    for label in strangers:
        misspelt = not numbered and plain(label) in spellings
        if misspelt or is_gap(label) or numbered != bool(PLAIN_NUMBER.fullmatch(classes.key(label))):
            return False
    if len(classes) == 1:
        return not foreign.all() or {*classes.spellings, *map(classes.key, strangers)} == {"0", "1"}
    if foreign.mean() >= 0.5 or not numbered:
        return bool(foreign.mean() < 0.5)
    offsets = np.array([float(classes.key(label)) for label in text.values])[text.codes] - classes.labels[truth.codes]
    return bool(max((offsets == 1).sum(), (offsets == -1).sum()) <= (offsets == 0).sum())
