"""Finished fits, kept as one .npz file each under a hash of all that the model can depend on.

Files are replaced whole, so processes can share a folder.
"""

import dis
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.findings import Finding
from evalstats.core.label_sets import packed, unpacked
from evalstats.core.outcomes import ModelPredictions
from evalstats.core.source import fingerprint
from evalstats.running.estimators.description import describe, is_distribution
from evalstats.running.estimators.inspection import installed_library, versions
from evalstats.running.fitting.job import Fit, Job

# Code that uses one of these names, or one that starts with "read_", can reach values that no hash here covers.
_OUTSIDE = {
    "globals", "eval", "exec", "__import__", "import_module", "environ", "getenv", "open", "load", "loadtxt",
    "genfromtxt", "fromfile", "memmap", "load_npz", "load_model", "from_pretrained", "connect", "urlopen",
}  # fmt: skip
# Python's own entries in a class or a module, which change no result.
_BOOKKEEPING = {
    "__doc__", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__annotations__", "__annotate_func__",
    "__annotations_cache__", "_abc_impl", "__builtins__", "__loader__", "__spec__", "__cached__", "__path__",
    "__warningregistry__",
}  # fmt: skip
# The types that pickle cannot take apart.
_DEFINING_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    CodeType: ("co_code", "co_consts", "co_names", "co_varnames", "co_exceptiontable"),
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    cached_property: ("func",),
    MemberDescriptorType: ("__name__",),
}


def check_folder(folder: PathLike) -> Path:
    if not isinstance(folder, str | Path) and not hasattr(folder, "__fspath__"):
        raise EvalstatsError(f"cache= (--cache) is {folder!r}. Give the name of a folder.")
    path = Path(folder).expanduser()
    if path.is_file():
        raise EvalstatsError(f"cache= (--cache) is the file {path}. Give the name of a folder.")
    check_writable(path / "entry.npz")
    return path


class FitCache:
    """A subfolder of entries for each model that can be hashed.

    One fit per model, the check, is always made afresh, and its predictions are part of the subfolder's name. That
    catches changes that the model's hash cannot see, such as one to an installed library's code.
    """

    def __init__(self, path: Path, job: Job, data_fingerprint: str) -> None:
        """Call this before any fit, since fitting may change the values that a model's code names."""
        self._path, self._job, self._data_fingerprint = path, job, data_fingerprint
        # One left-out row would say too little, so there the check is the first extra fold.
        self.check_number = len(job.plan.splits) if job.plan.design.kind == "loo" else 0
        self.findings: list[Finding] = []
        self._keys: dict[str, str] = {}
        self._folders: dict[str, Path] = {}
        rows = [job.data.groups, job.data.duplicates]
        for name, learner in job.learners.items():
            try:
                self._keys[name] = _model_key([learner.model, learner.whole.arguments, rows, versions(learner.model)])
            except NoKeyError as reason:
                text = f"{name!r} was fitted without the cache: {reason}."
                self.findings.append(Finding("cache_not_used", text, {"model": name, "reason": str(reason)}))

    def load(self, check: Fit, numbers: Iterable[int]) -> Iterator[Fit]:
        """Those of the checked model's fits that are stored. From here on, its new fits can be saved."""
        if check.model not in self._keys:
            return
        self._folders[check.model] = self._folder(check)
        for number in numbers:
            path = self._file(check.model, number)
            try:
                with path.open("rb") as stream, np.load(stream, allow_pickle=False) as entry:
                    place, names, probabilities, seconds, warnings, choices = json.loads(entry["facts"].item())
                    arrays = {name: entry[name] for name in names}
                    if sets := self._job.data.target.sets:
                        arrays = {"labels": None, "scores": arrays.get("scores"), "sets": unpacked(arrays, sets.known)}
                    output = ModelPredictions(**arrays, probabilities=probabilities)
            except Exception:  # absent or damaged, which the archive's checksums show: it is fitted again
                continue
            if place == _place(path):
                yield Fit(check.model, number, output, seconds, warnings, choices)

    def save(self, fit: Fit) -> None:
        if fit.model not in self._folders:
            return
        path, arrays = self._file(fit.model, fit.number), _plain_arrays(fit.output)
        facts = [_place(path), list(arrays), fit.output.probabilities, fit.seconds, fit.warnings, fit.choices]
        with replacing(path) as stream:
            np.savez(stream, facts=json.dumps(facts).encode(), **arrays)

    def _folder(self, check: Fit) -> Path:
        job, predictions = self._job, _plain_arrays(check.output)
        for name, array in predictions.items():
            if array.dtype.kind == "f":
                predictions[name] = array.clip(-1e9, 1e9).round(6) + 0.0  # threads may move the last digits
        key = [self._data_fingerprint, _form(job.data.X), job.seed, job.config, self._keys[check.model], predictions]
        return self._path / fingerprint([describe(key).encode()])

    def _file(self, model: str, number: int) -> Path:
        """Named from the split's rows, and from its number, which seeds numpy's global generator."""
        splits, i = self._job.plan.locate(number)
        stored = (splits.train_rows, splits.train_edges), (splits.test_rows, splits.test_edges)
        key = fingerprint(rows[edges[i] : edges[i + 1]].astype("<i8").tobytes() for rows, edges in stored)
        return self._folders[model] / f"{number}-{key}.npz"


def _plain_arrays(output: ModelPredictions) -> dict[str, Any]:
    arrays = output.arrays
    sets = arrays.pop("sets", None)
    return arrays if sets is None else arrays | packed(sets)


def _place(path: Path) -> str:
    """Stored in the entry, so that one copied from elsewhere is not taken for it."""
    return f"{path.parent.name}/{path.stem}"


def _form(X: Any) -> list[Any]:
    """What a model can see of X beyond its values."""
    if not isinstance(X, pd.DataFrame):
        return [type(X), str(getattr(X, "dtype", "")), getattr(X, "shape", None)]
    categories = [np.asarray(kind.categories) for kind in X.dtypes if isinstance(kind, pd.CategoricalDtype)]
    return [list(X.columns), list(map(repr, X.dtypes)), categories, np.asarray(X.index)]


class NoKeyError(Exception):
    """The model may depend on something that cannot be hashed. The message says what."""


def _model_key(model: Any) -> str:
    try:
        return _Hasher().digest(model).hex()
    except NoKeyError:
        raise
    except Exception as error:
        raise NoKeyError(f"it uses a value that cannot be inspected ({type(error).__name__})") from error


class _Hasher:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[Any, bytes]] = {}  # holds each value, so that its id is not reused
        self._depth = 0

    def digest(self, value: Any) -> bytes:
        if value is None or type(value) in (str, int, float, bool, complex):
            return sha256(ascii(value).encode()).digest()
        if type(value) is bytes:
            return sha256(b"bytes" + value).digest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, sha256(b"cycle %d" % self._depth).digest()
            self._depth += 1
            hashed = sha256(type(value).__name__.encode())
            for item in self._contents(value):
                hashed.update(self.digest(item))
            self._depth -= 1
            self._seen[id(value)] = value, hashed.digest()
        return self._seen[id(value)][1]

    def _contents(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if type(value) in (set, frozenset):
            return sorted(map(self.digest, value))
        if isinstance(value, ModuleType):
            return installed_library(value.__name__) or _attributes(value)
        if isinstance(value, type):
            return _class_contents(value)
        if isinstance(value, FunctionType):
            return _function_contents(value)
        return _object_contents(value)


def _attributes(owner: type | ModuleType) -> list[Any]:
    return [(name, value) for name, value in vars(owner).items() if name not in _BOOKKEEPING]


def _class_contents(cls: type) -> list[Any]:
    library = installed_library(cls.__module__)
    # A class that the user makes with type() can claim to come from the module abc.
    if library and (cls.__module__ != "abc" or hasattr(sys.modules["abc"], cls.__name__)):
        return [library, cls.__qualname__]
    return [cls.__qualname__, cls.__bases__, _attributes(cls)]


def _function_contents(function: FunctionType) -> Iterator[Any]:
    # A decorator from a library keeps the user's function in its closure.
    yield [cell.cell_contents for cell in function.__closure__ or ()]
    if library := installed_library(function.__globals__.get("__name__")):
        yield library, function.__qualname__
        return
    yield function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)
    for code in _nested(function.__code__):
        for name in code.co_names:
            if name in _OUTSIDE or name.startswith("read_"):
                raise NoKeyError(f"{function.__qualname__} uses {name}, which can reach values outside the model")
        yield from _named_values(code, function.__globals__)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _named_values(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The globals that the code reads and the modules that it imports."""
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for position, instruction in enumerate(instructions):
        name = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield namespace.get(name)
        elif instruction.opname == "IMPORT_NAME":
            level, names = instructions[position - 2].argval, instructions[position - 1].argval
            yield __import__(name, namespace, None, names, level)


def _object_contents(value: Any) -> list[Any]:
    for kind, names in _DEFINING_ATTRIBUTES.items():
        if isinstance(value, kind):
            return [getattr(value, name) for name in names]
    if type(value) is np.ndarray and value.dtype.names:  # the padding between fields is arbitrary
        return [(name, value[name]) for name in value.dtype.names]
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return [value.dtype.str, value.shape, sha256(np.ascontiguousarray(value).data).digest()]
    if is_distribution(value) and installed_library(type(value.dist).__module__):
        # A scipy distribution holds numpy's global generator, which is seeded anew for each fit.
        state = {name: setting for name, setting in vars(value.dist).items() if name in ("xk", "pk", "_histogram")}
        return [type(value.dist), state, value.args, value.kwds]
    if isinstance(value, np.ufunc) and "(vectorized)" not in value.__name__:
        return [value.__name__]
    return _pickled_contents(value)


def _pickled_contents(value: Any) -> list[Any]:
    """What pickle would store: a name, or a constructor with its arguments, state and items."""
    reduced = value.__reduce_ex__(4)
    if not isinstance(reduced, str):
        return [list(item) if isinstance(item, Iterator) else item for item in reduced]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if library := installed_library(getattr(value, "__module__", None)):
        return [library, reduced]
    raise NoKeyError(f"the code of {reduced} cannot be inspected")
