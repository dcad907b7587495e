"""The statistical tests, a file per design. `select.py` says which one applies."""
