"""What the name of a column in a score table suggests that it holds."""

import re

from evalstats.core.metrics.table import plain_name, recognise
from evalstats.reading.layouts.extras import is_bookkeeping
from evalstats.reading.tables.text import plain, words

_SIZES = {
    "size", "sizes", "count", "samples", "instances", "inst", "examples", "rows", "features", "feats", "attributes",
    "attr", "attrs", "atts", "classes", "dim", "dims", "dimension", "dimensions", "length", "len", "support", "ir",
    "imbalance", "ratio", "prevalence", "missing", "minority", "year", "params", "parameters", "flops", "gflops",
    "memory", "mem", "mb", "gb", "latency", "throughput", "cost", "epochs", "steps", "iterations",
}  # fmt: skip
_SETTINGS = {
    "param", "parameter", "lr", "rate", "alpha", "beta", "gamma", "lambda", "epsilon", "eps", "depth", "batch",
    "momentum", "decay", "dropout", "threshold", "temperature", "subsample", "estimators", "neighbors", "neighbours",
}  # fmt: skip
_OTHER_METRICS = {
    "value", "score", "result", "sens", "spec", "prec", "gmean", "roc", "r2", "bleu", "rouge", "rouge1", "rouge2",
    "rougel", "meteor", "perplexity", "wer", "map", "ndcg", "mrr", "iou", "miou", "dice", "ece",
}  # fmt: skip
_WEIGHTS = {"weight", "weights"}
_MODELS = re.compile(
    r"lr|ours?|proposed|base(line)?|dummy|majority|random|chance|zeror|oner|svm|svc|knn|\dnn|forest|rf|tree|cart|j48|"
    r"bayes|nb|logistic|logreg|glm|lda|mlp|cnn|lstm|\w*boost\w*|xgb|l?gbm|lightgbm|\w+net\d*|vgg\d*|vit|\w*bert\w*|"
    r"gpt\w*|llama\w*"
)
_ITEMS = re.compile(r"(doc|document|item|question|sample|example|prompt|image|instance)(id|idx|index)?")
_TRAINING = {"train", "training", "tr", "trn", "insample", "resubstitution"}


def suggested_role(header: str) -> str | None:
    """What the name suggests other than a model, such as 'size' or 'setting'.

    The last word counts: 'max_depth' is a setting, and 'support vector machine' or 'tree, depth=3' a model.
    """
    if is_bookkeeping(header):
        return "time or count"
    if names_metric(header) or metric_in(header):
        return "metric"
    parts = words(re.sub(r"[(\[].*", "", header))
    if "=" in header or not parts:
        return None
    counts = header.startswith("#") or parts[:2] == ["no", "of"] or parts[0] in ("n", "num", "number")
    if counts or parts[-1] in _SIZES:
        return "size"
    if parts[-1] in _WEIGHTS:
        return "weight"
    if parts[-1] in _SETTINGS or parts[0] in ("param", "params") or parts in (["k"], ["c"]):
        return "setting"
    return None


def names_metric(header: str) -> bool:
    return bool(recognise(header)) or plain(header) in _OTHER_METRICS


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


def names_a_model(name: str) -> bool:
    """Whether a name is one that models commonly have, such as 'Random Forest' or 'ours'."""
    return any(map(_MODELS.fullmatch, [plain(name), *words(name)]))


def names_items(header: str) -> bool:
    return bool(_ITEMS.fullmatch(plain(header)))


def names_training(name: str) -> bool:
    """Whether a metric's name says that it was measured on the training rows."""
    return bool(_TRAINING.intersection(words(name)))
