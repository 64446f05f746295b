"""Checks for the exercises. Each knows the answer, and what the usual mistakes produce."""

from collections.abc import Callable
from copy import deepcopy
from math import comb
from typing import Any, NamedTuple

import numpy as np

from .data import LORENZ_EXPONENT


class Exercise(NamedTuple):
    arguments: tuple
    solution: Callable
    mistakes: dict[str, Callable]  # hint -> a function that makes the mistake


_A, _B = np.random.default_rng(1).normal(2, 3, (2, 8, 3))
_U = np.linalg.qr(_A[:3] + 1j * _B[:3])[0]
_SPLITTER = np.array([[0.8, 0.6j], [0.6j, 0.8]]) * np.exp(0.3j)
_OUTCOMES = np.array([[2, 0, 0], [1, 1, 0], [1, 0, 1], [0, 2, 0], [0, 1, 1], [0, 0, 2]])
_P = np.array([0.1, 0.2, 0.05, 0.3, 0.25, 0.1])
_WAVE = np.array([5.0, 1, 3, 2, 2.5, 7, 4, 0, 6])


def _path(step: Callable, state: Any, n: int) -> list:
    return [state := step(state) for _ in range(n)]


def _rows(x: np.ndarray, window: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(x, window)


EXERCISES = {
    "lyapunov_times": Exercise(
        (500, 0.02),
        lambda n, dt: n * dt * LORENZ_EXPONENT,
        {
            "One Lyapunov time is 1 / 0.9056 units of time, so multiply by 0.9056.": (
                lambda n, dt: n * dt / LORENZ_EXPONENT
            ),
            "Turn steps into time first: multiply by dt.": lambda n, dt: n * LORENZ_EXPONENT,
            "That is the time in the system's units. Multiply by 0.9056.": lambda n, dt: n * dt,
        },
    ),
    "worst_miss": Exercise(
        (_A, _B + 3),
        lambda a, b: np.abs(a - b).max(),
        {
            "A miss can be negative. Take abs() before the maximum.": lambda a, b: (a - b).max(),
            "That is the average miss; we want the largest.": lambda a, b: np.abs(a - b).mean(),
        },
    ),
    "z_scores": Exercise(
        (_A, _B),
        lambda a, b: (b - a.mean(0)) / a.std(0),
        {
            "That leaks: the mean and deviation must come from train, not from test.": (
                lambda a, b: (b - b.mean(0)) / b.std(0)
            ),
            "Each column needs its own mean and deviation: use axis=0.": (
                lambda a, b: (b - a.mean()) / a.std()
            ),
        },
    ),
    "pairs": Exercise(
        (_A,),
        lambda a: (a[:-1], a[1:]),
        {
            "That predicts the past. Inputs come first, targets one row later.": (
                lambda a: (a[1:], a[:-1])
            ),
            "Each target equals its input. Shift the targets by one row.": lambda a: (a, a),
        },
    ),
    "coincidence": Exercise(
        (_SPLITTER,),
        lambda u: abs(u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0]) ** 2,
        {
            "You added probabilities, as for distinguishable photons. Add the amplitudes.": (
                lambda u: abs(u[0, 0] * u[1, 1]) ** 2 + abs(u[0, 1] * u[1, 0]) ** 2
            ),
            "Photons' amplitudes are added, not subtracted.": lambda u: abs(np.linalg.det(u)) ** 2,
            "The amplitude is complex. Take abs() before squaring.": (
                lambda u: (u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0]) ** 2
            ),
            "That is the amplitude. A probability is abs(amplitude) ** 2.": (
                lambda u: u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0]
            ),
        },
    ),
    "circuit_matrix": Exercise(
        (_U, _A[0]),
        lambda u, x: u @ np.diag(np.exp(1j * x)) @ u,
        {
            "Use @ for a matrix product; * multiplies entry by entry.": (
                lambda u, x: u * np.diag(np.exp(1j * x)) * u
            ),
            "A phase turns an amplitude: exp(1j * phase), with the 1j.": (
                lambda u, x: u @ np.diag(np.exp(x)) @ u
            ),
            "A phase shifter multiplies by exp(1j * phase), not by the phase.": (
                lambda u, x: u @ np.diag(x) @ u
            ),
        },
    ),
    "count_outcomes": Exercise(
        (7, 3),
        lambda m, n: comb(m + n - 1, n),
        {
            "That counts unbunched outcomes only. Photons may share a mode.": comb,
            "The photons are identical, so their order does not count.": lambda m, n: m**n,
            "Between m modes there are m - 1 walls, not m.": lambda m, n: comb(m + n, n),
        },
    ),
    "post_select": Exercise(
        (_P, _OUTCOMES),
        lambda p, o: p[o.max(1) == 1] / p[o.max(1) == 1].sum(),
        {
            "Right outcomes. Now divide by their sum.": lambda p, o: p[o.max(1) == 1],
            "You kept the bunched outcomes. Keep those whose largest count is 1.": (
                lambda p, o: p[o.max(1) > 1] / p[o.max(1) > 1].sum()
            ),
        },
    ),
    "column_mse": Exercise(
        (_A, _B),
        lambda a, b: ((a - b) ** 2).mean(0),
        {
            "That is one number for all columns. Use axis=0.": lambda a, b: ((a - b) ** 2).mean(),
            "Square first and average afterwards.": lambda a, b: (a - b).mean(0) ** 2,
            "That is the MAE. Square the errors.": lambda a, b: np.abs(a - b).mean(0),
        },
    ),
    "count_weights": Exercise(
        (6, 64, 3),
        lambda i, h, o: (i + 1) * h + (h + 1) * o,
        {
            "Each hidden unit and each output also has a bias.": lambda i, h, o: i * h + h * o,
            "The outputs have biases too.": lambda i, h, o: (i + 1) * h + h * o,
        },
    ),
    "free_run": Exercise(
        (lambda x: 3.9 * x * (1 - x), 0.3, 5),
        _path,
        {
            "Every step starts from the same state. Feed each result back in.": (
                lambda step, x, n: [step(x)] * n
            ),
            "Leave the start out: the first entry is step(start).": (
                lambda step, x, n: [x, *_path(step, x, n - 1)]
            ),
            "Leave the start out: return n_steps entries.": lambda f, x, n: [x, *_path(f, x, n)],
        },
    ),
    "valid_steps": Exercise(
        (np.array([0.0, 0.1, 0.3, 0.5, 0.2, 0.1, 0.9]), 0.4),
        lambda e, limit: np.argmax(e > limit),
        {
            "Coming back by luck does not count. Stop at the first error above the threshold.": (
                lambda e, limit: (e <= limit).sum()
            ),
            "One too many: the step that fails is not valid.": lambda e, t: np.argmax(e > t) + 1,
        },
    ),
    "count_monomials": Exercise(
        (3, 5),
        lambda c, d: comb(c + d, d) - 1,
        {
            "Leave out the constant term.": lambda c, d: comb(c + d, d),
            "That is the highest degree alone. Add the lower ones.": lambda c, d: comb(
                c + d - 1, d
            ),
        },
    ),
    "kaplan_yorke": Exercise(
        (np.array([0.9, 0.1, -14.0]),),
        lambda s: 2 + (s[0] + s[1]) / abs(s[2]),
        {
            "The third exponent is negative: take its absolute value.": (
                lambda s: 2 + (s[0] + s[1]) / s[2]
            ),
            "Add the second exponent too; a model's is not exactly 0.": lambda s: 2 - s[0] / s[2],
        },
    ),
    "shot_error": Exercise(
        (0.2, 400),
        lambda p, n: np.sqrt(p * (1 - p) / n),
        {
            "That is the variance. Take its square root.": lambda p, n: p * (1 - p) / n,
            "That is the error of the count, not of the share.": lambda p, n: np.sqrt(
                p * (1 - p) * n
            ),
        },
    ),
    "chip_seconds": Exercise(
        (1e4, 0.1, 3, 5e6),
        lambda k, t, n, rate: k / t**n / rate,
        {
            "Every photon must survive: use transmittance ** n_photons.": (
                lambda k, t, n, rate: k / t / rate
            ),
            "Loss calls for more runs, so divide by the chance of survival.": (
                lambda k, t, n, rate: k * t**n / rate
            ),
        },
    ),
    "forecast_variance": Exercise(
        (_P, _A[:6, 0], 100),
        lambda p, w, n: (p @ w**2 - (p @ w) ** 2) / n,
        {
            "Subtract the square of the mean, (p @ w) ** 2.": lambda p, w, n: p @ w**2 / n,
            "Outcomes are not independent: C also has the entries -p[i] * p[j] / shots.": (
                lambda p, w, n: w**2 @ (p * (1 - p)) / n
            ),
            "That is for one run. Divide by the shots.": lambda p, w, n: p @ w**2 - (p @ w) ** 2,
        },
    ),
    "time_gained": Exercise(
        (8e-6, 5e-7),
        lambda a, b: np.log(a / b) / 2,
        {
            "An MSE is a squared error. Take the square root first.": lambda a, b: np.log(a / b),
            "Use the natural logarithm, np.log.": lambda a, b: np.log10(a / b) / 2,
            "The ratio is upside down: a smaller error gains time.": lambda a, b: np.log(b / a) / 2,
        },
    ),
    "count_windows": Exercise(
        (100, 8, 3, 2),
        lambda n, back, gap, ahead: n - back - gap - ahead + 1,
        {
            "One short: a series exactly as long as one sample holds one.": (
                lambda n, back, gap, ahead: n - back - gap - ahead
            ),
            "The gap takes up rows too.": lambda n, back, gap, ahead: n - back - ahead + 1,
        },
    ),
    "delay_rows": Exercise(
        (_WAVE, 3),
        _rows,
        {
            "The last window is missing: there are len(x) - window + 1.": lambda x, w: _rows(x, w)[
                :-1
            ],
            "Put the oldest value first.": lambda x, w: _rows(x, w)[:, ::-1],
            "Windows overlap: move on by one value each time.": lambda x, w: x.reshape(-1, w),
        },
    ),
    "honest_score": Exercise(
        (np.array([0.5, 0.2, 0.3]), np.array([0.1, 0.4, 0.35])),
        lambda val, test: test[val.argmin()],
        {
            "You chose on the test errors. Choose on validation.": lambda val, test: test.min(),
            "That is the winner's validation error. Report its test error.": lambda v, t: v.min(),
        },
    ),
    "range_mse": Exercise(
        (_A[:4], _B[:4], _B),
        lambda a, b, s: (((a - b) / np.ptp(s, axis=0)) ** 2).mean(),
        {
            "Take the range of the whole series, not of the test rows.": (
                lambda a, b, s: (((a - b) / np.ptp(b, axis=0)) ** 2).mean()
            ),
            "Each column has its own range: use axis=0.": (
                lambda a, b, s: (((a - b) / np.ptp(s)) ** 2).mean()
            ),
            "Divide by the range before squaring.": (
                lambda a, b, s: ((a - b) ** 2 / np.ptp(s, axis=0)).mean()
            ),
        },
    ),
    "persistence_mse": Exercise(
        (_WAVE, 2),
        lambda x, k: ((x[k:] - x[:-k]) ** 2).mean(),
        {
            "That looks one row ahead. Shift by k.": lambda x, k: (np.diff(x) ** 2).mean(),
            "np.roll wraps the end round to the start. Use slices.": (
                lambda x, k: ((x - np.roll(x, k)) ** 2).mean()
            ),
        },
    ),
    "skill": Exercise(
        (0.2, 0.8),
        lambda mse, simple: 1 - mse / simple,
        {
            "That is the share of the error that remains. Take it from 1.": lambda a, b: a / b,
            "The ratio is upside down: divide by the simple model's MSE.": lambda a, b: 1 - b / a,
        },
    ),
}

CORRECT = "Correct."


def _same(a: Any, b: Any) -> bool:
    try:
        return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-3, atol=0)
    except (TypeError, ValueError):
        return False


def _shape(answer: Any) -> Any:
    return (
        tuple(map(_shape, answer))
        if isinstance(answer, tuple)
        else np.shape(np.array(answer, object))
    )


def feedback(name: str, attempt: Callable) -> str:
    """What to tell a student about their function."""
    arguments, solution, mistakes = EXERCISES[name]
    try:
        answer = attempt(*deepcopy(arguments))
    except Exception as error:
        return f"Not yet. Your function raised {type(error).__name__}: {error}"
    if answer is None or answer is ...:
        return "Not done yet: make the function return its answer, then run this cell again."
    expected = solution(*arguments)
    if _same(answer, expected):
        return CORRECT
    for hint, mistake in mistakes.items():
        if _same(answer, mistake(*arguments)):
            return f"Not yet. {hint}"
    if _shape(answer) != _shape(expected):
        return (
            f"Not yet. The answer has the shape {_shape(expected)}, but yours has {_shape(answer)}."
        )
    with np.printoptions(precision=4, threshold=12, legacy="1.25"):
        given = ", ".join("a function" if callable(a) else repr(a) for a in arguments)
        return f"Not yet. Given\n{given}\nthe answer is\n{expected!r}\nbut yours is\n{answer!r}"


def check(attempt: Callable) -> None:
    """Try an exercise's function on an example and print the verdict. It never raises."""
    name = attempt.__name__
    known = name in EXERCISES
    print(
        feedback(name, attempt) if known else f"No exercise is called {name}: keep the stub's name."
    )


def verify(name: str, solution: Callable) -> None:
    """Raise unless a lesson's own solution passes its check."""
    if (verdict := feedback(name, solution)) != CORRECT:
        raise AssertionError(verdict)
