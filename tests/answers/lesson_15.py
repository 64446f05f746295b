import math

import numpy as np
from scipy.linalg import polar, sqrtm
from sklearn.preprocessing import normalize

from . import A, Answers, B

THEN = np.array([[50, 30, 20], [5, 0, 195]])
NOW = np.array([[40, 45, 5], [12, 3, 85]])
DAYS = [(THEN, NOW), (np.abs(A).round() + 1, np.abs(B).round() + 1)]


def shares(counts):
    return normalize(counts, "l1")


def alarm_row_by_row(then, now):
    change = noise = 0
    for a, b in zip(then, now, strict=True):
        p, q = a / a.sum(), b / b.sum()
        change += (p - q) @ (p - q)
        noise += (1 - p @ p) / a.sum() + (1 - q @ q) / b.sum()
    return change / noise


def mean_of_ratios(then, now):
    variances = [shares(c) * (1 - shares(c)) / c.sum(1)[:, None] for c in (then, now)]
    return np.mean((shares(then) - shares(now)) ** 2 / sum(variances))


def alarm_from_means(then, now):
    variances = [shares(c) * (1 - shares(c)) / c.sum(1)[:, None] for c in (then, now)]
    return np.mean((shares(then) - shares(now)) ** 2) / np.mean(sum(variances))


ANSWERS = {
    "jobs_waiting": Answers(
        [(848, 100, 37, 30.0), (200, 100, 1, 0.5), (1, 7, 3, 2.0)],
        [
            lambda n, size, steps, wait: wait * (math.ceil(n / size) + steps),
            lambda n, size, steps, wait: wait * len(range(0, n, size)) + wait * steps,
        ],
        [
            (lambda n, size, steps, wait: wait * (n // size + steps), "round up"),
            (lambda n, size, steps, wait: wait * math.ceil((n + steps) / size), "of its own"),
        ],
    ),
    "nearest_unitary": Answers(
        [(A[:3] + 1j * B[:3],), (np.array([[0.7, 0.72], [0.71, -0.69]]),)],
        [lambda m: polar(m)[0], lambda m: m @ np.linalg.inv(sqrtm(m.conj().T @ m))],
        [
            (lambda m: np.linalg.qr(m)[0], "not the nearest"),
            (lambda m: m / np.linalg.norm(m, axis=0), "should be"),
        ],
    ),
    "drift_alarm": Answers(
        DAYS,
        [alarm_row_by_row, alarm_from_means],
        [
            (lambda a, b: ((shares(a) - shares(b)) ** 2).sum(), "shot noise alone"),
            (mean_of_ratios, "only then divide"),
            (lambda a, b: alarm_row_by_row(a, b) ** 0.5, "should be"),
        ],
    ),
    "mean_shift": Answers(
        DAYS,
        [
            lambda a, b: shares(b).mean(0) - shares(a).mean(0),
            lambda a, b: sum(shares(b) - shares(a)) / len(a),
        ],
        [
            (lambda a, b: b.mean(0) - a.mean(0), "shares first"),
            (lambda a, b: shares(a).mean(0) - shares(b).mean(0), "sign"),
            (lambda a, b: b.sum(0) / b.sum() - a.sum(0) / a.sum(), "its own total"),
        ],
    ),
    "undo_shift": Answers(
        [(THEN, np.array([0.05, 0.01, -0.06])), (NOW, np.array([-0.1, 0.0, 0.1]))],
        [
            lambda c, s: (shares(c) - s).clip(0),
            lambda c, s: np.where(shares(c) > s, shares(c) - s, 0),
        ],
        [
            (lambda c, s: shares(c) - s, "negative"),
            (lambda c, s: (c / c.sum() - s).clip(0), "its own total"),
            (lambda c, s: abs(shares(c) - s), "should be"),
        ],
    ),
}
