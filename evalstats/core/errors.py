"""The one exception that users can cause, and the pieces that its messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class EvalstatsError(ValueError):
    """Bad input. The message names the cause and the remedy.

    Examples
    --------
    >>> try:
    ...     es.KFold(1)
    ... except es.EvalstatsError as error:
    ...     print(error)
    k= (--folds) is 1. Give a whole number from 2 to 100,000.
    """


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """'a, b and c', cut to `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    joint = "; " if any(", " in word for word in words) else ", "
    return f"{joint.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def unknown(kind: str, name: object, known: Collection[object]) -> EvalstatsError:
    """The error for a name that is not among the `known` ones."""
    near = get_close_matches(str(name), [str(option) for option in known], n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return EvalstatsError(f"There is no {kind} {name!r}.{hint} Choose from {listing(known, 24, 'or')}.")


def some_names(names: Collection[str]) -> str:
    """A listing that is cut sooner where the names are long."""
    return listing(names, 8 if max(map(len, names)) < 16 else 3)
