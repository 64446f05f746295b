import math

import numpy as np
import pandas as pd
from scipy import special

from . import Answers

PATTERNS = np.array([[3, 0, 0, 0], [1, 1, 1, 0], [0, 2, 1, 0], [0, 1, 1, 1], [1, 0, 1, 1]])

ANSWERS = {
    "count_outcomes": Answers(
        [(8, 4), (1, 5), (2, 9), (12, 1)],
        [
            lambda m, n: special.comb(m + n - 1, m - 1),
            lambda m, n: math.factorial(m + n - 1) / math.factorial(n) / math.factorial(m - 1),
        ],
        [
            (lambda m, n: 84, "should be"),
            (lambda m, n: math.comb(m + 2, n), "should be"),
            (lambda m, n: math.comb(m, n), "unbunched"),
        ],
    ),
    "post_select": Answers(
        [(np.array([0.1, 0.3, 0.15, 0.4, 0.05]), PATTERNS)],
        [
            lambda p, o: pd.Series(p)[(o < 2).all(axis=1)].pipe(lambda kept: kept / kept.sum()),
            lambda p, o: list(p[~(o > 1).any(1)] / (1 - p[(o > 1).any(1)].sum())),
        ],
        [
            (lambda p, o: p[[1, 2, 4]] / p[[1, 2, 4]].sum(), "should be"),
            (lambda p, o: p[o.max(1) != 2] / p[o.max(1) != 2].sum(), "Three or more"),
            (lambda p, o: p[(o <= 1).all(1)], "divide"),
        ],
    ),
}
