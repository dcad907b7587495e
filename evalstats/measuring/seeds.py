"""A model that was trained with several seeds: each seed is measured as a test set, and the results are averaged."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.fitting import Measurement
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.measuring.jackknife import jackknife
from evalstats.measuring.resolution import resolution
from evalstats.stats.crossed import pool_influences


def measure_seeds(predictions: Predictions, metric: Metric, model: str, values: FloatArray) -> Measurement:
    """The influence is on the mean over seeds. The scatter is what seeds differ by only through the rows' luck."""
    resolutions, design_effects, mean_falls, jumps = [], [], [], []

    def influences() -> Iterator[FloatArray]:
        for number, seed in enumerate(predictions.each_seed(model)):
            effects = jackknife(seed, metric, model, values[[number]])
            resolutions.append(resolution(seed, metric, model))
            design_effects.append(effects.design_effect)
            mean_falls.append(effects.mean_fall)
            jumps.append(metric.formula.jump(seed.truth, seed.by_model[model]))
            yield effects.influence

    influence, interaction = pool_influences(influences())
    scatter = np.array([sqrt(interaction * len(values))])
    return Measurement(
        values,
        float(np.mean(resolutions)),
        influence,
        float(np.mean(design_effects)),
        values - values.mean(),
        scatter,
        {},
        mean_fall=float(np.mean(mean_falls)),
        jump=float(np.linalg.norm(jumps)) / len(jumps),
    )
