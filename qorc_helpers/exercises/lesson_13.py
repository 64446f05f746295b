"""The exercises of lesson 13, feedback."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _fading(rng: Generator, size: int) -> tuple:
    """No power of the gain is exactly the tolerance, where rounding would decide."""
    return whole(rng, 2, 9) / 10 + (size > 2) * whole(rng, 1, 9) / 100, 1.3 / 10**size


def _washout(gain: float, tolerance: float) -> int:
    return int(np.ceil(np.log(tolerance) / np.log(gain)))


def _counts(rng: Generator, size: int) -> tuple:
    n_modes, n_outcomes = whole(rng, 2, size + 1), whole(rng, 2, 2 * size + 1)
    outcomes = rng.multinomial(whole(rng, 2, size + 2), [1 / n_modes] * n_modes, n_outcomes)
    return rng.integers(1, 10 * size, n_outcomes), outcomes


def _circuit(rng: Generator, n_phases: int) -> Callable:
    """A stand-in that, like a real one, is a sine wave in each phase and has one more mode."""
    sines, cosines = numbers(rng, 2, n_phases, n_phases + 1) / 10

    def means_of(phases: np.ndarray) -> np.ndarray:
        return np.sin(phases) @ sines + np.cos(phases) @ cosines + np.cos(phases).prod()

    return means_of


def _calibration(rng: Generator, size: int) -> tuple:
    n_phases = whole(rng, 2, size + 1)
    return _circuit(rng, n_phases), n_phases


def _slopes(means_of: Callable, n_phases: int, *, back: float = -1) -> np.ndarray:
    turns = np.diag(np.full(n_phases, np.pi / 2))
    return np.array([means_of(turn) - means_of(back * turn) for turn in turns]) / 2


def _wiring(rng: Generator, size: int) -> tuple:
    means_of, n_phases = _calibration(rng, size)
    inputs, weights = numbers(rng, whole(rng, 3, size + 2)), numbers(rng, n_phases) / 10
    return means_of, inputs, weights, numbers(rng, n_phases + 1, n_phases) / 10


def _loop(
    means_of: Callable,
    inputs: np.ndarray,
    weights: np.ndarray,
    feedback: np.ndarray,
    *,
    start: float = 1,
    centre: float = 1,
) -> np.ndarray:
    """The means start at `start` times the resting ones; `centre` times those are taken off."""
    rest = means_of(0 * weights)
    rows = [start * rest]
    for drive in np.outer(inputs, weights):
        rows.append(means_of(drive + (rows[-1] - centre * rest) @ feedback))
    return np.array(rows[1:])


def _recall(rng: Generator, size: int) -> tuple:
    delay = whole(rng, 1, size + 1)
    n_rows = delay + whole(rng, 2, 2 * size)
    return numbers(rng, n_rows, whole(rng, 2, size + 1)), numbers(rng, n_rows), delay


EXERCISES = {
    "washout_steps": Exercise(
        _washout,
        _fading,
        {
            "One short: after that many steps the echo is still above the tolerance.": (
                lambda gain, tolerance: _washout(gain, tolerance) - 1
            ),
            "Steps are whole: round up.": lambda gain, tolerance: np.log(tolerance) / np.log(gain),
        },
    ),
    "measured_means": Exercise(
        lambda counts, outcomes: np.average(outcomes, axis=0, weights=counts),
        _counts,
        {
            "Those are totals. Divide by the number of shots.": lambda c, o: c @ o,
            "Divide by the number of shots, not of patterns.": lambda c, o: c @ o / len(c),
            "Weigh each pattern by how often it was seen.": lambda c, o: o.mean(axis=0),
            "The means add up to the number of photons, not to 1.": (
                lambda c, o: c @ o / (c @ o).sum()
            ),
        },
    ),
    "resting_slopes": Exercise(
        _slopes,
        _calibration,
        {
            "Transpose it: a row for each phase, a column for each mode.": (
                lambda *given: _slopes(*given).T
            ),
            "Halve the difference.": lambda *given: 2 * _slopes(*given),
            "For a sine wave, divide by 2 and not by the distance, pi.": (
                lambda *given: 2 / np.pi * _slopes(*given)
            ),
            "Compare +pi/2 with -pi/2, not with rest.": [
                lambda *given: _slopes(*given, back=0),
                lambda *given: 2 * _slopes(*given, back=0),
            ],
        },
    ),
    "close_loop": Exercise(
        _loop,
        _wiring,
        {
            "Take the resting means, means_of(zeros), off before you feed back.": [
                lambda *given: _loop(*given, centre=0),
                lambda *given: _loop(*given, start=0, centre=0),
            ],
            "Before the first step the means are the resting ones, not zeros.": (
                lambda *given: _loop(*given, start=0)
            ),
            "Nothing is fed back: keep each step's means for the next.": (
                lambda means_of, x, weights, feedback: _loop(means_of, x, weights, 0 * feedback)
            ),
            "Leave the resting means out of the result: one row for each input.": (
                lambda means_of, x, w, feedback: _loop(means_of, np.append(0, x), w, feedback)
            ),
            "Return the means themselves, not their change from rest.": (
                lambda means_of, x, w, feedback: _loop(means_of, x, w, feedback) - means_of(0 * w)
            ),
        },
    ),
    "recall_examples": Exercise(
        lambda states, inputs, delay: (states[delay:], np.roll(inputs, delay)[delay:]),
        _recall,
        {
            "That pairs each row with a later input. The target lies in the past.": (
                lambda states, inputs, delay: (states[:-delay], inputs[delay:])
            ),
            "That pairs each row with its own input. Cut the inputs at the other end.": (
                lambda states, inputs, delay: (states[delay:], inputs[delay:])
            ),
        },
        traps={
            "It fails at a delay of 0, where inputs[:-0] is empty.": (
                lambda rng, size: (*_recall(rng, size)[:2], 0)
            )
        },
    ),
}
