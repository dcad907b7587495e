"""The scores in a known tool's export."""

from dataclasses import replace

from evalstats.core.errors import EvalstatsError, counted
from evalstats.reading.exports.export import Export
from evalstats.reading.layouts.keys import LEVELS, read_keys
from evalstats.reading.layouts.records import UNNAMED, UNUSED, Records, Values, by_metric, described, located
from evalstats.reading.layouts.request import Request, ask, column_flag


def read(export: Export, request: Request, model: str | None = None) -> Records:
    """`model` names the file, if it is one of several."""
    export = export.as_scores or export
    if export.holds != "scores":
        raise export.wrong_reader()
    table = export.table
    roles = {role: header for role, header in export.columns.items() if request.columns.get(role) != ""}
    value = roles.pop("value", None)
    headers = export.metrics if value is None else {UNNAMED if "metric" in roles else value: value}
    shown = described(table, roles, headers.values())
    keys = located(read_keys(table, roles), table)
    several = "model" in keys and keys["model"].nunique() > 1
    if model:
        keys["model"] = f"{model}: " + keys["model"] if several else model
    elif "model" not in keys:
        problem = (
            f"{table.name} holds the metrics of one model, from {export.tool}, and nothing to compare it with. "
            "Pass the other models' files with it."
        )
        unused = [header for header in table.columns if shown[header] == UNUSED and len(table.text(header).values) > 1]
        raise ask(table, problem, shown, {column_flag("model", h): "if it names the models" for h in unused[:3]})
    if not roles.keys() & set(LEVELS):
        keys["iteration"] = 1
    if export.design and export.design.kind == "bootstrap" and "dataset" not in roles:
        raise EvalstatsError(
            f"{table.name} holds the scores of {counted(export.design.repeats, 'bootstrap draw')}, for which there is "
            f"no test here. In {export.tool}, score the models by cross-validation, on the same folds."
        )
    datasets = [None, *keys["dataset"].unique()] if "dataset" in keys else [None]
    stated = not request.columns.keys() & {"fold", "repeat", "iteration", "seed"}
    records = by_metric(
        Records(
            f"table written by {export.tool}",
            keys,
            {name: Values.read(table, header) for name, header in headers.items()},
            (*table.findings, *export.findings),
            default=export.default_metric if value is None else None,
            designs=dict.fromkeys(datasets, export.design) if export.design and stated else {},
            searched=export.searched,
            columns={table.name: shown},
        )
    )
    metrics = {name: replace(each, higher_is_better=export.direction(name)) for name, each in records.metrics.items()}
    return replace(records, metrics=metrics)
