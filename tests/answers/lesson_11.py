import numpy as np
import pandas as pd
from scipy.stats import sem

from . import A, Answers, B


def net_in_pandas(predicted, train):
    train = pd.DataFrame(train)
    return pd.DataFrame(predicted).fillna(train.mean()).clip(train.min(), train.max(), axis=1)


def net_by_columns(predicted, train):
    columns = zip(predicted.T, train.T, strict=True)
    return np.array([np.nan_to_num(p, nan=t.mean()).clip(min(t), max(t)) for p, t in columns]).T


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
            (lambda x, k: np.mean(np.diff(x, n=k) ** 2), "k times over"),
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
    "safety_net": Answers(
        [(np.where(A > 2, np.nan, A), B), (3 * B, A[:4])],
        [net_in_pandas, net_by_columns],
        [
            (lambda p, t: np.clip(p, t.min(0), t.max(0)), "np.isnan"),
            (lambda p, t: net_by_columns(np.nan_to_num(p), t), "not 0"),
            (lambda p, t: net_by_columns(np.where(np.isnan(p), t.mean(), p), t), "axis=0"),
            (lambda p, t: net_by_columns(p, t[1:]), "should be"),
        ],
    ),
    "row_errors": Answers(
        [(A[:6], B, A), (B[:10, :1], A[:, :1], B[:3, :1])],
        [
            lambda p, t, a: np.square(t[len(t) - len(p) :] - p) @ (1 / a.var(0)) / a.shape[1],
            lambda p, t, a: (pd.DataFrame(p - t[-len(p) :]) ** 2 / pd.DataFrame(a).var()).T.mean(),
        ],
        [
            (lambda p, t, a: ((p - t[: len(p)]) ** 2 / a.var(0)).mean(1), "end together"),
            (lambda p, t, a: ((p - t[-len(p) :]) ** 2 / a.std(0)).mean(1), "before squaring"),
            (lambda p, t, a: ((p - t[-len(p) :]) ** 2 / a.var(0)).sum(1), "should be"),
        ],
    ),
    "skill_with_error": Answers(
        [(abs(A[:, 0]), abs(B[:, 0])), (abs(B[0]), abs(A[0]))],
        [
            lambda a, b: (1 - a.sum() / b.sum(), sem(b - a) / b.mean()),
            lambda a, b: [1 - a.mean() / b.mean(), (np.var(a - b) / len(a)) ** 0.5 / b.mean()],
        ],
        [
            (lambda a, b: (1 - a.sum() / b.sum(), np.std(b - a) / b.mean()), "square root"),
            (
                lambda a, b: np.array([np.mean(b - a), sem(b - a, ddof=0)]) / np.mean(b**2),
                "already",
            ),
            (lambda a, b: (1 - a.sum() / b.sum(), sem(a) / b.mean()), "should be"),
        ],
    ),
}
