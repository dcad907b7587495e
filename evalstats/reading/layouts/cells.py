"""Reading a table whose scores are printed with spreads or emphasis."""

import re
from dataclasses import replace

from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.spelling import PLAIN_NUMBER
from evalstats.reading.layouts.request import SCORE_ROLES, Request
from evalstats.reading.tables.numbers import is_number
from evalstats.reading.tables.printed import first_number
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, quoted

_KEYS = set(SCORE_ROLES) - {"value"}


def with_plain_numbers(table: Table, request: Request) -> Table:
    """The table with only the first number of each such cell. Keys stay as they are."""
    keys = {header for role, header in request.roles.items() if role != "value"}
    columns, spreads = dict(table.columns), []
    for header, column in table.columns.items():
        if header in keys or plain(header) in _KEYS or not isinstance(column, Text):
            continue
        if all(map(PLAIN_NUMBER.fullmatch, filter(None, column.values))):
            continue
        bare = column.map(first_number)
        if bare.where(is_number).sum() > (~bare.blank).sum() / 2:
            columns[header] = bare
            if column.where(re.compile(r"[±(\[]|\+/?-|\\pm").search).any():
                spreads.append(header)
    findings = table.findings
    if spreads:
        text = f"In {listing(quoted(spreads))}, only the first number of each cell was read; what follows it is unused."
        findings += (Finding("spreads_left_out", text, {"table": table.name, "columns": spreads}),)
    return replace(table, columns=columns, findings=findings)
