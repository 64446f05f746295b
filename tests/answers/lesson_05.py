import itertools

import numpy as np

from . import A, Answers, B


def into_an_array(step, start, n_steps):
    states = np.empty((n_steps, len(start)))
    for row in states:
        start[:] = row[:] = step(start)
    return states


ANSWERS = {
    "free_run": Answers(
        [(np.sin, A[0], 7), (lambda s: s @ B[:3] / 9, A[1], 1)],
        [
            into_an_array,
            lambda f, x, n: list(itertools.accumulate(range(n), lambda s, _: f(s), initial=x))[1:],
        ],
        [
            (lambda f, x, n: [f(x) for _ in range(n)], "Feed each result"),
            (lambda f, x, n: into_an_array(f, x, 5), "shape"),
        ],
    ),
    "valid_steps": Answers(
        [
            (np.array([0.9, 0.1]), 0.4),
            (np.array([0.1, 0.4, 0.2, 3, 0.1, 5]), 0.4),
            (abs(A[:, 0]), 3),
        ],
        [
            lambda e, t: np.where(e > t)[0][0],
            lambda e, t: len(list(itertools.takewhile(lambda x: x <= t, e))),
            lambda e, t: np.cumprod(e <= t).sum(),
        ],
        [
            (lambda e, t: np.searchsorted(e, t), "sorted"),
            (lambda e, t: np.argmax(e > 0.4), "should be"),
            (lambda e, t: np.argmin(e < t), "equal"),
            (lambda e, t: np.sum(e < t), "luck"),
        ],
    ),
}
