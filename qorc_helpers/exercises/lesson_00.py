"""The exercises of lesson 0, the first forecast."""

import numpy as np

from ..data import LORENZ_EXPONENT
from .engine import Exercise, numbers, whole

EXERCISES = {
    "lyapunov_times": Exercise(
        lambda n_steps, dt: n_steps * dt * LORENZ_EXPONENT,
        lambda rng, size: (whole(rng, 2, 50 * size**2), whole(rng, 1, 40 * size) / 100),
        {
            "One Lyapunov time is 1 / 0.9056 units of time, so multiply by 0.9056.": (
                lambda n, dt: n * dt / LORENZ_EXPONENT
            ),
            "Turn steps into time first: multiply by dt.": lambda n, dt: n * LORENZ_EXPONENT,
            "That is the time in the system's units. Multiply by 0.9056.": lambda n, dt: n * dt,
            "37 steps make a Lyapunov time only when dt is 0.03. Use dt.": [
                lambda n, dt: n / 37,
                lambda n, dt: n * 0.03 * LORENZ_EXPONENT,
            ],
        },
        also_right=[lambda n, dt: n * dt / 1.1],  # the Lyapunov time, rounded
        tolerance=1e-3,  # 0.906 will do
    ),
    "worst_miss": Exercise(
        lambda forecast, truth: np.abs(forecast - truth).max(),
        lambda rng, size: tuple(numbers(rng, 2, *[(3,), (size, 3), (2, size)][size % 3 - 1])),
        {
            "A miss can be too high or too low. Take abs() before the maximum.": [
                lambda a, b: (a - b).max(),
                lambda a, b: (b - a).max(),
                lambda a, b: abs((a - b).max()),
                lambda a, b: abs((b - a).max()),
            ],
            "Those are all the misses. Return the largest.": lambda a, b: np.abs(a - b),
            "That is the average miss; we want the largest.": lambda a, b: np.abs(a - b).mean(),
            "The arrays may have rows and columns, which max() cannot take. Use .max().": (
                lambda a, b: max(abs(a - b))
            ),
        },
    ),
}
