"""The textbook paired t-test. It is the default only for seeds that the models share."""

from evalstats.core.references import Prose
from evalstats.inference import scopes
from evalstats.inference.methods.welch_t import WelchT
from evalstats.inference.scopes import Scope
from evalstats.stats import t_tests
from evalstats.stats.estimate import StudentT


class PairedT(WelchT):
    name = "paired_t"
    title = "the paired t-test"
    textbook_column = "p_paired_t"
    risk = "It takes overlapping iterations to be independent, and finds differences that are not there."

    def fits(self) -> bool:
        return self.evidence.resampled or (super().fits() and self.evidence.design.paired)

    def scope(self) -> Scope:
        return scopes.no_claim(self.title) if self.evidence.resampled else super().scope()

    def remedy(self) -> str:
        if self.evidence.design.over_seeds and self.evidence.predictions is None:
            return "If each seed is shared by the models, say so with paired_seeds=True (--paired-seeds)."
        return ""

    def difference(self, a: str, b: str) -> StudentT:
        return t_tests.paired_t(*self.evidence.series(a, b))

    def description(self) -> Prose:
        return [self.title]


METHOD = PairedT
