"""The built-in metrics. Each file lists its own in `METRICS`, and has a line in `table.py`."""
