"""Optuna's `trials_dataframe()`, which is recognised only to say why it cannot be tested."""

from evalstats.core.errors import EvalstatsError
from evalstats.reading.exports.columns import has, prefixed
from evalstats.reading.exports.export import Roles
from evalstats.reading.tables.table import Table


def read(table: Table, given: Roles) -> None:
    if has(table, "number") and prefixed(table, "value") and prefixed(table, "params_") and "model" not in given:
        raise EvalstatsError(
            f"{table.name} holds Optuna's trials, and one value per trial cannot be tested. "
            "Score the best few settings on the same folds, with evaluate or cross_validate, and compare those."
        )
