"""Which of the columns that could hold predictions are the models to compare."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalstats.core.errors import EvalstatsError, Offer, listing
from evalstats.core.metrics.table import recognise
from evalstats.core.spelling import folded
from evalstats.reading import names
from evalstats.reading.labels import Classes
from evalstats.reading.names import preferring
from evalstats.reading.options import Options
from evalstats.reading.rules.model_names import declared_headers, left_out, runs_in_names
from evalstats.reading.rules.outputs import (
    Model,
    Output,
    agreement,
    covers_classes,
    decides,
    find_outputs,
    group_models,
)
from evalstats.reading.rules.row_keys import is_row_number
from evalstats.reading.schema import Column, Input, Origin, Role
from evalstats.reading.tables.read import VALUES
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import plain, quoted, words

_BEYOND_CHANCE = 3  # standard errors
_NEAR_COPY = 0.95  # the share of rows on which another version of the truth agrees with it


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
            read.append(_one_model(each, own, shared, options, classes, is_one_of_several=len(with_results) > 1))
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
    headers, declared = each.free, [each.table.find(name) for name in options.models]
    if declared and set(declared) <= set(headers):  # the other columns matter only where they belong to these models
        stems = {Output((), "labels", name).stem.casefold() for name in options.models}
        headers = [h for h in headers if h in declared or any(stem in h.casefold() for stem in stems)]
    return find_outputs(each.table, headers, classes, options.labels)


def _has_column_per_model(
    each: Input, outputs: Sequence[Output], inputs: Sequence[Input], options: Options, classes: Classes
) -> bool:
    if each.names_models or each.results:
        return False
    if len(inputs) == 1:  # a lone file goes by its own name, as it would beside others, unless a column has that name
        name = folded(each.name)
        return [*map(folded, options.models)] != [name] or any(name in folded(h) for h in each.table.columns)
    if any(each.table.find(name) in each.free for name in options.models):
        return True
    # Files with the same columns of several models each hold a data set, a fold or a seed.
    models = [model for model in group_models(each.table, outputs, classes) if model.first.holds != "numbers"]
    if len(preferring(models, lambda model: model.marked)) < 2 or any(other.free != each.free for other in inputs):
        return False
    truths = {other.table.codes(other.roles[Role.TRUTH]).tobytes() for other in inputs if Role.TRUTH in other.roles}
    is_named_by_key = bool(each.keys) or not names.split_run(each.name)[0]  # as fold1.csv is
    return is_named_by_key or (len(truths) > 1 and not _share_ids(inputs))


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
        found = [model.name or model.headers[0] for model in models]
        raise _no_predictions(each, [{"models": found}] if found else [])
    if len(chosen) == 1 and not options.models and not chosen[0].first.stem and len(chosen[0].headers) > 1:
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
            found = declared_headers([name], [model.name for model in models] or each.free)
            chosen += [model for model in models if model.name in found]
        elif header not in each.free:
            message = f"{header!r} cannot be a model as well. Remove it from models= (--models)."
            raise EvalstatsError(message, code="two_roles")
        elif owner and options.infer and len(set(headers.values()) & set(owner.headers)) == 1:
            chosen.append(replace(owner, name=header))
        else:
            chosen.append(Model(header, (Output((Column(header, Role.PREDICTION),), "labels", header),)))
    return chosen


def _choose(each: Input, models: list[Model], options: Options, classes: Classes) -> list[Model]:
    """The rule for a prediction in docs/reading.md."""

    def agreements(header: str | None) -> dict[Model, float]:
        return {m: agreement(each.table, m, header, classes, options.labels) if header else 0.0 for m in models}

    models = [model for model in models if _is_plausible(each.table, model.first, classes)]
    skill = agreements(each.roles.get(Role.TRUTH))
    for other in _other_truths(each, classes):  # the models that predict it are about that truth
        its = agreements(other)
        rest = [m for m in models if other not in m.headers and its[m] <= max(2 * skill[m], _BEYOND_CHANCE)]
        models = rest if len(rest) > 1 or len(rest) == len(models) - 1 > 0 else models
    if marked := _by_name(models, skill):
        return _one_kind(marked, options)
    chosen = _one_kind(_by_values(each, models, skill), options)
    if _may_include_features(each, chosen):
        raise _which_models(each, chosen, skill)
    return chosen


def _other_truths(each: Input, classes: Classes) -> list[str]:
    """The columns that are named as a second truth, or that have such a word and are near copies of the first."""
    if Role.TRUTH not in each.roles:
        return []
    sample = each.table.sample()
    truth = classes.codes(sample.text(each.roles[Role.TRUTH]))
    named = [header for header in each.free if names.names_truth(header) and not sample.has_fractions(header)]
    return [h for h in named if names.is_truth_name(h) or np.mean(classes.codes(sample.text(h)) == truth) >= _NEAR_COPY]


def _by_name(models: list[Model], skill: Mapping[Model, float]) -> list[Model]:
    """Two or more with a word such as pred, and beside them those of their kind with a name such as svm.

    None, if they agree with the truth no more than chance while two others do.
    """
    marked = [model for model in models if model.marked]
    informative = [model for model in models if skill[model] >= _BEYOND_CHANCE]
    if len(marked) < 2 or (len(informative) > 1 and set(marked).isdisjoint(informative)):
        return []
    kinds = {output.holds for model in marked for output in model.outputs}
    return [m for m in models if m.marked or (names.is_model_name(m.name) and m.first.holds in kinds)]


def _by_values(each: Input, models: list[Model], skill: Mapping[Model, float]) -> list[Model]:
    """Labels and probabilities come before other numbers, and those before labels in another code."""
    likely = [model for model in models if _is_likely(each.table, model)]
    # Beside two models that beat chance, or beside one in a table of features, a column that does not is a feature.
    *_, second, best = sorted([0, 0, *(skill[model] for model in likely)])
    usual = best if second < _BEYOND_CHANCE and len(models) - len(likely) > 1 else second
    least = min(usual / 2, _BEYOND_CHANCE) if usual >= _BEYOND_CHANCE else -np.inf
    chosen = [model for model in models if skill[model] >= least or _may_be_baseline(each, model)]
    if len(set(chosen) & set(likely)) > 1:
        return [model for model in chosen if model in likely or names.is_model_name(model.name)]
    return preferring(chosen, lambda m: m.first.holds != "other labels" or skill[m] >= _BEYOND_CHANCE)


def _is_plausible(table: Table, output: Output, classes: Classes) -> bool:
    """An id is no score, and rf_correct says where rf is right."""
    if output.is_label:
        return output.marked or names.MARKS.keys().isdisjoint(words(output.name)[-1:])
    is_id = (
        names.names_id(output.header) and table.holds_numbers(output.header) and not table.has_fractions(output.header)
    )
    return output.by_class or (
        covers_classes(table, output, classes) and not is_id and not is_row_number(table, output.header)
    )


def _is_likely(table: Table, model: Model) -> bool:
    is_score = model.first.named_score and table.has_fractions(model.first.header)
    return model.first.holds in ("labels", "probabilities") or model.marked or is_score


def _may_be_baseline(each: Input, model: Model) -> bool:
    """A model no better than chance stays if its name says that it is one, or if it gives the majority's label."""
    if model.marked or names.is_model_name(model.name):
        return True
    sample, header = each.table.sample(), model.first.header
    if model.first.holds != "labels" or sample.distinct(header) > 1 or Role.TRUTH not in each.roles:
        return False
    truth = sample.text(each.roles[Role.TRUTH])
    return sample.text(header).at(0) == truth.values[truth.counts.argmax()]


def _may_include_features(each: Input, chosen: Sequence[Model]) -> bool:
    """Beside features, a third column that agrees with the truth may be just one more of them."""
    taken = {header for model in chosen for header in model.headers}
    features = [header for header in each.free if each.table.holds_numbers(header) and header not in taken]
    are_mixed = len({model.first.is_label for model in chosen}) > 1
    are_named = all(names.is_model_name(model.name) or model.first.named_score for model in chosen)
    return len(chosen) > 2 and (are_mixed or (len(features) > 1 and not are_named))


def _one_kind(models: list[Model], options: Options) -> list[Model]:
    """Without a threshold, a lone column of scores cannot be compared with models of labels, nor the reverse."""
    if options.threshold is not None:
        return models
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
        [model for model in models if model.first.is_label],
        [model for model in models if not model.first.is_label],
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
        if header not in each.table.columns or each.table.holds_lists(header):
            return False
        runs = each.table.combined(each.headers(Role.MODEL, Role.SEED))
        parts += [(each, np.flatnonzero(runs == run)) for run in range(min(int(runs.max()) + 1, 3))]

    def cells(each: Input, lines: np.ndarray, *, by_id: bool) -> np.ndarray:
        table = each.table
        values = (table.parsed(header).values if table.holds_numbers(header) else table.text(header).cells)[lines]
        if not by_id:
            return np.sort(values)
        keys = [table.text(key).cells[lines] for key in each.headers(Role.ID, Role.DATASET, Role.REPEAT, Role.FOLD)]
        return values[np.lexsort([key.astype(str) for key in keys])] if keys else values

    def all_equal(*, by_id: bool) -> bool:
        first = cells(*parts[0], by_id=by_id)
        return all(np.array_equal(first, cells(*part, by_id=by_id), first.dtype != object) for part in parts[1:])

    # Sorting ids is slow, and only labels can be the same in number by accident.
    has_same_values = len(parts) > 1 and all_equal(by_id=False)
    return has_same_values and (inputs[0].table.has_fractions(header) or all_equal(by_id=True))


def _one_model(
    each: Input, outputs: list[Output], shared: set[str], options: Options, classes: Classes, *, is_one_of_several: bool
) -> Input:
    """One model's labels and scores. A column that is `shared` by all models is taken only if it explains the rest."""
    table, inferred = each.table, outputs if options.infer else []
    if options.use:
        _refuse_lost_output(each, options)
    labels = [output for output in inferred if output.is_label and Role.PREDICTION not in options.columns]
    needs_score = Role.SCORE not in options.columns and not each.has(Role.SCORE, Role.CONFIDENCE)
    scores = [o for o in inferred if needs_score and not o.is_label and covers_classes(table, o, classes)]
    if shared.issuperset(output.header for output in outputs):
        shared = set()
    own_labels, own_scores = ([output for output in some if output.header not in shared] for some in (labels, scores))

    label = _best(each, [output for output in own_labels if output.marked], Role.PREDICTION)
    if label and label.stem and is_one_of_several:
        _refuse_rival_labels(each, label, own_labels, options, classes)
    deciding = (output for output in scores if label and decides(table, output, label))
    score = _best(each, [output for output in own_scores if output.is_named] or list(deciding), Role.SCORE)
    if score and not label and not each.has(Role.PREDICTION):
        called = [output for output in own_labels if plain(output.name) in ("label", "class") and not score.by_class]
        decided = [output for output in labels if output.holds == "labels" and decides(table, score, output)]
        label = next(iter(called or decided), None)
    if not (label or score or each.results):
        label, score = _without_names(each, own_labels, own_scores)
    if not (label or (score and not score.is_confidence) or each.results):
        likely = sorted(outputs, key=lambda output: (not output.marked, not output.named_score))
        raise _no_predictions(each, [{"columns": {"prediction": output.header}} for output in likely[:2]])

    chosen = tuple(filter(None, [label, score]))
    columns = Model("", chosen).columns()
    if score and each.has(Role.PREDICTION) and not (label or score.by_class):
        columns = [replace(columns[0], role=Role.CONFIDENCE if score.is_confidence else Role.SCORE)]
    if chosen and not (chosen[0].marked or chosen[0].named_score):
        header = chosen[0].header
        text, remedy = f"In {table.name}, {header!r} was taken for the predictions.", "To name others, use --column."
        each = each.assume("prediction_column_guessed", text, remedy, table=table.name, column=header)
    passed_over = [o.header for o in inferred if o not in chosen and (o.marked or o.named_score) and not o.by_class]
    return each.add(*columns).note(*left_out(passed_over, "predictions"))


def _refuse_lost_output(each: Input, options: Options) -> None:
    """A model that lost its labels or its scores would change the default metric, and so what a margin means."""
    for role in (Role.PREDICTION, Role.SCORE):
        if (name := options.columns.get(role)) and role not in each.roles:
            message = f"{each.table.name} has no column {name!r}. Restore it, or correct --column {role}."
            raise EvalstatsError(message, code="unknown_column")


def _refuse_rival_labels(each: Input, label: Output, labels: list[Output], options: Options, classes: Classes) -> None:
    """teacher_pred may be another model's, if a second column differs between the files and agrees with the truth."""
    table, truth = each.table, each.roles.get(Role.TRUTH)
    for other in labels:
        if not truth or other.marked or other.holds != "labels" or _may_be_truth_or_mark(table, other.header):
            continue
        if agreement(table, Model(other.name, (other,)), truth, classes, options.labels) >= _BEYOND_CHANCE:
            raise EvalstatsError(
                f"{label.header!r} and {other.header!r} in {table.name} could each be its model's labels. Drop one.",
                code="ambiguous_predictions",
                offers=[{"drop": [other.header]}, {"drop": [label.header]}],
            )


def _without_names(each: Input, labels: list[Output], scores: list[Output]) -> tuple[Output | None, Output | None]:
    """Where no name helps: classes with the score that decides them, or else a score, or else other labels."""
    table = each.table
    classes = [output for output in labels if output.holds == "labels"]
    likely = [output for output in classes if not _may_be_truth_or_mark(table, output.header)]
    if classes and not likely:
        header = classes[0].header
        raise EvalstatsError(
            f"{header!r} in {table.name} could hold predicted labels, true ones, or right and wrong. Say which.",
            code="ambiguous_predictions",
            offers=[{"items": True, "truth": None}, {"columns": {"prediction": header}}],
        )
    if label := _best(each, likely, Role.PREDICTION):
        return label, next((output for output in scores if decides(table, output, label)), None)
    if scores:
        return None, _best(each, scores, Role.SCORE)
    return _best(each, labels, Role.PREDICTION), None


def _may_be_truth_or_mark(table: Table, header: str) -> bool:
    """The truth under another name, and a column of right and wrong, hold the same values as labels do."""
    is_truth = names.names_truth(header) and plain(header) not in ("label", "class")
    return is_truth or (table.holds_numbers(header) and bool(recognise(header) or "correct" in words(header)))


def _best(each: Input, outputs: list[Output], role: Role) -> Output | None:
    """The only one that is left after preferring real classes, a column per class, a marked name and a bare one."""
    outputs = preferring(
        outputs,
        lambda output: output.holds != "other labels",
        lambda output: output.by_class,
        lambda output: not output.is_confidence,
        lambda output: output.marked,
        lambda output: output.holds == "probabilities",
        lambda output: not output.stem,
    )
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
