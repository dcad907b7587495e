"""What the three kinds of result share: strict JSON, and showing themselves."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from functools import wraps
from inspect import signature
from math import isfinite
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from evalstats.core.findings import Finding

JSON_FORMAT = 1


class Result(ABC):
    findings: tuple[Finding, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(finding.text for finding in self.findings)

    @property
    @abstractmethod
    def inputs(self) -> tuple[Path, ...]:
        """The files that this result was read from."""

    @abstractmethod
    def _contents(self) -> dict[str, object]: ...

    def to_dict(self) -> dict[str, Any]:
        """Give the result as plain values, for JSON.

        Returns
        -------
        dict
            The attributes, with tables as lists of records and None in place of NaN. ``format`` is the layout's
            version, and ``input`` says what the input was taken to be.

        Examples
        --------
        >>> scores = es.read_scores({"old": [0.81, 0.84, 0.80], "new": [0.83, 0.88, 0.81]}, metric="accuracy", folds=3)
        >>> [finding["code"] for finding in es.compare(scores).to_dict()["findings"]]
        ['detectable', 'scores_only']
        """
        findings = [{**vars(each), "text": each.text, "in_verdict": each.in_verdict} for each in self.findings]
        return _plain({"format": JSON_FORMAT, **self._contents(), "notes": self.notes, "findings": findings})

    def __str__(self) -> str:
        from evalstats.reporting.display import as_text

        return as_text(self)

    def __repr__(self) -> str:
        """The verdict in one line, which is what pytest shows for a failed `assert`."""
        from evalstats.reporting.display import as_line

        return as_line(self)

    def _repr_html_(self) -> str:
        from evalstats.reporting.display import as_html

        return as_html(self)


Arguments = ParamSpec("Arguments")
Made = TypeVar("Made", bound=Result)


def repeatable(function: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Makes a function's result remember the call, so that a report can repeat it under display names."""

    @wraps(function)
    def remembering(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Made:
        result, call = function(*args, **kwargs), signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        arguments = {
            name: copy(each) if isinstance(each, list | dict) else each for name, each in call.arguments.items()
        }
        vars(result)["_call"] = remembering, arguments
        return result

    return remembering


def call_of(result: Result) -> tuple[Callable[..., Result], dict[str, Any]]:
    """The function that made the result, and its arguments."""
    function, arguments = vars(result)["_call"]
    return function, arguments


def _plain(value: object) -> Any:
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
        case np.generic():
            return _plain(value.item())
        case float():
            return value if isfinite(value) else None
        case str() | int() | None:
            return value
    return None if value is pd.NA else str(value)
