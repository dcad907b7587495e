"""Keeping results on training rows out of a comparison."""

from dataclasses import replace

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.names import PARTS, key_role
from evalstats.reading.options import Options
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import Text, plain, quoted


def held_out_rows(each: Input, options: Options) -> Input:
    """Where a column says 'train', 'validation' or 'test', keep the test rows, or else the validation rows."""
    table = each.table
    selected = {table.find(name.removesuffix("!")) for name in options.where}
    for header in each.free:
        column = table.columns[header]
        if not isinstance(column, Text) or len(column.values) > 4 or not all(plain(v) in PARTS for v in column.values):
            continue
        parts = column.map(lambda value: PARTS[plain(value)])
        if header not in selected and list(parts.values) == ["training"] and key_role(header) == Role.ITERATION:
            raise EvalstatsError(
                f"{table.name} holds only results on the training rows, which do not show how a model does on others.",
                code="training_results",
            )
        if header not in selected and len(parts.values) > 1:
            best = "test" if "test" in parts.values else "validation"
            rows = parts.where(best.__eq__)
            text = (
                f"Only the {best} rows of {table.name} were read, and not those whose {header!r} is "
                f"{listing(quoted(column[~rows].values), last='or')}."
            )
            remedy = "To choose others, use --where."
            table = table.take(
                rows,
                Finding("held_out_rows", text, {"column": header, "kept": best}, level="assumption", remedy=remedy),
            )
        return replace(each, table=table.with_columns({}, without=[header]))
    return each
