import numpy as np
import pandas as pd

from . import A, Answers, B

ANSWERS = {
    "column_mse": Answers(
        [(A, B), (B[:3], A[:3]), (A[:1], B[:1])],
        [
            lambda a, b: pd.DataFrame(a - b).pow(2).mean(),
            lambda a, b: [np.mean((x - y) ** 2) for x, y in zip(a.T, b.T, strict=True)],
        ],
        [
            (lambda a, b: ((a - b) ** 2).sum(0) / 8, "should be"),
            (lambda a, b: np.var(a - b, axis=0), "should be"),
            (lambda a, b: np.mean((a - b) ** 2), "axis=0"),
        ],
    ),
    "count_weights": Answers(
        [(6, 64, 3), (1, 1, 1), (333, 2, 10)],
        [lambda i, h, o: h * (i + o + 1) + o, lambda i, h, o: float(np.sum([i * h, h, h * o, o]))],
        [
            (lambda i, h, o: 643, "should be"),
            (lambda i, h, o: (i + 1) * h + (h + 1) * 3, "should be"),
            (lambda i, h, o: h * (i + o), "bias"),
        ],
    ),
}
