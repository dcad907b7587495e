"""Columns with awkward but ordinary names, and values that have nothing to do with a table."""

import numpy as np

AWKWARD_COLUMNS = [
    "score", "credit_score", "weight", "method", "model", "period", "date", "day", "month", "year", "time", "seed",
    "run", "trial", "split", "sample", "task", "data", "system", "group", "class", "label", "target", "value",
    "result", "rank", "size", "mean", "SD", "delta", "loss", "epoch", "step", "type", "version", "confidence",
    "correct", "p", "measure",
]  # fmt: skip
UNRELATED_VALUES = {
    "flags": lambda random, rows: random.integers(2, size=rows),
    "codes": lambda random, rows: random.choice([12, 24, 36], rows),
    "grades": lambda random, rows: random.integers(2, 6, rows),
    "words": lambda random, rows: random.choice(["card", "cash", "wire"], rows),
    "text": lambda random, rows: [f"note {each}" for each in random.permutation(rows)],
    "fractions": lambda random, rows: random.random(rows).round(4),
    "large": lambda random, rows: random.lognormal(7, 0.5, rows).round(2),
    "constant": lambda _, rows: np.full(rows, 42),
    "gaps": lambda random, rows: np.where(random.random(rows) < 0.4, np.nan, random.normal(50, 9, rows)),
}


def unrelated_columns(table, seed, kinds=None, each=2):
    """The table with one more column: each awkward name, with `each` kinds of values."""
    random = np.random.default_rng(seed)
    for name in AWKWARD_COLUMNS:
        for kind in random.permutation(kinds or list(UNRELATED_VALUES))[: each * (name not in table)]:
            if name == "task" and kind in ("flags", "codes", "grades", "words"):
                continue  # both the name and the values of a key
            changed = table.copy()
            changed.insert(int(random.integers(table.shape[1] + 1)), name, UNRELATED_VALUES[kind](random, len(table)))
            yield f"{name}: {kind}", changed
