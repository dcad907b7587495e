"""Welch's t-test, for a score per training seed on one test set."""

from collections.abc import Iterator

from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference import scopes
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope
from evalstats.stats import t_tests
from evalstats.stats.estimate import StudentT

WELCH = Reference(
    "welch1947", ("Welch, B. L.",), 1947,
    "The generalization of ‘Student’s’ problem when several different population variances are involved",
    "Biometrika", 34, "1/2", "28–35")  # fmt: skip


class WelchT(Method):
    name = "welch_t"
    title = "Welch's t-test"
    adds_resolution = False
    risk = "It counts the luck of the seeds and not that of the test rows, so it speaks of this test set only."

    def fits(self) -> bool:
        evidence = self.evidence
        return evidence.design.over_seeds and not evidence.tasks and min(map(len, evidence.values.values())) > 1

    def scope(self) -> Scope:
        return scopes.retraining_on_this_test_set()

    def difference(self, a: str, b: str) -> StudentT:
        return t_tests.welch_t(self.evidence.values[a], self.evidence.values[b])

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        return self.clipped(t_tests.paired_t(*self.evidence.series(model, None)), alpha)

    def description(self) -> Prose:
        return [self.title, WELCH]

    def interval_description(self) -> Prose:
        return ["is Student's t interval over the seeds"]

    def design_findings(self) -> Iterator[Finding]:
        yield Finding(
            "seeds_only", "Seeds vary the training and not the test rows, so the claim holds for this test set only."
        )


METHOD = WelchT
