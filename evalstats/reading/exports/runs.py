"""What experiment trackers have in common: a row per run, with its settings and its last scores."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports.columns import unclaimed, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.held_out import held_out
from evalstats.reading.exports.models import find_keys, name_models
from evalstats.reading.layouts.extras import is_bookkeeping
from evalstats.reading.layouts.keys import LEVELS
from evalstats.reading.layouts.records import holds_numbers
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import quoted, words

_IN_NAME = {
    role: re.compile(rf"[\W_]*(?<![a-z]){role}[\W_]?(\d+)", re.IGNORECASE) for role in ("repeat", "fold", "seed")
}


@dataclass(frozen=True)
class Runs:
    """The headers of a tracker's table, by what they hold."""

    settings: Sequence[str]
    metrics: Mapping[str, str]
    name: str | None = None
    state: str | None = None
    group: str | None = None  # names the model where no setting does


def sort_columns(table: Table, own: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The settings and metrics of an export that does not mark them. `own` are the tracker's own columns."""
    settings, metrics = [], {}
    for header in unclaimed(table, {}, own):
        if header.startswith("_") or is_bookkeeping(header):
            continue
        named = recognise(header) or any(map(recognise, words(header)))
        # A measured number is new in most runs, while a setting recurs.
        measured = table.parsed(header).has_fractions and len(table.text(header).values) > len(table) / 2
        if holds_numbers(table, header) and (named or measured):
            metrics[header] = header
        else:
            settings.append(header)
    return settings, metrics


def read_runs(tool: str, table: Table, runs: Runs, given: Roles) -> Export:
    table, unfinished = _finished(table, runs)
    table, roles = _keys(table, runs, given)
    keys = [roles[role] for role in LEVELS if role in roles]
    if not keys:
        raise EvalstatsError(
            f"The runs in {table.name} have no fold, seed or data set, and one score per model cannot be tested. "
            f"If a column says it, name that, as in --column fold=NAME or --column seed=NAME. "
            f"The settings are {listing(quoted(runs.settings)) or 'not in the file'}."
        )
    keyless = np.all([table.text(header).blank for header in keys], axis=0)
    if keyless.any() and not keyless.all():
        text = (
            f"Left out {counted(int(keyless.sum()), 'run')} of {table.name} without {listing(quoted(keys), last='or')}."
        )
        table = table.take(~keyless, Finding("runs_without_keys", text, {"runs": int(keyless.sum())}))
    table, roles, used = name_models(table, roles, [] if "model" in given else runs.settings)
    metrics, findings = held_out(table, {name: h for name, h in runs.metrics.items() if h not in roles.values()})
    if used:
        text = (
            f"The runs were sorted into models by {listing(quoted(used))}. If that is a data set or a repeat, "
            f"say so, as in --column dataset={used[0]}."
        )
        findings += (Finding("models_from_settings", text, {"columns": used}, in_verdict=True),)
    return Export(tool, "scores", table, roles, metrics=metrics, findings=(*unfinished, *findings))


def _finished(table: Table, runs: Runs) -> tuple[Table, tuple[Finding, ...]]:
    """A run that stopped early has the scores of a half-trained model."""
    if runs.state is None:
        return table, ()
    stopped = table.text(runs.state).where(lambda state: state.casefold() not in ("finished", ""))
    if not stopped.any():
        return table, ()
    if stopped.all():
        raise EvalstatsError(f"No run in {table.name} has finished. Export them again when they have.")
    names = table.text(runs.name or runs.state).cells[stopped].tolist()
    text = (
        f"Left out {counted(len(names), 'run')} that did not finish: {listing(quoted(names), 4)}. "
        "A model whose bad runs failed looks better than it is."
    )
    return table.take(~stopped), (Finding("unfinished_runs", text, {"runs": names}, in_verdict=True),)


def _keys(table: Table, runs: Runs, given: Roles) -> tuple[Table, dict[str, str]]:
    """The keys among the settings, and else those in run names such as 'forest-fold3'."""
    roles = find_keys(table, runs.settings, given)
    fallbacks = [runs.group] if runs.group else []
    if runs.name:
        names = table.text(runs.name)
        for role, pattern in _IN_NAME.items():
            if names.where(pattern.search).mean() > 0.5:
                if role not in roles:
                    roles[role] = f"{role} in {runs.name}"
                    numbers = names.map(partial(_number, pattern))
                    table = with_columns(table, {roles[role]: numbers})
                names = names.map(partial(pattern.sub, "")).map(lambda name: name.strip("-_ /"))
        table = with_columns(table, {f"model in {runs.name}": names})
        fallbacks.append(f"model in {runs.name}")
    for header in fallbacks:
        # Made-up names, which are new in every run, are no models.
        if 1 < len(set(table.text(header).values) - {""}) <= len(table) / 2:
            roles.setdefault("model", header)
    return table, roles


def _number(pattern: re.Pattern[str], name: str) -> str:
    found = pattern.search(name)
    return found[1] if found else ""
