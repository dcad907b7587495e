"""Finished fits, kept as one .npz file each. Files are replaced whole, so processes can share a folder."""

import json
from collections.abc import Iterator
from inspect import isfunction
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.source import fingerprint
from evalstats.running.describing import describe
from evalstats.running.fitting import Fit, Job
from evalstats.running.parts import parts
from evalstats.running.provenance import versions


def check_folder(folder: PathLike) -> Path:
    if not isinstance(folder, str | Path) and not hasattr(folder, "__fspath__"):
        raise EvalstatsError(f"cache= (--cache) is {folder!r}. Give the name of a folder.")
    path = Path(folder).expanduser()
    if path.is_file():
        raise EvalstatsError(f"cache= (--cache) is the file {path}. Give the name of a folder.")
    check_writable(path / "entry.npz")
    return path


def witness_number(job: Job) -> int:
    """The fit that is always repeated. One left-out row would say too little, so there it is the first extra fold."""
    return len(job.plan.splits) if job.plan.design.kind == "loo" else 0


class FitCache:
    """One model's entries.

    The answers of one fresh fit, the witness, are part of the key. Code that has changed anywhere therefore finds
    an empty cache, and never mixes its entries with those of the old code.
    """

    def __init__(self, folder: Path, job: Job, data_fingerprint: str, witness: Fit) -> None:
        self._plan, self._name = job.plan, witness.model
        model, scores = job.learners[witness.model].model, witness.output.scores
        key = [
            data_fingerprint,
            _form(job.data.X),
            job.seed,
            job.config,
            model,
            list(_code(model)),
            versions(model),
            witness.output.labels,
            None if scores is None else scores.clip(-1e9, 1e9).round(6) + 0.0,  # threads may move the last digits
        ]
        self._folder = folder / fingerprint([describe(key).encode()])

    def load(self, number: int) -> Fit | None:
        path = self._path(number)
        try:
            with path.open("rb") as stream, np.load(stream, allow_pickle=False) as entry:
                place, probabilities, seconds, warnings = json.loads(entry["facts"].item())
                output = ModelPredictions(
                    entry["labels"], entry["scores"] if probabilities is not None else None, bool(probabilities)
                )
        except Exception:  # absent or damaged, which the archive's checksums show: it is fitted again
            return None
        return Fit(self._name, number, output, seconds, warnings) if place == _place(path) else None

    def save(self, fit: Fit) -> None:
        path, output = self._path(fit.number), fit.output
        facts = [_place(path), None if output.scores is None else output.probabilities, fit.seconds, fit.warnings]
        arrays: dict[str, Any] = {"facts": json.dumps(facts).encode(), "labels": output.labels, "scores": output.scores}
        with replacing(path) as stream:
            np.savez(stream, **{name: array for name, array in arrays.items() if array is not None})

    def _path(self, number: int) -> Path:
        splits, i = self._plan.locate(number)
        stored = (splits.train_rows, splits.train_edges), (splits.test_rows, splits.test_edges)
        key = fingerprint(rows[edges[i] : edges[i + 1]].astype("<i8").tobytes() for rows, edges in stored)
        return self._folder / f"{key}.npz"


def _place(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def _form(X: Any) -> list[Any]:
    """What a model can see of X beyond its values."""
    if not isinstance(X, pd.DataFrame):
        return [type(X), str(getattr(X, "dtype", "")), getattr(X, "shape", None)]
    categories = [np.asarray(kind.categories) for kind in X.dtypes if isinstance(kind, pd.CategoricalDtype)]
    return [list(X.columns), list(map(repr, X.dtypes)), categories, np.asarray(X.index)]


def _code(model: Any) -> Iterator[Any]:
    """The user's functions and methods, whose changes one fit might not show."""
    for part in parts(model):
        if isfunction(part):
            yield _instructions(part.__code__), part.__defaults__
            cells = (cell.cell_contents for cell in part.__closure__ or ())
            yield [value for value in cells if isinstance(value, str | int | float | tuple)]
        for cls in type(part).__mro__:
            yield cls.__module__
            if not cls.__module__.startswith("sklearn."):
                yield [_instructions(method.__code__) for method in vars(cls).values() if isfunction(method)]


def _instructions(code: CodeType) -> list[Any]:
    constants = [_instructions(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return [code.co_code, code.co_names, constants]
