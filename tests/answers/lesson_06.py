import math

import numpy as np
from scipy import special

from . import Answers

ANSWERS = {
    "count_monomials": Answers(
        [(3, 10), (1, 1), (9, 2)],
        [
            lambda c, d: sum(math.comb(c + k - 1, k) for k in range(1, d + 1)),
            lambda c, d: special.comb(c + d, c) - 1,
        ],
        [(lambda c, d: 55, "should be"), (lambda c, d: math.comb(c + d, c), "constant")],
    ),
    "kaplan_yorke": Answers(
        [(np.array([0.9056, 0, -14.5723]),), (np.array([0.07, -0.01, -5.4]),)],
        [lambda s: 2 - sum(s[:2]) / s[-1], lambda s: 2 + s[:2].sum() / np.abs(s.min())],
        [
            (lambda s: 2 + 1 / abs(s[2]), "should be"),
            (lambda s: 2 + (s[0] + abs(s[1])) / abs(s[2]), "should be"),
            (lambda s: 2 + s[0] / abs(s[2]), "second exponent"),
        ],
    ),
}
