"""Forecasts from past origins, and the choice between an ordinary model and the seasonal one."""

from typing import Any

import numpy as np

from ..forecaster import Forecaster
from ..support.checks import as_series
from .seasons import SeasonalForecaster, SteadyForecaster, deviations

LONG = 400  # training rows from which an ordinary model is given the benefit of the doubt


def paths_from(model: Forecaster, values: np.ndarray, origins: Any, n_steps: int) -> np.ndarray:
    """(origins, n_steps, columns): free runs in the data's units, from the rows before each."""
    z = (values - model.mean_) / model.std_
    if isinstance(model, SteadyForecaster):
        histories: Any = [z[:origin] for origin in origins]
    else:
        length = min(min(origins), 200)
        histories = np.array([z[origin - length : origin] for origin in origins])
    return model.dynamics_.run(histories, n_steps) * model.std_ + model.mean_


def truths_from(values: np.ndarray, origins: Any, n_steps: int) -> np.ndarray:
    """What followed each origin, and NaN past the last row."""
    padded = np.pad(values, [(0, n_steps), (0, 0)], constant_values=np.nan)
    return np.array([padded[origin : origin + n_steps] for origin in origins])


def steadier(model: Forecaster, train: Any, val: Any, max_window: int = 16) -> Forecaster:
    """The fitted `model`, unless `val` speaks for a `SeasonalForecaster`.

    An ordinary model knows only the range of values that it was trained on, and few rows cannot
    show that it is safe. So on a short or trending series it must be far better to be kept.
    """
    known, later = as_series(train).to_numpy(), as_series(val).to_numpy()
    values = np.vstack([known, later])
    n_steps = max(1, min(24, len(later) // 2))
    first = len(known) + min(model.window_, len(later) // 3)
    origins = np.unique(np.linspace(first, len(values) - n_steps, 24).astype(int))
    truths = truths_from(values, origins, n_steps)

    def misses(each: Forecaster, n_steps: int) -> np.ndarray:
        """(steps, columns): mean absolute errors, in z-scores."""
        paths = paths_from(each, values, origins, n_steps)
        return np.abs(paths - truths[:, :n_steps]).mean(axis=0) / model.std_ + 1e-12

    def error(each: Forecaster) -> float:
        """A geometric mean, over the columns, of the first step's error and the whole run's."""
        by_step = misses(each, n_steps)
        return np.exp(np.log([by_step[0], by_step.mean(axis=0)]).mean())

    trending = trends(values)
    settled = len(known) >= LONG and not trending
    unchanged = np.abs(np.diff(later, axis=0)).mean(axis=0) / model.std_
    if max_window == 1 or (settled and misses(model, 1).mean() < 0.6 * unchanged.mean()):
        return model

    seasonal = SeasonalForecaster()
    seasonal.set_params(window=min(seasonal.window, max_window)).fit(train)
    margin = 1.05 if settled else 0.1 if trending else 0.5
    stays_finite = np.isfinite(paths_from(model, values, [len(values)], 100)).all()
    return model if stays_finite and error(model) < margin * error(seasonal) else seasonal


def trends(values: np.ndarray) -> bool:
    """Whether in some column the last third lies far from the first, beside their own spread."""
    first, _, last = np.array_split(values / deviations(values), 3)
    moved = np.abs(last.mean(axis=0) - first.mean(axis=0))
    return bool((moved > first.std(axis=0) + last.std(axis=0)).any())
