"""The exercises of lesson 15, counts from a chip."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, unitary, whole


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _bill(rng: Generator, size: int) -> tuple:
    n_rows, n_steps = whole(rng, 1, 10 * size**2), whole(rng, 1, 9 * size)
    return n_rows, whole(rng, 1, 4 * size), n_steps, whole(rng, 1, 99) / 10


def _measured_matrix(rng: Generator, size: int) -> tuple:
    real, imaginary = numbers(rng, 2, size + 1, size + 1)
    return (unitary(rng, size + 1) + (real + 1j * imaginary) / 200,)


def _polar(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def _two_days(rng: Generator, size: int) -> tuple:
    return tuple(rng.integers(1, 10 * size, (2, size + 1, size + 2)))


def _counts_and_shift(rng: Generator, size: int) -> tuple:
    counts, _ = _two_days(rng, size)
    return counts, numbers(rng, size + 2) / (10 * size + 20)


def _variances(counts: np.ndarray) -> np.ndarray:
    shares = _shares(counts)
    return shares * (1 - shares) / counts.sum(axis=1, keepdims=True)


def _variance(counts: np.ndarray) -> float:
    return np.sum(_variances(counts))


def _ratios(then: np.ndarray, now: np.ndarray) -> np.ndarray:
    return (_shares(now) - _shares(then)) ** 2 / (_variances(then) + _variances(now))


def _squared_change(then: np.ndarray, now: np.ndarray) -> float:
    return np.sum((_shares(now) - _shares(then)) ** 2)


EXERCISES = {
    "jobs_waiting": Exercise(
        lambda n_rows, batch_size, n_steps, wait: (np.ceil(n_rows / batch_size) + n_steps) * wait,
        _bill,
        {
            "A last batch that is not full is a job too: round up.": [
                lambda n, size, steps, wait: (n // size + steps) * wait,
                lambda n, size, steps, wait: (n / size + steps) * wait,
            ],
            "Each step of a free run needs the one before, so it is a job of its own.": [
                lambda n, size, steps, wait: np.ceil((n + steps) / size) * wait,
                lambda n, size, steps, wait: (np.ceil(n / size) + np.ceil(steps / size)) * wait,
            ],
            "Rows that fill their last batch exactly need no further job.": (
                lambda n, size, steps, wait: (n // size + 1 + steps) * wait
            ),
        },
    ),
    "nearest_unitary": Exercise(
        _polar,
        _measured_matrix,
        {
            "That is the matrix itself. Leave the singular values out.": lambda m: m,
            "NumPy's third factor is already the conjugate transpose: use it as it is.": [
                lambda m: np.linalg.svd(m).U @ np.linalg.svd(m).Vh.conj().T,
                lambda m: np.linalg.svd(m).U @ np.linalg.svd(m).Vh.T,
            ],
            "Multiply the matrices with @, not *.": (
                lambda m: np.linalg.svd(m).U * np.linalg.svd(m).Vh
            ),
            "QR gives a unitary, but not the nearest. Use the SVD.": lambda m: np.linalg.qr(m).Q,
        },
    ),
    "drift_alarm": Exercise(
        lambda then, now: _squared_change(then, now) / (_variance(then) + _variance(now)),
        _two_days,
        {
            "Both days have shot noise: add their two variances.": [
                lambda a, b: _squared_change(a, b) / _variance(a),
                lambda a, b: _squared_change(a, b) / _variance(b),
            ],
            "The days' totals differ, so each has a variance of its own.": [
                lambda a, b: _squared_change(a, b) / (2 * _variance(a)),
                lambda a, b: _squared_change(a, b) / (2 * _variance(b)),
            ],
            "Add up the changes, add up the variances, and only then divide.": [
                lambda a, b: _ratios(a, b).mean(),
                lambda a, b: _ratios(a, b).sum(),
            ],
            "Divide by what shot noise alone would give.": _squared_change,
        },
    ),
    "mean_shift": Exercise(
        lambda then, now: (_shares(now) - _shares(then)).mean(axis=0),
        _two_days,
        {
            "The sign is wrong: take then from now.": (
                lambda a, b: (_shares(a) - _shares(b)).mean(axis=0)
            ),
            "Turn the counts into shares first.": lambda a, b: (b - a).mean(axis=0),
            "Divide each row by its own total, not by the whole table's.": [
                lambda a, b: (b / b.sum() - a / a.sum()).sum(axis=0),
                lambda a, b: (b / b.sum() - a / a.sum()).mean(axis=0),
            ],
            "Average over the rows; do not add them up.": (
                lambda a, b: (_shares(b) - _shares(a)).sum(axis=0)
            ),
        },
    ),
    "undo_shift": Exercise(
        lambda counts, shift: np.maximum(_shares(counts) - shift, 0),
        _counts_and_shift,
        {
            "A share cannot be negative. Raise those to 0.": lambda c, s: _shares(c) - s,
            "Take the shift away; do not add it.": lambda c, s: np.maximum(_shares(c) + s, 0),
            "Divide each row by its own total, not by the whole table's.": (
                lambda c, s: np.maximum(c / c.sum() - s, 0)
            ),
            "The shift is in shares, so turn the counts into shares first.": (
                lambda c, s: np.maximum(c - s, 0)
            ),
        },
    ),
}
