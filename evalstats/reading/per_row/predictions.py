"""From tables of predictions whose columns are settled to checked and aligned `Predictions`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from numbers import Real

import numpy as np

from evalstats.core.arrays import FloatArray, IntArray, compact
from evalstats.core.errors import EvalstatsError, counted, listing
from evalstats.core.findings import Finding
from evalstats.core.outcomes import Label, ModelPredictions, Target, find_positive
from evalstats.core.predictions import Predictions
from evalstats.core.spelling import find_name, loose
from evalstats.reading.labels import Classes, Truth
from evalstats.reading.names import names_truth
from evalstats.reading.options import Options
from evalstats.reading.per_row.alignment import Alignment, Block, align
from evalstats.reading.per_row.assembly import assemble, headers_of
from evalstats.reading.per_row.missing import fill, find_lacking, settle_missing
from evalstats.reading.per_row.model_columns import INVALID, RawPredictions, read_block
from evalstats.reading.per_row.rows import Rows
from evalstats.reading.per_row.unlabelled import read_truth, settle_unlabelled
from evalstats.reading.schema import Input, Role
from evalstats.reading.tables.text import first, quoted, spell


def to_predictions(inputs: Sequence[Input], options: Options) -> Predictions:
    alignment = align(inputs, options.models)
    rows = alignment.rows
    pairing = check_pairing(rows, options)
    alignment, lacking = find_lacking(alignment, options.missing)
    known = Truth.of(read_truth(rows, headers_of(list(rows.of_lines), Role.TRUTH), options))
    raw = {
        block: read_block(block, known.take(rows.of_lines[block.input][block.lines]), options)
        for series in alignment.each_series()
        for block in series
    }
    predicted = sorted({label for own in raw.values() for label in own.classes})
    _refuse_unpredicted_gaps(rows, predicted)
    classes = known.classes.including(predicted)
    classes = classes.at_least_two(options.positive) if options.unlabelled == "random" else classes
    own_positive = next((each.export.positive for each in inputs if each.export), None)
    codes = compact(classes.codes(known.text), len(classes) + 1)
    target, findings = _target(classes, codes, options.positive, own_positive)
    findings += [*pairing, *(finding for own in raw.values() for finding in own.findings), *_invalid_findings(raw)]
    by_model = {model: _gather(model, alignment, raw, classes, target.positive) for model in alignment.series}
    true = codes if alignment.iterations is None else codes[alignment.tested[1]]
    for model, slots in lacking.items():
        fill(by_model[model], slots, true, options.missing)
    target, by_model = _count_invalid_as_wrong(target, by_model, alignment, options)
    predictions = assemble(alignment, options, target, by_model, findings)
    if options.threshold is not None:
        predictions = _with_thresholds(predictions, options.threshold)
    predictions = settle_missing(predictions, lacking, options.missing, "a wrong answer", exact=len(classes) == 2)
    return settle_unlabelled(predictions, options)


def check_pairing(rows: Rows, options: Options) -> list[Finding]:
    """Tables without ids pair by position only if each has the truth, which must then agree row by row."""
    inputs = list(rows.of_lines)
    tables = [each for each in inputs if not each.is_array]
    if rows.ids is not None or not tables:
        return []
    if (ids := headers_of(tables, Role.ID)) and all(rows.of_lines[each].max() + 1 == rows.count for each in ids):
        rows.text(ids)  # those that there are must agree
    if len(tables) == 1 and not any(map(tables[0].varies, (Role.MODEL, Role.SEED))):
        return []
    # The user who gives the truth apart says that it is in the order of the predictions.
    is_apart = any(each.only_truth and (each.is_array or Role.ID not in each.roles) for each in inputs)
    for each in () if is_apart else tables:
        if Role.TRUTH not in each.roles:
            given = options.truth if isinstance(options.truth, list) else ["truth"]
            shared = [header for header in each.free if all(other.table.find(header) for other in tables)]
            raise EvalstatsError(
                f"{each.table.name} has neither the truth nor ids that all files share, so its rows cannot be paired. "
                "Name its truth with another --truth, or the ids with --id.",
                code="no_ids",
                offers=[
                    *({"truth": [*given, header]} for header in each.free if names_truth(header)),
                    *({"id": header} for header in shared if each.table.distinct(header) == len(each.table)),
                    *([{"id": "index"}] if each.table.index is not None else []),
                ],
            )
    text = "Without ids, rows were paired by their position."
    remedy = "To pair them by a column, name it in id= (--id)."
    return [Finding("paired_by_position", text, level="assumption", remedy=remedy)]


def _refuse_unpredicted_gaps(rows: Rows, predicted: Iterable[str]) -> None:
    """Refuse 'NA' and its like in the truth as missing values, unless a model predicts them."""
    known = set(map(loose, predicted))
    for each, header in headers_of(list(rows.of_lines), Role.TRUTH).items():
        text = each.table.text(header)
        if gaps := {label for label in text.values if label and text.is_missing(label) and loose(label) not in known}:
            raise EvalstatsError(
                f"{each.table.cell(header, first(text.where(gaps.__contains__)))}, which no model predicts. "
                "Leave out the rows without a true class, or rename the class if it is one.",
                code="bad_truth",
                offers=[{"where": {f"{header}!": sorted(gaps)}}],
            )


def _target(
    classes: Classes, codes: IntArray, positive: Label | None, own_positive: str | None
) -> tuple[Target, list[Finding]]:
    """`own_positive` is the class that the tool which wrote the table takes for the positive one."""
    findings = list(classes.findings)
    if positive is None and own_positive is not None and find_positive(classes.labels, None) is None:
        positive = own_positive
        text = f"The positive class is {positive!r}, as in the tool."
        remedy = "To change it, pass positive= (--positive)."
        findings.append(Finding("assumed_positive", text, {"positive": positive}, remedy=remedy))
    if positive is not None and spell(positive) in classes:
        target = Target(classes.labels, codes, int(classes.positions([spell(positive)])[0]))
    else:
        target = Target(classes.labels, codes, find_positive(classes.labels, positive))
    if not target.has_unlabelled and (absent := target.classes[target.counts == 0].tolist()):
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
            size, slots = len(by_seed) * alignment.size, alignment.slots([block]) + np.int64(seed * alignment.size)
            is_in_order = slots[-1] - slots[0] == len(slots) - 1 and (slots[1:] > slots[:-1]).all()
            if is_in_order and len(slots) == size:
                return part
            held = part.arrays
            arrays = arrays or {name: np.empty((size, *own.shape[1:]), own.dtype) for name, own in held.items()}
            if held.keys() != arrays.keys():
                raise EvalstatsError(
                    f"{block.who} has {listing(held)} in {block.input.table.name}, but {listing(arrays)} "
                    "elsewhere. Give a model the same kind of predictions throughout.",
                    code="unlike_predictions",
                )
            for name, own in held.items():  # a slice is quicker
                arrays[name][slice(slots[0], slots[-1] + 1) if is_in_order else slots] = own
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
            findings.append(Finding("invalid_answers", text, values, level="assumption"))
    return findings


def _count_invalid_as_wrong(
    target: Target, by_model: Mapping[str, ModelPredictions], alignment: Alignment, options: Options
) -> tuple[Target, dict[str, ModelPredictions]]:
    """Of two classes an invalid answer becomes the wrong one. Of more, it becomes a class that averages leave out."""
    changed = dict(by_model)
    labelled: Sequence[IntArray] = [own.labels for own in by_model.values() if own.labels is not None]
    if not any(labels.min() == INVALID for labels in labelled):
        return target, changed
    count = len(target.classes)
    true = target.codes if alignment.iterations is None else target.codes[alignment.tested[1]]
    has_wrong_one = count == 2 and not (options.unlabelled == "random" and target.has_unlabelled)
    for labels in labelled:
        wrong = 1 - np.resize(true, len(labels)).clip(0) if has_wrong_one else count
        np.copyto(labels, wrong, where=labels == INVALID, casting="unsafe")
    if has_wrong_one:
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


def _with_thresholds(predictions: Predictions, threshold: float | Mapping[str, float]) -> Predictions:
    """Label a row as positive where its score is at least the threshold. One number is for every model with scores."""
    by_model, positive = dict(predictions.by_model), predictions.target.positive
    if isinstance(threshold, Mapping):
        given = {find_name("model", name, by_model): cut for name, cut in threshold.items()}
    else:
        given = {model: threshold for model, own in by_model.items() if own.scores is not None}
    if len(predictions.target.classes) != 2 or positive is None:
        raise EvalstatsError(
            "threshold= (--threshold) needs two classes, and one of them named in positive=.", code="bad_threshold"
        )
    for model, cut in (given or dict.fromkeys(by_model, 0.5)).items():
        own = by_model[model]
        if own.scores is None:
            raise EvalstatsError(
                f"{model!r} has no scores to cut. Leave it out of threshold= (--threshold).", code="bad_threshold"
            )
        if not isinstance(cut, Real) or not isfinite(cut) or (own.probabilities and not 0 <= float(cut) <= 1):
            kind = "a number from 0 to 1, as its scores are" if own.probabilities else "a number"
            raise EvalstatsError(f"The threshold of {model!r} must be {kind}, not {cut!r}.", code="bad_threshold")
        _refuse_outside_scores(predictions, model, own.scores[:, positive], float(cut))
        labels = np.where(own.scores[:, positive] >= cut, positive, 1 - positive).astype(np.int8)
        by_model[model] = replace(own, labels=labels)
    cuts = {model: float(cut) for model, cut in given.items()}
    listed = listing(f"{cut:g} for {model}" for model, cut in cuts.items())
    text = f"A row was labelled {predictions.target.positive_label} where its score is at least {listed}."
    finding = Finding("thresholds", text, {"thresholds": cuts})
    return replace(predictions, by_model=by_model, findings=(*predictions.findings, finding))


def _refuse_outside_scores(predictions: Predictions, model: str, scores: FloatArray, cut: float) -> None:
    """A threshold that gives every row one label was most likely meant for another scale.

    Probabilities have a known scale, and a model that never reaches an ordinary threshold deserves its verdict.
    """
    low, high = scores.min(), scores.max()
    if low < cut <= high or (predictions.by_model[model].probabilities and 0 < cut < 1):
        return
    kind = "probabilities" if predictions.by_model[model].probabilities else "numbers"
    remedy = "Give a threshold in that range, or one for each model. If one label is meant, give the model's labels."
    if any(finding.code == "logits" and finding.values["model"] == model for finding in predictions.findings):
        kind = "the softmax of its logits: probabilities"
        remedy = "Give a probability in that range; 0.5 is where the two logits are equal."
    raise EvalstatsError(
        f"The threshold {cut:g} would label {'every' if cut <= low else 'no'} row {predictions.target.positive_label} "
        f"for {model!r}, whose scores are {kind} from {low:.3g} to {high:.3g}. {remedy}",
        code="bad_threshold",
    )
