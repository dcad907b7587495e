"""What a metric is: a name, a direction, a range, and what it needs from a model."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from typing import Literal

import numpy as np

from evalstats.constants import DOUBT, TRAINING_WEIGHT_ERROR
from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import EvalstatsError, Offer, listing
from evalstats.core.metrics.formulas import Custom, Formula, RowMean
from evalstats.core.outcomes import ModelPredictions, Target

Needs = Literal["labels", "scores", "probabilities", "item_values"]
MetricFunction = Callable[..., float]  # of (y_true, y_pred), and of sample_weight where rows have weights


@dataclass(frozen=True)
class Traits:
    """What tests and reports need to know of a metric, beyond its formula."""

    synonyms: str = ""  # its names in other tools, separated by spaces
    share_of: Literal["wrong", "right"] | None = None  # it is the share of the rows that are so
    share_of_pairs: bool = False  # it is the share of positive and negative pairs in the right order
    # It is a proportion of some rows, and this says which.
    among: Callable[[Target, ModelPredictions], BoolArray] | None = None
    about_positive: bool = False  # it is about one class
    mean_of_many_classes: bool = False  # but with more than two, it is the mean over all
    has_averages: bool = False  # it also comes with _macro and _weighted
    picks_threshold: bool = False  # it is measured at a threshold that the test rows decide
    biased_upward: bool = False  # sampling error raises it on average, by up to `Formula.bias`
    doubt: float = DOUBT  # a probability so low that it counts as ruling a class out
    zero_if_unpredicted: bool = False  # a class that a model never predicts counts as 0
    punishes_confidence: bool = False  # one confident mistake can cost as much as many ordinary ones
    # The guarded t-test's weight on the variance between iterations.
    training_weight: float = TRAINING_WEIGHT_ERROR


@dataclass(frozen=True)
class Metric:
    """A measure of a model, given by your own function.

    Parameters
    ----------
    name : str
        What tables and arguments call it.
    function : callable
        Takes ``(y_true, y_pred)`` and returns one number. It gets the original labels. Where rows have weights, it
        gets them as ``sample_weight=``.
    higher_is_better : bool
        The metric's direction. It must be given.
    needs : {"labels", "scores", "probabilities"}, default "labels"
        What ``y_pred`` holds. Scores and probabilities are those of the positive class, or a column per class where
        there are more than two.
    bounds : (float, float), default (-inf, inf)
        The range of its values. Confidence intervals are clipped to it.
    label : str, optional
        Its name in sentences. By default, `name`.
    percent : bool, default False
        Whether reports write it as a percentage.
    scale : float, default 1
        100 where its values are percentages already.
    traits : Traits, optional
        What a built-in metric declares of itself. Leave it out.

    Examples
    --------
    >>> missed = es.Metric("missed", lambda truth, said: np.mean((truth == 1) & (said == 0)), higher_is_better=False)
    >>> table = pd.DataFrame({"truth": [0, 1, 1, 1], "old": [0, 1, 0, 0], "new": [0, 1, 1, 0]})
    >>> es.compare(es.read_predictions(table), metric=missed).summary["mean"].to_dict()
    {'old': 0.5, 'new': 0.25}
    """

    name: str
    function: MetricFunction | Formula | None = field(repr=False)  # None: only values are known
    higher_is_better: bool = None  # type: ignore[assignment]  # required, with a clearer error than Python's
    _: KW_ONLY
    needs: Needs = "labels"
    bounds: tuple[float, float] = (-inf, inf)
    label: str = ""
    percent: bool = False
    scale: float = 1
    traits: Traits = field(default=Traits(), repr=False)

    def __post_init__(self) -> None:
        if self.higher_is_better not in (True, False):
            raise EvalstatsError(
                f"The metric {self.name!r} has no direction. Pass higher_is_better=True or False.", code="no_direction"
            )
        if self.needs not in ("labels", "scores", "probabilities") and not self.built_in:
            raise EvalstatsError(
                f"needs={self.needs!r} is not known. Use 'labels', 'scores' or 'probabilities'.", code="unknown_needs"
            )
        if not (self.function is None or self.built_in or callable(self.function)):
            raise EvalstatsError(
                f"The metric {self.name!r} needs a function of (y_true, y_pred).", code="no_metric_function"
            )
        object.__setattr__(self, "label", self.label or self.name)

    @property
    def sign(self) -> int:
        """1 where higher is better, and otherwise −1."""
        return 1 if self.higher_is_better else -1

    @property
    def built_in(self) -> bool:
        """Whether evalstats computes it, and not a function of yours."""
        return isinstance(self.function, Formula)

    @property
    def is_row_mean(self) -> bool:
        """Whether it is the mean of a value per row."""
        return isinstance(self.function, RowMean)

    @property
    def is_share(self) -> bool:
        """Whether each row is just right or wrong, and it is the share of one kind.

        :meta private:
        """
        return self.traits.share_of is not None or (self.is_row_mean and self.traits.among is not None)

    @property
    def formula(self) -> Formula:
        """What computes it."""
        if self.function is None:
            raise EvalstatsError(
                f"A saved run keeps the values of {self.name!r} but not its function. "
                f"Pass metric=Metric({self.name!r}, function, ...) again.",
                code="metric_function_not_saved",
            )
        if isinstance(self.function, Formula):
            return self.function
        return Custom(self.name, self.function, self.needs == "labels", self.needs == "scores")

    def clip_difference(self, bounds: tuple[float, float]) -> tuple[float, float]:
        """Bounds on a difference, clipped to what the range allows. NaN stays NaN.

        :meta private:
        """
        span = self.bounds[1] - self.bounds[0]
        return max(bounds[0], -span), min(bounds[1], span)

    def values(self, model: str, truth: Target, predictions: ModelPredictions, edges: IntArray) -> FloatArray:
        """The metric in each iteration, checked. NaN is allowed only where even perfect predictions give it.

        :meta private:
        """
        self.check_target(truth)
        labels, scores = "labels" in predictions.held, "scores" in predictions.held
        self.check_model(model, labels=labels, scores=scores, probabilities=predictions.probabilities)
        self.formula.check_predictions(model, predictions)
        values = self.formula.by_iteration(truth, predictions, edges)
        for iteration in np.flatnonzero(np.isnan(values)):
            part = truth.take(slice(edges[iteration], edges[iteration + 1]))
            if part.weights is not None and not part.weights.any():
                continue
            perfect = ModelPredictions.nearly_sure(part.codes, len(part.classes))
            if part.has_every_class or not np.isnan(self.formula.overall(part, perfect)):
                raise EvalstatsError(
                    f"{self.name} is not a finite number for {model!r} in iteration {iteration}, whose rows hold "
                    f"{listing(part.classes[part.counts > 0])}. Make the metric give a number for any predictions.",
                    code="metric_not_finite",
                )
        low, high = self.bounds
        if not self.built_in and (outside := values[(values < low - 1e-9) | (values > high + 1e-9)]).size:
            raise EvalstatsError(
                f"{self.name} is {outside[0]:g} for {model!r}, outside its bounds of {low:g} to {high:g}. "
                "Correct the function or bounds=.",
                code="metric_out_of_bounds",
            )
        return values

    def check_target(self, target: Target) -> None:
        """Refuse classes that leave open which one the metric is about, and a target that its formula cannot take.

        :meta private:
        """
        if self.needs != "item_values" and not len(target.classes):
            raise EvalstatsError(
                f"{self.name} needs true classes and predicted {self.needs}, and items have only a score each. "
                "Read the models' answers with read_predictions (--truth), or use the metric that the items hold.",
                code=f"needs_{self.needs}",
            )
        if self.function is not None:
            self.formula.check_target(target)
        two_classes, of_labels = len(target.classes) == 2, self.needs == "labels"
        # A custom metric gets the scores of one class, and could silently take them for the other's.
        gets_one_column = callable(self.function) and not of_labels
        about_one = self.traits.about_positive and (two_classes or not self.traits.mean_of_many_classes)
        about_one = about_one or (gets_one_column and two_classes)
        if not about_one or target.positive is not None:
            return
        labels = target.classes[target.real_classes].tolist()
        averages = [f"{self.name}_macro", f"{self.name}_weighted"] if self.traits.has_averages else []
        otherwise = f", or use {listing(averages, last='or')}" if averages else ""
        raise EvalstatsError(
            f"{self.name} is about one class. Name it with positive= (--positive), "
            f"one of {listing(map(repr, labels), last='or')}{otherwise}.",
            code="no_positive_class",
            offers=[*({"positive": label} for label in labels), *({"metric": name} for name in averages)],
        )

    def check_model(self, model: str, *, labels: bool, scores: bool, probabilities: bool) -> None:
        """Refuse a model that does not give what this metric needs.

        :meta private:
        """
        if {"labels": labels, "scores": scores, "probabilities": probabilities}.get(self.needs, True):
            return
        need, remedy = {
            "labels": (
                "predicted labels",
                "Give its labels, or a threshold= (--threshold) for its scores, "
                "or use a metric of scores such as roc_auc.",
            ),
            "scores": (
                "class scores",
                "Give it predict_proba or decision_function (in a table, a column of scores), "
                "or use a metric of labels such as error.",
            ),
            "probabilities": (
                "class probabilities",
                "Give it predict_proba (in a table, scores from 0 to 1), or use another metric.",
            ),
        }[self.needs]
        offers: list[Offer] = [{"threshold": 0.5}] if self.needs == "labels" else []
        offers.append({"metric": "roc_auc" if scores else "error"})
        raise EvalstatsError(
            f"{self.name} needs {need}, which {model!r} does not give. {remedy}",
            code=f"needs_{self.needs}",
            offers=offers,
        )
