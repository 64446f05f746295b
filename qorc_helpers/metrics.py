"""How good is a forecast: errors, valid times, Lyapunov exponents."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .data import sliding
from .forecaster import Forecaster
from .support.checks import as_series, check_columns, column_names, whole_number
from .support.progress import progress

ROOM = 45  # Lyapunov times of truth to leave after the last start, where the series allows


def errors(predicted: pd.DataFrame, truth: Any) -> pd.DataFrame:
    """The MSE and MAE of each column, in the data's units. Rows are matched by their time."""
    check_columns(truth, predicted.shape[1], column_names(predicted), "truth")
    truth = as_series(truth, "truth")
    near = {}
    if truth.index.dtype.kind == "f" and len(truth) > 1:  # times computed in floats differ a bit
        near = {"method": "nearest", "tolerance": (truth.index[1] - truth.index[0]) / 100}
    rows = truth.index.get_indexer(predicted.index, **near)
    if (rows < 0).any():
        raise ValueError(
            f"truth has no row at {predicted.index[rows.argmin()]}. Pass a truth that covers "
            "all the predicted times."
        )
    miss = predicted.to_numpy() - truth.to_numpy()[rows]
    scores = {"MSE": (miss**2).mean(axis=0), "MAE": np.abs(miss).mean(axis=0)}
    return pd.DataFrame(scores, index=predicted.columns)


def valid_times(
    model: Forecaster,
    truth: Any,
    lyapunov_exponent: float,
    n_starts: int = 50,
    threshold: float = 0.4,
) -> pd.Series:
    """How long free-running forecasts stay close to the truth, in Lyapunov times.

    A forecast is valid up to the last step before its error first exceeds `threshold`. The
    error is the root mean square over the columns, each in training standard deviations.

    Parameters
    ----------
    truth
        Rows that neither training nor tuning saw. Starts are spread evenly over them.
    lyapunov_exponent : float
        Per unit of a numeric time index, and otherwise per row.

    Returns
    -------
    pandas.Series
        One valid time per start. ``attrs["lower_bound"]`` marks the forecasts that were still
        valid when the truth ran out; a warning counts them.
    """
    if not (0 < lyapunov_exponent < np.inf and 0 < threshold < np.inf):
        raise ValueError("lyapunov_exponent and threshold must be positive numbers.")
    window, step = model._fitted_window(), model.step_ or 1
    series, z = model._z_scores(truth, "truth", window + 1)
    per_step = lyapunov_exponent * step
    n_steps = len(z) - window  # the truth that follows the first start
    last = min(max(n_steps - ROOM / per_step, n_steps / 5, n_starts - 1), n_steps - 1)
    starts = np.unique(np.linspace(0, last, whole_number("n_starts", n_starts)).astype(int))

    steps_valid = np.zeros(len(starts), dtype=int)
    running, windows = np.arange(len(starts)), sliding(z, window)[starts]
    padded = np.pad(z[window:], [(0, 16), (0, 0)], constant_values=np.nan)
    while len(running):  # 16 steps at a time, dropping the forecasts that have failed
        path = model._run(windows, 16)
        miss = path - sliding(padded, 16)[starts[running] + steps_valid[running]]
        valid = np.cumprod((miss**2).mean(axis=2) <= threshold**2, axis=1, dtype=bool)
        steps_valid[running] += valid.sum(axis=1)
        running = running[valid[:, -1]]
        windows = np.concatenate([windows, path], axis=1)[valid[:, -1], -window:]

    times = pd.Series(steps_valid * per_step, series.index[starts + window - 1], name="valid time")
    unfinished = starts + steps_valid == n_steps
    times.attrs["lower_bound"] = unfinished.tolist()
    if unfinished.any():
        warnings.warn(
            f"{unfinished.sum()} of {len(starts)} forecasts were still valid when the truth ran "
            "out, so their valid times are lower bounds. Give a longer truth.",
            stacklevel=2,
        )
    return times


def lyapunov_spectrum(model: Forecaster, history: Any, n_steps: int = 20_000) -> np.ndarray:
    """The Lyapunov exponents of the model running freely, largest first.

    They are per unit of the training index if that is numeric, and otherwise per row. The
    Jacobian of each step is found by central differences, and a frame of small perturbations
    is carried along the path and straightened by QR at every step.
    """
    if getattr(model.features, "shots", None):
        raise ValueError("Shot noise hides the model's derivatives. Use shots=None.")
    z = model._z_scores(history, "history", model._fitted_window())[1][-model.window_ :]
    path = np.vstack([z, model._run(z[None], whole_number("n_steps", n_steps))[0]])
    if np.isnan(path).any():
        raise ValueError("The model diverged, so it has no attractor to take exponents on.")
    size, width, nudge = z.size, z.shape[1], 1e-4
    frame, shift, growth = np.eye(size), np.eye(size)[width:], np.zeros(size)
    windows = sliding(path, len(z))[:-1]
    for batch in progress(np.array_split(windows, -(-len(windows) * size // 512)), "Exponents"):
        flat = batch.reshape(len(batch), 1, size)
        up, down = (
            model._step((flat + h * np.eye(size)).reshape(-1, size)) for h in (nudge, -nudge)
        )
        for slopes in ((up - down) / (2 * nudge)).reshape(-1, size, width):
            frame, stretch = np.linalg.qr(np.vstack([shift, slopes.T]) @ frame)
            growth += np.log(np.abs(stretch.diagonal()))
    return np.sort(growth)[::-1] / (n_steps * (model.step_ or 1))
