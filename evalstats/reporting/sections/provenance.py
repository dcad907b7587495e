"""What is needed to repeat a result."""

from collections.abc import Iterator
from importlib.metadata import version

from evalstats.core.combining import fitting_of
from evalstats.core.errors import listing
from evalstats.core.numbers import capital, level
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.gate.decision import Decision
from evalstats.inference.plan.result import Plan
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Block, Facts, Heading
from evalstats.reporting.selection import main_evidence


def provenance(result: Comparison | Ranking | Decision | Plan) -> Iterator[Block]:
    if isinstance(result, Ranking):
        facts = [*_ranking_checklist(result), *_ranking_facts(result)]
    elif isinstance(result, Plan):
        facts = _files(result.source)
    else:
        evidence = main_evidence(result)
        run = evidence.predictions
        facts = _checklist(result) if isinstance(result, Comparison) else []
        facts += _run_facts(run) if run and run.fitting else _files(evidence.results.source)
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
        ("Fitted with", ", ".join(f"{library} {number}" for library, number in fitting.versions.items())),
    ]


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
            "Bars in the diagram join models that the test does not tell apart.",
        ),
        ("Assumptions", "Independent data sets; no normality."),
    ]


def _ranking_facts(ranking: Ranking) -> list[tuple[str, str]]:
    runs = {name: each.per_row for name, each in ranking.collection.results.items() if each.per_row and each.fitting}
    if not runs:
        return _files(ranking.collection.source)
    places: dict[tuple[str, str], list[str]] = {}
    for name in ranking.scores.index:
        for fact in [("Design", str(runs[name].design)), *_run_facts(runs[name])]:
            if fact[0] not in ("Data fingerprint", "Splits"):
                places.setdefault(fact, []).append(name)
    settings = [
        (key, value if len(names) == len(ranking.scores) else f"{value} (on {listing(names, len(names))})")
        for (key, value), names in places.items()
    ]
    fingerprints = "; ".join(f"{name} {fitting_of(runs[name]).data_fingerprint}" for name in ranking.scores.index)
    return [*settings, ("Data fingerprints", fingerprints)]


def _files(source: Source) -> list[tuple[str, str]]:
    names = f": {listing((path.name for path in source.paths), 40)}" if source.paths else ""
    return [("Input", f"{capital(source.layout)}{names}")]


def _analysed_with() -> tuple[str, str]:
    libraries = {"evalstats": "evalstats-classifiers", "numpy": "numpy", "scipy": "scipy", "statsmodels": "statsmodels"}
    return "Analysed with", ", ".join(f"{name} {version(package)}" for name, package in libraries.items())
