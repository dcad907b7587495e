"""From `strategy=` to the splits on which each model is fitted."""

from evalstats.running.planning.planner import count_fits, default_strategy, make_plan

__all__ = ["count_fits", "default_strategy", "make_plan"]
