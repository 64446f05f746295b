"""The exercises of lesson 10, a published benchmark."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _candidates(rng: Generator, size: int) -> tuple:
    """Validation and test errors, without ties."""
    shape = 2, whole(rng, 3, size + 3)
    return tuple(rng.choice(np.arange(1, 100), shape, replace=False) / 100)


def _forecast(rng: Generator, size: int) -> tuple:
    n_rows, n_columns = whole(rng, 2, size + 1), whole(rng, 2, size + 1)
    series = numbers(rng, n_rows + whole(rng, 1, 3 * size), n_columns)
    return numbers(rng, n_rows, n_columns), series[-n_rows:].copy(), series


EXERCISES = {
    "honest_score": Exercise(
        lambda val_errors, test_errors: test_errors[val_errors.argmin()],
        _candidates,
        {
            "You chose on the test errors. Choose on validation.": [
                lambda val, test: test.min(),
                lambda val, test: test.max(),
            ],
            "That is the winner's validation error. Report its test error.": lambda v, t: v.min(),
        },
    ),
    "range_mse": Exercise(
        lambda predicted, truth, series: (((predicted - truth) / np.ptp(series, 0)) ** 2).mean(),
        _forecast,
        {
            "Take the range of the whole series, not of the test rows.": (
                lambda a, b, s: (((a - b) / np.ptp(b, axis=0)) ** 2).mean()
            ),
            "Each column has its own range: use axis=0.": (
                lambda a, b, s: (((a - b) / np.ptp(s)) ** 2).mean()
            ),
            "Divide by the range before squaring.": (
                lambda a, b, s: ((a - b) ** 2 / np.ptp(s, axis=0)).mean()
            ),
        },
    ),
}
