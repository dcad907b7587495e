"""One pair's lines of a comparison's tables: overall, by slice, by data set or over time."""

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.inference.comparison import Comparison
from evalstats.inference.pairs import turned, with_gains


def of_pair(comparison: Comparison, table: pd.DataFrame, pair: tuple[str, str]) -> pd.DataFrame:
    """Turned as in all reports, so that `a` is the model that leads overall, or the baseline's rival."""
    own = table[table["a"].isin(pair) & table["b"].isin(pair)]
    if own.empty:
        raise EvalstatsError(
            f"{pair[0]!r} and {pair[1]!r} were not compared there. Pick a pair with the best model or the baseline."
        )
    return turned(comparison, own)


def worst_first(comparison: Comparison, table: pd.DataFrame, pair: tuple[str, str]) -> pd.DataFrame:
    """The pair's slices or data sets, each with a `name`, and its `gain` within the joint bounds `low` and `high`."""
    own = of_pair(comparison, table, pair)
    own = with_gains(own.assign(ci_low=own["joint_low"], ci_high=own["joint_high"]), comparison.evidence.metric.sign)
    own = own.assign(name=_names(own), not_worse=own["better"] != own["b"])
    return own.sort_values(["not_worse", "gain"], kind="stable", ignore_index=True)


def part_tables(comparison: Comparison) -> list[tuple[str, str, pd.DataFrame]]:
    """The key, the name for one part, and the table of each way in which the rows were divided."""
    design, slices = comparison.evidence.design, comparison.slices
    left_out = slices is not None and design.kind == "loo" and design.grouped and (slices["by"] == "group").all()
    kinds = [("slices", "group" if left_out else "slice", slices), ("tasks", "data set", comparison.tasks)]
    return [(key, noun, table) for key, noun, table in kinds if table is not None]


def _names(table: pd.DataFrame) -> pd.Series:
    """A slice's column is named unless it is the only one and its values speak for themselves."""
    if "dataset" in table:
        return table["dataset"].astype(str)
    names = table["slice"].astype(str)
    speaking = not names.str.fullmatch(r"(?i)[\W\d]*|.|true|false|yes|no").any()
    return names if speaking and table["by"].nunique() == 1 else table["by"] + " = " + names
