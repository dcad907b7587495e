"""What the tests of fitted models on one test set share."""

from collections.abc import Iterator

from evalstats.core.findings import Finding
from evalstats.inference import scopes
from evalstats.inference.methods.method import Method
from evalstats.inference.scopes import Scope


class OneTestSet(Method):
    @property
    def has_plain_rows(self) -> bool:
        """Whether the textbook tests apply: a built-in metric on one test set of independent, equal rows."""
        evidence = self.evidence
        return (
            evidence.one_test_set and evidence.metric.built_in and not (evidence.per_row.grouped or evidence.weighted)
        )

    def scope(self) -> Scope:
        return scopes.fitted_models(self.evidence)

    def design_findings(self) -> Iterator[Finding]:
        if self.evidence.results.fitting:
            yield Finding(
                "one_split",
                "One split cannot show how much the result hangs on its training rows. "
                "To compare the learning methods, use several iterations, as the default strategy does.",
            )
