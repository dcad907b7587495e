"""What a ranking does where a model failed on a data set, or was not run on it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, FloatArray, IntArray
from evalstats.core.errors import counted, listing
from evalstats.core.findings import Finding
from evalstats.inference.datasets import Collection

BATCH = 2**16  # scores at a time, so that memory does not grow with the pairs times the data sets


def by_shared_datasets(collection: Collection, a: IntArray, b: IntArray) -> Iterator[tuple[IntArray, BoolArray]]:
    """The pairs in batches, each with the data sets that both models of all its pairs were run on."""
    patterns, pattern_of = np.unique(~collection.gaps.to_numpy(bool).T, axis=0, return_inverse=True)
    kinds = pattern_of.ravel()[a] * len(patterns) + pattern_of.ravel()[b]
    order = np.argsort(kinds, kind="stable")
    batches: dict[bytes, list[IntArray]] = {}
    for lines in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
        first, second = divmod(kinds[lines[0]], len(patterns))
        batches.setdefault((patterns[first] & patterns[second]).tobytes(), []).append(lines)
    for shared, parts in batches.items():
        lines, size = np.concatenate(parts), 1 + BATCH // len(shared)
        for start in range(0, len(lines), size):
            yield lines[start : start + size], np.frombuffer(shared, dtype=bool)


def with_finite_failures(a: FloatArray, b: FloatArray, rope: float | None = None) -> tuple[FloatArray, FloatArray]:
    """Two models' merits, where a failure loses by more than any difference in score, and ties with another."""
    failed = np.isinf(a) | np.isinf(b)
    if not failed.any():
        return a, b
    first, second = np.where(failed, 0, a), np.where(failed, 0, b)
    loss = 2 * (np.abs(first - second).max(axis=-1, keepdims=True) + (rope or 0))
    loss[loss == 0] = 1
    return first - loss * np.isinf(a), second - loss * np.isinf(b)


def hole_findings(collection: Collection, uses_mean_ranks: bool) -> Iterator[Finding]:
    if failures := _by_model(collection.failures.notna()):
        yield Finding(
            "failed_results",
            f"{_clauses(failures, 'failed on')}. A failure ranks last and counts as the largest loss. No mean is "
            "given that would include one, and a pair's gain is over the data sets where both have scores.",
            {"models": failures},
            level="assumption",
        )
    if gaps := _by_model(collection.gaps):
        tests = (
            "So does the test." if uses_mean_ranks else "Each pair is tested on all data sets that both were run on."
        )
        yield Finding(
            "not_run",
            f"{_clauses(gaps, 'was not run on')}. Means and mean ranks rest on the {len(collection.ranked_on)} of "
            f"{len(collection.means)} data sets that all models were run on. {tests}",
            {"models": gaps, "ranked_on": collection.ranked_on},
            level="assumption",
        )


def _by_model(holes: pd.DataFrame) -> dict[str, list[str]]:
    return {str(model): list(holes.index[own]) for model, own in holes.loc[:, holes.any()].items()}


def _clauses(datasets: dict[str, list[str]], verb: str, most: int = 4) -> str:
    clauses = [f"{model} {verb} {listing(names, 3)}" for model, names in datasets.items()]
    rest = [f"likewise {counted(len(clauses) - most, 'other model')}"] if len(clauses) > most else []
    return "; ".join(clauses[:most] + rest)
