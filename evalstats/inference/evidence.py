"""Results seen through one metric: what every test works from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, Offer, counted, listing
from evalstats.core.fitting import Measurement
from evalstats.core.keys import rows_by_value
from evalstats.core.metrics.formulas import RowMean
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.inference.inputs import Results
from evalstats.measuring.jackknife import goes_by_block
from evalstats.measuring.measure import measure
from evalstats.measuring.resampling import resample
from evalstats.stats.influences import HeavyRows, degrees_of_freedom, effective_rows, heavy_rows, unseen_group_variance
from evalstats.stats.t_tests import same_scores

RARE_SHARE = 0.4  # of an even share: 20% of the rows for two classes


class TooLittleDataError(EvalstatsError):
    """The rows cannot give the metric or its uncertainty. A gate goes on when this is true of a slice only."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Methods that take models a and b give a − b. With b=None, they give a's own."""

    results: Results
    metric: Metric
    all_values: Mapping[str, FloatArray]  # by model, a value per iteration
    left_out: list[int]  # iterations whose truth leaves the metric undefined
    # Where the results cover several data sets, the evidence on each. A model's values are then its means on them.
    by_dataset: Mapping[str, "Evidence"] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Results, metric: Metric) -> "Evidence":
        """On one data set, whether or not it is enough for a test."""
        if results.per_row is not None and results.per_row.target.has_unlabelled:
            raise EvalstatsError(
                "With unlabelled='random' (--unlabelled random), a model's own score is unknown, and only gate can "
                "use the rows. If the labelled ones are a random sample of all rows, pass unlabelled='drop'.",
                code="needs_labels",
                offers=[{"unlabelled": "drop"}],
            )
        values = results.values(metric)
        if results.per_row is None or results.design.over_seeds:  # seeds share their rows, so none is left out
            return cls(results, metric, values, [])
        return cls(results, metric, values, np.flatnonzero(np.isnan(list(values.values())).any(axis=0)).tolist())

    @classmethod
    def over(cls, whole: Results, metric: Metric, by_dataset: Mapping[str, "Evidence"]) -> "Evidence":
        """On the mean over several data sets."""
        parts = by_dataset.values()
        models = [model for model in whole.models if all(model in each.means for each in parts)]
        means = {model: np.array([each.means[model] for each in parts]) for model in models}
        return cls(whole, metric, means, [], by_dataset)

    def check_testable(self) -> None:
        """Raise an error where one data set's results are too few for any test."""
        if self.predictions is None:
            _check_scores(self.all_values, self.design)
        elif self.design.over_seeds:
            _check_defined(self.metric, self.predictions, int(not np.isnan(list(self.means.values())).any()))
        else:
            _check_defined(self.metric, self.predictions, len(self.values[self.models[0]]))

    @property
    def each_dataset(self) -> list["Evidence"]:
        """The evidence on each data set, which is this evidence itself where there is only one."""
        return list(self.by_dataset.values()) or [self]

    @property
    def design(self) -> Design:
        return self.results.design

    @property
    def models(self) -> list[str]:
        return list(self.all_values)

    @property
    def predictions(self) -> Predictions | None:
        return self.results.per_row

    @property
    def per_row(self) -> Predictions:
        """The predictions, for code that has made sure of them."""
        assert self.predictions is not None
        return self.predictions

    @property
    def rows(self) -> int | None:
        """The number of distinct rows that were tested, where it is known."""
        return None if self.predictions is None else self.predictions.row_count

    @property
    def resampled(self) -> bool:
        """Whether the models were trained and tested on several splits of the rows."""
        return not self.by_dataset and self.results.test_train_ratio is not None

    @property
    def one_test_set(self) -> bool:
        """Whether each model was fitted once, and tested on rows that it had not seen."""
        return not (self.by_dataset or self.resampled or self.design.over_seeds or self.design.tests_on_training_rows)

    @property
    def pooled(self) -> bool:
        return not self.by_dataset and self.predictions is not None and self.predictions.pools(self.metric)

    @cached_property
    def values(self) -> Mapping[str, FloatArray]:
        """By model, the value in each iteration that defines the metric."""
        return {model: np.delete(values, self.left_out) for model, values in self.all_values.items()}

    @cached_property
    def means(self) -> Mapping[str, float]:
        return {model: float(values.mean()) for model, values in self.values.items()}

    @cached_property
    def best_first(self) -> list[str]:
        return sorted(self.means, key=lambda model: (round(-self.metric.sign * self.means[model], 12), model))

    @cached_property
    def measured(self) -> Mapping[str, Measurement]:
        return measure(self.per_row, self.metric, self.all_values)

    @cached_property
    def resamples(self) -> Mapping[str, FloatArray] | None:
        """By model, its value in each bootstrap resample of one test set. None where the jackknife serves as well."""
        return resample(self.per_row, self.metric)

    @cached_property
    def wrong(self) -> Mapping[str, BoolArray]:
        """By model, whether each row is wrong, for a metric that is a share of the rows."""
        formula, wrong_value = self.metric.formula, 0 if self.metric.higher_is_better else 1
        assert isinstance(formula, RowMean)
        truth = self.per_row.truth
        return {model: formula.per_row(truth, own) == wrong_value for model, own in self.per_row.by_model.items()}

    @property
    def multi_label(self) -> bool:
        return self.predictions is not None and self.predictions.target.sets is not None

    @property
    def weighted(self) -> bool:
        return self.predictions is not None and self.predictions.target.weights is not None

    @property
    def has_plain_rows(self) -> bool:
        """Whether the textbook tests apply: a built-in metric on one test set of independent, unweighted rows."""
        return self.one_test_set and self.metric.built_in and not (self.per_row.grouped or self.weighted)

    @cached_property
    def has_times(self) -> bool:
        """Whether the rows that count were seen at two or more times."""
        if self.predictions is None or self.predictions.keys.time is None:
            return False
        times = self.predictions.keys.time[self.counted_rows]
        return bool((times != times[0]).any())

    @cached_property
    def counted_rows(self) -> IntArray:
        """The rows that were tested and carry weight."""
        tested, weights = np.flatnonzero(np.bincount(self.per_row.rows)), self.per_row.target.weights
        return tested if weights is None else tested[weights[tested] > 0]

    def mean(self, a: str, b: str | None = None) -> float:
        return self.means[a] - (0 if b is None else self.means[b])

    def series(self, a: str, b: str | None) -> tuple[FloatArray, FloatArray]:
        """What a t-test takes as each model's iterations. Without b, the second series is zeros."""
        own = self._series[a]
        return own, np.zeros(len(own)) if b is None else self._series[b]

    def measured_difference(self, part: str, a: str, b: str | None) -> FloatArray:
        """Of one of the arrays in `Measurement`."""
        own = getattr(self.measured[a], part)
        return own if b is None else own - getattr(self.measured[b], part)

    def influence(self, a: str, b: str | None) -> FloatArray:
        return self.measured_difference("influence", a, b)

    def resolution(self, a: str, b: str | None) -> float:
        """The most that one further row, with those of its group that act as one, could move the difference."""
        return max(each.resolution * each.design_effect for each in (self.measured[a], self.measured[b or a]))

    def unseen_group_variance(self, a: str, b: str | None) -> float:
        """An allowance for the large groups or the heavy rows that the sample did not happen to hold."""
        if self.per_row.grouped:
            return unseen_group_variance(self.influence(a, b), self._unit_weights)
        return self._heavy_rows(a, b).variance if self.weighted else 0.0

    def degrees_of_freedom(self, a: str, b: str | None) -> float:
        """Of the variance over rows or groups: few where a few of them make it up, or carry the weight."""
        if self.weighted and not self.per_row.grouped:
            return self._heavy_rows(a, b).df
        return degrees_of_freedom(self.influence(a, b))

    def has_refit(self, name: str) -> bool:
        return self.predictions is not None and name in self.predictions.refits

    def refit_values(self, name: str, a: str, b: str | None) -> FloatArray | None:
        """The difference in each split of a refit, or None where there is none that defines the metric."""
        own = self.measured[a].refit_values.get(name)
        return own if own is None or b is None else own - self.measured[b].refit_values[name]

    def identical(self, a: str, b: str) -> bool:
        """The same scores, and no rows to show on how much the models agree. One may be a copy of the other."""
        return self.predictions is None and same_scores(self.values[a], self.values[b])

    def input_facts(self) -> dict[str, object]:
        """What the input was taken to be."""
        return {
            "name": self.results.name,
            "target": self.results.target_name if self.results.fitting else None,
            "layout": self.results.source.layout,
            "models": self.models,
            "higher_is_better": self.metric.higher_is_better,
            "positive": None if self.predictions is None else self.predictions.target.positive_label,
            "design": str(self.design),
            "rows": self.rows,
        }

    @cached_property
    def _unit_weights(self) -> FloatArray:
        """The weight of each row or group that was tested; without weights, its number of predictions."""
        predictions = self.per_row
        if predictions.truth.weights is None:
            return np.bincount(predictions.units).astype(float)
        times_tested = np.bincount(predictions.rows)[predictions.rows]
        return np.bincount(predictions.units, predictions.truth.weights / times_tested).astype(float)

    def _heavy_rows(self, a: str, b: str | None) -> HeavyRows:
        predictions, influence = self.per_row, self.influence(a, b)
        if len(influence) < predictions.unit_count:  # by block, which hides each row's part
            return HeavyRows(0.0, min(degrees_of_freedom(influence), effective_rows(self._unit_weights)))
        classes = np.empty(predictions.unit_count, dtype=int)
        classes[predictions.units] = predictions.truth.codes
        return heavy_rows(influence + self.measured_difference("mean_fall", a, b), self._unit_weights, classes)

    @cached_property
    def _series(self) -> Mapping[str, FloatArray]:
        """A pooled value has no iterations, so jackknife pseudo-values stand in."""
        if not self.pooled:
            return self.values
        return {
            model: each.values[0] + (len(each.influence) - 1) * each.influence for model, each in self.measured.items()
        }


def gather(results: Results, metric: str | Metric | None) -> Evidence:
    """The evidence on one metric, or an error where it would be too little for any test."""
    found = results.find_metric(metric)
    if results.datasets and results.per_row is not None:
        return _over_datasets(results.per_row, found)
    if results.datasets:
        raise EvalstatsError(
            f"The scores cover {counted(len(results.datasets), 'data set')}: {listing(results.datasets, 20)}. "
            "Choose one with dataset= (--dataset), or use rank to compare the models over all of them.",
            code="several_datasets",
            offers=[{"command": "rank"}, *({"dataset": name} for name in list(results.datasets)[:3])],
        )
    evidence = Evidence.of(results, found)
    evidence.check_testable()
    return evidence


def _over_datasets(predictions: Predictions, metric: Metric) -> Evidence:
    datasets = {}
    for name, dataset in predictions.by_dataset().items():
        try:
            datasets[name] = gather(dataset, metric)
        except EvalstatsError as error:
            raise type(error)(f"In the data set {name}: {error.message}", code=error.code) from None
    return Evidence.over(predictions, metric, datasets)


def _check_defined(metric: Metric, predictions: Predictions, defined: int) -> None:
    if predictions.unit_count < 2:
        unit = "group" if predictions.grouped else "row"
        raise TooLittleDataError(
            f"No variance can be estimated from one test {unit}. Test on more {unit}s.", code="too_little_data"
        )
    weights = predictions.truth.weights
    if weights is not None and np.count_nonzero(np.bincount(predictions.units, weights)) < 2:
        raise TooLittleDataError(
            "Fewer than two test rows or groups have a weight above 0. Test on more.", code="too_little_data"
        )
    possible = len(predictions.edges_for(metric)) - 1
    if defined >= min(possible, 2):
        return
    if predictions.target.sets is not None:
        raise TooLittleDataError(
            f"{metric.name} is undefined, because no label is on some test rows and not on others. Test on more rows.",
            code="undefined_metric",
        )
    if possible == 1:
        present = predictions.target.classes[np.flatnonzero(np.bincount(predictions.truth.codes, weights))]
        rows = "test rows" if weights is None else "test rows with a weight above 0"
        raise TooLittleDataError(
            f"{metric.name} is undefined, because the {rows} hold only {listing(map(repr, present.tolist()))}. "
            "Use a test set with every class, or another metric.",
            code="undefined_metric",
        )
    raise TooLittleDataError(
        f"{metric.name} is defined in {defined} of {possible} iterations, because the others' test rows lack a class. "
        "Use fewer, stratified folds, or another metric.",
        code="undefined_metric",
    )


def _plausible_designs(values: Mapping[str, FloatArray]) -> list[Offer]:
    """The usual numbers of folds that divide the number of scores, then repeated holdout and seeds."""
    count = min(map(len, values.values()))
    folds = [k for k in (10, 5) if count % k == 0] or [count]
    return [*({"folds": k} for k in folds), {"test_size": 0.2}, {"paired_seeds": True}]


def _check_scores(values: Mapping[str, FloatArray], design: Design) -> None:
    for model, scores in values.items():
        if len(scores) < 2:
            raise EvalstatsError(
                f"{model!r} has {counted(len(scores), 'score')}, from which no variance can be estimated. "
                "Give a score per fold or seed, or the predictions for each row (read_predictions, --truth).",
                code="too_little_data",
            )
    if design.test_train_ratio is None and not design.over_seeds:
        raise EvalstatsError(
            "The scores do not say how the data were split, and the test depends on it. Pass folds= (--folds) for "
            "cross-validation or test_size= (--test-size) for repeated holdout, or name a column of seeds with "
            "--column seed=NAME for retrainings on one test set. If each row is one test item, read them with "
            "read_items (--items).",
            code="no_design",
            offers=_plausible_designs(values),
        )


def row_influences(evidence: Evidence) -> dict[str, FloatArray]:
    """By model, how far its mean falls without each row; 0 for a row that was not tested.

    Empty for a custom metric that was measured on blocks of rows, or saved by group.
    """
    predictions = evidence.per_row
    influences: dict[str, FloatArray] = {model: np.zeros(len(predictions.target.codes)) for model in evidence.models}
    if evidence.by_dataset:
        assert predictions.keys.dataset is not None
        for name, rows in rows_by_value(predictions.keys.dataset).items():
            if not (own := row_influences(evidence.by_dataset[name])):
                return {}
            for model, influence in influences.items():
                influence[rows] = own[model] / len(evidence.by_dataset)
        return influences
    if not evidence.metric.built_in and goes_by_block(predictions, evidence.metric):
        return {}
    if predictions.grouped:
        evidence = replace(evidence, results=replace(predictions, keys=replace(predictions.keys, group=None)))
    tested = np.flatnonzero(np.bincount(predictions.rows))
    for model, influence in influences.items():
        if len(evidence.influence(model, None)) != len(tested):
            return {}
        influence[tested] = evidence.influence(model, None)
    return influences


def rare_class(evidence: Evidence) -> int | None:
    """The rarest class among the test rows, if it is rare. Several data sets have no classes in common."""
    if evidence.predictions is None or evidence.by_dataset:
        return None
    counts = evidence.predictions.class_counts
    rarest = int(np.where(counts > 0, counts, counts.max()).argmin())
    return rarest if counts[rarest] < RARE_SHARE * counts[counts > 0].mean() else None
