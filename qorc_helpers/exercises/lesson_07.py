"""The exercises of lesson 7, a real chip."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _chip(rng: Generator, size: int) -> tuple:
    n_kept, rate = 10 * whole(rng, 1, 10**size), 100.0 * whole(rng, 1, 10**size)
    return n_kept, whole(rng, 5, 95) / 100, whole(rng, 1, size + 1), rate


def _photon_counts(rng: Generator, size: int) -> tuple:
    outcomes = rng.multinomial(size + 2, np.full(size + 1, 1 / (size + 1)), whole(rng, 1, size + 1))
    return outcomes, whole(rng, 1, 99) / 100


def _chances_and_patterns(rng: Generator, size: int) -> tuple:
    chances = rng.integers(0, 101, (whole(rng, 1, size + 1), size + 1)) / 100
    return chances, rng.integers(0, 2, (size + 2, size + 1))


def _per_detector(chances: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """(outcomes, patterns, modes): the chance that a detector does what the pattern says."""
    return np.where(patterns, chances[:, None], 1 - chances[:, None])


def _rows_of_probabilities(rng: Generator, size: int) -> tuple:
    n_rows = 2 * size + 1
    hundredths = 1 + rng.multinomial(99 - size, rng.dirichlet(np.ones(size + 1), n_rows))
    return hundredths / 100, numbers(rng, n_rows), whole(rng, 2, 10 * size)


def _two_parts(P: np.ndarray, change: np.ndarray, shots: float, aware: bool = True) -> np.ndarray:
    """A readout's MSE with exact probabilities, and what the shots add."""
    C = (np.diag(P.sum(axis=0)) - P.T @ P) / (len(P) * shots)
    w = np.linalg.solve(P.T @ P + aware * len(P) * C, P.T @ change)
    return np.array([np.mean((P @ w - change) ** 2), w @ C @ w])


def _error_from_the_mean_row(P: np.ndarray, change: np.ndarray, shots: float) -> float:
    """A mistake: the covariance of the average row, in place of the average covariance."""
    p = P.mean(axis=0)
    C = (np.diag(p) - np.outer(p, p)) / shots
    w = np.linalg.solve(P.T @ P + len(P) * C, P.T @ change)
    return np.mean((P @ w - change) ** 2) + w @ C @ w


EXERCISES = {
    "shot_error": Exercise(
        lambda p, shots: np.sqrt(p * (1 - p) / shots),
        lambda rng, size: (whole(rng, 1, 99) / 100, whole(rng, 2, 10**size)),
        {
            "That is the variance. Take its square root.": lambda p, n: p * (1 - p) / n,
            "That is the error of the count, not of the share.": (
                lambda p, n: np.sqrt(p * (1 - p) * n)
            ),
            "The shots belong under the square root too.": lambda p, n: np.sqrt(p * (1 - p)) / n,
            "A diagonal entry of C has two terms: (p - p * p) / shots.": (
                lambda p, n: np.sqrt(p / n)
            ),
        },
    ),
    "chip_seconds": Exercise(
        lambda n_kept, transmittance, n_photons, rate: n_kept / transmittance**n_photons / rate,
        _chip,
        {
            "Every photon must survive: use transmittance ** n_photons.": [
                lambda k, t, n, rate: k / t / rate,
                lambda k, t, n, rate: k / (t * n) / rate,
            ],
            "Loss calls for more runs, so divide by the chance of survival.": (
                lambda k, t, n, rate: k * t**n / rate
            ),
        },
    ),
    "click_chances": Exercise(
        lambda outcomes, transmittance: 1 - (1 - transmittance) ** outcomes,
        _photon_counts,
        {
            "One surviving photon is enough. Start from the chance that all are lost.": [
                lambda k, t: t**k,
                lambda k, t: t**k * (k > 0),
            ],
            "Each photon in a mode has its own chance to arrive.": lambda k, t: t * (k > 0),
            "That is the chance of silence. Take it from 1.": lambda k, t: (1 - t) ** k,
            "That is the mean number of photons that arrive, which can pass 1.": lambda k, t: t * k,
            "A photon is lost with the probability 1 - transmittance.": lambda k, t: 1 - t**k,
        },
    ),
    "detector_matrix": Exercise(
        lambda chances, patterns: _per_detector(chances, patterns).prod(axis=2),
        _chances_and_patterns,
        {
            "The silent detectors count too, each with 1 minus its chance.": (
                lambda c, k: (c[:, None] ** k).prod(axis=2)
            ),
            "The chances of independent events multiply.": [
                lambda c, k: _per_detector(c, k).sum(axis=2),
                lambda c, k: c @ k.T,
            ],
            "Give each outcome a row, and each pattern a column.": (
                lambda c, k: _per_detector(c, k).prod(axis=2).T
            ),
        },
    ),
    "expected_error": Exercise(
        lambda P, change, shots: _two_parts(P, change, shots).sum(),
        _rows_of_probabilities,
        {
            "Add what the shots cost: w @ C @ w.": lambda P, y, n: _two_parts(P, y, n)[0],
            "Add the MSE with exact probabilities.": lambda P, y, n: _two_parts(P, y, n)[1],
            "Those are the naive weights. Put C into the solve.": (
                lambda P, y, n: _two_parts(P, y, n, aware=False).sum()
            ),
            "Average C over the rows, not p. The average of np.outer(p, p) is P.T @ P / len(P).": (
                _error_from_the_mean_row
            ),
            "Divide the covariance by the shots.": lambda P, y, n: _two_parts(P, y, 1).sum(),
            "Use the argument shots, not the lesson's n_shots.": (
                lambda P, y, n: _two_parts(P, y, 10_000).sum()
            ),
        },
    ),
}
