"""Rows that some model lacks: `missing=` leaves them out for all models, or counts them as that model's worst."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import BoolArray, IntArray
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.predictions import Predictions
from evalstats.reading.per_row.alignment import Alignment, Block
from evalstats.reading.per_row.model_columns import INVALID
from evalstats.reading.tables.table import blank

Lacking = Mapping[str, BoolArray]  # by model, whether it lacks each slot, with its seeds end to end


def find_lacking(alignment: Alignment, missing: str | None) -> tuple[Alignment, Lacking]:
    """The alignment without the lines whose prediction is blank, and the slots that this leaves empty."""
    alignment.check(gaps_allowed=missing is not None)
    if missing is None:
        return alignment, {}
    alignment = alignment.narrowed(_is_filled)
    lacking = {
        model: np.concatenate([np.bincount(alignment.slots(own), minlength=alignment.size) == 0 for own in by_seed])
        for model, by_seed in ((model, own.values()) for model, own in alignment.series.items())
    }
    return alignment, {model: own for model, own in lacking.items() if own.any()}


def _is_filled(block: Block) -> BoolArray:
    """In a long table, a model may leave the columns that it lacks empty throughout."""
    table = block.table()
    blanks = [blank(table.columns[column.header]) for column in block.columns]
    return ~np.any([own for own in blanks if not own.all()] or blanks, axis=0)


def fill(own: ModelPredictions, lacking: BoolArray, truth: IntArray, missing: str | None) -> None:
    """Put a wrong label and a sure mistake in the empty slots. `truth` is that of each slot."""
    true = np.resize(truth, len(lacking))[lacking].clip(0)
    if own.labels is not None:
        own.labels[lacking] = INVALID if missing == "worst" else true  # a row that will be dropped adds no class
    if own.scores is not None:
        known = own.scores[~lacking]
        low, high = (0, 1) if own.probabilities else (known.min() - 1, known.max() + 1)
        # One wrong class takes all the probability, and the true class still ranks below the others.
        worst = np.full((len(true), known.shape[1]), np.finfo(np.float32).tiny if own.probabilities else high, float)
        worst[np.arange(len(true)), true - 1], worst[np.arange(len(true)), true] = high, low
        own.scores[lacking] = worst
    if own.decision_values is not None:
        own.decision_values[lacking] = (np.abs(own.decision_values[~lacking]).max() + 1) * np.where(true == 1, -1, 1)


def settle_missing(
    predictions: Predictions, lacking: Lacking, missing: str | None, worst: str, exact: bool
) -> Predictions:
    """`worst` says what stands in the empty slots, and `exact` whether nothing could score worse by any metric."""
    if not lacking:
        return predictions
    rows, noun = len(predictions.target.codes), "row" if len(predictions.target.classes) else "item"
    by_row = {
        model: np.bincount(np.resize(predictions.rows, len(own))[own], minlength=rows) > 0
        for model, own in lacking.items()
    }
    counts = {model: int(own.sum()) for model, own in by_row.items()}
    who = listing(f"{model} lacks {counted(count, noun)}" for model, count in counts.items())
    if missing == "worst":
        text = f"Of {counted(rows, noun)}, {who}. Each counts as {worst}."
        finding = Finding("missing_as_worst", text, {"models": counts, "exact": exact}, level="assumption")
        return replace(predictions, findings=(*predictions.findings, finding))
    models_without = np.sum(list(by_row.values()), axis=0)
    kept = np.flatnonzero(models_without == 0)
    if not len(kept):
        message = f"No {noun} is left that all models have: of {rows:,}, {who}. Check that their ids match."
        raise EvalstatsError(message, code="missing_rows")
    text = (
        f"Left out for all models: {rows - len(kept):,} of {counted(rows, noun)}, as {who}. "
        f"This favours a model that lacks the {noun}s that are hard for it."
    )
    alone = {model: int((own & (models_without == 1)).sum()) for model, own in by_row.items()}
    values = {"rows": rows - len(kept), "models": counts, "alone": alone}
    part = predictions.take(kept)
    return replace(
        part,
        kept={name: column[kept] for name, column in predictions.kept.items()},
        findings=(*part.findings, Finding("missing_dropped", text, values, level="assumption")),
    )


def sample_findings(unreadable: Mapping[str, int], missing: str | None, exact: bool) -> Sequence[Finding]:
    """`unreadable` counts each model's samples without a score, of items that have others."""
    if not (counts := {model: count for model, count in unreadable.items() if count}):
        return []
    which = listing(f"{counted(count, 'sample')} of {model}" for model, count in counts.items())
    if missing == "worst":
        text = f"Counted as the worst score, being unreadable: {which}."
        return [Finding("missing_as_worst", text, {"models": counts, "exact": exact}, level="assumption")]
    text = f"Left out, being unreadable: {which}. Those items are scored by their other samples."
    remedy = "To count them as the worst score, pass missing='worst' (--missing worst)."
    return [Finding("samples_left_out", text, {"models": counts, "alone": counts}, remedy=remedy, level="assumption")]
