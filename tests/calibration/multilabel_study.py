"""Coverage on multi-label data, rare labels included, and false alarms among the labels.

python -m tests.calibration.multilabel_study [--tuning]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtri
from sklearn import metrics as sk

import evalstats as es
from evalstats.inference.evidence import gather
from evalstats.inference.methods.select import select

SAMPLES = 300
POPULATION = 150_000
RESULTS = Path(__file__).with_name("multilabel_results.csv")
OF_LABELS = ["f1_micro", "f1_macro", "f1_samples", "precision_micro", "recall_micro", "hamming_loss", "accuracy"]
OF_SCORES = ["roc_auc", "average_precision"]
# Test rows, labels, the shares of the commonest and the rarest label, the two models' skills, and the metrics.
CELLS = [
    (100, 5, 0.5, 0.15, (1.8, 2.2), OF_LABELS + OF_SCORES),
    (400, 12, 0.4, 0.01, (2.0, 2.6), OF_LABELS + OF_SCORES),
    (1000, 60, 0.2, 0.003, (2.6, 3.0), ["f1_micro", "f1_macro"]),
    (2000, 200, 0.02, 0.002, (2.8, 3.6), ["f1_macro"]),
    (500, 100, 0.1, 0.002, (2.6, 3.2), ["f1_micro", "f1_macro"]),
    (300, 200, 0.05, 0.001, (3.0, 3.4), ["f1_macro"]),
]
TUNING = [
    (200, 8, 0.3, 0.02, (1.5, 2.5), ["f1_macro", *OF_SCORES]),
    (600, 40, 0.1, 0.004, (2.2, 3.2), ["f1_macro"]),
    (1500, 150, 0.05, 0.001, (3.0, 3.3), ["f1_macro"]),
    (400, 150, 0.03, 0.002, (2.5, 3.5), ["f1_macro"]),
]


def population(labels, commonest, rarest, skills, random):
    """Labels go together, and so do the mistakes on one row and those of the two models."""

    def normal(shared):
        own = random.standard_normal((POPULATION, labels), dtype=np.float32)
        return np.float32(0.6) * shared + np.float32(0.8) * own

    shares = np.geomspace(commonest, rarest, labels)
    truth = normal(random.standard_normal((POPULATION, 1), dtype=np.float32)) < ndtri(shares)
    difficulty = normal(random.standard_normal((POPULATION, 1), dtype=np.float32))
    scores = {model: np.float32(skill) * truth + normal(difficulty) for model, skill in zip("ab", skills, strict=True)}
    # Each model gives a label as often as it occurs.
    cuts = {model: [*map(np.quantile, own.T, 1 - shares)] for model, own in scores.items()}
    return truth, {model: own - np.array(cuts[model], np.float32) for model, own in scores.items()}


def true_value(metric, truth, scores):
    if metric in OF_SCORES:
        return getattr(sk, f"{metric}_score")(truth, scores)
    if metric in ("accuracy", "hamming_loss"):
        wrong = truth != (scores >= 0)
        return 1 - wrong.any(axis=1).mean() if metric == "accuracy" else wrong.mean()
    score, average = metric.split("_")
    return getattr(sk, f"{score}_score")(csr_array(truth), csr_array(scores >= 0), average=average, zero_division=0)


def coverage(cell, samples, random):
    rows, labels, commonest, rarest, skills, metrics = cell
    truth, scores = population(labels, commonest, rarest, skills, random)
    values = {metric: {model: true_value(metric, truth, own) for model, own in scores.items()} for metric in metrics}
    covered = {metric: [] for metric in metrics}
    for _ in range(samples):
        drawn = random.integers(POPULATION, size=rows)
        results = es.read({model: own[drawn] for model, own in scores.items()}, truth=truth[drawn], threshold=0)
        for metric, true in values.items():
            method = select(gather(results, metric))
            low, high = method.difference("a", "b").bounds(0.025)
            own = [method.interval(model, 0.05) for model in "ab"]
            inside = [start <= true[model] <= end for model, (start, end) in zip("ab", own, strict=True)]
            covered[metric].append([low <= true["a"] - true["b"] <= high, np.mean(inside)])
    for metric, outcomes in covered.items():
        difference, own = np.mean(outcomes, axis=0)
        yield rows, labels, rows * rarest, metric, samples, difference, own


def false_alarms(samples, random):
    """The share of samples in which some label of two equally good models is called better or worse."""
    truth, scores = population(12, 0.4, 0.01, (2.2, 2.2), random)
    alarms = 0
    for _ in range(samples):
        drawn, swapped = random.integers(POPULATION, size=400), random.random((400, 1)) < 0.5
        a, b = (own[drawn] >= 0 for own in scores.values())
        results = es.read({"a": np.where(swapped, b, a), "b": np.where(swapped, a, b)}, truth=truth[drawn])
        alarms += es.compare(results, metric="f1_micro").labels["better"].notna().any()
    return alarms / samples


def main(samples=SAMPLES, tuning=False):
    random = np.random.default_rng(1 if tuning else 2)
    records = [record for cell in (TUNING if tuning else CELLS) for record in coverage(cell, samples, random)]
    if not tuning:
        records.append((400, 12, 4, "all labels at once", samples, 1 - false_alarms(samples, random), np.nan))
    table = pd.DataFrame(records, columns=["rows", "labels", "rarest", "metric", "samples", "difference", "own"])
    print(table.round(3).to_string(index=False))
    if not tuning:
        table.round(4).to_csv(RESULTS, index=False)


def tables():
    lines = ["| Rows | Labels | Rows of the rarest | Metric | Difference | Own score |", "|---|---|---|---|---|---|"]
    results = pd.read_csv(RESULTS)
    plain = results["metric"].isin(set(OF_LABELS) - {"f1_macro"})
    results.loc[plain, "metric"] = "the worst micro or row average"
    keys = ["rows", "labels", "rarest", "metric"]
    for (rows, labels, rarest, metric), own in (
        results.groupby(keys, sort=False)[["difference", "own"]].min().iterrows()
    ):
        shares = " | ".join("" if np.isnan(share) else f"{share:.1%}" for share in own)
        lines.append(f"| {rows:,} | {labels} | {rarest:g} | {metric} | {shares} |")
    return {"multilabel": "\n".join(lines)}


if __name__ == "__main__":
    main(150, tuning=True) if "--tuning" in sys.argv else main()
