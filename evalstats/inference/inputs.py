"""What `compare`, `gate` and `rank` take, and finding the items that its data sets share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from evalstats.constants import SHARED_ITEMS_ALPHA
from evalstats.core.arrays import FloatArray, IntArray
from evalstats.core.combining import are_runs, combine
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Label
from evalstats.core.predictions import Predictions
from evalstats.core.scores import Scores
from evalstats.inference.arguments import find_model

Results = Predictions | Scores


def as_results(results: Results | Sequence[Predictions], positive: Label | None = None) -> Results:
    if isinstance(results, Sequence) and are_runs(results):
        results = combine(results)
    if not isinstance(results, Results):
        raise EvalstatsError(
            f"A {type(results).__name__} cannot be compared as it is. Pass a Run, a list of runs, "
            "or what read_scores or read_predictions returns.",
            code="wrong_kind",
        )
    if isinstance(results, Predictions) and results.datasets:
        (results,) = with_shared_items([results])
    if positive is None:
        return results
    if results.fitting is None:  # a reader needs it to know what the scores mean
        raise EvalstatsError(
            "Here positive= is for a run. For a prediction table, pass it to read_predictions.",
            code="argument_does_not_apply",
        )
    return results.with_positive(positive)


def select_models(results: Results, names: Sequence[str]) -> Results:
    """The same results with only the models of these names."""
    return results.select_models([find_scored_model(name, results) for name in names])


def find_scored_model(name: str, results: Results) -> str:
    """The model of this name, unless it failed."""
    failures = results.fitting.failures if results.fitting else {}
    model = find_model(name, [*results.models, *failures])
    if model in failures:
        message = f"{model!r} has no results, because it {failures[model]}. Mend it, and run it again."
        raise EvalstatsError(message, code="fit_failed")
    return model


def findings_by_dataset(by_dataset: Mapping[str, Results]) -> Iterator[Finding]:
    for name, results in by_dataset.items():
        for each in results.findings:
            yield replace(each, statement=f"{name}: {each.statement}", values={**each.values, "dataset": name})


def with_shared_items(studies: Sequence[Predictions]) -> list[Predictions]:
    """The same results, with `keys.item` filled in if their data sets share items.

    An id can name the same item in two data sets, or merely restart in each. It names the same item if the truths
    agree on all common ids, or if the models' results on those ids are correlated. Each study holds one data set or
    several. Without ids, a row's position stands in.
    """
    ids = pd.factorize(np.concatenate([_ids(each) for each in studies]))[0]
    if ids.max() + 1 == len(ids):
        return list(studies)
    datasets = _numbered([_datasets(each) for each in studies])
    # Items have no truth, so each of their data sets counts as a class of its own, and agrees with no other.
    truths = _truths(studies) if all(len(each.target.classes) for each in studies) else datasets
    if all(each.target.sets for each in studies):
        truths = pd.factorize(np.concatenate([each.target.label_sets.hashes() for each in studies]))[0]
    sources = _linked_by_truth(datasets, ids, truths)[datasets]
    if sources.any() and all(each.keys.row is not None for each in studies):
        residuals = _centred(_row_results(studies), _pairs(datasets, truths))
        if _are_correlated(residuals, _pairs(sources, ids), ids):
            sources = np.zeros_like(sources)
    items = _pairs(sources, ids)
    if items.max() + 1 == len(items):
        return list(studies)
    parts = np.split(items, np.cumsum([len(each.target.codes) for each in studies])[:-1])
    return [replace(each, keys=replace(each.keys, item=own)) for each, own in zip(studies, parts, strict=True)]


def _linked_by_truth(datasets: IntArray, ids: IntArray, truths: IntArray) -> IntArray:
    """A number for each data set, the same for those whose common ids all have equal truths."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    def in_common(keys: IntArray) -> FloatArray:
        holds = csr_array((np.ones(len(keys)), (datasets, keys)))
        return (holds @ holds.T).toarray()

    common = in_common(ids)
    return connected_components((common > 0) & (in_common(_pairs(ids, truths)) == common))[1]


def _are_correlated(residuals: Sequence[FloatArray], items: IntArray, ids: IntArray) -> bool:
    """A one-sided z-test of the products of a model's residuals on different items with one id."""
    products = np.zeros(ids.max() + 1)
    for own in residuals:
        products += np.bincount(ids, own * (np.bincount(ids, own)[ids] - np.bincount(items, own)[items]))
    return bool(products.sum() > -ndtri(SHARED_ITEMS_ALPHA) * np.sqrt(products @ products))


def _row_results(studies: Sequence[Predictions]) -> list[FloatArray]:
    models = [model for model in studies[0].models if all(model in each.by_model for each in studies)]
    return [np.concatenate([_mean_by_row(each.of_model(model), model) for each in studies]) for model in models]


def _mean_by_row(predictions: Predictions, model: str) -> FloatArray:
    """The item's value, whether the label is right, or the true class's score, over seeds and iterations."""
    own, truth, rows = predictions.by_model[model], predictions.truth.codes, len(predictions.target.codes)
    if own.item_values is not None:
        values = own.item_values
    elif own.has_labels:
        values = (~predictions.truth.is_wrong(own)).astype(float)
    elif predictions.truth.sets is not None:
        values = (predictions.truth.sets.matrix * own.scores).sum(axis=1)
    else:
        assert own.scores is not None
        values = own.scores[np.arange(len(truth)), truth]
    return np.bincount(predictions.rows, values, rows) / np.bincount(predictions.rows, minlength=rows).clip(1)


def _centred(columns: Sequence[FloatArray], strata: IntArray) -> list[FloatArray]:
    """Within each class of each data set, since sorting by class would otherwise correlate unrelated rows."""
    return [each - (np.bincount(strata, each) / np.bincount(strata))[strata] for each in columns]


def _ids(study: Predictions) -> np.ndarray:
    if study.keys.row is not None:
        return np.asarray(study.keys.row)
    return pd.Series(study.target.codes).groupby(_datasets(study)).cumcount().to_numpy()


def _datasets(study: Predictions) -> IntArray:
    return np.zeros(len(study.target.codes), dtype=int) if study.keys.dataset is None else study.keys.dataset.codes


def _truths(studies: Sequence[Predictions]) -> IntArray:
    """Numbered by label, since each study has its own list of classes."""
    labels = pd.Index(list({str(label): None for each in studies for label in each.target.classes}))
    return np.concatenate([labels.get_indexer([*map(str, each.target.classes)])[each.target.codes] for each in studies])


def _numbered(parts: Sequence[IntArray]) -> IntArray:
    """Joined, so that no two parts have a number in common."""
    return _pairs(np.repeat(np.arange(len(parts)), [len(each) for each in parts]), np.concatenate(parts))


def _pairs(first: IntArray, second: IntArray) -> IntArray:
    """A number for each distinct pair, without gaps."""
    return pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0]
