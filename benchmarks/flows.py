"""Chaotic flows other than Lorenz, for trying `tune` on data it has not met."""

import numpy as np
from scipy.integrate import solve_ivp

# name -> (rates of change, starting state, time step)
FLOWS = {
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


def simulate(name, n_rows):
    """Return rows of the flow and its largest Lyapunov exponent per row.

    A twin that starts 1e-7 away is pulled back to that distance after every row.
    """
    rates, start, step = FLOWS[name]

    def both(_, state):
        return (*rates(*state[:3]), *rates(*state[3:]))

    state, away, rows, growth = np.array(start, dtype=float), np.ones(3), [], []
    for _ in range(500 + n_rows):
        pair = np.concatenate([state, state + 1e-7 * away / np.linalg.norm(away)])
        solution = solve_ivp(
            both,
            (0, step),
            pair,
            "DOP853",
            first_step=step / 4,
            max_step=step / 4,
            rtol=1e-13,
            atol=1e-13,
        )
        state, away = solution.y[:3, -1], solution.y[3:, -1] - solution.y[:3, -1]
        rows.append(state)
        growth.append(np.log(np.linalg.norm(away) / 1e-7))
    return np.array(rows[500:]), np.mean(growth[500:])
