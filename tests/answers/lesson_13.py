from itertools import count

import numpy as np

from . import A, Answers, B


def toy(phases):
    return np.array([1, 2, 3]) + np.sin(np.add(phases, [0.3, 1.1])) @ A[:2]


def by_differences(means_of, n_phases, step=1e-5):
    return [(means_of(row) - means_of(-row)) / (2 * step) for row in step * np.eye(n_phases)]


def one_at_a_time(means_of, n_phases):
    rows = []
    for k in range(n_phases):
        phases = np.zeros(n_phases)
        phases[k] = np.pi / 2
        rows.append(0.5 * (means_of(phases) - means_of(-phases)))
    return np.vstack(rows)


def by_phases(means_of, inputs, weights, feedback, centred=True):
    rest, carried, rows = means_of(0 * weights), 0, []
    for t in range(len(inputs)):
        rows.append(means_of(carried + weights * inputs[t]))
        carried = feedback.T @ (rows[t] - centred * rest)
    return rows


def in_place(means_of, inputs, weights, feedback, from_rest=True):
    rest = means_of(np.zeros(feedback.shape[1]))
    means = np.tile(from_rest * rest, (len(inputs) + 1, 1))
    for t, value in enumerate(inputs):
        means[t + 1] = means_of(means[t] @ feedback - rest @ feedback + value * weights)
    return means[1:]


ANSWERS = {
    "washout_steps": Answers(
        [(0.5, 0.1), (0.95, 1e-6), (0.1, 0.5)],
        [
            lambda gain, tolerance: next(n for n in count() if gain**n < tolerance),
            lambda gain, tolerance: np.ceil(np.emath.logn(gain, tolerance)),
        ],
        [
            (lambda gain, tolerance: int(np.log(tolerance) / np.log(gain)), "One short"),
            (lambda gain, tolerance: np.log2(tolerance) / np.log2(gain), "round up"),
            (lambda gain, tolerance: round(np.log(tolerance) / np.log(gain)), "should be"),
        ],
    ),
    "measured_means": Answers(
        [(np.array([5, 0, 15]), np.array([[2, 0], [1, 1], [0, 2]]))],
        [
            lambda counts, outcomes: np.repeat(outcomes, counts, axis=0).mean(axis=0),
            lambda counts, outcomes: [sum(counts * mode) / sum(counts) for mode in outcomes.T],
        ],
        [
            (lambda counts, outcomes: outcomes.T @ counts, "totals"),
            (lambda counts, outcomes: (counts * outcomes.T).mean(axis=1), "not of patterns"),
        ],
    ),
    "resting_slopes": Answers(
        [(toy, 2)],
        [by_differences, one_at_a_time],
        [
            (lambda *given: one_at_a_time(*given).T, "Transpose"),
            (lambda *given: by_differences(*given, np.pi / 2), "not by the distance"),
        ],
    ),
    "close_loop": Answers(
        [(toy, B[:5, 1], np.array([0.2, -0.1]), A[:3, :2] / 50)],
        [by_phases, in_place],
        [
            (lambda *given: by_phases(*given, centred=False), "Take the resting"),
            (lambda *given: in_place(*given, from_rest=False), "not zeros"),
            (lambda f, u, w, back: [f(0 * w), *by_phases(f, u, w, back)], "one row for each"),
            (lambda f, inputs, weights, _: [f(u * weights) for u in inputs], "Nothing is fed"),
        ],
    ),
    "recall_examples": Answers(
        [(A, B[:, 0], 3), (B, A[:, 1], 0)],
        [
            lambda s, u, d: (s[d:], [u[t - d] for t in range(d, len(u))]),
            lambda s, u, d: (s[d:], u[: -d or None]),
        ],
        [
            (lambda s, u, d: (s[d:], u[:-d]), "delay of 0"),
            (lambda s, u, d: (s[: len(s) - d], u[d:]), "later input"),
        ],
    ),
}
