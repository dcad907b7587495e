"""What `evaluate` returns: predictions, with how they were fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.arrays import owners
from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.core.fitting import Fitting, ModelFitting
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.core.splits import Splits
from evalstats.measuring.measure import measure_for_saving
from evalstats.storage import run_file


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Predictions):
    """Every prediction of every model in every iteration. No later metric, test or report needs a refit.

    A run has all the attributes of `Predictions`.

    Attributes
    ----------
    splits : sequence of (ndarray, ndarray)
        The positions of each iteration's training rows and test rows.
    fitting : Fitting
        The seed, the fit times, the models' parameters and the libraries' versions.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> es.evaluate({"bayes": GaussianNB()}, *load_iris(return_X_y=True), strategy=es.KFold(3))
    <Run of bayes on 150 rows: stratified 3-fold cross-validation>
    """

    splits: Splits
    fitting: Fitting

    @property
    def fits(self) -> Mapping[str, ModelFitting]:
        """By model: the `seconds` of each fit, its `parameters`, a search's `choices` and any `shortcut`."""
        return self.fitting.by_model

    @property
    def failures(self) -> Mapping[str, str]:
        """By model that failed under ``on_error="record"``: where it did, and its message."""
        return self.fitting.failures

    def errors(self) -> pd.DataFrame:
        """Give each model's error rate in each iteration.

        Returns
        -------
        DataFrame
            A row per iteration and a column per model.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(8), [0, 0, 0, 1] * 2, strategy=es.KFold(2))
        >>> run.errors()["majority"].tolist()
        [0.25, 0.25]
        """
        return self.scores("error")

    def scores(self, metric: str | Metric | None = None) -> pd.DataFrame:
        """Give each model's value of any metric in each iteration, with no refit.

        Parameters
        ----------
        metric : str or Metric, optional
            By default, the first of the run's metrics.

        Returns
        -------
        DataFrame
            A row per iteration and a column per model, with NaN where an iteration's true classes leave the metric
            undefined. Leave-one-out gives a single row, ``pooled``, for a metric that is no mean over rows.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(8), [0, 0, 0, 1] * 2, strategy=es.KFold(2))
        >>> run.scores("balanced_accuracy")["majority"].tolist()
        [0.5, 0.5]
        """
        found = self.find_metric(metric)
        table = pd.DataFrame(self.values(found), index=["pooled"] if self.pools(found) else None)
        return table.rename_axis("iteration")

    def predictions(self, *, scores: bool = False) -> pd.DataFrame:
        """Give every prediction as a table, which `read_predictions` reads back.

        Parameters
        ----------
        scores : bool, default False
            Whether to add each model's class scores: ``MODEL_proba_CLASS`` for probabilities, ``MODEL_score_CLASS`` for
            other scores, and ``MODEL_decision`` for the decision function of a two-class model that has both.

        Returns
        -------
        DataFrame
            A row per prediction, with the columns ``iteration``, ``row``, ``truth`` and each model's label.
            A run with groups, times or weights adds ``group``, ``time`` or ``weight``, and resubstitution ``split``.
            If a model has one of those names, the run's own column gets a trailing ``_``.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(8), [0, 0, 0, 1] * 2, strategy=es.KFold(2))
        >>> list(run.predictions())
        ['iteration', 'row', 'truth', 'majority']
        """
        return _prediction_table(self, scores)

    def save(self, path: PathLike) -> Path:
        """Write the run to a file that `load` reads back.

        Parameters
        ----------
        path : str or path
            A name that ends in ``.evalstats``. The file holds no model, feature or pickle.

        Returns
        -------
        Path
            The file that was written.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(8), [0, 0, 0, 1] * 2, strategy=es.KFold(2))
        >>> run.save("majority.evalstats").name
        'majority.evalstats'
        """
        path = run_file.check_path(path)
        measurements = {metric.name: measure_for_saving(self, metric) for metric in self.metrics if not metric.built_in}
        run_file.write(replace(self, measurements=measurements), path)
        return path


def load(path: PathLike) -> Run:
    """Read a run that `Run.save` wrote, with this release or an earlier one. No code in the file is ever run.

    Parameters
    ----------
    path : str or path
        A ``.evalstats`` file.

    Returns
    -------
    Run
        The run as it was saved. A custom metric keeps its results, but not its function.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> run = es.evaluate({"majority": DummyClassifier()}, np.eye(8), [0, 0, 0, 1] * 2, strategy=es.KFold(2))
    >>> es.load(run.save("majority.evalstats"))
    <Run of majority on 8 rows: stratified 2-fold cross-validation>
    """
    return run_file.read(path, Run)


def _prediction_table(run: Predictions, scores: bool) -> pd.DataFrame:
    columns = {}
    for name, column in _keys(run):
        columns[f"{name}_" if name in run.by_model else name] = column
    for model, own in run.by_model.items():
        columns[model] = sets.lists(own.sets) if (sets := run.target.sets) else run.target.classes[own.labels]
        for name, column in _scores(run, model) if scores else ():
            if name in run.by_model:
                raise EvalstatsError(f"The model {name!r} is named like a column of scores of {model!r}. Rename it.")
            columns[name] = column
    return pd.DataFrame(columns)


def _keys(run: Predictions) -> Iterator[tuple[str, Any]]:
    keys, rows = run.keys, run.rows
    yield "iteration", owners(run.edges)
    yield "row", rows.astype(np.intp)
    sets = run.truth.sets
    yield "truth", sets.lists(sets.matrix) if sets else run.target.classes[run.truth.codes]
    if keys.group is not None:
        groups = keys.group[rows].astype(np.intp)
        yield "group", groups if keys.group_names is None else keys.group_names[groups]
    if keys.time is not None:
        yield "time", keys.time[rows]
    if run.truth.weights is not None:
        yield "weight", run.truth.weights
    if run.design.tests_on_training_rows:
        yield "split", "train"  # so that it cannot be taken for a test set


def _scores(run: Predictions, model: str) -> Iterator[tuple[str, Any]]:
    own = run.by_model[model]
    if own.scores is not None:
        kind = "proba" if own.probabilities else "score"
        names = run.target.sets.names if run.target.sets else run.target.classes
        for label, column in zip(names.tolist(), own.scores.T, strict=True):
            yield f"{model}_{kind}_{label}", column
    if own.decision_values is not None:
        yield f"{model}_decision", own.decision_values
