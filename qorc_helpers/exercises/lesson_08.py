"""The exercises of lesson 8, training the circuit."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _weighted_outcomes(rng: Generator, size: int) -> tuple:
    hundredths = 1 + rng.multinomial(99 - size, rng.dirichlet(np.ones(size + 1)))
    return hundredths / 100, numbers(rng, size + 1), whole(rng, 2, 10**size)


def _two_errors(rng: Generator, size: int) -> tuple:
    """Two MSEs. Either may be the larger."""
    before, after = rng.choice(np.arange(1, 100), 2, replace=False).tolist()
    return before / 10 ** whole(rng, 0, 2 * size), after / 10 ** whole(rng, 0, 2 * size)


EXERCISES = {
    "forecast_variance": Exercise(
        lambda p, w, shots: (p @ w**2 - (p @ w) ** 2) / shots,
        _weighted_outcomes,
        {
            "Subtract the square of the mean, (p @ w) ** 2.": lambda p, w, n: p @ w**2 / n,
            "Outcomes are not independent: C also has the entries -p[i] * p[j] / shots.": (
                lambda p, w, n: w**2 @ (p * (1 - p)) / n
            ),
            "That is for one run. Divide by the shots.": lambda p, w, n: p @ w**2 - (p @ w) ** 2,
        },
    ),
    "time_gained": Exercise(
        lambda before, after: np.log(before / after) / 2,
        _two_errors,
        {
            "An MSE is a squared error. Take the square root first.": lambda a, b: np.log(a / b),
            "Use the natural logarithm, np.log.": lambda a, b: np.log10(a / b) / 2,
            "The ratio is upside down: a smaller error gains time.": lambda a, b: np.log(b / a) / 2,
        },
    ),
}
