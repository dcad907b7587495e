"""The numbers in the JSON of every design and kind of metric, held to ten digits.

After a change that is meant to move numbers, record them again and explain the difference in the commit:

    python -m tests.inference.test_recorded_numbers

Each table is recorded as one checksum of its numbers and outcomes. No sentence enters it.
"""

import json
import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin

import evalstats as es

RECORD = Path(__file__).with_name("recorded_numbers.json")
OUTCOMES = {"status", "test", "claim", "better", "a", "b", "model", "slice", "contenders", "groups"}
MODELS = {"old": 1.5, "new": 2.0, "third": 1.0}


class NearestMean(ClassifierMixin, BaseEstimator):
    """A learner whose fit no library's version can change."""

    def __init__(self, features=1):
        self.features = features

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label, : self.features].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X):
        return special.softmax(-((X[:, None, : self.features] - self.means_) ** 2).sum(axis=2) / 2, axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def missed(truth, said, sample_weight=None):
    return np.average((truth == 1) & (said == 0), weights=sample_weight)


def distance(truth, score, sample_weight=None):
    return np.average(np.abs(truth - score), weights=sample_weight)


OF_LABELS = es.Metric("missed", missed, higher_is_better=False)
OF_SCORES = es.Metric("distance", distance, higher_is_better=False, needs="probabilities", bounds=(0, 1))
EVERY_KIND = ["error", "f1", "roc_auc", "log_loss", "recall_at_specificity:0.8", OF_LABELS, OF_SCORES]


def table(rows=160, share=0.4, seed=0, models=2, truth_seed=0):
    truth = (np.random.default_rng(truth_seed).random(rows) < share).astype(int)
    random, shared = np.random.default_rng([seed, 1]), np.random.default_rng([truth_seed, 2]).normal(size=rows)
    logits = {name: gap * (truth - 0.5) + shared + random.normal(size=rows) for name, gap in MODELS.items()}
    scores = {name: special.expit(logits[name]).round(6) for name in list(MODELS)[:models]}
    row = np.arange(rows)
    return pd.DataFrame({"id": row, "truth": truth, **scores, "region": np.where(row % 3, "north", "south")})


def with_structure(frame, groups=False, time=False, weights=False):
    row, options = frame["id"].to_numpy(), {}
    if groups:
        frame, options["groups"] = frame.assign(patient=(row**0.7).astype(int) * (row % 8 > 0)), "patient"
    if time:
        frame, options["time"] = frame.assign(day=row // 4), "day"
    if weights:
        frame, options["weights"] = frame.assign(weight=1.0 + (row * 7 % 11) ** 2), "weight"
    return frame, options


def predictions(frame, **structure):
    frame, options = with_structure(frame, **structure)
    return es.read_predictions(frame, id="id", threshold=0.5, keep="region", **options)


def seeds(truth_seed=0):
    return pd.concat([table(seed=10 * truth_seed + seed, truth_seed=truth_seed).assign(seed=seed) for seed in range(3)])


def one_seed(name):
    def own(model, seed):
        return table(seed=seed)[["id", "truth", model, "region"]].rename(columns={model: "score"})

    old = {name: own("old", 0)} if name else own("old", 0)
    source = {"old": old, "new": {seed: own("new", seed) for seed in (1, 2, 3)}}
    return es.read_predictions(source, id="id", threshold=0.5, keep="region")


def datasets(shared=False, over_seeds=False, share=0.4):
    parts = []
    for number, name in enumerate("abc"):
        own = 0 if shared else number
        part = seeds(own) if over_seeds else table(100, share, seed=number, truth_seed=own)
        parts.append(part.assign(dataset=name, id=part["id"] + 1000 * own))
    return pd.concat(parts)


def items(binary):
    frame = table()
    values = {name: (frame[name] - frame["truth"]).abs() for name in ("old", "new")}
    frame = frame.drop(columns="truth").assign(**{k: (v < 0.5) * 1 if binary else 5 * v for k, v in values.items()})
    options = {} if binary else {"metric": "cost", "higher_is_better": False}
    return es.read_items(frame, id="id", keep="region", **options)


def classes():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=200)
    said = {name: np.where(random.random(200) < 0.2 * gap, truth, random.integers(3, size=200)) for name, gap in
            MODELS.items()}  # fmt: skip
    return es.read_predictions(pd.DataFrame({"truth": truth, **said, "region": table(200)["region"]}), keep="region")


def run(strategy, seed=0, rows=100, groups=False, time=False, weights=False):
    random, row = np.random.default_rng(seed), np.arange(rows)
    y = (random.random(rows) < 0.45).astype(int)
    X = random.normal(size=(rows, 3)) + y[:, None] * [0.8, 0.7, 0.6]
    return es.evaluate(
        {"old": NearestMean(1), "new": NearestMean(3)},
        X,
        y,
        strategy=strategy,
        groups=row // 2 if groups else None,
        time=row // 2 if time else None,
        weights=1.0 + row % 5 if weights else None,
        keep={"region": np.where(row % 2, "north", "south")},
        progress=False,
    )


def scores(keys, **options):
    frame = pd.MultiIndex.from_product(keys.values(), names=list(keys)).to_frame(index=False)
    random = np.random.default_rng(0)
    shared = random.normal(0.7, 0.03, len(frame))
    values = {name: (shared + random.normal(gap / 30, 0.02, len(frame))).round(4) for name, gap in MODELS.items()}
    return es.read_scores(frame.assign(**values), metric="accuracy", **options)


SOME, OWN, TEN = ["error", "roc_auc"], [None], [f"set{number}" for number in range(10)]
# By name: what builds the results, the metrics, and the tests that are tried besides the default.
DESIGNS = {
    "test set": (lambda: predictions(table(models=3)), [*EVERY_KIND, "recall", "net_benefit:0.2"], []),
    "large test set": (lambda: predictions(table(1200)), ["error", "f1", "brier"], ["paired_bootstrap"]),
    "rare class": (lambda: predictions(table(400, 0.08)), [None, "f1", "average_precision"], []),
    "three classes": (classes, ["error", "f1_macro", "balanced_accuracy"], []),
    "groups": (lambda: predictions(table(), groups=True), EVERY_KIND, []),
    "weights": (lambda: predictions(table(), weights=True), EVERY_KIND, []),
    "time": (lambda: predictions(table(), time=True), EVERY_KIND, ["mcnemar"]),
    "time, groups": (lambda: predictions(table(), time=True, groups=True), [*SOME, OF_SCORES], []),
    "binary items": (partial(items, True), OWN, []),
    "graded items": (partial(items, False), OWN, []),
    "seeds": (lambda: predictions(seeds()), EVERY_KIND, ["welch_t"]),
    "seeds, time, groups": (lambda: predictions(seeds(), time=True, groups=True), SOME, []),
    "one seed": (partial(one_seed, "7"), SOME, []),
    "no seed": (partial(one_seed, ""), SOME, []),
    "data sets": (lambda: predictions(datasets()), EVERY_KIND, ["paired_bootstrap"]),
    "data sets, rare class": (lambda: predictions(datasets(share=0.12)), OWN, []),
    "data sets, shared rows": (lambda: predictions(datasets(shared=True)), [*SOME, "log_loss", OF_SCORES], []),
    "data sets, seeds": (lambda: predictions(datasets(over_seeds=True)), SOME, []),
    "data sets, time, groups": (lambda: predictions(datasets(shared=True), time=True, groups=True), SOME, []),
    "data sets, folds": (lambda: predictions(datasets().assign(fold=lambda each: each["id"] % 4)), SOME, []),
    "halves": (lambda: run(es.KFold(3, repeats=2, halves=5)), EVERY_KIND, ["guarded_t", "corrected_t", "paired_t"]),
    "halves, groups, weights": (lambda: run(es.KFold(3, halves=5), groups=True, weights=True), SOME, []),
    "k-fold": (lambda: run(es.KFold(4)), EVERY_KIND, []),
    "5x2": (lambda: run(es.KFold(2, repeats=5)), ["error"], ["5x2cv_t", "5x2cv_f"]),
    "holdout": (lambda: run(es.Holdout()), SOME, []),
    "repeated holdout": (lambda: run(es.Holdout(repeats=4)), SOME, []),
    "leave-one-out": (lambda: run(es.LeaveOneOut(), rows=40), [*SOME, "f1"], []),
    "leave-one-group-out": (lambda: run(es.LeaveOneOut(), rows=24, groups=True), ["error"], []),
    "bootstrap": (lambda: run(es.Bootstrap(10)), SOME, []),
    "forward": (lambda: run(es.Forward(3), time=True), [*SOME, OF_LABELS], []),
    "resubstitution": (lambda: run(es.Resubstitution()), ["error"], []),
    "runs": (lambda: {name: run(es.KFold(3), seed) for seed, name in enumerate("abc")}, SOME, []),
    "fold scores": (lambda: scores({"repeat": range(5), "fold": range(2)}), OWN, ["paired_t", "5x2cv_t", "5x2cv_f"]),
    "seed scores": (lambda: scores({"seed": range(5)}), OWN, []),
    "paired seed scores": (lambda: scores({"seed": range(5)}, paired_seeds=True), OWN, ["welch_t"]),
    "data set scores": (lambda: scores({"dataset": TEN}), OWN, ["sign", "nemenyi"]),
    "data set fold scores": (lambda: scores({"dataset": TEN, "fold": range(4)}), OWN, []),
    "data set seed scores": (lambda: scores({"dataset": TEN, "seed": range(3)}), OWN, []),
}


def calls(design):
    """By name, every call that suits the design. The options vary with the first metric only, which saves time."""
    build, metrics, tests = DESIGNS[design]
    results, found = build(), {}
    ranks = design == "runs" or design.startswith("data set")
    compares = not ranks or design.startswith("data sets")
    for metric in metrics:
        first, own = metric is metrics[0], {}
        by = {"by": "region"} if metric in metrics[:2] and "scores" not in design else {}
        if compares:
            own["compare"] = partial(es.compare, **by)
        if design != "resubstitution":
            own["plan"] = partial(es.plan, difference=0.05)
        if compares and design != "resubstitution":
            own["gate"] = partial(es.gate, candidate="new", baseline="old", margin=0.02, **by)
            if first:
                own["gate, reversed"] = partial(es.gate, candidate="old", baseline="new", min_gain=0.02, looks=2, **by)
                own["compare, rope"] = partial(es.compare, baseline="old", rope=0.02, alpha=0.1)
        if ranks:
            own["rank"] = es.rank
            if first:
                own["rank, rope"] = partial(es.rank, baseline="old", rope=0.02)
        if first:
            own |= {test: partial(es.compare if compares else es.rank, test=test) for test in tests}
        if ranks and isinstance(metric, es.Metric):  # a custom metric is slow here, and the gate uses the same test
            own = {"gate": own["gate"]}
        name = getattr(metric, "name", metric) or "default"
        found |= {f"{name}: {key}": partial(call, results, metric=metric) for key, call in own.items()}
    return found


def leaves(value, key=""):
    """Each number and outcome, in an order that does not depend on that of the keys."""
    if isinstance(value, dict):
        return [leaf for name in sorted(value) for leaf in leaves(value[name], name)]
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each, key)]
    if isinstance(value, str):
        return [zlib.crc32(value.encode())] if key in OUTCOMES else []
    return [-12345 if value is None else value]


def checksum(value):
    """On a logarithmic scale, so that a change in any number's tenth digit moves it by 1e-10 or more."""
    numbers = np.arcsinh(np.array(leaves(value), dtype=float) / 1e-4)
    return round(float(np.sum(numbers * (2 + np.sin(np.arange(len(numbers)))))), 11)


def checksums(result):
    contents = result.to_dict()
    tables = {key: each for key, each in contents.items() if isinstance(each, list | dict)}
    single = {key: each for key, each in contents.items() if key not in tables and key != "format"}
    parts = {key: each for key, each in tables.items() if key not in ("input", "notes", "findings") and leaves(each)}
    for finding in contents["findings"]:
        if not finding["code"].startswith(("assumed_", "thresholds")):  # those are the readers'
            parts.setdefault(f"finding {finding['code']}", []).append(finding["values"])
    return {key: checksum(each) for key, each in {"result": single, **parts}.items()}


def arithmetic():
    """Sums in single precision and scipy's quantiles, whose last digits depend on the processor and the version."""
    matrix = np.random.default_rng(0).standard_normal((3, 999), dtype=np.float32)
    sums = [matrix[0] @ matrix[1], (matrix[:, :3] @ matrix).sum()]
    quantiles = [special.stdtrit(7.3, 0.025), special.nctdtrit(7.3, 1.96, 0.8), special.chdtri(7.3, 0.1)]
    return [float(each) for each in sums + quantiles]


@cache
def recorded():
    return json.loads(RECORD.read_text())


@pytest.mark.parametrize("design", DESIGNS)
def test_the_numbers_are_as_recorded(design):
    # Where the arithmetic itself differs from that of the recording, only four digits can be held.
    tolerance = 1e-10 if arithmetic() == pytest.approx(recorded()["arithmetic"], rel=1e-14) else 1e-4
    for name, call in calls(design).items():
        expected, found = recorded()[f"{design}, {name}"], checksums(call())
        assert {key: found.get(key) for key in expected} == pytest.approx(expected, rel=0, abs=tolerance), name


def test_a_change_in_the_tenth_digit_is_noticed():
    pairs = es.compare(DESIGNS["fold scores"][0]()).to_dict()["pairs"]
    before = checksum(pairs)
    pairs[1]["ci_high"] *= 1 + 2e-10
    assert abs(checksum(pairs) - before) > 1e-10


if __name__ == "__main__":
    record = {"arithmetic": arithmetic()}
    record |= {f"{design}, {name}": checksums(call()) for design in DESIGNS for name, call in calls(design).items()}
    lines = (f"{json.dumps(key)}:{json.dumps(each, separators=(',', ':'))}" for key, each in record.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
