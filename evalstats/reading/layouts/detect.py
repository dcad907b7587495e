"""Which layout a source of scores has.

A layout is a module of this package with `matches(table, request) -> bool` and `read(table, request) -> Records`,
named in `LAYOUTS`. Exports of known tools, listed in `reading.exports.tools`, come before them all.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.reading.exports.tools import load_table, recognise_export
from evalstats.reading.layouts import exported, per_model, search
from evalstats.reading.layouts.cells import with_plain_numbers
from evalstats.reading.layouts.extras import without_training_rows
from evalstats.reading.layouts.records import Records, by_metric
from evalstats.reading.layouts.request import Request
from evalstats.reading.names import distinct_names, name_files
from evalstats.reading.tables.read import TableSource, is_table
from evalstats.reading.tables.table import Table

# The first that matches reads the table. "wide" matches any, so it comes last.
LAYOUTS = ["weka", "search", "across", "transposed", "long", "wide"]


class FittedSearch(Protocol):
    """A scikit-learn search after `fit`, such as GridSearchCV."""

    cv_results_: dict[str, Any]


ScoreSource: TypeAlias = (
    TableSource | Sequence[PathLike] | Mapping[str, TableSource | ArrayLike | Mapping[str, ArrayLike]] | FittedSearch
)


def read_records(source: object, request: Request, encoding: str, sheet: str | None) -> tuple[Records, list[Table]]:
    """The scores in `source`, and the tables that they were read from."""

    def load(item: object, name: str = "the DataFrame") -> Table:
        return load_table(item, encoding=encoding, sheet=sheet, name=name)

    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if is_table(source):
        table = load(source)
        return _read_table(table, request), [table]
    if isinstance(source, list | tuple):
        names, suffix = name_files(source)
        tables = dict(zip(names, map(load, source), strict=True))
        return per_model.read(tables, request, "file per model", suffix), list(tables.values())
    if isinstance(source, Mapping) and any(search.SPLIT_COLUMN.fullmatch(str(key)) for key in source):
        return search.read(search.results_table(source), request), []
    if isinstance(source, Mapping) and source:
        if "fit_time" in source:
            raise EvalstatsError("These are one model's results. Pass a mapping of model name to such results.")
        tables = {
            model: load(item, f"the scores of {model!r}") if is_table(item) else per_model.as_table(model, item)
            for model, item in zip(distinct_names(source), source.values(), strict=True)
        }
        return per_model.read(tables, request, "mapping of model to scores"), list(tables.values())
    if hasattr(source, "cv_results_"):
        return search.read_fitted(source), []
    raise EvalstatsError(
        f"There are no scores in this {type(source).__name__}. Pass a path, a list of paths, a DataFrame, "
        "a search that has been fitted, or a mapping of model name to scores."
    )


def _read_table(table: Table, request: Request) -> Records:
    table, request = request.resolve(table)
    if export := recognise_export(table, request.roles):
        return exported.read(export, request)
    table = with_plain_numbers(without_training_rows(table), request)
    layouts = [import_module(f"{__package__}.{name}") for name in LAYOUTS]
    layout = next(layout for layout in layouts if layout.matches(table, request))
    return by_metric(layout.read(table, request))
