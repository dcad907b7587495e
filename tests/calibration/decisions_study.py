"""Whether plans give their power, and picking the best holds.

Each plan comes from its own pilot, and is tried on a fresh sample from the population. No constant was tuned on these.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import ndtr

import evalstats as es
from evalstats.core.design import Design
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.inference.evidence import gather
from evalstats.inference.methods.select import select
from tests.calibration.cells import DEFAULT, Cell
from tests.calibration.fixed_models import draw_test_set
from tests.calibration.gate_study import gain, pool
from tests.samples import simulated

PLANS, PICKS = (Path(__file__).with_name(f"{name}_results.csv") for name in ("plan", "best"))
SAMPLES = 400
MOST = {"rows": 100_000, "seeds": 200, "datasets": 2000}  # a plan that asks for more is tried at this size


def one_test_set(scenario, random, rows):
    return draw_test_set(pool(scenario), random, rows)


def seeded(random, rows, seeds, seed_luck):
    """A model is right where its skill, its seed's luck, the row's hardness and its own noise add up to over 0."""
    truth, hardness, by_model = random.integers(2, size=rows), random.normal(size=rows), {}
    for name, skill in (("old", 1.1), ("new", 1.2)):
        margins = (
            skill + seed_luck * random.normal(size=(seeds, 1)) + hardness + 0.6 * random.normal(size=(seeds, rows))
        )
        by_model[name] = ModelPredictions((truth ^ (margins < 0)).ravel())
    return replace(
        simulated(Target(np.array([0, 1]), truth, 1), by_model),
        design=Design("seeds", repeats=seeds, paired=False),
        keys=Keys(seed=dict.fromkeys(by_model, tuple(map(str, range(seeds))))),
    )


def seeded_gap(seed_luck):
    spread = (1 + 0.6**2 + seed_luck**2) ** 0.5
    return float(ndtr(1.2 / spread) - ndtr(1.1 / spread))


def seed_scores(random, seeds):
    scores = {"old": random.normal(0.8, 0.01, seeds), "new": random.normal(0.81, 0.01, seeds)}
    return es.read_scores(pd.DataFrame({"seed": range(seeds), **scores}), metric="accuracy")


def dataset_scores(random, datasets):
    old = random.uniform(0.6, 0.85, datasets)
    table = {
        "dataset": [f"d{n}" for n in range(datasets)],
        "old": old,
        "new": old + random.normal(0.01, 0.02, datasets),
    }
    return es.read_scores(pd.DataFrame(table), metric="accuracy")


def run(random, rows):
    return Cell(DEFAULT, "noisy labels", rows, "lda stump").sample(int(random.integers(2**31))).results


def run_gap():
    """At about the size that the plans ask for. It shrinks on fewer rows."""
    random = np.random.default_rng(0)
    return abs(float(np.mean([gather(run(random, 600), "error").mean("lda", "stump") for _ in range(60)])))


def plan_cases():
    """By name: the unit to plan, the pilot's size, the metric, the true difference, and how to draw a sample."""
    for scenario in ("common errors", "rare errors", "rare class", "grouped rows"):
        for metric in ("error", "f1_macro", "roc_auc"):
            difference = abs(gain(pool(scenario), metric))
            yield f"one test set, {scenario}", "rows", 1000, metric, difference, partial(one_test_set, scenario)
    yield "5 steady seeds", "rows", 500, "error", seeded_gap(0.01), partial(seeded, seeds=5, seed_luck=0.01)
    yield (
        "seeds on 4,000 rows",
        "seeds",
        5,
        "error",
        seeded_gap(0.08),
        lambda random, seeds: seeded(random, 4000, seeds, 0.08),
    )
    yield "scores of seeds", "seeds", 10, "accuracy", 0.01, seed_scores
    yield "scores on data sets", "datasets", 15, "accuracy", 0.01, dataset_scores
    yield "the default strategy", "rows", 200, "error", run_gap(), run


def found(results, metric):
    if results.datasets:
        return es.rank(results).pairs["better"][0] == "new"
    return select(gather(results, metric)).difference(*results.models).p_value < 0.05


def plan_power(name, unit, size, metric, difference, draw, samples=SAMPLES):
    random = np.random.default_rng(crc32(f"{name} {metric}".encode()))
    sizes = [getattr(es.plan(draw(random, size), difference=difference, metric=metric), unit) for _ in range(samples)]
    planned = [min(each, MOST[unit]) for each in sizes if each]
    return {
        "design": name,
        "metric": metric,
        "unit": unit,
        "pilot": size,
        "samples": len(planned),
        "planned": np.median(planned),
        "power": np.mean([found(draw(random, each), metric) for each in planned]),
    }


def picking(name, errors, shared, samples=SAMPLES, rows=1000):
    """`shared` is the share of each model's luck on a row that all models have in common."""
    random, records = np.random.default_rng(crc32(name.encode())), []
    for _ in range(samples):
        truth = random.integers(2, size=rows)
        luck = shared**0.5 * random.normal(size=rows) + (1 - shared) ** 0.5 * random.normal(size=(len(errors), rows))
        by_model = {f"m{n}": ModelPredictions(truth ^ (ndtr(luck[n]) < error)) for n, error in enumerate(errors)}
        comparison = es.compare(simulated(Target(np.array([0, 1]), truth, 1), by_model))
        true, pairs, best = dict(zip(by_model, errors, strict=True)), comparison.pairs, comparison.order[0]
        gaps, own = pairs["a"].map(true) - pairs["b"].map(true), comparison.summary.loc[best]
        records.append(
            {
                "holds_best": "m0" in comparison.contenders,
                "contenders": len(comparison.contenders),
                "not_beaten_by_holm": len(errors) - (pairs["better"] == best).sum(),
                "joint_miss": not gaps.between(pairs["joint_low"], pairs["joint_high"]).all(),
                "picked_miss": not own["picked_low"] <= true[best] <= own["picked_high"],
                "plain_miss": not own["ci_low"] <= true[best] <= own["ci_high"],
            }
        )
    return {"models": name, "samples": samples, **pd.DataFrame(records).mean()}


PICKING = [
    ("5 equal", [0.12] * 5, 0.5),
    ("20 equal", [0.12] * 20, 0.5),
    ("20 equal and unrelated", [0.12] * 20, 0),
    ("3 equal and 3 far worse", [0.12] * 3 + [0.2] * 3, 0.5),
    ("20 from 10% to 15%", np.linspace(0.1, 0.15, 20), 0.5),
    ("20 alike from 10% to 15%", np.linspace(0.1, 0.15, 20), 0.9),
]


def main(samples=SAMPLES):
    pd.DataFrame([picking(*case, samples) for case in PICKING]).to_csv(PICKS, index=False, float_format="%.4g")
    pd.DataFrame([plan_power(*case, samples) for case in plan_cases()]).to_csv(PLANS, index=False, float_format="%.4g")
