"""The exercises of lesson 3, the features."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.random import Generator

from .engine import Exercise, whole


def _outcomes(rng: Generator, size: int) -> tuple:
    """Probabilities and their patterns, in any order."""
    n_modes = 3 + size // 2
    n_photons = whole(rng, 2, n_modes - 1)
    exits = combinations_with_replacement(range(n_modes), n_photons)
    patterns = rng.permutation([np.bincount(each, minlength=n_modes) for each in exits])
    return rng.dirichlet(np.ones(len(patterns))), patterns


EXERCISES = {
    "count_outcomes": Exercise(
        lambda n_modes, n_photons: comb(n_modes + n_photons - 1, n_photons),
        lambda rng, size: (whole(rng, 2, 2 * size + 1), whole(rng, 1, size + 2)),
        {
            "That counts unbunched outcomes only. Photons may share a mode.": comb,
            "The photons are identical, so their order does not count.": lambda m, n: m**n,
            "Between m modes there are m - 1 walls, not m.": lambda m, n: comb(m + n, n),
        },
    ),
    "post_select": Exercise(
        lambda p, outcomes: p[outcomes.max(1) == 1] / p[outcomes.max(1) == 1].sum(),
        _outcomes,
        {
            "Right outcomes. Now divide by their sum.": lambda p, o: p[o.max(1) == 1],
            "You kept the bunched outcomes. Keep those whose largest count is 1.": (
                lambda p, o: p[o.max(1) > 1] / p[o.max(1) > 1].sum()
            ),
            "Three or more photons in a mode are bunched too.": (
                lambda p, o: p[(o != 2).all(1)] / p[(o != 2).all(1)].sum()
            ),
        },
    ),
}
