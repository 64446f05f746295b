import itertools

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.preprocessing import StandardScaler

from . import A, Answers, B


def in_place(train, test):
    test -= train.mean(0)
    test /= train.std(0)
    return test


def with_pandas(part, train):
    scaled = (pd.DataFrame(part) - train.mean(0)) / pd.DataFrame(train).std()
    return scaled.iloc[:-1], scaled.diff().dropna()


def differences(z):
    return z[:-1], np.diff(z, axis=0)


ANSWERS = {
    "z_scores": Answers(
        [(A, B), (B[:4], A), (A[:3], B[:3])],
        [
            in_place,
            lambda a, b: StandardScaler().fit(a).transform(b).tolist(),
            lambda a, b: (pd.DataFrame(b) - pd.DataFrame(a).mean()) / pd.DataFrame(a).std(),
        ],
        [
            (lambda a, b: (b - a.mean(0)) / b.std(0), "leakage"),
            (lambda a, b: StandardScaler().fit_transform(b), "leakage"),
            (lambda a, b: (b - np.mean(a)) / np.std(a), "axis=0"),
            (lambda a, b: (b - np.median(a, 0)) / a.std(0), "should be"),
        ],
    ),
    "pairs": Answers(
        [(A,), (B[:2],), (A[:, 0],)],
        [
            lambda v: [v[: len(v) - 1].tolist(), v[1:].tolist()],
            lambda v: np.stack([v[:-1], v[1:]]),
            lambda v: zip(*itertools.pairwise(v), strict=True),
        ],
        [
            (lambda v: (v[:7], v[1:8]), "shape"),
            (lambda v: (v[::2], v[1::2]), "should be"),
            (lambda v: (v[1:], v[:-1]), "past"),
            (lambda v: list(itertools.pairwise(v)), "With values"),
        ],
    ),
    "make_examples": Answers(
        [(A, B), (B[:2], A)],
        [with_pandas, lambda part, train: differences(in_place(train, part))],
        [
            (lambda a, b: differences((a - b.mean(0)) / a.std(0)), "leakage"),
            (lambda a, b: (in_place(b, a)[:-1], a[1:]), "next row minus"),
            (lambda a, b: (in_place(b, a)[:-1], a[:-1] - a[1:]), "sign"),
            (lambda a, b: (in_place(b, a)[:-1], 2 * np.diff(a, axis=0)), "part 2"),
            (lambda a, b: (in_place(b, a)[:-1], np.diff(a)), "axis=0"),
            (lambda a, b: differences(in_place(a, b)), "order"),
        ],
    ),
    "analogue_step": Answers(
        [(row, A, B) for row in (*B[:4], A[-1], A[0])],
        [
            lambda x, rows, d: list(x + d[KDTree(rows).query(x)[1]]),
            lambda x, rows, d: (
                x + min(zip(rows, d, strict=True), key=lambda pair: np.linalg.norm(pair[0] - x))[1]
            ),
        ],
        [
            (lambda x, rows, d: x + d[abs(rows - x).sum(1).argmin()], "Square"),
            (lambda x, rows, d: x + d[np.argmin(np.linalg.norm(rows - x))], "axis=1"),
            (lambda x, rows, d: x + d[abs(rows - x)[:, 0].argmin()], "should be"),
        ],
    ),
    "to_units": Answers(
        [(A, B), (B[:1], A)],
        [
            lambda z, train: StandardScaler().fit(train).inverse_transform(z),
            lambda z, train: pd.DataFrame(z) * pd.DataFrame(train).std() + train.mean(0),
        ],
        [
            (lambda z, train: (z + train.mean(0)) * train.std(0), "multiply"),
            (lambda z, train: z * train.std(0), "should be"),
        ],
    ),
}
