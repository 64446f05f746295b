from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

import qorc_helpers as qh

from . import A, Answers, B


def by_windows(series, look_back, k):
    inputs, targets = qh.make_windows(series, look_back, gap=k - 1)
    return inputs.reshape(len(inputs), -1), targets[:, 0]


def by_columns(series, look_back, k):
    n = len(series) - look_back - k
    return np.hstack([series[lag : lag + n] for lag in range(look_back)]), series[-n - 1 : -1]


def unflattened(series, look_back, k):
    inputs, targets = qh.make_windows(series[:-1], look_back, gap=k - 1)
    return inputs, targets[:, 0]


def errors(models, inputs, targets):
    """A row per model, and a column per part."""
    fitted = [model.fit(inputs[0], targets[0]) for model in models]
    parts = list(zip(inputs, targets, strict=True))
    return np.array([[mean_squared_error(y, m.predict(X)) for X, y in parts] for m in fitted])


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
            (lambda v, t: np.argmin(v), "position"),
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
    "benchmark_samples": Answers(
        [(A, 4, 1), (B[:, :1], 2, 5)],
        [by_columns, lambda *given: [part[:-1] for part in by_windows(*given)]],
        [
            (by_windows, "too many"),
            (unflattened, "Flatten"),
            (lambda s, back, k: by_columns(s, back, 1), "should be"),
        ],
    ),
    "benchmark_parts": Answers(
        [(A,), (np.arange(983.0),)],
        [
            lambda s: np.split(s, [len(s) * 3 // 5, len(s) * 4 // 5]),
            lambda s: [s[int(a * len(s)) : int(b * len(s))] for a, b in pairwise([0, 0.6, 0.8, 1])],
        ],
        [
            (lambda s: np.split(s, [round(0.6 * len(s)), round(0.8 * len(s))]), "down"),
            (lambda s: np.split(s, [int(0.7 * len(s)), int(0.85 * len(s))]), "should be"),
        ],
    ),
    "choose_and_test": Answers(
        [([Ridge(1e-3), Ridge(30), Ridge(1e4)], np.split(A, [5, 8]), np.split(B, [5, 8]))],
        [
            lambda *given: min(errors(*given), key=lambda row: row[1])[2],
            lambda *given: pd.DataFrame(errors(*given)).sort_values(1).iloc[0, 2],
        ],
        [
            (lambda *given: errors(*given)[:, 2].min(), "test part"),
            (lambda *given: errors(*given)[:, 1].min(), "validation MSE"),
            (lambda *given: errors(*given)[0, 2], "should be"),
            (lambda models, X, y: models[0].predict(X[2]), "not fitted yet"),
        ],
    ),
}
