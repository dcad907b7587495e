"""Keeping users' text as text in each format."""

import re

from markupsafe import escape

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(
    r"[\\`*\[\]<>|&~$#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word means nothing
    r"|:(?=//)|(?<=www)\.",  # web addresses
    re.IGNORECASE,
)
_BLOCK_START = re.compile(r"^( *\d+(?=[.)](?: |$))| *(?==|[-+](?!\d)))")  # up to the mark of a list or a rule
# GitHub finds e-mail addresses, @names, #numbers and :emoji: after it has removed backslashes.
_AUTOLINK = re.compile(r"@(?=\S)|#(?=\d)|:(?=[\w+-]+:)")


def printable(text: str) -> str:
    """The text with spaces for control characters, which could break a line, an XML file or a terminal."""
    return _CONTROL.sub(" ", text)


def html(text: str) -> str:
    return escape(printable(text))


def markdown(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable(text))
    text = _BLOCK_START.sub(r"\1\\", text)
    text = _AUTOLINK.sub(r"\g<0><!-- -->", text)
    return re.sub("^ {2,}", " ", text)  # an indent would start a block of code


def typst(text: str) -> str:
    """A string literal, which Typst never reads as markup."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def spreadsheet(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-+=@]|[\t\r]", value) else value
