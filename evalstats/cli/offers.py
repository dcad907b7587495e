"""From the arguments that an error offers to whole commands. Each is tried first, so that it is known to work."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from evalstats.cli.config import without_flag
from evalstats.core.errors import EvalstatsError, Offer

_MOST_COMMANDS = 3
_MOST_TRIALS = 12
_ADDED_TO = {"columns", "where", "labels", "drop", "keep"}  # what the user gave stays beside what is offered


def working_commands(
    group: click.Group, arguments: Sequence[str], error: EvalstatsError, attempt: Callable[[list[str]], object]
) -> list[list[str]]:
    """The commands that work, the likeliest first. Where one meets a further error, that error's offers are added."""
    pending = deque((list(arguments), offer) for offer in error.offers)
    tried, working = [list(arguments)], list[list[str]]()
    while pending and len(working) < _MOST_COMMANDS and len(tried) <= _MOST_TRIALS:
        command = _changed(group, *pending.popleft())
        if command is None or sorted(command) in map(sorted, tried):  # the same flags in another order
            continue
        tried.append(command)
        try:
            attempt(command)
        except EvalstatsError as further:
            pending.extendleft((command, offer) for offer in reversed(further.offers[:2]))
        except click.UsageError:
            continue
        else:
            working.append(command)
    return working


def _changed(group: click.Group, arguments: list[str], offer: Offer) -> list[str] | None:
    """The command line with an offer's flags, or None if the command has no such flag."""
    name, *rest = arguments
    if "command" in offer and name not in ("compare", "rank"):
        return None
    name = offer.get("command", name)
    options = {option.name: option for option in group.commands[name].params if isinstance(option, click.Option)}
    for key, value in offer.items():
        if key not in options:
            if value is not None and key != "command":
                return None
            continue
        if value is None or key not in _ADDED_TO:
            rest = without_flag(rest, options[key])
        rest = rest if value is None else [*rest, *as_flags(options[key], value)]
    return [name, *rest]


def as_flags(option: click.Option, value: Any) -> list[str]:
    """An argument's value as it would be typed."""
    if option.is_flag:
        return option.opts[-1:] if value else option.secondary_opts[-1:]
    if isinstance(value, Mapping):
        value = [f"{key}={each}" for key, own in value.items() for each in (own if isinstance(own, list) else [own])]
    elif option.name == "models":
        value = [",".join(name.replace(",", r"\,") for name in value)]
    return [word for each in (value if isinstance(value, list) else [value]) for word in (option.opts[-1], str(each))]
