"""Predictions made elsewhere: on one test set, under several seeds, or from a cross-validation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from evalstats.core.arrays import IntArray, compact
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.files import PathLike
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Label, ModelPredictions, Target, find_positive
from evalstats.core.predictions import Predictions
from evalstats.reading.labels import Classes, Truth
from evalstats.reading.model_columns import ANSWER_ROLES, could_predict, find_blocks
from evalstats.reading.per_row.alignment import Alignment, Block
from evalstats.reading.per_row.assembly import align, assemble, select_dataset
from evalstats.reading.per_row.inputs import Sources, load_inputs, make_request
from evalstats.reading.per_row.key_columns import assign_given, find_keys
from evalstats.reading.per_row.series import pair_by_index
from evalstats.reading.raw_predictions import INVALID, RawPredictions, read_block
from evalstats.reading.tables.arrays import is_array
from evalstats.reading.tables.text import quoted, spell
from evalstats.reading.thresholds import with_thresholds
from evalstats.reading.truth import check_pairing, find_truth, read_truth, refuse_copy, refuse_unpredicted_gaps


def read_predictions(
    source: Sources,
    *,
    truth: str | PathLike | ArrayLike = "truth",
    models: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    id: str | None = None,
    positive: Label | None = None,
    threshold: float | Mapping[str, float] | None = None,
    groups: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    keep: str | Iterable[str] | None = None,
    dataset: str | None = None,
    test_size: float | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Predictions:
    """Read each row's true class and each model's labels or scores.

    Columns called ``seed``, ``fold``, ``repeat``, ``iteration`` and ``dataset`` give the design, and so does a date.

    Parameters
    ----------
    source : path, table, list of paths, or mapping
        One table with a column per model, or with the columns ``model`` and ``prediction``; a list of files, one per
        model or per model and seed; or a mapping of model name to a table, an array, or a mapping of seed to either.
        A model's own table has ``prediction``, ``score`` or both, or ``proba_CLASS`` for each class. An array holds
        labels, scores, or a column of probabilities or logits per class, in sorted order.
    truth : str or array, default "truth"
        The column of true classes, or those classes as an array or a .npy file.
    models : str or iterable of str, optional
        The models to read. By default, all.
    columns : mapping of str to str, optional
        The column for any of the roles ``model``, ``dataset``, ``repeat``, ``fold``, ``seed``, ``iteration``,
        ``prediction``, ``score`` and ``confidence``. A role that is given is never guessed.
    id : str, optional
        The column that names each row. Without one, rows pair by position, and the tables' truths must agree.
    positive : str, number or bool, optional
        The class that high scores stand for and that binary metrics are about. 1 and True need no naming.
    threshold : float or mapping of model name to float, optional
        Gives the positive label to each row whose score is at least this.
    groups : str, optional
        The column that says which rows belong together, such as one patient's.
    time : str, optional
        The column of dates or numbers that puts the rows in time order. By default, a column of dates.
    weights : str, optional
        The column that weighs each row in the metric.
    keep : str or iterable of str, optional
        Columns that are neither models nor keys, such as those to slice by.
    dataset : str, optional
        Picks one of several data sets.
    test_size : float, optional
        For repeated random holdouts: the share of the rows that each tested.
    encoding : str, default "utf-8"
        The encoding of text files.
    sheet : str, optional
        The sheet of a workbook that has several.

    Returns
    -------
    Predictions
        The input of `compare`, `gate` and `rank`. Its ``notes`` say what was assumed or left out.

    Raises
    ------
    EvalstatsError
        If the source is unreadable or ambiguous. The message names the cause and the remedy.

    Examples
    --------
    >>> table = pd.DataFrame({"truth": [1, 0, 1, 0], "old": [1, 1, 0, 0], "new": [1, 0, 1, 1]})
    >>> es.read_predictions(table)
    <Predictions of old and new on 4 rows: one test set>

    Arrays, by model and seed:

    >>> es.read_predictions({"old": [1, 1, 0], "new": {0: [1, 0, 0], 1: [1, 0, 1]}}, truth=[1, 0, 0])
    <Predictions of old and new on 3 rows: independent training seeds on one test set>
    """
    named = {"truth": None, "id": id, "groups": groups, "time": time, "weights": weights}
    if not is_array(truth) and truth != "truth":
        named["truth"] = spell(truth)
    request = make_request("predictions", columns, ANSWER_ROLES, named, keep, models, test_size, encoding, sheet)
    inputs = load_inputs(source, request)
    pair_by_index(inputs, truth)
    assign_given(inputs, request)
    inputs, true_classes = find_truth(inputs, truth)
    for each in inputs:
        find_keys(each, request, partial(could_predict, classes=true_classes))
    inputs = select_dataset(inputs, dataset)
    holders = [each for each in inputs if "truth" in each.roles]
    truth_only = holders if len(holders) == 1 < len(inputs) and not holders[0].free and not holders[0].export else []
    blocks = [block for each in inputs if each not in truth_only for block in find_blocks(each, request, true_classes)]
    alignment = align(inputs, blocks, request)
    check_pairing(alignment)
    alignment.check()

    known = read_truth(alignment.rows)
    raw = {block: _read(block, alignment, known) for series in alignment.each_series() for block in series}
    predicted = sorted({label for own in raw.values() for label in own.classes})
    refuse_unpredicted_gaps(alignment.rows, predicted)
    classes = known.classes.including(predicted)
    own_positive = next((each.export.positive for each in inputs if each.export), None)
    codes = compact(classes.codes(known.text), len(classes) + 1)
    target, findings = _target(classes, codes, positive, own_positive)
    findings += [finding for own in raw.values() for finding in own.findings]
    findings += _invalid_findings(raw)
    by_model = {model: _gather(model, alignment, raw, classes, target.positive) for model in alignment.series}
    target, by_model = _count_invalid_as_wrong(target, by_model, alignment)
    predictions = assemble(alignment, request, target, by_model, findings)
    return predictions if threshold is None else with_thresholds(predictions, threshold)


def _read(block: Block, alignment: Alignment, known: Truth) -> RawPredictions:
    truth = known.take(alignment.rows.of_lines[block.input][block.lines])
    raw = read_block(block, truth)
    refuse_copy(block, raw, truth)
    return raw


def _target(
    classes: Classes, codes: IntArray, positive: Label | None, own_positive: str | None
) -> tuple[Target, list[Finding]]:
    """`own_positive` is the class that the tool which wrote the table takes for the positive one."""
    findings = list(classes.findings)
    if positive is None and own_positive is not None and find_positive(classes.labels, None) is None:
        positive = own_positive
        text = f"The positive class is {positive!r}, as in the tool. To change it, pass positive= (--positive)."
        findings.append(Finding("assumed_positive", text, {"positive": positive}))
    if positive is not None and spell(positive) in classes:
        target = Target(classes.labels, codes, int(classes.positions([spell(positive)])[0]))
    else:
        target = Target(classes.labels, codes, find_positive(classes.labels, positive))
    if absent := target.classes[target.counts == 0].tolist():
        text = f"No row of the test set is of the predicted class {listing(quoted(absent), last='or')}."
        findings.append(Finding("class_not_in_test_set", text, {"classes": absent}))
    return target, findings


def _gather(
    model: str, alignment: Alignment, raw: dict[Block, RawPredictions], classes: Classes, positive: int | None
) -> ModelPredictions:
    """One model's predictions in the order of the slots, with its seeds end to end. This empties `raw` of them."""
    by_seed = list(alignment.series[model].values())
    arrays: dict[str, np.ndarray] = {}
    probabilities = True
    for seed, blocks in enumerate(by_seed):
        for block in blocks:
            part = raw.pop(block).encode(model, classes, positive)
            size = len(by_seed) * alignment.size
            arrays = arrays or {name: np.empty((size, *own.shape[1:]), own.dtype) for name, own in part.arrays.items()}
            if part.arrays.keys() != arrays.keys():
                raise EvalstatsError(
                    f"{block.who} has {listing(part.arrays)} in {block.input.table.name}, but {listing(arrays)} "
                    "elsewhere. Give a model the same kind of predictions throughout."
                )
            slots = alignment.slots([block]) + np.int64(seed * alignment.size)
            for name, own in part.arrays.items():
                arrays[name][slots] = own
            probabilities &= part.probabilities
    return ModelPredictions(arrays.get("labels"), arrays.get("scores"), probabilities, arrays.get("decision_values"))


def _invalid_findings(raw: Mapping[Block, RawPredictions]) -> list[Finding]:
    by_model: dict[str, list[RawPredictions]] = {}
    for block, own in raw.items():
        by_model.setdefault(block.model, []).append(own)
    findings = []
    for model, parts in by_model.items():
        if answers := sorted({label for own in parts for label in own.invalid}):
            count = sum(int(own.labels.where(own.invalid.__contains__).sum()) for own in parts if own.labels)
            examples = listing(quoted(answers), 3)
            text = f"Counted as wrong, being no class: {counted(count, 'answer')} of {model} ({examples})."
            values = {"model": model, "count": count, "answers": answers[:10]}
            findings.append(Finding("invalid_answers", text, values, in_verdict=True))
    return findings


def _count_invalid_as_wrong(
    target: Target, by_model: Mapping[str, ModelPredictions], alignment: Alignment
) -> tuple[Target, dict[str, ModelPredictions]]:
    """Of two classes an invalid answer becomes the wrong one. Of more, it becomes a class that averages leave out."""
    changed = dict(by_model)
    labelled: Sequence[IntArray] = [own.labels for own in by_model.values() if own.labels is not None]
    if not any(labels.min() == INVALID for labels in labelled):
        return target, changed
    count = len(target.classes)
    true = target.codes if alignment.iterations is None else target.codes[alignment.tested[1]]
    for labels in labelled:
        wrong = 1 - np.resize(true, len(labels)) if count == 2 else count
        np.copyto(labels, wrong, where=labels == INVALID, casting="unsafe")
    if count == 2:
        return target, changed
    for model, own in by_model.items():
        if own.scores is not None:
            lowest = 0 if own.probabilities else own.scores.min() - 1
            changed[model] = replace(own, scores=np.pad(own.scores, [(0, 0), (0, 1)], constant_values=lowest))
    if target.classes.dtype.kind == "i":
        classes = np.append(target.classes, min(target.classes.min(), 0) - 1)
    else:
        classes = np.append(target.classes.astype(object), "(invalid)")
    return replace(target, classes=classes, invalid=count), changed
