"""From models and data to a Run.

`evaluate` checks the `data`, prepares the `estimators`, makes the splits in `planning`, and fits them in `fitting`.
"""
