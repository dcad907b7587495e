"""Keeping scores on the training rows out of a comparison."""

from collections.abc import Mapping

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.layouts.headers import names_training
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import quoted


def held_out(table: Table, metrics: Mapping[str, str]) -> tuple[dict[str, str], tuple[Finding, ...]]:
    """The metrics whose names do not say that they were measured on the training rows, and a note on the others."""
    keras = "loss" in metrics and "val_loss" in metrics  # Keras marks only the held-out scores
    training = [name for name in metrics if names_training(name) or (keras and f"val_{name}" in metrics)]
    if not training:
        return dict(metrics), ()
    if len(training) == len(metrics):
        raise only_training(table.name)
    text = f"Left out of {table.name}, as measured in training: {listing(quoted(training))}."
    kept = {name: header for name, header in metrics.items() if name not in training}
    return kept, (Finding("training_scores", text, {"metrics": training}),)


def only_training(name: str) -> EvalstatsError:
    return EvalstatsError(
        f"{name} holds only results on the training rows, which do not show how a model does on new ones. "
        "Export the results on held-out rows."
    )
