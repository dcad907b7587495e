"""Numbers as people read them: rounded to what their intervals support."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, isinf, isnan, log10
from typing import Self

from evalstats.core.metrics.metric import Metric

MISSING = "–"
MOST_DECIMALS = 8


@dataclass(frozen=True)
class Scale:
    """How one metric's values and differences are written."""

    factor: float
    decimals: int
    percent: bool

    @classmethod
    def of(cls, metric: Metric, widths: Iterable[float] = ()) -> Self:
        """A scale with enough decimals for one or two digits of the narrowest confidence interval's half-width."""
        percent = metric.percent or metric.scale == 100
        factor = 100 / metric.scale if percent else 1
        narrowest = min((width * factor for width in widths if 0 < width < float("inf")), default=None)
        needed = (1 if percent else 3) if narrowest is None else ceil(log10(8 / narrowest))
        return cls(factor, min(max(needed, 1 if percent else 2), MOST_DECIMALS), percent)

    def showing(self, *values: float) -> Self:
        """This scale, with decimals added until none of these non-zero values reads as zero."""
        smallest = min((abs(value) * self.factor for value in values if abs(value) > 1e-12), default=1)
        return replace(self, decimals=min(max(self.decimals, ceil(log10(0.5001 / smallest))), MOST_DECIMALS))

    def number(self, value: float, signed: bool = False) -> str:
        return fixed(value * self.factor, self.decimals, signed)

    def score(self, value: float) -> str:
        return f"{self.number(value)}%" if self.percent and not isnan(value) else self.number(value)

    def gap(self, value: float) -> str:
        return f"{self.number(value)} points" if self.percent else self.number(value)

    def interval(self, low: float, high: float) -> str:
        return f"{self.number(low)} to {self.number(high)}"

    @property
    def score_unit(self) -> str:
        return " (%)" if self.percent else ""

    @property
    def gap_unit(self) -> str:
        return " (points)" if self.percent else ""


def fixed(value: float, decimals: int, signed: bool = False) -> str:
    if isnan(value):
        return MISSING
    if isinf(value):
        return "∞" if value > 0 else "−∞"
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def p_text(p: float, alpha: float | None = None) -> str:
    """Three decimals, or as many as keep the value on its own side of alpha."""
    if p >= 0.9995:
        return ">0.999"
    if p < 0.001 and (alpha is None or alpha >= 0.001):
        return "<0.001"
    decimals = 3
    while (
        alpha and decimals < MOST_DECIMALS and ((round(p, decimals) < alpha) != (p < alpha) or round(p, decimals) == 0)
    ):
        decimals += 1
    return fixed(p, decimals)


def p_is(p: float, alpha: float | None = None) -> str:
    text = p_text(p, alpha)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def about(size: float) -> str:
    """A number of rows or the like, rounded up to two digits, which is all that an estimate of it supports."""
    if size % 1 and size < 10:
        return f"{size:.1f}"
    unit = 10 ** max(len(str(ceil(size))) - 2, 0)
    return f"{ceil(size / unit) * unit:,}"


def chance(probability: float) -> str:
    if probability > 0.999:
        return "over 99.9%"
    return "under 0.1%" if probability < 0.001 else f"{probability:.1%}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
