"""How much of its window a reservoir is given, where `lags` does not say.

A circuit spreads its features over all its inputs, so each needless one costs precision, and
needless rows let the readout blow up a free run. A few ways to use the window are fitted, and
validation picks one.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from ..data import last_fifth
from ..dynamics import MIN_PAIRS, Dynamics, measured_parts
from ..support.estimators import steps_of
from .inputs import checked_lags, make_inputs, room, takes_any_inputs, whole_window
from .score import free_run_errors, score, steps_valid


def fit_dynamics(
    features: Any,
    readout: Any,
    z: np.ndarray,
    z_val: np.ndarray | None,
    window: int,
    lags: Any,
    horizon: int,
    predict_change: bool,
) -> Dynamics:
    """Fit a `Forecaster`'s settings to z-scores."""

    def fit(rows: np.ndarray, val: np.ndarray | None, depth: int, lags: tuple) -> Dynamics:
        inputs = make_inputs(features, rows, depth, lags)
        kind = getattr(steps_of(readout)[-1], "dynamics", Dynamics)  # a readout may bring its own
        return kind(features, readout, inputs, horizon, predict_change).fitted(rows, val)

    if lags is not None:
        return fit(z, z_val, window, checked_lags(lags, window))
    if measured_parts(features, readout):  # each way would be measured, and paid for, anew
        return fit(z, z_val, window, whole_window(_rows_that_fit(features, window, z.shape[1])))
    cut = last_fifth(len(z))
    train, val = (z[:cut], z[cut - window - horizon + 1 :]) if z_val is None else (z, z_val)
    tunable = takes_any_inputs(features) and has_fit_parameter(steps_of(readout)[-1], "judge")
    if window == 1 or not tunable or len(train) < window + horizon + MIN_PAIRS:
        return fit(z, z_val, window, whole_window(window))

    whole = fit(train, val, window, whole_window(window))  # first: it meets any limit soonest
    shorter = (fit(train, val, *way) for way in _shorter_ways(features, window, z.shape[1]))
    best = _simplest_good(chain(shorter, [whole]), val, window)
    return best if z_val is not None else fit(z, None, best.window, best.inputs.lags)


def _rows_that_fit(features: Any, window: int, n_columns: int) -> int:
    """How many of the window's rows the circuit takes without compression, or else 1."""
    return max(1, room(features, window * n_columns) // n_columns)


def _shorter_ways(features: Any, window: int, n_columns: int) -> list[tuple[int, tuple]]:
    """(rows read, lags for the circuit), simplest first. A longer window keeps a shorter's ways."""
    most = _rows_that_fit(features, window, n_columns)
    ways = set()
    for depth in range(1, min(most + 1, window, 4) + 1):
        ways.add((depth, max(depth - 1, 1)))
        ways.add((depth, min(depth, most)))
    ways.add((most, most))
    ways.update((2**power, 2**power) for power in range(3, window.bit_length()))
    ways.add((window, 1))
    ways.discard((window, window))
    return [(depth, whole_window(n_lags)) for depth, n_lags in sorted(ways)]


def _simplest_good(models: Iterator[Dynamics], val: np.ndarray, window: int) -> Dynamics:
    """A later model wins only if it scores clearly better, and its free runs last about as long."""

    def rows(model: Dynamics) -> np.ndarray:
        return val[window - model.window :]  # so that all predict the same rows

    best = next(models)
    best_error, best_steps = score(best, rows(best)), _valid_steps(best, rows(best))
    for model in models:
        error = score(model, rows(model))
        if error < 0.9 * best_error:
            steps = _valid_steps(model, rows(model))
            if steps + 1 >= 0.9 * best_steps:
                best, best_error, best_steps = model, error, steps
    return best


def _valid_steps(model: Dynamics, rows: np.ndarray) -> float:
    if model.horizon != 1:
        return 0.0
    return float(steps_valid(free_run_errors(model, rows)).mean())
