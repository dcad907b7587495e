"""Process-wide state around fits: warnings, native thread pools and the global random generators."""

import random
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_generators_lock = threading.RLock()
_settings = ExitStack()
_users = 0
_thread = threading.local()


@contextmanager
def isolated() -> Iterator[None]:
    """Set the process up for fits. Of several threads, the first to enter does so and the last to leave restores it."""
    global _users
    with _lock:
        if not _users:
            _set_up()
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _settings.close()


def _set_up() -> None:
    # Sums split over threads round differently, and the threads would fight the workers for cores.
    _settings.enter_context(_pools("blas").limit(limits=1))
    _settings.callback(set_generators, generator_states())
    _settings.enter_context(warnings.catch_warnings(action="always"))
    for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
        warnings.simplefilter("ignore", category)  # as Python does: they speak to a library's authors
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        found = getattr(_thread, "warnings", None)
        if found is None:
            show(message, category, *place, **more)
        else:
            found.setdefault(category.__name__, str(message))

    warnings.showwarning = collect


@contextmanager
def collecting_warnings(found: dict[str, str]) -> Iterator[None]:
    """Within `isolated`, adds this thread's first warning of each kind to `found`."""
    outer, _thread.warnings = getattr(_thread, "warnings", None), found
    try:
        yield
    finally:
        _thread.warnings = outer


@contextmanager
def holding_generators(wait: bool) -> Iterator[bool]:
    """Reserve the global generators for this thread. Without `wait`, gives False if another thread has them."""
    held = _generators_lock.acquire(blocking=wait)
    try:
        yield held
    finally:
        if held:
            _generators_lock.release()


def seed_generators(seed: int, number: int) -> None:
    np.random.seed([seed, number])  # noqa: NPY002
    random.seed(seed << 32 | int(number))


def generator_states() -> tuple[Any, Any]:
    """The states of numpy's and Python's global generators."""
    state: Any = np.random.get_state(legacy=False)  # noqa: NPY002
    if state["bit_generator"] == "MT19937":
        state["state"]["key"] = state["state"]["key"].tolist()  # a list is restored faster, and compares with ==
    return state, random.getstate()


def set_generators(states: tuple[Any, Any]) -> None:
    np.random.set_state(states[0])  # noqa: NPY002
    random.setstate(states[1])


def one_openmp_thread() -> AbstractContextManager[Any]:
    return _pools("openmp").limit(limits=1)


def _pools(kind: str) -> ThreadpoolController:
    return _find_pools(len(sys.modules)).select(user_api=kind)


@lru_cache(maxsize=1)
def _find_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the native libraries takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
