"""Fit every model on every split, and keep what they predict."""

from collections.abc import Iterable, Mapping

import pandas as pd

from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.core.fitting import Fitting
from evalstats.core.keys import Keys
from evalstats.core.metrics.metric import Metric
from evalstats.core.outcomes import Label
from evalstats.core.source import Source
from evalstats.running.argument_types import Classifier, Column, Features, Labels, StrategyLike
from evalstats.running.arguments import check_options, read_metrics
from evalstats.running.cache import CacheFolder, check_folder
from evalstats.running.columns import read_kept
from evalstats.running.data import Data
from evalstats.running.duplicates import with_duplicates_grouped
from evalstats.running.fitting import Job
from evalstats.running.learners import prepare
from evalstats.running.planning import make_plan, rare_class_findings, shuffled_date_findings
from evalstats.running.prefitted import prefitted_findings
from evalstats.running.provenance import start_fingerprint, versions
from evalstats.running.run import Run
from evalstats.running.runner import FitRunner
from evalstats.running.strategies import Resubstitution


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
) -> Run:
    """Fit copies of the models on the same splits, and keep every prediction.

    Parameters
    ----------
    models : mapping of str to classifier
        The models by name: anything with ``fit`` and ``predict``, such as a pipeline or a search.
    X : array, DataFrame, sparse matrix or list of texts
        The features, one row per observation. Models get them in the same type.
    y : array, Series or list
        Each row's class: text, whole numbers or booleans.
    strategy : strategy, scikit-learn splitter or list of (train, test) row positions, optional
        How to split the rows: `KFold`, `Holdout`, `LeaveOneOut`, `Bootstrap`, `Forward`, `Resubstitution` or your
        own splits. The default is ``KFold(5, repeats=5, halves=10)``, with 6 halves from 5,000 rows or groups on.
        With ``time=`` it is ``Forward()``.
    metrics : str, Metric or list of them, default "error"
        The metrics that the models must support, checked before fitting. The first is the default for `compare`.
    positive : label, optional
        The class that a binary metric, such as recall, is about. Labels 0 and 1 and booleans need none.
    groups : array, Series or list, optional
        Each row's group, such as its patient. A group is never on both sides of a split, unless the splits go
        forward in time.
    time : array, Series or list, optional
        Each row's date, or a number that orders the rows. The models then train on the past and test on what follows.
    weights : array, Series or list, optional
        How much each row counts in the metrics. The models do not get them: see ``fit_params``.
    keep : DataFrame, or mapping of str to column, optional
        Columns to slice the results by, as in ``compare(run, by="region")``. They are saved with the run.
    fit_params : mapping of str to mapping, optional
        By model, further arguments of its ``fit``, as in ``{"forest": {"sample_weight": weights}}``. Those with a value
        per row are cut to the training rows. In a pipeline, a name without a step's prefix goes to the classifier.
    group_duplicates : bool, default True
        Whether to treat the copies of a row as a group, where more rows repeat than chance explains.
    random_state : int, default 0
        Seeds the splits, and each model whose own ``random_state`` is None.
    n_jobs : int, optional
        The number of worker processes, or -1 for one per core. It does not change the numbers.
    progress : bool, optional
        Whether to show a progress bar. By default a slow run shows one on a terminal or in a notebook.
        Unless it is False, a run of 10,000 fits or more first gives their number on standard error.
    name : str, optional
        The data's name in reports.
    cache : path, optional
        A folder that keeps finished fits, so that a later run makes only the new ones.
    shortcuts : bool, default True
        Whether to use faster ways to the same predictions, such as fitting a shared pipeline step once.

    Returns
    -------
    Run
        The splits and every model's predictions. Pass it to `compare` or `gate`, or save it.

    Raises
    ------
    EvalstatsError
        If an argument is unusable or a fit fails. The message gives the remedy.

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
    check_options(random_state, n_jobs, name, progress=progress, shortcuts=shortcuts, group_duplicates=group_duplicates)
    seed = int(random_state)
    folder = None if cache is None else check_folder(cache)
    data = Data.of(X, y, groups, positive, time, weights)
    kept, spellings = read_kept(keep, data.rows)
    found = read_metrics(metrics, data.target)
    learners = prepare(models, fit_params, data, found, seed, shortcuts)
    fingerprint = start_fingerprint(data)
    duplicates: list[Finding] = []
    if group_duplicates and not isinstance(strategy, Resubstitution):
        data, duplicates = with_duplicates_grouped(data)
    units = data.units
    given = data.X, y, data.groups if duplicates else groups
    plan = make_plan(strategy, given, units, seed, len(learners), announce=progress is not False)
    findings = [*duplicates, *prefitted_findings(learners), *data.findings(), *spellings]
    findings += [*rare_class_findings(plan, data.target, units), *plan.findings, *shuffled_date_findings(plan, X)]

    job = Job(data, plan, {learner.name: learner for learner in learners}, seed)
    cache_folder = None
    if folder is not None:
        cache_folder = CacheFolder.of(folder, job, fingerprint())
        findings += cache_folder.findings
    runner = FitRunner(job, found, n_jobs, shortcuts, progress)
    runner.finish(cache_folder)
    main, refits, noticed = runner.results()
    fittings = {model: collector.fitting() for model, collector in runner.collectors.items()}
    return Run(
        target=data.target,
        by_model=main,
        design=plan.design,
        source=Source("run"),
        keys=Keys(group=data.groups, group_names=data.group_names, time=plan.time, repeat=plan.repeat, fold=plan.fold),
        splits=plan.splits,
        metrics=found,
        kept=kept,
        name=name,
        findings=(*findings, *noticed),
        refits=refits,
        fitting=Fitting(fittings, seed, data.features, fingerprint(), versions([each.model for each in learners])),
    )
