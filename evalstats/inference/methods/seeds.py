"""The crossed t-test, for predictions from several training seeds on one test set."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from math import isnan, nan

import numpy as np
import pandas as pd

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.references import Prose, Reference
from evalstats.inference.methods.method import UNSEEN_FAILURE, Method, Pairs, Scope, independence
from evalstats.inference.methods.one_test_set import row_estimate
from evalstats.inference.methods.time_series import (
    RECORDED_PERIOD,
    TIME_ASSUMPTION,
    TimeSeries,
    trend_findings,
)
from evalstats.measuring.jackknife import jackknife
from evalstats.stats.proportions import fitted_within_range
from evalstats.stats.seeds import CrossedEstimate, SeedSpread, crossed_t, pool_influences

SATTERTHWAITE = Reference(
    "satterthwaite1946", ("Satterthwaite, F. E.",), 1946,
    "An approximate distribution of estimates of variance components",
    "Biometrics Bulletin", 2, "6", "110–114")  # fmt: skip


class CrossedT(Method):
    name = "crossed_t"
    title = "the crossed t-test"

    def scope(self) -> Scope:
        if self._series:
            return Scope(
                "retraining",
                f"This applies to retraining with new seeds on the same training data. {UNSEEN_FAILURE} "
                + RECORDED_PERIOD,
                "the training seed, drift over time and the sampling of the rows",
                f"{TIME_ASSUMPTION}, and that the seeds' scores are independent and roughly normal.",
            )
        return Scope(
            "retraining",
            "This applies to retraining with new seeds on the same training data, and testing on new rows like these. "
            + UNSEEN_FAILURE,
            "the training seed and the sampling of the test set",
            f"{independence(self.evidence)}, and that the seeds' scores are independent and roughly normal.",
        )

    def difference(self, a: str, b: str | None) -> CrossedEstimate:
        rows = row_estimate(self.evidence, a, b)
        if self._series:
            rows = self._series.widened(rows, a, b)
        spreads: dict[Hashable, SeedSpread] = {
            model: self._spreads[model] for model in (a, b) if model in self._spreads
        }
        if b is not None and self.evidence.design.paired:
            spreads = {(a, b): self._paired_spread(a, b)}
        elif a in self._trained_once or b in self._trained_once:
            spreads = {model: spread.with_single_seed_rival() for model, spread in spreads.items()}
        return crossed_t(rows, spreads)

    def interval(self, model: str, alpha: float) -> tuple[float, float]:
        estimate = self.difference(model, None)
        if isnan(estimate.standard_error):
            return nan, nan
        return fitted_within_range(estimate, alpha, *self.evidence.metric.bounds)

    def influences(self, model: str) -> None:
        """The rows do not say how the pairs covary through their seeds."""

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        return {"seed_share": np.array([self.difference(a, b).seed_share for a, b in pairs])} if pairs else {}

    def description(self) -> Prose:
        seeds = sorted({len(each) for each in self.evidence.values.values()})
        over = "the differences under each seed" if self.evidence.design.paired else "each model's seeds"
        prose: Prose = [
            f"{self.title} of evalstats, on {listing(seeds, last='or')} seeds per model. Its variance is the "
            f"jackknife's over test {self.evidence.design.units} plus that over {over}, less the "
            "interaction that both count. Its degrees of freedom are Satterthwaite's",
            SATTERTHWAITE,
            ", lowered for few seeds by a constant that was calibrated by simulation",
        ]
        return [*prose, ". ", *self._series.description()] if self._series else prose

    def design_findings(self) -> Iterator[Finding]:
        single = [model for model in self.evidence.models if model not in self._spreads]
        if once := self._trained_once:
            yield Finding(
                "one_seed",
                f"There is one seed for {listing(once)}. Against a model with several, its variance between seeds is "
                "assumed to equal theirs; otherwise that variance is left out.",
                {"models": once},
                level="assumption",
            )
        if fixed := [model for model in single if model not in once]:
            yield Finding(
                "no_seeds",
                f"There are no seeds for {listing(fixed)}, so those predictions are taken as fixed.",
                {"models": fixed},
                level="assumption",
            )

    def findings(self, pairs: pd.DataFrame) -> Iterator[Finding]:
        if self._series:
            yield from trend_findings(self._series, pairs)
        yield from seed_share_findings(pairs, self.evidence.design.units)

    @cached_property
    def _spreads(self) -> dict[str, SeedSpread]:
        """Of the models that have several seeds."""
        spreads = {}
        for model, values in self.evidence.values.items():
            if len(values) > 1:
                scatter = self.evidence.measured[model].scatter
                interaction = float(scatter @ scatter) / len(values)
                spreads[model] = SeedSpread.of(self.evidence.per_row.keys.seed[model], values, interaction)
        return spreads

    def _paired_spread(self, a: str, b: str) -> SeedSpread:
        """Of the difference under each seed. The models have the same seeds, in the same order."""
        values, influences = self.evidence.values, self._seed_influences
        interaction = pool_influences(np.subtract(*each) for each in zip(influences[a], influences[b], strict=True))[1]
        return SeedSpread.of(self.evidence.per_row.keys.seed[a], values[a] - values[b], interaction)

    @cached_property
    def _seed_influences(self) -> dict[str, list[FloatArray]]:
        evidence = self.evidence
        return {
            model: [
                jackknife(seed, evidence.metric, model, values[[number]]).influence
                for number, seed in enumerate(evidence.per_row.each_seed(model))
            ]
            for model, values in evidence.values.items()
        }

    @cached_property
    def _trained_once(self) -> list[str]:
        """The models with one named seed. One that has no seeds at all has an empty name in their place."""
        seeds = self.evidence.per_row.keys.seed
        return [model for model in self.evidence.models if len(seeds[model]) == 1 and seeds[model][0]]

    @cached_property
    def _series(self) -> TimeSeries | None:
        return TimeSeries(self.evidence) if self.evidence.has_times else None


def seed_share_findings(pairs: pd.DataFrame, units: str) -> Iterator[Finding]:
    shares = pairs["seed_share"].dropna() if "seed_share" in pairs else pd.Series(dtype=float)
    if shares.empty:
        return
    share = float(shares.median())
    where = " in the median pair" if len(shares) > 1 else ""
    yield Finding(
        "seed_share",
        f"Seeds make up {share:.0%} of the variance of the difference{where}, and test {units} {1 - share:.0%}.",
        {"seed_share": share},
        level="detail",
    )
