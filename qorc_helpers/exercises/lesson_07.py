"""The exercises of lesson 7, a real chip."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, whole


def _chip(rng: Generator, size: int) -> tuple:
    n_kept, rate = 10 * whole(rng, 1, 10**size), 100.0 * whole(rng, 1, 10**size)
    return n_kept, whole(rng, 5, 95) / 100, whole(rng, 1, size + 1), rate


EXERCISES = {
    "shot_error": Exercise(
        lambda p, shots: np.sqrt(p * (1 - p) / shots),
        lambda rng, size: (whole(rng, 1, 99) / 100, whole(rng, 2, 10**size)),
        {
            "That is the variance. Take its square root.": lambda p, n: p * (1 - p) / n,
            "That is the error of the count, not of the share.": (
                lambda p, n: np.sqrt(p * (1 - p) * n)
            ),
        },
    ),
    "chip_seconds": Exercise(
        lambda n_kept, transmittance, n_photons, rate: n_kept / transmittance**n_photons / rate,
        _chip,
        {
            "Every photon must survive: use transmittance ** n_photons.": (
                lambda k, t, n, rate: k / t / rate
            ),
            "Loss calls for more runs, so divide by the chance of survival.": (
                lambda k, t, n, rate: k * t**n / rate
            ),
        },
    ),
}
