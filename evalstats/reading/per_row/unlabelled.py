"""Rows without a true class: finding them, and leaving them out or keeping them for a gate."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import without_absent_classes
from evalstats.core.predictions import Predictions
from evalstats.reading.labels import unlabelled_error
from evalstats.reading.options import Options
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.schema import Input
from evalstats.reading.tables.text import Text, first

_BY_CHANCE = 0.001  # how rarely a random sample may hold so many disagreements


def read_truth(rows: Rows, headers: Mapping[Input, str], options: Options) -> Text:
    """Each row's truth, which is blank where no table gives one."""
    if not headers:
        return Text.constant("", rows.count)
    filled = {each: ~each.table.text(header).blank for each, header in headers.items()}
    known = np.zeros(rows.count, dtype=bool)
    for each, lines in filled.items():
        known[rows.of_lines[each][lines]] = True
    # Without ids, a shorter table cannot say which rows it lacks, and blanks must agree as labels do.
    if rows.ids is None or (known.all() and all(lines.all() for lines in filled.values())):
        return rows.text(headers)
    if options.unlabelled is None:
        each, header = next(iter(headers.items()))
        lacking = counted(int((~known).sum()), "row")
        raise unlabelled_error(
            f"{each.table.name} has no {header!r} for {lacking}, such as {rows.describe(first(~known))}"
        )
    if not known.any():
        return Text.constant("", rows.count)
    parts = {each: replace(each, table=each.table.take(lines)) for each, lines in filled.items() if lines.any()}
    numbers = np.cumsum(known) - 1
    labelled = replace(
        rows,
        count=int(known.sum()),
        of_lines={part: numbers[rows.of_lines[each][filled[each]]] for each, part in parts.items()},
        positions=rows.positions[known],
        datasets=None if rows.datasets is None else rows.datasets[known],
    )
    text = labelled.text({part: headers[each] for each, part in parts.items()})
    codes = np.where(known, text.codes[numbers], len(text.values))
    return replace(text, codes=codes, values=np.append(text.values, ""))[np.arange(rows.count)]


def settle_unlabelled(predictions: Predictions, options: Options) -> Predictions:
    if not predictions.target.has_unlabelled:
        return predictions
    if options.unlabelled == "drop":
        return _without_unlabelled(predictions)
    _refuse_other_designs(predictions)
    labels, rows = int(predictions.target.counts.sum()), len(predictions.target.codes)
    finding = Finding("unlabelled_kept", f"Labelled rows: {labels:,} of {rows:,}.", {"labels": labels, "rows": rows})
    return replace(predictions, findings=(*predictions.findings, finding))


def _without_unlabelled(predictions: Predictions) -> Predictions:
    known = predictions.target.codes >= 0
    if not known.any():
        message = "No row has a true class. Name the column or the file that holds them with truth= (--truth)."
        raise EvalstatsError(message, code="no_truth", offers=[{"unlabelled": "random"}])
    _refuse_chosen_disagreements(predictions)
    rows = np.flatnonzero(known)
    part = predictions.take(rows)
    target, by_model = without_absent_classes(part.target, part.by_model)
    text = (
        f"Left out {len(known) - len(rows):,} of {len(known):,} rows, which have no label. "
        "The result holds for all rows only if the labelled ones are a random sample."
    )
    finding = Finding("unlabelled_dropped", text, {"rows": len(known) - len(rows)}, level="assumption")
    kept = {name: column[rows] for name, column in predictions.kept.items()}
    return replace(part, target=target, by_model=by_model, kept=kept, findings=(*part.findings, finding))


def _refuse_chosen_disagreements(predictions: Predictions) -> None:
    """Scores on rows that were labelled because the models disagree there are far from those on all rows."""
    from scipy.special import bdtrc

    rows = predictions.rows
    labels = [own.labels[: len(rows)] for own in predictions.by_model.values() if own.labels is not None]
    if len(labels) < 2:
        return
    differ = np.zeros(len(predictions.target.codes), dtype=bool)
    differ[rows] = np.ptp(labels, axis=0) > 0
    sample = differ[predictions.target.codes >= 0]
    share, usual = sample.mean(), differ.mean()
    has_twice_the_odds = share * (1 - usual) > 2 * usual * (1 - share)
    if has_twice_the_odds and bdtrc(sample.sum() - 1, len(sample), usual) < _BY_CHANCE:
        raise EvalstatsError(
            f"The models disagree on {share:.0%} of the labelled rows but on {usual:.1%} of all, so scores on the "
            "labelled rows would not hold for all. Gate with unlabelled='random' (--unlabelled random). "
            "To study the labelled rows for their own sake, give only those.",
            code="labels_not_random",
            offers=[{"unlabelled": "random"}],
        )


def _refuse_other_designs(predictions: Predictions) -> None:
    keys = predictions.keys
    present = {
        "groups": keys.group is not None,
        "times": keys.time is not None,
        "weights": predictions.target.weights is not None,
        "several seeds": bool(keys.seed),
        "several splits": predictions.splits is not None,
        "several data sets": keys.dataset is not None,
    }
    if names := [name for name, found in present.items() if found]:
        time = " If the order in time does not matter, name that column in keep= (--keep)." if present["times"] else ""
        raise EvalstatsError(
            f"unlabelled='random' (--unlabelled random) is for one test set of independent rows, and cannot allow for "
            f"{listing(names)}. Label a random sample of all rows, and pass unlabelled='drop'.{time}",
            code="needs_labels",
        )
