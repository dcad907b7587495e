"""Keeping the text among a model's parameters, which may be a key or a password, out of all that is shown or saved."""

import re
from collections.abc import Iterable
from itertools import groupby

OMITTED = "..."
FRAGMENT = 8  # this many characters in a row identify a part of a text, such as the password in a URL
SHORTEST = 4  # a shorter text would match ordinary words


def redact(message: str, texts: Iterable[str]) -> str:
    """Another library's warning or error, without what it quotes of these texts, in whole or in part."""
    starts: dict[str, list[int]] = {}
    for start in range(len(message) - FRAGMENT + 1):
        starts.setdefault(message[start : start + FRAGMENT], []).append(start)
    hidden: set[int] = set()
    for text in texts:
        if SHORTEST <= len(text) < FRAGMENT and text in message:
            for match in re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", message):
                hidden.update(range(*match.span()))
        for offset in range(len(text) - FRAGMENT + 1):
            for start in starts.pop(text[offset : offset + FRAGMENT], ()):
                hidden.update(range(start, start + FRAGMENT))
    runs = groupby(enumerate(message), lambda each: each[0] in hidden)
    return "".join(OMITTED if is_hidden else "".join(char for _, char in run) for is_hidden, run in runs)
