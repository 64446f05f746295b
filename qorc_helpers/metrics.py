"""How good is a forecast: errors, valid times, Lyapunov exponents."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .data import batches, sliding
from .dynamics import Dynamics
from .forecaster import Forecaster, check_fitted_forecaster
from .selection.score import THRESHOLD, steps_valid
from .support.checks import Columns, as_series, positive_number, whole_number
from .support.progress import progress
from .tables.matching import true_rows

CHUNK = 16
ROOM = 45  # Lyapunov times of truth to leave after the last start, where the series allows


def errors(predicted: Any, truth: Any) -> pd.DataFrame:
    """The MSE and MAE of each column, in the data's units.

    Rows are matched by their time. A truth without times holds exactly the predicted rows, or
    is the array that was given to `predict`, or starts where a rollout starts.
    """
    is_array = not isinstance(truth, pd.Series | pd.DataFrame)
    table = as_series(truth, "truth")
    Columns.of(predicted).check(truth, "truth", "the forecast")
    if isinstance(predicted, pd.Series | pd.DataFrame):
        predicted = predicted.to_frame() if isinstance(predicted, pd.Series) else predicted
    elif len(predicted) == len(table):
        predicted = pd.DataFrame(predicted, table.index, table.columns)
    else:
        raise ValueError("predicted has no times, so truth must have exactly as many rows.")
    miss = predicted.to_numpy() - true_rows(predicted, table, is_array)
    scores = {"MSE": (miss**2).mean(axis=0), "MAE": np.abs(miss).mean(axis=0)}
    return pd.DataFrame(scores, index=predicted.columns)


def valid_times(
    model: Forecaster,
    truth: Any,
    lyapunov_exponent: float,
    n_starts: int = 50,
    threshold: float = THRESHOLD,
) -> pd.Series:
    """How long free-running forecasts stay close to the truth, in Lyapunov times.

    A forecast is valid up to the last step before its error first exceeds `threshold`. The
    error is the root mean square over the columns, each in training standard deviations.

    Parameters
    ----------
    truth
        Rows that neither training nor tuning saw. Starts are spread evenly over them.
    lyapunov_exponent : float
        Per unit of time, if the training rows or the truth have a numeric time index, and
        otherwise per row.

    Returns
    -------
    pandas.Series
        One valid time per start. ``attrs["lower_bound"]`` marks the forecasts that were still
        valid when the truth ran out; a warning counts them.
    """
    check_fitted_forecaster(model)
    threshold = positive_number("threshold", threshold)
    n_starts = whole_number("n_starts", n_starts)
    window = model.window_
    series, z = model.z_scores(truth, "truth", window + 1)
    step = model.clock_.unit(truth, series.index)
    per_step = positive_number("lyapunov_exponent", lyapunov_exponent) * step
    n_steps = len(z) - window  # the truth that follows the first start
    last = min(max(n_steps - ROOM / per_step, n_steps / 5, n_starts - 1), n_steps - 1)
    starts = np.unique(np.linspace(0, last, min(n_starts, n_steps)).astype(int))

    lasted = _steps_lasted(model.dynamics_, z, starts + window, threshold)
    times = pd.Series(lasted * per_step, series.index[starts + window - 1], name="valid time")
    unfinished = starts + lasted == n_steps
    times.attrs["lower_bound"] = unfinished.tolist()
    if unfinished.any():
        warnings.warn(
            f"{unfinished.sum()} of {len(starts)} forecasts were still valid when the truth ran "
            "out, so their valid times are lower bounds. Give a longer truth.",
            stacklevel=2,
        )
    return times


def _steps_lasted(
    dynamics: Any, z: np.ndarray, origins: np.ndarray, threshold: float
) -> np.ndarray:
    """For how many steps a free run from the rows before each origin stays valid."""
    if not hasattr(dynamics, "starts"):  # a seasonal run reads all its history, and cannot resume
        paths = dynamics.run([z[:origin] for origin in origins], len(z) - origins[0])
        misses = [path[: len(z) - at] - z[at:] for path, at in zip(paths, origins, strict=True)]
        return np.concatenate([steps_valid(miss[None] ** 2, threshold) for miss in misses])

    lasted, running = np.zeros(len(origins), dtype=int), np.arange(len(origins))
    windows = dynamics.starts(z[: origins[-1]])[origins - dynamics.window]
    futures = sliding(np.pad(z, [(0, CHUNK), (0, 0)], constant_values=np.nan), CHUNK)
    while len(running):  # a few steps at a time, dropping the forecasts that have failed
        path = dynamics.run(windows, CHUNK)
        miss = path - futures[origins[running] + lasted[running]]
        gained = steps_valid(miss**2, threshold)
        lasted[running] += gained
        running = running[gained == CHUNK]
        windows = np.concatenate([windows, path], axis=1)[gained == CHUNK, -dynamics.window :]
    return lasted


def lyapunov_spectrum(model: Forecaster, history: Any, n_steps: int = 20_000) -> np.ndarray:
    """The Lyapunov exponents of the model running freely, largest first.

    They are in the unit of `valid_times`. The Jacobian of each step is found by central
    differences, and a frame of small perturbations is carried along the path and straightened
    by QR at every step.
    """
    check_fitted_forecaster(model)
    n_steps, dynamics = model.checked_steps(n_steps), model.dynamics_
    if not hasattr(dynamics, "step"):
        raise ValueError(
            "A seasonal model has no attractor to take exponents on. Fit a Forecaster() instead."
        )
    series, z = model.z_scores(history, "history", model.window_)
    start = z[None, -dynamics.window :]
    if not np.array_equal(dynamics.run(start, 8), dynamics.run(start, 8), equal_nan=True):
        raise ValueError(
            "This model's steps are random, as with shot noise, which hides their derivatives. "
            "Set shots=None and call fit again."
        )
    path = np.vstack([start[0], dynamics.run(start, n_steps)[0]])
    if np.isnan(path).any():
        raise ValueError("The model diverged, so it has no attractor to take exponents on.")

    size, width = start.size, z.shape[1]
    frame, growth = np.eye(size), np.zeros(size)
    shift = np.eye(size)[width:]  # all but the newest row of a window only move up
    windows = sliding(path, dynamics.window)[:-1]
    for rows in progress(batches(len(windows), 1 + 512 // size), "Exponents"):
        for slopes in _slopes(dynamics, windows[rows]):
            frame, stretch = np.linalg.qr(np.vstack([shift, slopes.T]) @ frame)
            growth += np.log(np.abs(stretch.diagonal()))
    return np.sort(growth)[::-1] / (n_steps * model.clock_.unit(history, series.index))


def _slopes(dynamics: Dynamics, windows: np.ndarray, nudge: float = 1e-4) -> np.ndarray:
    """(windows, values, columns): how the next row changes with each value of its window."""
    size = windows[0].size
    flat, nudges = windows.reshape(len(windows), 1, size), nudge * np.eye(size)
    up = dynamics.step((flat + nudges).reshape(-1, size))
    down = dynamics.step((flat - nudges).reshape(-1, size))
    return ((up - down) / (2 * nudge)).reshape(len(windows), size, -1)
