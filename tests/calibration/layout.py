"""How the studies' tables look."""

import pandas as pd


def markdown(rows):
    table = pd.DataFrame(rows)
    lines = [list(table), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def percent(value):
    return "–" if pd.isna(value) else f"{value:.1%}"


def coverage(rates):
    """The median and the lowest of some cells' rates."""
    if rates.count() < 2:
        return percent(rates.min())
    return f"{rates.median():.1%} ({rates.min():.1%})"


def width(part):
    return f"{part['width'].median():.2f}"
