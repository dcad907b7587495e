"""From predictions to a `Measurement` of each model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD
from evalstats.core.measurement import Measurement
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.measuring.jackknife import jackknife
from evalstats.measuring.resampling import resample
from evalstats.measuring.resolution import resolution
from evalstats.measuring.seeds import measure_seeds


def measure(predictions: Predictions, metric: Metric, values: Mapping[str, FloatArray]) -> Mapping[str, Measurement]:
    """Measure each model. `values` is what `predictions.values(metric)` gave."""
    if stored := predictions.stored(metric):
        return stored
    if predictions.keys.seed:
        return {model: measure_seeds(predictions, metric, model, values[model]) for model in predictions.models}
    refits = {name: predictions.refit(name) for name in predictions.refits if name != ALL_ROWS}
    refit_values = {name: refit.values(metric) for name, refit in refits.items()}
    measurements = {}
    for model in predictions.models:
        own = {name: each[model] for name, each in refit_values.items() if np.sum(~np.isnan(each[model])) > 1}
        effects = jackknife(predictions, metric, model, values[model])
        if FIVE_FOLD in own:
            folds = jackknife(refits[FIVE_FOLD], metric, model, own[FIVE_FOLD])
            effects = effects._replace(shifts=folds.shifts, scatter=folds.scatter)
        measurements[model] = Measurement(values[model], resolution(predictions, metric, model), *effects, own)
    return measurements


def measure_for_saving(predictions: Predictions, metric: Metric) -> Mapping[str, Measurement]:
    """All that any test could ask of a metric whose function will be gone."""
    measurements = measure(predictions, metric, predictions.values(metric))
    one_test_set = predictions.iterations == 1 and not predictions.design.tests_on_training_rows
    resamples = resample(predictions, metric) if one_test_set else None
    if resamples is None:
        return measurements
    return {model: replace(each, resamples=resamples[model]) for model, each in measurements.items()}
