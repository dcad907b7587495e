"""Is this classifier really better? Run, compare, rank, gate and report."""

import lazy_loader as _lazy_loader

# __init__.pyi lists the public names. Each loads on first use, because importing scipy or scikit-learn takes seconds.
_load, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("evalstats-classifiers")
    return _load(name)
