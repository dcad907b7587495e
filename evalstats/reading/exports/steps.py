"""Steps that several tools' hooks share: finding keys and models among settings, and refusing what has no test."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.reading.exports.export import Export, Roles, varies
from evalstats.reading.names import is_exact_key, key_role, names_training
from evalstats.reading.rules.summaries import without_summaries
from evalstats.reading.schema import LEVELS
from evalstats.reading.tables.text import Text, plain, quoted, words

# As parameters, these count the steps of training, the trials of a search or the folds.
_NO_KEYS = {"iteration", "iter", "trial", "run", "cv"}
_OTHER_KEYS = {"cvfold", "randomseed", "trainingseed"}
# A setting's name, or a name within its value, that says that it is a secret; a password in an address; a token.
_SECRET_NAME = re.compile(r"(api|access|private|secret|^|[\W_])_?key$|token$|secret|passw(or)?d|credential|auth$", re.I)
_SECRET_VALUE = re.compile(
    r"""(key|token|secret|passw(or)?d|auth\w*)['"]?\s*[=:]|://[^/\s]*@|(?=[a-z\d]*[a-z]{2})(?=([a-z]*\d){4})[a-z\d]{12}""",
    re.I,
)
_SECTIONS = re.compile(r"^((params|tags|config|args|cfg|hparams|train|training|trainer)[./])+", re.IGNORECASE)


def drop_summaries(export: Export) -> Export:
    keys = {role: header for role, header in export.columns.items() if role in ("model", "id", *LEVELS)}
    return replace(export, table=without_summaries(export.table, keys))


def find_keys(export: Export, settings: Sequence[str]) -> Export:
    """Give the roles that are still open to the settings that are named for them, such as 'params.fold'."""
    table = export.table
    names = {header: _SECTIONS.sub("", header) for header in settings if header not in export.columns.values()}
    roles = {
        header: key_role(name)
        for header, name in names.items()
        if (is_exact_key(name) and _NO_KEYS.isdisjoint(words(name))) or plain(name) in _OTHER_KEYS
    }
    for role in ("model", *LEVELS):
        rivals = [header for header in roles if roles[header] == role and varies(table, header)]
        rivals = [header for header in rivals if plain(names[header]) == role] or rivals
        if role in export.columns or not rivals:
            continue
        if role != "model" and table.distinct(*rivals) > table.distinct(rivals[0]):
            raise EvalstatsError(
                f"{listing(quoted(rivals))} in {table.name} could each be the {role}.",
                code="ambiguous_role",
                offers=[{"columns": {role: header}} for header in rivals],
            )
        export = export.with_roles(**{role: rivals[0]})
    return export


def without_secrets(setting: str, values: Iterable[str]) -> dict[str, str]:
    """How each value of a setting is shown in a model's name. Those that may be secrets are numbered instead."""
    distinct = [value for value in dict.fromkeys(values) if value]
    is_named = _SECRET_NAME.search(setting) is not None
    hidden = [value for value in distinct if is_named or _SECRET_VALUE.search(value[:10_000])]
    return {value: value for value in ["", *distinct]} | {value: f"#{i}" for i, value in enumerate(hidden, 1)}


def name_models(export: Export, settings: Sequence[str]) -> tuple[Export, list[str]]:
    """Where a model has a split twice, add to its name the settings that differ. Also gives those settings."""
    table, roles = export.table, export.columns
    keys = [roles[role] for role in ("model", *LEVELS, "id", "metric") if role in roles]
    splits = pd.Series(table.combined([roles[role] for role in LEVELS if role in roles]))
    distinct = table.distinct(*keys)
    used: list[str] = []
    for header in settings:
        if distinct == len(table) or header in roles.values():
            continue
        finer = table.distinct(*keys, *used, header)
        # A setting holds over several splits. A path or a time, which is new in every run, does not.
        if finer > distinct and (splits.max() == 0 or splits.groupby(table.text(header).codes).nunique().median() > 1):
            used, distinct = [*used, header], finer
    for header in used:
        if {"seed", "fold", "split"} & set(words(header)[-1:]) and "samples" not in words(header):
            raise EvalstatsError(
                f"{header!r} in {table.name} tells runs apart. It is a repeat if it drew the splits, and a seed if it "
                "only seeded the training.",
                code="ambiguous_role",
                offers=[{"columns": {role: header}} for role in ("repeat", "seed") if role not in roles],
            )
    if not used:
        return export, []
    model = [roles["model"]] if "model" in roles else []
    codes, names = table.combined([*model, *used]), []
    shown = {header: without_secrets(header, table.text(header).values) for header in used}
    for row in np.unique(codes, return_index=True)[1]:
        values = {_SECTIONS.sub("", header): shown[header][table.text(header).at(row)] for header in used}
        parts = [f"{name}={value}" for name, value in values.items() if value not in ("", "NA")]
        names.append(", ".join([*(table.text(header).at(row) for header in model), *parts]) or "default")
    header = "+".join([*model, *used])
    return export.with_columns({header: Text.of(np.array(names, dtype=object)[codes])}).with_roles(model=header), used


def with_metrics(export: Export, headers: Sequence[str]) -> Export:
    """Take those of the columns that hold numbers for metrics of the same name."""
    return replace(export, metrics={header: header for header in headers if export.table.holds_numbers(header)})


def held_out(export: Export) -> Export:
    """Leave out the metrics whose names say that they were measured on the training rows."""
    # Keras marks only the held-out scores. Its loggers may put 'epoch/' or 'batch/' before the names.
    bare = {name: re.sub(r"^(epoch|batch)/", "", name) for name in export.metrics}
    keras = {"loss", "val_loss"} <= bare.keys()
    training = [
        name
        for name, short in bare.items()
        if names_training(name) or ((keras or short != name) and f"val_{short}" in bare.values())
    ]
    prefixed = {name: known for name, short in bare.items() if short != name and (known := recognise(short))}
    directions = {name: known.higher_is_better for name, known in prefixed.items()}
    export = replace(export, higher_is_better={**export.higher_is_better, **directions})
    if not training:
        return export
    if len(training) == len(bare):
        raise only_training(export.table.name)
    text = f"Left out of {export.table.name}, as measured in training: {listing(quoted(training))}."
    kept = {name: header for name, header in export.metrics.items() if name not in training}
    return replace(export, metrics=kept).with_finding(Finding("training_scores", text, {"metrics": training}))


def only_training(name: str) -> EvalstatsError:
    return EvalstatsError(
        f"{name} holds only results on the training rows. Export the results on held-out rows.", code="training_results"
    )


def only_means(export: Export, remedy: str) -> EvalstatsError:
    return EvalstatsError(
        f"{export.table.name} holds one mean per model or setting, and a test needs each split's score. {remedy}",
        code="only_means",
    )


def refuse_means(remedy: str) -> Callable[[Export, Roles], None]:
    """The hook for a table of means. With keys, such as data sets, it is an ordinary table."""

    def refuse(export: Export, given: Roles) -> None:
        if not find_keys(export, export.others()).columns.keys() & set(LEVELS):
            raise only_means(export, remedy)

    return refuse
