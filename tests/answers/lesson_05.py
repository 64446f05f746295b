import itertools
from functools import partial

import numpy as np

from . import A, Answers, B


def into_an_array(step, start, n_steps):
    states = np.empty((n_steps, len(start)))
    for row in states:
        start[:] = row[:] = step(start)
    return states


def advance(features, readout, states):
    return np.add(readout(features(states)), states)


def start_by_start(step, states, starts, n_steps, shift=1):
    paths = [into_an_array(lambda x: step(x[None])[0], states[k].copy(), n_steps) for k in starts]
    truths = [states[k + shift : k + shift + n_steps] for k in starts]
    return np.stack(paths, axis=1), np.stack(truths, axis=1)


def truths_by_start(step, states, starts, n_steps):
    paths = start_by_start(step, states, starts, n_steps)[0]
    return paths, [states[k + 1 : k + 1 + n_steps] for k in starts]


def errors(paths, truths):
    return np.linalg.norm(paths - truths, axis=2) / paths.shape[2] ** 0.5


def first_failure(failed):
    return np.where(failed.any(axis=0), failed.argmax(axis=0), len(failed))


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
    "make_step": Answers(
        [(np.sin, np.cumsum(np.eye(2), 0).dot), (np.exp, np.negative)],
        [lambda f, r: partial(advance, f, r), lambda f, r: lambda x: (r(f(x)) + x).tolist()],
        [
            (lambda f, r: lambda x: r(f(x)), "Add it"),
            (lambda f, r: lambda x: None, "inner function"),
            (lambda f, r: lambda x: np.add(x, r(f(x)), out=x), "changes the states"),
        ],
    ),
    "run_from": Answers(
        [(np.cos, A, np.array([4, 0, 2]), 5), (np.negative, B, np.array([9]), 1)],
        [start_by_start, lambda *arguments: [part.tolist() for part in start_by_start(*arguments)]],
        [
            (partial(start_by_start, shift=0), "one row early"),
            (truths_by_start, "steps first"),
            (
                lambda *arguments: [part.swapaxes(0, 1) for part in start_by_start(*arguments)],
                "should be",
            ),
        ],
    ),
    "count_valid": Answers(
        [(np.stack([A, B, -A]), np.stack([B, A, B]), limit) for limit in (0.5, 9, 15, 99)],
        [
            lambda a, b, limit: first_failure(~(errors(a, b) <= limit)),
            lambda a, b, limit: np.logical_and.accumulate(errors(a, b) < limit).sum(0).tolist(),
        ],
        [
            (lambda a, b, limit: first_failure(errors(a, b) > limit), "NaN"),
            (lambda a, b, limit: (errors(a, b) > limit).argmax(0), "never fails"),
            (lambda a, b, limit: first_failure(abs(a - b).max(2) > limit), "should be"),
        ],
    ),
}
