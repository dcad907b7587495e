"""Multi-label data, label by label: each is a problem of two classes, with the test that the design picks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.of_label_sets import LabelSetMetric, is_macro
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, each_label
from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence
from evalstats.inference.slices import MOST_CLASSES_CHECKED, tested_parts, worse_findings
from evalstats.measuring.resampling import MOST_UNITS


@dataclass(frozen=True, eq=False)
class LabelTests:
    """Two models on each label. The first is the one whose losses matter."""

    evidence: Evidence
    pair: tuple[str, str]
    alpha: float

    @classmethod
    def of(cls, evidence: Evidence, pair: tuple[str, str] | None, alpha: float) -> "LabelTests | None":
        """None where there are no labels to test. Several data sets have none in common."""
        if pair is None or not evidence.multi_label or evidence.by_dataset or evidence.design.tests_on_training_rows:
            return None
        return cls(evidence, pair, alpha)

    @property
    def metric(self) -> Metric:
        assert isinstance(self.evidence.metric, LabelSetMetric)
        return METRICS[self.evidence.metric.of_label]

    @property
    def are_few(self) -> bool:
        """Whether they are quick enough to test along with the verdict."""
        return self.evidence.per_row.target.label_sets.known <= MOST_CLASSES_CHECKED

    @cached_property
    def table(self) -> pd.DataFrame:
        """Worst first for the first model. `rows` counts those that have the label."""
        predictions = self.evidence.per_row.select_models(self.pair)
        truth = predictions.target.label_sets
        names = [str(name) for name in truth.names[: truth.known]]
        problems = _two_class_problems(predictions, self.metric)
        if self.evidence.has_plain_rows and not self.evidence.has_times and self.metric.needs == "labels":
            problems = map(_with_fewer_true_negatives, problems)
        parts = zip(((name,) for name in names), problems, strict=True)
        table = tested_parts(parts, len(names), self.metric, [self.pair], self.alpha, ["label"])
        table["rows"] = _rows_by_label(predictions)
        lost = table["better"] == self.pair[1]
        return table.iloc[np.lexsort((table["difference"], ~lost))].reset_index(drop=True)

    def findings(self) -> Iterator[Finding]:
        if self.are_few:
            yield from worse_findings(
                "worse_label", self.pair[0], self.table, "label " + self.table["label"], self.metric
            )


def absent_label_findings(evidence: Evidence) -> Iterator[Finding]:
    """For a mean over labels: those that the test rows lack, which no interval can allow for in full."""
    if not evidence.multi_label or evidence.by_dataset or not is_macro(evidence.metric):
        return
    predictions, metric = evidence.per_row, evidence.metric
    truth, rows = predictions.target.label_sets, _rows_by_label(predictions)
    effect = "is left out" if metric.name == "roc_auc" else "counts as 0"
    if absent := truth.names[: truth.known][rows == 0].tolist():
        text = (
            f"No test row has {counted(len(absent), 'label')} of the {truth.known:,} ({listing(absent, 3)}). "
            f"In the {metric.label}, such a label {effect}."
        )
        yield Finding("absent_labels", text, {"labels": absent}, level="assumption")
    elif (iterations := len(edges := predictions.edges_for(metric)) - 1) > 1:
        cells = np.split(
            predictions.truth.label_sets.matrix.indices, predictions.truth.label_sets.matrix.indptr[edges[1:-1]]
        )
        if lacking := sum(len(np.unique(own)) < truth.known for own in cells):
            text = (
                f"The test rows of {lacking:,} of the {iterations:,} iterations lack some label. "
                f"In the {metric.label} of that iteration, such a label {effect}."
            )
            remedy = "Use fewer folds, or a micro average."
            yield Finding("absent_labels", text, {"iterations": lacking}, remedy=remedy, level="assumption")


def _rows_by_label(predictions: Predictions) -> np.ndarray:
    truth, tested = predictions.target.label_sets, np.zeros(len(predictions.target.codes))
    tested[predictions.rows] = 1
    return truth.counts(tested)[: truth.known].astype(int)


def _with_fewer_true_negatives(problem: Predictions) -> Predictions:
    """They are most rows, and have no part in precision, recall or F1. Enough stay for the test to be the same."""
    needed = np.any([problem.target.codes, *(own.labels for own in problem.by_model.values())], axis=0)  # type: ignore[arg-type]
    needed[np.flatnonzero(~needed)[:MOST_UNITS]] = True
    return problem.take(np.flatnonzero(needed))


def _two_class_problems(predictions: Predictions, metric: Metric) -> Iterator[Predictions]:
    """One at a time, since together they would be dense."""

    def split(by_model: Mapping[str, ModelPredictions]) -> Iterator[dict[str, ModelPredictions]]:
        unused = {"scores" if metric.needs == "labels" else "sets": None}
        own = (each_label(replace(by_model[model], **unused)) for model in predictions.models)  # type: ignore[arg-type]
        return (dict(zip(predictions.models, each, strict=True)) for each in zip(*own, strict=True))

    main, others = (
        split(predictions.by_model),
        {name: split(each.by_model) for name, each in predictions.refits.items()},
    )
    for target in predictions.target.each_label():
        refits = {name: replace(each, by_model=next(others[name])) for name, each in predictions.refits.items()}
        yield replace(predictions, target=target, by_model=next(main), refits=refits, metrics=())
