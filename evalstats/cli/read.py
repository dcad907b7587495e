"""evalstats read"""

from pathlib import Path
from typing import Any

import click

from evalstats.cli import options
from evalstats.cli.outputs import is_trial


@click.command(cls=options.Command)
@click.option("--metric", metavar="NAME", help="The metric to read, of several.")
@options.input_options
def read(files: tuple[Path, ...], metric: str | None, **flags: Any) -> None:
    """Show how files are read, and test nothing.

    FILE is anything that compare takes. This prints each column's role, the design and every assumption.
    """
    results = options.read(files, metric, flags)
    if not is_trial():
        click.echo("\n\n".join(map(_describe, results if isinstance(results, list) else [results])))


def _describe(results: Any) -> str:
    from evalstats.core.errors import listing

    lines = [f"Input: {results.source.layout}"]
    for schema in getattr(results.source, "schemas", ()):
        lines += ["", f"Columns of {schema.table}:", *_columns(schema)]
    facts = {"Models": listing(results.models, 24), "Data sets": listing(results.datasets, 24) or results.name}
    facts |= _facts_of_scores(results) if results.per_row is None else _facts_of_rows(results)
    facts["Design"] = str(results.design)
    lines += ["", *(f"{name}: {fact}" for name, fact in facts.items() if fact)]
    for title, is_note in [("Assumptions", False), ("Notes", True)]:
        if texts := [finding.text for finding in results.findings if (finding.level == "note") == is_note]:
            lines += ["", f"{title}:", *(f"- {text}" for text in texts)]
    return "\n".join(lines)


def _columns(schema: Any) -> list[str]:
    roles: dict[str, list[str]] = {header: [] for header in schema.headers}
    for column in schema.columns:
        roles.setdefault(column.header, []).append(f"{column} ({column.origin})")
    width = max(map(len, roles))
    return [f"  {header:<{width}}  {'; '.join(own) or 'not used'}" for header, own in roles.items()]


def _facts_of_scores(scores: Any) -> dict[str, str]:
    return {"Metrics": _metrics([table.metric for table in scores.tables.values()])}


def _facts_of_rows(predictions: Any) -> dict[str, str]:
    from evalstats.core.errors import listing

    target, seeds = predictions.target, predictions.keys.seed
    held = {"labels": "labels", "sets": "labels", "scores": "scores", "item_values": "a score per item"}
    return {
        "Rows": f"{predictions.row_count:,}",
        "Groups": f"{predictions.unit_count:,}" if predictions.grouped else "",
        "Classes": listing(target.classes.tolist(), 24),
        "Labels": listing(target.sets.names.tolist(), 24) if target.sets else "",
        "Positive class": "" if target.positive is None else str(target.positive_label),
        "Held": "; ".join(
            f"{model} has {listing(held[name] for name in own.held if name in held)}"
            for model, own in predictions.by_model.items()
        ),
        "Seeds": listing(f"{len(own)} of {model}" for model, own in seeds.items() if own != ("",)),
        "Metrics": _metrics(predictions.metrics),
    }


def _metrics(metrics: Any) -> str:
    return ", ".join(f"{each.name} ({'higher' if each.higher_is_better else 'lower'} is better)" for each in metrics)
