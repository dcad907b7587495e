"""The tests that `compare` and `gate` use, a file each."""

from importlib import import_module

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.method import Method

# The first that fits the design and the metric is the default. The scores play no part.
_FILES = [
    "untested",
    "task_mean",
    "crossed_t",
    "serial_t",
    "half_sample_t",
    "guarded_t",
    "corrected_t",
    "paired_t",
    "welch_t",
    "five_by_two_t",
    "five_by_two_f",
    "mcnemar",
    "delong",
    "paired_bootstrap",
]
METHODS: dict[str | None, type[Method]] = {
    method.name: method for method in (import_module(f"{__name__}.{file}").METHOD for file in _FILES)
}


def default_method(evidence: Evidence) -> Method:
    return next(method for method in (kind(evidence) for kind in METHODS.values()) if method.applies())


def named_method(evidence: Evidence, test: str) -> Method:
    if evidence.tasks:  # each task takes the test, and the default adds them up
        return type(default_method(evidence))(evidence, test)  # type: ignore[call-arg]
    if test is not None and test in METHODS and (method := METHODS[test](evidence)).applies():
        return method
    fitting = [name for name, kind in METHODS.items() if name and kind(evidence).applies()]
    if test is None or test not in METHODS:
        raise unknown("test", test, fitting or [name for name in METHODS if name])
    remedy = f"Use {listing(fitting, last='or')}." if fitting else "No test does; use cross-validation."
    problem = f"The test {test} does not fit {evidence.metric.name} from {evidence.design}."
    raise EvalstatsError(f"{problem} {remedy} {method.remedy()}".strip())
