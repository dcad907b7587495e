"""Orange's predictions, saved with two more header rows that give each column's type and role."""

import numpy as np

from evalstats.core.findings import Finding
from evalstats.reading.exports.columns import present, stack_models
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain


def read(table: Table, given: Roles) -> Export | None:
    if len(table) < 3 or table.lines[1] > 10:
        return None
    top = table.take(np.arange(2))
    flags = {header: top.text(header).at(1) for header in table.columns}
    truths = [header for header, flag in flags.items() if flag == "class"]
    if len(truths) != 1 or "meta" not in flags.values():
        return None
    (truth,) = truths
    kinds = {header: top.text(header).at(0) for header in table.columns}
    text = f"Left out the rows of types and roles in {table.name}."
    table = table.take(np.arange(2, len(table)), Finding("header_rows_left_out", text, {"table": table.name}))
    classes = table.text(truth).values
    models = {
        model: {"prediction": model} | present(table, **{f"proba_{label}": f"{model} ({label})" for label in classes})
        for model, flag in flags.items()
        if flag == "meta" and plain(kinds[model]) == plain(kinds[truth])
    }
    if not models:
        return None
    roles = {"truth": truth, "model": "model", "prediction": "prediction", **present(table, fold="Fold")}
    table = stack_models(table, models)
    probabilities = {label: f"proba_{label}" for label in classes if f"proba_{label}" in table.columns}
    return Export("Orange", "predictions", table, roles, probabilities)
