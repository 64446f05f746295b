"""The exercises of lesson 1, the data."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _two_parts(rng: Generator, size: int) -> tuple:
    n_columns = whole(rng, 1, size + 1)
    return numbers(rng, whole(rng, 3, 2 + size), n_columns), numbers(rng, size + 1, n_columns)


def make_examples(part: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The states of `part` in z-scores, and the change that follows each."""
    return _with_changes((part - train.mean(0)) / train.std(0))


def _with_changes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return rows[:-1], np.diff(rows, axis=0)


def _other_changes(changes: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Callable:
    """The right states, with ``changes(scaled, part)`` in place of the right changes."""

    def mistake(part: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scaled = (part - train.mean(0)) / train.std(0)
        return scaled[:-1], changes(scaled, part)

    return mistake


def _analogue_step(state: np.ndarray, states: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return state + changes[_nearest(state, states)]


def _nearest(state: np.ndarray, states: np.ndarray, power: int = 2) -> np.intp:
    return np.linalg.norm(states - state, power, axis=1).argmin()


def _analogues(rng: Generator, size: int) -> tuple:
    n_rows, n_columns = whole(rng, 3, 3 * size**2), whole(rng, 2, size + 1)
    return numbers(rng, n_columns), *numbers(rng, 2, n_rows, n_columns)


EXERCISES = {
    "z_scores": Exercise(
        lambda train, test: (test - train.mean(0)) / train.std(0),
        _two_parts,
        {
            "That is leakage: both the mean and the deviation must come from train alone.": [
                lambda a, b: (b - b.mean(0)) / b.std(0),
                lambda a, b: (b - a.mean(0)) / b.std(0),
                lambda a, b: (b - b.mean(0)) / a.std(0),
                lambda a, b: (b - b.mean(0)) / b.std(0, ddof=1),
                lambda a, b: (b - a.mean(0)) / b.std(0, ddof=1),
                lambda a, b: (b - b.mean()) / b.std(),
                lambda a, b: (b - np.vstack([a, b]).mean(0)) / np.vstack([a, b]).std(0),
            ],
            "Each column needs its own mean and deviation: use axis=0.": [
                lambda a, b: (b - a.mean()) / a.std(),
                lambda a, b: (b - a.mean(0)) / a.std(),
                lambda a, b: (b - a.mean()) / a.std(0),
            ],
            "Subtract first, then divide: the difference needs brackets.": (
                lambda a, b: b - a.mean(0) / a.std(0)
            ),
            "Divide by the standard deviation, not the variance.": (
                lambda a, b: (b - a.mean(0)) / a.var(0)
            ),
        },
        also_right=[lambda a, b: (b - a.mean(0)) / a.std(0, ddof=1)],  # as pandas does
    ),
    "pairs": Exercise(
        lambda values: (values[:-1], values[1:]),
        lambda rng, size: (numbers(rng, whole(rng, 3, 3 * size), whole(rng, 1, size + 1)),),
        {
            "That predicts the past. Inputs come first, targets one row later.": (
                lambda a: (a[1:], a[:-1])
            ),
            "Each target equals its input. Shift the targets by one row.": lambda a: (a, a),
            "The last row has no row after it, so it is no input.": [
                lambda a: (a, a[1:]),
                lambda a: (a, np.roll(a, -1, axis=0)),
            ],
        },
    ),
    "make_examples": Exercise(
        make_examples,
        lambda rng, size: _two_parts(rng, size)[::-1],
        {
            "That is leakage: both the mean and the deviation must come from train alone.": [
                lambda part, train: make_examples(part, part),
                lambda part, train: _with_changes((part - train.mean(0)) / part.std(0)),
                lambda part, train: _with_changes((part - part.mean(0)) / train.std(0)),
            ],
            "Those are the next rows. A change is the next row minus this one.": (
                _other_changes(lambda scaled, part: scaled[1:])
            ),
            "The sign is wrong. A change is the next row minus this one.": (
                _other_changes(lambda scaled, part: scaled[:-1] - scaled[1:])
            ),
            "np.diff subtracts neighbouring columns unless you give it axis=0.": (
                _other_changes(lambda scaled, part: np.diff(scaled))
            ),
            "Take the changes from the scaled rows too.": (
                _other_changes(lambda scaled, part: np.diff(part, axis=0))
            ),
            "You scaled train by part. Mind the order: z_scores takes train first.": (
                lambda part, train: make_examples(train, part)
            ),
            "Each column needs its own mean and deviation: use axis=0.": (
                lambda part, train: _with_changes((part - train.mean()) / train.std())
            ),
            "Turn the rows into z-scores first.": lambda part, train: _with_changes(part),
        },
        also_right=[lambda a, b: _with_changes((a - b.mean(0)) / b.std(0, ddof=1))],
    ),
    "analogue_step": Exercise(
        _analogue_step,
        _analogues,
        {
            "Add the change to state itself, not to its analogue.": (
                lambda x, rows, changes: (rows + changes)[_nearest(x, rows)]
            ),
            "That is the change. Add it to state.": lambda x, rows, changes: changes[
                _nearest(x, rows)
            ],
            "You need one distance for each row: sum the squares with axis=1.": [
                lambda x, rows, changes: x + changes[((rows - x) ** 2).argmin()],
                lambda x, rows, changes: x + changes[((rows - x) ** 2).sum().argmin()],
                lambda x, rows, changes: x + changes[((rows - x) ** 2).sum(0).argmin()],
            ],
            "Square the differences before you add them up.": [
                lambda x, rows, changes: x + changes[_nearest(x, rows, power=1)],
                lambda x, rows, changes: x + changes[(rows - x).sum(1).argmin()],
                lambda x, rows, changes: x + changes[abs((rows - x).sum(1)).argmin()],
            ],
        },
    ),
    "to_units": Exercise(
        lambda scaled, train: scaled * train.std(0) + train.mean(0),
        lambda rng, size: _two_parts(rng, size)[::-1],
        {
            "Undo the last operation first: multiply by the deviation, then add the mean.": (
                lambda z, train: (z + train.mean(0)) * train.std(0)
            ),
            "Each column needs its own mean and deviation: use axis=0.": (
                lambda z, train: z * train.std() + train.mean()
            ),
        },
        also_right=[lambda z, train: z * train.std(0, ddof=1) + train.mean(0)],
    ),
}
