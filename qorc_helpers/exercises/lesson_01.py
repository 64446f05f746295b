"""The exercises of lesson 1, the data."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _two_parts(rng: Generator, size: int) -> tuple:
    n_columns = whole(rng, 1, size + 1)
    return numbers(rng, whole(rng, 3, 2 + size), n_columns), numbers(rng, size + 1, n_columns)


EXERCISES = {
    "z_scores": Exercise(
        lambda train, test: (test - train.mean(0)) / train.std(0),
        _two_parts,
        {
            "That is leakage: both the mean and the deviation must come from train alone.": [
                lambda a, b: (b - b.mean(0)) / b.std(0),
                lambda a, b: (b - a.mean(0)) / b.std(0),
                lambda a, b: (b - b.mean(0)) / a.std(0),
                lambda a, b: (b - b.mean(0)) / b.std(0, ddof=1),
                lambda a, b: (b - a.mean(0)) / b.std(0, ddof=1),
                lambda a, b: (b - b.mean()) / b.std(),
                lambda a, b: (b - np.vstack([a, b]).mean(0)) / np.vstack([a, b]).std(0),
            ],
            "Each column needs its own mean and deviation: use axis=0.": [
                lambda a, b: (b - a.mean()) / a.std(),
                lambda a, b: (b - a.mean(0)) / a.std(),
                lambda a, b: (b - a.mean()) / a.std(0),
            ],
            "Divide by the standard deviation, not the variance.": (
                lambda a, b: (b - a.mean(0)) / a.var(0)
            ),
        },
        also_right=[lambda a, b: (b - a.mean(0)) / a.std(0, ddof=1)],  # as pandas does
    ),
    "pairs": Exercise(
        lambda values: (values[:-1], values[1:]),
        lambda rng, size: (numbers(rng, whole(rng, 3, 3 * size), whole(rng, 1, size + 1)),),
        {
            "That predicts the past. Inputs come first, targets one row later.": (
                lambda a: (a[1:], a[:-1])
            ),
            "Each target equals its input. Shift the targets by one row.": lambda a: (a, a),
            "The last row has no row after it, so it is no input.": [
                lambda a: (a, a[1:]),
                lambda a: (a, np.roll(a, -1, axis=0)),
            ],
        },
    ),
}
