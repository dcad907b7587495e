"""The `.evalstats` file: a zip of one JSON manifest and plain `.npy` arrays. See docs/file-format.md."""

import json
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import read_array, write_array

from evalstats.core.arrays import IntArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD, HALVES
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.storage.manifest import FORMAT, from_manifest, to_manifest
from evalstats.storage.migrations import migrate

SUFFIX = ".evalstats"
LARGEST_BYTES = 32 * 2**30
Loaded = TypeVar("Loaded", bound=Predictions)
_NEEDED_REFIT = {"loo": FIVE_FOLD, "bootstrap": ALL_ROWS}


def check_path(path: PathLike) -> Path:
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise EvalstatsError(
            f"A saved run's name ends in {SUFFIX}. Save it as {path.stem}{SUFFIX}.", code="bad_run_name"
        )
    return check_writable(path)


def write(run: Predictions, path: Path) -> None:
    manifest = to_manifest(run)
    with replacing(path) as stream, ZipFile(stream, "w") as archive:

        def store(value: object) -> object:
            if not isinstance(value, np.ndarray):
                return value.item() if isinstance(value, np.number | np.bool_) else str(value)  # such as a date
            name = f"{len(archive.filelist)}.npy"
            with archive.open(ZipInfo(name), "w", force_zip64=True) as member:
                write_array(member, value, allow_pickle=False)
            return {"$array": name}

        archive.writestr(ZipInfo("run.json"), json.dumps(manifest, default=store, allow_nan=False, indent=1))


def read(path: PathLike, container: type[Loaded]) -> Loaded:
    path = Path(path).expanduser()
    try:
        run = container(**from_manifest(_read_manifest(path)), source=Source("run", (path.resolve(),)))
        _check_consistent(run)
    except EvalstatsError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise EvalstatsError(f"Cannot read {path}: {error.strerror}. Check the path.", code="cannot_read") from None
    except Exception as error:  # damaged bytes can fail in any of zipfile's, json's or numpy's ways
        detail = "it is no whole zip archive" if isinstance(error, BadZipFile) else f"{type(error).__name__}: {error}"
        raise EvalstatsError(
            f"{path} is damaged or is not a saved run ({detail}). Copy it again, or repeat the run and save it.",
            code="damaged_run",
        ) from None
    return run


def _read_manifest(path: Path) -> dict[str, Any]:
    """In the current format, with its arrays."""
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_BYTES:
            raise EvalstatsError(
                f"{path} unpacks to over {LARGEST_BYTES >> 30} GiB. Save fewer models per file.", code="run_too_large"
            )
        text = archive.read("run.json")
        if (version := json.loads(text)["format"]) > FORMAT:
            raise EvalstatsError(
                f"{path} has format {version}, from a newer evalstats; this one reads up to {FORMAT}. "
                "Upgrade evalstats.",
                code="newer_format",
            )
        manifest = json.loads(text, object_hook=lambda value: _fetch(archive, value))
    return migrate(manifest)


def _fetch(archive: ZipFile, value: dict[str, Any]) -> object:
    if set(value) != {"$array"}:
        return value
    with archive.open(value["$array"]) as member:
        array = read_array(member, allow_pickle=False)
        member.read()  # reaching the end checks the CRC
    return array


def _check_consistent(run: Predictions) -> None:
    """Raise ValueError for a part that is missing, the wrong size, or out of range."""
    rows, classes = len(run.target.codes), len(run.target.classes)
    _require(bool(run.by_model and run.metrics and str(run.design)), "models and metrics")
    sets = run.target.sets
    _require(_are_indices(run.target.codes, rows, 1 if sets else classes), "true labels")
    _require(sets is None or (sets.matrix.shape[0] == rows and not classes), "true labels")
    _require(run.target.positive in (None, *range(classes)), "positive class")
    _require(run.keys.group is None or _are_indices(run.keys.group, rows, rows), "groups")
    columns = [run.keys.time, run.target.weights, *run.kept.values()]
    _require(all(column is None or column.shape == (rows,) for column in columns), "times, weights or kept columns")
    _require(run.keys.time is None or run.keys.time.dtype.kind in "iufM", "times")
    weights, names = run.target.weights, run.keys.group_names
    _require(weights is None or bool((np.isfinite(weights) & (weights >= 0)).all()), "weights")
    _require(names is None or (run.keys.group is not None and run.keys.group.max() < len(names)), "groups' names")
    _require(_NEEDED_REFIT.get(run.design.kind) in (None, *run.refits), "extra fits")
    _require(HALVES not in run.refits or run.refits[HALVES].repeat is not None, "halves")
    for predictions in (run, *map(run.refit, run.refits)):
        _check_splits(predictions)
        _check_models(predictions)


def _check_splits(predictions: Predictions) -> None:
    splits, rows = predictions.splits, len(predictions.target.codes)
    assert splits is not None
    for indices, edges in ((splits.test_rows, splits.test_edges), (splits.train_rows, splits.train_edges)):
        ordered = len(edges) == len(splits) + 1 and edges[0] == 0 and (np.diff(edges) >= 0).all()
        _require(bool(ordered) and _are_indices(indices, edges[-1], rows), "splits")
    _require(splits.rows == rows and len(splits) > 0 and bool(np.diff(splits.test_edges).all()), "splits")
    keys = (predictions.keys.repeat, predictions.keys.fold)
    _require(all(key is None or _are_indices(key, len(splits), len(splits)) for key in keys), "repeats or folds")


def _check_models(predictions: Predictions) -> None:
    size, sets = len(predictions.rows), predictions.target.sets
    classes = sets.known if sets else len(predictions.target.classes)
    for own in predictions.by_model.values():
        if sets:
            _require(own.labels is None and own.sets.shape[0] == size, "labels")
        else:
            _require(own.labels is not None and _are_indices(own.labels, size, classes), "labels")
        for scores, shape in ((own.scores, (size, classes)), (own.decision_values, (size,))):
            _require(scores is None or (scores.shape == shape and bool(np.isfinite(scores).all())), "class scores")


def _are_indices(array: IntArray, length: int, size: int) -> bool:
    return array.dtype.kind in "iu" and array.shape == (length,) and bool(((array >= 0) & (array < size)).all())


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} do not fit the rest")
