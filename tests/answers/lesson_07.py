import math

import numpy as np
from scipy import stats

from . import A, Answers, B

SHARES = A**2 / (A**2).sum(axis=1, keepdims=True)
PATTERNS = np.array([[0, 0, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])


def error_row_by_row(P, change, shots):
    C = np.mean([np.diag(p) - np.outer(p, p) for p in P], axis=0) / shots
    w = np.linalg.pinv(P.T @ P / len(P) + C) @ P.T @ change / len(P)
    return np.mean((P @ w - change) ** 2 + (P @ w**2 - (P @ w) ** 2) / shots)


def error_with_p_averaged_first(P, change, shots):
    C = (np.diag(P.mean(0)) - np.outer(P.mean(0), P.mean(0))) / shots
    w = np.linalg.pinv(P.T @ P / len(P) + C) @ P.T @ change / len(P)
    return np.mean((P @ w - change) ** 2) + w @ C @ w


def error_at_the_optimum(P, change, shots):
    gram = (1 - 1 / shots) * P.T @ P + np.diag(P.sum(axis=0)) / shots
    return change @ (change - P @ np.linalg.solve(gram, P.T @ change)) / len(P)


ANSWERS = {
    "shot_error": Answers(
        [(0.2, 400), (0.93, 1), (0.004, 1e6)],
        [lambda p, n: ((p - p * p) / n) ** 0.5, lambda p, n: math.sqrt(n * p * (1 - p)) / n],
        [
            (lambda p, n: 0.4 / n**0.5, "should be"),
            (lambda p, n: (p - p**2) / n, "square root"),
            (lambda p, n: (p / n) ** 0.5, "two terms"),
            (lambda p, n: (p - p**2) ** 0.5 / n, "under the square root"),
        ],
    ),
    "chip_seconds": Answers(
        [(1e4, 0.1, 3, 5e6), (7, 1.0, 2, 3.0), (1e6, 0.6, 1, 8e7)],
        [lambda k, t, n, rate: k / (rate * t**n), lambda k, t, n, rate: k * math.pow(t, -n) / rate],
        [
            (lambda k, t, n, rate: k / t**3 / rate, "should be"),
            (lambda k, t, n, rate: k / (t * rate), "Every photon"),
            (lambda k, t, n, rate: k / (t * n * rate), "Every photon"),
        ],
    ),
    "click_chances": Answers(
        [(np.array([[3, 0, 0], [1, 0, 2]]), 0.05), (np.array([[0, 5], [1, 1]]), 1.0)],
        [lambda k, t: stats.binom.sf(0, k, t), lambda k, t: -np.expm1(k * np.log(1 - t))],
        [(lambda k, t: t * np.sign(k), "its own chance"), (lambda k, t: t**k, "One surviving")],
    ),
    "detector_matrix": Answers(
        [(SHARES, PATTERNS), (np.array([[1.0, 0.0, 0.3]]), PATTERNS[1:3])],
        [
            lambda c, k: [[np.prod(row**n * (1 - row) ** (1 - n)) for n in k] for row in c],
            lambda c, k: stats.bernoulli.pmf(k, c[:, None]).prod(-1),
        ],
        [(lambda c, k: c @ k.T, "multiply"), (lambda c, k: (c[:, None] ** k).prod(2), "silent")],
    ),
    "expected_error": Answers(
        [(SHARES, B[:, 0], 100), (SHARES[:4], B[:4, 1], 1e6)],
        [error_row_by_row, error_at_the_optimum],
        [
            (lambda P, y, n: np.var(y) / n, "should be"),
            (lambda P, y, n: error_row_by_row(P, y, 1), "Divide"),
            (lambda P, y, n: error_row_by_row(P, y, 1e4), "n_shots"),
            (error_with_p_averaged_first, "Average C over the rows"),
        ],
    ),
}
