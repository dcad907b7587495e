"""The split design of a score table: what the source shows, checked against what the user says."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError, counted
from evalstats.core.findings import Finding
from evalstats.reading.exports.export import Export
from evalstats.reading.options import Options
from evalstats.reading.schema import SPLIT_KEYS, Role
from evalstats.reading.scores.records import levels_in

# Folds 1 to 100 may be 10 × 10-fold. Taking them for one 100-fold run would make intervals too narrow.
MAX_ASSUMED_FOLDS = 10


def find_designs(
    index: pd.Index, export: Export | None, name: str | None, options: Options
) -> tuple[Design, dict[str, Design], list[Finding]]:
    """The most common design, those of the data sets that differ from it, and findings."""
    keys = index.to_frame(index=False)
    parts = keys.groupby("dataset", sort=False).indices if "dataset" in keys else {name: np.arange(len(keys))}
    splits = np.array([pd.factorize(keys[level])[0] for level in keys if level != "dataset"], dtype=int)
    splits = splits.reshape(-1, len(keys)).T
    if options.columns.keys() & {*SPLIT_KEYS, Role.SEED}:
        export = None  # the user's keys overrule what the tool states
    designs, found = {}, {}
    for dataset, rows in parts.items():
        stated = export.designs.get(str(dataset), export.design) if export else None
        if export and stated and stated.kind == "bootstrap" and len(parts) == 1:
            raise EvalstatsError(
                f"These are the scores of {counted(stated.repeats, 'bootstrap draw')}, for which there is no test "
                f"here. In {export.tool}, score the models by cross-validation, on the same folds.",
                code="design_not_supported",
            )
        case = splits[rows].tobytes(), stated  # data sets with the same splits have the same design
        if case not in found:
            found[case] = _find_design(index[rows], stated, options)
        designs[dataset] = found[case][0]
    common = Counter(designs.values()).most_common(1)[0][0]
    differing = {str(dataset): design for dataset, design in designs.items() if design != common}
    findings = list(dict.fromkeys(finding for _, finding in found.values() if finding))
    if len(parts) > 1:  # a ranking over data sets does not rest on how each was split
        findings = [replace(finding, level="note") for finding in findings]
    return common, differing, findings


def _contradicts(options: Options, problem: str) -> EvalstatsError:
    given = f"folds={options.folds} (--folds)" if options.folds else f"test_size={options.test_size} (--test-size)"
    message = problem.replace("{}", given)
    return EvalstatsError(message, code="design_conflict", offers=[{"folds": None, "test_size": None}])


def simplify_keys(keys: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Drop keys that say nothing new, and leave a `seed` only where seeds are the design."""
    if options.paired_seeds and "seed" not in keys:
        if "iteration" not in keys or {"repeat", "fold"} & set(keys):
            message = "paired_seeds= (--paired-seeds) is for scores with a seed column. Leave it out."
            raise EvalstatsError(message, code="design_conflict", offers=[{"paired_seeds": None}])
        return keys.rename(columns={"iteration": "seed"})
    if "iteration" in keys and "fold" in keys and not _is_implied(keys, "iteration"):
        raise EvalstatsError(
            "The scores have several iterations or splits in each fold. If they are repeats of the cross-validation, "
            "name that column with --column repeat=NAME; otherwise keep one score per fold.",
            code="design_conflict",
        )
    if "iteration" in keys and ("fold" in keys or ("seed" in keys and keys["iteration"].nunique() == 1)):
        keys = keys.drop(columns="iteration")
    return _simplify_seed(keys, options) if "seed" in keys else keys


def _simplify_seed(keys: pd.DataFrame, options: Options) -> pd.DataFrame:
    """With folds or iterations, seeds become repeats. Otherwise only one of `seed` and `repeat` stays."""
    if "fold" not in keys and "iteration" not in keys:
        if options.test_size and "repeat" not in keys and not options.paired_seeds:  # each seed drew its own split
            return keys.rename(columns={"seed": "repeat"})
        resampled = "repeat" in keys and (options.folds or options.test_size or keys["seed"].nunique() == 1)
        return keys.drop(columns="seed" if resampled else "repeat", errors="ignore")
    if _is_implied(keys, "seed"):
        return keys.drop(columns="seed")
    repeat = keys.groupby(["repeat", "seed"]).ngroup() + 1 if "repeat" in keys else keys["seed"]
    return keys.assign(repeat=repeat).drop(columns="seed")


def _is_implied(keys: pd.DataFrame, level: str) -> bool:
    """Whether the other keys determine this one."""
    others = [other for other in levels_in(keys) if other != level]
    return bool(keys.groupby(others)[level].nunique().max() == 1)


def _find_design(index: pd.Index, stated: Design | None, options: Options) -> tuple[Design, Finding | None]:
    """One data set's design from the keys of its rows, and a finding where they leave it open."""
    keys = index.to_frame(index=False)
    if "seed" in keys:
        if options.folds or options.test_size:
            raise _contradicts(
                options,
                "A seed column on its own means retrainings scored on one test set, which {} contradicts. "
                "Leave that out. If each score is the mean of a cross-validation, give the score of each fold instead.",
            )
        text = "The seeds were taken as retrainings on one test set."
        remedy = "If each seed drew its own split, pass test_size= (--test-size)."
        finding = Finding("assumed_one_test_set", text, level="assumption", remedy=remedy)
        return Design(
            "seeds", repeats=len(keys), paired=options.paired_seeds
        ), None if options.paired_seeds else finding
    if stated and stated.kind != "unknown":
        return _confirmed(stated, options), None
    unknown = stated or Design("unknown")
    if "fold" in keys:
        return _from_folds(keys, options)
    if set(keys) == {"dataset"}:
        return unknown, None
    return _from_options(unknown, len(keys), options), None


def _from_folds(keys: pd.DataFrame, options: Options) -> tuple[Design, Finding | None]:
    repeats = keys.groupby("repeat")["fold"] if "repeat" in keys else keys.groupby(np.zeros(len(keys)))["fold"]
    sizes = repeats.nunique()
    numbered = keys["fold"].dtype.kind == "i"
    spans = repeats.max() - repeats.min() + 1 if numbered else sizes
    folds = int(spans.max())
    design = Design("kfold", folds=folds, repeats=len(sizes))
    if folds > 1 and options.folds == folds:
        return design, None
    if folds == 1 or (sizes != folds).any():
        doubt = "The fold column does not hold the same run of folds in every repeat"
    elif len(sizes) > 1:
        return _confirmed(design, options), None
    elif folds <= MAX_ASSUMED_FOLDS and numbered:
        if options.folds:
            return _from_options(Design("unknown"), folds, options), None
        return _confirmed(design, options), _one_run_assumed(folds)
    else:
        doubt = f"The fold column counts {folds} splits, which could be one cross-validation or several repeats"
    if options.folds or options.test_size:
        return _from_options(Design("unknown"), len(keys), options), None
    text = f"{doubt}, so it does not show the design."
    return Design("unknown"), Finding("design_not_shown", text, {"folds": folds, "repeats": len(sizes)})


def _one_run_assumed(splits: int) -> Finding | None:
    """Ten numbered folds may be 5 × 2-fold. Five cannot be repeats."""
    folds = next((folds for folds in range(2, splits) if splits % folds == 0), None)
    if folds is None:
        return None
    text = (
        f"The {splits} folds were taken as one {splits}-fold cross-validation. If they are repeats, such as "
        f"{splits // folds} × {folds}-fold, the interval is too narrow."
    )
    remedy = f"In that case, pass folds={folds} (--folds {folds})."
    return Finding("assumed_one_repeat", text, {"folds": splits}, level="assumption", remedy=remedy)


def _from_options(design: Design, splits: int, options: Options) -> Design:
    if design.ordered and (share := 1 / options.folds if options.folds else options.test_size):
        return replace(design, kind="forward", repeats=splits, test_size=float(share))
    if options.folds:
        if splits % options.folds:
            raise _contradicts(
                options,
                f"{{}} does not fit {counted(splits, 'score')} per model: each repeat of a cross-validation "
                f"gives {options.folds}. Correct the number of folds, or add the missing scores.",
            )
        return replace(design, kind="kfold", folds=int(options.folds), repeats=splits // int(options.folds))
    if options.test_size:
        return replace(design, kind="holdout", repeats=splits, test_size=float(options.test_size))
    return design


def _confirmed(design: Design, options: Options) -> Design:
    other_size = options.test_size and (design.test_size is None or abs(options.test_size - design.test_size) > 0.01)
    if other_size or options.folds not in (None, design.folds):
        raise _contradicts(options, f"The scores come from {design}, which {{}} contradicts. Leave that out.")
    return design
