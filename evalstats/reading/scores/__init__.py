"""From tables of scores whose columns have their roles to `Scores`. It starts in `build.py`."""
