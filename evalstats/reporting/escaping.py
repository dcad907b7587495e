"""Keeping users' text as text in each format."""

import re
import unicodedata

from markupsafe import escape

from evalstats.core.errors import EvalstatsError
from evalstats.reporting.markup import Joined, Latex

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
# In these lists, each word is a character followed by the name of its command.
_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi πpi ρrho σsigma "
    "ςvarsigma τtau υupsilon φvarphi χchi ψpsi ωomega ϵepsilon ϑvartheta ϕphi ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi "
    "ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_SYMBOLS = (
    "×times ±pm √surd →rightarrow ←leftarrow ↑uparrow ↓downarrow ≤leq ≥geq ≠neq ≈approx ∞infty ·cdot "
    "○circ ●bullet ℓell †dagger ‡ddagger"
)
_MATH = (
    {word[0]: f"\\{word[1:]} " for word in f"{_GREEK} {_SYMBOLS}".split()}
    | {greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
    | {"ο": "o", "−": "-", "<": "<", ">": ">", "|": "|", "²": "^2", "³": "^3", "°": r"^\circ"}
)
_LETTERS = "ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi"
_T1_LETTERS = "ðdh ÐDH þth ÞTH đdj ĐDJ ŋng ŊNG"
_TEXT = (
    {char: rf"{{\ensuremath{{{code}}}}}" for char, code in _MATH.items()}
    | {word[0]: rf"{{\{word[1:]}}}" for word in _LETTERS.split()}
    | {word[0]: rf"{{\fontencoding{{T1}}\selectfont\{word[1:]}}}" for word in _T1_LETTERS.split()}
    | {char: f"\\{char}" for char in "#%&_{}"}
    # The typewriter font has these at their ASCII places in every encoding.
    | {char: rf"\texttt{{\char{ord(char)}}}" for char in '"^~'}
    | {"\\": r"\textbackslash{}", "$": r"{\char36}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", "\xa0": "~"}
    | {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\ldots{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328\u0331",
                    [*"`'^~=u.\"rHvd", "textcommabelow", *"ckb"], strict=True))  # fmt: skip
LONG_WORD = 20
NAME_MARK = "\N{INVISIBLE SEPARATOR}"  # around a display name that has markup, until a LaTeX file is written
_RELATION = re.compile(r"\b([pαFQ]|χ²) ([=<>]) ")  # a line should not break inside "p = 0.03"


def printable(text: str) -> str:
    """The text with spaces for control characters, which could break a line, an XML file or a terminal."""
    return _CONTROL.sub(" ", text).replace(NAME_MARK, "")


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


# Text for pdflatex, in any font encoding and with no package beyond LaTeX itself. pylatexenc does not do this: it
# leaves [, * and | as they are, changes ", and writes commands that need other encodings.


def latex(text: str) -> str:
    if isinstance(text, Latex):
        return text.markup
    if isinstance(text, Joined):
        return "".join(map(latex, text.parts))
    tied = _RELATION.sub("\\1\xa0\\2\xa0", unicodedata.normalize("NFC", printable(text)))
    return " ".join(_word(word, text) for word in tied.split(" "))


def _word(word: str, text: str) -> str:
    # A long name may break anywhere rather than stick out of its column.
    joint = r"\penalty500{}" if len(word) > LONG_WORD else ""
    pieces = [_character(char, text) for char in word]
    for place in (match.start() for match in re.finditer(r"(?=--|''|,,)", word)):
        pieces[place] += r"\kern0pt{}"  # or TeX would join the two into one sign
    return joint.join(pieces)


def _character(char: str, text: str) -> str:
    if char in _TEXT or char.isascii():
        return _TEXT.get(char, char)
    base, *accents = list(unicodedata.normalize("NFD", char))
    if base in _MATH and set(accents) <= {"\u0301", "\u0308"}:
        marks = "".join(r"\acute{" if accent == "\u0301" else r"\ddot{" for accent in reversed(accents))
        return rf"\ensuremath{{{marks}{_MATH[base]}{'}' * len(accents)}}}"
    if not (accents and (base.isascii() or base in _TEXT) and set(accents) <= set(_ACCENTS)):
        name = next((word for word in text.split() if char in word), char).strip(".,:;")
        raise EvalstatsError(
            f"pdflatex cannot set {char!r} in {name!r}. Use a name in Latin or Greek letters, "
            "or write the report as .pdf or .html, which take any script.",
            code="latex_character",
        )
    code = rf"\{base}" if base in "ij" and unicodedata.combining(accents[0]) == 230 else _TEXT.get(base, base)
    for accent in accents:
        code = rf"\{_ACCENTS[accent]}{{{code}}}"
    return rf"{{\fontencoding{{T1}}\selectfont{code}}}" if "\u0328" in accents else f"{{{code}}}"
