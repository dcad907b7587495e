"""The values of the keys, in which 'Fold03' and 3.0 are both '3', and 'Iris' and 'iris' are one data set."""

import numpy as np

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.spelling import folded
from evalstats.reading.names import PARTS, split_number
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import Text, first, plain, quoted


def read_key(each: Input, role: Role) -> Text:
    """A key's value on each line of a table. It is '' where the table has no such key."""
    if role not in each.roles:
        value = each.keys.get(role, "")
        number = None if role in (Role.MODEL, Role.DATASET) else split_number(value)
        return Text.constant(str(number[1]) if number else value, len(each.table))
    header = each.roles[role]
    if role in (Role.MODEL, Role.DATASET, Role.METRIC):
        return _one_spelling(each.table.filled(header))
    # A model may have no seeds.
    return _numbered(each, role, each.table.text(header) if role == Role.SEED else each.table.filled(header))


def _one_spelling(text: Text) -> Text:
    """Two names that differ in letter case stay apart only if each has as many lines as any other name."""
    counts = dict(zip(text.values, text.counts, strict=True))
    most, usual = max(counts.values()), dict[str, str]()
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        usual.setdefault(folded(name), name)
    is_complete = len(usual) > 1 or len(text.values) == 2
    return text.map(lambda name: name if counts[name] == most and is_complete else usual[folded(name)])


def _numbered(each: Input, role: Role, text: Text) -> Text:
    table, header = each.table, each.roles[role]
    parts = [value for value in text.values if plain(value) in PARTS]
    if len(parts) > 1:
        message = f"{table.name} holds results on {listing(quoted(parts))}. Keep only the held-out ones."
        raise EvalstatsError(message, code="training_results", offers=[{"where": {header: part}} for part in parts])
    numbered = {value: found for value in text.values if (found := split_number(value))}
    if len(numbered) == np.count_nonzero(text.values) and len({prefix for prefix, _ in numbered.values()} - {""}) <= 1:
        return text.map(lambda value: value and str(numbered[value][1]))
    other = text.where(lambda value: value and value not in numbered)
    if 0 < other.mean() < 0.5:
        raise EvalstatsError(
            f"The {role} on {table.place(first(other))} is {text.at(first(other))!r}, while the others are numbered. "
            "Correct it, or leave the row out if it is a summary.",
            code="bad_key",
            offers=[{"where": {f"{header}!": list(text[other].values)}}],
        )
    return text
