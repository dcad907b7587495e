"""When two names, or two class labels, are the same."""

import re
from collections.abc import Collection
from unicodedata import normalize

from evalstats.core.errors import EvalstatsError, listing, unknown

PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
BOOLEANS = {"false": "0", "true": "1"}


def folded(name: object) -> str:
    """A name without letter case and surrounding spaces. Nothing else is ignored: qwen-1.5b is not qwen-15b."""
    return normalize("NFC", str(name).strip()).casefold()


def match_name(name: object, known: Collection[str]) -> str | None:
    """The known name that is exactly this one, or else the only one that is the same when folded."""
    if isinstance(name, str) and name in known:
        return name
    alike = [each for each in known if folded(each) == folded(name)]
    if len(alike) > 1:
        message = f"{name!r} could be {listing(map(repr, alike), last='or')}. Give the exact name."
        raise EvalstatsError(message, code="ambiguous_name")
    return alike[0] if alike else None


def find_name(kind: str, name: object, known: Collection[str], argument: str | None = None) -> str:
    """The same as `match_name`, for a name that must be known."""
    found = match_name(name, known)
    if found is None:
        raise unknown(kind, name, known, argument)
    return found


def loose(label: str) -> str:
    """A class label without its spelling: 1, 1.0 and true are one, and so are 'Yes' and 'yes'."""
    label = " ".join(normalize("NFKC", label).casefold().split()).removesuffix(".") or label
    if label.isdigit():
        return label.lstrip("0") or "0"
    if PLAIN_NUMBER.fullmatch(number := label.replace(",", ".")):
        return repr(float(number) + 0).removesuffix(".0")
    return BOOLEANS.get(label, label)
