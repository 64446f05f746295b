import numpy as np
import pandas as pd

from . import A, Answers, B

ANSWERS = {
    "honest_score": Answers(
        [(abs(A[:, 0]), abs(B[:, 0])), (abs(B[0]), abs(A[0]))],
        [
            lambda v, t: min(zip(v, t, strict=True))[1],
            lambda v, t: pd.Series(t)[pd.Series(v).idxmin()],
        ],
        [
            (lambda v, t: t.max(), "Choose on validation"),
            (lambda v, t: t[1], "should be"),
            (lambda v, t: min(v), "Report its test error"),
        ],
    ),
    "range_mse": Answers(
        [(A[:4], B[:4], B), (B[5:], A[5:], A)],
        [
            lambda a, b, s: np.mean(((a - b) ** 2).mean(0) / (s.max(0) - s.min(0)) ** 2),
            lambda a, b, s: np.square((b - a) / np.ptp(s, 0)).sum() / a.size,
        ],
        [
            (lambda a, b, s: np.mean(((a - b) / s.max(0)) ** 2), "should be"),
            (lambda a, b, s: np.mean(((a - b) / (s.max() - s.min())) ** 2), "axis=0"),
        ],
    ),
}
