"""Applying what the user declares, and then what a known tool's export declares for them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.spelling import find_name, folded, loose, match_name
from evalstats.reading.exports.tools import recognise_export
from evalstats.reading.names import SPREADS, key_role, metric_in, names_id
from evalstats.reading.options import OWN_ARGUMENTS, Options
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.header import join_levels
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted

INDEX = "index"  # what the user calls the column without a header


def select(inputs: list[Input], options: Options) -> list[Input]:
    """The tables with only the rows and columns that `where`, `drop` and `use` leave."""
    for name, values in options.where.items():
        inputs = _where(inputs, name.removesuffix("!"), values, wanted=not name.endswith("!"))
    for pattern in options.drop:
        inputs = _drop(inputs, pattern)
    for each in inputs:
        _refuse_open_level(each.table)
    inputs = _use(inputs, options) if options.use else inputs
    return [replace(each, selected=() if each.is_array else tuple(each.table.columns)) for each in inputs]


def _use(inputs: list[Input], options: Options) -> list[Input]:
    for name in options.use:
        if not any(each.table.find(name) for each in inputs):
            raise _no_column(inputs, name, "use")
    truths = options.truth if isinstance(options.truth, list) else ["truth"]
    roles = [part for name in options.columns.values() for part in (name, *name.split("+"))]
    names = [*options.use, *truths, *roles, *options.models, *options.keep, *options.by]
    used = []
    for each in inputs:
        table, headers = each.table, {each.table.find(name) for name in names}
        # A file of labels may come after `use` was written, which then names only the keys that it shares.
        keys = {None, *map(table.find, [*roles, *options.keep, *options.by]), *filter(names_id, table.columns)}
        if not (each.is_array or (each.only_truth and headers <= keys)):
            table = table.with_columns({}, without=[header for header in table.columns if header not in headers])
            # An index of names may be a table's data sets. One that is added to predictions must change nothing.
            table = replace(table, index=table.index if INDEX in names or options.truth is None else None)
        used.append(replace(each, table=table))
    return used


def _where(inputs: list[Input], name: str, values: Sequence[str], *, wanted: bool) -> list[Input]:
    known = set(map(loose, values))
    selected, seen = [], []
    for each in inputs:
        table = each.table
        if level := match_name(name, next(iter(table.levels.values()), {})):
            seen += [parts[level] for parts in table.levels.values()]
            out = [header for header, parts in table.levels.items() if (loose(parts[level]) in known) != wanted]
            table = _without_level(table.with_columns({}, without=out), level)
        elif (text := _cells(each, name)) is not None:
            seen += list(text.values)
            table = table.take(text.where(lambda value: (loose(value) in known) == wanted))
        selected.append(replace(each, table=table))
    if not seen:
        raise _no_column(inputs, name, "where")
    for value in values:
        if wanted and loose(value) not in map(loose, seen):
            error = unknown(f"{name!r} with the value", value, dict.fromkeys(seen))
            offers = [{"where": {name: each}} for each in dict.fromkeys(seen)]
            raise EvalstatsError(error.message, code=error.code, offers=offers[:3])
    if not any(len(each.table) for each in selected):
        raise EvalstatsError("where= (--where) leaves no rows.", code="empty_table", offers=[{"where": None}])
    return [each for each in selected if len(each.table)]


def _cells(each: Input, name: str) -> Text | None:
    if header := each.table.find(name):
        return each.table.text(header)
    if role := match_name(name, each.keys):
        return Text.constant(each.keys[Role(role)], len(each.table))
    return each.table.index if folded(name) == INDEX else None


def _without_level(table: Table, level: str) -> Table:
    """A level of the header that has one value left tells no columns apart."""
    old = {header: parts for header, parts in table.levels.items() if header in table.columns}
    if len({parts[level] for parts in old.values()}) != 1 or len(next(iter(old.values()))) == 1:
        return replace(table, levels=old)
    names = [name for name in next(iter(old.values())) if name != level]
    levels = join_levels([[parts[name] for name in names] for parts in old.values()], names)
    new = dict(zip(old, levels, strict=True))
    return replace(table, columns={new.get(h, h): cells for h, cells in table.columns.items()}, levels=levels)


def _refuse_open_level(table: Table) -> None:
    """Columns by budget and data set are no more data sets than there were: one budget has to be chosen."""
    names = list(next(iter(table.levels.values()), {}))
    for level in names if Role.DATASET in map(key_role, names) else ():
        values = list(dict.fromkeys(parts[level] for parts in table.levels.values()))
        if key_role(level) != Role.DATASET and not all(metric_in(v) or plain(v) in {*SPREADS, "mean"} for v in values):
            raise EvalstatsError(
                f"{table.name} has each data set once for each {level}: {listing(quoted(values))}. Choose one.",
                code="several_levels",
                offers=[{"where": {level: value}} for value in values],
            )


def _drop(inputs: list[Input], pattern: str) -> list[Input]:
    matches = re.compile(".*".join(map(re.escape, folded(pattern).split("*"))), re.DOTALL).fullmatch
    dropped = []
    for each in inputs:
        table = each.table
        if headers := [pattern] if pattern in table.columns else [h for h in table.columns if matches(folded(h))]:
            table = table.with_columns({}, without=headers)
        elif folded(pattern) == INDEX and table.index is not None:
            table = replace(table, index=None)
        dropped.append(each if table is each.table else replace(each, table=table))
    if dropped == inputs and "*" not in pattern:
        raise _no_column(inputs, pattern, "drop")
    return dropped


def with_declared_roles(inputs: list[Input], options: Options) -> list[Input]:
    """Each name that the user gives must be a column of some table."""
    truths = [name for name in options.truth if isinstance(name, str)] if isinstance(options.truth, list) else []
    inputs = [_declare(each, options, truths) for each in inputs]
    for role, name in options.columns.items():
        if name and not any(role in each.roles for each in inputs):
            raise _no_column(inputs, name, role if role in OWN_ARGUMENTS else "column")
    for name in options.keep:
        if not any(each.table.find(name) for each in inputs):
            raise _no_column(inputs, name, "keep")
    return inputs


def _declare(each: Input, options: Options, truths: Sequence[str]) -> Input:
    if each.is_array:
        return each
    table, given = each.table, {}
    for role, name in [*options.columns.items(), *((Role.TRUTH, name) for name in reversed(truths))]:
        table = with_column(table, name)
        if name and (header := table.find(name)):
            given[role] = header
    export = each.export
    if export is None and (options.infer or options.tool):
        export = recognise_export(table, {str(role): header for role, header in given.items()}, options.tool)
    columns = [Column(header, role, Origin.DECLARED) for role, header in given.items()]
    if export:
        table = export.table
        stated = {
            Role(role): header for role, header in export.columns.items() if role not in {*options.columns, *given}
        }
        columns += [Column(header, role, Origin.TOOL) for role, header in stated.items()]
    columns += [
        Column(header, Role.KEPT, Origin.DECLARED)
        for name in (*options.keep, *options.by)
        if (header := table.find(name))
    ]
    return replace(each, table=table, export=export, columns=tuple(columns), findings=export.findings if export else ())


def with_column(table: Table, name: str) -> Table:
    """'index' is the column without a header, and 'model+depth' joins two columns."""
    if not name or table.find(name):
        return table
    if folded(name) == INDEX and table.index is not None:
        return replace(table, columns={name: table.index, **table.columns}, index=None)
    parts = [header for part in name.split("+") if (header := table.find(part))]
    if len(parts) <= name.count("+"):
        return table
    rows = zip(*(table.text(part).cells for part in parts), strict=True)
    joined = Text.of(np.array([", ".join(filter(None, row)) for row in rows], dtype=object))
    return table.with_columns({name: joined}, without=parts)


def with_joined_key(each: Input, role: Role, headers: Sequence[str]) -> Input:
    """The table with these columns, joined as the user would write it, in one role."""
    name = "+".join(headers)
    return replace(each, table=with_column(each.table, name)).add(Column(name, role))


def select_dataset(inputs: list[Input], dataset: str | None) -> list[Input]:
    """The tables with only the lines of one data set."""
    if dataset is None:
        return inputs
    if any(Role.DATASET in column.keys for column in inputs[0].columns):
        return inputs  # each is a column, and is chosen when the scores are stacked
    names = [name for each in inputs if each.has(Role.DATASET) for name in _datasets(each).values]
    if not names:
        message = "No column names data sets. Leave out dataset= (--dataset), or name the column."
        raise EvalstatsError(message, code="argument_does_not_apply", offers=[{"dataset": None}])
    name = find_name("data set", dataset, dict.fromkeys(names), "dataset")
    selected = [
        replace(each, table=each.table.take(_datasets(each).where(name.__eq__))) if each.has(Role.DATASET) else each
        for each in inputs
    ]
    return [each for each in selected if len(each.table)]


def _datasets(each: Input) -> Text:
    if Role.DATASET in each.roles:
        return each.table.text(each.roles[Role.DATASET])
    return Text.constant(each.keys[Role.DATASET], len(each.table))


def _no_column(inputs: Sequence[Input], name: str, argument: str) -> EvalstatsError:
    headers = dict.fromkeys(header for each in inputs for header in each.table.columns)
    error = unknown("column", name, headers, argument if argument in OWN_ARGUMENTS else None)
    remedy = "Restore it, or correct --use (use in a set-up file)." if argument == "use" else f"Correct --{argument}."
    message = f"{inputs[0].table.name}: {error.message} {remedy}"
    return EvalstatsError(message, code="unknown_column", offers=error.offers)
