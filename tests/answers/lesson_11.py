import numpy as np
import pandas as pd

from . import A, Answers, B

ANSWERS = {
    "persistence_mse": Answers(
        [(A[:, 0], 1), (B[:, 2], 4), (A[0], 2)],
        [
            lambda x, k: pd.Series(x).diff(k).pow(2).mean(),
            lambda x, k: np.mean([(x[i] - x[i - k]) ** 2 for i in range(k, len(x))]),
        ],
        [
            (lambda x, k: np.mean((x[2:] - x[:-2]) ** 2), "should be"),
            (lambda x, k: np.mean((x[1:] - x[:-1]) ** 2), "Shift by k"),
        ],
    ),
    "skill": Answers(
        [(0.2, 0.8), (5.0, 2.0), (0.0, 1e-3)],
        [lambda a, b: (b - a) / b, lambda a, b: np.float32(1) - np.divide(a, b)],
        [
            (lambda a, b: abs(b - a) / b, "should be"),
            (lambda a, b: 1 - a - 0.05, "should be"),
            (lambda a, b: 1 - b / a, "upside down"),
        ],
    ),
}
