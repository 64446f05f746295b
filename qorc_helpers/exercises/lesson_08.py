"""The exercises of lesson 8, training the circuit."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _weighted_outcomes(rng: Generator, size: int) -> tuple:
    hundredths = 1 + rng.multinomial(99 - size, rng.dirichlet(np.ones(size + 1)))
    return hundredths / 100, numbers(rng, size + 1), whole(rng, 2, 10**size)


def _two_errors(rng: Generator, size: int) -> tuple:
    """Two MSEs. Either may be the larger."""
    before, after = rng.choice(np.arange(1, 100), 2, replace=False).tolist()
    return before / 10 ** whole(rng, 0, 2 * size), after / 10 ** whole(rng, 0, 2 * size)


def _counts_and_targets(rng: Generator, size: int) -> tuple:
    n_rows = 2 * size + 2
    hundredths = rng.multinomial(100, rng.dirichlet(np.ones(size + 1), n_rows))
    targets = numbers(rng, n_rows, whole(rng, 1, size + 1))
    return hundredths / 100, targets / 10 ** whole(rng, 0, 2)


def _squared_misses(counted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (counted @ np.linalg.pinv(counted) @ targets - targets) ** 2


def _toy_loss(knobs: np.ndarray) -> float:
    """sum(knobs**3)"""
    return np.sum(knobs**3)


def _toy_gradient(knobs: np.ndarray, nudge: np.ndarray) -> np.ndarray:
    """knobs * nudge + nudge"""
    return knobs * nudge + nudge


def _nudges(rng: Generator, *shape: int) -> np.ndarray:
    return rng.choice([-0.5, -0.2, -0.1, 0.1, 0.2, 0.5], shape)


def _one_nudge(rng: Generator, size: int) -> tuple:
    shape = (size + 1,) if size < 4 else (2, size, size)
    return _toy_loss, numbers(rng, *shape), _nudges(rng, *shape)


def _many_nudges(rng: Generator, size: int) -> tuple:
    _, knobs, _ = _one_nudge(rng, size)
    return _toy_gradient, knobs, _nudges(rng, size + 1, *knobs.shape), whole(rng, 1, 9) / 10


def _descend(gradient: Callable, knobs: np.ndarray, nudges: np.ndarray, rate: float) -> list:
    path = [knobs]
    for nudge in nudges:
        knobs = knobs - rate * gradient(knobs, nudge)
        path.append(knobs)
    return path


EXERCISES = {
    "forecast_variance": Exercise(
        lambda p, w, shots: (p @ w**2 - (p @ w) ** 2) / shots,
        _weighted_outcomes,
        {
            "Subtract the square of the mean, (p @ w) ** 2.": lambda p, w, n: p @ w**2 / n,
            "Outcomes are not independent: C also has the entries -p[i] * p[j] / shots.": (
                lambda p, w, n: w**2 @ (p * (1 - p)) / n
            ),
            "For a 1-D array, p @ p.T is one number. The matrix is np.outer(p, p).": (
                lambda p, w, n: w @ (np.diag(p) - p @ p) @ w / n
            ),
            "That is for one run. Divide by the shots.": lambda p, w, n: p @ w**2 - (p @ w) ** 2,
        },
    ),
    "time_gained": Exercise(
        lambda before, after: np.log(before / after) / 2,
        _two_errors,
        {
            "An MSE is a squared error. Take the square root first.": lambda a, b: np.log(a / b),
            "Use the natural logarithm, np.log.": [
                lambda a, b: np.log10(a / b) / 2,
                lambda a, b: np.log10(a / b),
            ],
            "The answer is in Lyapunov times, so it needs no 0.9056.": (
                lambda a, b: np.log(a / b) / 2 / 0.9056
            ),
            "The ratio is upside down: a smaller error gains time.": lambda a, b: np.log(b / a) / 2,
        },
    ),
    "counted_loss": Exercise(
        lambda counted, targets: np.log(_squared_misses(counted, targets).mean()),
        _counts_and_targets,
        {
            "That is the MSE. Return its natural logarithm, np.log.": (
                lambda X, y: _squared_misses(X, y).mean()
            ),
            "Use the natural logarithm, np.log.": (
                lambda X, y: np.log10(_squared_misses(X, y).mean())
            ),
            "Take the mean over all rows and all columns, not a sum.": [
                lambda X, y: np.log(_squared_misses(X, y).sum()),
                lambda X, y: np.log(_squared_misses(X, y).sum(axis=0).mean()),
            ],
        },
    ),
    "guess_gradient": Exercise(
        lambda measure, knobs, nudge: (measure(knobs + nudge) - measure(knobs - nudge)) / nudge / 2,
        _one_nudge,
        {
            "Between the two measurements a knob moves by twice its nudge.": (
                lambda f, k, n: (f(k + n) - f(k - n)) / n
            ),
            "Divide by the whole change of the knob, in brackets: (2 * nudge).": (
                lambda f, k, n: (f(k + n) - f(k - n)) / 2 * n
            ),
            "Keep the sign of each nudge: it says which way that knob moved.": (
                lambda f, k, n: (f(k + n) - f(k - n)) / abs(2 * n)
            ),
            "Measure on both sides, at knobs + nudge and at knobs - nudge.": (
                lambda f, k, n: (f(k + n) - f(k)) / n
            ),
        },
    ),
    "descend": Exercise(
        _descend,
        _many_nudges,
        {
            "That goes uphill. Subtract the gradient.": lambda g, k, n, r: _descend(g, k, n, -r),
            "Begin the path with the starting knobs.": lambda *case: _descend(*case)[1:],
            "Take each step from where the last one ended.": (
                lambda g, k, n, r: [k] + [k - r * g(k, nudge) for nudge in n]
            ),
            "Return the whole path, not only its end.": lambda *case: _descend(*case)[-1],
            "Your list holds one array many times, since -= changes it in place. Write "
            "knobs = knobs - ...": lambda g, k, n, r: _descend(g, k, n, r)[-1:] * (len(n) + 1),
        },
    ),
}
