"""The exercises of lesson 11, your own data."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _series(rng: Generator, size: int) -> tuple:
    k = whole(rng, 1, size + 1)
    return numbers(rng, k + whole(rng, 1, 3 * size)), k


def _wild(rng: Generator, size: int) -> tuple:
    """Forecasts within and beyond the training range, and a row that diverged."""
    n_columns = whole(rng, 2, size + 1)
    predicted = numbers(rng, whole(rng, 2, 2 * size), n_columns)
    predicted[whole(rng, 0, len(predicted) - 1)] = np.nan
    return predicted, numbers(rng, size + 2, n_columns)


def _net(predicted: np.ndarray, train: np.ndarray) -> np.ndarray:
    clipped = predicted.clip(train.min(axis=0), train.max(axis=0))
    return np.where(np.isnan(predicted), train.mean(axis=0), clipped)


def _forecast(rng: Generator, size: int) -> tuple:
    n_rows, n_columns = whole(rng, 2, 2 * size), whole(rng, 1, size + 1)
    lengths = n_rows, n_rows + whole(rng, 1, size), whole(rng, 2, 3 * size)
    return tuple(numbers(rng, length, n_columns) for length in lengths)


def _row_errors(predicted: np.ndarray, truth: np.ndarray, std: np.ndarray) -> np.ndarray:
    return np.mean(((predicted - truth[-len(predicted) :]) / std) ** 2, axis=1)


def _two_models(rng: Generator, size: int) -> tuple:
    return tuple(rng.choice(np.arange(1, 100), (2, whole(rng, 2, 3 * size)), replace=False) / 10)


def _mean_and_error(gains: np.ndarray, ddof: int = 0) -> tuple:
    return gains.mean(), gains.std(ddof=ddof) / np.sqrt(len(gains))


def _gains(errors: np.ndarray, simple_errors: np.ndarray) -> np.ndarray:
    return (simple_errors - errors) / simple_errors.mean()


EXERCISES = {
    "persistence_mse": Exercise(
        lambda x, k: ((x[k:] - x[:-k]) ** 2).mean(),
        _series,
        {
            "That looks one row ahead. Shift by k.": lambda x, k: (np.diff(x) ** 2).mean(),
            "np.diff(x, k) takes differences k times over. Subtract slices, k rows apart.": (
                lambda x, k: (np.diff(x, k) ** 2).mean()
            ),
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
    "safety_net": Exercise(
        _net,
        _wild,
        {
            "Clipping leaves a NaN as it is. Find those with np.isnan.": (
                lambda p, train: p.clip(train.min(axis=0), train.max(axis=0))
            ),
            "Each column has its own minimum, maximum and mean: use axis=0.": [
                lambda p, t: np.where(np.isnan(p), t.mean(), p.clip(t.min(), t.max())),
                lambda p, t: np.where(np.isnan(p), t.mean(axis=0), p.clip(t.min(), t.max())),
                lambda p, t: _net(np.nan_to_num(p, nan=t.mean()), t),
            ],
            "A NaN should become its column's training mean, not 0.": (
                lambda p, train: _net(np.nan_to_num(p), train)
            ),
            "Now clip the rest to the training range.": (
                lambda p, train: np.where(np.isnan(p), train.mean(axis=0), p)
            ),
        },
    ),
    "row_errors": Exercise(
        lambda predicted, truth, train: _row_errors(predicted, truth, train.std(axis=0)),
        _forecast,
        {
            "They end together: compare with the last rows of truth.": (
                lambda p, truth, train: _row_errors(p, truth[: len(p)], train.std(axis=0))
            ),
            "Divide by the standard deviation before squaring.": (
                lambda p, truth, train: _row_errors(p, truth, np.sqrt(train.std(axis=0)))
            ),
            "Take the standard deviations from train, not from truth.": (
                lambda p, truth, train: _row_errors(p, truth, truth.std(axis=0))
            ),
            "Each column has its own standard deviation: use axis=0.": (
                lambda p, truth, train: _row_errors(p, truth, train.std())
            ),
        },
        also_right=[lambda p, truth, train: _row_errors(p, truth, train.std(axis=0, ddof=1))],
    ),
    "skill_with_error": Exercise(
        lambda errors, simple_errors: _mean_and_error(_gains(errors, simple_errors)),
        _two_models,
        {
            "The sign is wrong: a gain is the simple model's error minus the other's.": (
                lambda a, b: _mean_and_error(-_gains(a, b))
            ),
            "Divide by the simple model's MSE, not by its error on each row.": (
                lambda a, b: _mean_and_error(1 - a / b)
            ),
            "The errors are squared already: the MSE is their mean.": (
                lambda a, b: _mean_and_error((b - a) / (b**2).mean())
            ),
            "That is the scatter of one row. Divide it by the square root of their number.": (
                lambda a, b: (_gains(a, b).mean(), _gains(a, b).std())
            ),
        },
        also_right=[lambda a, b: _mean_and_error(_gains(a, b), ddof=1)],
    ),
}
