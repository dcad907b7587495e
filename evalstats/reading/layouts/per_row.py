"""Stopping where a table that was given as scores has a line per test row: predictions, or right and wrong answers."""

from collections.abc import Mapping, Sequence

from evalstats.reading.column_names import LABELS, named_like_truth
from evalstats.reading.layouts.keys import LEVELS
from evalstats.reading.layouts.model_columns import MODEL
from evalstats.reading.layouts.records import UNUSED
from evalstats.reading.layouts.request import ask
from evalstats.reading.layouts.unused_keys import key_choices
from evalstats.reading.roles import flag
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, words

_TRUTHS = ("truth", "ytrue", "groundtruth", "label", "truelabel", "target", "actual")
_OUTPUTS = LABELS | {"prob", "proba", "probability", "logit"}
_FEWEST_ROWS = 20


def refuse_predictions(table: Table, shown: Mapping[str, str], models: Sequence[str]) -> None:
    """For a table with a column per model. `shown` has each column's role in words, and `models` are the user's."""
    free = [header for header in table.columns if shown.get(header) not in (*LEVELS, UNUSED)]
    named = {table.find(model) for model in models}
    for header in free:
        if plain(header) in _TRUTHS or (header not in named and _holds_truth(table, header)):
            problem = f"{table.name} has a column {header!r}, so it seems to hold predictions, not scores."
            choices = _truth_choice(header)
            if table.text(header).unique or set(LEVELS) & set(shown.values()):
                choices |= key_choices(table, header, {}, may_be_model=False)
            if plain(header) not in _TRUTHS and shown[header] == MODEL:
                choices["--models A,B"] = "with its name, if it is a model's scores"
            raise ask(table, problem, {**shown, header: "in doubt"}, choices)
    labels = [header for header in free if _holds_classes(table, header) and table.parsed(header).foreign.all()]
    shared = len(labels) > 2 and set.intersection(*(set(table.text(header).values) for header in labels))
    if shared and len(table) >= _FEWEST_ROWS and not any(table.parsed(header).has_fractions for header in free):
        problem = f"The columns of {table.name} hold words, so they seem to be answers, not scores."
        choices = {"--truth NAME": "if a column holds the true classes", "--items": "if they say right or wrong"}
        raise ask(table, problem, {**shown, **dict.fromkeys(labels, "text")}, choices)


def refuse_stacked_predictions(table: Table, shown: Mapping[str, str]) -> None:
    """For a table of one model, or with a column of models. There, a `target` alone may describe the runs."""
    outputs = [header for header in table.columns if plain(header) in _OUTPUTS or _OUTPUTS & set(words(header)[-1:])]
    for header in table.columns:
        named = plain(header) in _TRUTHS or named_like_truth(header)
        if outputs and named and header not in outputs and _holds_classes(table, header):
            problem = f"{table.name} has {header!r} and {outputs[0]!r}, so it seems to hold predictions, not scores."
            raise ask(
                table, problem, shown, _truth_choice(header) | {"--column value=NAME": "if a column holds scores"}
            )


def _truth_choice(header: str) -> dict[str, str]:
    return {flag("truth", header): "if it holds the true classes (read_predictions)"}


def _holds_truth(table: Table, header: str) -> bool:
    """The scores of a model called 'target_encoding' are fractions, or hardly repeat."""
    return named_like_truth(header) and _holds_classes(table, header)


def _holds_classes(table: Table, header: str) -> bool:
    return not table.parsed(header).has_fractions and 1 < len(table.text(header).values) <= len(table) / 2
