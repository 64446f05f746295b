"""What reaches the circuit. This is the one place that decides it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin

from ..data import sliding
from ..support.checks import whole_number
from ..support.estimators import steps_of


@dataclass(frozen=True)
class Inputs:
    """Picks the features' inputs from flat windows, and compresses them if they are too many."""

    window: int  # the rows that the model reads
    lags: tuple[int, ...]  # those that reach the features, 0 being the newest
    matrix: np.ndarray | None = None  # from a flat window to the inputs; None passes it whole

    def of(self, flat: np.ndarray) -> np.ndarray:
        return flat if self.matrix is None else flat.dot(self.matrix)

    def table(self, columns: pd.Index) -> pd.DataFrame:
        """The weight of each value of the window (a row) in each input (a column)."""
        lags = whole_window(self.window)
        index = pd.MultiIndex.from_product([lags, list(columns)], names=["lag", "column"])
        return pd.DataFrame(self.of(np.eye(len(index))), index).rename_axis(columns="input")


def whole_window(window: int) -> tuple[int, ...]:
    """All the lags of a window, oldest first."""
    return tuple(range(window - 1, -1, -1))


def checked_lags(lags: Any, window: int) -> tuple[int, ...]:
    if isinstance(lags, str) or not np.iterable(lags) or not list(lags):
        raise ValueError(
            f"lags must be a list of rows, counted back from the newest, not {lags!r}. "
            "Use lags=[0] for the newest alone, or lags=[0, 1, 2] for the newest three."
        )
    return tuple(whole_number("Each lag in the window", lag, 0, window - 1) for lag in lags)


def make_inputs(features: Any, z: np.ndarray, window: int, lags: tuple[int, ...]) -> Inputs:
    """The given lags of each column or, for a circuit without room, their principal components."""
    n_columns = z.shape[1]
    places = np.arange(window * n_columns).reshape(window, n_columns)
    chosen = places[::-1][list(lags)].ravel()
    n_inputs = room(features, len(chosen))
    if n_inputs == len(chosen) and lags == whole_window(window):
        return Inputs(window, lags)
    weights = np.eye(len(chosen))
    if n_inputs < len(chosen):
        windows = sliding(z[:-1], window)[:, window - 1 - np.array(lags)]
        weights = _principal_axes(windows.reshape(len(windows), -1), n_inputs)
    matrix = np.zeros((places.size, n_inputs))
    np.add.at(matrix, chosen, weights)
    return Inputs(window, lags, matrix)


def takes_any_inputs(features: Any) -> bool:
    """Whether the features are a circuit that is not tied to certain inputs by its scales."""
    circuit = _circuit(features)
    return circuit is not None and np.ndim(circuit.input_scale) == 0


def _circuit(features: Any) -> Any:
    """The part with modes that the inputs reach, perhaps through a scaler; or None."""
    for step in steps_of(features):
        if not isinstance(step, OneToOneFeatureMixin):
            return step if hasattr(step, "n_modes") and hasattr(step, "input_scale") else None
    return None


def room(features: Any, n_offered: int) -> int:
    """How many of the offered inputs the features can take."""
    circuit = _circuit(features)
    if circuit is None or np.ndim(circuit.input_scale) == 2:
        return n_offered
    n_modes = whole_number("n_modes", circuit.n_modes)
    # A circuit with data on every mode is blind to a common shift, so one mode is kept spare.
    # Not so with three modes, which a chaotic state needs, or with a scale for each of them.
    spare = n_modes > 3 and np.ndim(circuit.input_scale) == 0
    return n_offered if n_offered + spare <= n_modes else max(n_modes - 1, 1)


def _principal_axes(values: np.ndarray, n_axes: int) -> np.ndarray:
    """The directions of most variance, scaled so that the strongest gives z-scores."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(values.T)))
    axes = axes[:, ::-1][:, :n_axes] / np.sqrt(variances[-1])
    return axes * np.sign(np.sqrt(np.arange(1, len(axes) + 1)) @ axes)  # eigh's signs are arbitrary
