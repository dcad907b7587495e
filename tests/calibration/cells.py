"""The cells of the study: a population, a number of rows, a design and some learners."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

import evalstats as es
from evalstats.core.arrays import owners
from evalstats.core.fitting import HALVES
from evalstats.core.keys import Keys
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.running.planning import make_plan
from evalstats.running.planning.split_plan import SamplingUnits
from tests.calibration.learners import LEARNERS
from tests.calibration.populations import CHECKING, draw

DEFAULT = "default"
DESIGNS = {
    DEFAULT: None,
    "10-fold": es.KFold(10),
    "10 × 10-fold": es.KFold(10, repeats=10),
    "5 × 2-fold": es.KFold(2, repeats=5),
    "25 holdouts": es.Holdout(repeats=25),
    "200 bootstraps": es.Bootstrap(),
    "50 bootstraps": es.Bootstrap(50),
    "leave-one-out": es.LeaveOneOut(),
}
# Each fit is scored on fresh rows of its own: so many that their luck is at most a tenth of the sample's.
FRESH_PER_ROW, FEWEST_FRESH = 10, 300

# Every cell measures error, and precision, recall and F1. These further metrics take turns.
OF_SHARES = "balanced_accuracy f1_macro matthews_corrcoef cohen_kappa"
OF_SCORES = "roc_auc average_precision log_loss brier"
OF_DECISIONS = "specificity npv net_benefit:0.3 cost:1:5 custom"
OF_THRESHOLDS = "recall_at_specificity:0.9 recall_at_precision:0.8"


class Fresh(NamedTuple):
    """Predictions on fresh rows: of each iteration's models, and last of models fitted on the whole sample."""

    truth: Target
    by_model: dict[str, ModelPredictions]
    edges: np.ndarray

    def values(self, metric, model):
        return metric.formula.by_iteration(self.truth, self.by_model[model], self.edges)


class Sample(NamedTuple):
    results: Predictions
    features: np.ndarray | None = None
    fresh: Fresh | None = None


@dataclass(frozen=True)
class Cell:
    design: str
    population: str
    rows: int
    learners: str
    metrics: str = ""
    rivals: bool = False  # whether the intervals that take hundreds of fits are run too
    samples: int = 200

    @property
    def name(self):
        return f"{self.design}, {self.population}, {self.rows} rows, {self.learners}"

    @property
    def checking(self):
        return self.population in CHECKING

    def known_truth(self, metric, model):
        """A model's true score, where it is the same for every sample."""
        return np.nan

    def random(self, number):
        return np.random.default_rng([crc32(self.name.encode()), number])

    def sample(self, number):
        """What `evaluate` would return, from the package's own splits and the study's faster learners."""
        random = self.random(number)
        X, y, groups = draw(self.population, random, self.rows)
        plan = make_plan(DESIGNS[self.design], (X, y, groups), SamplingUnits(y, groups), seed=number)
        refits = plan.refits if plan.halves is None else {HALVES: plan.halves}
        classes = np.unique(y)
        target = Target(classes, y, 1 if len(classes) == 2 else None)
        by_model, fresh = self._on_test_and_fresh_rows(X, target, plan.splits, random)
        results = Predictions(
            target=target,
            by_model=by_model,
            design=plan.design,
            source=Source("simulation"),
            keys=Keys(group=groups),
            splits=plan.splits,
            refits={
                name: replace(refit, by_model=self._on_test_rows(X, y, refit.splits)) for name, refit in refits.items()
            },
        )
        return Sample(results, X, fresh)

    def probabilities(self, X, y, trains, points, asked):
        return {name: LEARNERS[name](X, y, trains, points, asked) for name in self.learners.split()}

    def _on_test_rows(self, X, y, splits):
        asked, tested = _test_rows(splits)
        found = self.probabilities(X, y, _trains(splits), X, asked)
        return {name: _predictions(each[tested]) for name, each in found.items()}

    def _on_test_and_fresh_rows(self, X, target, splits, random):
        """Each split is fitted once for both. A last fit, on the whole sample, has only fresh rows."""
        trains = np.vstack([_trains(splits), np.ones(self.rows)])
        each = max(FEWEST_FRESH, FRESH_PER_ROW * self.rows // len(splits))
        points, truth, _ = draw(self.population, random, each * len(trains))
        asked, tested = _test_rows(splits)
        asked = np.hstack([np.vstack([asked, asked[0]]), self.rows + np.arange(len(truth)).reshape(-1, each)])
        found = self.probabilities(X, target.codes, trains, np.vstack([X, points]), asked)
        on_fresh = {name: _predictions(own[:, -each:].reshape(len(truth), -1)) for name, own in found.items()}
        fresh = Fresh(replace(target, codes=truth), on_fresh, np.arange(len(trains) + 1) * each)
        return {name: _predictions(own[tested]) for name, own in found.items()}, fresh


def _test_rows(splits):
    """A matrix of each split's test rows, padded with row 0, and the index that leaves the padding out."""
    fits = owners(splits.test_edges)
    places = np.arange(len(fits)) - splits.test_edges[fits]
    asked = np.zeros((len(splits), places.max() + 1), dtype=int)
    asked[fits, places] = splits.test_rows
    return asked, (fits, places)


def _trains(splits):
    """How often each split trains on each row."""
    return np.array([np.bincount(train, minlength=splits.rows) for train, _ in splits], dtype=float)


def _predictions(probabilities):
    return ModelPredictions(probabilities.argmax(axis=1), probabilities, probabilities=True)


CELLS = [
    Cell(DEFAULT, "gaussians", 60, "bayes stump left right", OF_SCORES),
    Cell(DEFAULT, "xor", 200, "lda 1nn stump tree", OF_SHARES),
    Cell(DEFAULT, "rare gaussians", 200, "lda bayes tree", OF_SCORES),
    Cell(DEFAULT, "easy gaussians", 100, "lda bayes stump", OF_SHARES),
    Cell(DEFAULT, "no signal", 100, "bayes 1nn stump", OF_SCORES),
    Cell(DEFAULT, "clinics", 150, "lda 1nn stump", OF_SHARES),
    Cell(DEFAULT, "blobs", 150, "bayes stump tree", OF_SHARES),
    Cell(DEFAULT, "affairs", 100, "lda ridge stump", OF_SHARES),
    Cell(DEFAULT, "affairs", 500, "lda bayes stump tree", OF_SHARES),
    Cell(DEFAULT, "flagged affairs", 200, "lda bayes 7nn stump", OF_SCORES),
    Cell(DEFAULT, "diabetes", 120, "lda bayes stump tree", OF_SHARES),
    Cell(DEFAULT, "tumours", 150, "lda bayes stump tree", OF_SCORES),
    Cell(DEFAULT, "flagged tumours", 100, "lda bayes 7nn stump", OF_SHARES),
    Cell(DEFAULT, "rare flags", 500, "lda bayes stump", OF_SCORES),
    Cell(DEFAULT, "even flags", 300, "lda bayes stump", OF_SHARES),
    Cell(DEFAULT, "gaussians", 1000, "lda bayes stump"),
    Cell("10-fold", "gaussians", 100, "bayes 1nn stump tree", OF_SCORES),
    Cell("10-fold", "rare gaussians", 300, "lda bayes stump", OF_SHARES),
    Cell("10 × 10-fold", "xor", 60, "bayes stump"),
    Cell("5 × 2-fold", "affairs", 200, "bayes stump tree"),
    Cell("25 holdouts", "xor", 100, "bayes stump tree"),
    Cell("50 bootstraps", "gaussians", 60, "bayes stump"),
    Cell("leave-one-out", "gaussians", 50, "lda bayes 1nn stump"),
    Cell(DEFAULT, "friedman", 300, "logistic forest boosting GaussianNB", OF_SCORES, samples=60),
    Cell(DEFAULT, "births", 500, "logistic forest GaussianNB", "roc_auc", samples=60),
    Cell(DEFAULT, "churn", 600, "logistic boosting GaussianNB", "roc_auc log_loss", samples=60),
    Cell(DEFAULT, "waveforms", 300, "logistic knn GaussianNB", "f1_macro", samples=60),
    Cell(DEFAULT, "symptoms", 400, "logistic knn GaussianNB", "brier", samples=60),
    Cell(DEFAULT, "friedman", 100, "lda bayes stump", samples=400),
    Cell(DEFAULT, "births", 200, "lda bayes stump", samples=400),
    Cell(DEFAULT, "carbon", 1000, "lda bayes stump", samples=400),
    Cell(DEFAULT, "churn", 200, "lda bayes tree", samples=400),
    Cell(DEFAULT, "photograph", 300, "lda bayes stump", samples=400),
    Cell(DEFAULT, "symptoms", 150, "lda bayes stump", samples=400),
    Cell(DEFAULT, "wines", 80, "lda bayes tree", samples=400),
    Cell(DEFAULT, "rings", 50, "bayes 1nn stump", OF_SCORES, rivals=True),
    Cell(DEFAULT, "rings", 300, "lda left right", OF_SHARES),
    Cell(DEFAULT, "sparse signal", 100, "lda ridge tree", OF_THRESHOLDS),
    Cell(DEFAULT, "noisy labels", 200, "lda left right", OF_DECISIONS),
    Cell(DEFAULT, "rare tails", 150, "lda bayes stump", "balanced_accuracy roc_auc average_precision log_loss"),
    Cell(DEFAULT, "patients", 200, "bayes 1nn tree", "f1_macro brier log_loss"),
    Cell(DEFAULT, "many features", 100, "lda centroid", "roc_auc"),
    Cell(DEFAULT, "survey", 300, "lda centroid bayes stump tree 4trees"),
    Cell(DEFAULT, "survey", 5000, "lda bayes stump"),
    Cell(DEFAULT, "visits", 2000, "lda bayes stump", "balanced_accuracy brier"),
    Cell(DEFAULT, "frequent visits", 200, "lda bayes stump", "cost:1:5 specificity npv", rivals=True),
    Cell(DEFAULT, "frequent visits", 500, "lda bayes tree", "f1_macro matthews_corrcoef cohen_kappa brier"),
    Cell(DEFAULT, "five digits", 200, "lda bayes tree", "f1_macro quadratic_kappa top_k:2"),
    Cell(DEFAULT, "odd digits", 100, "1nn stump 4trees", "roc_auc average_precision"),
    Cell(DEFAULT, "small digits", 300, "lda bayes tree", "matthews_corrcoef cohen_kappa"),
    Cell(DEFAULT, "votes", 400, "lda bayes stump", "recall_at_specificity:0.9 log_loss", rivals=True),
    Cell(DEFAULT, "flagged votes", 150, "lda bayes stump", "net_benefit:0.3 custom"),
    Cell(DEFAULT, "cars", 100, "lda bayes stump", "balanced_accuracy", rivals=True),
    Cell(DEFAULT, "travel", 150, "lda bayes stump", "cost:1:5"),
    Cell(DEFAULT, "schools", 120, "lda 7nn stump", "roc_auc log_loss"),
    Cell("10-fold", "rings", 100, "bayes left right"),
    Cell("10-fold", "odd digits", 500, "lda bayes stump", "roc_auc"),
    Cell("10-fold", "rare tails", 400, "lda bayes tree", "log_loss"),
    Cell("10-fold", "patients", 100, "lda 1nn stump"),
    Cell("10 × 10-fold", "odd digits", 60, "bayes stump"),
    Cell("5 × 2-fold", "sparse signal", 200, "bayes left right"),
    Cell("5 × 2-fold", "visits", 100, "bayes stump tree"),
    Cell("5 × 2-fold", "odd digits", 200, "lda 1nn stump", "roc_auc"),
    Cell("25 holdouts", "noisy labels", 100, "bayes stump"),
    Cell("25 holdouts", "rare tails", 300, "lda bayes", "roc_auc"),
    Cell("50 bootstraps", "patients", 100, "bayes tree"),
    Cell("200 bootstraps", "rings", 60, "bayes stump"),
    Cell("leave-one-out", "odd digits", 60, "lda 1nn stump", "roc_auc"),
    Cell("leave-one-out", "frequent visits", 200, "lda bayes"),
]
