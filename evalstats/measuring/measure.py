"""From predictions to a `Measurement` of each model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from math import sqrt

import numpy as np

from evalstats.core.arrays import FloatArray
from evalstats.core.errors import EvalstatsError
from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD, HALVES, Measurement
from evalstats.core.metrics.metric import Metric
from evalstats.core.predictions import Predictions
from evalstats.measuring.jackknife import adds_up, jackknife
from evalstats.measuring.resampling import resample
from evalstats.measuring.resolution import resolution
from evalstats.stats.seeds import pool_influences


def measure(predictions: Predictions, metric: Metric, values: Mapping[str, FloatArray]) -> Mapping[str, Measurement]:
    """Measure each model, when it is first asked for. `values` is what `predictions.values(metric)` gave."""
    return predictions.stored(metric) or _Measurements(predictions, metric, values)


def measure_for_saving(predictions: Predictions, metric: Metric) -> Mapping[str, Measurement]:
    """All that any test could ask of a metric whose function will be gone."""
    measurements = dict(measure(predictions, metric, predictions.values(metric)))
    one_test_set = predictions.iterations == 1 and not predictions.design.tests_on_training_rows
    resamples = resample(predictions, metric) if one_test_set else None
    if resamples is None:
        return measurements
    return {model: replace(each, resamples=resamples[model]) for model, each in measurements.items()}


class _Measurements(Mapping[str, Measurement]):
    def __init__(self, predictions: Predictions, metric: Metric, values: Mapping[str, FloatArray]) -> None:
        self._predictions, self._metric, self._values = predictions, metric, values
        self._done: dict[str, Measurement] = {}

    def __getitem__(self, model: str) -> Measurement:
        if model not in self._done:
            self._done[model] = self._measure(model)
        return self._done[model]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _measure(self, model: str) -> Measurement:
        predictions, metric, values = self._predictions, self._metric, self._values[model]
        if predictions.keys.seed:
            return measure_seeds(predictions, metric, model, values)
        own = {name: each[model] for name, each in self._refit_values.items() if np.sum(~np.isnan(each[model])) > 1}
        effects = jackknife(predictions, metric, model, values)
        if FIVE_FOLD in own:
            folds = jackknife(predictions.refit(FIVE_FOLD), metric, model, own[FIVE_FOLD])
            effects = effects._replace(shifts=folds.shifts, scatter=folds.scatter)
        jump = metric.formula.jump(predictions.truth, predictions.by_model[model]) if len(values) == 1 else 0.0
        own_resolution = resolution(predictions, metric, model)
        return Measurement(values, own_resolution, refit_values=own, jump=jump, **effects._asdict())

    @cached_property
    def _refit_values(self) -> dict[str, dict[str, FloatArray]]:
        names = [name for name in self._predictions.refits if name not in (ALL_ROWS, HALVES)]
        values = {name: self._predictions.refit(name).values(self._metric) for name in names}
        if HALVES in self._predictions.refits and (halves := self._on_halves()):
            values[HALVES] = halves
        return values

    def _on_halves(self) -> dict[str, FloatArray] | None:
        """In the units of the main values. None where a custom metric cannot be computed on such small folds."""
        predictions, metric, halves = self._predictions, self._metric, self._predictions.refit(HALVES)
        try:
            values = halves.values(metric)
        except EvalstatsError:
            return None
        if metric.built_in or not all(adds_up(predictions, metric, model, self._values[model]) for model in values):
            return values
        growth = np.diff(predictions.edges).mean() / np.diff(halves.edges).mean()
        return {model: each * growth for model, each in values.items()}


def measure_seeds(predictions: Predictions, metric: Metric, model: str, values: FloatArray) -> Measurement:
    """Each seed is measured as a test set, and the results are averaged. The scatter is the seed × row interaction."""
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
