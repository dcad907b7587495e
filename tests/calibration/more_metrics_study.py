"""Coverage of F-beta, partial AUC, the metrics at a fixed recall, pass@k and the expected calibration error.

python -m tests.calibration.more_metrics_study [--samples N]

Models are fixed. The truth is their score on a large pool, or for ECE and pass@k follows from the rows' true chances.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import expit

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.metrics.table import find_metric
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.inference.evidence import gather
from evalstats.inference.gate.check import Check
from evalstats.inference.methods.select import select
from tests.calibration.metrics_study import Population, draw, in_folds, pool
from tests.samples import simulated
from tests.weighted_rows import risks

RESULTS = Path(__file__).with_name("more_metrics_results.csv")
SAMPLES, ALPHA, POOL_ROWS, SEEDS = 400, 0.05, 400_000, 3
MODELS = ("old", "new")


def outcomes(sample, metric, truth):
    """What one sample leads to. Each model is once the gate's candidate, with its true loss as the margin."""
    method = select(gather(sample, metric))
    sign, difference = method.evidence.metric.sign, truth["new"] - truth["old"]

    def covers(bounds, value):
        return bounds[0] - 1e-12 <= value <= bounds[1] + 1e-12

    record = {"difference": covers(method.difference("new", "old").bounds(ALPHA / 2), difference)}
    record["difference_unadjusted"] = covers(method.plain.difference("new", "old").bounds(ALPHA / 2), difference)
    for model, other in (MODELS, MODELS[::-1]):
        interval, gain = method.interval(model, ALPHA), sign * (truth[model] - truth[other])
        record[f"own_{model}"] = covers(interval, truth[model])
        record[f"unadjusted_{model}"] = covers(method.plain.interval(model, ALPHA), truth[model])
        record[f"false_passes_{model}"] = Check(method, model, other, 0, ALPHA, ALPHA).lower_bound(1, ALPHA) > gain
    return record | {"verdicts": method.difference("new", "old").p_value < ALPHA}


def measured(name, rows, metric, sample, truth, samples):
    random = np.random.default_rng([crc32(f"{name} {metric}".encode()), rows])
    rates = pd.DataFrame([outcomes(sample(random, rows), metric, truth) for _ in range(samples)]).mean()
    return {
        "metric": metric,
        "population": name,
        "rows": rows,
        "samples": samples,
        **{f"true_{model}": value for model, value in truth.items()},
        "own": rates.filter(like="own_").min(),
        "own_unadjusted": rates.filter(regex="^unadjusted_").min(),
        **rates[["difference", "difference_unadjusted", "verdicts"]],
        "false_passes": rates.filter(like="false_passes_").max(),
    }


# Metrics of labels and of curves.

OF_POOLS = ["f_beta:2", "partial_auc:0.1", "specificity_at_recall:0.9", "precision_at_recall:0.8"]
POOLS = [
    (Population("two in five", share=0.4, gap=1.9, alike=0.8), (150, 1500)),
    (Population("one in twelve", share=0.08, gap=2.2), (400, 2000)),
    (Population("weak scores", share=0.25, gap=0.8, alike=0.5), (1000,)),
    (Population("tied scores", levels=14), (1000,)),
    (Population("lognormal weights", sigma=1, heavy_rows_lose=True), (1000,)),
    (Population("groups of five", group=5), (1500,)),
    (Population("five folds", folds=5), (1000,)),
]


def from_pool(population, random, rows):
    sample = draw(pool(population), random, rows)
    return in_folds(sample, population.folds) if population.folds > 1 else sample


def pool_cells():
    for metric in OF_POOLS:
        for population, sizes in POOLS:
            truth = {model: values[0] for model, values in pool(population).values(find_metric(metric)).items()}
            yield from ((population.name, rows, metric, partial(from_pool, population), truth) for rows in sizes)


# The expected calibration error.


@dataclass(frozen=True)
class Forecasts:
    """Each row has a true risk, which a model sees through its temperature. At 1, it is perfectly calibrated."""

    name: str
    temperatures: tuple[float, float] = (1, 1)
    centre: float = -0.5  # of the true log odds
    spread: float = 1.8
    blind: bool = False  # "new" gives every row the same risk, the true one plus the offset
    offset: float = 0
    classes: int = 2
    design: str = "test set"

    def chances(self, random, rows):
        """By model its probabilities, and each class's true chance."""
        logits = random.normal(0, self.spread, (rows, self.classes))
        if self.classes == 2:
            logits = np.column_stack([np.zeros(rows), self.centre + logits[:, 1]])
        exponentials = (np.exp(logits / each) for each in (1, *self.temperatures))
        true, old, new = (each / each.sum(axis=1, keepdims=True) for each in exponentials)
        if self.blind:
            points, weights = np.polynomial.hermite_e.hermegauss(60)
            risk = np.average(expit(self.centre + self.spread * points), weights=weights) + self.offset
            new = np.tile([1 - risk, risk], (rows, 1))
        return {"old": old, "new": new}, true

    def truth(self):
        by_model, true = self.chances(np.random.default_rng(0), POOL_ROWS)
        rows, values = np.arange(POOL_ROWS), {}
        for model, scores in by_model.items():
            label = 1 if self.classes == 2 else scores.argmax(axis=1)
            gaps = np.bincount((15 * scores[rows, label]).astype(int), (true - scores)[rows, label])
            values[model] = np.abs(gaps).sum() / POOL_ROWS
        values |= {model: 0.0 for model, each in zip(MODELS, self.temperatures, strict=True) if each == 1}
        return values | ({"new": self.offset} if self.blind else {})

    def sample(self, random, rows):
        by_model, true = self.chances(random, rows)
        together = {"groups": np.arange(rows) // 8, "times": np.arange(rows) // 20}.get(self.design, np.arange(rows))
        # Half of a group's or a day's rows share their luck.
        luck = np.where(random.random(rows) < 0.5, random.random(rows)[together], random.random(rows))
        codes = (true.cumsum(axis=1)[:, :-1] < luck[:, None]).sum(axis=1)
        weights = random.lognormal(0, 1, rows) if self.design == "weights" else None
        outputs = {model: ModelPredictions(each.argmax(axis=1), each, True) for model, each in by_model.items()}
        target = Target(np.arange(self.classes), codes, 1 if self.classes == 2 else None, weights)
        sample = simulated(target, outputs, together if self.design == "groups" else None)
        if self.design == "times":
            return replace(sample, keys=Keys(time=together.astype(float)), design=Design("test_set", ordered=True))
        if self.design == "seeds":
            return with_seeds(sample, random)
        return in_folds(sample, 10) if self.design == "folds" else sample


def with_seeds(sample, random):
    """Each seed gives a fifth of the rows the mean risk of a half, and so stays calibrated."""
    rows, by_model = sample.row_count, {}
    for model, own in sample.by_model.items():
        risk = np.tile(own.scores[:, 1], SEEDS)
        by_model[model] = np.where(random.random(SEEDS * rows) < 0.2, 0.5, risk)
    seeds = dict.fromkeys(MODELS, tuple(map(str, range(1, SEEDS + 1))))
    outputs = risks(np.tile(sample.target.codes, SEEDS), by_model).by_model
    return replace(sample, by_model=outputs, keys=Keys(seed=seeds), design=Design("seeds", repeats=SEEDS, paired=False))


_BOTH_PERFECT = Forecasts("both perfect, one of them constant", blind=True)
_ONE_PERFECT = Forecasts("perfect against overconfident", (1, 0.7))
FORECASTS = [
    (_BOTH_PERFECT, (100, 1000, 10_000)),
    (_ONE_PERFECT, (100, 1000, 10_000)),
    (Forecasts("one constant is 2 points off", blind=True, offset=0.02), (1000, 5000)),
    (Forecasts("slightly over- and underconfident", (0.9, 1.15)), (1000, 10_000)),
    (Forecasts("both overconfident", (0.5, 0.4)), (300, 5000)),
    (Forecasts("rare class, both perfect", centre=-4, spread=1.3, blind=True), (300, 3000)),
    (Forecasts("ten classes, perfect against overconfident", (1, 0.6), spread=3, classes=10), (300, 3000)),
    *(
        (replace(each, name=f"{each.name}, with {design}", design=design), (2000,))
        for design in ("weights", "groups", "folds", "times")
        for each in (_BOTH_PERFECT, _ONE_PERFECT)
    ),
    (replace(_BOTH_PERFECT, name=f"{_BOTH_PERFECT.name}, with seeds", design="seeds", centre=0), (2000,)),
]


def ece_cells():
    for forecasts, sizes in FORECASTS:
        truth = forecasts.truth()
        yield from ((forecasts.name, rows, "ece", forecasts.sample, truth) for rows in sizes)


# pass@k. An item has a chance of being solved by each sample.


def solving_chances(random, items, centre):
    ease = random.normal(centre, 2.5, items)
    return {"old": expit(ease), "new": expit(0.6 * ease + random.normal(0, 1, items))}


def sampled_answers(centre, samples, random, items):
    answers = {
        model: (random.random(items * samples) < chance.repeat(samples)).astype(int)
        for model, chance in solving_chances(random, items, centre).items()
    }
    table = pd.DataFrame(
        {"id": np.arange(items).repeat(samples), "sample": np.tile(np.arange(samples), items)} | answers
    )
    return es.read_items(table, metric="accuracy")


def pass_cells():
    for name, centre, samples, k, items in [
        ("hard items, 10 samples", -4, 10, 5, 30),
        ("hard items, 20 samples", -4, 20, 5, 164),
        ("easy items, 20 samples", 2, 20, 10, 50),
        ("easy items, 5 samples", 2, 5, 5, 164),
    ]:
        chances = solving_chances(np.random.default_rng(0), POOL_ROWS, centre)
        truth = {model: np.mean(1 - (1 - each) ** k) for model, each in chances.items()}
        yield name, items, f"pass@{k}", partial(sampled_answers, centre, samples), truth


def main(samples=SAMPLES):
    results = pd.DataFrame([measured(*cell, samples) for cell in (*pool_cells(), *pass_cells(), *ece_cells())])
    results.to_csv(RESULTS, index=False, float_format="%.4g")
    return results


def tables():
    results = pd.read_csv(RESULTS)
    lines = [
        "| Metric | Settings | Own interval: mean, lowest | Difference: mean, lowest | False passes: mean, highest |",
        "|---|--:|--:|--:|--:|",
    ]
    for metric, cells in results.groupby(results["metric"].str.replace(r"@\d+", "@K", regex=True), sort=False):
        rates = [cells[key].agg(["mean", "min"]) for key in ("own", "difference")]
        rates.append(cells["false_passes"].agg(["mean", "max"]))
        lines.append(f"| `{metric}` | {len(cells)} | {' | '.join(f'{a:.1%}, {b:.1%}' for a, b in rates)} |")
    return {"more-metrics": "\n".join(lines)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=SAMPLES)
    print(main(parser.parse_args().samples).round(3).to_string())
