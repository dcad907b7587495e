"""Which models, pairs, slices and iterations a report puts forward. Text, tables and figures share this."""

from collections.abc import Sequence

import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.core.predictions import Predictions
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.evidence import Evidence
from evalstats.inference.gate.decision import Decision
from evalstats.inference.pairs import leading, oriented, turned, with_gains
from evalstats.inference.rank.ranking import Ranking
from evalstats.measuring.description import has_curves

ALL_PAIRS_UP_TO = 15
MOST_PAIRS_LISTED = 500
LONG_NAME = 28
MOST_MODELS_RANKED = 50  # in a report, and as many pairs with the best one; JSON holds all
MOST_IN_A_FIGURE = 30
MOST_IN_A_MATRIX = 8
MOST_SIDE_BY_SIDE = 10
MOST_CURVES = 6
MOST_BANDS = 3
MOST_CLASSES_COUNTED = 6
MOST_DOTS = 100


def has_long_names(result: Comparison | Ranking) -> bool:
    return max(map(len, result.order)) > LONG_NAME


def main_evidence(result: Comparison | Decision) -> Evidence:
    """A gate's is that of its first metric."""
    return result.evidence if isinstance(result, Comparison) else result.evidence[0]


def is_tested(comparison: Comparison) -> bool:
    return comparison.test is not None and len(comparison.pairs) > 0


def figure_rows(comparison: Comparison) -> int:
    """As many as fit on a page."""
    return MOST_IN_A_FIGURE // 2 if has_long_names(comparison) else MOST_IN_A_FIGURE


def top_pair(result: Comparison | Ranking) -> tuple[str, str]:
    return tuple(leading(result).iloc[0][["a", "b"]])


def spoken(result: Comparison | Ranking) -> pd.DataFrame:
    """The leading pairs that get a sentence of their own."""
    return leading(result).head(2 if has_long_names(result) else 4)


def featured(result: Comparison | Ranking) -> pd.DataFrame:
    if len(result.pairs) <= ALL_PAIRS_UP_TO:
        return oriented(result)
    return leading(result) if isinstance(result, Comparison) else leading(result).head(MOST_MODELS_RANKED)


def with_classes(comparison: Comparison) -> Predictions | None:
    """The predictions, if they are of one set of classes. Items have none, and each data set has its own."""
    evidence = comparison.evidence
    if evidence.predictions is None or evidence.by_dataset or not len(evidence.predictions.target.classes):
        return None
    return evidence.predictions


def labelled_models(comparison: Comparison) -> list[str]:
    predictions = with_classes(comparison)
    return [model for model in comparison.order if predictions and predictions.by_model[model].labels is not None]


def scored_models(comparison: Comparison) -> list[str]:
    """Those that have a ROC curve."""
    predictions = with_classes(comparison)
    if predictions is None or not has_curves(predictions):
        return []
    return [model for model in comparison.order if "scores" in predictions.by_model[model].held]


def risk_models(comparison: Comparison) -> list[str]:
    """Those that give the probability of one of two classes."""
    predictions = with_classes(comparison)
    if predictions is None or len(predictions.target.classes) != 2:
        return []
    return [model for model in scored_models(comparison) if predictions.by_model[model].probabilities]


def calibrated_models(comparison: Comparison) -> list[str]:
    """Those that have a calibration curve."""
    known = set() if comparison.calibration is None else set(comparison.calibration["model"])
    return [model for model in comparison.order if model in known]


def joint_rows(comparison: Comparison, gains: pd.DataFrame) -> pd.Series:
    """Which rows of `with_gains` hold a simultaneous interval in place of the pair's own. One pair has only its own."""
    return gains["joint"] & (len(comparison.pairs) > 1)


def main_comparison(comparisons: Sequence[Comparison]) -> Comparison:
    """Of several strategies, the one whose verdict leads. The design picks it, never the outcome."""
    preference = ["forward", "kfold", "splits", "loo", "bootstrap", "holdout", "resubstitution"]
    return min(comparisons, key=lambda each: preference.index(each.evidence.design.kind))


def has_iterations(evidence: Evidence) -> bool:
    """Leave-one-out's iterations are single rows, unless they are groups. Several data sets have their own table."""
    single_rows = evidence.design.kind == "loo" and not evidence.design.grouped
    return max(map(len, evidence.all_values.values())) > 1 and not (single_rows or evidence.by_dataset)


def is_paired(evidence: Evidence) -> bool:
    return has_iterations(evidence) and evidence.design.paired


# One pair's rows of a comparison's tables: overall, by slice or by data set.


def of_pair(comparison: Comparison, table: pd.DataFrame, pair: tuple[str, str]) -> pd.DataFrame:
    """Turned as in all reports, so that `a` is the model that leads overall, or the baseline's rival."""
    own = table[table["a"].isin(pair) & table["b"].isin(pair)]
    if own.empty:
        raise EvalstatsError(
            f"{pair[0]!r} and {pair[1]!r} were not compared there. Pick a pair with the best model or the baseline.",
            code="pair_not_compared",
        )
    return turned(comparison, own)


def worst_first(comparison: Comparison, table: pd.DataFrame, pair: tuple[str, str]) -> pd.DataFrame:
    """The pair's slices or data sets, each with a `name`, a `gain` and simultaneous bounds `low` and `high`."""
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
