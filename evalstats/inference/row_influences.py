"""Each row's own influence, for tests that add rows up in ways other than by group."""

from dataclasses import replace

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.keys import rows_by_value
from evalstats.inference.evidence import Evidence
from evalstats.measuring.jackknife import goes_by_block


def row_influences(evidence: Evidence) -> dict[str, FloatArray]:
    """By model, how far its mean falls without each row; 0 for a row that was not tested.

    Empty for a custom metric that was measured on blocks of rows, or saved by group.
    """
    predictions = evidence.per_row
    influences: dict[str, FloatArray] = {model: np.zeros(len(predictions.target.codes)) for model in evidence.models}
    if evidence.tasks:
        assert predictions.keys.dataset is not None
        for name, rows in rows_by_value(predictions.keys.dataset).items():
            if not (own := row_influences(evidence.tasks[name])):
                return {}
            for model, influence in influences.items():
                influence[rows] = own[model] / len(evidence.tasks)
        return influences
    if not evidence.metric.built_in and goes_by_block(predictions, evidence.metric):
        return {}
    if predictions.grouped:
        evidence = replace(evidence, results=replace(predictions, keys=replace(predictions.keys, group=None)))
    tested = np.flatnonzero(np.bincount(predictions.rows))
    for model, influence in influences.items():
        if len(evidence.influence(model, None)) != len(tested):
            return {}
        influence[tested] = evidence.influence(model, None)
    return influences
