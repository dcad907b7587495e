"""From tables of items whose columns are settled to `Predictions` that hold a score per item, and no labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Self

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding, Level
from evalstats.core.metrics.items import PassAtK, item_metric
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, from_name, plain_name, recognise
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import MISSING_OFFERS, Alignment, Block, align, key_offers
from evalstats.reading.per_row.assembly import assemble
from evalstats.reading.per_row.missing import sample_findings, settle_missing
from evalstats.reading.rules.item_columns import as_numbers
from evalstats.reading.rules.metrics import UNNAMED, identify, matching_metrics
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.numbers import is_failure, is_not_run
from evalstats.reading.tables.text import first

# The built-in metrics that are a mean over rows, and whose value on one row a tool may log.
_MEANS = ("accuracy", "error", "log_loss", "brier")


@dataclass(frozen=True, eq=False)
class _Tally:
    """One model's scores under one seed, by item."""

    sums: FloatArray
    read: IntArray  # the number of samples with a score
    lines: IntArray  # and of all samples
    range: tuple[float, float]
    right_or_wrong: bool

    @classmethod
    def of(cls, series: Sequence[Block], alignment: Alignment, options: Options) -> Self:
        parts = [_read(block) for block in series]
        scores, slots, size = np.concatenate(parts), alignment.slots(series), alignment.size
        readable = ~np.isnan(scores)
        scores, lines, read = (
            scores[readable],
            np.bincount(slots, minlength=size),
            np.bincount(slots[readable], minlength=size),
        )
        if lines.max() > 1:
            _refuse_hidden_key(series[0].input)
        for block, own in zip(series, parts, strict=True) if options.missing is None or not len(scores) else ():
            if (lost := np.isnan(own) & (read[alignment.slots([block])] == 0)).any():
                raise EvalstatsError(
                    f"{block.who} has no score on {block.table().place(first(lost))}. "
                    "Fill it in, or say what to do with such items.",
                    code="missing_score",
                    offers=MISSING_OFFERS,
                )
        sums = np.bincount(slots[readable], scores, size).astype(float)
        return cls(sums, read, lines, (scores.min(), scores.max()), bool(np.isin(scores, (0, 1)).all()))

    @property
    def known_means(self) -> FloatArray:
        return self.sums[self.read > 0] / self.read[self.read > 0]


def to_items(inputs: Sequence[Input], options: Options) -> Predictions:
    alignment = align(inputs, options.models)
    _refuse_pairing_by_position(alignment)
    alignment.check(repeats_allowed=True, gaps_allowed=options.missing is not None)
    tallies = {
        model: [_Tally.of(series, alignment, options) for series in by_seed.values()]
        for model, by_seed in alignment.series.items()
    }
    every = [tally for own in tallies.values() for tally in own]
    samples, right_or_wrong = max(int(each.lines.max()) for each in every), all(each.right_or_wrong for each in every)
    known = {model: np.concatenate([each.known_means for each in own]) for model, own in tallies.items()}
    metric, findings = _metric(inputs[0], options, known, right_or_wrong=right_or_wrong)
    side = 0 if metric.higher_is_better else 1
    exact = isfinite(worst := metric.bounds[side])
    worst = worst if exact else (min, max)[side](each.range[side] for each in every)
    values, sample_counts, unreadable = {}, {}, {}
    lacking: dict[str, BoolArray] = {}
    for model, own in tallies.items():
        sums, read, lines = (
            np.concatenate([getattr(each, part) for each in own]) for part in ("sums", "read", "lines")
        )
        sample_counts[model] = np.where(read == 0, samples, lines if options.missing == "worst" else read)
        values[model] = (sums + worst * (sample_counts[model] - read)) / sample_counts[model]
        unreadable[model] = int((lines - read)[read > 0].sum())
        lacking |= {} if read.all() else {model: read == 0}
    findings += sample_findings(unreadable, options.missing, exact)
    computed = None if _is_in_table(metric.name, alignment) else _computed(metric.name, samples)
    if samples > 1:
        text = f"Lines with the same id, up to {counted(samples, 'line')}, were taken as samples of one item."
        level: Level = "note" if computed or all(each.has(Role.SAMPLE) for each in inputs) else "assumption"
        remedy = "If they are retrainings, pass --column seed=NAME."
        findings.append(Finding("samples_averaged", text, {"samples": samples}, level=level, remedy=remedy))
    # A table's own pass@5 is 0 or 1 too, and is no sample.
    is_pass_rate = not computed and re.fullmatch(r"pass@(?!1$)\d+", plain_name(metric.name))
    are_samples = right_or_wrong and metric.higher_is_better and not is_pass_rate
    by_model = {
        model: ModelPredictions(None, item_values=own, item_samples=sample_counts[model] if are_samples else None)
        for model, own in values.items()
    }
    predictions = assemble(alignment, options, Target.of_items(alignment.rows.count), by_model, findings)
    stand_in = f"{worst:g}, the worst {'possible score' if exact else 'score that occurs'}"
    predictions = settle_missing(predictions, lacking, options.missing, stand_in, exact)
    if computed:
        predictions.values(computed)  # so that too few samples are refused while reading
    kept = (own.item_values for own in predictions.by_model.values() if own.item_values is not None)
    return replace(predictions, metrics=(computed or item_metric(_as_mean(metric), kept),))


def _is_in_table(name: str, alignment: Alignment) -> bool:
    """Whether the table itself says that its scores are this metric."""
    blocks = (series[0] for series in alignment.each_series())
    return all(matching_metrics([each.input.metric or "", each.columns[0].header], name) for each in blocks)


def _computed(name: str, samples: int) -> Metric | None:
    """The metric that this name asks to compute from the scores. None where it only says what they are."""
    plain = plain_name(name)
    known = METRICS.get(plain) or from_name(plain)
    if plain in (*_MEANS, "pass@1") or not (known or (samples > 1 and re.search(r"[@^]\d", name))):
        return None
    if known and isinstance(known.function, PassAtK):
        return known
    raise EvalstatsError(
        f"{name} cannot be computed from scores of items, and is not their mean. Give the models' answers and the "
        f"truth (read_predictions, --truth). If the scores are each item's own {name}, "
        "put that in their columns' names.",
        code="not_a_mean",
    )


def _as_mean(metric: Metric) -> Metric:
    """The mean of the items' own F1 is not the F1 of them all, so its label says which it is."""
    plain = plain_name(metric.name)
    differs = plain in ("r2", "rmse", "root_mean_squared_error") or (plain in METRICS and plain not in _MEANS)
    return replace(metric, label=f"mean {metric.label} per item") if differs else metric


def _read(block: Block) -> FloatArray:
    """NaN for a blank, or a word such as 'timeout'. A mistyped number is an error."""
    header = block.columns[0].header
    table = as_numbers(block.table(), header)
    if table.holds_numbers(header) and table.parsed(header).foreign.any():
        cells = table.text(header).map(lambda cell: "" if is_failure(cell) or is_not_run(cell) else cell)
        table = table.with_columns({header: cells})
    values = table.fractions(header)
    if np.isinf(values).any():
        raise EvalstatsError(
            f"{block.who} has no finite score on {table.place(first(np.isinf(values)))}. Correct it.",
            code="missing_score",
        )
    return values


def _refuse_pairing_by_position(alignment: Alignment) -> None:
    """Items have no truth that would show two tables to be in the same order."""
    tables = [each for each in alignment.rows.of_lines if not each.is_array]
    lacking = [each for each in tables if Role.ID not in each.roles]
    if lacking and (len(tables) > 1 or any(map(tables[0].varies, (Role.MODEL, Role.SEED, Role.SAMPLE)))):
        each = lacking[0]
        headers = sorted(each.free, key=each.table.distinct, reverse=True)
        raise EvalstatsError(
            f"{each.table.name} has no ids that say which lines are the same item. Name their column with id= (--id).",
            code="no_ids",
            offers=[{"id": header} for header in headers if not each.table.has_fractions(header)][:3],
        )


def _refuse_hidden_key(each: Input) -> None:
    """Refuse to average the lines of an item as samples where an unused column tells them apart."""
    roles = [Role.MODEL, Role.SAMPLE, Role.SEED, Role.DATASET]
    if not (each.has(Role.SAMPLE) or each.export) and (offers := key_offers(each, roles)):
        (header,) = offers[0]["columns"].values()
        message = f"Ids repeat in {each.table.name}, and {header!r} tells their lines apart. Say what it is."
        raise EvalstatsError(message, code="missing_key", offers=offers)


def _metric(
    each: Input, options: Options, values: Mapping[str, FloatArray], *, right_or_wrong: bool
) -> tuple[Metric, list[Finding]]:
    name, higher_is_better, findings = options.metric or each.metric, options.higher_is_better, []
    if name is None and right_or_wrong:
        name = "error" if higher_is_better is False else "accuracy"
        if higher_is_better is None:
            text = "A 1 was taken for a right answer."
            remedy = "If it marks an error, pass metric='error' (--metric error)."
            findings.append(Finding("assumed_accuracy", text, level="assumption", remedy=remedy))
    name = name or UNNAMED
    if higher_is_better is None and name.casefold().startswith(("exact_match", "pass@", "acc_")):
        higher_is_better = True
    metric = identify(name, higher_is_better, each.export, np.concatenate(list(values.values())))
    if right_or_wrong and not recognise(name):
        metric = replace(metric, bounds=METRICS["accuracy"].bounds, percent=True)
    low, high = metric.bounds
    for model, own in values.items():
        if own.min() < low - 1e-6 or own.max() > high + 1e-6:
            raise EvalstatsError(
                f"{model!r} has scores from {own.min():g} to {own.max():g}, but {name} lies between {low:g} and "
                f"{high:g}. Rescale them, or give the metric another name and its direction.",
                code="out_of_range",
            )
    return metric, findings
