"""The mean over several fixed data sets, from each data set's own estimate. The data sets may share seeds."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import isnan, nan

from evalstats.stats.estimate import Estimate, StudentT, Variance, Widest, satterthwaite
from evalstats.stats.mcnemar import McNemar
from evalstats.stats.seeds import CrossedEstimate, SeedSpread, crossed_t


def mean_over_datasets(estimates: Sequence[Estimate]) -> Estimate:
    """Every data set counts equally. A seed of the same name in two data sets is taken to be one training."""
    if len(estimates) == 1:
        return estimates[0]
    rows = _independent_mean([row_part(each) for each in estimates])
    by_method: dict[Hashable, list[SeedSpread]] = defaultdict(list)
    for estimate in estimates:
        if isinstance(estimate, CrossedEstimate):
            for method, spread in estimate.spreads.items():
                by_method[method].append(spread.scaled(1 / len(estimates) ** 2))
    if not by_method:
        return rows
    return crossed_t(rows, {method: _added(spreads) for method, spreads in by_method.items()})


def row_part(estimate: Estimate) -> StudentT:
    """The estimate without the variance between seeds."""
    return estimate.rows if isinstance(estimate, CrossedEstimate) else as_t(estimate)


def as_t(estimate: Estimate) -> StudentT:
    """The nearest t estimate, whose variance can be added to another's."""
    if isinstance(estimate, StudentT):
        return estimate
    if isinstance(estimate, McNemar):
        df = min(2 * (estimate.only_a + estimate.only_b + 1), estimate.rows - 1)  # a count of k has about 2k
        variance = Variance(estimate.standard_error**2 * estimate.rows / (estimate.rows - 1))
        return StudentT(estimate.value, variance, df, resolution=1 / estimate.rows)
    assert isinstance(estimate, Widest)
    parts = [as_t(part) for part in estimate.parts]
    widest = max(parts, key=lambda part: part.bounds(0.025)[1])
    largest = max(parts, key=lambda part: part.variance.total)
    return StudentT(estimate.value, largest.variance, widest.df, max(part.resolution for part in parts))


def _independent_mean(estimates: Sequence[StudentT]) -> StudentT:
    datasets = len(estimates)
    value = sum(each.value for each in estimates) / datasets
    parts = [(each.variance.total / datasets**2, each.df) for each in estimates]
    variance = Variance().plus(*(each.variance for each in estimates)).scaled(1 / datasets**2)
    if isnan(variance.total):
        return StudentT(value, variance, nan)
    # The data sets make one sample, so one unseen row is allowed for, in the data set where it would weigh most.
    resolution = max(each.resolution for each in estimates) / datasets
    return StudentT(value, variance, satterthwaite(variance.total, parts), resolution)


def _added(spreads: Sequence[SeedSpread]) -> SeedSpread:
    """A seed's deviations are added before they are squared, so its effect across data sets does not cancel."""
    deviations: dict[Hashable, float] = defaultdict(float)
    for spread in spreads:
        for seed, deviation in spread.deviations.items():
            deviations[seed] += deviation
    # The data sets are the same trainings over again, so their degrees of freedom are averaged and not added.
    uncertainty = sum(spread.variance / spread.df for spread in spreads)
    df = sum(spread.variance for spread in spreads) / uncertainty if uncertainty else min(each.df for each in spreads)
    return SeedSpread(dict(deviations), sum(spread.interaction for spread in spreads), df)
