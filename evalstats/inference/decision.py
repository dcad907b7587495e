"""The result of `gate`."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evalstats.inference.evidence import Evidence
from evalstats.inference.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Result):
    """Whether a candidate may replace a baseline. Only a pass is true, so `assert decision` works."""

    checks: pd.DataFrame
    candidate: str
    baseline: str
    alpha: float
    by: tuple[str, ...]
    require_slices: bool
    notes: tuple[str, ...]
    evidence: tuple[Evidence, ...]  # for each metric, on all rows
    looks: int = 1

    @property
    def required(self) -> pd.Series:
        """For each check, whether it must pass. The others can only fail the gate."""
        asked_for = self.checks["metric"].isin([each.metric.name for each in self.evidence])
        return asked_for.where(self.checks["slice"].isna(), self.require_slices)

    @property
    def status(self) -> str:
        if (self.checks["status"] == "fail").any():
            return "fail"
        return "pass" if (self.checks["status"][self.required] == "pass").all() else "inconclusive"

    @property
    def worst_first(self) -> pd.DataFrame:
        """Failures, then undecided checks, then passes; all rows before slices; then by shortfall."""
        checks = self.checks
        keys = pd.DataFrame(
            {
                "status": checks["status"].map({"fail": 0, "inconclusive": 1, "pass": 2}),
                "slice": checks["slice"].notna(),
                "room": checks["gain"] - checks["threshold"],
            }
        )
        return checks.loc[keys.sort_values(list(keys), kind="stable").index]

    def __bool__(self) -> bool:
        return self.status == "pass"

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.evidence[0].results.source.paths

    def _contents(self) -> dict[str, object]:
        understood = self.evidence[0].understood()
        understood["higher_is_better"] = {each.metric.name: each.metric.higher_is_better for each in self.evidence}
        keys = ("status", "candidate", "baseline", "alpha", "looks", "by", "require_slices", "checks")
        return {"input": understood, **{key: getattr(self, key) for key in keys}}
