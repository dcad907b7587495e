"""The same results with less of their structure declared.

Dates, groups and seeds widen a gate's bounds. That must make a pass harder, and never hide a loss.
"""

from dataclasses import replace
from math import sqrt

from evalstats.core.predictions import Predictions
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods import default_method
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.paired_bootstrap import PairedBootstrap
from evalstats.inference.methods.task_mean import TaskMean
from evalstats.stats.estimate import StudentT


def without_time(evidence: Evidence) -> Evidence:
    predictions = evidence.per_row
    return replace(
        evidence,
        results=replace(predictions, keys=replace(predictions.keys, time=None)),
        tasks={name: without_time(task) for name, task in evidence.tasks.items()},
    )


def independent_rows(predictions: Predictions) -> Predictions:
    """Without times or groups."""
    keys = replace(predictions.keys, time=None, group=None, group_names=None)
    return replace(predictions, keys=keys, design=replace(predictions.design, grouped=False))


def fixed_models_method(evidence: Evidence) -> Method:
    """The test that counts the sampling variance of the rows, and none from seeds or training."""
    if evidence.tasks:
        method = TaskMean(evidence)
        method.by_task = {name: fixed_models_method(task) for name, task in evidence.tasks.items()}
        return method
    return default_method(evidence) if evidence.one_test_set else _RowJackknife(evidence)


class _RowJackknife(PairedBootstrap):
    """For rows that were predicted several times, or by several fits. Each row counts once."""

    def difference(self, a: str, b: str | None) -> StudentT:
        evidence, influence = self.evidence, self.evidence.influence(a, b)
        error = sqrt(influence @ influence * (1 - 1 / len(influence)) + evidence.unseen_group_variance(a, b))
        return StudentT(evidence.mean(a, b), error, evidence.degrees_of_freedom(a, b), evidence.resolution(a, b))
