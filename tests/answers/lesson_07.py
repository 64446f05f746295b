import math

from . import Answers

ANSWERS = {
    "shot_error": Answers(
        [(0.2, 400), (0.93, 1), (0.004, 1e6)],
        [lambda p, n: ((p - p * p) / n) ** 0.5, lambda p, n: math.sqrt(n * p * (1 - p)) / n],
        [(lambda p, n: 0.4 / n**0.5, "should be"), (lambda p, n: (p - p**2) / n, "square root")],
    ),
    "chip_seconds": Answers(
        [(1e4, 0.1, 3, 5e6), (7, 1.0, 2, 3.0), (1e6, 0.6, 1, 8e7)],
        [lambda k, t, n, rate: k / (rate * t**n), lambda k, t, n, rate: k * math.pow(t, -n) / rate],
        [
            (lambda k, t, n, rate: k / t**3 / rate, "should be"),
            (lambda k, t, n, rate: k / (t * rate), "Every photon"),
        ],
    ),
}
