"""From the files and flags of a command line to results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import evalstats as es
from evalstats.core.errors import EvalstatsError, listing

if TYPE_CHECKING:
    from evalstats.core.metrics.metric import Metric

SAVED_RUN = ".evalstats"
_FOR_TABLES = {"encoding", "sheet", "models", "columns", "dataset", "test_size"}
_FOR_ROWS = {"id", "groups", "time", "weights", "keep"}
# The flags that each kind of input takes, and what to say of any other.
_KINDS = {
    "runs": ({"encoding", "sheet", "models", "positive"}, "a saved run, which knows its own design. Leave it out"),
    "scores": (
        {*_FOR_TABLES, "folds", "paired_seeds", "higher_is_better"},
        "a score table. To read predictions, name their true class with --truth; for a score per item, pass --items",
    ),
    "predictions": (
        {*_FOR_TABLES, *_FOR_ROWS, "truth", "positive", "threshold"},
        "a prediction table. Leave it out, or leave out --truth to read scores",
    ),
    "items": ({*_FOR_TABLES, *_FOR_ROWS, "items", "higher_is_better"}, "a score per item. Leave it out"),
}


def read(
    files: Sequence[Path],
    metric: "str | Metric | None",
    flags: Mapping[str, Any],
    *,
    by: Sequence[str] = (),
    compared: Sequence[str] = (),
) -> Any:
    """Scores, predictions or items; or saved runs, as a list.

    `flags` are those of `options.input_options`. The columns in `by` are kept to slice by. `compared` are the only
    models that will be used, so that the other columns of one table need not be models.
    """
    given = {name: value for name, value in flags.items() if value not in (None, [], {})}
    given = {name: value for name, value in given.items() if value is not False or name == "higher_is_better"}
    kind = _kind(files, given)
    allowed, why = _KINDS[kind]
    if refused := [name for name in given if name not in allowed]:
        refused = ["--column" if name == "columns" else f"--{name.replace('_', '-')}" for name in refused]
        raise EvalstatsError(f"{listing(refused)} cannot apply to {why}.")
    if kind == "runs":
        return _runs(files, given.get("models"), given.get("positive"))
    source = files[0] if len(files) == 1 else list(files)
    name = metric if metric is None or isinstance(metric, str) else metric.name
    if kind == "scores":
        return es.read_scores(source, metric=name, **given)
    given["columns"] = _keys_among(by, given.get("keep", [])) | given.get("columns", {})
    given["keep"] = [*given.get("keep", []), *by]
    if compared and len(files) == 1:
        given.setdefault("models", list(dict.fromkeys(compared)))
    if kind == "predictions":
        return es.read_predictions(source, **given)
    given.pop("items", None)
    return es.read_items(source, metric=name, **given)


def _keys_among(by: Sequence[str], keep: Sequence[str]) -> dict[str, str]:
    """Slicing by a column of tasks or folds must not take it out of the design, as --keep does."""
    from evalstats.reading.per_row.key_columns import KEY_NAMES
    from evalstats.reading.tables.text import plain

    roles = {KEY_NAMES.get(plain(name)): name for name in by if name not in keep}
    return {role: roles[role] for role in ("dataset", "fold", "repeat", "seed") if role in roles}


def _runs(files: Sequence[Path], models: Sequence[str] | None, positive: str | None) -> Any:
    from evalstats.core.combining import combine
    from evalstats.inference.inputs import select_models

    runs: list[Any] = [run if positive is None else run.with_positive(positive) for run in map(es.load, files)]
    if not models:
        return runs
    # Runs with the same models are on different data sets; the others are parts of one comparison.
    if len(runs) > 1 and not set(runs[0].models) & set(runs[1].models):
        runs = [combine(runs)]
    return [select_models(run, models) for run in runs]


def _kind(files: Sequence[Path], given: Mapping[str, Any]) -> str:
    saved = [path.suffix.lower() == SAVED_RUN for path in files]
    if any(saved):
        if not all(saved):
            raise EvalstatsError("Saved runs and tables cannot be paired. Give files of one kind.")
        return "runs"
    if "items" in given:
        return "items"
    if "truth" in given or given.get("columns", {}).keys() & {"truth", "prediction", "score", "confidence"}:
        return "predictions"
    return _held_by_export(files, given) or "scores"


def _held_by_export(files: Sequence[Path], given: Mapping[str, Any]) -> str | None:
    """What a known tool's files hold. A pipe can be read only once, so it is not looked into."""
    from evalstats.reading.exports.tools import load_table, recognise_export
    from evalstats.reading.per_row.inputs import expand_folders

    iterations: set[str] = set()
    for path in map(Path, expand_folders(files)):
        if not path.is_file():
            return None
        table = load_table(path, encoding=given.get("encoding", "utf-8"), sheet=given.get("sheet"))
        columns = {role: name for role, name in given.get("columns", {}).items() if name and table.find(name)}
        export = recognise_export(table, columns)
        if export is None or "id" in export.columns or "iteration" not in export.columns:
            return export.holds if export else None
        # Several splits without ids share no rows, so only their scores can be paired.
        iterations.update(export.table.text(export.columns["iteration"]).values)
        if len(iterations) > 1 or export.holds == "scores":
            return "scores"
    return "predictions"
