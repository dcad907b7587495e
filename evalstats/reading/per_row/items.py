"""From tables of items whose columns are settled to `Predictions` that hold a score per item, and no labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding, Level
from evalstats.core.metrics.items import PassAtK, item_metric
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, from_name, plain_name, recognise
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import Alignment, Block, align, key_offers
from evalstats.reading.per_row.assembly import assemble
from evalstats.reading.rules.item_columns import as_numbers
from evalstats.reading.rules.metrics import UNNAMED, identify, matching_metrics
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import first

# The built-in metrics that are a mean over rows, and whose value on one row a tool may log.
_MEANS = ("accuracy", "error", "log_loss", "brier")


def to_items(inputs: Sequence[Input], options: Options) -> Predictions:
    alignment = align(inputs, options.models)
    _refuse_pairing_by_position(alignment)
    alignment.check(repeats_allowed=True)
    values, sample_counts, right_or_wrong = {}, {}, True
    for model, by_seed in alignment.series.items():
        means, sizes = [], []
        for series in by_seed.values():
            scores, slots = np.concatenate([_read(block) for block in series]), alignment.slots(series)
            counts = np.bincount(slots)
            if counts.max() > 1:
                _refuse_hidden_key(series[0].input)
            means.append(np.bincount(slots, scores) / counts)
            sizes.append(counts)
            right_or_wrong &= bool(np.isin(scores, (0, 1)).all())
        values[model], sample_counts[model] = np.concatenate(means), np.concatenate(sizes)
    samples = max(int(each.max()) for each in sample_counts.values())
    metric, findings = _metric(inputs[0], options, values, right_or_wrong=right_or_wrong)
    computed = None if _is_in_table(metric.name, alignment) else _computed(metric.name, samples)
    if samples > 1:
        text = f"Lines with the same id, up to {counted(samples, 'line')}, were taken as samples of one item."
        level: Level = "note" if all(each.has(Role.SAMPLE) for each in inputs) else "assumption"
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
    if computed:
        predictions.values(computed)  # so that too few samples are refused while reading
    return replace(predictions, metrics=(computed or item_metric(_as_mean(metric), values.values()),))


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
    header = block.columns[0].header
    table = as_numbers(block.table(), header)
    values = table.fractions(header)
    if not np.isfinite(values).all():
        raise EvalstatsError(
            f"{block.who} has no finite score on {table.place(first(~np.isfinite(values)))}. "
            "Fill it in, or remove the item for all models.",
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
