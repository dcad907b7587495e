"""Not built yet."""

from evalstats.inference.methods.untested import Untested


class TaskMean(Untested):
    name = "task_mean"  # type: ignore[assignment]

    def fits(self) -> bool:
        return False


METHOD = TaskMean
