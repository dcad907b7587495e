"""The study's cache, in .calibration/. A run that is stopped goes on where it was."""

from functools import cache
from pathlib import Path

import joblib

import evalstats
from evalstats.core.files import replacing
from evalstats.core.source import fingerprint

HERE = Path(__file__).parent
STORE = HERE.parent.parent / ".calibration"


@cache
def code_fingerprint():
    """Of the package and the study, for results that a change to either could move."""
    paths = [*Path(evalstats.__file__).parent.rglob("*.py"), *HERE.glob("*.py")]
    return fingerprint(path.read_bytes() for path in sorted(paths) if path.name != "tables.py")


def kept(key, compute):
    """What `compute()` gives, from the cache if it has been computed for an equal key."""
    path = STORE / f"{joblib.hash(key)}.joblib"
    if not path.exists():
        found = compute()
        STORE.mkdir(exist_ok=True)
        with replacing(path) as stream:
            joblib.dump(found, stream, compress=1)
    return joblib.load(path)
