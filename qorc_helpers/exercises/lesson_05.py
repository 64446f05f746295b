"""The exercises of lesson 5, running freely."""

from collections.abc import Callable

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
}
