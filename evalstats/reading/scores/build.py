"""From tables of scores whose columns are settled to one checked and paired `Scores`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import plain_name, recognise
from evalstats.core.scores import Scores, ScoreTable
from evalstats.core.spelling import find_name
from evalstats.reading.exports.export import Export
from evalstats.reading.names import names_training, split_metric
from evalstats.reading.options import Options
from evalstats.reading.rules.metrics import UNNAMED, choose_metric, held_out_metrics, identify
from evalstats.reading.rules.model_names import runs_in_names
from evalstats.reading.rules.summaries import doubtful_averages
from evalstats.reading.schema import LEVELS, Input, Role, source_of
from evalstats.reading.scores.designs import find_designs, simplify_keys
from evalstats.reading.scores.records import Pairing, Records, levels_in
from evalstats.reading.tables.text import first, quoted

_ROUNDING = 1e-6


def to_scores(inputs: Sequence[Input], options: Options) -> Scores:
    export = inputs[0].export
    findings = [finding for each in inputs for finding in (*each.table.findings, *each.findings, *_unused(each))]
    records = _with_runs_from_names(Records.of(inputs), options, findings)
    if options.models:
        names = records.keys["model"]
        chosen = [find_name("model", name, dict.fromkeys(names)) for name in options.models]
        records = records.take(np.concatenate([np.flatnonzero(names == name) for name in chosen]))
    records, name = _of_one_dataset(records, options, findings)
    records, metric = _with_default_metric(records, inputs, options)
    keys = simplify_keys(records.keys, options)
    failed = np.any([pd.notna(values.failures) for values in records.metrics.values()], axis=0)
    pairing = Pairing.of(keys, failed, paired="seed" not in keys or options.paired_seeds)
    tables, unusable = _tables(records, pairing, metric, options, export)
    table = tables[metric or next(iter(tables))]
    design, designs, assumed = find_designs(table.values.index, export, name, options)
    findings += [*assumed, *_dataset_findings(pairing, table), *_order_findings(inputs[0], records)]
    return Scores(
        tables,
        metric=metric,
        design=design,
        source=source_of(_layout(inputs), inputs),
        name=name,
        findings=tuple(dict.fromkeys(each for each in findings if each.values.get("metric", metric) == metric)),
        searched=bool(export and export.searched),
        designs=designs,
        unusable=unusable,
    )


def _with_runs_from_names(records: Records, options: Options, findings: list[Finding]) -> Records:
    """Names such as 'ours_seed1' and 'ours_seed2' are one model's runs, and not rival models."""
    names = list(records.keys["model"].unique())
    roles = [role for role in (Role.SEED, Role.REPEAT, Role.FOLD) if role not in records.keys]
    parts = runs_in_names(names, options.models, roles if options.infer or options.models else ())
    numbered = {name: keys for name, keys in parts.items() if len(keys) > 1 and keys[Role.MODEL]}
    used = {role for keys in numbered.values() for role in keys} - {Role.MODEL}
    models = list(dict.fromkeys(keys[Role.MODEL] for keys in numbered.values()))
    if len(used) != 1 or (used == {Role.REPEAT} and len(models) == 1 and len(numbered) == len(names)):
        return records  # as for 'results_run1' against 'results_run2'
    (role,) = used
    numbers = {name: int(keys[role]) for name, keys in numbered.items()}
    keys = records.keys.copy()
    keys[str(role)] = keys["model"].map(numbers).fillna(min(numbers.values())).astype(int)
    keys["model"] = keys["model"].map(lambda name: numbered.get(name, {}).get(Role.MODEL, name))
    if "iteration" in keys and keys["iteration"].nunique() == 1:
        keys = keys.drop(columns="iteration")
    text = f"Names such as {next(iter(numbered))!r} were read as the {role}s of {listing(quoted(models))}."
    remedy = "To compare them as rival models, list them in models= (--models)."
    findings.append(
        Finding("runs_from_names", text, {"key": str(role), "models": models}, level="assumption", remedy=remedy)
    )
    return replace(records, keys=keys)


def _of_one_dataset(records: Records, options: Options, findings: list[Finding]) -> tuple[Records, str | None]:
    """With only one data set, it is no key but a name. The models that have no scores on it are left out."""
    if "dataset" not in records.keys:
        return records, None
    names = list(records.keys["dataset"].unique())
    if options.dataset is not None:
        names = [find_name("data set", options.dataset, names, "dataset")]
    if len(names) > 1:
        return records, None
    records = records.take((records.keys["dataset"] == names[0]).to_numpy())
    models = records.keys["model"]
    scored = np.any([~np.isnan(values.numbers) for values in records.metrics.values()], axis=0)
    present = models.isin(models[scored]).to_numpy()
    if options.dataset is not None and present.any() and not present.all():
        absent = list(models[~present].unique())
        text = f"Left out, having no scores on {names[0]}: {listing(absent)}."
        findings.append(Finding("models_without_scores", text, {"dataset": names[0], "models": absent}))
        records = records.take(present)
    keys = records.keys.drop(columns="dataset")
    if not levels_in(keys):
        keys["iteration"] = keys.groupby("model").cumcount() + 1
    return replace(records, keys=keys), names[0]


def _with_default_metric(records: Records, inputs: Sequence[Input], options: Options) -> tuple[Records, str | None]:
    """The default metric's name. `metric=` picks one, or names the scores where the source does not."""
    export, metric, names = inputs[0].export, options.metric, list(records.metrics)
    if export and metric and metric not in names and (reason := export.not_for.get(plain_name(metric))):
        raise EvalstatsError(reason, code="metric_conflict")
    if metric is None and export and export.default_metric in names:
        return records, export.default_metric
    if metric is None:  # whole numbers under an unknown name are seldom scores
        names = [n for n in names if recognise(n) or (np.modf(records.metrics[n].numbers)[0] > 0).any()] or names
        if len(held_out_metrics(names)) > 1 and options.higher_is_better is None:
            return records, None  # the analysis will say which it is about
    chosen = choose_metric(names, metric)
    if chosen == UNNAMED and metric is None and len(inputs) > 1:
        metric = _metric_in_file_names(inputs)
    if metric is None or (plain_name(chosen) == plain_name(metric) and "%" not in metric):
        return records, chosen
    known, positive = recognise(metric), (records.metrics[chosen].numbers > 0).any()
    is_loss = known and not known.higher_is_better
    if export and export.maximised and positive and is_loss and options.higher_is_better is None:
        raise EvalstatsError(
            f"Higher is better for scikit-learn's scores, so these do not seem to be {metric}. Name the scorer "
            "that made them, or confirm with higher_is_better=False.",
            code="metric_conflict",
            offers=[{"higher_is_better": False}],
        )
    renamed = {metric if name == chosen else name: values for name, values in records.metrics.items()}
    return replace(records, metrics=renamed), metric


def _metric_in_file_names(inputs: Sequence[Input]) -> str | None:
    """The metric at the end of names such as forest_accuracy.csv."""
    ends = {split_metric(each.table.path.stem)[1] if each.table.path else "" for each in inputs}
    return (ends.pop() or None) if len(ends) == 1 else None


def _tables(
    records: Records, pairing: Pairing, chosen: str | None, options: Options, export: Export | None
) -> tuple[dict[str, ScoreTable], dict[str, str]]:
    """Every usable metric, and what is wrong with the others. A fault in the chosen one is an error."""
    tables, errors = {}, {}
    for name, values in records.metrics.items():
        try:
            if values.problem:
                raise values.problem
            if names_training(name) and name != options.columns.get(Role.VALUE):
                raise EvalstatsError(
                    f"{name!r} is measured on the training rows, and does not show how a model does on new ones. "
                    "Choose a held-out score with metric= (--metric).",
                    code="training_results",
                    offers=[{"metric": other} for other in records.metrics if not names_training(other)][:3],
                )
            failures = pairing.failures(values)
            frame = pairing.table(values, "score" if len(records.metrics) == 1 else name)
            metric = identify(name, options.higher_is_better if name == chosen else None, export, values.numbers)
            tables[name] = ScoreTable(
                _with_scale(metric, values.numbers, pairing, percent=values.percent), frame, failures
            )
        except EvalstatsError as error:
            if name == chosen:
                raise
            errors[name] = error
    if not tables:
        raise next(iter(errors.values()))
    return tables, {name: error.message for name, error in errors.items()}


def _dataset_findings(pairing: Pairing, table: ScoreTable) -> Iterator[Finding]:
    if "dataset" not in pairing.index.names:
        return
    datasets = table.datasets
    yield from doubtful_averages(datasets, "data set")
    if lacking := sorted(set(pairing.index.unique("dataset")) - set(datasets)):
        text = f"Left out, as no model has {table.metric.name} there: {listing(lacking)}."
        yield Finding("datasets_without_scores", text, {"datasets": lacking}, level="assumption")


def _order_findings(each: Input, records: Records) -> Iterator[Finding]:
    names_splits = each.has(*LEVELS) or any(Role.ITERATION in column.keys for column in each.columns)
    has_several = "iteration" in records.keys and records.keys["iteration"].max() > 1
    if Role.MODEL in each.roles and has_several and not names_splits:
        text = f"{each.table.name} has no fold column, so each model's scores pair in their order."
        remedy = "If a column says which belong together, name it, as in --column fold=NAME."
        yield Finding("paired_by_order", text, {"table": each.table.name}, level="assumption", remedy=remedy)


def _unused(each: Input) -> Iterator[Finding]:
    table = each.table
    named = {header for finding in each.findings for header in finding.values.get("columns", ())}  # type: ignore[attr-defined]
    headers = [header for header in each.free if header not in named]
    if (headers or table.index is not None) and table.path and not each.export:
        text = f"Left out of {table.name}, as not being scores: {listing(quoted(headers) or ['the index'])}."
        values = {"table": table.name, "columns": headers, "index": table.index is not None}
        yield Finding("columns_left_out", text, values)


def _layout(inputs: Sequence[Input]) -> str:
    each = inputs[0]
    if each.export:
        return f"table written by {each.export.tool}"
    if len(inputs) > 1:
        return "file per model" if each.table.path else "mapping of model to scores"
    roles = {role for column in each.results for role in column.keys} - {Role.METRIC}
    if not roles or Role.MODEL in roles:
        return "wide table" if roles else "long table"
    return "table with a row per model" if Role.DATASET in roles else "table with a column per split"


def _with_scale(metric: Metric, numbers: FloatArray, pairing: Pairing, *, percent: bool) -> Metric:
    """The metric on the scale of its values, 0.93 or 93, after checking that they share one and are in range."""
    low, high = metric.bounds
    declared = percent or "%" in metric.name or metric.name.casefold().startswith("percent")
    sizes = pd.Series(np.abs(numbers)).replace(0, np.nan)

    def refuse(rows: BoolArray, problem: str) -> None:
        if rows.any():
            row = first(rows)
            model = pairing.models[pairing.columns[row]]
            message = f"{model!r} has {metric.name} {numbers[row]:g} in {pairing.where(row)}, {problem}"
            raise EvalstatsError(message, code="out_of_range", offers=[{"drop": [model]}])

    if not declared and (high == 1 or (metric.higher_is_better and high == inf)) and sizes.max() > 1:
        _refuse_mixed_scales(metric, sizes, pairing, refuse)
    if high == 1 and (declared or sizes.median() > 1 + _ROUNDING):
        metric = replace(metric, scale=100, bounds=(low * 100, high * 100))
        low, high = metric.bounds
    hint = f", or name the metric '{metric.name} (%)' if all are percentages" if high == 1 else ""
    outside = (numbers < low - _ROUNDING) | (numbers > high + _ROUNDING)
    refuse(outside, f"outside the range {low:g} to {high:g}. Correct the score or the metric's name{hint}.")
    return metric


def _refuse_mixed_scales(
    metric: Metric, sizes: pd.Series, pairing: Pairing, refuse: Callable[[BoolArray, str], None]
) -> None:
    by_model = sizes.groupby(pairing.columns)
    typical = by_model.median()
    # Errors of 0.8% and 1.5% lie on both sides of 1, so only a wide gap shows two scales.
    fractions = (by_model.transform("max") <= 1) & (by_model.transform("median") * 20 < typical.max())
    if metric.higher_is_better and metric.bounds[1] == 1:
        fractions |= (sizes <= 1) & (by_model.transform("median") > 50)
    if 1 < typical.max() <= 100:
        refuse(
            (fractions & sizes.notna()).to_numpy(),
            f"but {pairing.models[typical.idxmax()]!r} is mostly near {typical.max():.3g}: fractions and percentages "
            f"seem mixed. Put all on one scale, or name the metric '{metric.name} (%)' if all are percentages.",
        )
