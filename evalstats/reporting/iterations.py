"""Each model's score in each iteration or seed, for the table and the figure of them."""

import pandas as pd

from evalstats.core.scores import Scores
from evalstats.inference.evidence import Evidence


def has_iterations(evidence: Evidence) -> bool:
    """Leave-one-out's iterations are single rows, unless they are groups. Several data sets have their own table."""
    single_rows = evidence.design.kind == "loo" and not evidence.design.grouped
    return max(map(len, evidence.all_values.values())) > 1 and not (single_rows or evidence.tasks)


def is_paired(evidence: Evidence) -> bool:
    return has_iterations(evidence) and evidence.design.paired


def iteration_noun(evidence: Evidence) -> str:
    if evidence.design.over_seeds:
        return "seed"
    return "group" if evidence.design.kind == "loo" else "iteration"


def iteration_values(evidence: Evidence) -> pd.DataFrame:
    """A row per iteration or seed, under its keys, and a column per model. NaN where a model has no value."""
    results = evidence.results
    if isinstance(results, Scores):
        table = results.table(evidence.metric).values
        return table if all(table.index.names) else table.reset_index(drop=True).rename_axis("iteration")
    keys = results.keys
    if keys.seed:
        by_seed = {model: pd.Series(values, keys.seed[model]) for model, values in evidence.all_values.items()}
        return pd.concat(by_seed, axis="columns", sort=False).rename_axis("seed")
    table = pd.DataFrame(evidence.all_values)
    if results.design.kind == "loo" and keys.group is not None:
        groups = keys.group[results.rows[results.edges[:-1]]]
        return table.set_axis(pd.Index(groups if keys.group_names is None else keys.group_names[groups], name="group"))
    if keys.repeat is not None and keys.fold is not None and keys.repeat.any():
        return table.set_axis(pd.MultiIndex.from_arrays([keys.repeat, keys.fold], names=["repeat", "fold"]))
    return table.rename_axis("iteration")
