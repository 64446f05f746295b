"""Lesson 12: the bias of regression, and an extended Kalman filter."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _positive(rng: Generator, size: int) -> float:
    return whole(rng, 1, 10 * size) / 10


def _shrinking(rng: Generator, size: int) -> tuple:
    return numbers(rng, 1).item(), _positive(rng, size), _positive(rng, size)


def _two_guesses(rng: Generator, size: int) -> tuple:
    guess, reading = numbers(rng, 2).tolist()
    return guess, _positive(rng, size), reading, _positive(rng, size)


def _blend(guess: float, doubt: float, reading: float, noise: float) -> float:
    return guess + doubt / (doubt + noise**2) * (reading - guess)


def _step(rows: np.ndarray) -> np.ndarray:
    """rows -> sin(rows) + 2 * np.roll(rows, 1, axis=1) * rows[:, :1] / 10"""
    return np.sin(rows) + 2 * np.roll(rows, 1, axis=1) * rows[:, :1] / 10


def _state(rng: Generator, size: int) -> np.ndarray:
    return numbers(rng, 2 + size // 3)


def _doubt(rng: Generator, n_values: int) -> np.ndarray:
    root = rng.integers(-2, 3, (n_values, n_values))
    return (root @ root.T + np.eye(n_values)) / 10


def _slopes(step: Callable, state: np.ndarray) -> np.ndarray:
    """of step 1"""
    nudged = state + 1e-6 * np.eye(len(state))
    return (step(nudged) - step(state[None])).T / 1e-6


def _to_carry(rng: Generator, size: int) -> tuple:
    n_values = len(_state(rng, size))
    return _doubt(rng, n_values), numbers(rng, n_values, n_values), _positive(rng, size)


def _carry(doubt: np.ndarray, slopes: np.ndarray, slack: float) -> np.ndarray:
    return slopes @ doubt @ slopes.T + slack**2 * np.eye(len(doubt))


def _to_correct(rng: Generator, size: int) -> tuple:
    state = _state(rng, size)
    return state, _doubt(rng, len(state)), _state(rng, size), _positive(rng, size)


def _gain(doubt: np.ndarray, noise: float) -> np.ndarray:
    return doubt @ np.linalg.inv(doubt + noise**2 * np.eye(len(doubt)))


def _moved(state: np.ndarray, doubt: np.ndarray, row: np.ndarray, gain: np.ndarray) -> tuple:
    return state + gain @ (row - state), doubt - gain @ doubt


def _correct(state: np.ndarray, doubt: np.ndarray, row: np.ndarray, noise: float) -> tuple:
    """of step 3"""
    return _moved(state, doubt, row, _gain(doubt, noise))


def _predict(state: np.ndarray, doubt: np.ndarray) -> tuple:
    """(state, doubt) -> (cos(state[::-1]), 2 * doubt)"""
    return np.cos(state[::-1]), 2 * doubt


def _to_filter(rng: Generator, size: int) -> tuple:
    rows = numbers(rng, whole(rng, 2, 2 * size), len(_state(rng, size)))
    return _predict, _correct, rows, _positive(rng, size)


def _filter(
    predict: Callable, correct: Callable, rows: np.ndarray, noise: float, power: int = 2
) -> np.ndarray:
    states, doubt = [rows[0]], noise**power * np.eye(rows.shape[1])
    for row in rows[1:]:
        state, doubt = correct(*predict(states[-1], doubt), row, noise)
        states.append(state)
    return np.array(states)


SQUARE = "noise is a standard deviation. Square it to get a variance."

EXERCISES = {
    "shrunk_slope": Exercise(
        lambda slope, spread, noise: slope * spread**2 / (spread**2 + noise**2),
        _shrinking,
        {
            "Variances add, not standard deviations: square spread and noise.": (
                lambda slope, spread, noise: slope * spread / (spread + noise)
            ),
            "That is the factor alone. Multiply the true slope by it.": (
                lambda slope, spread, noise: spread**2 / (spread**2 + noise**2)
            ),
            "That is the part of the slope that is lost. Return the part that is left.": (
                lambda slope, spread, noise: slope * noise**2 / (spread**2 + noise**2)
            ),
        },
    ),
    "blend": Exercise(
        _blend,
        _two_guesses,
        {
            SQUARE: lambda guess, doubt, reading, noise: _blend(guess, doubt, reading, noise**0.5),
            "doubt is a variance already. Do not square it.": (
                lambda guess, doubt, reading, noise: _blend(guess, doubt**2, reading, noise)
            ),
            "The weights are swapped: the more doubt, the closer to the reading.": (
                lambda guess, doubt, reading, noise: _blend(reading, doubt, guess, noise)
            ),
        },
    ),
    "step_slopes": Exercise(
        _slopes,
        lambda rng, size: (_step, _state(rng, size)),
        {
            "Transpose it: a row for each output, and a column for each nudged value.": (
                lambda step, state: _slopes(step, state).T
            ),
            "Divide the differences by the nudge.": lambda step, state: 1e-6 * _slopes(step, state),
        },
        tolerance=1e-3,
    ),
    "carry_doubt": Exercise(
        _carry,
        _to_carry,
        {
            "The transpose goes on the right: slopes @ doubt @ slopes.T.": (
                lambda doubt, slopes, slack: _carry(doubt, slopes.T, slack)
            ),
            "Add the slack to the diagonal only, with np.eye.": (
                lambda doubt, slopes, slack: _carry(doubt, slopes, 0) + slack**2
            ),
            "slack is a standard deviation. Square it to get a variance.": (
                lambda doubt, slopes, slack: _carry(doubt, slopes, slack**0.5)
            ),
            "* multiplies entry by entry. Multiply matrices with @.": (
                lambda doubt, slopes, slack: (
                    slopes * doubt * slopes.T + _carry(doubt, 0 * slopes, slack)
                )
            ),
            "The slack is missing.": lambda doubt, slopes, slack: _carry(doubt, slopes, 0),
        },
    ),
    "correct_state": Exercise(
        _correct,
        _to_correct,
        {
            SQUARE: lambda state, doubt, row, noise: _correct(state, doubt, row, noise**0.5),
            "/ divides entry by entry. Multiply by np.linalg.inv(...) with @.": (
                lambda state, doubt, row, noise: _moved(
                    state, doubt, row, doubt / (doubt + noise**2 * np.eye(len(doubt)))
                )
            ),
            "That moves away from the row. Use row - state.": (
                lambda state, doubt, row, noise: _correct(state, doubt, 2 * state - row, noise)
            ),
            "The row has taught you something, so the doubt must shrink too.": (
                lambda state, doubt, row, noise: (_correct(state, doubt, row, noise)[0], doubt)
            ),
        },
    ),
    "filter_rows": Exercise(
        lambda predict, correct, rows, noise: _filter(predict, correct, rows, noise),
        _to_filter,
        {
            "The first doubt is a variance: square the noise.": partial(_filter, power=1),
            "The first state is missing: it is rows[0] itself.": lambda *given: _filter(*given)[1:],
            "rows[0] is the start. Go on from rows[1].": (
                lambda predict, correct, rows, noise: _filter(
                    predict, correct, np.vstack([rows[0], rows]), noise
                )[1:]
            ),
            "Predict before each correction.": (
                lambda predict, *rest: _filter(lambda *belief: belief, *rest)
            ),
        },
    ),
}
