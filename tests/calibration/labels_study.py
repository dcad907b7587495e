"""A gate with few labels: its false passes, the labels that it saves, and thirty changes to a model on real data.

The populations, the changes and the margin were fixed before any result was seen.
"""

import sys
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from statsmodels.datasets import randhie

import evalstats as es
from evalstats.constants import UNPLANNED_LOOKS
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.inference.evidence import gather
from evalstats.inference.gate.check import Check
from evalstats.inference.methods.few_labels import DoubleSampling, drawing_order, partly_labelled
from evalstats.inference.methods.select import select

RESULTS = Path(__file__).with_name("labels_results.csv")
SAMPLES = 1000
ROWS, MARGIN, ALPHA, MOST_LABELS = 20_000, 0.01, 0.05, 500
SIZES = np.unique(np.geomspace(10, ROWS, 80).round().astype(int))
TEMPLATE = es.read(pd.DataFrame({"truth": [0, 1], "new": [0, 1], "old": [0, 1]}))


def population(classes, disagreement, gain):
    """Each (new, old, truth) with its probability. Who wins depends strongly on the pair of predictions."""
    rng = np.random.default_rng(classes)
    new, old = np.nonzero(1 - np.eye(classes, dtype=int))
    shares = rng.lognormal(size=len(new)) / (1 + new) / (1 + old) ** 0.5
    shares *= disagreement / shares.sum()
    decisive = 1.0 if classes == 2 else 0.7  # on the other rows both models are wrong
    leaning = np.where(new > old, 1.0, -1.0)
    wins = expit(leaning + brentq(lambda shift: decisive * (2 * expit(leaning + shift) - 1) @ shares - gain, -20, 20))
    neither = np.where((new != 0) & (old != 0), 0, np.where((new != 1) & (old != 1), 1, 2)) % classes
    cells = np.hstack([[new, old, new], [new, old, old], [new, old, neither], [[0], [0], [0]]])
    chances = [shares * decisive * wins, shares * decisive * (1 - wins), shares * (1 - decisive), [1 - disagreement]]
    return cells, np.concatenate(chances)


def draw(rng, cells, chances, rows):
    return np.repeat(cells, rng.multinomial(rows, chances / chances.sum()), axis=1)


def predictions(new, old, truth, classes, ids=None):
    by_model = {"new": ModelPredictions(new), "old": ModelPredictions(old)}
    return replace(TEMPLATE, target=Target(np.arange(classes), truth, 1), by_model=by_model, keys=Keys(row=ids))


def gain_of(rng, new, old, truth, classes, labels, sampling="drawn", metric="error"):
    """From so many labels on disagreements."""
    results = predictions(new, old, np.full(len(truth), -1), classes, np.arange(len(truth)) + rng.integers(10**12))
    differ = np.flatnonzero(new != old)
    if sampling == "drawn":
        order = drawing_order(results, differ)
    else:
        order = np.argsort(rng.exponential(size=len(differ)) / np.where(new[differ] > old[differ], 5, 1))
    results.target.codes[differ[order[:labels]]] = truth[differ[order[:labels]]]
    return DoubleSampling(partly_labelled(results, results.find_metric(metric))).difference("old", "new")


def false_passes(samples):
    """The margin is the true loss. `uneven` labels some pairs of predictions at five times the rate of the others."""
    errors = product(["error"], (2, 10, 100), (0.02, 0.1), ("drawn", "uneven"), (30, 300))
    costs = product(["cost:1:5"], (2,), (0.02, 0.1), ("drawn", "uneven"), (30, 300))
    for seed, (metric, classes, disagreement, sampling, labels) in enumerate([*errors, *costs]):
        rng, (cells, chances) = np.random.default_rng(seed), population(classes, disagreement, -MARGIN)
        price = np.where(cells[2] == 1, 5, 1) if metric != "error" else 1
        true = chances @ (price * ((cells[1] != cells[2]) * 1 - (cells[0] != cells[2])))
        bounds = []
        for _ in range(samples):
            new, old, truth = draw(rng, cells, chances, ROWS // 2)
            bounds.append(gain_of(rng, new, old, truth, classes, labels, sampling, metric).bounds(ALPHA))
        low, high = np.array(bounds).T
        cell = {"metric": metric, "classes": classes, "disagreement": disagreement, "sampling": sampling}
        rates = {"false_passes": np.mean(low > true), "false_failures": np.mean(high < true)}
        yield {"part": "errors", **cell, "labels": labels, "samples": samples, **rates}


def two_rounds(samples):
    """At the margin: 100 labels, and 300 more if that was inconclusive. Either both looks were planned, or one was."""
    rng, (cells, chances), passes = np.random.default_rng(0), population(2, 0.1, -MARGIN), Counter()
    for seed in range(samples):
        rows = draw(rng, cells, chances, ROWS // 2)
        first, second = (gain_of(np.random.default_rng(seed), *rows, 2, labels) for labels in (100, 400))
        for name, looks in {"planned": (2, 2), "unplanned": (1, UNPLANNED_LOOKS)}.items():
            low, high = first.bounds(ALPHA / looks[0])
            passes[name] += low > -MARGIN or (high >= -MARGIN and second.bounds(ALPHA / looks[1])[0] > -MARGIN)
    for name, count in passes.items():
        yield {"part": "rounds", "sampling": name, "samples": samples, "false_passes": count / samples}


def labels_needed(samples):
    """The fewest labels with which an equally good candidate passes in 80% of the samples."""
    for classes, disagreement in product((2, 10, 100), (0.02, 0.05, 0.1)):
        yield _labels_needed(classes, disagreement, samples)
    yield _labels_needed(2, 0.2, samples)


def _labels_needed(classes, disagreement, samples):
    rng, (cells, chances) = np.random.default_rng(0), population(classes, disagreement, 0)

    def few(labels):
        return gain_of(rng, *draw(rng, cells, chances, ROWS), classes, labels).bounds(ALPHA)[0]

    def test_set(rows):
        evidence = gather(predictions(*draw(rng, cells, chances, rows), classes), "error")
        return Check(select(evidence), "new", "old", -MARGIN, ALPHA, ALPHA).lower_bound(1, ALPHA)

    def fewest(low):
        place = bisect_left(SIZES[:-1], True, key=lambda n: np.mean([low(n) > -MARGIN for _ in range(samples)]) >= 0.8)
        return SIZES[place]

    cell = {"part": "labels", "classes": classes, "disagreement": disagreement, "samples": samples}
    return cell | {"labels": fewest(few), "test_set": fewest(test_set)}


def changes():
    """Who sees a doctor twice a year or more, in the RAND Health Insurance Experiment. 12,000 rows are the test set."""
    table = randhie.load_pandas().data.sample(frac=1, random_state=0)
    y, X = (table.pop("mdvis") >= 2).to_numpy(int), table
    train, test, known = X[12_000:], X[:12_000], y[12_000:]
    rng = np.random.default_rng(0)

    def fit(features=train, labels=known, **settings):
        settings = {"max_features": 0.8, "random_state": 0, "early_stopping": False} | settings
        return HistGradientBoostingClassifier(**settings).fit(features, labels)

    def without(*columns):
        return fit(train.drop(columns=list(columns))).predict(test.drop(columns=list(columns)))

    def cut(threshold):
        return (model.predict_proba(test)[:, 1] >= threshold).astype(int)

    def flipped(share):
        return fit(labels=known ^ (rng.random(len(known)) < share)).predict(test)

    model = fit()
    harmless = {
        "nothing": model.predict(test),
        "seed 1": fit(random_state=1).predict(test),
        "seed 2": fit(random_state=2).predict(test),
        "columns reordered": fit(train.iloc[:, ::-1]).predict(test.iloc[:, ::-1]),
        "features in single precision": model.predict(test.astype("float32")),
        "features rounded to 2 decimals": fit(train.round(2)).predict(test.round(2)),
        "110 trees": fit(max_iter=110).predict(test),
        "90 trees": fit(max_iter=90).predict(test),
        "learning rate 0.12": fit(learning_rate=0.12).predict(test),
        "L2 penalty": fit(l2_regularization=1).predict(test),
        "35 leaves": fit(max_leaf_nodes=35).predict(test),
        "25 rows per leaf": fit(min_samples_leaf=25).predict(test),
        "128 bins": fit(max_bins=128).predict(test),
        "2% fewer training rows": fit(train[164:], known[164:]).predict(test),
        "threshold 0.51": cut(0.51),
    }
    harmful = {
        "a tenth of the training rows": fit(train[:819], known[:819]).predict(test),
        "a third of the training rows": fit(train[:2730], known[:2730]).predict(test),
        "20% of the labels flipped": flipped(0.2),
        "35% of the labels flipped": flipped(0.35),
        "5 trees": fit(max_iter=5).predict(test),
        "stumps": fit(max_depth=1).predict(test),
        "500 rows per leaf": fit(min_samples_leaf=500).predict(test),
        "without chronic diseases": without("disea"),
        "without the payments": without("lpi", "fmde"),
        "diseases zero when serving": model.predict(test.assign(disea=0.0)),
        "coinsurance not in logs when serving": model.predict(test.assign(lncoins=np.expm1(test["lncoins"]))),
        "two columns swapped when serving": model.predict(test.assign(lpi=test["fmde"], fmde=test["lpi"])),
        "10% of the answers default to 0": model.predict(test) * (rng.random(len(test)) > 0.1),
        "threshold 0.35": cut(0.35),
        "threshold 0.6": cut(0.6),
    }
    return y[:12_000], model.predict(test), {"harmless": harmless, "harmful": harmful}


def real_changes(draws):
    """As a team would: draw the rows to label, label them, and run the gate once."""
    truth, old, kinds = changes()
    arguments = {"candidate": "new", "baseline": "old", "margin": MARGIN, "metric": "error"}
    for kind, candidates in kinds.items():
        for name, new in candidates.items():
            few, random = [], []
            for seed in range(draws):  # other ids give another draw
                table = pd.DataFrame({"id": np.arange(len(old)) + seed * len(old), "old": old, "new": new})
                unlabelled = es.read(table, models=["old", "new"], unlabelled="random")
                ids = es.rows_to_label(unlabelled, "new", "old", MOST_LABELS)["id"].astype(int)
                labelled = table.assign(truth=pd.Series(truth).where(table["id"].isin(ids)))
                few.append(es.gate(es.read(labelled, models=["old", "new"], unlabelled="random"), **arguments).status)
                sample = table.assign(truth=truth).sample(MOST_LABELS, random_state=seed)
                random.append(es.gate(es.read(sample, models=["old", "new"]), **arguments).status)
            yield {
                "part": "changes", "change": name, "kind": kind, "disagreement": np.mean(old != new),
                "gain": np.mean(old != truth) - np.mean(new != truth), "labels": len(ids), "samples": draws,
                "passes": few.count("pass"), "failures": few.count("fail"), "test_set_passes": random.count("pass"),
            }  # fmt: skip


def main(samples=SAMPLES):
    rows = [
        *real_changes(max(samples // 100, 1)),
        *false_passes(samples),
        *two_rounds(4 * samples),
        *labels_needed(max(samples // 5, 1)),
    ]
    pd.DataFrame(rows).to_csv(RESULTS, index=False, float_format="%.5g")


def tables():
    parts = dict(list(pd.read_csv(RESULTS).groupby("part")))
    errors = [
        "| Labels | Settings | False passes: mean, highest | False failures: mean, highest |",
        "|---|--:|--:|--:|",
    ]
    for name, cells in parts["errors"].groupby("sampling"):
        rates = (f"{cells[key].mean():.1%}, {cells[key].max():.1%}" for key in ("false_passes", "false_failures"))
        errors.append(f"| {name} | {len(cells)} | {' | '.join(rates)} |")
    errors += [f"| two rounds, {row.sampling} | 1 | {row.false_passes:.1%} | |" for row in parts["rounds"].itertuples()]
    saved = ["| Disagreement | Labels on disagreements | Random test rows | Times fewer |", "|--:|--:|--:|--:|"]
    for share, cells in parts["labels"].groupby("disagreement"):
        columns = cells["labels"], cells["test_set"], cells["test_set"] / cells["labels"]
        spans = (" to ".join(dict.fromkeys(f"{end:,.0f}" for end in (min(own), max(own)))) for own in columns)
        saved.append(f"| {share:.0%} | {' | '.join(spans)} |")
    real = ["| Changes | Draws | Pass with drawn labels | Pass with random rows |", "|---|--:|--:|--:|"]
    for kind, cells in parts["changes"].groupby("kind"):
        draws = cells["samples"].sum()
        shares = (f"{cells[key].sum():.0f} ({cells[key].sum() / draws:.1%})" for key in ("passes", "test_set_passes"))
        real.append(f"| {len(cells)} {kind} | {draws} | {' | '.join(shares)} |")
    return {"labels-errors": "\n".join(errors), "labels-saved": "\n".join(saved), "labels-changes": "\n".join(real)}


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
