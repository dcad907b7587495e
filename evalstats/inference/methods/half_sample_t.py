"""Not built yet."""

from evalstats.inference.methods.untested import Untested


class HalfSampleT(Untested):
    name = "half_sample_t"  # type: ignore[assignment]

    def fits(self) -> bool:
        return False


METHOD = HalfSampleT
