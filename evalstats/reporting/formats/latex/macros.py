"""Names for the numbers that a paper's own text may quote."""

import re
import unicodedata
from collections.abc import Iterable

_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def named_macros(stem: str, numbers: list[tuple[list[str], str]]) -> list[tuple[str, str, str]]:
    """For each number, its macro's name, its text and its description."""
    prefix = _letters(stem) or "Report"
    names = _distinct(word for words, _ in numbers for word in words)
    return [
        (prefix[0].lower() + prefix[1:] + "".join(names[word] for word in words), text, " ".join(words))
        for words, text in numbers
    ]


def _distinct(words: Iterable[str]) -> dict[str, str]:
    """Each word in letters only. Where two would be the same, as C4.5 and C45 are, the later one gains an X."""
    names: dict[str, str] = {}
    for word in sorted(set(words)):
        name = _letters(word)
        while not name or name in names.values():
            name += "X"
        names[word] = name
    return names


def _letters(text: str) -> str:
    """The text in letters only, for a macro's name: 'k-NN(k=1)' becomes KNNKOne."""
    text = re.sub("[Α-ω]", lambda greek: f" {unicodedata.name(greek[0], 'x').split()[-1].lower()} ", text)
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Za-z]+|\d", plain)
    return "".join(_DIGITS[int(part)] if part.isdigit() else part[0].upper() + part[1:] for part in parts)
