"""Which of the columns that could hold predictions are the models to compare."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, Offer, listing, unknown
from evalstats.core.findings import Finding
from evalstats.core.metrics.table import recognise
from evalstats.core.spelling import folded
from evalstats.reading import names
from evalstats.reading.labels import Classes
from evalstats.reading.options import Options
from evalstats.reading.rules.model_names import left_out, runs_in_names
from evalstats.reading.rules.outputs import Model, Output, agreement, decides, find_outputs, group_models
from evalstats.reading.schema import RUN_KEYS, Column, Input, Origin, Role
from evalstats.reading.tables.read import VALUES
from evalstats.reading.tables.text import plain, quoted, words

BEYOND_CHANCE = 3  # standard errors


def with_predictions(inputs: list[Input], options: Options, classes: Classes) -> list[Input]:
    """The tables with a role for each column of predictions."""
    outputs = {each: _outputs(each, options, classes) for each in inputs}
    holders = [each for each in inputs if Role.TRUTH in each.roles]
    if len(holders) == 1 < len(inputs) and _holds_no_model(holders[0], outputs):
        outputs = {replace(each, only_truth=True) if each is holders[0] else each: own for each, own in outputs.items()}
    with_results = [each for each in outputs if not each.only_truth]
    shared = _equal_in_all(with_results, outputs) if options.infer else set()
    read = []
    for each, own in outputs.items():
        if each.only_truth:
            read.append(each)
        elif each.is_array:
            read.append(each.add(Column(VALUES, Role.PREDICTION, Origin.DECLARED)))
        elif each.export and not each.export.wide:
            probabilities = each.export.probabilities.items()
            read.append(each.add(*(Column(h, Role.PROBABILITY, Origin.TOOL, label=name) for name, h in probabilities)))
        elif _has_column_per_model(each, own, with_results, options, classes):
            read.append(_column_per_model(each, own, options, classes))
        else:
            read.append(_one_model(each, own, shared, options, classes))
    return read


def _holds_no_model(each: Input, outputs: Mapping[Input, Sequence[Output]]) -> bool:
    """The only table with the truth is the test set itself, if nothing marks a column or finds it in other tables."""
    elsewhere = {output.header for other, own in outputs.items() if other is not each for output in own}
    is_model = any(
        output.marked or output.header in elsewhere or plain(output.name) == "score" for output in outputs[each]
    )
    return not (is_model or each.results or each.is_array or each.export or (each.keys and outputs[each]))


def _outputs(each: Input, options: Options, classes: Classes) -> list[Output]:
    if each.is_array or each.only_truth or (each.export and not each.export.wide):
        return []
    headers = each.free
    if options.models and all(each.table.find(name) in headers for name in options.models):
        # The other columns matter only where they belong to these models.
        wanted = {Output((), "labels", name).stem.casefold() for name in options.models}
        headers = [
            h
            for h in headers
            if any(stem in h.casefold() for stem in wanted) or h in map(each.table.find, options.models)
        ]
    return find_outputs(each.table, headers, classes, options.labels)


def _has_column_per_model(
    each: Input, outputs: Sequence[Output], inputs: Sequence[Input], options: Options, classes: Classes
) -> bool:
    is_named = Role.MODEL in each.keys or (Role.MODEL in each.roles and each.table.distinct(each.roles[Role.MODEL]) > 1)
    if is_named or each.results:
        return False
    if len(inputs) == 1 or any(each.table.find(name) in each.free for name in options.models):
        return True
    # Files with the same columns of several models each hold a data set, a fold or a seed.
    models = [model for model in group_models(each.table, outputs, classes) if model.outputs[0].holds != "numbers"]
    marked = [model for model in models if model.marked]
    if len(marked or models) < 2 or any(other.free != each.free for other in inputs):
        return False
    truths = {other.table.codes(other.roles[Role.TRUTH]).tobytes() for other in inputs if Role.TRUTH in other.roles}
    return bool(each.keys) or not names.split_run(each.name)[0] or (len(truths) > 1 and not _share_ids(inputs))


def _share_ids(inputs: Sequence[Input]) -> bool:
    ids = [each.table.text(each.roles[Role.ID]) for each in inputs[:2] if Role.ID in each.roles]
    return len(ids) == 2 and set(ids[0].values) == set(ids[1].values)


def _column_per_model(each: Input, outputs: list[Output], options: Options, classes: Classes) -> Input:
    models = group_models(each.table, outputs, classes)
    if options.models:
        chosen = _declared(each, models, options)
    elif options.infer:
        chosen = _choose(each, models, options, classes)
        taken = {header for model in chosen for header in model.headers}
        could = [column.header for output in outputs if output.holds != "other labels" for column in output.columns]
        each = each.note(*left_out([header for header in could if header not in taken], "models"))
    else:
        chosen = []
    if not chosen:
        raise _no_predictions(
            each, [{"models": [model.name or model.headers[0] for model in models]}] if models else []
        )
    if len(chosen) == 1 and not options.models and not chosen[0].outputs[0].stem and len(chosen[0].headers) > 1:
        return each.add(*chosen[0].columns())  # one model's table, which its file's name names
    origin = Origin.DECLARED if options.models else Origin.INFERRED
    keys = runs_in_names([model.name or each.name for model in chosen], options.models, (Role.SEED, Role.REPEAT))
    for model in chosen:
        own = keys[model.name or each.name]
        each = each.add(*(replace(column, origin=origin, keys=own) for column in model.columns()))
    return each.without(Role.MODEL)


def _declared(each: Input, models: Sequence[Model], options: Options) -> list[Model]:
    """A declared model is a column, with those that belong to it, or is the name that several columns share."""
    headers = {name: each.table.find(name) for name in options.models}
    chosen = []
    for name, header in headers.items():
        owner = next((model for model in models if header in model.headers), None)
        if header is None:
            found = [m for m in models if folded(name) in (folded(m.name), folded(names.split_run(m.name)[0]))]
            if not found:
                raise unknown("model", name, [model.name for model in models] or each.free)
            chosen += found
        elif header not in each.free:
            message = f"{header!r} cannot be a model as well. Remove it from models= (--models)."
            raise EvalstatsError(message, code="two_roles")
        elif owner and options.infer and len(set(headers.values()) & set(owner.headers)) == 1:
            chosen.append(replace(owner, name=header))
        else:
            chosen.append(Model(header, (Output((Column(header, Role.PREDICTION),), "labels", header),)))
    return chosen


def _choose(each: Input, models: Sequence[Model], options: Options, classes: Classes) -> list[Model]:
    table, truth = each.table, each.roles.get(Role.TRUTH)
    other_truths = [header for header in each.free if names.names_truth(header) and not table.has_fractions(header)]
    models = [model for model in models if _is_plausible(each, model, classes)]
    skill = {model: agreement(table, model, truth, classes, options.labels) if truth else 0.0 for model in models}
    for other in other_truths if truth else ():  # its copies, and the models that predict it, are about that truth
        its = {model: agreement(table, model, other, classes, options.labels) for model in models}
        rest = [m for m in models if other not in m.headers and not its[m] > max(2 * skill[m], BEYOND_CHANCE)]
        models = rest if len(rest) > 1 or len(rest) == len(models) - 1 > 0 else models
    marked = [model for model in models if model.marked]
    informative = [model for model in models if skill[model] >= BEYOND_CHANCE]
    if len(marked) > 1 and (set(marked) & set(informative) or len(informative) < 2):
        kinds = {output.holds for model in marked for output in model.outputs}
        known = [model for model in models if names.is_model_name(model.name) and model.outputs[0].holds in kinds]
        return _one_kind([model for model in models if model in marked or model in known])

    # Labels and probabilities come before other numbers, and those before labels in another code.
    def tier(model: Model) -> int:
        holds = model.outputs[0].holds
        is_score = model.outputs[0].named_score and table.has_fractions(model.headers[0])
        return 0 if holds in ("labels", "probabilities") or model.marked or is_score else 1

    # Beside two models that beat chance, or beside one in a table of features, a column that does not is a feature.
    *_, second, best = sorted([0, 0, *(skill[model] for model in models if tier(model) == 0)])
    usual = best if second < BEYOND_CHANCE and sum(map(tier, models)) > 1 else second
    least = min(usual / 2, BEYOND_CHANCE) if usual >= BEYOND_CHANCE else -np.inf
    chosen = [
        m for m in models if skill[m] >= least or m.marked or names.is_model_name(m.name) or _is_constant(each, m)
    ]
    if sum(tier(model) == 0 for model in chosen) > 1:
        chosen = [model for model in chosen if tier(model) == 0 or names.is_model_name(model.name)]
    elif len(chosen) > 1:
        chosen = [m for m in chosen if m.outputs[0].holds != "other labels" or m in informative] or chosen
    chosen = _one_kind(chosen)
    features = [h for h in each.free if table.holds_numbers(h) and not any(h in model.headers for model in chosen)]
    is_mixed = len({model.outputs[0].is_label for model in chosen}) > 1
    is_known = all(names.is_model_name(model.name) or model.outputs[0].named_score for model in chosen)
    # Beside features, a third column that agrees with the truth may be just one more of them.
    if len(chosen) > 2 and (is_mixed or (len(features) > 1 and not is_known)):
        raise _which_models(each, chosen, skill)
    return chosen


def _is_plausible(each: Input, model: Model, classes: Classes) -> bool:
    """One score cannot tell many classes apart, and an id is no score."""
    output = model.outputs[0]
    if output.is_label and not output.marked and (words(output.name) or [""])[-1] in names.MARKS:
        return False  # rf_correct says where rf is right
    if output.is_label or output.by_class or each.table.sample().matrix(output.header) is not None:
        return True
    is_id = names.names_id(output.header) and not each.table.has_fractions(output.header)
    return len(classes) <= 2 and not is_id and not (len(each.table) > 4 and each.table.counts_rows(output.header))


def _is_constant(each: Input, model: Model) -> bool:
    """A model that always gives the majority's label is a usual baseline."""
    sample, output = each.table.sample(), model.outputs[0]
    if output.holds != "labels" or sample.distinct(output.header) > 1 or Role.TRUTH not in each.roles:
        return False
    truth = sample.text(each.roles[Role.TRUTH])
    return sample.text(output.header).at(0) == truth.values[truth.counts.argmax()]


def _one_kind(models: list[Model]) -> list[Model]:
    """A lone column of scores beside models of labels cannot be compared with them, nor the reverse."""
    labelled = [model for model in models if any(each.is_label or each.by_class for each in model.outputs)]
    scored = [model for model in models if not all(output.is_label for output in model.outputs)]
    if len(models) in (len(labelled), len(scored)) or (len(labelled) > 1) == (len(scored) > 1):
        return models
    return labelled if len(labelled) > 1 else scored


def _which_models(each: Input, models: Sequence[Model], skill: Mapping[Model, float]) -> EvalstatsError:
    best = max(skill[model] for model in models)
    choices = [
        [model for model in models if names.is_model_name(model.name)],
        [model for model in models if skill[model] >= best / 2],
        [model for model in models if model.outputs[0].is_label],
        [model for model in models if not model.outputs[0].is_label],
        list(models),
    ]
    lists = dict.fromkeys(tuple(model.name for model in choice) for choice in choices if len(choice) > 1)
    return EvalstatsError(
        f"{listing(quoted(model.name for model in models), 6)} in {each.table.name} could each be a model or a "
        "feature. Name the models.",
        code="ambiguous_models",
        offers=[{"models": list(each)} for each in lists],
    )


def _equal_in_all(inputs: Sequence[Input], outputs: Mapping[Input, Sequence[Output]]) -> set[str]:
    """The columns that are the same for all models, if any other differs. Such a column is a feature."""
    if len(inputs) == 1 and Role.MODEL not in inputs[0].roles:
        return set()
    headers = {output.header for each in inputs for output in outputs[each] if not output.by_class}
    if all(len(outputs[each]) < 2 for each in inputs):
        return set()
    equal = {header for header in headers if _is_equal_in_all(inputs, header)}
    differs = any(output.header not in equal for each in inputs for output in outputs[each])
    return equal if differs else set()


def _is_equal_in_all(inputs: Sequence[Input], header: str) -> bool:
    parts = []
    for each in inputs:
        if header not in each.table.columns or each.table.sample().matrix(header) is not None:
            return False
        runs = each.table.combined(each.headers(Role.MODEL, Role.SEED))
        parts += [(each, np.flatnonzero(runs == run)) for run in range(min(int(runs.max()) + 1, 3))]

    def cells(each: Input, lines: np.ndarray, *, by_id: bool) -> np.ndarray:
        table = each.table
        values = (table.parsed(header).values if table.holds_numbers(header) else table.text(header).cells)[lines]
        if not by_id:
            return np.sort(values)
        keys = [table.text(each.roles[role]).cells[lines] for role in (Role.ID, *RUN_KEYS[1:4]) if role in each.roles]
        return values[np.lexsort([key.astype(str) for key in keys])] if keys else values

    def all_equal(*, by_id: bool) -> bool:
        first = cells(*parts[0], by_id=by_id)
        return all(np.array_equal(first, cells(*part, by_id=by_id), first.dtype != object) for part in parts[1:])

    # Sorting ids is slow, and only labels can be the same in number by accident.
    return (
        len(parts) > 1 and all_equal(by_id=False) and (inputs[0].table.has_fractions(header) or all_equal(by_id=True))
    )


def _one_model(each: Input, outputs: list[Output], shared: set[str], options: Options, classes: Classes) -> Input:
    """One model's labels and scores. Of several columns that could hold either, a marked name breaks the tie."""
    table, has_score = each.table, each.has(Role.SCORE, Role.CONFIDENCE)
    likely = [output.header for output in sorted(outputs, key=lambda o: (not o.marked, not o.named_score))]
    outputs = outputs if options.infer else []
    own = [output for output in outputs if output.header not in shared]
    labels = [] if Role.PREDICTION in options.columns else [output for output in outputs if output.is_label]
    scores = [] if Role.SCORE in options.columns or has_score else [o for o in outputs if not o.is_label]
    if len(classes) > 2:
        scores = [output for output in scores if output.by_class or table.sample().matrix(output.header) is not None]
    label = _best(each, [output for output in labels if output.marked and output in own], Role.PREDICTION)
    named = [o for o in scores if o in own and (o.marked or o.named_score or o.is_confidence)]
    if label:  # a score without such a name, or one that all models share, must explain the labels
        named = named or [o for o in scores if not o.by_class and decides(table, o, label)]
    score = _best(each, named, Role.SCORE)
    if not label and not each.has(Role.PREDICTION):
        label, score = _without_marked_labels(each, labels, scores, score, own)
    if not (label or (score and not score.is_confidence) or each.results):
        offers: list[Offer] = [{"columns": {"prediction": header}} for header in likely[:2]]
        raise _no_predictions(each, offers)
    chosen = tuple(filter(None, [label, score]))
    columns = Model("", chosen).columns() if chosen else []
    if score and not label and each.has(Role.PREDICTION) and not score.by_class:
        columns = [replace(columns[0], role=Role.CONFIDENCE if score.is_confidence else Role.SCORE)]
    guessed = [output.header for output in chosen[:1] if not (output.marked or output.named_score)]
    for header in guessed:
        text = f"The predictions in {table.name} were taken from {header!r}."
        values = {"table": table.name, "column": header}
        remedy = "To name others, use --column."
        each = each.note(Finding("prediction_column_guessed", text, values, level="assumption", remedy=remedy))
    passed_over = [o.header for o in outputs if o not in chosen and (o.marked or o.named_score) and not o.by_class]
    return each.add(*columns).note(*left_out(passed_over, "predictions"))


def _without_marked_labels(
    each: Input, labels: list[Output], scores: list[Output], score: Output | None, own: list[Output]
) -> tuple[Output | None, Output | None]:
    table = each.table
    if score:  # a label is then only taken if the score explains it, or if it is called so, as in a pipeline's output
        is_own = [o for o in labels if o in own and plain(o.name) in ("label", "class") and not score.by_class]
        decided = [o for o in labels if o.holds == "labels" and not score.by_class and decides(table, score, o)]
        return next(iter(is_own or decided), None), score
    if each.results:
        return None, None
    candidates = [o for o in labels if o in own and o.holds == "labels"]
    # The truth under another name, and a column of right and wrong, hold the same values as labels do.
    doubtful = [o for o in candidates if _may_be_truth_or_mark(table.holds_numbers(o.header), o.name)]
    if candidates and doubtful == candidates:
        header = doubtful[0].header
        raise EvalstatsError(
            f"{header!r} in {table.name} could hold predicted labels, true ones, or right and wrong. Say which.",
            code="ambiguous_predictions",
            offers=[{"items": True, "truth": None}, {"columns": {"prediction": header}}],
        )
    candidates = [output for output in candidates if output not in doubtful]
    label = _best(each, candidates, Role.PREDICTION)
    if label:
        return label, next((o for o in scores if o in own and not o.by_class and decides(table, o, label)), None)
    rest = [o for o in scores if o in own and not o.is_confidence]
    rest = [o for o in rest if o.holds == "probabilities"] or rest
    if rest:
        return None, _best(each, rest, Role.SCORE)
    return _best(each, [o for o in labels if o in own], Role.PREDICTION), None


def _may_be_truth_or_mark(is_numeric: bool, name: str) -> bool:
    is_truth = names.names_truth(name) and plain(name) not in ("label", "class")
    return is_truth or (is_numeric and bool(recognise(name) or "correct" in words(name)))


def _best(each: Input, outputs: list[Output], role: Role) -> Output | None:
    """The only one that is left after preferring real classes, a column per class, a marked name and a bare one."""
    for prefer in (
        lambda output: output.holds != "other labels",
        lambda output: output.by_class,
        lambda output: not output.is_confidence,
        lambda output: output.marked,
        lambda output: output.holds == "probabilities",
        lambda output: not output.stem,
    ):
        outputs = [output for output in outputs if prefer(output)] or outputs
    if len(outputs) > 1:
        headers = [output.header for output in outputs]
        raise EvalstatsError(
            f"{each.table.name} should hold one model's predictions, but has {listing(quoted(headers))}. Say which.",
            code="ambiguous_predictions",
            offers=[*({"columns": {role: header}} for header in headers[:3]), {"models": headers}],
        )
    return outputs[0] if outputs else None


def _no_predictions(each: Input, offers: list[Offer]) -> EvalstatsError:
    return EvalstatsError(
        f"{each.table.name} has no column of predicted labels or scores. Name it; for a score per item, pass --items.",
        code="no_predictions",
        offers=offers,
    )
