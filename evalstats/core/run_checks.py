"""Whether the parts of a run that came from a file fit together."""

import numpy as np

from evalstats.core.arrays import IntArray
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.run import Run
from evalstats.core.splits import Splits


def check_whole(run: Run) -> None:
    """Raise ValueError for a part that is missing, the wrong size, or out of range."""
    rows, classes = run.splits.rows, len(run.target.classes)
    _require(bool(run.fits and run.metrics and str(run.design)), "models and metrics")
    _require(_are_indices(run.target.codes, rows, classes), "true labels")
    _require(run.target.positive in (None, *range(classes)), "positive class")
    _require(run.groups is None or _are_indices(run.groups, rows, rows), "groups")
    _require((run.extra_splits is not None) == (run.design.kind in ("loo", "bootstrap")), "extra fits")
    _check_splits(run.splits, rows)
    if run.extra_splits is not None:
        _check_splits(run.extra_splits, rows)
    for fits in run.fits.values():
        _check_output(fits.output, run.splits, classes)
        if run.extra_splits is not None:
            _check_output(fits.extra, run.extra_splits, classes)


def _check_splits(splits: Splits, rows: int) -> None:
    for indices, edges in ((splits.test_rows, splits.test_edges), (splits.train_rows, splits.train_edges)):
        ordered = len(edges) == len(splits) + 1 and edges[0] == 0 and (np.diff(edges) >= 0).all()
        _require(bool(ordered) and _are_indices(indices, edges[-1], rows), "splits")
    _require(len(splits) > 0 and bool(np.diff(splits.test_edges).all()), "splits")


def _check_output(output: ModelPredictions | None, splits: Splits, classes: int) -> None:
    size = len(splits.test_rows)
    _require(output is not None and output.labels is not None and _are_indices(output.labels, size, classes), "labels")
    if output is not None and output.scores is not None:
        _require(output.scores.shape == (size, classes) and bool(np.isfinite(output.scores).all()), "class scores")


def _are_indices(array: IntArray, length: int, size: int) -> bool:
    return array.dtype.kind in "iu" and array.shape == (length,) and bool(((array >= 0) & (array < size)).all())


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} do not fit the rest")
