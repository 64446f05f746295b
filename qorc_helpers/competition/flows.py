"""Chaotic flows other than Lorenz, and their largest Lyapunov exponents."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import solve_ivp

SETTLING = 500  # rows thrown away while a path finds the attractor
NUDGE = 1e-7

# name -> (rates of change, starting state, time step)
FLOWS: dict[str, tuple[Callable, tuple, float]] = {
    "Rössler": (lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)), (-9, 0, 0), 0.15),
    "Chen": (
        lambda x, y, z: (35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z),
        (-10, 0, 37),
        0.02,
    ),
    "Halvorsen": (
        lambda x, y, z: tuple(
            -1.27 * a - 4 * b - 4 * c - b * b for a, b, c in ((x, y, z), (y, z, x), (z, x, y))
        ),
        (-5, 0, 0),
        0.04,
    ),
    "Rucklidge": (lambda x, y, z: (-2 * x + 6.7 * y - y * z, x, y * y - z), (1, 0, 4.5), 0.12),
    "Sprott B": (lambda x, y, z: (y * z, x - y, 1 - x * y), (0.05, 0.05, 0.05), 0.15),
    "Thomas": (
        lambda x, y, z: (np.sin(y) - 0.18 * x, np.sin(z) - 0.18 * y, np.sin(x) - 0.18 * z),
        (0.1, 0, 0),
        0.4,
    ),
}


def follow(
    rates: Callable, starts: np.ndarray, step: float, n_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Follow a flow from each of the `starts`, which has the shape (paths, 3).

    Returns the rows, as (paths, n_rows, 3), and each path's largest Lyapunov exponent per row:
    a twin that starts `NUDGE` away is pulled back to that distance after every row.
    """

    def all_rates(_: float, flat: np.ndarray) -> np.ndarray:
        if np.abs(flat).max() > 1e4:
            raise OverflowError("The flow runs off to infinity.")
        return np.array(rates(*flat.reshape(-1, 3).T)).T.ravel()

    accuracy = {"first_step": step / 4, "max_step": step / 4, "rtol": 1e-13, "atol": 1e-13}
    states, away = starts, np.ones_like(starts)
    rows, growth = [], []
    for _ in range(SETTLING + n_rows):
        twins = states + NUDGE * away / lengths(away)
        solution = solve_ivp(all_rates, (0, step), np.ravel([states, twins]), "DOP853", **accuracy)
        states, twins = solution.y[:, -1].reshape(2, -1, 3)
        away = twins - states
        rows.append(states)
        growth.append(np.log(lengths(away)[:, 0] / NUDGE))
    return np.stack(rows[SETTLING:], axis=1), np.mean(growth[SETTLING:], axis=0)


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))[:, None]


def simulate(name: str, n_rows: int) -> tuple[np.ndarray, float]:
    """Return rows of one of the `FLOWS` and its largest Lyapunov exponent per row."""
    rates, start, step = FLOWS[name]
    paths, exponents = follow(rates, np.array([start], dtype=float), step, n_rows)
    return paths[0], exponents[0]
