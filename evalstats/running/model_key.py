"""A hash of all that a model can depend on: its settings, the user's code in it, and the values that code names."""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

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


class NoKeyError(Exception):
    """The model may depend on something that cannot be hashed. The message says what."""


def model_key(model: Any) -> str:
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
    if hasattr(value, "rvs") and hasattr(value, "dist") and installed_library(type(value.dist).__module__):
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


@cache
def installed_library(name: str | None) -> tuple[str, str] | None:
    """An installed module's name and version, which stand for its contents. None for a module of the user's own."""
    if name is None or name == "__main__" or name not in sys.modules:
        return None
    package = name.partition(".")[0]
    file = getattr(sys.modules[name], "__file__", None) or getattr(sys.modules.get(package), "__file__", None)
    if package in sys.stdlib_module_names and (file is None or file.startswith(sysconfig.get_path("stdlib"))):
        return name, ""
    if package == "evalstats":  # its version is in every key
        return name, ""
    if file is None or {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts):
        return None
    # The user's own package may be installed again with other code and the same version.
    version = getattr(sys.modules.get(package), "__version__", None)
    return name, f"{version} {sha256(Path(file).read_bytes()).hexdigest()}"
