"""Names for the candidates of a search: the parameters that differ."""

import ast
import re
from collections import Counter

from evalstats.reading.tables.table import Table


def candidate_names(table: Table) -> list[str]:
    settings = _from_params(table) or _from_columns(table)
    parameters = dict.fromkeys(parameter for setting in settings for parameter in setting)
    spellings = {name: _rounded({setting.get(name) for setting in settings}) for name in parameters}
    seen: Counter[str] = Counter()
    names = []
    for setting in settings:
        parts = [f"{key}={spellings[key][value]}" for key, value in setting.items() if len(spellings[key]) > 1]
        name = ", ".join(parts) or "candidate"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def _from_params(table: Table) -> list[dict[str, str]] | None:
    """The settings in `params`, parsed and never run. Unlike param_*, it tells None from unused and 2 from 2.0."""
    header = table.find("params")
    try:
        return [_setting(text) for text in table.text(header).cells] if header else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _setting(text: str) -> dict[str, str]:
    node = ast.parse(re.sub(r"<function (\w+) at \w+>", r"\1", " ".join(text.split())), mode="eval").body
    if not isinstance(node, ast.Dict):
        raise ValueError(text)
    return {_source(key): _source(value) for key, value in zip(node.keys, node.values, strict=True) if key}


def _source(node: ast.expr) -> str:
    if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("np.") and len(node.args) == 1:
        return _source(node.args[0])
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _from_columns(table: Table) -> list[dict[str, str]]:
    columns = {
        header[len("param_") :]: table.text(header)
        for header in table.columns
        if header.casefold().startswith("param_")
    }
    return [{name: text.at(row) for name, text in columns.items() if text.at(row)} for row in range(len(table))]


def _rounded(values: set[str | None]) -> dict[str | None, str | None]:
    """Each value with long fractions cut to four digits, if the values stay distinct."""
    short = {value: value for value in values}
    for value in values:
        if value and re.fullmatch(r"-?\d+\.\d{7,}(e[+-]\d+)?", value):
            short[value] = repr(float(f"{float(value):.4g}"))
    return short if len(set(short.values())) == len(values) else {value: value for value in values}
