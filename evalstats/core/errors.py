"""The one exception that users can cause, and the pieces that its messages share."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

# The arguments to add or change for another try, by their names in Python. None leaves an argument out.
Offer = Mapping[str, Any]


class EvalstatsError(ValueError):
    """Bad input. The message names the cause and the remedy.

    Attributes
    ----------
    code : str
        A fixed name for this kind of error, such as ``"repeated_id"``. Scripts should test this and not the text.
    message : str
        The cause and the remedy, in whole sentences.
    offers : tuple of dict
        Arguments that may settle it, the likeliest first. The command line prints each as a whole command.

    Examples
    --------
    >>> try:
    ...     es.KFold(1)
    ... except es.EvalstatsError as error:
    ...     print(error)
    k= (--folds) is 1. Give a whole number from 2 to 100,000.
    """

    def __init__(self, message: str, *, code: str = "bad_input", offers: Iterable[Offer] = ()) -> None:
        super().__init__(message)
        self.message, self.code, self.offers = message, code, tuple(offers)

    def __str__(self) -> str:
        tries = [", ".join(f"{name}={value!r}" for name, value in offer.items()) for offer in self.offers]
        return "\nTry: ".join([self.message, *(each for each in tries[:3] if "command=" not in each)])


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


def unknown(kind: str, name: object, known: Collection[object], argument: str | None = None) -> EvalstatsError:
    """The error for a name that is not among the `known` ones. It offers the nearest ones as the `argument`."""
    names = [str(option) for option in known]
    near = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    offers = [{argument: each} for each in near or names[:3]] if argument else []
    message = f"There is no {kind} {name!r}.{hint} Choose from {listing(known, 24, 'or')}."
    return EvalstatsError(message, code="unknown_name", offers=offers)


def some_names(names: Collection[str]) -> str:
    """A listing that is cut sooner where the names are long."""
    return listing(names, 8 if max(map(len, names)) < 16 else 3)
