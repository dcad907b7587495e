"""The public readers. Each is a call of the one pipeline in `reading`, or opens a saved run."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, cast

from numpy.typing import ArrayLike

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.core.spelling import find_name
from evalstats.reading.options import Options
from evalstats.reading.pipeline import read_results
from evalstats.reading.tables.read import TableSource, is_path


class FittedSearch(Protocol):
    """A scikit-learn search after `fit`, such as GridSearchCV."""

    cv_results_: dict[str, Any]


Names = str | Iterable[str] | None
Argument = Names | float | Mapping[Any, Any]
Sources = TableSource | Sequence[PathLike] | Mapping[str, Any] | FittedSearch


def read(
    source: Sources,
    *,
    truth: PathLike | Sequence[PathLike] | ArrayLike | None = None,
    items: bool = False,
    metric: str | None = None,
    models: Names = None,
    columns: Mapping[str, str] | None = None,
    id: str | None = None,
    groups: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    keep: Names = None,
    by: Names = None,
    drop: Names = None,
    use: Names = None,
    where: Mapping[str, object] | None = None,
    dataset: str | None = None,
    labels: Mapping[Label, Label] | None = None,
    missing: str | None = None,
    unlabelled: str | None = None,
    positive: Label | None = None,
    threshold: float | Mapping[str, float] | None = None,
    separator: str | None = None,
    higher_is_better: bool | None = None,
    folds: int | None = None,
    test_size: float | None = None,
    paired_seeds: bool = False,
    infer: bool = True,
    tool: str | None = None,
    header_rows: int = 1,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Any:
    """Read results that were made elsewhere: scores, predictions, a score per item, or saved runs.

    What you declare is never questioned. The rest is inferred from the values, and the findings say how.

    Parameters
    ----------
    source : path, pattern, table, list of paths, mapping or fitted search
        One table, or several that are joined. A pattern such as ``"runs/{dataset}/{model}_seed{seed}.npy"`` takes keys
        from the files' names. A mapping gives each model its table, its array, or a mapping of seed to either.
    truth : str, list of str or array, optional
        For predictions: the column of true classes, its names in several files, a file that holds them, or the
        classes themselves. A column called ``truth`` needs no naming.
    items : bool, default False
        Whether the tables hold a score for each test item, such as right or wrong, and no labels.
    metric : str, optional
        For scores and items: picks one of several metrics, or names the one that the source leaves unnamed.
    models : str or iterable of str, optional
        The models to read. Where each has a column, these columns are models and no others are.
    columns : mapping of str to str, optional
        The column for any of the roles ``model``, ``dataset``, ``repeat``, ``fold``, ``seed``, ``iteration``,
        ``sample``, ``metric``, ``value``, ``prediction``, ``score`` and ``confidence``. ``"index"`` is the column
        without a header, ``"a+b"`` joins two columns, and ``""`` says that no column has the role.
    id : str, optional
        The column that names each test row. Without one, rows pair by position, and the tables' truths must agree.
    groups : str, optional
        The column that says which rows belong together, such as one patient's.
    time : str, optional
        The column of dates or numbers that puts the rows in time order. By default, a column of dates.
    weights : str, optional
        The column that weighs each row in the metric.
    keep : str or iterable of str, optional
        Columns to slice by, which are neither models nor keys.
    by : str or iterable of str, optional
        The same, for columns that may be keys as well, such as the folds.
    drop : str or iterable of str, optional
        Columns to leave out. ``*`` matches any text, as in ``"*_std"``.
    use : str or iterable of str, optional
        Columns that must be there, and the only ones to read beside those that other arguments name. This declares
        them: their roles follow from the usual rules, also with ``infer=False``.
    where : mapping of str to a value or a list, optional
        Keeps only the rows with these values, as in ``{"split": "test"}``. A name that ends in ``!`` leaves them out.
    dataset : str, optional
        Picks one of several data sets.
    labels : mapping, optional
        The true class that each predicted label stands for, as in ``{1: "Yes", 0: "No"}``.
    missing : {"drop", "worst"}, optional
        What to do with rows or items that some model lacks, or leaves blank: leave them out for all models, or count
        them as that model's worst. By default they are an error. `gate` does not let a candidate gain by either.
        An item's worst is the metric's worst value, or the worst that occurs where the metric has no bound.
    unlabelled : {"drop", "random"}, optional
        What to do with rows whose truth is blank, or that a file of truths lacks. ``"drop"`` leaves them out.
        ``"random"`` keeps them for `gate`, and declares that the labelled rows are a random sample of those with the
        same pair of predictions, as after `rows_to_label`. It needs no labels at all.
    positive : str, number or bool, optional
        The class that high scores stand for and that binary metrics are about. 1 and True need no naming.
    threshold : float or mapping of model name to float, optional
        Gives the positive label, or each label of multi-label data, to each row whose score is at least this.
    separator : str, optional
        For multi-label data, the text between the labels in a cell, as in ``ml|nlp``; ``""`` says that such a cell is
        one class. Lists in cells, and a matrix of zeros and ones as the truth, need none.
    higher_is_better : bool, optional
        The direction of a metric whose name does not give it.
    folds : int, optional
        The scores come from cross-validation with this many folds. Needed only if the source does not show it.
    test_size : float, optional
        The results come from random holdouts of this share of the rows.
    paired_seeds : bool, default False
        Whether runs of different models with the same seed belong together.
    infer : bool, default True
        If false, only the columns that are declared are read.
    tool : str, optional
        The tool that wrote the files, such as ``"caret"``. By default it is recognised by its columns.
    header_rows : int, default 1
        The number of rows in the header. With 0, the columns are called 1, 2, ... With several, ``where`` can also
        pick columns by the name of a level.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a workbook that has several.

    Returns
    -------
    Predictions, Scores, Run or list of Run
        The input of `compare`, `gate`, `rank` and `plan`. Its ``findings`` say what was assumed or left out.

    Raises
    ------
    EvalstatsError
        If the source is unreadable or has two readings. Its ``offers`` are the arguments that would settle it.

    Notes
    -----
    Names and values that differ only in letter case or surrounding spaces are the same, unless a column holds an
    alphabet in both cases, genotypes (``Aa``, ``aa``) or codes (``01``, ``1``).

    Among the roles, ``value`` holds a metric's scores, ``prediction`` labels, ``score`` scores for the positive class,
    and ``confidence`` the probability of the predicted label. A confidence is left out unless it is declared; with two
    classes it then gives probabilities.

    Dates are written as ``2024-12-31``, ``20241231`` or ``31 Dec 2024``, or as ``01/02/2024`` if some day is above 12.
    In ARFF only a bare ``?`` is missing, and row weights and sparse or relational files are refused, as is xls.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [31, 58, 44], "label": [1, 0, 1], "old": [1, 1, 0], "new": [1, 0, 1]})
    >>> es.read(table, truth="label")
    <Predictions of old and new on 3 rows: one test set>
    """
    arguments = {name: value for name, value in locals().items() if name not in ("source", "items")}
    options = Options.of(arguments)
    paths: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    saved = [is_path(path) and os.fspath(path).lower().endswith(".evalstats") for path in paths]
    if not any(saved):
        return read_results(source, options, "items" if items else None)
    if not all(saved):
        raise EvalstatsError("Saved runs and tables cannot be paired. Give files of one kind.", code="bad_source")
    runs = _read_runs(paths, options)
    return runs if isinstance(source, list | tuple) else runs[0]


def _read_runs(paths: Sequence[PathLike], options: Options) -> list[Predictions]:
    from evalstats.core.combining import combine
    from evalstats.running.run import load

    options.check_for("runs")
    runs: list[Predictions] = [load(path) for path in paths]
    if options.positive is not None:
        runs = [run.with_positive(options.positive) for run in runs]
    if not options.models:
        return runs
    # Runs with the same models are on different data sets; the others are parts of one comparison.
    if len(runs) > 1 and not set(runs[0].models) & set(runs[1].models):
        runs = [combine(runs)]
    return [run.select_models([find_name("model", name, run.models) for name in options.models]) for run in runs]


def read_predictions(
    source: Sources, *, truth: PathLike | Sequence[PathLike] | ArrayLike | None = None, **options: Argument
) -> Predictions:
    """Read each row's true class and each model's labels or scores.

    Parameters
    ----------
    source : path, pattern, table, list of paths, or mapping
        One table with a column per model, or with a column of models; a file per model, or per model and seed; or a
        mapping of model name to a table, an array, or a mapping of seed to either. An array holds labels, scores, or
        a column of probabilities or logits per class, in sorted order.
    truth : str, list of str or array, default "truth"
        The column of true classes, its names in several files, a file that holds them, or the classes themselves.
    **options : optional
        The other arguments of `read`.

    Returns
    -------
    Predictions
        The input of `compare`, `gate`, `rank` and `plan`.

    Notes
    -----
    With folds, each repeat must test every row once, and each fold must test whole groups. A ``seed`` beside ``fold``
    numbers the repeats. Folds that follow each other in time are forward splits, the first of which is taken to train
    on as many rows as it tests.

    Examples
    --------
    >>> es.read_predictions({"old": [1, 1, 0], "new": {0: [1, 0, 0], 1: [1, 0, 1]}}, truth=[1, 0, 0])
    <Predictions of old and new on 3 rows: independent training seeds on one test set>
    """
    return cast(Predictions, read_results(source, Options.of({"truth": truth, **options}), "predictions"))


def read_items(source: Sources, *, metric: str | None = None, **options: Argument) -> Predictions:
    """Read a score per item and model: right or wrong, or any number. Several samples of one item are averaged.

    Parameters
    ----------
    source : path, pattern, table, list of paths, or mapping
        One table with a column per model, or with a column of models; files such as the logs of
        lm-evaluation-harness or Inspect; or a mapping of model name to a table, an array, or a mapping of seed to
        either.
    metric : str, optional
        Picks one of several columns of scores, or names the scores. Ones and zeros are accuracy by default.
    **options : optional
        The other arguments of `read`.

    Returns
    -------
    Predictions
        The input of `compare`, `gate`, `rank` and `plan`.

    Examples
    --------
    >>> es.read_items(pd.DataFrame({"id": ["q1", "q2", "q3"], "small": [1, 0, 0], "large": [1, 1, 0]}))
    <Predictions of small and large on 3 rows: one test set>
    """
    return cast(Predictions, read_results(source, Options.of({"metric": metric, **options}), "items"))


def read_scores(source: Sources, *, metric: str | None = None, **options: Argument) -> Scores:
    """Read scores that were computed elsewhere: a value per model and fold, seed or data set.

    Parameters
    ----------
    source : path, pattern, table, list of paths, mapping or fitted search
        A table with a row or a column per model; another tool's export; a file per model or per data set; a mapping
        of model name to a vector, a table or the result of ``cross_validate``; or a fitted scikit-learn search or its
        ``cv_results_``.
    metric : str, optional
        Picks one of several metrics, or names the one that the source leaves unnamed.
    **options : optional
        The other arguments of `read`.

    Returns
    -------
    Scores
        The input of `compare`, `gate`, `rank` and `plan`.

    Notes
    -----
    Rows pair by their keys, or else in their order. Scores keep their scale: they are percentages if they are mostly
    above 1, carry percent signs, or are named like ``error (%)``. A failure in one fold or seed is a failure on that
    data set. A model may lack a data set or an independent seed, but any other missing score is an error.

    A search's candidates, and a tracker's runs, are named by the parameters that differ. A value that looks like a
    key, a token or a password is numbered and not shown.

    Examples
    --------
    >>> vectors = {"forest": [0.91, 0.88, 0.93], "knn": [0.88, 0.87, 0.89]}
    >>> print(es.read_scores(vectors, metric="accuracy", test_size=0.25).design)
    3 × holdout of 25%
    """
    return cast(Scores, read_results(source, Options.of({"metric": metric, **options}), "scores"))
