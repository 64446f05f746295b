"""The exercises of lesson 6, fair baselines."""

from collections.abc import Callable
from math import comb
from time import thread_time

import numpy as np
from numpy.random import Generator
from scipy.special import factorial

from .engine import Exercise, numbers, unitary, whole

RACE_ROWS = 75_000  # about how many rows of features the lab's race computes
PATIENCE = 30  # seconds


def _spectrum(rng: Generator, size: int) -> tuple:
    """Three exponents in falling order. The second is near 0, on either side."""
    hundredths = [whole(rng, 40, 200), whole(rng, -20, 20), whole(rng, -2000, -300)]
    return (np.array(hundredths) / 100,)


def _amplitudes(phases: np.ndarray, U: np.ndarray) -> np.ndarray:
    return (U[:, 0] * np.exp(1j * phases)) @ U.T


def _powers_and_patterns(rng: Generator, size: int) -> tuple:
    """Powers that add up to 1 in each row, and patterns of one number of photons."""
    even = np.full(size + 1, 1 / (size + 1))
    hundredths = 1 + rng.multinomial(99 - size, rng.dirichlet(even * 9), whole(rng, 1, size))
    return hundredths / 100, rng.multinomial(whole(rng, 2, size + 2), even, size + 2)


def _products(powers: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    return (powers[:, None] ** patterns).prod(axis=2)


def _without_n_factorial(powers: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    return _products(powers, patterns) / factorial(patterns).prod(axis=1)


def _pattern_chances(powers: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    return factorial(patterns.sum(axis=1)) * _without_n_factorial(powers, patterns)


def quick_enough(attempt: Callable, patterns: np.ndarray) -> Callable:
    """A student's right `pattern_chances`, or the course's own if theirs would hold up the race."""
    n_modes = patterns.shape[1]
    powers = np.full((50, n_modes), 1 / n_modes)  # the race runs 50 starts side by side
    began = thread_time()
    attempt(powers, patterns.copy())
    seconds = (thread_time() - began) * RACE_ROWS / len(powers)
    if seconds < PATIENCE:
        return attempt
    print(
        f"Your pattern_chances is right, but the race would take about {seconds / 60:.0f} min with "
        "it, so the course's own stands in. To race yours, write it without loops."
    )
    return _pattern_chances


EXERCISES = {
    "count_monomials": Exercise(
        lambda n_columns, degree: comb(n_columns + degree, degree) - 1,
        lambda rng, size: (whole(rng, 1, size + 2), whole(rng, 1, size + 3)),
        {
            "Leave out the constant term.": lambda c, d: comb(c + d, d),
            "That is the highest degree alone. Add the lower ones.": (
                lambda c, d: comb(c + d - 1, d)
            ),
        },
    ),
    "kaplan_yorke": Exercise(
        lambda exponents: 2 + (exponents[0] + exponents[1]) / abs(exponents[2]),
        _spectrum,
        {
            "The third exponent is negative: take its absolute value.": (
                lambda s: 2 + (s[0] + s[1]) / s[2]
            ),
            "Add the second exponent too; a model's is not exactly 0.": lambda s: 2 - s[0] / s[2],
        },
    ),
    "exit_powers": Exercise(
        lambda phases, U: abs(_amplitudes(phases, U)) ** 2,
        lambda rng, size: (numbers(rng, whole(rng, 1, size), size + 2), unitary(rng, size + 2)),
        {
            "A power is the squared size of an amplitude: abs(amplitude) ** 2.": [
                _amplitudes,
                lambda phases, U: abs(_amplitudes(phases, U)),
                lambda phases, U: _amplitudes(phases, U) ** 2,
            ],
            "Each wave is a row here, so U acts on it as wave @ U.T.": (
                lambda phases, U: abs((U[:, 0] * np.exp(1j * phases)) @ U) ** 2
            ),
            "The factor of a phase is np.exp(1j * phase), with the 1j.": (
                lambda phases, U: abs((U[:, 0] * np.exp(phases)) @ U.T) ** 2
            ),
            "Light from mode 0 is the first column of U, not its first row.": (
                lambda phases, U: abs((U[0] * np.exp(1j * phases)) @ U.T) ** 2
            ),
        },
    ),
    "pattern_chances": Exercise(
        _pattern_chances,
        _powers_and_patterns,
        {
            "That is one order of the photons. Multiply by n!, and divide by each k!.": _products,
            "Multiply by n!, where n is the sum of one pattern.": [
                _without_n_factorial,
                lambda q, k: factorial(4) * _without_n_factorial(q, k),
                lambda q, k: factorial(k.sum()) * _without_n_factorial(q, k),
            ],
        },
    ),
    "win_share": Exercise(
        lambda mine, theirs: np.mean(np.sign(mine - theirs) + 1) / 2,
        lambda rng, size: tuple(rng.integers(1, 3 + size, (2, 2 + 2 * size)) / 2),
        {
            "A tie counts as half a win.": [
                lambda a, b: np.mean(a > b),
                lambda a, b: np.mean(a >= b),
            ],
            "That is their share. The longer valid time wins.": (
                lambda a, b: np.mean(np.sign(b - a) + 1) / 2
            ),
        },
    ),
}
