"""What the name of a column says of it, in a table with a line per row or item."""

from evalstats.core.metrics.table import recognise
from evalstats.reading.tables.text import plain, words

LABELS = {
    "prediction", "predictions", "pred", "preds", "predicted", "ypred", "yhat",
    "predictedlabel", "predlabel", "predictedclass", "predclass",
}  # fmt: skip
SCORES = {"score", "scores", "yscore", "probability", "proba", "prob", "yprob", "yproba", "logit"}
MARKS = {"correct", "incorrect", "correctness", "right", "wrong", "hit", "match", "ok", "passed", "success"}
RIGHT_OR_WRONG = dict.fromkeys(["true", "correct", "right", "pass", "passed", "yes"], "1")
RIGHT_OR_WRONG |= dict.fromkeys(["false", "incorrect", "wrong", "fail", "failed", "no", "[invalid]"], "0")
_TRUTH_NAMES = {"y", "ytrue", "ytest", "yval", "groundtruth", "truelabel", "trueclass", "goldlabel"}
_TRUTH_WORDS = {"truth", "true", "gold", "gt", "actual", "target", "targets", "expected", "observed"}
_BOOKKEEPING_NAMES = {
    "n", "k", "c", "alpha", "gamma", "lambda", "dropout", "temperature", "threshold", "learningrate", "weightdecay",
    "momentum", "epoch", "epochs", "step", "steps", "age", "amount", "price", "cost", "year", "month", "hour",
}  # fmt: skip
_BOOKKEEPING_ENDS = {
    "time", "seconds", "secs", "ms", "latency", "duration", "runtime", "elapsed", "size", "length", "len", "count",
    "tokens", "bytes", "weight", "weights", "rate", "depth", "memory",
}  # fmt: skip
_BOOKKEEPING_STARTS = {"param", "params", "config", "hparam", "n", "num", "latency", "elapsed"}


def named_like_truth(header: str) -> bool:
    parts = set(words(header))
    return not parts & LABELS and (plain(header) in _TRUTH_NAMES or bool(parts & _TRUTH_WORDS))


def named_like_truth_or_metric(header: str, *, whole_name: bool = False) -> bool:
    """With `whole_name`, a metric within a longer name does not count: 'focal_loss' may be a model."""
    parts = set(words(header))
    if parts & LABELS:
        return False
    if named_like_truth(header) or parts & MARKS or plain(header) == "iscorrect" or recognise(header):
        return True
    return not whole_name and any(map(recognise, parts))


def named_like_confidence(header: str) -> bool:
    return words(header)[-1:] in (["confidence"], ["conf"]) or plain(header) in ("maxprob", "maxproba")


def named_like_bookkeeping(header: str) -> bool:
    """Whether a name is that of a parameter, a time, a size or a weight. 'InceptionTime' and 'lr' are models."""
    parts = words(header.casefold()) or [""]
    starts = len(parts) > 1 and parts[0] in _BOOKKEEPING_STARTS
    return plain(header) in _BOOKKEEPING_NAMES or starts or parts[-1] in _BOOKKEEPING_ENDS
