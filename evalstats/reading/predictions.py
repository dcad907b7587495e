"""Predictions on one test set, from one table or from a file per model."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from evalstats.core.arrays import compact
from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.keys import Keys
from evalstats.core.outcomes import Target, find_positive
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import loose
from evalstats.reading.join import Joined
from evalstats.reading.labels import Classes, Truth, merge_spellings, read_labels, without_totals
from evalstats.reading.model_columns import from_files, from_table
from evalstats.reading.names import as_list, distinct_names, name_files
from evalstats.reading.tables.read import Sources, read_table
from evalstats.reading.tables.table import Table, source_of
from evalstats.reading.tables.text import Text, first, quoted, spell

BLANK = "(blank)"  # the slice of rows that have no value


def read_predictions(
    source: Sources,
    *,
    truth: str = "truth",
    models: str | Iterable[str] | None = None,
    id: str | None = None,
    positive: str | int | float | bool | None = None,
    groups: str | None = None,
    keep: str | Iterable[str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Predictions:
    """Read the true classes of one test set and each model's labels or scores.

    Parameters
    ----------
    source : path, DataFrame, list of paths, or mapping of model name to path or DataFrame
        One table with a column per model, or a table per model. Files may be CSV, TSV, xlsx, ARFF or Parquet.
        A model's own table has a column ``prediction``, ``score`` or both, or ``proba_CLASS`` for each class.
    truth : str, default "truth"
        The column of true classes.
    models : str or iterable of str, optional
        The models to read. By default, every column or table that has no other use.
    id : str, optional
        The column that names each row, on which several tables are joined. By default the column ``id``.
    positive : str, number or bool, optional
        The class that high scores stand for and that binary metrics are about. 1 and True need no naming.
    groups : str, optional
        The column that says which rows belong together, such as one patient's.
    keep : str or iterable of str, optional
        Columns that are not models, such as those to slice by.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a workbook that has several.

    Returns
    -------
    Predictions
        The input of `compare` and `gate`. Its ``notes`` say what was assumed or left out.

    Raises
    ------
    EvalstatsError
        If the source is unreadable or ambiguous. The message names the cause and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [1, 0, 1, 0], "old": [1, 1, 0, 0], "new": [1, 0, 1, 1]})
    >>> es.read_predictions(table)
    <Predictions of old and new on 4 rows: one test set>

    Tables with one model each are joined on their ids:

    >>> old = pd.DataFrame({"id": ["a", "b", "c"], "truth": [1, 0, 0], "prediction": [1, 1, 0]})
    >>> new = pd.DataFrame({"id": ["c", "a", "b"], "prediction": [0, 1, 0]})
    >>> es.read_predictions({"old": old, "new": new})
    <Predictions of old and new on 3 rows: one test set>
    """
    keep, wanted = as_list(keep), distinct_names(as_list(models))
    named = [name for name in (truth, groups, *keep) if name is not None]
    as_typed = [spell(name) for name in (*named, "id" if id is None else id)]
    tables = _load(source, truth, partial(read_table, encoding=encoding, sheet=sheet, as_typed=as_typed))
    id = _default_id(list(tables.values()), [*named, *wanted]) if id is None else id
    joined = Joined.on(tables, id)
    table, header = joined.column(truth, "truth")
    findings = [finding for each in tables.values() for finding in each.findings]
    kept = {}
    for name in keep:
        values, merged = _read_categories(joined, name, "keep")
        kept[name] = values.map(lambda value: value or BLANK).categorical()
        findings += merged
    group_codes = None
    if groups is not None:
        values, merged = _read_categories(joined, groups, "groups")
        group_codes = compact(np.argsort(np.argsort(values.values))[values.codes], len(values.values))
        findings += merged

    known = Truth.of(read_labels(table, header))
    read = from_files if len(tables) > 1 or isinstance(source, Mapping) else from_table
    found = read(joined, [*named, *as_list(id)], wanted, known)
    predicted = sorted({label for raw in found.predictions.values() for label in raw.classes})
    _refuse_unpredicted_gaps(table, header, predicted)
    classes = known.classes.including(predicted)
    codes = compact(classes.codes(known.text), len(classes))
    target = Target(classes.labels, codes, _positive(classes, positive))

    findings += [*classes.findings, *(each for raw in found.predictions.values() for each in raw.findings)]
    findings += found.findings
    if absent := target.classes[target.counts == 0].tolist():
        text = f"No row of the test set is of the predicted class {listing(quoted(absent), last='or')}."
        findings.append(Finding("class_not_in_test_set", text, {"classes": absent}))
    return Predictions(
        target=target,
        by_model={model: raw.encode(model, classes, target.positive) for model, raw in found.predictions.items()},
        design=Design("test_set", grouped=group_codes is not None),
        source=source_of("prediction table" if len(tables) == 1 else "file of predictions per model", tables.values()),
        keys=Keys(row=np.arange(1, len(table) + 1) if found.ids is None else found.ids.cells, group=group_codes),
        kept=kept,
        target_name=header,
        findings=tuple(dict.fromkeys(findings)),
    )


def _read_categories(joined: Joined, name: str, argument: str) -> tuple[Text, tuple[Finding, ...]]:
    """A column of slices or groups. Every row needs a group, but a slice may be blank."""
    table, header = joined.column(name, argument)
    return merge_spellings(table.filled(header) if argument == "groups" else table.text(header), header)


def _load(source: Sources, truth: str, read: Callable[..., Table]) -> dict[str, Table]:
    if isinstance(source, Mapping) and source:
        items = zip(distinct_names(source), source.values(), strict=True)
        tables = {model: read(item, name=f"the predictions of {model!r}") for model, item in items}
    elif isinstance(source, list | tuple):
        tables = dict(zip(name_files(source)[0], map(read, source), strict=True))
    else:
        table = read(source)
        tables = {spell(table.path.stem) if table.path else "model": table}
    return {
        model: without_totals(table, header) if (header := table.find(truth)) else table
        for model, table in tables.items()
    }


def _default_id(tables: list[Table], named: list[str]) -> str | None:
    """The column called 'id', unless there is one table and another argument names that column."""
    lacking = [table.name for table in tables if not table.find("id")]
    if len(tables) == 1:
        return None if lacking or tables[0].find("id") in map(tables[0].find, named) else "id"
    if lacking:
        raise EvalstatsError(
            f"Several files are joined on a column of row ids, and there is none called 'id' in {lacking[0]}. "
            "Name it with id= (--id)."
        )
    return "id"


def _refuse_unpredicted_gaps(table: Table, header: str, predicted: Iterable[str]) -> None:
    """Refuse 'NA' and its like in the truth as missing values, unless a model predicts them."""
    known = set(map(loose, predicted))
    text = table.text(header)
    gaps = text.where(lambda label: text.is_missing(label) and loose(label) not in known)
    if gaps.any():
        raise EvalstatsError(
            f"{table.cell(header, first(gaps))}, which no model predicts. Remove the rows without a true class, "
            "or rename the class if it is one."
        )


def _positive(classes: Classes, positive: object) -> int | None:
    if positive is not None and spell(positive) in classes:
        return int(classes.positions([spell(positive)])[0])
    return find_positive(classes.labels, positive)
