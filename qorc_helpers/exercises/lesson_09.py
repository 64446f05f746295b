"""The exercises of lesson 9, memory."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _sizes(rng: Generator, size: int) -> tuple:
    look_back, gap, look_ahead = whole(rng, 1, 3 * size), whole(rng, 0, size), whole(rng, 1, 4)
    return look_back + gap + look_ahead + whole(rng, 0, 4 * size**2), look_back, gap, look_ahead


def _series(rng: Generator, size: int) -> tuple:
    window = whole(rng, 1, size + 1)
    return numbers(rng, window + whole(rng, 0, 2 * size)), window


def _delay_rows(x: np.ndarray, window: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(x, window)


EXERCISES = {
    "count_windows": Exercise(
        lambda n_rows, look_back, gap, look_ahead: n_rows - look_back - gap - look_ahead + 1,
        _sizes,
        {
            "One short: a series exactly as long as one sample holds one.": (
                lambda n, back, gap, ahead: n - back - gap - ahead
            ),
            "The gap takes up rows too.": lambda n, back, gap, ahead: n - back - ahead + 1,
        },
    ),
    "delay_rows": Exercise(
        _delay_rows,
        _series,
        {
            "The last window is missing: there are len(x) - window + 1.": [
                lambda x, w: _delay_rows(x, w)[:-1],
                lambda x, w: list(_delay_rows(x, w)[:-1]),
            ],
            "Put the oldest value first.": lambda x, w: _delay_rows(x, w)[:, ::-1],
            "Windows overlap: move on by one value each time.": lambda x, w: x.reshape(-1, w),
        },
    ),
}
