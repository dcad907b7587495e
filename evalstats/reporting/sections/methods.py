"""The methods section: prose for a paper, written from what was done.

Its first paragraph says what was measured, and the others how it was tested.
"""

from collections.abc import Iterable, Iterator, Sequence

from evalstats.core import references as works
from evalstats.core.errors import listing
from evalstats.core.numbers import capital, level
from evalstats.core.references import Prose, Reference
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.compare.summary import joint_errors
from evalstats.inference.gate.decision import Decision
from evalstats.inference.methods.dataset_mean import DatasetMean
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import is_own, select
from evalstats.inference.methods.textbook import CorrectedT, PairedT
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Paragraph
from evalstats.reporting.labels import ranking_scale, rope_text
from evalstats.reporting.sections.study import one_study, several_datasets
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


def comparison_methods(comparison: Comparison, brief: bool = False) -> Iterator[Paragraph]:
    """`brief` is for a comparison of which the report shows only the verdict and the means."""
    yield one_study(comparison.evidence, comparison.evidence.metric.label)
    if comparison.test is None:
        return
    yield _paragraph(_tests(comparison, brief))
    if not brief:
        details = (
            [*_multiplicity(comparison), *_other_metrics(comparison)],
            [*_parts(comparison), *_calibration(comparison)],
        )
        yield from (_paragraph(prose) for prose in details if prose)
        if comparison.calibration is not None:
            bins = "Calibration curves use bins of equally many rows, with Wilson's intervals"
            yield Paragraph([bins, works.WILSON, "."], explains="calibration")


def decision_methods(decision: Decision) -> Iterator[Paragraph]:
    first, checks = decision.evidence[0], decision.checks
    yield one_study(first, listing(each.metric.label for each in decision.evidence))
    gains = decision.methods[: len(decision.overall)]
    prose = [*_gain_bounds(decision, gains), *_floor_bounds(decision)]
    prose += [
        f" A check passes if its one-sided {level(decision.alpha / decision.looks)} lower confidence bound is "
        "above the threshold, and fails if its one-sided upper bound is below it."
    ]
    if gains:
        prose += [" With a margin, this is a test of non-inferiority."]
    if decision.by:
        outcome = "blocks a pass" if decision.require_slices else "need not pass"
        prose += [f" Each value of {listing(decision.by)} was checked on its own rows; an inconclusive one {outcome}."]
    if (checks["slice"].isna() & ~decision.required).any():
        rare, added = ("label", "macro F1") if first.multi_label else ("class", "balanced accuracy")
        prose += [f" Since a {rare} is rare, {added} was checked too; it could fail the gate but need not pass."]
    if first.predictions is not None and first.predictions.keys.time is not None:
        prose += [
            " Only lower bounds allow for time: upper bounds are those of the default test without it, "
            "since a loss on the recorded rows is real whatever comes later."
        ]
    if len(checks) > 1:
        prose += [
            " Since any check can fail the gate, upper bounds divide α by the number of checks. One that need not pass "
            "still blocks a pass if it would fail with its rows taken as independent and the models as fixed."
        ]
    if decision.looks > 1:
        prose += [f" All bounds share α = {decision.alpha:g} equally among {decision.looks} looks at the test set."]
    if gains:
        tests = listing(dict.fromkeys(method.title for method in gains), last="or")
        prose += [f" The overall difference was also tested two-sided by {tests}, which does not affect the outcome."]
    yield _paragraph([*prose, f" {decision.scope.assumptions}"])


def _gain_bounds(decision: Decision, methods: Sequence[Method]) -> Prose:
    if decision.unchanged:
        return [" The models give the same continuous scores on every row, so every gain was taken to be exactly 0."]
    metrics: dict[tuple[str | Reference, ...], list[str]] = {}
    for method in methods:
        metrics.setdefault(tuple(method.bounds_description()), []).append(method.evidence.metric.label)
    prose: Prose = []
    for description, labels in metrics.items():
        prose += [f" Confidence bounds on the gain in {listing(labels)} come from ", *description, "."]
    prose += _own_terms(methods)
    if methods and decision.evidence[0].predictions is not None and decision.checks["labels"].isna().all():
        prose += [" Where the models seldom disagree, bounds are widened to exact binomial ones", works.CLOPPER, "."]
        if any(each.evidence.metric.traits.punishes_confidence for each in methods):
            prose += [" The lower bound in log loss allows for confident mistakes too rare to be among the test rows."]
    return prose


def _floor_bounds(decision: Decision) -> Prose:
    floors = set(decision.checks["metric"][decision.checks["floor"].notna()])
    prose: Prose = []
    for method in decision.methods:
        if (metric := method.evidence.metric).name in floors:
            prose += [f" For the required level of {metric.label}, the candidate's own interval "]
            prose += [*method.interval_description(), "."]
    if prose and decision.evidence[0].predictions is not None:
        prose += [" Its ends are widened to exact binomial bounds on the candidate's mistakes", works.CLOPPER, "."]
    return [*prose, " There the gain is over that level, and the threshold is 0."] if prose else []


def ranking_methods(ranking: Ranking) -> Iterator[Paragraph]:
    collection = ranking.collection
    yield several_datasets(ranking)
    prose: Prose = [
        "Models were ranked within each data set, where tied models share their mean rank, and compared by tests "
        "that take the data sets as the sample",
        works.DEMSAR,
        ".",
        *(_FRIEDMAN if len(ranking.order) > 2 and not collection.shares_rows else []),
        f" {_pairs_are(ranking)} tested, two-sided, with ",
        *ranking.method.description(),
        ".",
        *_adjustment(ranking, several=len(ranking.pairs) > 1 and not ranking.method.uses_critical_difference),
        f" {capital(ranking.method.title)} assumes {ranking.method.assumptions}.",
    ]
    if collection.shares_rows:
        prose += [
            " Since these data sets share rows, evalstats raised each p-value to that of a paired t-test over the "
            "data sets whose variance includes their covariance, with the shared rows as clusters."
        ]
    if ranking.rope is not None:
        prose += [
            " The Bayesian signed-rank test",
            works.BENAVOLI,
            f" used {SAMPLES:,} samples and a prior weight of {PRIOR} on no difference, and counted differences within "
            f"{rope_text(ranking.rope, ranking_scale(ranking))} as none. It gives the posterior probability that an "
            "outcome is the likeliest of the three on a new data set, not that it will occur there.",
        ]
        if collection.shares_rows:
            prose += [" In each sample, evalstats shifted all differences by a normal error with that covariance."]
    yield Paragraph(prose)
    if ranking.marks is not None:
        yield Paragraph(
            [
                f"The marks compare each model with {ranking.baseline} within one data set, two-sided and without "
                "adjustment. Their test is ",
                *_definitions(collection.methods.values()),
            ],
            explains="datasets",
        )
    yield Paragraph(_ranking_intervals(ranking))
    yield Paragraph(_run_by_run(ranking), explains="improvement")


def _ranking_intervals(ranking: Ranking) -> Prose:
    prose: Prose = [
        f"The {level(ranking.alpha)} confidence intervals of each model's mean, and of its rank by that mean",
        works.MOGSTAD,
        f", allow for {ranking.interval_scope}. ",
    ]
    if test := ranking.collection.mean_test:
        prose += ["A rank's interval comes from ", *test.description(), ".", *_own_terms([test])]
        prose += [" A mean's interval ", *test.interval_description(), "."]
    else:
        prose += ["A mean has a t interval, and a rank's interval comes from t-tests of the means."]
    return prose


def _run_by_run(ranking: Ranking) -> Prose:
    return [
        "The probability of improvement and the performance profile",
        works.AGARWAL,
        " have Wilson's intervals",
        works.WILSON,
        f" on an effective number of runs, which evalstats uses in place of a bootstrap. They allow for "
        f"{ranking.share_scope}. These intervals are pointwise, not simultaneous.",
    ]


def _tests(comparison: Comparison, brief: bool) -> Prose:
    method, default = comparison.method, comparison.default_method
    prose: Prose = []
    if len(comparison.pairs):
        prose += [f" {_pairs_are(comparison)} tested, two-sided, with ", *method.description(), "."]
        prose += [*_own_terms([method]), *_adjustment(comparison, several=len(comparison.pairs) > 1)]
        prose += _published(comparison, brief)
    if method is not default or not len(comparison.pairs):
        prose += [" The design's default test is ", *default.description(), ".", *_own_terms([default])]
    prose += [f" Error bars and brackets are {level(comparison.alpha)} confidence intervals."]
    if isinstance(method, PairedT) and method is not default:
        prose += [f" Each model's own interval for {method.evidence.metric.label} is Student's t interval of the mean."]
        if len(comparison.scorecard_metrics) > 1:
            prose += [" For other metrics, it ", *default.interval_description(), "."]
    else:
        prose += [" Each model's own interval ", *default.interval_description(), "."]
    if comparison.omnibus:
        prose += [" Whether any models differ was tested with Cochran's Q", works.COCHRAN, "."]
    if "point632" in comparison.summary:
        prose += [" The .632 and .632+ estimates", works.EFRON_632, " are given as points, without a test."]
    if comparison.rope is not None:
        prose += [" Posterior probabilities come from the same estimate under a flat prior"]
        if comparison.evidence.resampled and isinstance(method, CorrectedT):
            prose += [", as in the Bayesian correlated t-test", works.BENAVOLI]
        prose += [f", with differences within {rope_text(comparison.rope, scale_of(comparison))} counted as none."]
    return [*prose, f" {comparison.scope.assumptions}"]


def _published(comparison: Comparison, brief: bool) -> Prose:
    """A reviewer cannot look up a test of our own, so the one that they know stands beside it."""
    if not is_own(comparison.method):
        return []
    prose: Prose = [f" {capital(comparison.method.title)} is calibrated by simulation, and is not a published test."]
    if not brief and (published := comparison.published_method) is not None:
        each = published.plain
        within = next(iter(each.by_dataset.values())) if isinstance(each, DatasetMean) else each
        cited = [part for part in within.description() if isinstance(part, Reference)][:1]
        where = "" if within is each else " within each data set"
        prose += [
            f" For comparison, the table of pairs also gives the p-value of {within.title}",
            *cited,
            f"{where}, unadjusted.",
        ]
    return prose


def _multiplicity(comparison: Comparison) -> Prose:
    """For multiple comparisons, and for the selection of the best model."""
    prose: Prose = []
    if len(comparison.pairs) > 1:
        prose += [" A confidence interval holds for one pair. Simultaneous intervals hold for all pairs at once, by "]
        if joint_errors(comparison.method) is None:
            prose += ["Bonferroni's method"]
        else:
            prose += ["a normal approximation to the distribution of the largest t statistic", works.HOTHORN]
        prose += ["."]
        if comparison.baseline not in (None, comparison.order[0]):
            prose += [" For bold type, the best model's other pairs were tested too, by Bonferroni's method."]
    if len(comparison.pairs):
        prose += [
            " The best model's interval was adjusted for its selection by Zrnic and Fithian's zoom "
            "correction (arXiv:2411.18569)."
        ]
    return prose


def _own_terms(methods: Sequence[Method]) -> Prose:
    """What evalstats adds to a variance, which no cited work has."""
    evidence = [method.evidence for method in methods if method.adds_resolution]
    if not evidence:
        return []
    terms = ["the square of the most that one further row could move the metric (the resolution)"]
    if any(each.design.grouped for each in evidence):
        terms.append("an allowance for large groups where their sizes are very unequal")
    elif any(each.weighted for each in evidence):
        terms.append("an allowance for heavily weighted rows")
    return [
        f" To the variance, evalstats adds {'a term' if len(terms) == 1 else 'terms'} of its own: {listing(terms)}."
    ]


def _definitions(methods: Iterable[Method], said: Sequence[str | Reference] = ()) -> Prose:
    """Each distinct test, as the end of a sentence. One that was `said` already is only named."""
    distinct = list({method.title: method for method in methods}.values())
    if all(method.description()[0] in said for method in distinct):
        return [listing((method.title for method in distinct), last="or"), "."]
    prose: Prose = []
    for method in distinct:
        prose += [". On other data sets it is " if prose else "", *method.description()]
    return [*prose, ".", *_own_terms(distinct)]


def _parts(comparison: Comparison) -> Prose:
    prose: Prose = []
    adjusted = "p-values and intervals were adjusted for all {} and pairs by Bonferroni's method."
    if comparison.slices is not None:
        tests = listing(comparison.slices["method"].dropna().unique(), last="or")
        prose += [
            f" The models were also compared within each value of {listing(comparison.slices['by'].unique())}",
            f", by {tests}. There, {adjusted.format('slices')}" if tests else ", without a test.",
        ]
    if comparison.tasks is not None:
        tasks = [select(task) for task in comparison.evidence.by_dataset.values()]
        prose += [" The models were also compared within each data set, where the test is "]
        prose += _definitions(tasks, comparison.method.description())
        prose += [f" There, {adjusted.format('data sets')}"]
    codes = {finding.code for finding in comparison.findings}
    if "worse_class" in codes:
        prose += [" The leading pair's recall was compared class by class, by Bonferroni's method over the classes."]
    if codes & {"majority_rate", "other_metric"}:
        prose += [" The remarks on a rare class rest on each metric's default test, adjusted by Holm's method."]
    return prose


def _other_metrics(comparison: Comparison) -> Prose:
    if len(comparison.scorecard_metrics) < 2:
        return []
    return [" The scorecard's other metrics describe the models and carry no verdict."]


def _calibration(comparison: Comparison) -> Prose:
    if comparison.calibration is None:
        return []
    return [
        " The calibration slope and intercept come from logistic regressions of the outcome on the logit of the "
        "predicted probability",
        works.COX,
        ", with sandwich standard errors.",
    ]


def _paragraph(prose: Prose) -> Paragraph:
    """Of sentences that each start with a space."""
    return Paragraph([str(prose[0]).lstrip(), *prose[1:]])


def _pairs_are(result: Comparison | Ranking) -> str:
    if result.baseline is not None:
        return f"Each model's difference from {result.baseline} was"
    return "The difference was" if len(result.pairs) == 1 else "Pairwise differences were"


def _adjustment(result: Comparison | Ranking, several: bool) -> Prose:
    threshold = f" A difference is significant at α = {result.alpha:g}"
    if not several:
        return [f"{threshold}."]
    if result.correction == "none":
        return [f"{threshold}, with no adjustment for the number of pairs."]
    return [f"{threshold}, after adjusting the p-values by ", *_CORRECTIONS[result.correction], "."]
