"""Weka: the Experimenter's results, and "Output predictions" as CSV or plain text, alone or within its other output."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import WEKA_NAMES, plain_name, recognise
from evalstats.reading.exports import steps
from evalstats.reading.exports.export import Export, Roles, Spec, has, header_of, present
from evalstats.reading.tables.delimited import WEKA_QUOTING, Body, read_body
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, spell

START = re.compile(r'^[ "]*inst#[ "]*([,;\t| ])[ "]*actual\b.*\n', re.IGNORECASE | re.MULTILINE)
_PRINTED = re.compile(r" *(\d+) +(\d+:.*?) +(\d+:.*?|\?) +(\+?) *([\d.,*]+|\?) *(?:\(.*)?")
_LABEL = re.compile(r"(\d+):(.*)")
_CONFUSION = re.compile(r"(num_)?(true|false)_(positive|negative)(s|_rate)")


def _experimenter(export: Export, given: Roles) -> Export:
    if has(export.table, "Avg_Percent_correct"):
        raise steps.only_means(export, "In Weka, use CrossValidationResultProducer on its own.")
    export = _with_scheme_names(steps.drop_summaries(export))
    metrics = {h: h for h in export.table.columns if not plain(h).startswith(("key", "datetime", "summary"))}
    labels, not_for = {}, {}
    for name in metrics:  # Weka computes these with the first class as the positive one
        if plain_name(name) in WEKA_NAMES or _CONFUSION.fullmatch(plain_name(name)):
            known = recognise(name)
            labels[name] = f"{known.label if known else name} of the first class"
        if usual := WEKA_NAMES.get(plain_name(name)):
            not_for[usual] = (
                f"Weka's {name} describes the first class only. If you want that, ask for it by name; "
                "the columns that start with Weighted_avg_ cover all classes."
            )
    export = replace(export, metrics=metrics, default_metric=header_of(export.table, "Percent_correct"))
    return replace(export, labels=labels, not_for=not_for, designs=_designs(export))


def _with_scheme_names(export: Export) -> Export:
    """Name a model by its class, with its options and then its package where two would share a name."""
    table, header = export.table, export.table.require("Key_Scheme", "column")
    options = [table.text(h).map(lambda text: text.strip("'")).cells for h in present(table, ["Key_Scheme_options"])]
    rows = list(zip(table.text(header).cells, options[0] if options else [""] * len(table), strict=True))
    names = {(scheme, option): scheme.rpartition(".")[2] for scheme, option in set(rows)}
    for longer in ("{name} {option}", "{scheme} {option}"):
        taken = Counter(names.values())
        for (scheme, option), name in names.items():
            if taken[name] > 1:
                names[scheme, option] = longer.format(name=name, scheme=scheme, option=option).strip()
    return export.with_columns({header: Text.of(np.array([names[row] for row in rows], dtype=object))})


def _designs(export: Export) -> dict[str, Design]:
    """Each data set's design, from the sizes of its splits, which show it even where folds are missing."""
    table, roles = export.table, export.columns
    sizes = present(table, ["Number_of_training_instances", "Number_of_testing_instances"])
    if len(sizes) < 2 or not {"repeat", "dataset"} <= roles.keys():
        return {}
    train, test = map(table.numbers, sizes)
    splits = pd.DataFrame({"test": test, "all": train + test, "repeat": table.text(roles["repeat"]).codes})
    designs = {}
    for dataset, rows in splits.groupby(table.text(roles["dataset"]).cells):
        share, repeats = float(rows["test"].sum() / rows["all"].sum()), rows["repeat"].nunique()
        if 0 < share < 1 and "fold" in roles:
            designs[str(dataset)] = Design("kfold", folds=max(round(1 / share), 2), repeats=repeats)
        elif 0 < share < 1:
            designs[str(dataset)] = Design("holdout", repeats=repeats, test_size=share)
    return designs


def parse_predictions(name: str, text: str) -> Table:
    starts = list(START.finditer(text))
    if len(starts) != 1:
        raise EvalstatsError(
            f"{name} has {len(starts)} lists of predictions. Save one to a file.", code="broken_export"
        )
    (start,) = starts
    if re.search(r"=== Predictions on training", text[: start.start()]):
        raise steps.only_training(name)
    rows = text[start.end() :].partition("\n===")[0]
    first_line = text.count("\n", 0, start.end()) + 1
    if start[1] == " ":
        rows, mark = _as_csv(name, rows, first_line), ","
        headers = start[0].split()[:5]
        headers += [""] * (rows.partition("\n")[0].rpartition('"')[2].count(",") - 2)
    else:
        mark = start[1]
        headers = [spell(header.strip('"\n ')) for header in start[0].split(mark)]
    # Only the first of the columns with the classes' probabilities has a header.
    if "distribution" in (folded := [header.casefold() for header in headers]):
        first = folded.index("distribution")
        count = next((i for i, header in enumerate(headers[first + 1 :], 1) if header), len(headers) - first)
        headers[first : first + count] = [f"distribution {number}" for number in range(1, count + 1)]
    dialect = {"delimiter": mark, **(WEKA_QUOTING if f"{mark}'" in rows else {})}
    return read_body(Body(name, rows.replace(f"{mark}*", mark).encode(), first_line, dialect), headers, ())


def _as_csv(name: str, rows: str, first_line: int) -> str:
    lines = []
    for number, line in enumerate(rows.split("\n"), first_line):
        found = _PRINTED.fullmatch(line)
        if line.strip() and not found:
            raise EvalstatsError(f"Line {number} of {name} is no prediction. Output them as CSV.", code="broken_export")
        lines.append(found.expand(r'\1,"\2","\3",\4,\5') if found else "")
    return "\n".join(lines)


def _predictions(export: Export, given: Roles) -> Export:
    table, counter = export.table, export.table.require("inst#", "id")
    labels = {header: table.text(header) for header in present(table, ["actual", "predicted"])}
    # Labels are written as '2:yes'. Names that were cut to the same keep their number.
    classes = {found[1]: found[2] for text in labels.values() for v in text.values if (found := _LABEL.fullmatch(v))}
    if len(set(classes.values())) < len(classes):
        classes = {number: f"{number}:{name}" for number, name in classes.items()}
    for header, text in labels.items():
        names = text.map(lambda label: classes.get(label.partition(":")[0], label) if ":" in label else label)
        export = export.with_columns({header: names})
    probabilities = {classes.get(number, f"class {number}"): h for number, h in export.probabilities.items()}
    export = replace(export, probabilities=probabilities)
    if table.text(counter).unique or "id" in given or export.columns.keys() & {"fold", "model"}:
        return export
    counts = table.numbers(counter)  # under cross-validation, the count starts again with each fold
    if counts[0] != 1 or not ((np.diff(counts) == 1) | (counts[1:] == 1)).all():
        problem = f"The rows of {table.name} are not in Weka's order, which alone shows their folds. Export them again."
        raise EvalstatsError(problem, code="splits_not_shown")
    folds = np.cumsum(counts == 1)
    design = Design("loo") if folds[-1] == len(table) else Design("kfold", folds=int(folds[-1]), stratified=True)
    export = replace(export, design=design).with_columns({"fold": folds, "position": np.arange(1, len(table) + 1)})
    note = "Weka does not say which row a prediction is for, so every model must have been run with the same seed."
    finding = Finding("paired_by_position", note, level="assumption")
    return export.with_roles(fold="fold", id="position").with_finding(finding)


SPECS = [
    Spec(
        "weka",
        "Weka's Experimenter",
        "scores",
        ["Key_Scheme", "Key_Dataset"],
        _experimenter,
        {"model": "Key_Scheme", "dataset": "Key_Dataset", "repeat": "Key_Run", "fold": "Key_Fold"},
    ),
    Spec(
        "weka",
        "Weka",
        "predictions",
        ["inst#", "actual", "predicted"],
        _predictions,
        {"id": "inst#", "truth": "actual", "prediction": "predicted", "confidence": "prediction", "fold": "fold"},
        probabilities="distribution ",
    ),
]
