"""Display names for models and data sets.

A result is computed again from its renamed input. Replacing names in finished sentences would also change the words
around them, where a model is called "best" or "A".
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from evalstats.core.errors import EvalstatsError
from evalstats.core.renaming import Names, renamed, with_keys
from evalstats.inference.inputs import Results
from evalstats.inference.result import Result, call_of
from evalstats.reporting.document import Figure
from evalstats.reporting.escaping import NAME_MARK
from evalstats.reporting.markup import Joined, Latex

T = TypeVar("T")


def check_names(names: object) -> None:
    if not (isinstance(names, Mapping) and all(isinstance(name, str) and name.strip() for name in names.values())):
        raise EvalstatsError("names= must map each name to a string, as in {'knn': 'k-NN'}.", code="bad_argument")


def with_names(result: Result, names: Names, marked: bool = False) -> Result:
    """With `marked`, each `Latex` name stands between marks, for `with_markup` to find."""
    if not names:
        return result
    function, arguments = call_of(result)
    if "names" in arguments:  # a main table, whose own names win
        return function(**{**arguments, "names": {**names, **(arguments["names"] or {})}})
    texts = {own: _marked(name) if marked and isinstance(name, Latex) else str(name) for own, name in names.items()}
    changed = {"results": _renamed_input(arguments["results"], texts)}
    for role in ("baseline", "candidate", "models"):
        if own := arguments.get(role) and getattr(result, role):  # as the result spells it
            changed[role] = texts.get(own, own) if isinstance(own, str) else [texts.get(each, each) for each in own]
    return function(**{**arguments, **changed})


def _renamed_input(results: Any, names: Names) -> Any:
    if isinstance(results, Results):
        return renamed(results, names)
    if isinstance(results, Mapping):
        return with_keys({str(name): renamed(run, names) for name, run in results.items()}, names)
    return [renamed(run, names) for run in results]


def _marked(name: str) -> str:
    return f"{NAME_MARK}{name}{NAME_MARK}"


def with_markup(value: T, names: Names) -> T:
    """The same blocks, or lists of them, with each marked name as the `Latex` that it stands for."""
    markup = {_marked(name): name for name in names.values() if isinstance(name, Latex)}

    def restored(each: Any) -> Any:
        if isinstance(each, Figure):  # it is drawn from plain text
            return replace(each, caption=restored(each.caption))
        if isinstance(each, Joined):
            return Joined(*map(restored, each.parts))
        if isinstance(each, str):
            parts = re.split(f"({NAME_MARK}.*?{NAME_MARK})", each)
            return Joined(*(markup.get(part, part) for part in parts)) if len(parts) > 1 else each
        if isinstance(each, Sequence):
            return [restored(part) for part in each] if isinstance(each, list) else tuple(map(restored, each))
        if is_dataclass(each) and not isinstance(each, type):
            return replace(each, **{own.name: restored(getattr(each, own.name)) for own in fields(each)})
        return each

    return restored(value) if markup else value
