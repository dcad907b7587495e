"""From tables with a line per test row, whose columns have their roles, to `Predictions`."""
