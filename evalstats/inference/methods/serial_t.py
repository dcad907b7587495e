"""Not built yet."""

from evalstats.inference.methods.untested import Untested


class SerialT(Untested):
    name = "serial_t"  # type: ignore[assignment]

    def fits(self) -> bool:
        return False


METHOD = SerialT
