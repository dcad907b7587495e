"""Turning a document's figures into SVG and PDF, the same bytes every time."""

import warnings
from io import BytesIO
from weakref import WeakKeyDictionary, ref

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from evalstats.inference.result import Result
from evalstats.reporting.document import Figure
from evalstats.reporting.plots.canvas import GREY, INK

# A figure's width in inches and its font size in points. PAGE stays legible when a phone shrinks it.
PAGE, SMALL = (5.4, 9), (3.6, 8)
COLUMN, BOTH_COLUMNS = (3.3, 7.5), (5.4, 8)  # of a paper
_STYLE = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.titley": 1,  # or each drawing measures both axes to find the title's place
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
_METADATA = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": "evalstats", "Producer": None},
}
# A result never changes, so all of its reports share one drawing of each figure.
_drawn: WeakKeyDictionary[Result, dict[object, bytes]] = WeakKeyDictionary()


def svg(figure: Figure) -> str:
    text = _drawing(figure, SMALL if figure.small else PAGE, "svg").decode()
    return text[text.index("<svg") :]


def pdf(figure: Figure) -> bytes:
    return _drawing(figure, BOTH_COLUMNS if figure.wide else COLUMN, "pdf")


def _drawing(figure: Figure, size: tuple[float, float], file_format: str) -> bytes:
    first, *others = figure.result if isinstance(figure.result, tuple) else [figure.result]
    known = _drawn.setdefault(first, {})
    key = (figure.key, figure.arguments, size, file_format, *map(ref, others))
    if key not in known:
        known[key] = _render(figure, size, file_format)
    return known[key]


def _render(figure: Figure, size: tuple[float, float], file_format: str) -> bytes:
    width, font_size = size
    settings = {
        "figure.figsize": (width, 3),
        "font.size": font_size,
        "savefig.format": file_format,
        "svg.hashsalt": figure.key,
    }
    stream = BytesIO()
    with style.context(["default", _STYLE, settings]), warnings.catch_warnings():
        if file_format == "svg":  # a browser or Typst sets its text, and has more fonts than matplotlib
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _laid_out(figure.draw()).savefig(stream, metadata=_METADATA[file_format])
    return stream.getvalue()


def _laid_out(ax: Axes) -> MatplotlibFigure:
    """The figure with its margins fixed. While it has a layout engine, savefig draws it twice."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    for spine in ax.spines.values():
        spine.set_in_layout(False)  # it needs no room, and measuring it places every tick again
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    return figure
