"""The exercises of lesson 11, your own data."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _series(rng: Generator, size: int) -> tuple:
    k = whole(rng, 1, size + 1)
    return numbers(rng, k + whole(rng, 1, 3 * size)), k


EXERCISES = {
    "persistence_mse": Exercise(
        lambda x, k: ((x[k:] - x[:-k]) ** 2).mean(),
        _series,
        {
            "That looks one row ahead. Shift by k.": lambda x, k: (np.diff(x) ** 2).mean(),
            "np.roll wraps the end round to the start. Use slices.": (
                lambda x, k: ((x - np.roll(x, k)) ** 2).mean()
            ),
        },
    ),
    "skill": Exercise(
        lambda mse, simple_mse: 1 - mse / simple_mse,
        lambda rng, size: (whole(rng, 0, 20 * size) / 10, whole(rng, 1, 20 * size) / 10),
        {
            "That is the share of the error that remains. Take it from 1.": lambda a, b: a / b,
            "The ratio is upside down: divide by the simple model's MSE.": lambda a, b: 1 - b / a,
        },
    ),
}
