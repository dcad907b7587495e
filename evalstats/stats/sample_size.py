"""How much more data it takes to decide, and what the data at hand could have decided."""

from collections.abc import Callable, Mapping
from math import exp, inf, isfinite, log, pi

from scipy.special import chdtri, nctdtrit, ndtri, stdtrit

POWER = 0.8
RANGE_TAIL = 0.1  # on each side of a range for the size needed
MOST_ROWS = 10**10
MOST_STEPS = 40
TOLERANCE = 1e-4


def detectable(half_width: float, standard_error: float, power: float = POWER) -> float:
    """The true distance from a threshold that an interval of this half-width detects with this power."""
    return half_width + float(ndtri(power)) * standard_error


def sample_sizes(
    detectable_at: Callable[[float], float], distances: Mapping[str, float], size: int, fewest: int, most: int
) -> dict[str, float | None]:
    """For each named distance, the sample size that would detect it, or None if `most` would not.

    `detectable_at` gives the smallest detectable distance for a factor on the present `size`.
    """
    factors = {
        name: _growth_needed(detectable_at, each, fewest / size, most / size) for name, each in distances.items()
    }
    return {name: None if factor is None else factor * size for name, factor in factors.items()}


def _growth_needed(detectable_at: Callable[[float], float], distance: float, least: float, most: float) -> float | None:
    """The factor by which the data must grow for `distance` to become detectable; None if `most` would not do.

    What is detectable falls about as a power of the factor, so false position on logarithms takes few steps.
    """

    def excess(log_factor: float) -> float:
        return log(max(detectable_at(exp(log_factor)), 1e-300) / distance)

    if not distance > 0 or most <= least:
        return None
    low, high = log(least), log(most)
    above, below = excess(low), excess(high)
    if not below < 0:
        return None
    if above <= 0:
        return least
    for _ in range(MOST_STEPS):
        # Below some size nothing may be detectable at all, and then only halving helps.
        middle = low + (high - low) * (above / (above - below) if isfinite(above) else 0.5)
        found = excess(middle)
        if abs(found) < TOLERANCE:
            return exp(middle)
        # Shrinking the end that stays keeps it from sticking (Anderson and Björck).
        if found <= 0:
            high, below, above = middle, found, above * max(1 - found / below, 0.5)
        elif isfinite(above):
            low, above, below = middle, found, below * max(1 - found / above, 0.5)
        else:
            low, above = middle, found
    return exp(high)


def spread_factors(df: float) -> tuple[float, float]:
    """The true standard deviation over one that was estimated on `df` degrees of freedom: the ends of its range."""
    if df == inf:
        return 1.0, 1.0
    low, high = (df / float(chdtri(df, tail)) for tail in (RANGE_TAIL, 1 - RANGE_TAIL))
    return low**0.5, high**0.5


def pilot_allowance(df: float, alpha: float, power: float) -> float:
    """A factor on a pilot's standard deviation, with which the power holds on average over pilots.

    A pilot that understates the variance costs more power than one that overstates it gains.
    """
    if df > 1e6:
        return 1.0
    critical = -float(ndtri(alpha / 2))
    return float(nctdtrit(df, critical, power)) / (critical + float(ndtri(power)))


def detectable_over_datasets(spread: float, datasets: float, alpha: float, power: float = POWER) -> float:
    """For Wilcoxon's test of differences that have this standard deviation; infinite where none can be significant."""
    if 2 ** (1 - datasets) >= alpha:
        return inf
    # The test is worth 3 / π of a t-test's data sets where differences are normal, and more where tails are heavy.
    quantiles = stdtrit(datasets - 1, 1 - alpha / 2) + stdtrit(datasets - 1, power)
    least = float(quantiles) / (3 / pi * datasets) ** 0.5
    if 2 ** (2 - datasets) >= alpha:  # only a win on every data set will do
        least = max(least, float(ndtri(power ** (1 / datasets))))
    return least * spread
