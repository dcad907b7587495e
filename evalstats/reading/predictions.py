"""Predictions on one test set, from one table or from a file per model."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from evalstats.core.arrays import compact
from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Target, find_positive
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import loose
from evalstats.reading.answers import Answers
from evalstats.reading.join import Joined
from evalstats.reading.labels import Classes, Truth, merge_spellings, read_labels, without_totals
from evalstats.reading.model_columns import from_files, from_table
from evalstats.reading.names import as_list, distinct_names, name_files
from evalstats.reading.tables.read import Sources, read_table
from evalstats.reading.tables.table import Table, source_of
from evalstats.reading.tables.text import first, quoted, spell

BLANK = "(blank)"  # the slice of rows that have no value


def read_predictions(
    source: Sources,
    *,
    truth: str = "truth",
    models: str | Iterable[str] | None = None,
    id: str | None = None,
    positive: object = None,
    groups: str | None = None,
    keep: str | Iterable[str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Predictions:
    """Read the true classes of one test set and each model's labels or scores, for `compare` or `gate`.

    `source` is a table with a column per model, or a list of paths or a mapping with one model each, joined on `id`.
    `positive` is the class that high scores stand for, `groups` the column that says which rows belong together,
    and `keep` the columns that are no models, such as those to slice by.
    """
    keep, wanted = as_list(keep), distinct_names(as_list(models))
    named = [name for name in (truth, groups, *keep) if name is not None]
    as_typed = [spell(name) for name in (*named, "id" if id is None else id)]
    tables = _load(source, truth, partial(read_table, encoding=encoding, sheet=sheet, as_typed=as_typed))
    id = _default_id(list(tables.values()), [*named, *wanted]) if id is None else id
    joined = Joined.on(tables, id)
    table, header = joined.column(truth, "truth")
    kept, spelling_findings = {}, []
    for name in keep:
        source_table, column = joined.column(name, "keep")
        text, merged = merge_spellings(source_table.text(column), column)
        kept[name] = text.map(lambda value: value or BLANK).categorical()
        spelling_findings += merged
    group_codes = None
    if groups is not None:
        source_table, column = joined.column(groups, "groups")
        text, merged = merge_spellings(source_table.filled(column), column)
        group_codes = compact(np.argsort(np.argsort(text.values))[text.codes], len(text.values))
        spelling_findings += merged

    known = Truth.of(read_labels(table, header))
    read = from_files if len(tables) > 1 or isinstance(source, Mapping) else from_table
    found = read(joined, [*named, *as_list(id)], wanted, known)
    _refuse_unpredicted_gaps(table, header, found.answers.values())
    classes = known.classes.including(sorted({label for each in found.answers.values() for label in each.classes}))
    codes = compact(classes.codes(table.text(header)), len(classes))
    target = Target(classes.labels, codes, _positive(classes, positive))

    notes = [*(note for each in tables.values() for note in each.notes), *classes.notes, *found.notes]
    if absent := target.classes[target.counts == 0].tolist():
        notes.append(f"No row of the test set is of the predicted class {listing(quoted(absent), last='or')}.")
    return Predictions(
        target,
        outputs={model: answers.output(model, classes, target.positive) for model, answers in found.answers.items()},
        ids=np.arange(1, len(table) + 1) if found.ids is None else found.ids.cells,
        source=source_of("prediction table" if len(tables) == 1 else "file of predictions per model", tables.values()),
        groups=group_codes,
        kept=kept,
        truth_column=header,
        findings=(*(Finding("note", note) for note in notes), *spelling_findings),
    )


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
    """A column called id serves, unless a single table has another use for it."""
    lacking = [table.name for table in tables if not table.find("id")]
    if len(tables) == 1:
        return None if lacking or tables[0].find("id") in map(tables[0].find, named) else "id"
    if lacking:
        raise EvalstatsError(
            f"Several files are joined on a column of row ids, and there is none called 'id' in {lacking[0]}. "
            "Name it with id= (--id)."
        )
    return "id"


def _refuse_unpredicted_gaps(table: Table, header: str, answers: Iterable[Answers]) -> None:
    """'NA' in the truth is a class if a model knows it, and otherwise R's mark for a missing value."""
    predicted = {loose(label) for each in answers for label in each.classes}
    text = table.text(header)
    gaps = text.where(lambda label: text.is_missing(label) and loose(label) not in predicted)
    if gaps.any():
        raise EvalstatsError(
            f"{table.cell(header, first(gaps))}, which no model predicts. Remove the rows without a true class, "
            "or rename the class if it is one."
        )


def _positive(classes: Classes, positive: object) -> int | None:
    if positive is not None and spell(positive) in classes:
        return int(classes.positions([spell(positive)])[0])
    return find_positive(classes.labels, positive)
