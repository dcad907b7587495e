"""Not built yet."""

from evalstats.inference.methods.untested import Untested


class CrossedT(Untested):
    name = "crossed_t"  # type: ignore[assignment]

    def fits(self) -> bool:
        return False


METHOD = CrossedT
