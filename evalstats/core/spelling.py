"""Labels and names as people type them: 1 and 1.0 are one, and so are 'Yes' and 'yes'."""

import re
from unicodedata import normalize

PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
BOOLEANS = {"false": "0", "true": "1"}


def loose(label: str) -> str:
    """What is left of a label without its spelling."""
    label = " ".join(normalize("NFKC", label).casefold().split()).removesuffix(".") or label
    if label.isdigit():
        return label.lstrip("0") or "0"
    if PLAIN_NUMBER.fullmatch(number := label.replace(",", ".")):
        return repr(float(number) + 0).removesuffix(".0")
    return BOOLEANS.get(label, label)
