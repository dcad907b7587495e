"""Each model's score in each iteration or seed, for the table and the figure of them."""

import pandas as pd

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
    return evidence.results.labelled(evidence.metric, evidence.all_values)
