"""What every tool's reader yields: a tidy table, and the role of each column that has one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.reading.tables.table import Table

Roles: TypeAlias = Mapping[str, str]  # the header of the column that has each role

_READERS = {
    "scores": "read_scores (leave out --truth and --items)",
    "predictions": "read_predictions (leave out --items)",
    "items": "read_items (--items)",
}


@dataclass(frozen=True, eq=False)
class Export:
    """A known tool's results, with a row per model and split, and per id where they hold predictions or items.

    Columns without a role are neither models nor keys. They stay in the table, so that the user can name them.
    """

    tool: str
    holds: Literal["scores", "predictions", "items"]
    table: Table
    columns: Roles
    probabilities: Mapping[str, str] = field(default_factory=dict)  # the header for each class
    metrics: Mapping[str, str] = field(default_factory=dict)  # the header for each metric
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)  # for metrics that the tool defines
    default_metric: str | None = None
    model: str | None = None  # the tool's name for the one model of a table without a model column
    design: Design | None = None
    positive: str | None = None  # the class that the tool takes for the positive one
    searched: bool = False  # the models are the candidates of a tuning run
    findings: tuple[Finding, ...] = ()
    as_scores: "Export | None" = None  # the scores of these predictions, where the tool's users compare those

    def direction(self, metric: str) -> bool | None:
        """Whether higher is better, for a metric that the tool defines."""
        return {name.casefold(): higher for name, higher in self.higher_is_better.items()}.get(metric.casefold())

    def wrong_reader(self) -> EvalstatsError:
        return EvalstatsError(
            f"{self.table.name} holds {self.holds} from {self.tool}. Read it with {_READERS[self.holds]}."
        )
