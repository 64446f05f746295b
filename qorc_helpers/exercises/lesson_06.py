"""The exercises of lesson 6, fair baselines."""

from math import comb

import numpy as np
from numpy.random import Generator

from .engine import Exercise, whole


def _spectrum(rng: Generator, size: int) -> tuple:
    """Three exponents in falling order. The second is near 0, on either side."""
    hundredths = [whole(rng, 40, 200), whole(rng, -20, 20), whole(rng, -2000, -300)]
    return (np.array(hundredths) / 100,)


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
}
