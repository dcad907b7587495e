"""Cells for one test set: models are fitted once, and test sets are drawn from a large pool of their predictions."""

from dataclasses import dataclass, replace
from functools import cache
from zlib import crc32

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from tests.calibration.cells import Cell, Sample
from tests.calibration.populations import draw
from tests.samples import simulated

TRAINING_ROWS, POOL_ROWS = 400, 100_000
LEARNERS = {
    "linear": LogisticRegression(solver="newton-cholesky"),
    "linear2": LogisticRegression(solver="newton-cholesky", C=0.7),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": GaussianNB(var_smoothing=1e-3),
    "1nn": KNeighborsClassifier(1),
    "stump": DecisionTreeClassifier(max_depth=1),
    "tree": DecisionTreeClassifier(),
    "forest": RandomForestClassifier(10),
}


@cache
def pool(population, learners):
    """The predictions that stand for the whole population. A metric's value on them is the truth."""
    random = np.random.default_rng(crc32(population.encode()))
    X, y, _ = draw(population, random, TRAINING_ROWS)
    new_X, new_y, groups = draw(population, random, POOL_ROWS)
    outputs = {}
    for name in learners.split():
        model = clone(LEARNERS[name])
        model.set_params(**{key: 0 for key in model.get_params() if key == "random_state"}).fit(X, y)
        outputs[name] = ModelPredictions(model.predict(new_X), model.predict_proba(new_X), probabilities=True)
    classes = np.unique(new_y)
    target = Target(classes, new_y, 1 if len(classes) == 2 else None)
    return simulated(target, outputs, groups)


def draw_test_set(whole, random, rows):
    """About this many rows, as whole groups where there are groups, with at least three of each class."""
    while True:
        if whole.keys.group is None:
            sample = whole.take(random.integers(whole.row_count, size=rows))
        else:
            groups = whole.keys.group[-1] + 1
            drawn = random.integers(groups, size=round(rows * groups / whole.row_count))
            starts, ends = (np.searchsorted(whole.keys.group, drawn, side) for side in ("left", "right"))
            sample = whole.take(np.concatenate(list(map(np.arange, starts, ends))))
            sample = replace(sample, keys=Keys(group=np.repeat(np.arange(len(drawn)), ends - starts)))
        if sample.target.counts.min() >= 3:
            return sample


@dataclass(frozen=True)
class FixedCell(Cell):
    def sample(self, number):
        whole = pool(self.population, self.learners)
        return Sample(draw_test_set(whole, self.random(number), self.rows))

    def known_truth(self, metric, model):
        whole = pool(self.population, self.learners)
        return metric.formula.overall(whole.target, whole.by_model[model])


FIXED_CELLS = [
    FixedCell("one test set", *cell, metrics="balanced_accuracy roc_auc log_loss")
    for cell in [
        ("gaussians", 50, "lda bayes tree"),
        ("easy gaussians", 100, "lda 1nn stump"),
        ("easy gaussians", 400, "lda bayes forest"),
        ("rare gaussians", 150, "lda bayes forest"),
        ("rare gaussians", 1200, "lda bayes forest"),
        ("blobs", 100, "bayes tree forest"),
        ("clinics", 100, "lda 1nn forest"),
        ("affairs", 300, "linear linear2 forest"),
        ("rings", 50, "bayes 1nn forest"),
        ("sparse signal", 200, "linear linear2 tree"),
        ("rare tails", 150, "lda bayes forest"),
        ("frequent visits", 2000, "lda bayes forest"),
        ("patients", 150, "lda 1nn forest"),
        ("five digits", 100, "lda tree forest"),
        ("odd digits", 500, "lda stump forest"),
    ]
]
