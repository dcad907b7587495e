"""A slice of the study of seeds, tasks and time. Its limits allow for the Monte Carlo error of so few samples."""

import pytest

from tests.calibration.designs_study import Cell, rates

CELLS = [
    Cell("seeds", 300, "error", 3, 5, seed_luck=0.15, habit=0.4),
    Cell("tasks and seeds", 300, "error", 3, 3, seed_luck=0.2, tasks=2),
]


@pytest.mark.parametrize("cell", CELLS, ids=lambda cell: cell.design)
def test_intervals_hold_where_independent_rows_do_not(cell):
    found = rates(cell, samples=150)
    assert max(found["miss"], found["false_pass"]) <= 0.1
    assert found["usual_miss"] > 0.25
    assert found["width"] <= 1.7


def test_a_drifting_record_is_covered_and_so_is_its_long_run_level_where_the_drift_fades():
    found = rates(Cell("time", 1800, days=180, drift=0.4, memory=0.8), samples=150)
    assert (
        max(found[key] for key in ("miss", "false_pass", "false_fail", "long_run_miss", "long_run_false_pass")) <= 0.1
    )
