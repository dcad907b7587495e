"""Short ways to make a table's columns."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import pandas as pd

from evalstats.core.errors import counted
from evalstats.core.numbers import MISSING, Scale, fixed, p_text
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.pairs import is_adjusted
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Cell, Column, ReportTable
from evalstats.reporting.selection import featured, has_long_names

# In characters; what a page holds at the tables' type size.
PAGE_WIDTH = 88
FOLD_ABOVE = 12  # rows of a table that is for look-up


def words(title: str, values: Iterable[object], bold: Container[object] = ()) -> Column:
    return Column(title, [Cell(MISSING if pd.isna(value) else str(value), bold=value in bold) for value in values])


def runs_of(title: str, names: Iterable[str]) -> Column:
    """A name that repeats stands once, at the head of its rows."""
    return Column(title, [Cell("" if name == above else name, name) for above, name in pairwise(["", *names])])


def numbers(
    title: str, values: Iterable[float], write: Callable[[float], str], factor: float = 1, bold: Iterable[bool] = ()
) -> Column:
    """`factor` is what `write` multiplies by, so that the CSV has the same unit."""
    cells = [
        Cell(MISSING) if pd.isna(value) else Cell(write(value), value * factor, bool(flag))
        for value, flag in zip_longest(values, bold)
    ]
    return Column(title, cells, numeric=True)


def scaled(
    title: str, values: Iterable[float], scale: Scale, signed: bool = False, bold: Iterable[bool] = ()
) -> Column:
    return numbers(title, values, lambda value: scale.number(value, signed), scale.factor, bold)


def estimate(value: float, low: float, high: float, scale: Scale, signed: bool = False, bold: bool = False) -> Cell:
    """A value with its interval, where it has one."""
    if pd.isna(value):
        return Cell(MISSING)
    interval = "" if pd.isna(low) else f" ({scale.interval(low, high)})"
    return Cell(scale.number(value, signed) + interval, value * scale.factor, bold, interval=interval)


def estimates(title: str, table: pd.DataFrame, scale: Scale, signed: bool = False) -> Column:
    """From a table's three columns: the value, and the ends of its interval."""
    cells = [estimate(value, low, high, scale, signed) for value, low, high in table.to_numpy()]
    return Column(title, cells, numeric=True)


def counts(title: str, values: Iterable[float]) -> Column:
    return numbers(title, values, lambda value: fixed(value, 0))


def decimals(title: str, values: Iterable[float], places: int) -> Column:
    return numbers(title, values, lambda value: fixed(value, places))


def p_values(title: str, values: Iterable[float], alpha: float) -> Column:
    return numbers(title, values, lambda value: p_text(value, alpha))


def verdict_columns(pairs: pd.DataFrame, result: Comparison | Ranking) -> list[Column]:
    columns = [p_values("p", pairs["p_value"], result.alpha)]
    if is_adjusted(result):
        columns.append(p_values("Adjusted p", pairs["p_adjusted"], result.alpha))
    names = pairs["better"].map(lambda model: _short_name(model, result), na_action="ignore")
    return [*columns, winners(names, pairs["p_value"])]


def winners(names: Iterable[str | None], p_values: Iterable[float]) -> Column:
    cells = [
        Cell(str(name), bold=True) if pd.notna(name) else Cell(MISSING if pd.isna(p) else "neither")
        for name, p in zip(names, p_values, strict=True)
    ]
    return Column("Significantly better", cells)


def model_columns(result: Comparison | Ranking, bold: Container[object], most: int | None = None) -> list[Column]:
    names = replace(words("Model", result.order[:most], bold), starred=True)
    return [counts("No.", range(1, len(names.cells) + 1)), names] if _is_numbered(result) else [names]


def pair_table(
    result: Comparison | Ranking, key: str, caption: str, pairs: pd.DataFrame, columns: list[Column]
) -> ReportTable:
    """A table that starts with each pair's models. Long names are not repeated more than they must be."""
    sides = {"A": pairs["a"], "B": pairs["b"]}
    shared = [side for side, names in sides.items() if names.nunique() == 1 and len(pairs) > 1]
    if _is_numbered(result):
        sides = {side: names.map(lambda model: _short_name(model, result)) for side, names in sides.items()}
        caption += " Models are numbered as in their own table."
    elif shared and has_long_names(result):
        caption += f" {shared[0]} is {sides[shared[0]].iloc[0]}."
        del sides[shared[0]]
    models = [words(side, names) for side, names in sides.items()]
    return ReportTable(key, caption, [*models, *columns], folded=key == "all-pairs")


def rope_table(result: Comparison | Ranking, rope: str) -> ReportTable:
    pairs, titles = featured(result), {"p_a_better": "A better", "p_equivalent": "Equivalent", "p_b_better": "B better"}
    columns = [numbers(title, pairs[key], p_text) for key, title in titles.items()]
    if pairs["equivalent"].any():
        columns.append(words("Verdict", pairs["equivalent"].map({True: "practically equivalent"})))
    caption = f"Posterior probabilities, where a difference within {rope} counts as none."
    return pair_table(result, "rope", caption, pairs, columns)


def page_wide(
    key: str, caption: str, first: Column, others: Sequence[Column], width: int = PAGE_WIDTH
) -> Iterator[ReportTable]:
    """As many tables as the columns need, each starting with `first`."""
    parts: list[list[Column]] = [[]]
    for column in others:
        if parts[-1] and sum(map(_width, [first, *parts[-1], column])) > width:
            parts.append([])
        parts[-1].append(column)
    for number, part in enumerate(parts, start=1):
        suffix, remark = (f"-{number}", f" Part {number} of {len(parts)}.") if len(parts) > 1 else ("", "")
        yield ReportTable(key + suffix, caption + remark, [first, *part])


def bold_means(result: Comparison | Ranking) -> str:
    if result.baseline in (None, result.order[0]):
        return f"the best, and those not significantly worse than it by {result.method.title}."
    if isinstance(result, Comparison):
        return f"the best, and those not significantly worse than it or than the baseline by {result.method.title}."
    return f"the best, and the baseline if it is not significantly worse by {result.method.title}."


def first_of(shown: int, total: int, noun: str, which: str = "best") -> str:
    """For a caption, where a table or figure does not hold everything."""
    return f" Shown: the {which} {shown:,} of {counted(total, noun)}." if shown < total else ""


def _width(column: Column) -> int:
    return min(max(column.width, min(len(column.title), 20)), 28) + 2


def _short_name(model: str, result: Comparison | Ranking) -> str:
    return f"No. {result.order.index(model) + 1}" if _is_numbered(result) else model


def _is_numbered(result: Comparison | Ranking) -> bool:
    return has_long_names(result) and len(result.pairs) > 1
