"""Fitting text to the size of a figure."""

import re

import matplotlib as mpl
from matplotlib.axes import Axes

from evalstats.core.numbers import capital
from evalstats.inference.comparison import Comparison
from evalstats.inference.headline import scale_of
from evalstats.reporting.escaping import printable
from evalstats.reporting.labels import short_label


def line_height() -> float:
    """In inches."""
    return float(mpl.rcParams["font.size"]) * 1.25 / 72


def figure_width(ax: Axes | None) -> float:
    return float(mpl.rcParams["figure.figsize"][0]) if ax is None else ax.figure.bbox.width / ax.figure.dpi


def characters(inches: float) -> int:
    """About how many characters fit in this width."""
    return max(int(inches / (0.47 * line_height())), 6)


def wrapped(text: object, width: int) -> str:
    """The text in lines of at most `width` characters. A longer word breaks after its punctuation if it can."""
    rows = [""]
    for word in re.findall(r"\S+ *| +", printable(str(text))):
        whole = len(word.rstrip()) <= width
        for piece in [word] if whole else re.findall(rf"[^\W_]{{1,{width - 1}}}[\W_]?|.", word):
            if rows[-1] and len(rows[-1] + piece.rstrip()) > width:
                rows.append("")
            rows[-1] += piece
    return "\n".join(row.rstrip() for row in rows)


def line_count(text: str) -> int:
    return text.count("\n") + 1


def label_width(ax: Axes | None) -> int:
    return characters(0.46 * figure_width(ax))


def score_label(comparison: Comparison, width: int) -> str:
    metric, unit = comparison.evidence.metric, scale_of(comparison).score_unit
    label = f"{capital(short_label(comparison))}{unit},"
    direction = "higher is better" if metric.higher_is_better else "lower is better"
    between = " " if len(label) + len(direction) < width else "\n"
    return f"{wrapped(label, width)}{between}{direction}"
