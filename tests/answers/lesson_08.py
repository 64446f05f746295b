import math

import numpy as np

from . import A, Answers, B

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
        ],
    ),
    "time_gained": Answers(
        [(8e-6, 5e-7), (0.1, 3.0), (40, 2)],
        [lambda a, b: (math.log(a) - math.log(b)) / 2, lambda a, b: np.log(a**0.5 / b**0.5)],
        [
            (lambda a, b: np.log((a / b) ** 0.25) * 2 + 1, "should be"),
            (lambda a, b: abs(np.log(a / b)) / 2, "should be"),
            (lambda a, b: math.log(a / b), "square root"),
        ],
    ),
}
