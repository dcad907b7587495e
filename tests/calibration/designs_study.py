"""Coverage with seeds, several data sets, groups, time and weights.

A model is right on a row where its margin is positive. The margin is its skill plus normal luck from the row, the
seed, the group and the day, so the true scores are known. No constant was tuned on these populations.
"""

from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, ndtr

from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.metrics.items import item_metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.core.splits import Splits
from evalstats.inference.evidence import gather
from evalstats.inference.gate.check import Check
from evalstats.inference.methods.select import select
from evalstats.stats.t_tests import welch_t
from tests.calibration.layout import markdown, percent

RESULTS = Path(__file__).with_name("designs_results.csv")
SAMPLES = 1000
SKILLS = {"old": 1.2, "new": 1.1}
OWN_NOISE = 0.6  # beside a row's hardness of 1, which the models share
SOURCE = Source("simulation")


@dataclass(frozen=True)
class Cell:
    design: str
    rows: int
    metric: str = "error"
    old_seeds: int = 0
    new_seeds: int = 0
    seed_luck: float = 0
    habit: float = 0  # luck on a row that all of one model's seeds share
    tasks: int = 1
    groups: int = 0
    group_luck: float = 0
    days: int = 0
    drift: float = 0
    memory: float = 0  # the drift's correlation from one day to the next
    weights: str = ""
    heavy_loss: float = 0  # the skill that the new model lacks on the heaviest rows

    def draw(self, random):
        """A sample, and the true gain over its recorded period if it has one."""
        truth, hardness = random.integers(2, size=self.rows), random.normal(size=self.rows)
        group = self._uneven(self.groups, random) if self.groups else None
        day = np.arange(self.rows) * self.days // self.rows
        weights, heaviness = self._weights(random, self.rows)
        by_model, seeds, recorded = {}, {}, {}
        for model, count in (("old", self.old_seeds), ("new", self.new_seeds)):
            margin = self._skill(model, heaviness)[self._task] if weights is None else self._skill(model, heaviness)
            margin = margin + hardness + OWN_NOISE * random.normal(size=(max(count, 1), self.rows))
            if count:
                margin += self.habit * random.normal(size=self.rows)
                margin += self.seed_luck * random.normal(size=(count, 1))
            if self.groups:
                margin += self.group_luck * random.normal(size=self.groups)[group]
            if self.days:
                levels = self.drift * self._drifting(random)
                margin += levels[day]
                recorded[model] = self._recorded_score(model, levels)
            by_model[model] = self._answers(self._trained(model, margin, random), truth)
            seeds[model] = tuple(map(str, range(count))) or ("",)
        keys = Keys(
            seed=seeds if self.new_seeds else {},
            group=group,
            time=np.datetime64("2026-01-01") + day if self.days else None,
            dataset=pd.Categorical(self._task.astype(str)) if self.tasks > 1 else None,
        )
        design = Design("seeds" if self.new_seeds else "test_set", grouped=bool(self.groups), paired=False)
        target, metrics = Target(np.array([0, 1]), truth, 1, weights), ()
        if self.design == "items in groups":
            target = Target.of_items(self.rows)
            metrics = (item_metric(METRICS["error"], [own.item_values for own in by_model.values()]),)
        sample = Predictions(target=target, by_model=by_model, design=design, source=SOURCE, keys=keys, metrics=metrics)
        return sample, recorded["new"] - recorded["old"] if recorded else np.nan

    def true_gain(self, gains):
        return self._true_score("new") - self._true_score("old")

    def _trained(self, model, margin, random):
        return margin

    @property
    def _task(self):
        """Each task is a little larger than the last."""
        return (self.tasks * (np.arange(self.rows) / self.rows) ** 0.6).astype(int)

    def _skill(self, model, heaviness):
        if self.weights:
            return SKILLS[model] - (self.heavy_loss if model == "new" else 0) * heaviness
        return SKILLS[model] + (0.3 if model == "old" else 0.5) * np.sin(np.arange(self.tasks))

    def _uneven(self, groups, random):
        sizes = random.lognormal(0, 0.7, groups)
        return random.choice(groups, self.rows, p=sizes / sizes.sum())

    def _drifting(self, random):
        shocks = random.normal(size=self.days)
        shocks[1:] *= np.sqrt(1 - self.memory**2)
        return lfilter([1], [1, -self.memory], shocks)

    def _weights(self, random, rows):
        if not self.weights:
            return None, None
        place = random.random(rows)
        if self.weights == "5% weigh 30":
            return np.where(place > 0.95, 30.0, 1.0), 1.0 * (place > 0.95)
        return {"Pareto 1.7": (1 - place) ** (-1 / 1.7), "log-uniform 1000": 1000**place}[self.weights], place**4

    def _answers(self, margin, truth):
        if self.design == "items in groups":
            return ModelPredictions(None, item_values=(margin.ravel() < 0) * 1.0)
        logit = (margin * (2 * truth - 1)).ravel()
        scores = expit(np.column_stack([-logit, logit])) if self.metric == "roc_auc" else None
        return ModelPredictions((logit > 0).astype(int), scores, probabilities=True)

    def _recorded_score(self, model, levels):
        """The true score on days with these levels."""
        seeds, habit = (self.seed_luck**2, self.habit**2) if getattr(self, f"{model}_seeds") else (0, 0)
        rows = 1 + OWN_NOISE**2 + habit + self.group_luck**2
        if self.metric == "roc_auc":  # of a positive from one day and a negative from another
            rows, levels = rows / 2, np.add.outer(levels, levels) / 2
        return ndtr((SKILLS[model] + levels) / np.sqrt(rows + seeds)).mean()

    def _true_score(self, model):
        """With balanced classes that are equally hard, F1 is the accuracy."""
        seeds, habit = (self.seed_luck**2, self.habit**2) if getattr(self, f"{model}_seeds") else (0, 0)
        rows = 1 + OWN_NOISE**2 + habit + self.group_luck**2 + self.drift**2
        variance = rows / 2 + seeds if self.metric == "roc_auc" else rows + seeds
        weights, heaviness = self._weights(np.random.default_rng(0), 4_000_000)
        return np.average(ndtr(self._skill(model, heaviness) / np.sqrt(variance)), weights=weights)


@dataclass(frozen=True)
class CollapseCell(Cell):
    """A share of the new model's training runs collapse, and guess."""

    collapse: float = 0

    def _trained(self, model, margin, random):
        if model == "old":
            return margin
        return np.where(random.random((len(margin), 1)) < self.collapse, random.normal(size=margin.shape), margin)

    def true_gain(self, gains):
        return self.sound_gain() - self.collapse * (self._true_score("new") - 0.5)

    def sound_gain(self):
        """Of the runs that do not collapse."""
        return super().true_gain(None)


@dataclass(frozen=True)
class ForwardCell:
    """LDA against the nearest centroid, each refitted on all rows before each of five blocks."""

    rows: int
    features: int
    design: str = "forward"
    metric: str = "error"

    def draw(self, random):
        truth = random.integers(2, size=self.rows)
        table = random.normal(size=(self.rows, self.features)) + 0.45 * random.normal(size=(self.rows, 1))
        table[:, :3] += 0.8 * truth[:, None]
        blocks = np.array_split(np.arange(self.rows), 6)
        pairs = [(np.arange(test[0]), test) for test in blocks[1:]]
        fits = [self._fitted(table[train], truth[train], table[test]) for train, test in pairs]
        labels, errors = np.hstack([labels for labels, _ in fits]), np.mean([errors for _, errors in fits], axis=0)
        sample = Predictions(
            target=Target(np.array([0, 1]), truth, 1),
            by_model={"old": ModelPredictions(labels[0]), "new": ModelPredictions(labels[1])},
            design=Design("forward", repeats=5, ordered=True),
            source=SOURCE,
            keys=Keys(time=np.arange(self.rows)),
            splits=Splits.of(self.rows, pairs),
        )
        return sample, errors[0] - errors[1]

    def true_gain(self, gains):
        return np.mean(gains)

    def _fitted(self, table, truth, tested):
        """Both models' labels, and their true errors."""
        centres = np.array([table[truth == label].mean(axis=0) for label in (0, 1)])
        gap = centres[1] - centres[0]
        directions = np.array([gap, np.linalg.solve(np.cov((table - centres[truth]).T), gap)])
        cuts = directions @ centres.mean(axis=0)
        spreads = np.hypot(np.linalg.norm(directions, axis=1), 0.45 * directions.sum(axis=1))
        errors = (ndtr(-cuts / spreads) + ndtr((cuts - 0.8 * directions[:, :3].sum(axis=1)) / spreads)) / 2
        return (directions @ (tested - centres.mean(axis=0)).T > 0).astype(int), errors


def usual_reach(sample):
    """Half the interval that takes every prediction as an independent row: seeds stacked, and all keys ignored."""
    tested = len(sample.rows)
    old, new = (
        own.item_values.reshape(-1, tested)
        if own.labels is None
        else own.labels.reshape(-1, tested) != sample.truth.codes
        for own in sample.by_model.values()
    )
    seeds = max(len(old), len(new)) if min(len(old), len(new)) == 1 else min(len(old), len(new))
    differences = 1.0 * old[:seeds] - new[:seeds]
    return 1.96 * differences.std(ddof=1) / np.sqrt(differences.size)


def judged(sample, recorded, metric):
    evidence = gather(sample, metric)
    check = Check(select(evidence), "new", "old", 0, 0.05, 0.05)
    low, high = check.estimate.bounds(0.025)
    record = {"gain": check.estimate.value, "reach": (high - low) / 2, "gate_low": check.lower_bound(1, 0.05)}
    record["strict_reach"] = np.ptp(check.estimate.bounds(0.0025)) / 2
    record |= {"recorded": recorded, "gate_high": check.upper_bound(1, 0.05)}
    record["usual"] = usual_reach(sample) if metric == "error" else np.nan
    seeds = sample.values(evidence.metric).values() if sample.keys.seed and not evidence.by_dataset else [[]]
    welch = welch_t(*seeds) if min(map(len, seeds)) > 1 else None
    record["welch"] = np.nan if welch is None else welch.bounds(0.025)[1] - welch.value
    return record


def rates(cell, samples=SAMPLES):
    """With times, the truth is that of the recorded period, as the verdict claims. No verdict counts as a miss."""
    random = np.random.default_rng(crc32(repr(cell).encode()))
    found = pd.DataFrame([judged(*cell.draw(random), cell.metric) for _ in range(samples)])
    long_run = cell.true_gain(found["gain"])
    truth = found["recorded"].fillna(long_run)
    errors = (found["gain"] - truth).abs()
    sound = cell.sound_gain() if isinstance(cell, CollapseCell) else truth
    return asdict(cell) | {
        "samples": samples,
        "miss": 1 - (errors <= found["reach"]).mean(),
        "strict_miss": 1 - (errors <= found["strict_reach"]).mean(),
        "sound_miss": 1 - ((found["gain"] - sound).abs() <= found["reach"]).mean(),
        "false_pass": 1 - (found["gate_low"] <= truth).mean(),
        "false_fail": 1 - (found["gate_high"] >= truth).mean(),
        "width": found["reach"].median() / (1.96 * np.sqrt((errors**2).mean())),
        "long_run_miss": 1 - ((found["gain"] - long_run).abs() <= found["reach"]).mean(),
        "long_run_false_pass": (found["gate_low"] > long_run).mean(),
        **{
            f"{key}_miss": (errors > found[key]).mean() if found[key].notna().all() else np.nan
            for key in ("usual", "welch")
        },
    }


_SEEDS = [(2, 2), (2, 5), (3, 3), (3, 10), (5, 5), (10, 10), (0, 5), (1, 5)]
_WEIGHTS = ["5% weigh 30", "Pareto 1.7", "log-uniform 1000"]
CELLS = [
    *(
        Cell("seeds", rows, "error", *seeds, luck, habit)
        for seeds in _SEEDS
        for rows, luck, habit in [(300, 0.04, 0), (300, 0.04, 0.8), (300, 0.15, 0.4), (2000, 0.15, 0.4)]
    ),
    *(Cell("seeds", 500, metric, seeds, seeds, 0.12, 0.4) for metric in ("f1", "roc_auc") for seeds in (3, 5)),
    *(
        CollapseCell("collapse", 1000, "error", seeds, seeds, 0.04, 0.4, collapse=share)
        for share in (0.1, 0.3)
        for seeds in (2, 5, 10, 30)
    ),
    *(
        Cell("tasks", rows, metric, tasks=tasks)
        for rows, tasks, metric in [(600, 3, "error"), (1000, 12, "error"), (600, 3, "f1"), (600, 3, "roc_auc")]
    ),
    *(
        Cell("tasks and seeds", 800, "error", seeds, seeds, luck, habit, tasks=4)
        for seeds in (3, 5)
        for luck, habit in [(0, 0), (0, 0.8), (0.15, 0.4)]
    ),
    *(Cell("items in groups", 1000, groups=groups, group_luck=luck) for groups in (25, 150) for luck in (0, 0.5)),
    Cell("items in groups", 1000, "error", 5, 5, 0.1, groups=60, group_luck=0.4),
    *(
        Cell("time", 15 * days, days=days, drift=drift, memory=memory)
        for days in (180, 730)
        for drift, memory in [(0, 0), (0.4, 0.5), (0.15, 0.9), (0.4, 0.9)]
    ),
    *(Cell("time", 2700, metric, days=180, drift=0.4, memory=0.9) for metric in ("f1", "roc_auc")),
    Cell("time", 2700, groups=60, group_luck=0.4, days=180, drift=0.3, memory=0.9),
    Cell("time", 2700, "error", 5, 5, 0.1, days=180, drift=0.3, memory=0.9),
    *(
        Cell("short record", 15 * days, days=days, drift=0.4, memory=memory)
        for days, memory in [(60, 0.9), (180, 0.99)]
    ),
    *(ForwardCell(rows, features) for rows, features in [(360, 12), (1800, 30), (6000, 30)]),
    *(
        Cell("weights", rows, weights=weights, heavy_loss=loss)
        for rows, weights, loss in product((300, 2000), _WEIGHTS, (0, 0.5))
    ),
]


def tables():
    """For docs/calibration.md, by the name of its marker."""
    found = pd.read_csv(RESULTS)
    design, seeds = found["design"], found[["old_seeds", "new_seeds"]].replace(0, np.inf).min(axis=1)
    kinds = {
        "5 to 10 seeds": (design == "seeds") & (seeds >= 5),
        "3 seeds": (design == "seeds") & (seeds == 3),
        "2 seeds": (design == "seeds") & (seeds == 2),
        "1 seed against 5": (design == "seeds") & (seeds == 1),
        "several data sets": design == "tasks",
        "data sets, 5 seeds": (design == "tasks and seeds") & (seeds == 5),
        "data sets, 3 seeds": (design == "tasks and seeds") & (seeds == 3),
        "items in groups": design == "items in groups",
        "skewed weights": design == "weights",
    }
    periods = {
        "180 or 730 days, no drift": (design == "time") & (found["drift"] == 0),
        "180 or 730 days, drift up to 0.9": (design == "time") & (found["drift"] > 0),
        "drift about as slow as the record is long": design == "short record",
        "`Forward`": design == "forward",
    }
    levels = {
        "miss": "95% interval",
        "strict_miss": "99.5% interval",
        "false_pass": "95% lower bound",
        "false_fail": "95% upper bound",
    }
    long_run = {"long_run_miss": "Long run: interval", "long_run_false_pass": "Long run: lower bound"}
    collapses = (
        {"Runs that collapse": f"{cell['collapse']:.0%}", "Seeds": cell["new_seeds"]}
        | {title: percent(1 - cell[name]) for name, title in (levels | {"sound_miss": "Sound runs only"}).items()}
        for _, cell in found[design == "collapse"].iterrows()
    )
    return {
        "seeds": markdown(_lowest(found, kinds, levels | {"usual_miss": "Usual practice"})),
        "collapse": markdown(collapses),
        "time": markdown(_lowest(found, periods, levels | long_run)),
    }


def _lowest(found, kinds, titles):
    for kind, chosen in kinds.items():
        part = found[chosen]
        lowest = {title: percent(1 - part[name].max()) for name, title in titles.items()}
        widths = f"{part['width'].min():.2f} to {part['width'].max():.2f}"
        yield {"Design": kind, "Cells": len(part), **lowest, "Width": widths}


def main(samples=SAMPLES):
    pd.DataFrame([rates(cell, samples) for cell in CELLS]).to_csv(RESULTS, index=False, float_format="%.4g")
