"""The methods section: prose for a paper, written from what was done."""

from collections.abc import Iterator

from evalstats.core import references as works
from evalstats.core.design import Design
from evalstats.core.errors import counted
from evalstats.core.numbers import level
from evalstats.core.references import Prose
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.evidence import Evidence
from evalstats.inference.headline import scale_of
from evalstats.inference.ranking import Ranking
from evalstats.reporting.document import Paragraph
from evalstats.reporting.sections.verdict import rope_text
from evalstats.reporting.selection import ranking_scale
from evalstats.stats.bayesian_signed_rank import PRIOR, SAMPLES

_CORRECTIONS: dict[str, Prose] = {
    "holm": ["Holm's method", works.HOLM],
    "shaffer": ["Shaffer's static method", works.SHAFFER],
    "hochberg": ["Hochberg's method", works.HOCHBERG],
    "bonferroni": ["Bonferroni's method"],
    "benjamini_hochberg": [
        "the Benjamini–Hochberg method",
        works.BENJAMINI,
        ", which controls the false discovery rate",
    ],
}
_FRIEDMAN: Prose = [
    " Whether any models differ was tested with Friedman's tie-corrected statistic",
    works.FRIEDMAN,
    " and its F approximation",
    works.IMAN,
    ".",
]


def comparison_methods(comparison: Comparison) -> Iterator[Paragraph]:
    evidence = comparison.evidence
    prose = _what_was_measured(evidence, evidence.metric.label)
    if comparison.test and len(comparison.pairs):
        prose += [f" {_pairs_are(comparison)} tested, two-sided, with ", *comparison.method.description(), "."]
        prose += _adjustment(comparison, several=len(comparison.pairs) > 1)
    if comparison.test:
        own = comparison.default_method.interval_description()
        prose += [f" Error bars are {level(comparison.alpha)} confidence intervals, not adjusted for multiplicity."]
        prose += [" Each model's own interval ", *own, "."]
    if comparison.omnibus:
        prose += [" Whether any models differ was tested with Cochran's Q", works.COCHRAN, "."]
    if "point632" in comparison.summary:
        prose += [" The .632 and .632+ estimates", works.EFRON_632, " are given as points, without a test."]
    if comparison.rope is not None:
        prose += [" Posterior probabilities come from the same estimate under a flat prior"]
        if evidence.resampled:
            prose += [", as in the Bayesian correlated t-test", works.BENAVOLI]
        prose += [f", with differences within {rope_text(comparison.rope, scale_of(comparison))} counted as none."]
    yield Paragraph([*prose, f" {comparison.scope.assumptions}" if comparison.test else ""])


def decision_methods(decision: Decision) -> Iterator[Paragraph]:
    first = decision.evidence[0]
    prose = _what_was_measured(first, " and ".join(each.metric.label for each in decision.evidence))
    for method in decision.methods:
        prose += [
            f" Bounds on the gain in {method.evidence.metric.label} come from ",
            *method.bounds_description(),
            ".",
        ]
    if first.predictions is not None:
        prose += [" Where the models seldom disagree, they are widened to exact binomial bounds", works.CLOPPER, "."]
    if first.predictions is not None and any(each.metric.traits.punishes_confidence for each in decision.evidence):
        prose += [" The lower bound in log loss allows for confident mistakes too rare to be among the test rows."]
    checks = len(decision.checks)
    prose += [
        f" A check passes if its one-sided {level(decision.alpha / decision.looks)} lower bound is above the "
        "threshold, and fails if its upper bound is below it"
        + ("; since any check can fail the gate, upper bounds divide α by the number of checks." if checks > 1 else ".")
    ]
    if decision.looks > 1:
        prose += [f" Both bounds share α = {decision.alpha:g} equally among {decision.looks} looks at the test set."]
    if (decision.checks["slice"].isna() & ~decision.required).any():
        prose += [
            " Since a class is rare, balanced accuracy was checked too; it could fail the gate but need not pass."
        ]
    yield Paragraph([*prose, f" {decision.scope.assumptions}"])


def ranking_methods(ranking: Ranking) -> Iterator[Paragraph]:
    collection = ranking.collection
    designs = f" Scores come from {' or '.join(collection.designs)}," if collection.designs else ""
    averaged = " and were averaged within each data set." if designs else ""
    prose: Prose = [
        f"We compared {len(ranking.summary)} classifiers by {collection.metric.label} "
        f"on {len(ranking.scores)} data sets, with rank-based tests",
        works.DEMSAR,
        f".{designs}{averaged or ' Where a data set has several scores, they were averaged.'} "
        "Models were ranked within each data set, and tied models share their mean rank.",
        *(_FRIEDMAN if len(ranking.order) > 2 else []),
        f" {_pairs_are(ranking)} tested, two-sided, with ",
        *ranking.method.description(),
        ".",
        *_adjustment(ranking, several=len(ranking.pairs) > 1 and not ranking.method.uses_critical_difference),
    ]
    if ranking.rope is not None:
        prose += [
            " Posterior probabilities come from the Bayesian signed-rank test",
            works.BENAVOLI,
            f", with {SAMPLES:,} samples, a prior weight of {PRIOR} on no difference, and differences within "
            f"{rope_text(ranking.rope, ranking_scale(ranking))} counted as none.",
        ]
    yield Paragraph([*prose, f" The tests assume {ranking.method.assumptions}."])


def _what_was_measured(evidence: Evidence, metrics: str) -> Prose:
    results, predictions = evidence.results, evidence.predictions
    models = len(evidence.models)
    text = f"We {'compared' if models > 1 else 'evaluated'} {counted(models, 'classifier')} by {metrics}"
    traits = evidence.metric.traits
    if predictions and predictions.target.positive is not None and (traits.about_positive or traits.share_of_pairs):
        text += f" (positive class {predictions.truth.positive_label})"
    text += f" on {results.name}" if results.name else ""
    if not (predictions and predictions.fitting):
        return [f"{text}, using {_design(evidence, evidence.design)}."]
    fitting, target = predictions.fitting, predictions.target
    features = "" if fitting.features is None else f"{counted(fitting.features, 'feature')}, "
    text += f" ({counted(len(target.codes), 'row')}, {features}{len(target.classes)} classes)"
    text += f", using {_design(evidence, evidence.design)}, with random seed {fitting.seed}."
    return [f"{text} All models saw the same splits." if models > 1 else text]


def _design(evidence: Evidence, design: Design) -> str:
    if design.kind == "holdout":
        kind = "stratified random split" if design.stratified else "random split"
        splits = "one " + kind if design.repeats == 1 else counted(design.repeats, kind)
        whole = " of whole groups" if design.grouped else ""
        return f"{splits}{whole} with {design.test_size:.0%} held out for testing"
    if design.kind == "test_set":
        groups = f" in {evidence.predictions.unit_count:,} groups" if design.grouped and evidence.predictions else ""
        return f"one test set of {counted(evidence.rows or 0, 'row')}{groups}"
    if design.kind == "seeds":
        sizes = sorted({len(values) for values in evidence.values.values()})
        return f"{' to '.join(map(str, dict.fromkeys([sizes[0], sizes[-1]])))} {design}"
    return f"{design}, tested on the rows not drawn" if design.kind == "bootstrap" else str(design)


def _pairs_are(result: Comparison | Ranking) -> str:
    if result.baseline is not None:
        return f"Each model's difference from {result.baseline} was"
    return "The difference was" if len(result.pairs) == 1 else "Pairwise differences were"


def _adjustment(result: Comparison | Ranking, several: bool) -> Prose:
    threshold = f" A difference counts as shown at α = {result.alpha:g}"
    if not several:
        return [f"{threshold}."]
    if result.correction == "none":
        return [f"{threshold}, with no adjustment for the number of pairs."]
    return [f"{threshold}, after adjusting the p-values by ", *_CORRECTIONS[result.correction], "."]
