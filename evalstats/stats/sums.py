"""Adding up variances that were each estimated on their own degrees of freedom."""

from collections.abc import Sequence
from math import inf


def satterthwaite(total: float, parts: Sequence[tuple[float, float]]) -> float:
    """The degrees of freedom of a variance whose uncertainty comes from these (variance, degrees of freedom) pairs."""
    uncertainty = sum(variance**2 / df for variance, df in parts)
    if uncertainty > 0:
        return max(total**2 / uncertainty, min(df for _, df in parts))
    return min((df for _, df in parts), default=inf)
