"""What every kind of report says of its study: what was measured and on what, its findings, and its provenance."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

import numpy as np

from evalstats.core.combining import fitting_of
from evalstats.core.errors import counted, listing, some_names
from evalstats.core.numbers import capital, level
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.decision import Decision
from evalstats.inference.methods.time_series import time_text
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result
from evalstats.inference.separate_runs import SeparateRuns
from evalstats.reporting.document import Block, Facts, Heading, Items, Paragraph
from evalstats.reporting.labels import directed
from evalstats.reporting.selection import main_evidence

# What was measured: in a line above the verdict, and at the opening of the methods.


def understood(evidence: Evidence, metrics: str | None = None, designs: Sequence[str] = ()) -> str:
    results, predictions = evidence.results, evidence.predictions
    data = [results.name] if results.name else []
    if results.fitting and results.target_name:
        data.append(f"target column {results.target_name}")
    if predictions is not None:
        data.append(_size(predictions))
        if evidence.by_dataset:
            data.append(counted(len(evidence.by_dataset), "data set"))
        elif not _are_items(predictions):
            data.append(_classes(predictions))
        if predictions.target.weights is not None:
            data.append("weighted")
        if predictions.grouped:
            data.append(counted(predictions.unit_count, "group"))
        if predictions.truth.positive is not None:
            data.append(f"positive class {predictions.truth.positive_label}")
    design = "; ".join(designs or _designs(evidence))
    return input_line([results.source.layout, *data], evidence.models, metrics or directed(evidence.metric), design)


def input_line(data: Sequence[str], models: Sequence[str], metrics: str, design: str) -> str:
    """What the input was taken to be, for the line above a verdict."""
    line = f"Input: {', '.join(data)}. Models: {some_names(models)}. Metric: {metrics}."
    return f"{line} Design: {design}." if design else line


def one_study(evidence: Evidence, metrics: str) -> Paragraph:
    """For a comparison or a gate."""
    predictions, models = evidence.predictions, len(evidence.models)
    text = f"We {'compared' if models > 1 else 'evaluated'} {counted(models, 'model')} by {metrics}"
    traits = evidence.metric.traits
    if predictions and predictions.target.positive is not None and (traits.about_positive or traits.share_of_pairs):
        text += f" (positive class {predictions.truth.positive_label})"
    sentences = [f"{text}{_data(evidence)}, using {_design(evidence)}."]
    if predictions and predictions.fitting:
        shared = "All models saw the same splits, and the" if models > 1 else "The"
        sentences.append(f"{shared} random seed was {predictions.fitting.seed}.")
    if isinstance(predictions, SeparateRuns):
        sentences += _row_keys(list(predictions.parts.values()), with_period=False)
    elif predictions is not None:
        sentences += _row_keys([predictions])
    return Paragraph([" ".join(sentences)])


def several_datasets(ranking: Ranking) -> Paragraph:
    collection, facts = ranking.collection, ranking.datasets
    rows = [each.per_row for each in collection.results.values() if each.per_row is not None]
    models = counted(len(ranking.order), "model")
    text = f"We compared {models} by {collection.metric.label} on {len(facts)} data sets"
    if facts["seeds"].notna().all():
        sentences = [f"{text}, using {seeds_of_ranking(ranking)} per model and data set."]
    elif collection.designs:
        sentences = [f"{text}, using {listing(collection.designs, last='or')}."]
    else:
        sentences = [f"{text}."]
    if ranking.spread.notna().to_numpy().any():
        sentences.append("A model's scores were averaged within each data set.")
    return Paragraph([" ".join([*sentences, *_row_keys(rows, with_period=False)])])


def seeds_of_ranking(ranking: Ranking) -> str:
    seeds = np.count_nonzero(~np.isnan(ranking.collection.runs), axis=1)
    return _seeds(seeds[seeds > 0].tolist())


def _are_items(predictions: Predictions | None) -> bool:
    if isinstance(predictions, SeparateRuns):
        return all(map(_are_items, predictions.parts.values()))
    return predictions is not None and not (len(predictions.target.classes) or predictions.target.sets)


def _classes(predictions: Predictions) -> str:
    target = predictions.target
    if target.sets is not None:
        return f"{counted(target.sets.known, 'label')} (multi-label)"
    return counted(len(target.classes), "class", "classes")


def _size(predictions: Predictions) -> str:
    return counted(len(predictions.target.codes), "item" if _are_items(predictions) else "row")


def _data(evidence: Evidence) -> str:
    predictions, name = evidence.predictions, evidence.results.name
    if predictions is None:
        return f" on {name}" if name else ""
    size = _size(predictions)
    if predictions.grouped:
        size += f" in {counted(predictions.unit_count, 'group')}"
    if evidence.by_dataset:
        return f" on {len(evidence.by_dataset)} data sets ({listing(evidence.by_dataset)}), with {size} in all"
    facts = []
    if predictions.fitting and predictions.fitting.features is not None:
        facts.append(counted(predictions.fitting.features, "feature"))
    if not _are_items(predictions):
        facts.append(_classes(predictions))
    if name:
        return f" on {name} ({', '.join([size, *facts])})"
    return f" on {size} with {listing(facts)}" if facts else f" on {size}"


def _designs(evidence: Evidence) -> list[str]:
    parts = evidence.results.parts.values() if isinstance(evidence.results, SeparateRuns) else [evidence.results]
    return list(dict.fromkeys(str(each.design) for each in parts))


def _design(evidence: Evidence) -> str:
    design, studies = evidence.design, list(evidence.by_dataset.values()) or [evidence]
    if len(designs := _designs(evidence)) > 1:
        return listing(designs, last="or")
    design = studies[0].design if isinstance(evidence.results, SeparateRuns) else design
    each = " in each" if evidence.by_dataset else ""
    if design.kind == "holdout":
        kind = "stratified random split" if design.stratified else "random split"
        splits = "one " + kind if design.repeats == 1 else counted(design.repeats, kind)
        whole = " of whole groups" if design.grouped else ""
        return f"{splits}{whole} with {design.test_size:.0%} held out for testing{each}"
    if design.kind == "test_set":
        return f"one test set{each}"
    if design.over_seeds:
        seeds = _seeds([len(values) for study in studies for values in study.values.values()])
        matched = ", matched across the models," if design.paired else ""
        return f"{seeds} per model{matched} and one test set{each}"
    if design.kind == "forward":
        return f"{design}{each}, each tested on rows later than those that it trained on"
    return f"{design}{each}, tested on the rows not drawn" if design.kind == "bootstrap" else f"{design}{each}"


def _seeds(counts: Sequence[int]) -> str:
    most = counted(max(counts), "training seed")
    return most if min(counts) == max(counts) else f"{min(counts)} to {most}"


def _row_keys(studies: Sequence[Predictions], with_period: bool = True) -> list[str]:
    """What the rows' times and weights were used for."""
    sentences = []
    rows = "items" if studies and _are_items(studies[0]) else "rows"
    if times := [each.keys.time for each in studies if each.keys.time is not None]:
        period = f", from {time_text(times[0].min())} to {time_text(times[0].max())}" if with_period else ""
        sentences.append(f"The {rows} were taken in time order{period}.")
    if any(each.target.weights is not None for each in studies):
        sentences.append(f"The {rows} were weighted, in the metric and in its intervals.")
    return sentences


# Findings stand with the verdict or in the notes.


def notes(result: Result) -> Iterator[Block]:
    if texts := [finding.text for finding in result.findings if not finding.in_verdict]:
        yield Heading("Notes")
        yield Items(texts)


def verdict_findings(result: Result) -> list[str]:
    return [finding.text for finding in result.findings if finding.in_verdict]


# What is needed to repeat a result.


def provenance(result: Comparison | Ranking | Decision | Plan) -> Iterator[Block]:
    if isinstance(result, Ranking):
        facts = [*_ranking_checklist(result), *_dataset_facts(result.collection.by_dataset, result.collection.source)]
    elif isinstance(result, Plan):
        facts = _files(result.source)
    else:
        evidence = main_evidence(result)
        run = evidence.predictions
        facts = _checklist(result) if isinstance(result, Comparison) else []
        facts += (
            _run_facts(run) if run and run.fitting else _dataset_facts(evidence.by_dataset, evidence.results.source)
        )
    yield Heading("Provenance", folded=True)
    yield Facts([*facts, _analysed_with()])


def _run_facts(run: Predictions) -> list[tuple[str, str]]:
    """The same whether or not the run has been through a file."""
    fitting = fitting_of(run)
    assert run.splits is not None
    return [
        ("Seed", str(fitting.seed)),
        ("Data fingerprint", fitting.data_fingerprint),
        ("Splits", f"{run.design}; fingerprint {run.splits.fingerprint}"),
        *((f"Model {model}", fitting.by_model[model].description) for model in run.models),
        *((f"Chosen by {model}", _chosen(own)) for model in run.models if (own := fitting.by_model[model].choices)),
        ("Fitted with", ", ".join(f"{library} {number}" for library, number in fitting.versions.items())),
    ]


def _chosen(choices: Sequence[Mapping[str, str]]) -> str:
    """For each parameter of a search, its most frequent values."""
    parts = []
    for name in dict.fromkeys(name for each in choices for name in each):
        counts = Counter(each[name] for each in choices if name in each).most_common()
        parts.append(f"{name} = {listing((f'{value} ({count}×)' for value, count in counts), 3)}")
    return f"Of {counted(len(choices), 'iteration')}: {'; '.join(parts)}"


def _checklist(comparison: Comparison) -> list[tuple[str, str]]:
    """The NeurIPS checklist's question on statistical significance, point by point."""
    if comparison.test is None:
        return [("Statistical significance reported", "No: resubstitution allows no test and no error bars.")]
    tests = f" and p-values from {comparison.method.title}" if len(comparison.pairs) else ""
    return [
        ("Statistical significance reported", f"Yes: {level(comparison.alpha)} confidence intervals{tests}."),
        ("Variability captured", f"{capital(comparison.scope.variability)}."),
        ("Error bars", "Confidence intervals for the mean, not standard deviations or standard errors."),
        ("Assumptions", comparison.scope.assumptions),
    ]


def _ranking_checklist(ranking: Ranking) -> list[tuple[str, str]]:
    return [
        ("Statistical significance reported", f"Yes: p-values from {ranking.method.title}, at α = {ranking.alpha:g}."),
        (
            "Variability captured",
            f"For the tests, the choice of data sets. For the intervals of the means, {ranking.interval_scope}.",
        ),
        (
            "Error bars",
            f"{level(ranking.alpha)} confidence intervals in brackets and bands, and standard deviations after ±. "
            "Bars in the diagram join models with no significant difference.",
        ),
        ("Assumptions", "Independent data sets; normality only for intervals."),
    ]


def _dataset_facts(by_dataset: Mapping[str, Evidence], source: Source) -> list[tuple[str, str]]:
    runs = {name: each.per_row for name, each in by_dataset.items() if each.results.fitting}
    if not runs:
        return _files(source)
    places: dict[tuple[str, str], list[str]] = {}
    for name, run in runs.items():
        for fact in [("Design", str(run.design)), *_run_facts(run)]:
            if fact[0] not in ("Data fingerprint", "Splits"):
                places.setdefault(fact, []).append(name)
    settings = [
        (key, value if len(names) == len(by_dataset) else f"{value} (on {listing(names, len(names))})")
        for (key, value), names in places.items()
    ]
    fingerprints = "; ".join(f"{name} {fitting_of(run).data_fingerprint}" for name, run in runs.items())
    return [*settings, ("Data fingerprints", fingerprints)]


def _files(source: Source) -> list[tuple[str, str]]:
    names = f": {listing((path.name for path in source.paths), 40)}" if source.paths else ""
    return [("Input", f"{capital(source.layout)}{names}")]


def _analysed_with() -> tuple[str, str]:
    libraries = {"evalstats": "evalstats-classifiers", "numpy": "numpy", "scipy": "scipy", "statsmodels": "statsmodels"}
    return "Analysed with", ", ".join(f"{name} {version(package)}" for name, package in libraries.items())
