"""The built-in metrics. A file lists its own in `METRICS` for `table.py`, or gives `parameters.py` a function."""
