"""Turning a document's figures into SVG and PDF, the same bytes every time."""

import warnings
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib import style

from evalstats.inference.result import Result
from evalstats.reporting.document import Figure
from evalstats.reporting.plots.canvas import GREY, INK

# A figure's width in inches and its font size in points. PAGE stays legible when a phone shrinks it.
PAGE, SMALL, COLUMN = (5.4, 9), (3.6, 8), (3.3, 7.5)
_STYLE = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "figure.dpi": 72,
    "lines.markersize": 5.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
# A result never changes, so its HTML and its PDF share one drawing of each figure.
_drawn: WeakKeyDictionary[Result, dict[object, str]] = WeakKeyDictionary()


def svg(figure: Figure) -> str:
    known = _drawn.setdefault(figure.result, {}) if isinstance(figure.result, Result) else {}
    key = (figure.key, figure.arguments, figure.small)
    if key not in known:
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        text = _render(figure, SMALL if figure.small else PAGE, format="svg", metadata=no_metadata).decode()
        known[key] = text[text.index("<svg") :]
    return known[key]


def pdf(figure: Figure) -> bytes:
    size = (PAGE[0], 8) if figure.wide else COLUMN
    return _render(
        figure, size, format="pdf", metadata={"CreationDate": None, "Creator": "evalstats", "Producer": None}
    )


def _render(figure: Figure, size: tuple[float, float], **options: Any) -> bytes:
    settings = _STYLE | {"figure.figsize": (size[0], 3), "font.size": size[1], "svg.hashsalt": figure.key}
    stream = BytesIO()
    with style.context(["default", settings]), warnings.catch_warnings():
        if options["format"] == "svg":  # a browser or Typst sets its text, and has more fonts than matplotlib
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.draw().figure.savefig(stream, **options)  # type: ignore[union-attr]
    return stream.getvalue()
