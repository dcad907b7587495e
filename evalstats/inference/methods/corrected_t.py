"""The corrected resampled t-test, for a score per split."""

from collections.abc import Iterator
from typing import ClassVar

from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference import scopes
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope
from evalstats.stats import t_tests
from evalstats.stats.estimate import StudentT

NADEAU = Reference(
    "nadeau2003", ("Nadeau, C.", "Bengio, Y."), 2003,
    "Inference for the generalization error",
    "Machine Learning", 52, "3", "239–281")  # fmt: skip
# The worst share of misses by a 95% corrected t interval for k-fold in the calibration study; a test keeps it current.
WORST_MISS = 0.58


class CorrectedT(Method):
    name = "corrected_t"
    title = "the corrected resampled t-test"
    textbook_column: ClassVar[str | None] = "p_corrected_t"
    adds_resolution = False
    risk = "It can be too sure for unstable learners, even about models trained on these rows."

    def fits(self) -> bool:
        return self.evidence.resampled

    def scope(self) -> Scope:
        return scopes.these_rows(self.evidence)

    def difference(self, a: str, b: str | None) -> StudentT:
        first, second = self.evidence.series(a, b)
        ratio = 1 / (len(first) - 1) if self.evidence.pooled else self.evidence.results.test_train_ratio
        assert ratio is not None
        return t_tests.corrected_t(first, second, ratio)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(self.difference(model, None), alpha)

    def description(self) -> Prose:
        return [self.title, NADEAU, ", which allows for overlapping training sets"]

    def interval_description(self) -> Prose:
        return ["is the corrected t interval, cut to the metric's range"]

    def design_findings(self) -> Iterator[Finding]:
        yield Finding(
            "scores_only",
            "Scores alone hide how much a result hangs on particular rows: in our calibration study, a 95% corrected "
            "t interval from k-fold missed the true difference between the learning methods in up to "
            f"{WORST_MISS:.0%} of samples, for unstable learners. "
            "Fitting the models with evaluate (evalstats run) measures that, and misses far less often.",
            {"worst_miss": WORST_MISS},
            in_verdict=True,
        )


METHOD = CorrectedT
