"""From tables of multi-label predictions whose columns are settled to `Predictions`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.label_sets import LabelSets, Sparse, as_sparse, differences, indicators, is_sparse, stacked
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import find_name, loose
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import Alignment, Block, align
from evalstats.reading.per_row.assembly import assemble, headers_of
from evalstats.reading.per_row.predictions import check_pairing
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.rules.label_sets import Coding, as_matrix
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import first, quoted


def to_label_sets(inputs: Sequence[Input], options: Options, coding: Coding) -> Predictions:
    if refused := [name for name in ("positive", "missing", "unlabelled") if getattr(options, name) is not None]:
        message = f"{listing(f'{name}= (--{name})' for name in refused)} cannot apply to multi-label data."
        raise EvalstatsError(message, code="argument_does_not_apply", offers=[dict.fromkeys(refused)])
    alignment = align(inputs, options.models)
    findings = [*check_pairing(alignment.rows, options), *coding.labels.findings]
    try:
        alignment.check()
    except EvalstatsError as error:  # its offers of missing= would be refused
        offers = [offer for offer in error.offers if "missing" not in offer]
        raise EvalstatsError(error.message, code=error.code, offers=offers) from None
    reader = _Reader(coding, options.labels)
    truth = reader.truth(alignment.rows)
    if coding.separator and not coding.by_position and (empty := int((np.diff(truth.indptr) == 0).sum())):
        text = f"The truth is empty on {empty:,} of {truth.shape[0]:,} rows, which was read as having no labels."
        remedy = "If those rows were never labelled, remove them."
        findings.append(Finding("empty_truth", text, {"rows": empty}, level="assumption", remedy=remedy))
    by_model = {model: reader.model(alignment, model) for model in alignment.series}
    by_model, cuts = _with_thresholds(by_model, options.threshold)
    names, known = np.array(list(reader.names.values())), len(coding.names)
    for matrix in (truth, *(own.sets for own in by_model.values() if own.sets is not None)):
        matrix.resize(matrix.shape[0], len(names))
    if others := names[known:].tolist():
        text = (
            f"No row has {counted(len(others), 'predicted label')} ({listing(quoted(others), 3)}). Each counts as a "
            "mistake, and in a macro average as a label with a score of 0 for the models that give it."
        )
        findings.append(Finding("label_not_in_test_set", text, {"labels": others}, level="assumption"))
    # The checks for clusters among the rows need only how well each model did on each.
    tested = truth if alignment.iterations is None else truth[alignment.tested[1]]
    fared = {model: ModelPredictions(None, item_values=_row_results(tested, own)) for model, own in by_model.items()}
    one_class = Target(names[:1], np.zeros(truth.shape[0], dtype=np.int8))
    predictions = assemble(alignment, options, one_class, fared, findings + cuts)
    target = replace(Target.of_sets(LabelSets(names, truth, known)), weights=predictions.target.weights)
    return replace(predictions, target=target, by_model=by_model)


def _row_results(truth: Sparse, own: ModelPredictions) -> FloatArray:
    """The number of wrong labels, or else the scores of the true ones. A model's seeds lie end to end."""
    given = own.arrays["scores" if own.sets is None else "sets"]
    truth = stacked([truth] * (given.shape[0] // truth.shape[0]))
    if own.sets is None:
        return (truth[:, : given.shape[1]] * given).sum(axis=1)
    return differences(truth, given).astype(float)


class _Reader:
    """Numbers the labels as it meets them, those of the truth first."""

    def __init__(self, coding: Coding, translations: Mapping[str, str]) -> None:
        self.coding, self.translations = coding, {loose(label): true for label, true in translations.items()}
        self.names = {coding.labels.key(name): name for name in coding.names}
        self.positions = {key: position for position, key in enumerate(self.names)}

    def truth(self, rows: Rows) -> Sparse:
        headers = headers_of(list(rows.of_lines), Role.TRUTH)
        parts = {each: self._read(each.table, header, {}) for each, header in headers.items()}
        for each, part in parts.items():
            if indicators(part) is None or part.shape[1] != len(self.names):
                message = f"{headers[each]!r} in {each.table.name} does not hold true labels as the other tables do."
                raise EvalstatsError(f"{message} Write them alike.", code="bad_truth")
        line = np.full(rows.count, -1)
        line[np.concatenate([rows.of_lines[each] for each in parts])] = np.arange(sum(len(e.table) for e in parts))
        if line.min() < 0:
            message = f"There is no truth for {rows.describe(first(line < 0))}. Score every model on the same rows."
            raise EvalstatsError(message, code="missing_rows")
        truth = stacked(list(parts.values()))[line]
        for each, part in parts.items():
            if (differ := differences(truth[rows.of_lines[each]], part) > 0).any():
                raise EvalstatsError(
                    f"The tables disagree on the true labels of {rows.describe(rows.of_lines[each][first(differ)])} "
                    f"({each.table.place(first(differ))}). Score every model on the same test set, and name its ids.",
                    code="tables_disagree",
                )
        return truth

    def model(self, alignment: Alignment, model: str) -> ModelPredictions:
        """In the order of the slots, with its seeds end to end."""
        by_seed = list(alignment.series[model].values())
        parts = [self._block(block) for blocks in by_seed for block in blocks]
        if len({frozenset(part) for part in parts}) > 1:
            message = f"{model!r} has labels in some tables and scores in others. Give it the same kind throughout."
            raise EvalstatsError(message, code="unlike_predictions")
        slots = np.concatenate([alignment.slots(own) + np.int64(n * alignment.size) for n, own in enumerate(by_seed)])
        for part in parts if "sets" in parts[0] else ():
            part["sets"].resize(part["sets"].shape[0], len(self.names))
        joined = {kind: stacked([part[kind] for part in parts]) for kind in parts[0]}
        scores = joined.get("scores")
        are_probabilities = scores is not None and bool(scores.min() >= 0 and scores.max() <= 1)
        own = ModelPredictions(None, scores, are_probabilities, sets=joined.get("sets"))
        return own if (np.diff(slots) > 0).all() else own.take(np.argsort(slots))

    def _block(self, block: Block) -> dict[str, Any]:
        table, found = block.table(), {}
        for column in (each for each in block.columns if each.label is None):
            matrix = self._read(table, column.header, self.translations)
            found["sets" if matrix.dtype == np.int8 else "scores"] = matrix
        by_label = {self.coding.labels.key(each.label): each.header for each in block.columns if each.label}
        if by_label:
            keys = list(self.names)[: len(self.coding.names)]
            if lacking := [self.names[key] for key in keys if key not in by_label]:
                message = f"{block.who} has no scores for {listing(quoted(lacking))}. Give a column for each label."
                raise EvalstatsError(message, code="missing_prediction")
            found["scores"] = _finite(table, np.column_stack([table.fractions(by_label[key]) for key in keys]))
        return found

    def _read(self, table: Table, header: str, translations: Mapping[str, str]) -> Any:
        """Labels as `indicators` gives them, or scores."""
        coding = self.coding
        if (matrix := coding.matrix(table, header)) is not None:
            if matrix.shape[1] != len(coding.names):
                raise EvalstatsError(
                    f"{table.name} has {counted(matrix.shape[1], 'number')} per row, but the truth has "
                    f"{counted(len(coding.names), 'label')}. Give both as matrices with the same columns.",
                    code="unknown_labels",
                )
            ones = indicators(matrix)
            return _finite(table, matrix) if ones is None else ones
        sets = (
            [[translations.get(loose(name), name) for name in own] for own in coding.sets(table, header)]
            if translations
            else coding.sets(table, header)
        )
        positions = {name: self._position(name) for name in dict.fromkeys(name for own in sets for name in own)}
        distinct = as_matrix([[positions[name] for name in own] for own in sets], len(self.names))
        matrix = distinct[table.text(header).codes]
        if np.count_nonzero(matrix.indices >= len(coding.names)) > matrix.nnz / 2:
            others = [name for name, position in positions.items() if position >= len(coding.names)]
            raise EvalstatsError(
                f"{header!r} in {table.name} holds labels such as {listing(quoted(others[:3]))}, but the truth holds "
                f"{coding.labels}. Write them as the truth does, or give a score for every label.",
                code="unknown_labels",
            )
        return matrix

    def _position(self, name: str) -> int:
        self.names.setdefault(key := self.coding.labels.key(name), name)
        return self.positions.setdefault(key, len(self.positions))


def _finite(table: Table, scores: Any) -> Any:
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    if not np.isfinite(scores.data if is_sparse(scores) else scores).all():
        place = table.place(first(~np.isfinite(scores.sum(axis=1))))
        raise EvalstatsError(f"A score on {place} is missing or not finite. Correct it.", code="missing_prediction")
    return scores


def _with_thresholds(
    by_model: dict[str, ModelPredictions], threshold: float | Mapping[str, float] | None
) -> tuple[dict[str, ModelPredictions], list[Finding]]:
    """Give a row each label whose score is at least the threshold. One number is for every model with scores."""
    if threshold is None:
        return by_model, []
    if isinstance(threshold, Mapping):
        cuts = {find_name("model", name, by_model): cut for name, cut in threshold.items()}
    else:
        cuts = {model: threshold for model, own in by_model.items() if own.scores is not None}
    for model, cut in (cuts or dict.fromkeys(by_model, 0.5)).items():
        own, scores = by_model[model], by_model[model].scores
        if scores is None:
            message = f"{model!r} has no scores to cut. Leave it out of threshold= (--threshold)."
            raise EvalstatsError(message, code="bad_threshold")
        low, high = (0, 1) if own.probabilities else (scores.min(), scores.max())
        if not (isinstance(cut, Real) and isfinite(cut) and low < cut <= high):
            message = f"The threshold of {model!r} must be a number above {low:.3g} and up to {high:.3g}, not {cut!r}."
            raise EvalstatsError(message, code="bad_threshold")
        # In the scores' own precision, so that a float32 0.7 reaches 0.7.
        by_model[model] = replace(own, sets=as_sparse(scores >= scores.dtype.type(cut)).astype(np.int8))
    listed = listing(f"{cut:g} for {model}" for model, cut in cuts.items())
    values = {"thresholds": {model: float(cut) for model, cut in cuts.items()}}
    return by_model, [Finding("thresholds", f"A row was given each label whose score is at least {listed}.", values)]
