"""tsml and tsml-eval: testResample0.csv, which has three lines about the run and then a prediction per line."""

import re

import numpy as np

from evalstats.core.errors import EvalstatsError
from evalstats.reading.exports.columns import constant, has, prefixed, with_columns
from evalstats.reading.exports.export import Export, Roles
from evalstats.reading.exports.held_out import only_training
from evalstats.reading.labels import without_totals
from evalstats.reading.tables.delimited import Body, read_body
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import spell

# Data set, classifier, split, resample and time unit; a line of parameters; a line that starts with the accuracy.
START = re.compile(
    r"""^(?P<dataset>[^\n,;\t|]*) (?P<mark>[,;\t|]) (?P<model>[^\n]{0,200}?) (?P=mark)
    ["\ ]* (?P<split>test|train|no\ split) ["\ ]* (?P=mark) ["\ ]* (?P<resample>\d+|none) (?:\.0)? ["\ ]* (?P=mark)
    ["\ ]* (?:[a-z]*seconds|n/a) .*\n
    (?:[,;\t|\ ]*\n)* .*\n
    (?:[,;\t|\ ]*\n)* ["\ ]* -?\d .*\n""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_MODEL = "tsml classifier"


def parse(name: str, text: str) -> Table:
    start = START.search(text)
    if start is None:
        raise EvalstatsError(f"{name} lacks the three lines with which tsml starts a file. Save it again.")
    if start["split"].casefold() == "train":
        raise only_training(name)
    body = Body(name, text[start.end() :].encode(), text.count("\n", 0, start.end()) + 1, {"delimiter": start["mark"]})
    width = max((i + 1 for row in body.sample() for i, cell in enumerate(row) if cell), default=0)
    headers = ["actual", "predicted", "", *(f"proba_{label}" for label in range(width - 3))]
    table = without_totals(read_body(body, headers[: max(width, 2)], ()), "actual")
    facts = {_MODEL: start["model"], "dataset": start["dataset"], "resample": start["resample"]}
    return with_columns(table, {header: constant(spell(fact.strip('"')), len(table)) for header, fact in facts.items()})


def read(table: Table, given: Roles) -> Export | None:
    if not has(table, _MODEL):
        return None
    roles = {"truth": "actual", "prediction": "predicted", "dataset": "dataset", "iteration": "resample"}
    model = table.text(_MODEL).at(0)
    right = table.parsed("actual").values == table.parsed("predicted").values
    row = with_columns(table.take(np.arange(1)), {"accuracy": np.array([right.mean()])})
    keys = {role: roles[role] for role in ("dataset", "iteration")}
    scores = Export("tsml", "scores", row, keys, metrics={"accuracy": "accuracy"}, model=model)
    return Export("tsml", "predictions", table, roles, prefixed(table, "proba_"), model=model, as_scores=scores)
