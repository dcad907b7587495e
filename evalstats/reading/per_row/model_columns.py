"""What a model's columns hold: labels, a score for the positive class, or a score for each class."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray, compact
from evalstats.core.class_scores import ClassScores
from evalstats.core.errors import EvalstatsError, Offer, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.reading.labels import Classes, Truth, translate
from evalstats.reading.names import names_truth
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import MISSING_OFFERS, Block
from evalstats.reading.per_row.unknown_labels import invalid_answers, label_offers
from evalstats.reading.schema import Column, Origin, Role
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, first, natural, quoted, spell

INVALID = -1  # the label of an answer that is no class, until all classes are known
_FEWEST_FOR_NEAR_COPY = 20


@dataclass(frozen=True, eq=False)
class RawPredictions:
    """One block's columns, read before the full list of classes is known."""

    labels: Text | None = None
    invalid: Collection[str] = ()  # the labels that are no class
    score: FloatArray | None = None  # of the positive class
    scored_classes: Sequence[str] = ()
    class_scores: ClassScores | None = None  # a column for each of `scored_classes`
    probabilities: bool = True  # whether the class scores are probabilities
    decision_values: FloatArray | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def classes(self) -> list[str]:
        labels = [] if self.labels is None else list(self.labels.values)
        return [*self.scored_classes, *(label for label in labels if label not in self.invalid)]

    def encode(self, model: str, classes: Classes, positive: int | None) -> ModelPredictions:
        """The labels as positions among `classes`, and the scores with a column per class."""
        labels: IntArray | None = None
        if self.labels is not None:
            positions = classes.positions(self.labels.values)
            positions[[label in self.invalid for label in self.labels.values]] = INVALID
            labels = compact(positions, len(classes) + 1)[self.labels.codes]
        if self.class_scores is not None:
            positions = classes.positions(self.scored_classes)
            scores = self.class_scores
            if not np.array_equal(positions, np.arange(len(classes))):
                own = scores.values
                spread = np.full((len(own), len(classes)), 0 if self.probabilities else own.min() - 1, dtype=float)
                spread[:, positions] = own
                if len(positions) == 1:  # the other of two classes has the rest
                    spread[:, 1 - positions[0]] = 1 - own[:, 0]
                scores = ClassScores(spread)
            if labels is None and len(positions) > 1:
                labels = compact(scores.given.argmax(axis=1), len(classes) + 1)
            return ModelPredictions(labels, scores, self.probabilities, self.decision_values)
        if self.score is None:
            return ModelPredictions(labels)
        if positive is None or len(classes) != 2:
            raise EvalstatsError(
                f"{model!r} holds scores. Name the class that high scores stand for with positive= (--positive); "
                f"there must be two classes, and these are {classes}.",
                code="no_positive",
                offers=[{"positive": label} for label in reversed(classes.spellings.values()) if len(classes) == 2],
            )
        probabilities = bool(self.score.min() >= 0 and self.score.max() <= 1)
        negative = 1 - self.score if probabilities else -self.score
        columns = [negative, self.score] if positive == 1 else [self.score, negative]
        return ModelPredictions(labels, np.column_stack(columns), probabilities)


def read_block(block: Block, truth: Truth, options: Options) -> RawPredictions:
    """`truth` is that of the block's lines. In a long table, a model may leave the columns that it lacks empty."""
    table, raw = block.table(), RawPredictions()
    filled = [column for column in block.columns if not blank(table.columns[column.header]).all()]
    block = replace(block, columns=filled or block.columns)
    by_class = [each for each in block.columns if each.label is not None or table.matrix(each.header) is not None]
    if by_class:
        raw = _read_by_class(block, by_class, truth, options)
        block = replace(block, columns=[column for column in block.columns if column not in by_class])
        if len(raw.scored_classes) > 1:
            truth = Truth(truth.text, truth.classes.including(raw.scored_classes))
    if header := block.header(Role.PREDICTION):
        own = _read_column(block, table, header, truth, options)
        if own.labels is None and (by_class or block.header(Role.SCORE)):
            message = f"{header!r} holds scores, and so does another column of {block.model!r}. Leave one out."
            raise EvalstatsError(message, code="ambiguous_predictions", offers=[{"drop": [header]}])
        _refuse_copy(block, header, own, truth)
        findings = raw.findings + own.findings
        raw = replace(raw, labels=own.labels, invalid=own.invalid, score=own.score, findings=findings)
    if header := block.header(Role.DECISION):
        raw = replace(raw, decision_values=_read_score(table, header))
    header = block.header(Role.SCORE) or block.header(Role.CONFIDENCE)
    return raw if header is None or by_class else _with_score(raw, block, table, header, truth.classes)


def _read_by_class(block: Block, columns: Sequence[Column], truth: Truth, options: Options) -> RawPredictions:
    table, role = block.table(), columns[0].role
    classes, matrix = _read_class_scores(table, columns, truth, options.labels)
    raw = RawPredictions(scored_classes=classes, class_scores=ClassScores(matrix), probabilities=True)
    is_list = columns[0].label is None  # only its values say what it holds
    if role == Role.LOGIT or (is_list and (matrix.min() < 0 or matrix.max() > 1 + 1e-6)):
        text = f"The scores of {block.model!r} were read as logits, and turned into probabilities by softmax."
        finding = Finding("logits", text, {"model": block.model})
        return replace(raw, class_scores=ClassScores(matrix, are_logits=True), findings=(finding,))
    if role == Role.SCORE and not is_list:
        return replace(raw, probabilities=False)
    _check_probabilities(table, matrix)
    return raw


def _read_column(block: Block, table: Table, header: str, truth: Truth, options: Options) -> RawPredictions:
    """Read a column as labels if it holds classes, and otherwise as scores."""
    classes, column = truth.classes, table.columns[header]
    name = table.name if block.input.is_array else repr(header)
    leave_out: list[Offer] = [] if block.input.is_array or options.models else [{"drop": [header]}]
    if (gaps := blank(column)).any():
        whose = "" if block.model == header and block.seed is None else f" {block.who} needs one for every row."
        raise EvalstatsError(
            f"{name} has no prediction on {table.place(first(gaps))}.{whose} "
            "Fill it in, write [invalid] to count it as wrong, or say what to do with such rows.",
            code="missing_prediction",
            offers=MISSING_OFFERS,
        )
    if _holds_scores(table, header, classes):
        if len(classes) > 2:
            raise EvalstatsError(
                f"{name} holds scores, which need two classes, but the truth holds {classes}. "
                "Give labels, or a proba_CLASS column for each class.",
                code="unknown_labels",
                offers=leave_out,
            )
        return RawPredictions(score=_read_score(table, header))
    text = translate(table.text(header), options.labels)
    labels = replace(text, codes=compact(text.codes, len(text.values)))
    if all(label in classes for label in text.values):
        return RawPredictions(labels)
    unknown = classes.codes(text) < 0
    if len(classes) == 2 and _are_grades(table.parsed(header).values, unknown):
        message = f"{header!r} holds whole numbers that are not the classes, so they were read as scores."
        finding = Finding("grades_read_as_scores", message, {"column": header}, level="assumption")
        return RawPredictions(score=_read_score(table, header), findings=(finding,))
    invalid = invalid_answers(text, unknown, truth, few_labels=options.unlabelled == "random")
    if invalid is None:
        raise EvalstatsError(
            f"{name} predicts {listing(quoted(sorted(text[unknown].values)), 4)} (first on "
            f"{table.place(first(unknown))}), but the truth holds {classes}. Say which class each stands for.",
            code="unknown_labels",
            offers=label_offers(table.text(header), truth) or leave_out,
        )
    return RawPredictions(labels, invalid)


def _refuse_copy(block: Block, header: str, raw: RawPredictions, truth: Truth) -> None:
    """Refuse a column that was only guessed to hold the predictions, if it equals the truth or nearly does."""
    if raw.labels is None or not any(finding.code == "prediction_column_guessed" for finding in block.input.findings):
        return
    rows, differing = len(truth.codes), int((truth.classes.codes(raw.labels) != truth.codes).sum())
    # Under a name that suits the truth, it may be an older copy, which differs where labels were corrected.
    if differing and not (names_truth(header) and rows >= _FEWEST_FOR_NEAR_COPY and differing <= max(1, rows / 50)):
        return
    where = f"all but {counted(differing, 'row')}" if differing else "every row"
    raise EvalstatsError(
        f"{header!r} in {block.input.table.name} equals the truth on {where}. Say whether it is a copy of the truth, "
        "or the model's labels.",
        code="copy_of_truth",
        offers=[{"keep": [header]}, {"columns": {"prediction": header}}],
    )


def _holds_scores(table: Table, header: str, classes: Classes) -> bool:
    """Whether a column is mostly numbers, with fractions that are not classes."""
    column = table.columns[header]
    if all(value in classes for value in column.values) if isinstance(column, Text) else column.dtype.kind != "f":
        return False
    parsed = (table.sample() if table.has_fractions(header) else table).parsed(header)
    fractions = np.unique(parsed.values[np.modf(parsed.values)[0] != 0][:1000])
    return parsed.foreign.mean() < 0.5 and any(spell(v) not in classes for v in fractions[np.isfinite(fractions)])


def _are_grades(values: FloatArray, unknown: BoolArray) -> bool:
    """Whether whole numbers are grades, such as 1 to 5, and not labels in another code or labels with a typo."""
    if np.isnan(values).any():
        return False
    return len(np.unique(values)) > 2 and len(np.unique(values[unknown])) > 1 and bool(unknown.mean() > 0.1)


def _with_score(raw: RawPredictions, block: Block, table: Table, header: str, classes: Classes) -> RawPredictions:
    """Add a score. One that is the confidence in the predicted label becomes a probability, given two classes."""
    if raw.labels is None:
        return replace(raw, score=_read_score(table, header))
    if len(classes) == 2 and not raw.invalid:
        score, second = _read_score(table, header), classes.codes(raw.labels) == 1
        stated = block.header(Role.CONFIDENCE) == header
        declared = Column(header, Role.SCORE, Origin.DECLARED) in block.columns
        if not stated and (declared or not _is_confidence(score, second)):
            return replace(raw, score=score)
        if stated and score.min() >= 0.5 - 1e-6 and score.max() <= 1:
            matrix = np.column_stack([np.where(second, 1 - score, score), np.where(second, score, 1 - score)])
            return replace(raw, scored_classes=list(classes.spellings.values()), class_scores=ClassScores(matrix))
    text = f"{header!r} in {table.name} was left out: it is the confidence in the predicted label, not a class score."
    remedy = f"To turn it into one, pass --column confidence={header}." if len(classes) == 2 else ""
    finding = Finding("confidence_left_out", text, {"table": table.name, "column": header}, remedy=remedy)
    return replace(raw, findings=(*raw.findings, finding))


def _is_confidence(score: FloatArray, second: BoolArray) -> bool:
    """Whether a score lies between 0.5 and 1, and is not what tells the two predicted labels apart."""
    if second.all() or not second.any() or score.min() < 0.5 or score.max() > 1:
        return False
    return bool(score[second].min() < score[~second].max() and score[~second].min() < score[second].max())


def _read_score(table: Table, header: str) -> FloatArray:
    values = table.fractions(header)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{table.cell(header, first(~np.isfinite(values)))}, which is not a finite score. "
            "Correct it, or remove the row for all models.",
            code="missing_prediction",
            offers=MISSING_OFFERS if blank(table.columns[header]).any() else [],
        )
    return _as_typed(values)


def _as_typed(values: FloatArray) -> FloatArray:
    """A float32 0.7 is 0.69999999, and would miss a threshold of 0.7 that a float64 0.7 reaches."""
    with np.errstate(over="ignore"):
        if (values[:1000] != values[:1000].astype(np.float32)).any():
            return values
        rounded = values.round(6)
        return np.where(rounded.astype(np.float32) == values, rounded, values)


def _read_class_scores(
    table: Table, columns: Sequence[Column], truth: Truth, labels: Mapping[str, str]
) -> tuple[list[str], FloatArray]:
    """Some classes, and a column of scores for each. They must include every true class, unless there are two."""
    classes, header = truth.classes, columns[0].header
    if (matrix := table.matrix(header)) is not None:
        if not np.isfinite([matrix.min(), matrix.max()]).all():
            place = table.place(first(~np.isfinite(matrix).all(axis=1)))
            raise EvalstatsError(f"A score on {place} is not finite. Correct it.", code="missing_prediction")
        own = _as_typed(matrix.astype(float)) if len(classes) == 2 else matrix
        return _classes_in_order(table, matrix, truth), own
    named = Text.of(np.array([column.label for column in columns], dtype=object))
    scored = list(translate(named, labels).cells)
    keys = set(map(classes.key, scored))
    if len(keys) < len(columns):
        raise EvalstatsError(f"{table.name} has two columns of scores for one class. Remove one.", code="bad_header")
    present = np.bincount(truth.codes[truth.codes >= 0], minlength=len(classes)) > 0
    lacking = [name for (key, name), n in zip(classes.spellings.items(), present, strict=True) if n and key not in keys]
    if lacking and not (len(columns) == 1 and len(classes) == 2):
        in_order = dict(zip(sorted(named.values, key=natural), classes.spellings.values(), strict=False))
        # Beside columns that are named after classes, one more name is a further class, and no other code for one.
        is_other_code = all(map(str.isdecimal, named.values)) or keys.isdisjoint(classes.spellings)
        raise EvalstatsError(
            f"{table.name} has columns such as {header!r}, but none for the class {listing(quoted(lacking))}.",
            code="unknown_labels",
            offers=[{"labels": in_order}] if is_other_code and len(columns) == len(classes) else [],
        )
    return scored, np.column_stack([_read_score(table, column.header) for column in columns])


def _check_probabilities(table: Table, matrix: FloatArray) -> None:
    if (outside := (matrix.min(axis=1) < 0) | (matrix.max(axis=1) > 1 + 1e-6)).any():
        message = f"A probability on {table.place(first(outside))} does not lie between 0 and 1. Correct it."
        raise EvalstatsError(message, code="out_of_range")
    sums = matrix.sum(axis=1, dtype=float)
    if matrix.shape[1] > 1 and (wrong := np.abs(sums - 1) > _rounding(matrix)).any():
        raise EvalstatsError(
            f"The probabilities on {table.place(first(wrong))} sum to {sums[first(wrong)]:.4g}, not 1. "
            "Give every class's probability, not logits or the top few.",
            code="out_of_range",
        )


def _classes_in_order(table: Table, matrix: FloatArray, truth: Truth) -> list[str]:
    """The columns of an array are the sorted classes, or the classes 0, 1, 2, ..."""
    count, classes = matrix.shape[1], truth.classes
    if count == len(classes):
        return list(classes.spellings.values())
    numbers = [str(number) for number in range(count)]
    if count > len(classes) and set(classes.spellings) <= set(numbers):
        known = truth.codes >= 0
        offsets = classes.labels[truth.codes[known]].astype(int) - matrix[known].argmax(axis=1)
        # A few labels may lack the last of the classes 1, 2, 3, ...
        if known.all() or "0" in classes or (offsets == 0).sum() >= (offsets == 1).sum():
            return numbers
    raise EvalstatsError(
        f"{table.name} has {count} scores for each row, but the truth holds {classes}. Give one per class, in sorted "
        "order; for several seeds, a mapping of seed to array.",
        code="unknown_labels",
    )


def _rounding(matrix: FloatArray) -> float:
    """How far a row's sum may be from 1, given the decimals that were kept. Half precision needs 0.005."""
    head = matrix[:1000].astype(float)
    decimals = next((d for d in (2, 3, 4) if np.allclose(head, head.round(d), rtol=0, atol=1e-7)), 5)
    return min(max(matrix.shape[1] * 0.5 * 10.0**-decimals, 0.005), 0.1) + 1e-9
