"""Objects that the user names on the command line as FILE.py:NAME."""

import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evalstats.core.errors import EvalstatsError, listing


def load_object(reference: str, flag: str) -> Any:
    """Run the file of "FILE.py:NAME", and give what it defines under that name."""
    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise EvalstatsError(
            f"{flag} is {reference!r}. Give a file and a name in it, as in FILE.py:NAME.", code="bad_reference"
        )
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise EvalstatsError(f"There is no file {file}. Check the path in {flag}.", code="no_such_file")
    # The file can import the modules beside it, as a script can. Workers cannot import the file itself, so its
    # classes are pickled by value.
    sys.path.insert(0, str(path.parent))
    defined = call_user_code(file, partial(runpy.run_path, str(path), run_name="evalstats_models"))
    if name not in defined:
        offered = listing((each for each in defined if not each.startswith("_")), 24) or "nothing"
        raise EvalstatsError(
            f"{file} has no {name}: it defines {offered}. Check the name in {flag}.", code="name_not_defined"
        )
    return defined[name]


def call_user_code(what: str, call: Callable[[], Any]) -> Any:
    try:
        return call()
    except (Exception, SystemExit) as error:
        raise EvalstatsError(
            f"Running {what} failed: {type(error).__name__}: {error}. Fix it and try again.", code="user_code_failed"
        ) from error
