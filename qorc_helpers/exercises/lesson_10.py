"""The exercises of lesson 10, a published benchmark."""

from typing import Literal, Self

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


def _series(rng: Generator, size: int) -> tuple:
    look_back, k = whole(rng, 1, size + 1), whole(rng, 1, size + 1)
    return numbers(rng, look_back + k + whole(rng, 2, 2 * size), whole(rng, 1, size)), look_back, k


def _samples(series: np.ndarray, look_back: int, k: int, order: Literal["C", "F"] = "C") -> tuple:
    starts = range(len(series) - look_back - k)
    inputs = [series[i : i + look_back].ravel(order) for i in starts]
    return np.array(inputs), series[look_back + k - 1 : -1]


def _unflattened(series: np.ndarray, look_back: int, k: int) -> tuple:
    inputs, targets = _samples(series, look_back, k)
    return inputs.reshape(len(inputs), look_back, -1), targets


def _rows(rng: Generator, size: int) -> tuple:
    n_rows = whole(rng, 4, 6 * size + 3)
    return (numbers(rng, n_rows) if size % 2 else numbers(rng, n_rows, size),)


def _cut(samples: np.ndarray, first_val: int, first_test: int) -> tuple:
    return tuple(np.split(samples, [first_val, first_test]))


class Line:
    """A model with a given slope, which learns only its intercept."""

    def __init__(self, slope: float) -> None:
        self.slope = slope

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.intercept_ = np.mean(y - self.slope * X, axis=0)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if not hasattr(self, "intercept_"):
            raise ValueError("this model is not fitted yet. Call its fit(X, y) first.")
        return self.slope * X + self.intercept_


def _contest(rng: Generator, size: int) -> tuple:
    models = [Line(slope) for slope in numbers(rng, size + 2) / 10]
    n_columns = whole(rng, 1, size)
    shapes = [(whole(rng, 2, size + 2), n_columns) for _ in range(3)]
    inputs, targets = (tuple(numbers(rng, *shape) for shape in shapes) for _ in range(2))
    return models, inputs, targets


def _errors(models: list, inputs: tuple, targets: tuple, part: int) -> np.ndarray:
    """Each model's MSE on one part, after fitting it on the first."""
    predicted = [model.fit(inputs[0], targets[0]).predict(inputs[part]) for model in models]
    return np.mean((np.array(predicted) - targets[part]) ** 2, axis=(1, 2))


def _choose_and_test(models: list, inputs: tuple, targets: tuple) -> float:
    winner = _errors(models, inputs, targets, 1).argmin()
    return _errors(models, inputs, targets, 2)[winner]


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
            "That is the winner's position. Look up its test error.": lambda v, t: v.argmin(),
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
    "benchmark_samples": Exercise(
        lambda series, look_back, k: _samples(series, look_back, k),
        _series,
        {
            "One sample too many: the protocol leaves out the last that would fit.": (
                lambda series, back, k: _samples(np.vstack([series, series[:1]]), back, k)
            ),
            "The target is one row late: the last input row is i + look_back - 1.": (
                lambda series, back, k: (_samples(series, back, k)[0], series[back + k :])
            ),
            "Flatten each sample's input into one row, for example with ravel().": _unflattened,
            "Lay the rows end to end, not the columns.": lambda s, b, k: _samples(s, b, k, "F"),
        },
    ),
    "benchmark_parts": Exercise(
        lambda samples: _cut(samples, int(0.6 * len(samples)), int(0.8 * len(samples))),
        _rows,
        {
            "Round the cuts down, with int.": (
                lambda s: _cut(s, round(0.6 * len(s)), round(0.8 * len(s)))
            ),
            "The second cut is at int(0.8 * n). Adding two rounded lengths can miss it.": (
                lambda s: _cut(s, int(0.6 * len(s)), int(0.6 * len(s)) + int(0.2 * len(s)))
            ),
        },
    ),
    "choose_and_test": Exercise(
        _choose_and_test,
        _contest,
        {
            "You chose on the test part. Choose on validation.": (
                lambda models, X, y: _errors(models, X, y, 2).min()
            ),
            "You chose on the training part. Choose on validation.": (
                lambda models, X, y: _errors(models, X, y, 2)[_errors(models, X, y, 0).argmin()]
            ),
            "That is the winner's validation MSE. Return its test MSE.": (
                lambda models, X, y: _errors(models, X, y, 1).min()
            ),
            "That is the last model's test MSE. Keep the winner.": (
                lambda models, X, y: _errors(models, X, y, 2)[-1]
            ),
        },
    ),
}
