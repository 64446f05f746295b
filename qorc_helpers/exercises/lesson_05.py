"""The exercises of lesson 5, running freely."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _free_run(step: Callable, start: np.ndarray, n_steps: int) -> list:
    states = [start]
    for _ in range(n_steps):
        states.append(step(states[-1]))
    return states[1:]


def _step(state: np.ndarray) -> np.ndarray:
    """state -> 1 - 2 * state[::-1]"""
    return 1 - 2 * np.asarray(state)[::-1]


def _other_step(state: np.ndarray) -> np.ndarray:
    """state -> cos(state) + 0.5 * state"""
    return np.cos(state) + 0.5 * np.asarray(state)


def _run(rng: Generator, size: int) -> tuple:
    step = _step if size % 2 else _other_step
    return step, numbers(rng, whole(rng, 2, size + 1)), whole(rng, 1, 3 * size)


def _errors(rng: Generator, size: int) -> tuple:
    """Errors that rise and fall, may touch the threshold, and pass it at least once."""
    threshold = whole(rng, 2, 9)
    valid = rng.integers(0, threshold + 1, whole(rng, 0, 2 * size))
    later = rng.integers(0, 2 * threshold, whole(rng, 0, 3 * size))
    errors = np.concatenate([valid, [threshold + whole(rng, 1, 5)], later])
    return errors / 10, threshold / 10


def _make_step(features: Callable, readout: Callable) -> Callable:
    return lambda states: states + readout(features(states))


def _parts(rng: Generator, size: int) -> tuple:
    power, factor = whole(rng, 2, 3), whole(rng, -9, -1) / 10
    return lambda states: states**power, lambda features: factor * features[:, ::-1]


def _one_step(step: Callable, *_: Any) -> Any:
    states = np.array([[1.0, -2.0], [0.5, 3.0]])
    before, after = states.copy(), step(states)
    if not np.array_equal(states, before):
        raise ValueError("it changes the states that it is given. Write a + b, not a += b.")
    return after


def _step_rows(states: np.ndarray) -> np.ndarray:
    """states -> 1 - 2 * states[:, ::-1]"""
    return 1 - 2 * states[:, ::-1]


def _run_from(step: Callable, states: np.ndarray, starts: np.ndarray, n_steps: int) -> tuple:
    rows = starts + np.arange(1, n_steps + 1)[:, None]
    return np.array(_free_run(step, states[starts], n_steps)), states[rows]


def _forced(step: Callable, states: np.ndarray, starts: np.ndarray, n_steps: int) -> tuple:
    paths = [step(states[starts + ahead]) for ahead in range(n_steps)]
    return paths, _run_from(step, states, starts, n_steps)[1]


def _early(step: Callable, states: np.ndarray, starts: np.ndarray, n_steps: int) -> tuple:
    paths = _free_run(step, states[starts], n_steps)
    return paths, [states[starts + ahead] for ahead in range(n_steps)]


def _by_start(step: Callable, states: np.ndarray, starts: np.ndarray, n_steps: int) -> tuple:
    paths, truths = _run_from(step, states, starts, n_steps)
    return paths, truths.swapaxes(0, 1)


def _starts(rng: Generator, size: int) -> tuple:
    n_steps, n_starts = whole(rng, 2, size + 1), whole(rng, 1, size + 1)
    states = numbers(rng, n_steps + 2 * size, whole(rng, 2, size + 1))
    return _step_rows, states, rng.choice(2 * size, n_starts, replace=False), n_steps


def _rms(paths: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return np.sqrt(((paths - truths) ** 2).mean(axis=2))


def _leading(valid: np.ndarray) -> np.ndarray:
    return np.cumprod(valid, axis=0).sum(axis=0)


def _paths(rng: Generator, size: int) -> tuple:
    """Misses near the threshold, but never on it. Some starts fail and some do not."""
    shape = whole(rng, 2, 2 * size), whole(rng, 2, size + 1), whole(rng, 1, size + 1)
    truths, tenths = numbers(rng, *shape), whole(rng, 2, 20)
    misses = rng.integers(-tenths - tenths // 2, tenths + tenths // 2 + 1, shape) / 10
    return truths + misses, truths, tenths / 10 + 0.03


def _blown_up(rng: Generator, size: int) -> tuple:
    paths, truths, threshold = _paths(rng, size)
    paths[whole(rng, 0, len(paths) - 1) :, 0] = np.nan
    return paths, truths, threshold


EXERCISES = {
    "free_run": Exercise(
        _free_run,
        _run,
        {
            "Every step starts from the same state. Feed each result back in.": (
                lambda step, x, n: [step(x)] * n
            ),
            "Leave the start out: the first entry is step(start).": (
                lambda step, x, n: [x, *_free_run(step, x, n - 1)]
            ),
            "Leave the start out: return n_steps entries.": (
                lambda step, x, n: [x, *_free_run(step, x, n)]
            ),
            "That is the last state alone. Keep every state in a list.": (
                lambda step, x, n: _free_run(step, x, n)[-1]
            ),
        },
    ),
    "valid_steps": Exercise(
        lambda errors, threshold: np.argmax(errors > threshold),
        _errors,
        {
            "Coming back by luck does not count. Stop at the first error above the threshold.": [
                lambda e, limit: (e <= limit).sum(),
                lambda e, limit: (e < limit).sum(),
            ],
            "One too many: the step that fails is not valid.": lambda e, t: np.argmax(e > t) + 1,
            "An error equal to the threshold is not above it.": lambda e, t: np.argmax(e >= t),
            "np.searchsorted needs sorted numbers, but errors fall as well as rise.": [
                np.searchsorted,
                lambda e, t: np.searchsorted(e, t, side="right"),
            ],
        },
    ),
    "make_step": Exercise(
        _make_step,
        _parts,
        {
            "The readout gives the change. Add it to the states.": (
                lambda features, readout: lambda states: readout(features(states))
            ),
            "Your inner function must return the next states.": lambda *_: lambda states: None,
            "The readout takes the features, not the states.": (
                lambda features, readout: lambda states: states + readout(states)
            ),
        },
        observe=_one_step,
        subject="the step from [[1, -2], [0.5, 3]]",
    ),
    "run_from": Exercise(
        _run_from,
        _starts,
        {
            "That is teacher forcing. Feed each forecast back in.": _forced,
            "The truths come one row early: the first is states[starts + 1].": _early,
            "Your truths are (starts, steps, columns). Put the steps first.": _by_start,
        },
    ),
    "count_valid": Exercise(
        lambda paths, truths, threshold: _leading(_rms(paths, truths) <= threshold),
        _paths,
        {
            "A start that never fails counts all its steps, but argmax gives it 0.": (
                lambda a, b, limit: np.argmax(_rms(a, b) > limit, axis=0)
            ),
            "Coming back by luck does not count. Stop at the first error above the threshold.": (
                lambda a, b, limit: (_rms(a, b) <= limit).sum(axis=0)
            ),
            "Take the square root of the mean square.": (
                lambda a, b, limit: _leading(_rms(a, b) ** 2 <= limit)
            ),
        },
        traps={
            "Count the steps before the first NaN. NaN > threshold is False, so ask whether "
            "the error is at most the threshold.": _blown_up
        },
    ),
}
