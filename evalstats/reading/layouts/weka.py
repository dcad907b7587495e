"""The results of Weka's Experimenter: cross-validation or percentage split."""

import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.reading.layouts.extras import without_summaries
from evalstats.reading.layouts.keys import read_keys
from evalstats.reading.layouts.records import Records, Values, described, located
from evalstats.reading.layouts.request import Request
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain

_KEYS = {"model": "Key_Scheme", "dataset": "Key_Dataset", "repeat": "Key_Run", "fold": "Key_Fold"}
_SIZES = "Number_of_training_instances", "Number_of_testing_instances"


def matches(table: Table, request: Request) -> bool:
    return bool(table.find("Key_Scheme") and table.find("Key_Dataset"))


def read(table: Table, request: Request) -> Records:
    default = table.find("Percent_correct")
    if table.find("Avg_Percent_correct"):
        raise EvalstatsError(
            f"{table.name} holds averages over folds. In Weka, use CrossValidationResultProducer on its own."
        )
    roles = {role: header for role, name in _KEYS.items() if (header := table.find(name))}
    roles = {role: header for role, header in (roles | dict(request.columns)).items() if header}
    default = roles.pop("value", default)
    table = without_summaries(table, roles)
    keys = located(read_keys(table, roles), table)
    keys["model"] = _model_names(table, keys["model"])
    measures = [header for header in table.columns if not plain(header).startswith(("key", "datetime", "summary"))]
    metrics = {header: Values.read(table, header) for header in measures}
    return Records(
        "Weka Experimenter results",
        keys,
        metrics,
        table.findings,
        default,
        _designs(table, keys),
        from_weka=True,
        columns={table.name: described(table, roles, measures)},
    )


def _model_names(table: Table, schemes: pd.Series) -> list[str]:
    """Each row's class name, with its options and then its package where two models would share one."""
    header = table.find("Key_Scheme_options")
    options = table.text(header).map(lambda text: text.strip("'")).cells if header else [""] * len(table)
    rows = list(zip(schemes, options, strict=True))
    names = {(scheme, option): scheme.rpartition(".")[2] for scheme, option in set(rows)}
    for longer in ("{name} {option}", "{scheme} {option}"):
        taken = list(names.values())
        for (scheme, option), name in names.items():
            if taken.count(name) > 1:
                names[scheme, option] = longer.format(name=name, scheme=scheme, option=option).strip()
    return [names[row] for row in rows]


def _designs(table: Table, keys: pd.DataFrame) -> dict[str | None, Design]:
    """Each data set's design, from the sizes of its splits, which show it even where folds are missing."""
    headers = [header for name in _SIZES if (header := table.find(name))]
    if len(headers) < 2 or "repeat" not in keys:
        return {}
    train, test = map(table.numbers, headers)
    designs: dict[str | None, Design] = {}
    for dataset, rows in keys.assign(test=test, total=train + test).groupby("dataset"):
        share, repeats = float(rows["test"].sum() / rows["total"].sum()), rows["repeat"].nunique()
        if not 0 < share < 1:
            continue
        if "fold" in keys:
            designs[dataset] = Design("kfold", folds=max(round(1 / share), 2), repeats=repeats)
        else:
            designs[dataset] = Design("holdout", repeats=repeats, test_size=share)
    return designs
