"""Process-wide state around fits: warnings are collected, and neither threads nor chance move the numbers."""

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
_settings = ExitStack()
_users = 0
_thread = threading.local()


@contextmanager
def controlled() -> Iterator[None]:
    """Fits may run in several threads, so the first to enter sets the process up and the last to leave restores it."""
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
    _settings.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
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
    """Within `controlled`, adds this thread's first warning of each kind to `found`."""
    outer, _thread.warnings = getattr(_thread, "warnings", None), found
    try:
        yield
    finally:
        _thread.warnings = outer


def one_openmp_thread() -> AbstractContextManager[Any]:
    return _pools("openmp").limit(limits=1)


def _pools(kind: str) -> ThreadpoolController:
    return _find_pools(len(sys.modules)).select(user_api=kind)


@lru_cache(maxsize=1)
def _find_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the native libraries takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
