"""The extended Kalman filter: the best guess of the state, from noisy rows and a model."""

from collections.abc import Callable

import numpy as np

NUDGE = 1e-5


def with_slopes(step: Callable, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that follow flat windows, and their slopes: (windows, columns, values)."""
    n_windows, size = flat.shape
    nudged = flat[:, None] + NUDGE * np.eye(size + 1, size)  # the last is left as it is
    rows = step(nudged.reshape(-1, size)).reshape(n_windows, size + 1, -1)
    return rows[:, -1], (rows[:, :-1] - rows[:, -1:]).mT / NUDGE


def filtered(
    step: Callable, histories: np.ndarray, window: int, noise: np.ndarray, slack: float
) -> np.ndarray:
    """Each window of each history, as best known from the rows up to its end.

    `noise` is the standard deviation of each column's measurement, and `slack` that of the
    model's error in one step. The result is (histories, windows, rows, columns).
    """
    n_histories, n_rows, width = histories.shape
    size = window * width
    measured = np.diag(np.tile(noise**2, window))  # the doubt about a window as it was measured
    jacobian = np.tile(np.eye(size, k=width), (n_histories, 1, 1))  # older rows only move up
    state, doubt = histories[:, :window].reshape(n_histories, size), measured
    states = [state]
    for t in range(window, n_rows):
        # Predict: the model carries the state forward, and stretches the doubt about it.
        expected, jacobian[:, -width:] = with_slopes(step, state)
        state = np.hstack([state[:, width:], expected])
        doubt = jacobian @ doubt @ jacobian.mT
        doubt[:, -width:, -width:] += slack**2 * np.eye(width)

        # Correct: move towards the new row, as far as it is the more trustworthy of the two.
        surprise = histories[:, t] - expected
        spread = doubt[:, -width:, -width:] + np.diag(noise**2)
        gain = np.linalg.solve(spread, doubt[:, -width:]).mT
        state += np.matvec(gain, surprise)
        doubt -= gain @ doubt[:, -width:]
        doubt = (doubt + doubt.mT) / 2

        # A filter that is too sure of a wrong state never finds back, so start it afresh.
        far = (surprise**2 / spread.diagonal(axis1=1, axis2=2)).mean(axis=1) > 5**2
        state[far] = histories[far, t - window + 1 : t + 1].reshape(-1, size)
        doubt[far] = measured
        states.append(state)
    return np.stack(states, axis=1).reshape(n_histories, -1, window, width)
