import itertools

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from . import A, Answers, B


def in_place(train, test):
    test -= train.mean(0)
    test /= train.std(0)
    return test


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
}
