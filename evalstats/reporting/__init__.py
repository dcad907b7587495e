"""From verdicts to documents."""

import lazy_loader

# `plots` loads on first use, because it imports matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["plots"])
