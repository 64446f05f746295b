import numpy as np

from . import A, Answers, B


def by_slices(x, lags):
    first = max(lags)
    return np.array([x[first - lag : len(x) - 1 - lag] for lag in lags]).T, np.diff(x)[first:]


def by_rows(x, lags, first=None):
    times = range(max(lags) if first is None else first, len(x) - 1)
    return [[x[t - lag] for lag in lags] for t in times], [x[t + 1] - x[t] for t in times]


def without_newest(x, lags):
    return by_slices(x, [max(lags)])


def least_squares(inputs, changes):
    return lambda rows: rows @ np.linalg.lstsq(inputs, changes)[0]


def misses(examples, fit, train, val, delays):
    for delay in delays:
        inputs, changes = examples(val, [0, delay])
        yield changes - fit(*examples(train, [0, delay]))(inputs)


def in_place(predict, history, lags, n_steps, shift=1):
    past = np.append(history, np.zeros(n_steps))
    for t in range(len(history), len(past)):
        past[t] = past[t - 1] + predict(past[:t][-shift - np.array([lags])]).item()
    return past[-n_steps:]


def newest_first(predict, history, lags, n_steps):
    past = list(history[::-1])
    for _ in range(n_steps):
        past.insert(0, past[0] + predict([[past[lag] for lag in lags]])[0])
    return past[:n_steps][::-1]


def run_without_unpacking(predict, history, lags, n_steps):
    values = list(history)
    while len(values) < len(history) + n_steps:
        values.append(values[-1] + predict(np.array([[values[~lag] for lag in lags]])))
    return np.array(values[len(history) :])


ANSWERS = {
    "count_windows": Answers(
        [(100, 8, 3, 2), (2, 1, 0, 1), (700, 4, 0, 13)],
        [
            lambda n, b, g, a: len(range(b + g + a, n + 1)),
            lambda n, b, g, a: max(0, n + 1 - a - g - b),
        ],
        [
            (lambda n, b, g, a: n - b - 2 * a, "should be"),
            (lambda n, b, g, a: n - (b + g + a), "One short"),
            (lambda n, b, g, a: n // (b + g + a), "Samples overlap"),
        ],
    ),
    "delay_rows": Answers(
        [(A[:, 0], 4), (B[:, 1], 1), (A[0], 3)],
        [
            lambda x, w: [list(x[i - w : i]) for i in range(w, len(x) + 1)],
            lambda x, w: np.column_stack([x[i : len(x) - w + 1 + i] for i in range(w)]),
        ],
        [
            (lambda x, w: np.column_stack([x[:-2], x[1:-1], x[2:]]), "shape"),
            (lambda x, w: np.array([x[i : i + w] for i in range(len(x) - w)]), "last window"),
        ],
    ),
    "lagged_examples": Answers(
        [(A[:, 0], [0, 3]), (B[:, 2], [5, 1, 2]), (A[0], [0])],
        [by_slices, by_rows],
        [
            (lambda x, lags: by_rows(x, lags, 0), "wraps round"),
            (lambda x, lags: by_rows(x, lags, lags[-1]), "largest lag"),
            (lambda x, lags: (by_slices(x, lags)[0].T, by_slices(x, lags)[1]), "Transpose"),
            (lambda x, lags: by_rows(x, lags, max(lags) + 1), "should be"),
            (lambda x, lags: by_slices(x, sorted(lags)), "order of lags"),
        ],
    ),
    "delay_errors": Answers(
        [(by_slices, least_squares, A[:, 0], B[:, 0], [3, 1, 4])],
        [
            lambda *given: [miss @ miss / len(miss) for miss in misses(*given)],
            lambda *given: np.array([np.square(miss).mean() for miss in misses(*given)]),
        ],
        [
            (lambda *given: [abs(miss).mean() for miss in misses(*given)], "should be"),
            (lambda e, f, a, b, d: [np.mean(m**2) for m in misses(e, f, a, a, d)], "training"),
            (lambda e, *rest: [np.mean(m**2) for m in misses(without_newest, *rest)], "newest"),
        ],
    ),
    "run_with_memory": Answers(
        [(lambda rows: np.sin(rows) @ [1, -2], A[:, 0], [4, 0], 9)],
        [in_place, newest_first],
        [
            (lambda *given: in_place(*given, shift=0), "Lag 0 is the newest"),
            (lambda *given: [[value] for value in in_place(*given)], "its one number"),
            (lambda f, x, lags, n: in_place(f, x, lags, 1).repeat(n), "should be"),
            (run_without_unpacking, "Take its one number"),
        ],
    ),
}
