import numpy as np

from . import A, Answers, B

DOUBT = np.cov(A.T) / 50


def bend(rows):
    return np.tanh(rows @ A[:3] / 20) + rows**2 / 9


def central(step, state, nudge=1e-5):
    nudges = nudge * np.eye(len(state))
    columns = [step(np.array([state + each, state - each])) for each in nudges]
    return np.column_stack([(up - down) / (2 * nudge) for up, down in columns])


def by_precisions(state, doubt, row, noise):
    """Precisions add, and weigh the two guesses."""
    precision = np.linalg.inv(doubt)
    after = np.linalg.inv(precision + np.eye(len(state)) / noise**2)
    return after @ (precision @ state + row / noise**2), after


def by_solving(state, doubt, row, noise):
    gain = np.linalg.solve(doubt + np.diag([noise**2] * len(row)), doubt).T
    return state + gain @ (row - state), (np.eye(len(row)) - gain) @ doubt


def by_entries(state, doubt, row, noise):
    gain = doubt / (doubt + noise**2 * np.eye(len(row)))
    return state + gain @ (row - state), doubt - gain @ doubt


def in_place(predict, correct, rows, noise):
    states, doubt = rows.copy(), np.diag(np.full(rows.shape[1], noise**2))
    for t in range(1, len(rows)):
        states[t], doubt = correct(*predict(states[t - 1], doubt), rows[t], noise)
    return states


def beliefs(predict, correct, rows, noise):
    if len(rows) == 1:
        return [(rows[0], np.eye(len(rows[0])) * noise * noise)]
    earlier = beliefs(predict, correct, rows[:-1], noise)
    return [*earlier, correct(*predict(*earlier[-1]), rows[-1], noise)]


ANSWERS = {
    "shrunk_slope": Answers(
        [(2.0, 1.0, 0.5), (-0.7, 3.0, 4.0), (1.5, 0.2, 0.0)],
        [lambda a, s, n: a / (1 + (n / s) ** 2), lambda a, s, n: a * (s / np.hypot(s, n)) ** 2],
        [
            (lambda a, s, n: a / (1 + n / s), "Variances add"),
            (lambda a, s, n: 1 / (1 + (n / s) ** 2), "factor alone"),
            (lambda a, s, n: a * (1 - (n / s) ** 2), "should be"),
        ],
    ),
    "blend": Answers(
        [(1.0, 0.04, 2.0, 0.5), (-3.0, 9.0, 4.0, 2.0)],
        [
            lambda g, d, r, n: np.average([g, r], weights=[1 / d, 1 / n**2]),
            lambda g, d, r, n: (g * n**2 + r * d) / (d + n**2),
        ],
        [
            (lambda g, d, r, n: (g * d + r * n**2) / (d + n**2), "swapped"),
            (lambda g, d, r, n: (g * n + r * d) / (d + n), "Square it"),
            (lambda g, d, r, n: (g + r) / 2, "should be"),
        ],
    ),
    "step_slopes": Answers(
        [(bend, B[0]), (bend, A[1] / 5)],
        [central, lambda f, x: (f(x + 1e-5 * np.eye(len(x))) - f(np.array([x]))).T / 1e-5],
        [
            (lambda f, x: central(f, x).T, "Transpose"),
            (lambda f, x: (f(x + 1e-6 * np.eye(len(x))) - f(x[None])).T, "Divide"),
            (lambda f, x: np.diag(np.diag(central(f, x))), "should be"),
        ],
    ),
    "carry_doubt": Answers(
        [(DOUBT, B[:3], 0.3), (np.eye(2), A[:2, :2], 2.0)],
        [
            lambda d, j, s: np.einsum("ia,ab,kb->ik", j, d, j) + np.diag([s * s] * len(d)),
            lambda d, j, s: j @ (j @ d).T + np.identity(len(j)) * s**2,
        ],
        [
            (lambda d, j, s: j.T @ d @ j + s**2 * np.eye(len(d)), "on the right"),
            (lambda d, j, s: j @ d @ j.T + s**2, "diagonal only"),
            (lambda d, j, s: j * d * j.T + s**2 * np.eye(len(d)), "entry by entry"),
        ],
    ),
    "correct_state": Answers(
        [(A[0], DOUBT, B[0], 0.4), (A[1, :2], np.eye(2), B[1, :2], 3.0)],
        [by_precisions, by_solving],
        [
            (by_entries, "entry by entry"),
            (lambda x, d, row, n: by_solving(x, d, row, np.sqrt(n)), "Square it"),
            (lambda x, d, row, n: (by_solving(x, d, row, n)[0], d), "must shrink"),
            (lambda x, d, row, n: by_solving(x, d, x + (x - row), n), "away from the row"),
        ],
    ),
    "filter_rows": Answers(
        [(lambda x, d: (np.sin(x), d + DOUBT), by_solving, A, 0.7)],
        [in_place, lambda *given: [state for state, _ in beliefs(*given)]],
        [
            (lambda *given: in_place(*given)[1:], "first state"),
            (lambda p, *rest: in_place(lambda x, d: (x, d), *rest), "Predict before"),
            (
                lambda p, c, rows, n: in_place(p, lambda *given: c(*given[:3], n), rows, n**0.5),
                "square the noise",
            ),
            (lambda p, c, rows, n: rows, "should be"),
        ],
    ),
}
