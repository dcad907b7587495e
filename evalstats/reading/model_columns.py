"""Which columns of a prediction table belong to which model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.core.spelling import loose
from evalstats.reading.identifiers import counts_rows, named_like_id, named_like_individual, names_rows
from evalstats.reading.join import Joined
from evalstats.reading.labels import Classes, Truth
from evalstats.reading.layouts.keys import ROLES
from evalstats.reading.probabilities import probability_columns, read_probabilities
from evalstats.reading.raw_predictions import RawPredictions, read_column, read_score
from evalstats.reading.tables.table import Table, blank
from evalstats.reading.tables.text import Text, plain, quoted, words

_LABELS = {"prediction", "predictions", "pred", "preds", "predicted", "ypred", "yhat"}
_LABELS |= {"predictedlabel", "predlabel", "predictedclass", "predclass"}
_SCORES = {"score", "scores", "yscore", "probability", "proba", "prob", "yprob", "yproba", "logit"}
_TRUTH_NAMES = {"y", "ytrue", "ytest", "yval", "groundtruth", "truelabel", "trueclass", "goldlabel", "iscorrect"}
_TRUTH_WORDS = {"truth", "true", "gold", "gt", "actual", "target", "targets", "expected", "observed", "reference"}
_MARK_WORDS = {"correct", "incorrect", "correctness", "right", "wrong", "hit", "match", "ok", "passed", "success"}


@dataclass(frozen=True)
class ModelColumns:
    predictions: dict[str, RawPredictions]  # by model
    ids: Text | None
    findings: tuple[Finding, ...] = ()


def from_table(joined: Joined, claimed: list[str], wanted: list[str], truth: Truth) -> ModelColumns:
    """A column per model. `claimed` are the columns that other arguments name."""
    (table,) = joined.tables.values()
    free = _free(table, claimed)
    if probability_columns(free, truth.classes) and not wanted:
        return from_files(joined, claimed, wanted, truth)
    if wanted:
        row_names = []
        headers = [_find_model(model, table.columns) or table.require(model, "models") for model in wanted]
    else:
        row_names = [header for header in free if _is_row_name(table, header, truth.classes)]
        headers = [header for header in free if header not in row_names]
    if taken := [header for header in headers if header not in free]:
        raise EvalstatsError(f"{taken[0]!r} cannot be a model as well. Remove it from models= (--models).")
    _refuse_repeating_ids(table, [header for header in free if header not in (*headers, *row_names)], truth.classes)
    if not headers:
        raise EvalstatsError(f"{table.name} has no predictions beside the truth. Add a column per model.")
    predictions = {header: read_column(table, header, truth) for header in headers}
    candidates = [joined.ids, *map(table.text, row_names), table.index]
    ids = next((each for each in candidates if each is not None and each.unique), None)
    if not row_names:
        return ModelColumns(predictions, ids)
    text = f"Read as row ids: {listing(quoted(row_names))}. Name any that is a model in models= (--models)."
    return ModelColumns(predictions, ids, (Finding("columns_read_as_ids", text, {"columns": row_names}),))


def from_files(joined: Joined, claimed: list[str], wanted: list[str], truth: Truth) -> ModelColumns:
    """A table per model. One may hold just the truth, if no other does. `claimed` starts with the truth."""
    free = {model: _free(table, claimed) for model, table in joined.tables.items()}
    holders = [model for model, table in joined.tables.items() if table.find(claimed[0])]
    if len(holders) == 1 and len(free) > 1 and not free[holders[0]]:
        del free[holders[0]]
    for model in wanted:
        if _find_model(model, free) is None:
            raise unknown("model", model, free)
    for model, headers in free.items():
        _refuse_repeating_ids(joined.tables[model], headers, truth.classes)
    models = [_find_model(model, free) or model for model in wanted or free]
    predictions = {model: _read_own_file(joined.tables[model], free[model], truth) for model in models}
    return ModelColumns(predictions, joined.ids)


def _find_model(name: str, models: Collection[str]) -> str | None:
    matches = [name] if name in models else [model for model in models if loose(model) == loose(name)]
    return matches[0] if len(matches) == 1 else None


def _free(table: Table, claimed: list[str]) -> list[str]:
    taken = set(map(table.find, claimed))
    return [header for header in table.columns if header not in taken]


def _is_row_name(table: Table, header: str, classes: Classes) -> bool:
    if blank(table.columns[header]).all():
        raise EvalstatsError(f"{header!r} in {table.name} is empty. Fill it in, or remove the column.")
    if not _is_key(table, header, classes):
        return len(table) > len(classes) + 2 and (counts_rows(table, header) or names_rows(table, header))
    if not table.text(header).unique:
        raise _repeating_id(table, header)
    return True


def _is_key(table: Table, header: str, classes: Classes) -> bool:
    """Whether a column is named like an id, a person, a fold or a seed, and is not a model of such a name."""
    role = ROLES.get(plain(header), "model")
    if role == "model" and not (named_like_id(header) or named_like_individual(header)):
        return False
    return plain(header) == role or not _predicts(table, header, classes)


def _refuse_repeating_ids(table: Table, headers: Sequence[str], classes: Classes) -> None:
    """Rows that share an id may not be independent, even if its column is not otherwise read."""
    for header in headers:
        if _is_key(table, header, classes) and 1 < len(table.text(header).values) < len(table):
            raise _repeating_id(table, header)


def _repeating_id(table: Table, header: str) -> EvalstatsError:
    return EvalstatsError(
        f"{header!r} in {table.name} is no model, and its values repeat. If rows that share one belong "
        "together, name it in groups= (--groups); otherwise in keep= (--keep)."
    )


def _predicts(table: Table, header: str, classes: Classes) -> bool:
    """Whether a column holds scores or classes, as that of a model called 'resnet_id' does."""
    column = table.columns[header]
    if isinstance(column, Text) and column.unique and len(column) > 1000:
        return False
    return table.parsed(header).has_fractions or bool((classes.codes(table.text(header)) >= 0).all())


def _read_own_file(table: Table, headers: Sequence[str], truth: Truth) -> RawPredictions:
    """One model's labels, scores or both. Where columns have the usual names, the others are left out."""
    by_class = probability_columns(headers, truth.classes)
    scores = [header for header in headers if plain(header) in _SCORES and not by_class]
    labels = [header for header in headers if plain(header) in _LABELS]
    guessed = [] if labels else _guess_columns(table, headers, truth, scores=scores, by_class=by_class)
    labels += guessed
    raw = RawPredictions(
        probabilities=read_probabilities(table, by_class, truth.classes) if by_class else {},
        findings=tuple(_guessed(table, header) for header in guessed),
    )
    if len(by_class) > 1:
        truth = Truth(truth.text, truth.classes.including(raw.probabilities))
    for header in labels:
        raw = _merged(table, headers, raw, read_column(table, header, truth))
    scores = [header for header in scores if not _is_confidence(table, header, raw.labels, truth.classes)]
    for header in scores:
        raw = _merged(table, headers, raw, RawPredictions(score=read_score(table, header)))
    if not (by_class or scores or labels):
        suspects = listing(quoted(header for header in headers if _named_like_truth_or_metric(header)))
        reason = f" What is named like the truth or a metric is not taken for them: {suspects}." if suspects else ""
        raise EvalstatsError(f"{table.name} has no predictions.{reason} Add a column 'prediction' or 'score'.")
    if rest := [header for header in headers if header not in (*by_class, *scores, *labels)]:
        text = f"Left out of {table.name}, as neither labels nor class scores: {listing(quoted(rest))}."
        finding = Finding("columns_left_out", text, {"table": table.name, "columns": rest})
        return replace(raw, findings=(*raw.findings, finding))
    return raw


def _guess_columns(
    table: Table, headers: Sequence[str], truth: Truth, *, scores: list[str], by_class: list[str]
) -> list[str]:
    """The columns that may hold the predictions of a file that has none called 'prediction'."""
    if scores:
        guessed = [header for header in headers if plain(header) in ("label", "class")]
    elif by_class:
        guessed = []
    else:
        others = [header for header in headers if not _named_like_truth_or_metric(header)]
        guessed = [header for header in others if not _is_row_name(table, header, truth.classes)]
    for header in guessed:
        if np.array_equal(truth.classes.codes(table.text(header)), truth.codes):
            raise EvalstatsError(
                f"{header!r} in {table.name} equals the truth on every row, so it may be a copy of it. If it is, "
                "name it in keep= (--keep). If it holds the model's labels, rename it to 'prediction'."
            )
    return guessed


def _guessed(table: Table, header: str) -> Finding:
    text = f"The predictions in {table.name} were taken from {header!r}."
    return Finding("prediction_column_guessed", text, {"table": table.name, "column": header}, in_verdict=True)


def _named_like_truth_or_metric(header: str) -> bool:
    parts = set(words(header))
    if parts & _LABELS:
        return False
    if plain(header) in _TRUTH_NAMES or parts & (_TRUTH_WORDS | _MARK_WORDS):
        return True
    return any(map(recognise, [header, *parts]))


def _merged(table: Table, headers: Sequence[str], raw: RawPredictions, more: RawPredictions) -> RawPredictions:
    if (raw.labels is not None and more.labels is not None) or (raw.score is not None and more.score is not None):
        raise EvalstatsError(
            f"{table.name} should hold one model's predictions, but has {listing(quoted(headers))}. Name the column "
            "of labels 'prediction' or that of scores 'score', or name the other columns in keep= (--keep)."
        )
    if more.labels is not None:
        return replace(raw, labels=more.labels)
    return replace(raw, score=more.score, findings=raw.findings + more.findings)


def _is_confidence(table: Table, header: str, labels: Text | None, classes: Classes) -> bool:
    """Whether a score is the confidence in the predicted label, which cannot rank the rows for one class."""
    if labels is None or len(classes) != 2:
        return labels is not None
    score, second = read_score(table, header), classes.codes(labels) == 1
    if np.ptp(second.astype(int)) == 0 or score.min() < 0.5 or score.max() > 1:
        return False
    return bool(score[second].min() < score[~second].max() and score[~second].min() < score[second].max())
