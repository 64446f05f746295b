"""Experiments with a noisy sensor, where the clean truth is known and can judge the forecast."""

import warnings
from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

from .data import scaling, sliding
from .fitting.noisy import MEMORY, SLACKS, Filtered
from .forecaster import Forecaster, check_fitted_forecaster
from .readout import Readout
from .selection.score import steps_valid
from .support.checks import as_series, generator, positive_number, whole_number


def measure(clean: Any, level: float, random_state: int = 0) -> pd.DataFrame:
    """Add Gaussian noise to every value: `level` times its column's standard deviation."""
    table = as_series(clean, "clean", min_rows=2)
    sizes = positive_number("level", level) * table.std(ddof=0).to_numpy()
    return table + sizes * generator(random_state).normal(size=table.shape)


def valid_times(
    model: Forecaster,
    measured: Any,
    clean: Any,
    lyapunov_exponent: float,
    n_starts: int = 50,
    history: int = MEMORY,
) -> pd.Series:
    """As `qh.valid_times`, but forecasts start from `measured` rows and are held to `clean` ones.

    Each is given the `history` rows up to its start, and may run for a fifth of the series. A
    warning says if some are still valid then.
    """
    check_fitted_forecaster(model)
    history = whole_number("history", history, model.window_)
    table, z = model.z_scores(measured, "measured", 2 * max(history, MEMORY))
    clean_table, truth = model.z_scores(clean, "clean")
    if not table.index.equals(clean_table.index):
        raise ValueError("measured and clean must have the same times. Split both alike.")
    per_step = positive_number("lyapunov_exponent", lyapunov_exponent)
    per_step *= model.clock_.unit(measured, table.index)

    n_steps = len(z) // 5
    places = np.linspace(max(history, MEMORY), len(z) - n_steps, whole_number("n_starts", n_starts))
    starts = np.unique(places.astype(int))
    paths = model.dynamics_.run(sliding(z, history)[starts - history], n_steps)
    lasted = steps_valid((paths - sliding(truth, n_steps)[starts]) ** 2)
    if (lasted == n_steps).any():
        warnings.warn(
            f"Some forecasts outlast {n_steps} rows, so their valid times are lower bounds. "
            "Give a longer series.",
            stacklevel=2,
        )
    return pd.Series(lasted * per_step, table.index[starts - 1], name="valid time")


def with_filter(model: Forecaster, level: float, slack: float) -> Forecaster:
    """A copy of a fitted model that keeps its weights, and starts from a filtered state.

    `level` is the sensor's noise and `slack` the model's error in one step, both in z-scores.
    """
    check_fitted_forecaster(model)
    noise = np.full(len(model.columns_), positive_number("level", level))
    plain, twin = model.dynamics_, copy(model)
    parts = plain.features, plain.readout, plain.inputs, plain.horizon, plain.predict_change
    twin.dynamics_ = Filtered(*parts, noise, positive_number("slack", slack))
    return twin


def lorenz_rates(x: Any, y: Any, z: Any) -> tuple:
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def true_equations(
    train: Any, level: float, rates: Callable = lorenz_rates, step: float = 0.03
) -> Forecaster:
    """A model that knows the equations and the noise `level`, with `FilterReadout`'s filter.

    `rates` takes the columns and returns their rates of change, and `step` is the time between
    rows. `train` only sets the z-scores.
    """
    step, (mean, std) = positive_number("step", step), scaling(as_series(train, "train"))

    def z_rates(_: float, flat: np.ndarray) -> np.ndarray:
        states = flat.reshape(-1, len(std)) * std + mean
        return (np.transpose(rates(*states.T)) / std).ravel()

    model = Forecaster("passthrough", _Solver(z_rates, step), predict_change=False).fit(train)
    return with_filter(model, level, SLACKS[-1] * positive_number("level", level))


class _Solver(Readout):
    """Learns nothing: it follows the equations from each row for one step."""

    def __init__(self, rates: Callable, step: float) -> None:
        self.rates = rates
        self.step = step

    def fit(self, X: Any, y: Any) -> Self:
        self.start_fit(X, y)
        return self

    def compute(self, X: np.ndarray) -> np.ndarray:
        accuracy = {"first_step": self.step, "rtol": 1e-7, "atol": 1e-7}
        path = solve_ivp(self.rates, (0, self.step), X.ravel(), "DOP853", **accuracy)
        if not path.success:
            raise ValueError(f"The equations could not be followed: {path.message} Check `rates`.")
        return path.y[:, -1].reshape(X.shape)
