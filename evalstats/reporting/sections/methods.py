"""The methods section: prose for a paper, written from what was done."""

from collections.abc import Iterator

from evalstats.core.design import Design
from evalstats.core.errors import counted
from evalstats.core.resampling import RESAMPLES, SEED
from evalstats.core.run import Run
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods import choose_test
from evalstats.inference.ranking import Ranking
from evalstats.reporting import references as works
from evalstats.reporting.document import Paragraph
from evalstats.reporting.numbers import level
from evalstats.reporting.references import Reference
from evalstats.reporting.sections.verdict import rope_text
from evalstats.reporting.selection import ranking_scale, scale_of
from evalstats.stats.bayesian_signed_rank import PRIOR, SAMPLES

Prose = list[str | Reference]

TEST_NAMES = {
    "guarded_t": "the guarded t-test",
    "corrected_t": "the corrected resampled t-test",
    "paired_t": "the paired t-test",
    "welch_t": "Welch's t-test",
    "5x2cv_t": "the 5×2cv t-test",
    "5x2cv_f": "the combined 5×2cv F-test",
    "mcnemar": "McNemar's exact test",
    "delong": "DeLong's test",
    "paired_bootstrap": "the paired bootstrap",
    "wilcoxon": "Wilcoxon's signed-rank test",
    "nemenyi": "Nemenyi's test",
    "sign": "the sign test",
}
_AFTER_THE_NAME: dict[str, Prose] = {
    "guarded_t": [
        " of evalstats. It takes the larger p-value and the wider interval of two tests: "
        "the corrected resampled t-test",
        works.NADEAU,
        ", and a t-test whose variance comes from a jackknife over the test rows, with an allowance for training "
        "that was calibrated by simulation",
    ],
    "corrected_t": [works.NADEAU, ", which allows for overlapping training sets"],
    "welch_t": [works.WELCH],
    "5x2cv_t": [works.DIETTERICH],
    "5x2cv_f": [works.ALPAYDIN],
    "mcnemar": [works.MCNEMAR, ", with Tango's score interval", works.TANGO],
    "delong": [works.DELONG],
    "paired_bootstrap": [works.EFRON_BOOTSTRAP],
    "wilcoxon": [works.WILCOXON, ", dropping zero differences"],
    "nemenyi": [works.DEMSAR, ", which allows for the number of pairs"],
    "sign": [", dropping ties"],
}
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
_OWN_INTERVALS: dict[str | None, Prose] = {
    "guarded_t": ["rests on the row-level variance too, and stays within the metric's range"],
    "corrected_t": ["is the corrected t interval, cut to the metric's range"],
    "mcnemar": ["is Wilson's", works.WILSON],
    "delong": ["rests on DeLong's variance"],
    "paired_bootstrap": ["rests on the same resamples, and stays within the metric's range"],
}


def comparison_methods(comparison: Comparison) -> Iterator[Paragraph]:
    evidence = comparison.evidence
    prose = _what_was_measured(evidence, evidence.metric.label)
    if comparison.test and len(comparison.pairs):
        prose += [f" {_pairs_are(comparison)} tested, two-sided, with ", *_test(evidence, comparison.test), "."]
        prose += _adjustment(comparison)
    if comparison.test:
        own = _OWN_INTERVALS.get(choose_test(evidence), ["is Student's t interval over the seeds"])
        prose += [f" Error bars are {level(comparison.alpha)} confidence intervals, not adjusted for multiplicity."]
        prose += [" Each model's own interval ", *own, "."]
    if comparison.omnibus:
        prose += [" Whether any models differ was tested with Cochran's Q", works.COCHRAN, "."]
    if "point632" in comparison.summary:
        prose += [" The .632 and .632+ estimates", works.EFRON_632, " are given as points, without a test."]
    if comparison.rope is not None:
        prose += [" Posterior probabilities come from the same estimate under a flat prior"]
        if evidence.test_train_ratio:
            prose += [", as in the Bayesian correlated t-test", works.BENAVOLI]
        prose += [f", with differences within {rope_text(comparison.rope, scale_of(comparison))} counted as none."]
    yield Paragraph([*prose, f" {assumptions(evidence)}" if comparison.test else ""])


def decision_methods(decision: Decision) -> Iterator[Paragraph]:
    first = decision.evidence[0]
    prose = _what_was_measured(first, " and ".join(each.metric.label for each in decision.evidence))
    for evidence in decision.evidence:
        test = str(choose_test(evidence))
        method: Prose = ["Tango's score interval", works.TANGO] if test == "mcnemar" else _test(evidence, test)
        prose += [f" Bounds on the gain in {evidence.metric.label} come from ", *method, "."]
    if first.trial is not None:
        prose += [" Where the models seldom disagree, they are widened to exact binomial bounds", works.CLOPPER, "."]
    if first.trial is not None and any(each.metric.name == "log_loss" for each in decision.evidence):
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
    yield Paragraph([*prose, f" {assumptions(first)}"])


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
        f" {_pairs_are(ranking)} tested, two-sided, with {TEST_NAMES[ranking.test]}",
        *_AFTER_THE_NAME[ranking.test],
        ".",
        *_adjustment(ranking),
    ]
    if ranking.rope is not None:
        prose += [
            " Posterior probabilities come from the Bayesian signed-rank test",
            works.BENAVOLI,
            f", with {SAMPLES:,} samples, a prior weight of {PRIOR} on no difference, and differences within "
            f"{rope_text(ranking.rope, ranking_scale(ranking))} counted as none.",
        ]
    comparable = ", and that differences in score are comparable across them" * (ranking.test == "wilcoxon")
    yield Paragraph([*prose, f" The tests assume that the data sets are independent{comparable}."])


def assumptions(evidence: Evidence) -> str:
    if evidence.holding == "seeds":
        return "The intervals assume independent, roughly normal scores over seeds; the test set is fixed."
    units = "groups" if evidence.design.grouped else "rows"
    fixed = "; the fitted models are fixed" * (evidence.holding == "test_set")
    return f"The intervals assume that the {units} are drawn independently from one population{fixed}."


def _what_was_measured(evidence: Evidence, metrics: str) -> Prose:
    results, trial = evidence.results, evidence.trial
    models = len(evidence.models)
    text = f"We {'compared' if models > 1 else 'evaluated'} {counted(models, 'classifier')} by {metrics}"
    if trial is not None and trial.target.positive is not None and evidence.metric.kind in ("positive", "auc"):
        text += f" (positive class {trial.target.positive_label})"
    text += f" on {results.name}" if results.name else ""
    if isinstance(results, Run):
        features = "" if results.features is None else f"{counted(results.features, 'feature')}, "
        text += f" ({counted(results.splits.rows, 'row')}, {features}{len(results.target.classes)} classes)"
    text += f", using {_design(evidence, evidence.design)}"
    text += f", with random seed {results.seed}." if isinstance(results, Run) else "."
    return [text + " All models saw the same splits." * (isinstance(results, Run) and models > 1)]


def _design(evidence: Evidence, design: Design) -> str:
    if design.kind == "holdout":
        kind = f"{'stratified ' * design.stratified}random split"
        splits = "one " + kind if design.repeats == 1 else counted(design.repeats, kind)
        return f"{splits}{' of whole groups' * design.grouped} with {design.test_size:.0%} held out for testing"
    if design.kind == "test_set":
        groups = f" in {evidence.trial.unit_count:,} groups" if design.grouped and evidence.trial else ""
        return f"one test set of {counted(evidence.rows or 0, 'row')}{groups}"
    if design.kind == "seeds":
        sizes = sorted({len(values) for values in evidence.values.values()})
        return f"{' to '.join(map(str, dict.fromkeys([sizes[0], sizes[-1]])))} {design}"
    return f"{design}, tested on the rows not drawn" if design.kind == "bootstrap" else str(design)


def _test(evidence: Evidence, test: str) -> Prose:
    prose = [TEST_NAMES[test], *_AFTER_THE_NAME.get(test, [])]
    if test == "paired_bootstrap":
        units = "groups" if evidence.design.grouped else "rows"
        if next(iter(evidence.measured.values())).resamples is None:
            return [*prose, f" of {units} in its large-sample form, a t interval with the jackknife's standard error"]
        return [
            *prose,
            f", as a t interval with the standard error of {RESAMPLES:,} resamples of {units} (seed {SEED})",
        ]
    return prose


def _pairs_are(result: Comparison | Ranking) -> str:
    if result.baseline is not None:
        return f"Each model's difference from {result.baseline} was"
    return "The difference was" if len(result.pairs) == 1 else "Pairwise differences were"


def _adjustment(result: Comparison | Ranking) -> Prose:
    threshold = f" A difference counts as shown at α = {result.alpha:g}"
    if len(result.pairs) == 1 or result.test == "nemenyi":
        return [f"{threshold}."]
    if result.correction == "none":
        return [f"{threshold}, with no adjustment for the number of pairs."]
    return [f"{threshold}, after adjusting the p-values by ", *_CORRECTIONS[result.correction], "."]
