"""All the names that reading knows. A name only breaks a tie: the column's values must confirm it."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from evalstats.core.metrics.table import plain_name, recognise
from evalstats.reading.schema import Role
from evalstats.reading.tables.text import plain, words

T = TypeVar("T")

_KEYS = {
    Role.MODEL: "model modeltype classifier clf algorithm algo method learner estimator system approach "
    "architecture pipeline",
    Role.DATASET: "dataset datasets data task problem benchmark",
    Role.REPEAT: "repeat repetition rep replicate replication run trial",
    Role.FOLD: "fold folds kfold cvfold",
    Role.SEED: "seed seeds randomstate",
    Role.ITERATION: "iteration iter split resample cv",
}
KEY_NAMES = {name: role for role, names in _KEYS.items() for name in names.split()}
METRIC_KEYS = {"metric", "metricname", "measure"}
SAMPLE_KEYS = {"sample", "attempt", "generation", "sampleidx", "sampleindex", "completionid"}
_NUMBERING = {"id", "no", "nr", "num", "number", "idx", "index", "name", "version"}

TRUTHS = {"truth", "true", "ytrue", "y", "ytest", "label", "labels", "class", "target", "actual", "gold", "gt"}
TRUTHS |= {"obs", "observed", "expected", "groundtruth"}
_TRUE = {"true", "truth", "gold", "actual", "gt"}
LABELS = {"pred", "preds", "prediction", "predictions", "predicted", "ypred", "yhat", "hat", "oof"}
PROBABILITIES = {"proba", "probas", "prob", "probs", "probability", "probabilities", "yprob", "yproba", "p"}
LOGITS = {"logit", "logits"}
OUTPUTS = LABELS | PROBABILITIES | LOGITS
SCORES = {"score", "scores", "yscore", "decision"}
CONFIDENCES = {"confidence", "conf"}
UNNAMED_VALUES = {"score", "scores", "value", "result", "performance", "estimate", "test"}
RIGHT_OR_WRONG = dict.fromkeys(["true", "correct", "right", "pass", "passed", "yes"], "1")
RIGHT_OR_WRONG |= dict.fromkeys(["false", "incorrect", "wrong", "fail", "failed", "no", "[invalid]"], "0")
MARKS = dict.fromkeys(["correct", "iscorrect", "right", "passed", "success"], "accuracy")  # by the metric of their mean
MARKS |= dict.fromkeys(["incorrect", "wrong"], "error")

CLOCKS = {"date", "day", "week", "period", "timestamp", "datetime"}
CHECKPOINTS = {"epoch", "step", "globalstep"}
BIRTH = {"birth", "birthdate", "birthday", "born", "dob"}
PARTS = {"train": "training", "training": "training", "test": "test", "testing": "test"}
PARTS |= dict.fromkeys(["val", "valid", "validation", "dev"], "validation")

AVERAGES = {"mean", "average", "avg", "median", "overall"}
SPREADS = {"std", "sd", "stdev", "stddev", "deviation", "se", "sem", "var", "variance", "ci"}
SUMMARIES = AVERAGES | SPREADS | {"min", "max", "total", "sum", "count", "rank", "ranks", "wins", "win", "w", "pvalue"}
MEASURES = SUMMARIES | {
    "time", "seconds", "secs", "ms", "duration", "runtime", "latency", "memory", "size", "n", "num", "samples", "rows",
    "instances", "features", "attributes", "attr", "classes", "ir", "ratio", "support", "params", "epoch", "epochs",
    "step", "year", "weight", "rate", "lr", "depth", "param", "diff", "difference", "delta", "flops", "gflops", "fps",
}  # fmt: skip

_IDS = {"id", "idx", "index", "uid", "uuid", "key", "row", "rowid", "rowname", "rownames", "file", "filename", "path"}
_THINGS = "row record case sample example item question instance serial order account image encounter"
_PEOPLE = "subject patient participant person respondent speaker customer client user student employee author"
_CLUSTERS = "group cluster session visit document passage query case video recording site hospital family household"
_MODELS = re.compile(
    r"ours?|proposed|base(line)?|candidate|model|dummy|majority|random|chance|zeror|oner|lr|svm|svc|knn|\dnn|forest|rf|"
    r"tree|cart|j48|bayes|nb|logistic|logreg|glm|lda|mlp|cnn|lstm|\w*boost\w*|xgb|l?gbm|\w+net\d*|vgg\d*|vit|\w*bert\w*|"
    r"gpt\w*|llama\w*"
)
_NUMBERED = re.compile(r"([^\W\d_]*)[ _#-]*(-?[0-9]{1,18})(?:[.,]0*)?")
_RUN_IN_NAME = re.compile(r"(.*?)(?:^|[\W_]+|(?<=[a-z0-9])(?=[SRF]))((?i:seed|run|fold))[\W_]*(\d+)(?![^\W_])(.*)")


def key_role(header: str) -> Role | None:
    """The key that a name suggests: 'Data set', 'model_version', 'outer_fold' and 'fold_id' all name one."""
    parts = words(header)
    while len(parts) > 1 and parts[-1] in _NUMBERING:
        parts.pop()
    return KEY_NAMES.get("".join(parts[-2:])) or KEY_NAMES.get("".join(parts[-1:]))


def is_exact_key(header: str) -> bool:
    """Whether a name is a key's own, as 'fold' and 'fold_id' are, and not just ends with it, as 'lasso_cv' does."""
    return "".join(part for part in words(header) if part not in _NUMBERING) in KEY_NAMES


def _is_one_of(header: str, things: str) -> bool:
    return bool(re.fullmatch(f"({things.replace(' ', '|')})({'|'.join(_NUMBERING)})?", plain(header)))


def names_id(header: str) -> bool:
    """True for 'id', 'PassengerId', 'customerid', 'row_num' and 'subject'; false for 'lipid' and 'education_num'."""
    parts = words(header) or [""]
    is_thing = _is_one_of(header, f"{_THINGS} {_PEOPLE}")
    return plain(header) in _IDS or "id" in (parts[0], parts[-1]) or parts[-1] in ("idx", "uuid", "path") or is_thing


def names_cluster(header: str) -> bool:
    """True for 'patient_id' and 'hospital': something that may hold several rows. False for 'age_group'."""
    return _is_one_of(header, f"{_PEOPLE} {_CLUSTERS}")


def names_truth(header: str) -> bool:
    """Whether a name has a word for the true class, and none for a prediction."""
    parts = set(words(header))
    return plain(header) in TRUTHS or (bool(parts & TRUTHS - {"y"}) and not parts & (LABELS | PROBABILITIES | SCORES))


def is_truth_name(header: str) -> bool:
    """The same for a name that can mean nothing else: 'label' and 'true_fine', but not 'label smoothing'."""
    parts = set(words(header))
    return names_truth(header) and (plain(header) in TRUTHS or parts <= TRUTHS or bool(parts & _TRUE))


def names_answer(header: str) -> bool:
    """Whether a name is that of a true or a given answer, which is no score."""
    return names_truth(header) or plain(header) in (*LABELS, "answer")


def names_value(header: str) -> bool:
    """True for 'score' and 'result', which name scores and no metric."""
    return plain(header) in UNNAMED_VALUES


def names_scores(header: str) -> bool:
    """The same, or a name with a metric in it."""
    return names_value(header) or metric_in(header) is not None


def names_model(name: str) -> bool:
    """Whether a name is one that models commonly have, such as 'Random Forest' or 'ours'."""
    return any(map(_MODELS.fullmatch, [plain(name), *words(name)]))


def is_model_name(name: str) -> bool:
    """The same for a whole name: base_rate, model_year and a car's model are features."""
    return plain(name) != "model" and (
        bool(_MODELS.fullmatch(plain(name))) or all(map(_MODELS.fullmatch, words(name) or [""]))
    )


def names_measure(header: str) -> bool:
    """Whether a name has a word for a time, a size or a summary. 'InceptionTime' is one word, and has none."""
    return header.startswith("#") or not MEASURES.isdisjoint(words(header.casefold()))


def names_summary(name: str) -> bool:
    return plain(name) in (*SUMMARIES, "best", "worst") or not SUMMARIES.isdisjoint(words(name))


def names_training(name: str) -> bool:
    """Whether a metric's name says that it was measured on the training rows."""
    return not {"train", "training", "insample", "resubstitution"}.isdisjoint(words(name))


def metric_in(header: str) -> tuple[str, str] | None:
    """The rest of a header and the metric that ends or starts it: 'forest_auc' is ('forest', 'auc')."""
    if recognise(header):
        return "", header
    gaps = list(re.finditer(r"[\W_]+", header))
    for gap in gaps:
        if recognise(header[gap.end() :]):
            return header[: gap.start()], header[gap.end() :].strip(" )]")
    for gap in reversed(gaps):
        if recognise(header[: gap.start()]) and not plain_name(header).startswith("neg_"):
            return header[gap.end() :].strip(" )]"), header[: gap.start()]
    return None


def split_metric(header: str) -> tuple[str, str]:
    """The same, with (header, '') for a header without a metric."""
    return metric_in(header) or (header, "")


def split_number(text: str) -> tuple[str, int] | None:
    """'Fold 3' as ('fold', 3), and '3' as ('', 3)."""
    if found := _NUMBERED.fullmatch(text.casefold()):
        return found[1], int(found[2])
    if re.fullmatch(r"\d(\.\d+)?e\+?\d{1,2}", text, re.IGNORECASE) and float(text).is_integer():
        return "", int(float(text))
    return None


def split_run(name: str) -> tuple[str, Role | None, str]:
    """'ours_seed1' as ('ours', 'seed', '1'), and likewise a fold or a run. Any other name is (name, None, '')."""
    found = _RUN_IN_NAME.fullmatch(name)
    if found is None:
        return name, None, ""
    return (found[1] + found[4]).strip(" _-./()"), KEY_NAMES[found[2].casefold()], str(int(found[3]))


def preferring(candidates: Sequence[T], *tests: Callable[[T], object]) -> list[T]:
    """Break a tie: each test in turn keeps the candidates that pass it, unless none does."""
    kept = list(candidates)
    for test in tests:
        kept = list(filter(test, kept)) or kept
    return kept
