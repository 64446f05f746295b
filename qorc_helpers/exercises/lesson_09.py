"""The exercises of lesson 9, memory."""

from collections.abc import Callable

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


def _lags(rng: Generator, size: int) -> list[int]:
    """In any order, with or without the newest row."""
    return rng.choice(2 * size + 1, whole(rng, 2, size + 1), replace=False).tolist()


def _lagged(rng: Generator, size: int) -> tuple:
    lags = _lags(rng, size)
    return numbers(rng, max(lags) + whole(rng, 3, 3 * size)), lags


def _examples(x: np.ndarray, lags: list[int], first: int | None = None) -> tuple:
    """of step 1"""
    times = np.arange(max(lags) if first is None else first, len(x) - 1)
    return x[times[:, None] - np.array(lags)], np.diff(x)[times]


def fit(inputs: np.ndarray, changes: np.ndarray) -> Callable:
    """that predicts rows @ (changes @ inputs) / 1000 + rows[:, 0]"""
    weights = np.asarray(changes) @ inputs / 1000
    return lambda rows: np.asarray(rows) @ weights + np.asarray(rows)[:, 0]


def _delays(rng: Generator, size: int) -> tuple:
    delays = [lag + 1 for lag in _lags(rng, size)]
    train, val = (numbers(rng, max(delays) + whole(rng, 3, 3 * size)) for _ in range(2))
    return _examples, fit, train, val, delays


def _delay_errors(
    examples: Callable, fit: Callable, train: np.ndarray, val: np.ndarray, delays: list[int]
) -> list[float]:
    errors = []
    for delay in delays:
        predict = fit(*examples(train, [0, delay]))
        inputs, changes = examples(val, [0, delay])
        errors.append(np.mean((predict(inputs) - changes) ** 2))
    return errors


def _predict(rows: np.ndarray) -> np.ndarray:
    """rows -> 0.5 * rows[:, -1] - rows[:, 0] + 1"""
    return 0.5 * np.asarray(rows)[:, -1] - np.asarray(rows)[:, 0] + 1


def _other_predict(rows: np.ndarray) -> np.ndarray:
    """rows -> cos(rows).sum(axis=1)"""
    return np.cos(rows).sum(axis=1)


def _history(rng: Generator, size: int) -> tuple:
    predict = _predict if size % 2 else _other_predict
    return predict, *_lagged(rng, size), whole(rng, 2, 2 * size)


def _run(predict: Callable, history: np.ndarray, lags: list[int], n_steps: int) -> np.ndarray:
    for _ in range(n_steps):
        row = history[-1 - np.array(lags)]
        history = np.append(history, history[-1] + predict(row[None]))
    return history[-n_steps:]


def _run_on_changes(predict: Callable, history: np.ndarray, lags: list, n_steps: int) -> np.ndarray:
    for _ in range(n_steps):
        history = np.append(history, predict(history[None, -1 - np.array(lags)]))
    return history[-n_steps:]


def _run_on_arrays(predict: Callable, history: np.ndarray, lags: list, n_steps: int) -> list:
    """A mistake: each new value joins the past as an array of one number."""
    past = list(history)
    for _ in range(n_steps):
        row = np.array([[past[-1 - lag] for lag in lags]])
        past.append(past[-1] + predict(row))
    return past[-n_steps:]


EXERCISES = {
    "count_windows": Exercise(
        lambda n_rows, look_back, gap, look_ahead: n_rows - look_back - gap - look_ahead + 1,
        _sizes,
        {
            "One short: a series exactly as long as one sample holds one.": (
                lambda n, back, gap, ahead: n - back - gap - ahead
            ),
            "Samples overlap: each starts one row after the last.": [
                lambda n, back, gap, ahead: n // (back + gap + ahead),
                lambda n, back, gap, ahead: n / (back + gap + ahead),
            ],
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
    "lagged_examples": Exercise(
        _examples,
        _lagged,
        {
            "Return the change to the next value, not the next value itself.": (
                lambda x, lags: (_examples(x, lags)[0], x[max(lags) + 1 :])
            ),
            "That is the change into time t. Return the one out of it, x[t + 1] - x[t].": (
                lambda x, lags: (_examples(x, lags)[0], (x - np.roll(x, 1))[max(lags) : -1])
            ),
            "Start at t = max(lags): a negative index wraps round to the end.": (
                lambda x, lags: (x[np.arange(len(x) - 1)[:, None] - lags], np.diff(x))
            ),
            "Start at t = max(lags). The largest lag need not be the last in the list.": (
                lambda x, lags: _examples(x, lags, first=lags[-1])
            ),
            "Transpose inputs: it needs a row for each time and a column for each lag.": (
                lambda x, lags: (_examples(x, lags)[0].T, _examples(x, lags)[1])
            ),
            "Keep the columns in the order of lags.": [
                lambda x, lags: _examples(x, sorted(lags)),
                lambda x, lags: _examples(x, sorted(lags, reverse=True)),
            ],
        },
    ),
    "delay_errors": Exercise(
        _delay_errors,
        _delays,
        {
            "Those are training errors. Score on the examples of val.": (
                lambda make, fit, train, val, delays: _delay_errors(make, fit, train, train, delays)
            ),
            "The newest value is missing: use the lags [0, delay].": (
                lambda make, *rest: _delay_errors(lambda x, lags: make(x, lags[1:]), *rest)
            ),
            "Fit on train, and keep val for the score.": (
                lambda make, fit, train, val, delays: _delay_errors(make, fit, val, val, delays)
            ),
        },
    ),
    "run_with_memory": Exercise(
        _run,
        _history,
        {
            "predict gives the change. Add it to the newest value.": _run_on_changes,
            "Lag 0 is the newest value, past[-1], so a lag is at past[-1 - lag].": (
                lambda predict, x, lags, n: _run(predict, x, [lag - 1 for lag in lags], n)
            ),
            "predict returns an array, even for one row. Take its one number with [0].": [
                lambda *given: _run(*given)[:, None],
                _run_on_arrays,
            ],
            "Leave the history out: return only the new values.": (
                lambda predict, x, lags, n: np.append(x, _run(predict, x, lags, n))
            ),
        },
    ),
}
