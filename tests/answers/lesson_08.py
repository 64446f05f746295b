import math
from itertools import accumulate

import numpy as np

from . import A, Answers, B

SHARES = A**2 / (A**2).sum(axis=1, keepdims=True)


def descend_with_copies(gradient, knobs, nudges, rate):
    path = [knobs.copy()]
    for nudge in nudges:
        knobs -= rate * gradient(knobs, nudge)
        path.append(knobs.copy())
    return np.array(path)


def descend_in_place(gradient, knobs, nudges, rate):
    path = [knobs]
    for nudge in nudges:
        knobs -= rate * gradient(knobs, nudge)
        path.append(knobs)
    return path


ANSWERS = {
    "forecast_variance": Answers(
        [(np.array([0.5, 0.1, 0.4]), A[0], 1000), (np.array([0.99, 0.01]), B[0, :2], 1)],
        [
            lambda p, w, n: w @ (np.diag(p) - np.outer(p, p)) @ w / n,
            lambda p, w, n: np.average((w - p @ w) ** 2, weights=p) / n,
        ],
        [
            (lambda p, w, n: np.var(w) / n, "should be"),
            (lambda p, w, n: np.sum(p * w * w) / n, "Subtract"),
            (lambda p, w, n: w.T @ ((np.diag(p) - p @ p.T) / n) @ w, "np.outer"),
        ],
    ),
    "time_gained": Answers(
        [(8e-6, 5e-7), (0.1, 3.0), (40, 2)],
        [lambda a, b: (math.log(a) - math.log(b)) / 2, lambda a, b: np.log(a**0.5 / b**0.5)],
        [
            (lambda a, b: np.log((a / b) ** 0.25) * 2 + 1, "should be"),
            (lambda a, b: abs(np.log(a / b)) / 2, "should be"),
            (lambda a, b: math.log(a / b), "square root"),
            (lambda a, b: math.log10(a / b), "natural"),
            (lambda a, b: math.log((a / b) ** 0.5) / 0.9056, "no 0.9056"),
        ],
    ),
    "counted_loss": Answers(
        [(SHARES, B), (SHARES[:5], B[:5, :1] / 1000)],
        [
            lambda X, y: math.log(np.linalg.lstsq(X, y)[1].sum() / y.size),
            lambda X, y: np.log(np.var(y - X @ np.linalg.solve(X.T @ X, X.T @ y))),
        ],
        [
            (lambda X, y: np.log(np.mean(y**2)), "should be"),
            (lambda X, y: np.log(np.linalg.lstsq(X, y)[1].mean()), "not a sum"),
        ],
    ),
    "guess_gradient": Answers(
        [(lambda k: np.sin(k).sum(), A, B / 100), (np.prod, A[0], np.array([0.1, -0.1, 0.1]))],
        [
            lambda f, k, n: 0.5 * (f(k - n) - f(k + n)) / -n,
            lambda f, k, n: (f(k + n) - f(k - n)) / ((k + n) - (k - n)),
        ],
        [
            (lambda f, k, n: (f(k + n) - f(k - n)) * n / 2, "in brackets"),
            (lambda f, k, n: (f(k + n) - f(k - n)) / n, "twice"),
        ],
    ),
    "descend": Answers(
        [(lambda k, n: np.sin(k) - n, A[0], B, 0.004), (np.subtract, A[:2], [B[:2]], 2.0)],
        [
            descend_with_copies,
            lambda g, k, n, r: list(accumulate(n, lambda at, d: at - r * g(at, d), initial=k)),
        ],
        [
            (lambda g, k, n, r: [k] + [k - r * g(k, d) for d in n], "last one ended"),
            (descend_in_place, "in place"),
        ],
    ),
}
