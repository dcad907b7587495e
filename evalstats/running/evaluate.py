"""Fit every model on every split, and keep what they predict."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, Literal, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.core.fitting import Fitting
from evalstats.core.keys import Keys
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS, metric_for
from evalstats.core.outcomes import Label, Target
from evalstats.core.source import Source
from evalstats.running.columns import read_kept
from evalstats.running.data import Data, start_fingerprint
from evalstats.running.duplicates import with_duplicates_grouped
from evalstats.running.estimators.description import shown
from evalstats.running.estimators.inspection import versions
from evalstats.running.estimators.learner import prefitted_findings, prepare
from evalstats.running.fitting.cache import FitCache, check_folder
from evalstats.running.fitting.job import Job
from evalstats.running.fitting.runner import FitRunner
from evalstats.running.planning.planner import make_plan, rare_class_findings, shuffled_date_findings
from evalstats.running.planning.split_plan import SizeLimit
from evalstats.running.planning.strategies import Resubstitution, Strategy, is_whole
from evalstats.running.run import Run

_SCORING = ("predict_proba", "decision_function")
OVERRIDABLE_METRICS = {
    "specificity",
    "npv",
    "quadratic_kappa",
    "ece",
}  # built in, but often written by hand: a user's own wins


class Classifier(Protocol):
    """A model with scikit-learn's `fit` and `predict`."""

    def fit(self, X: Any, y: Any, /) -> object: ...
    def predict(self, X: Any, /) -> ArrayLike: ...


class Splitter(Protocol):
    """A scikit-learn cross-validator, such as `GroupKFold`."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


class Shaped(Protocol):
    """An array, a Series, a DataFrame or a sparse matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Features: TypeAlias = Shaped | Sequence[object]
Labels: TypeAlias = Shaped | Sequence[Hashable]
Column: TypeAlias = Shaped | Sequence[object]
StrategyLike: TypeAlias = Strategy | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]


def evaluate(
    models: Mapping[str, Classifier],
    X: Features,
    y: Labels,
    *,
    strategy: StrategyLike | None = None,
    metrics: str | Metric | Iterable[str | Metric] = "error",
    positive: Label | None = None,
    groups: Labels | None = None,
    time: Column | None = None,
    weights: Column | None = None,
    keep: pd.DataFrame | pd.Series | Mapping[str, Column] | None = None,
    fit_params: Mapping[str, Mapping[str, object]] | None = None,
    group_duplicates: bool = True,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    name: str | None = None,
    cache: PathLike | None = None,
    shortcuts: bool = True,
    on_error: Literal["raise", "record"] = "raise",
) -> Run:
    """Fit copies of the models on the same splits, and keep every prediction.

    Parameters
    ----------
    models : mapping of str to classifier
        The models by name: anything with ``fit`` and ``predict``, such as a pipeline or a search.
    X : array, DataFrame, sparse matrix or list of texts
        The features, one row per observation. Models get them in the same type, but sparse formats other than CSR
        and CSC become CSR. A square precomputed kernel is cut to the training rows' columns too.
    y : array, Series, list, DataFrame or sparse matrix
        Each row's class: text, whole numbers or booleans. For multi-label data, a matrix of zeros and ones with a
        column per label, which models get in the same type.
    strategy : strategy, scikit-learn splitter or list of (train, test) row positions, optional
        How to split the rows: `KFold`, `Holdout`, `LeaveOneOut`, `Bootstrap`, `Forward`, `Resubstitution` or your
        own splits. The default is ``KFold(5, repeats=5, halves=10)``, with 6 halves from 5,000 rows or groups on.
        With ``time=`` it is ``Forward()``, and any other splits must also test on later rows than they train on.
        scikit-learn's ``LeaveOneOut`` and ``LeaveOneGroupOut`` count as `LeaveOneOut`.
    metrics : str, Metric or list of them, default "error"
        The metrics that the models must support, checked before fitting. The first is the default for `compare`.
    positive : label, optional
        The class that a binary metric, such as recall, is about. Labels 0 and 1 and booleans need none.
    groups : array, Series or list, optional
        Each row's group, such as its patient. A group is never on both sides of a split, unless the splits go
        forward in time. A model's inner ``cv`` that splits by group gets the training rows' groups.
    time : array, Series or list, optional
        Each row's date, or a number that orders the rows. The models then train on the past and test on what follows.
        The rows need not be sorted. Dates may be text such as ``2024-03-31``, and time zones are converted to UTC.
    weights : array, Series or list, optional
        How much each row counts in the metrics. The models do not get them: see ``fit_params``.
    keep : DataFrame, or mapping of str to column, optional
        Columns to slice the results by, as in ``compare(run, by="region")``. They are saved with the run.
        Missing values form the slice ``(blank)``.
    fit_params : mapping of str to mapping, optional
        By model, further arguments of its ``fit``, as in ``{"forest": {"sample_weight": weights}}``. Those with a value
        per row are cut to the training rows. In a pipeline, a name without a step's prefix goes to the classifier,
        except under scikit-learn's metadata routing.
    group_duplicates : bool, default True
        Whether to treat each set of duplicate rows as a group, where more rows repeat than chance explains.
        Columns of whole numbers that never repeat are taken for ids, and ignored. Chance repeats can be taken for
        duplicates where all columns, and the class, follow from one category.
    random_state : int, default 0
        Seeds the splits, each ``random_state``, ``random_seed`` or ``seed`` left at None in a model or splitter, and
        numpy's and Python's global generators during each fit. Components of one class in a model get different seeds.
    n_jobs : int, optional
        The number of worker processes, or -1 for one per core. It does not change the numbers, since each fit uses one
        BLAS thread. Boosting libraries keep their own threads: if their last digits vary, fix that number in the model.
        Every joblib backend works, but in threads the fits that may use the global random generators take turns.
    progress : bool, optional
        Whether to show a progress bar. By default a slow run shows one on a terminal or in a notebook.
        Unless it is False, a run of 10,000 fits or more first gives their number on standard error.
    name : str, optional
        The data's name in reports.
    cache : path, optional
        A folder that keeps finished fits, so that a later run makes only the new ones.
    shortcuts : bool, default True
        Whether to use faster ways to the same predictions, such as fitting a shared pipeline step once.
        With False, even short work is sent to the workers.
    on_error : {"raise", "record"}, default "raise"
        With "record", a model that fails is left out and the others finish. `Run.failures` keeps its message, and
        `rank` places it last on this data set.

    Returns
    -------
    Run
        The splits and every model's predictions. Pass it to `compare` or `gate`, or save it.

    Raises
    ------
    EvalstatsError
        If an argument is unusable or a fit fails. The message gives the remedy.

    Notes
    -----
    Models are trained on your own labels, so ``class_weight={"spam": 5}`` works. Only XGBoost itself is given the
    classes as 0 to k - 1.

    Class scores come from ``predict_proba``, or else from ``decision_function``. A class that a training set lacks
    ranks last. With two classes, AUC and average precision use ``decision_function`` where a model has one, as
    scikit-learn's scorers do. Numbers from ``predict_proba`` that are no probabilities serve only to rank the rows.

    A model's inner ``cv``, as in a search or a calibration, keeps duplicate training rows together. Where it cannot,
    as with early stopping, a bootstrap stops. With the data's own duplicates the run goes on and names the model: its
    test results are valid, but it may be tuned worse than it could be.

    Beyond your data, a run holds the predictions and, in each process, one split's copy of the data, the output of
    any shared step, and what the model allocates to fit.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> run = es.evaluate({"bayes": GaussianNB(), "majority": DummyClassifier()}, X, y)
    >>> run.errors().mean().round(2).to_dict()
    {'bayes': 0.05, 'majority': 0.67}
    """
    _check_options(
        random_state, n_jobs, name, progress=progress, shortcuts=shortcuts, group_duplicates=group_duplicates
    )
    if on_error not in ("raise", "record"):
        raise EvalstatsError(f"on_error= is {shown(on_error)}. Give 'raise' or 'record'.", code="bad_argument")
    seed = int(random_state)
    folder = None if cache is None else check_folder(cache)
    data = Data.of(X, y, groups, positive, time, weights)
    kept, spellings = read_kept(keep, data.rows)
    chosen_metrics = _read_metrics(metrics, data.target)
    learners = prepare(models, fit_params, data, chosen_metrics, seed, shortcuts)
    fingerprint = start_fingerprint(data)
    duplicate_findings: list[Finding] = []
    if group_duplicates and not isinstance(strategy, Resubstitution):
        data, duplicate_findings = with_duplicates_grouped(data)
    units = data.units
    given = data.X, y, data.groups if duplicate_findings else groups
    plan = make_plan(strategy, given, units, seed, len(learners), announce=progress is not False)
    if data.target.sets and any(hasattr(each.model, name) for each in learners for name in _SCORING):
        SizeLimit(data.target.sets.known, len(learners)).check(len(plan.splits), len(plan.splits.test_rows))
    findings = [*duplicate_findings, *prefitted_findings(learners), *data.findings(), *spellings]
    findings += [*rare_class_findings(plan, data.target, units), *plan.findings, *shuffled_date_findings(plan, X)]

    job = Job(data, plan, {learner.name: learner for learner in learners}, seed)
    fit_cache = None if folder is None else FitCache(folder, job, fingerprint())
    findings += fit_cache.findings if fit_cache else []
    runner = FitRunner(job, chosen_metrics, n_jobs, shortcuts, progress, record=on_error == "record")
    runner.finish(fit_cache)
    main, refits, fit_findings = runner.results()
    fittings = {model: collector.fitting() for model, collector in runner.collectors.items()}
    return Run(
        target=data.target,
        by_model=main,
        design=replace(plan.design, stratified=False) if data.target.sets else plan.design,
        source=Source("run"),
        keys=Keys(group=data.groups, group_names=data.group_names, time=plan.time, repeat=plan.repeat, fold=plan.fold),
        splits=plan.splits,
        metrics=chosen_metrics,
        kept=kept,
        name=name,
        findings=(*findings, *fit_findings),
        refits=refits,
        fitting=Fitting(
            fittings, seed, data.features, fingerprint(), versions([each.model for each in learners]), runner.failures
        ),
    )


def _read_metrics(metrics: Any, target: Target) -> tuple[Metric, ...]:
    if isinstance(metrics, Set | Mapping):
        raise EvalstatsError(f"metrics= is a {type(metrics).__name__}. Give a list; its first metric is the default.")
    found: dict[str, Metric] = {}
    for given in metrics if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]:
        if not isinstance(given, str | Metric):
            raise EvalstatsError(
                f"metrics= holds {shown(given)}. Give a metric's name, "
                "or wrap a function as Metric(name, function, higher_is_better=...)."
            )
        metric = metric_for(target, given)
        if not isinstance(metric.name, str) or not metric.name.strip() or metric.function is None:
            raise EvalstatsError(f"The metric {metric.name!r} needs a name and a function of (y_true, y_pred).")
        if (
            METRICS.get(metric.name, metric) is not metric
            and not metric.built_in
            and metric.name not in OVERRIDABLE_METRICS
        ):
            raise EvalstatsError(f"{metric.name!r} is the name of a built-in metric. Give yours another name.")
        if metric.name in found:
            raise EvalstatsError(f"metrics= (--metric) holds {metric.name!r} twice. Give each metric once.")
        metric.check_target(target)
        found[metric.name] = metric
    if not found:
        raise EvalstatsError("metrics= is empty. Give at least one, such as 'error'.")
    return tuple(found.values())


def _check_options(random_state: Any, n_jobs: Any, name: Any, **switches: Any) -> None:
    if not is_whole(random_state) or not 0 <= random_state < 2**32:
        raise EvalstatsError(
            f"random_state= (--seed) is {random_state!r}. Give a whole number from 0 to {2**32 - 1}, "
            "so that the run can be repeated."
        )
    if n_jobs is not None and (not is_whole(n_jobs) or n_jobs == 0):
        raise EvalstatsError(f"n_jobs= (--jobs) is {n_jobs!r}. Give the number of workers, or -1 for one per core.")
    if name is not None and not isinstance(name, str):
        raise EvalstatsError(f"name= is {name!r}. Give the data's name as text.")
    for argument, value in switches.items():
        if value not in (True, False, None):
            raise EvalstatsError(f"{argument}= is {value!r}. Give True or False.")
