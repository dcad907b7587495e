"""Finished fits, kept as one .npz file each. Files are replaced whole, so processes can share a folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.source import fingerprint
from evalstats.running.describing import describe
from evalstats.running.fitting import Fit, Job
from evalstats.running.model_key import NoKeyError, model_key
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


@dataclass(frozen=True)
class CacheFolder:
    """The folder, and a key for each model that can be cached."""

    path: Path
    data_fingerprint: str
    keys: dict[str, str]
    findings: list[Finding]

    @classmethod
    def of(cls, path: Path, job: Job, data_fingerprint: str) -> Self:
        """Call this before any fit, since fitting may change the values that a model's code names."""
        keys, findings = {}, []
        for name, learner in job.learners.items():
            try:
                rows = [job.data.groups, job.data.copies]
                keys[name] = model_key([learner.model, learner.whole.arguments, rows, versions(learner.model)])
            except NoKeyError as reason:
                text = f"{name!r} was fitted without the cache: {reason}."
                findings.append(Finding("cache_not_used", text, {"model": name, "reason": str(reason)}))
        return cls(path, data_fingerprint, keys, findings)


class FitCache:
    """One model's entries. A model without a key has none.

    The predictions of one fresh fit, the witness, are part of the key. They are a second check, for changes that
    the model's own key cannot see, such as one to an installed library's code.
    """

    def __init__(self, folder: CacheFolder, job: Job, witness: Fit) -> None:
        self._plan, self._name = job.plan, witness.model
        self._folder: Path | None = None
        if witness.model not in folder.keys:
            return
        predictions = _arrays(witness.output)
        for name, array in predictions.items():
            if array.dtype.kind == "f":
                predictions[name] = array.clip(-1e9, 1e9).round(6) + 0.0  # threads may move the last digits
        data = [folder.data_fingerprint, _form(job.data.X)]
        key = [*data, job.seed, job.config, folder.keys[witness.model], predictions]
        self._folder = folder.path / fingerprint([describe(key).encode()])

    def load(self, number: int) -> Fit | None:
        if self._folder is None:
            return None
        path = self._folder / self._file_name(number)
        try:
            with path.open("rb") as stream, np.load(stream, allow_pickle=False) as entry:
                place, names, probabilities, seconds, warnings = json.loads(entry["facts"].item())
                output = ModelPredictions(**{name: entry[name] for name in names}, probabilities=probabilities)
        except Exception:  # absent or damaged, which the archive's checksums show: it is fitted again
            return None
        return Fit(self._name, number, output, seconds, warnings) if place == _place(path) else None

    def save(self, fit: Fit) -> None:
        if self._folder is None:
            return
        path, arrays = self._folder / self._file_name(fit.number), _arrays(fit.output)
        facts = [_place(path), list(arrays), fit.output.probabilities, fit.seconds, fit.warnings]
        with replacing(path) as stream:
            np.savez(stream, facts=json.dumps(facts).encode(), **arrays)

    def _file_name(self, number: int) -> str:
        """From the split's rows, and from its number, which seeds numpy's global generator."""
        splits, i = self._plan.locate(number)
        stored = (splits.train_rows, splits.train_edges), (splits.test_rows, splits.test_edges)
        key = fingerprint(rows[edges[i] : edges[i + 1]].astype("<i8").tobytes() for rows, edges in stored)
        return f"{number}-{key}.npz"


def _arrays(predictions: ModelPredictions) -> dict[str, Any]:
    return {name: value for name, value in vars(predictions).items() if isinstance(value, np.ndarray)}


def _place(path: Path) -> str:
    """Stored in the entry, so that one copied from elsewhere is not taken for it."""
    return f"{path.parent.name}/{path.stem}"


def _form(X: Any) -> list[Any]:
    """What a model can see of X beyond its values."""
    if not isinstance(X, pd.DataFrame):
        return [type(X), str(getattr(X, "dtype", "")), getattr(X, "shape", None)]
    categories = [np.asarray(kind.categories) for kind in X.dtypes if isinstance(kind, pd.CategoricalDtype)]
    return [list(X.columns), list(map(repr, X.dtypes)), categories, np.asarray(X.index)]
