"""The columns that say which model, data set and split a score belongs to."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.layouts.extras import PARTS
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.layouts.request import Request, ask, column_flag
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, first, plain, quoted

_NAMES = {
    "model": "model modelname modelid classifier classifiername clf algorithm algorithmname algo method methodname "
    "learner learnerid estimator estimatorname system approach architecture wflowid",
    "dataset": "dataset datasetname datasetid datasets data task taskid taskname problem benchmark",
    "repeat": "repeat repeatid repetition rep replicate replication run runid trial",
    "fold": "fold foldid foldno foldnumber foldindex foldidx folds cvfold kfold",
    "seed": "seed seeds randomseed randomstate trainingseed",
    "iteration": "iteration iter split splitid resample resampleid",
}
ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
LEVELS = [role for role in _NAMES if role != "model"]

_CARET = re.compile(r"Fold(\d+)\.Rep(\d+)")
_NUMBERED = re.compile(r"([^\W\d_]*)[ _#-]*(-?[0-9]{1,18})(?:[.,]0*)?")


def find_roles(table: Table, request: Request) -> dict[str, str]:
    """The header of each key, and of the column that names the metrics. A role that was given is not guessed."""
    given = {role: header for role, header in request.roles.items() if role != "value"}
    models = {header for name in request.models if (header := table.find(name)) and holds_numbers(table, header)}
    taken = {*request.roles.values(), *models}
    claims = {header: _role(table, header) for header in table.columns if header not in taken}
    roles = {}
    for role in (*_NAMES, "metric"):
        headers = [header for header in claims if claims[header] == role]
        headers = [header for header in headers if plain(header) == role] or headers
        if role in request.columns or (role == "model" and models and len(models) == len(request.models)):
            headers = [given[role]] if role in given else []
        if len(headers) > 1:
            problem = f"{listing(quoted(headers))} in {table.name} could each be the {role}."
            choices = {column_flag(role, header): f"if that is the {role}" for header in headers}
            raise ask(table, problem, {header: role for header, role in claims.items() if role}, choices)
        if headers:
            roles[role] = headers[0]
    return {role: header for role, header in roles.items() if role in given or not _names_runs(table, roles, role)}


def _names_runs(table: Table, roles: dict[str, str], role: str) -> bool:
    """A run id that is new in every row pairs nothing, where other keys do."""
    others = roles.keys() - {role, "model", "metric"}
    return role == "repeat" and "model" in roles and bool(others) and table.text(roles[role]).unique


def _role(table: Table, header: str) -> str | None:
    name = plain(header)
    if name in ("id", "id2"):  # tidymodels keeps 'Repeat1' and 'Fold01' here
        return _role_of_values(table.text(header))
    if name in ("metric", "metricname", "measure"):
        return None if holds_numbers(table, header) else "metric"
    if name in ROLES and name != ROLES[name] and table.parsed(header).has_fractions:
        return None  # a model called 'benchmark' or 'system'
    return ROLES.get(name)


def _role_of_values(text: Text) -> str | None:
    prefixes = {found[0] for value in text.values if (found := split_number(value))}
    return ROLES.get(prefixes.pop()) if len(prefixes) == 1 else None


def with_named_rows(table: Table, request: Request) -> Table:
    """Without other keys, an index of text says what the rows are: 'Fold 1' is a fold, and 'iris' a data set."""
    if table.index is None or find_roles(table, request).keys() & set(LEVELS):
        return table
    numbered = table.index.where(_is_bare_number)
    if numbered.all():
        return table
    role = "iteration" if numbered.mean() > 0.5 else _role_of_values(table.index) or "dataset"
    text = f"The column without a header in {table.name} was read as the {role}."
    if role == "dataset":
        text = (
            f"The column without a header in {table.name} was read as the names of data sets. "
            "If it names the models, pass --column model=index."
        )
    finding = Finding("index_read_as_key", text, {"table": table.name, "role": role}, in_verdict=role == "dataset")
    return replace(table, columns={role: table.index, **table.columns}, index=None, findings=(*table.findings, finding))


def _is_bare_number(text: str) -> bool:
    found = split_number(text)
    return found is not None and found[0] == ""


def read_keys(table: Table, roles: dict[str, str]) -> pd.DataFrame:
    columns = {}
    for role, header in roles.items():
        text = table.filled(header)
        if role in LEVELS and "repeat" not in roles and all(map(_CARET.fullmatch, text.values)):
            columns["fold"] = _numbered(table, "fold", text.map(partial(_CARET.sub, r"\1")))
            columns["repeat"] = _numbered(table, "repeat", text.map(partial(_CARET.sub, r"\2")))
        elif role in ("model", "dataset", "metric"):
            columns[role] = pd.Series(text.cells, dtype=object)
        else:
            columns[role] = _numbered(table, role, text)
    return pd.DataFrame(columns, index=range(len(table)))


def _numbered(table: Table, role: str, text: Text) -> pd.Series:
    """Numbers wherever splits are numbered, as in 3, 3.0 or 'Fold03', and otherwise their names."""
    parts = [value for value in text.values if plain(value) in PARTS]
    if len(parts) > 1 or any(plain(value).startswith("train") for value in parts):
        raise EvalstatsError(f"{table.name} holds scores on {listing(quoted(parts))}. Keep only the test scores.")
    numbered = [found for value in text.values if (found := split_number(value))]
    if len(numbered) == len(text.values) and len({prefix for prefix, _ in numbered} - {""}) <= 1:
        return pd.Series(np.array([number for _, number in numbered])[text.codes])
    other = ~text.where(split_number)
    if 0 < other.mean() < 0.5:
        raise EvalstatsError(
            f"The {role} on {table.place(first(other))} is {text.at(first(other))!r}, while the others are numbered. "
            "Correct it, or remove the row if it is a summary."
        )
    return pd.Series(text.cells, dtype=object)


def split_number(text: str) -> tuple[str, int] | None:
    """'Fold 3' as ('fold', 3), and '3' as ('', 3)."""
    if found := _NUMBERED.fullmatch(text.casefold()):
        return found[1], int(found[2])
    if re.fullmatch(r"\d(\.\d+)?e\+?\d{1,2}", text, re.IGNORECASE) and float(text).is_integer():
        return "", int(float(text))
    return None
