"""Which test a design and a metric get. docs/methods.md has the same table."""

from collections.abc import Iterator
from contextlib import suppress

from evalstats.core.errors import EvalstatsError, listing, unknown
from evalstats.core.metrics.of_label_sets import is_macro
from evalstats.inference.evidence import Evidence
from evalstats.inference.methods.bias import AllowingForBias
from evalstats.inference.methods.cross_validation import GuardedT, HalfSampleT, has_halves
from evalstats.inference.methods.dataset_mean import DatasetMean
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.one_test_set import DeLongTest, McNemarTest, PairedBootstrap, RowJackknife
from evalstats.inference.methods.rare_labels import AllowingForRareLabels
from evalstats.inference.methods.seeds import CrossedT
from evalstats.inference.methods.textbook import (
    CorrectedT,
    FiveByTwoF,
    FiveByTwoT,
    PairedT,
    Untested,
    WelchT,
    is_five_by_two,
)
from evalstats.inference.methods.time_series import SerialT

_OWN_TESTS = (HalfSampleT, GuardedT, CrossedT, SerialT)


def select(evidence: Evidence, test: str = "auto") -> Method:
    """The default test for the design and the metric, or the one named `test`. The scores play no part."""
    return allowing_for_bias(_for_design(evidence, test))


def allowing_for_bias(method: Method) -> Method:
    """A table of scores has no rows from which to tell the bias."""
    evidence = method.evidence
    if evidence.multi_label and is_macro(evidence.metric) and not isinstance(method, Untested):
        return AllowingForRareLabels(method)
    biased = evidence.metric.traits.biased_upward and evidence.predictions is not None
    return AllowingForBias(method) if biased and not isinstance(method, Untested) else method


def _for_design(evidence: Evidence, test: str) -> Method:
    if evidence.by_dataset and not evidence.design.tests_on_training_rows:
        return DatasetMean(evidence, {name: _for_design(each, test) for name, each in evidence.by_dataset.items()})
    kind = next((kind for kind in suitable_tests(evidence) if test in ("auto", kind.name) and test), None)
    if kind is None:
        raise _unsuitable(evidence, test)
    if kind is SerialT:  # cosines cannot show the variance from shared training rows, so a run needs the guarded test
        return SerialT(GuardedT(evidence) if evidence.resampled else PairedBootstrap(evidence))
    return kind(evidence)


def suitable_tests(evidence: Evidence) -> Iterator[type[Method]]:
    """The tests that suit one data set, the default first."""
    if evidence.design.tests_on_training_rows:
        yield Untested
    elif evidence.design.over_seeds:
        yield from _over_seeds(evidence)
    else:
        if evidence.has_times:
            yield SerialT
        yield from _over_splits(evidence) if evidence.resampled else _on_one_test_set(evidence)


def _over_splits(evidence: Evidence) -> Iterator[type[Method]]:
    if has_halves(evidence):
        yield HalfSampleT
    if evidence.predictions is not None:
        yield GuardedT
    yield from (CorrectedT, PairedT)
    if is_five_by_two(evidence):
        yield from (FiveByTwoT, FiveByTwoF)


def _over_seeds(evidence: Evidence) -> Iterator[type[Method]]:
    if evidence.predictions is not None:
        yield CrossedT
    if min(map(len, evidence.values.values())) > 1:
        yield from (PairedT, WelchT) if evidence.design.paired else (WelchT,)


def _on_one_test_set(evidence: Evidence) -> Iterator[type[Method]]:
    if evidence.has_plain_rows and evidence.metric.is_share:
        yield McNemarTest
    if evidence.has_plain_rows and evidence.metric.traits.share_of_pairs:
        yield DeLongTest
    yield PairedBootstrap


def is_own(method: Method) -> bool:
    """Whether the test is one of evalstats, calibrated by simulation, and not a published one."""
    plain = method.plain
    parts = plain.by_dataset.values() if isinstance(plain, DatasetMean) else [plain]
    return any(isinstance(each, _OWN_TESTS) for each in parts)


def published_test(method: Method) -> Method | None:
    """For one of our own tests, the published one that a paper would otherwise use, if any fits."""
    if not is_own(method):
        return None
    for kind in suitable_tests(method.evidence.each_dataset[0]):
        if kind.name and not issubclass(kind, _OWN_TESTS):
            with suppress(EvalstatsError):  # it does not fit every data set
                return select(method.evidence, kind.name)
    return None


def select_for_fixed_models(evidence: Evidence) -> Method:
    """The test that counts the sampling variance of the rows, and none from seeds or training."""
    return allowing_for_bias(_for_fixed_models(evidence))


def _for_fixed_models(evidence: Evidence) -> Method:
    if evidence.by_dataset:
        return DatasetMean(evidence, {name: _for_fixed_models(each) for name, each in evidence.by_dataset.items()})
    return _for_design(evidence, "auto") if evidence.one_test_set else RowJackknife(evidence)


# Every name that test= takes, and what such a test needs, where the user can supply it.
_NEEDS = {
    "half_sample_t": "It needs a run that was repeated on halves of the data: pass halves= (--halves) to KFold.",
    "crossed_t": "It needs each seed's predictions for each row (read_predictions or read_items, with a seed column).",
    "serial_t": "It needs the rows' times: name them with time= (--time).",
} | dict.fromkeys(
    ["guarded_t", "corrected_t", "paired_t", "welch_t", "5x2cv_t", "5x2cv_f", "mcnemar", "delong", "paired_bootstrap"],
    "",
)


def _unsuitable(evidence: Evidence, test: str) -> EvalstatsError:
    suitable = [kind.name for kind in suitable_tests(evidence) if kind.name]
    if test not in _NEEDS:
        return unknown("test", test, suitable or list(_NEEDS), "test" if suitable else None)
    remedy = f"Use {listing(suitable, last='or')}." if suitable else "No test does; use cross-validation."
    needs = "" if test == "serial_t" and evidence.has_times else _NEEDS[test]
    if test == "paired_t" and evidence.design.over_seeds and evidence.predictions is None:
        needs = "If each seed is shared by the models, say so with paired_seeds=True (--paired-seeds)."
    return EvalstatsError(
        f"The test {test} does not fit {evidence.metric.name} from {evidence.design}. {remedy} {needs}".strip(),
        code="unsuitable_test",
        offers=[{"test": name} for name in suitable[:1]],
    )
