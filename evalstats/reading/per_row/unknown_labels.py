"""Predicted labels that are no true class: classes that the test set lacks, invalid answers, or another coding."""

import re

import numpy as np

from evalstats.core.arrays import BoolArray
from evalstats.core.errors import Offer
from evalstats.core.spelling import PLAIN_NUMBER
from evalstats.reading.labels import Classes, Truth, is_gap
from evalstats.reading.tables.text import Text, plain

_INVALID = re.compile(
    r"[\[<(].*[\]>)]|invalid|unknown|abstain(ed)?|refus(ed|al)|error|timeout|unparse?able|no[ _]?answer", re.IGNORECASE
)


def invalid_answers(text: Text, unknown: BoolArray, truth: Truth, *, few_labels: bool) -> set[str] | None:
    """The unknown labels that are invalid answers; the others are classes that no row has.

    None says that they are neither, but gaps, typos or another coding.
    """
    classes, labels = truth.classes, text[unknown].values
    marked = {label for label in labels if _INVALID.fullmatch(label)}
    others = [label for label in labels if label not in marked]
    spellings = set(map(plain, classes.spellings.values()))
    numbered = classes.labels.dtype.kind in "ib"
    # A few labels need not hold every class. A model that predicts most of those that they do is in their coding.
    shared = np.count_nonzero(classes.positions(text.values) >= 0)
    lacks_classes = few_labels and (truth.codes < 0).any() and (2 * shared > len(classes) or not len(classes))
    if (
        unknown.all()
        and not lacks_classes
        and not (len(classes) == 1 and {*classes.spellings, *map(classes.key, labels)} == {"0", "1"})
    ):
        return None
    if any(is_gap(label) or (not numbered and plain(label) in spellings) for label in others):
        return None
    if not len(classes):
        return marked
    absent = {label for label in others if (len(classes) != 2 or lacks_classes) and _is_like_a_class(label, classes)}
    invalid = set(labels) - absent
    if len(classes) > 1 and not lacks_classes and text.where(set(others).__contains__).mean() >= 0.5:
        return None
    if any(PLAIN_NUMBER.fullmatch(classes.key(label)) for label in invalid):
        return None
    if _stands_for_a_class(text, text.where((invalid - marked).__contains__), truth):
        return None
    if numbered and absent and len(classes) > 1 and _is_off_by_one(text, ~text.where(invalid.__contains__), truth):
        return None
    return invalid


def _is_like_a_class(label: str, classes: Classes) -> bool:
    """A number among numbers, or among words a name that is not much longer than they are."""
    is_number = bool(PLAIN_NUMBER.fullmatch(classes.key(label)))
    if classes.labels.dtype.kind in "ib":
        return is_number
    return not is_number and len(label.split()) <= 1 + max(len(each.split()) for each in classes.spellings.values())


def _stands_for_a_class(text: Text, rows: BoolArray, truth: Truth) -> bool:
    """Whether these answers mostly fall on a class that is never predicted, as 'n' does for 'no'."""
    rows = rows & (truth.codes >= 0)
    counts = np.bincount(truth.codes[rows], minlength=len(truth.classes))
    counts[[code for code in truth.classes.positions(text.values) if code >= 0]] = 0
    return bool(counts.max() > rows.sum() / 4)


def _is_off_by_one(text: Text, rows: BoolArray, truth: Truth) -> bool:
    rows = rows & (truth.codes >= 0)
    valid = text[rows]
    numbers = np.array([float(truth.classes.key(label)) for label in valid.values])[valid.codes]
    offsets = numbers - truth.classes.labels[truth.codes[rows]]
    return bool(max((offsets == 1).sum(), (offsets == -1).sum()) > (offsets == 0).sum())


def label_offers(text: Text, truth: Truth) -> list[Offer]:
    """The translation of a model's labels under which it is right most often, if it has no more than the classes."""
    from scipy.optimize import linear_sum_assignment

    classes = list(truth.classes.spellings.values())
    others = [label for label in text.values if label not in truth.classes]
    if len(others) == 1 and len(text.values) > len(classes):  # it abstains, as with -1
        return [{"labels": {others[0]: "[invalid]"}}]
    if not len(text.values) <= len(classes) <= 100:
        return []
    counts = np.zeros((len(text.values), len(classes)))
    np.add.at(counts, (text.codes, truth.codes), truth.codes >= 0)
    # Against what chance would give, so that a rare class does not lose its label to the common one.
    excess = counts - np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    pairs = sorted(zip(*linear_sum_assignment(excess, maximize=True), strict=True), key=lambda pair: -pair[1])
    return [{"labels": {text.values[label]: classes[true] for label, true in pairs}}]
