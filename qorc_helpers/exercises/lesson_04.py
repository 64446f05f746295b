"""The exercises of lesson 4, the readout."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole

WEAKEST = 1e-30  # the smallest ridge strength that the labs try


def ridge_weights(X: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    """The weights of ridge regression, by SVD."""
    return _filtered(X, Y, lambda s: s / (s**2 + alpha))


def _whole(X: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    """that gives ridge's weights"""
    return ridge_weights(X, Y, alpha)


def _halved(X: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    """that gives half of ridge's weights"""
    return ridge_weights(X, Y, alpha) / 2


def _filtered(X: np.ndarray, Y: np.ndarray, factor: Callable) -> np.ndarray:
    left, strengths, right = np.linalg.svd(X, full_matrices=False)
    return right.T * factor(strengths) @ (left.T @ Y)


def _untransposed(X: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    right = np.linalg.svd(X, full_matrices=False).Vh
    return right @ right @ ridge_weights(X, Y, alpha)


def _weights_or_fit(weights: Any, X: np.ndarray, Y: np.ndarray, alpha: float) -> Any:
    """At the weakest strength, right answers differ in their weights and agree in their fit."""
    return X @ np.asarray(weights) if alpha == WEAKEST else weights


def fit_readout(X: np.ndarray, Y: np.ndarray, alpha: float, solve: Callable) -> Callable:
    """A function from rows of features to predictions, fitted on z-scores."""
    return _readout(X, Y, alpha, solve)


def _readout(
    X: np.ndarray, Y: np.ndarray, alpha: float, solve: Callable, ddof: int = 0
) -> Callable:
    centre, spread, offset = X.mean(0), X.std(0, ddof=ddof), Y.mean(0)
    weights = solve((X - centre) / spread, Y - offset, alpha)
    return lambda rows: (rows - centre) / spread @ weights + offset


def _leaking(X: np.ndarray, *rest: Any) -> Callable:
    readout = fit_readout(X, *rest)
    return lambda rows: readout((rows - rows.mean(0)) / rows.std(0) * X.std(0) + X.mean(0))


def _unscaled(X: np.ndarray, *rest: Any) -> Callable:
    readout = fit_readout(X, *rest)
    return lambda rows: readout(rows * X.std(0) + X.mean(0))


def _predictions(readout: Any, X: np.ndarray, *_: Any) -> np.ndarray:
    if not callable(readout) or readout(X[:3].copy()) is None:
        raise TypeError("write an inner def readout(rows) that returns predictions, and return it.")
    rows = X[:3].copy()
    first = np.array(readout(rows))
    if not np.allclose(first, readout(rows), equal_nan=True):
        raise ValueError("it changes the rows that it is given. Write a = a - b, not a -= b.")
    return first


def readout_errors(readouts: list[Callable], X: np.ndarray, Y: np.ndarray) -> list[float]:
    """The MSE of each readout."""
    return [((readout(X) - Y) ** 2).mean() for readout in readouts]


def _problem(rng: Generator, size: int) -> tuple:
    n_rows = whole(rng, 4, 2 + 2 * size)
    X, Y = numbers(rng, n_rows, whole(rng, 2, 2 * size)), numbers(rng, n_rows, whole(rng, 1, size))
    return X, Y, whole(rng, 1, 300) / 10


def _weak_directions(rng: Generator, size: int, decades: int = 9, alpha: float = 1e-24) -> tuple:
    """Strengths that fall over many decades, and targets that need them all."""
    left, _, right = np.linalg.svd(rng.normal(size=(20, 3 + size)), full_matrices=False)
    X = left * np.logspace(0, -decades, 3 + size) @ right
    return X, X @ numbers(rng, 3 + size, 2), alpha


def _powers(rng: Generator, size: int) -> tuple:
    """Features that are nearly alike, and a target far from 0."""
    x = rng.uniform(0, 1, (60, 1))
    return x ** np.arange(1, 18), 50 + np.sin(size * x), 1e-28, ridge_weights


def _rivals(rng: Generator, size: int) -> tuple:
    X, Y, _ = _problem(rng, size)
    all_weights = numbers(rng, whole(rng, 2, size + 1), X.shape[1], Y.shape[1])
    return [lambda rows, w=weights: rows @ w for weights in all_weights], X, Y


EXERCISES = {
    "column_mse": Exercise(
        lambda predicted, truth: ((predicted - truth) ** 2).mean(0),
        lambda rng, size: tuple(numbers(rng, 2, whole(rng, 2, 2 * size), whole(rng, 2, size + 2))),
        {
            "That is one number for all columns. Use axis=0.": lambda a, b: ((a - b) ** 2).mean(),
            "That is one number for each row. Use axis=0.": lambda a, b: ((a - b) ** 2).mean(1),
            "Square first and average afterwards.": lambda a, b: (a - b).mean(0) ** 2,
            "That is the MAE. Square the errors.": lambda a, b: np.abs(a - b).mean(0),
        },
    ),
    "count_weights": Exercise(
        lambda n_inputs, n_hidden, n_outputs: (
            (n_inputs + 1) * n_hidden + (n_hidden + 1) * n_outputs
        ),
        lambda rng, size: (
            whole(rng, 1, 3 * size),
            whole(rng, 2, 4 * size**2),
            whole(rng, 1, size + 2),
        ),
        {
            "Each hidden unit and each output also has a bias.": lambda i, h, o: i * h + h * o,
            "The outputs have biases too.": lambda i, h, o: (i + 1) * h + h * o,
        },
    ),
    "ridge_weights": Exercise(
        ridge_weights,
        _problem,
        {
            "That is plain least squares. The factor is s / (s**2 + alpha).": (
                lambda X, Y, alpha: ridge_weights(X, Y, 0)
            ),
            "The formula starts with the transpose of R: R.T.": _untransposed,
            "Look at the factor again: s / (s**2 + alpha).": [
                lambda X, Y, alpha: ridge_weights(X, Y, alpha**2),
                lambda X, Y, alpha: _filtered(X, Y, lambda s: 1 / (s + alpha)),
                lambda X, Y, alpha: _filtered(X, Y, lambda s: 1 / (s**2 + alpha)),
                lambda X, Y, alpha: _filtered(X, Y, lambda s: s / (s + alpha)),
            ],
        },
        traps={
            "That works on easy tables, but loses weak directions, as the normal equations do. "
            "Take the SVD of X itself, and never form X.T @ X.": _weak_directions,
            "Right on paper, but digits are lost: @ works from left to right, so Y comes last. "
            "Put (L.T @ Y) in brackets.": partial(_weak_directions, decades=15, alpha=WEAKEST),
        },
        observe=_weights_or_fit,
        tolerance=1e-5,
    ),
    "fit_readout": Exercise(
        fit_readout,
        lambda rng, size: (*_problem(rng, size), _whole if size % 2 else _halved),
        {
            "Add the mean of Y back to the predictions.": (
                lambda X, Y, *rest: fit_readout(X, Y - Y.mean(0), *rest)
            ),
            "That is leakage: scale new rows by the mean and deviation of X.": _leaking,
            "Scale the new rows too, by the mean and deviation that X had at first.": _unscaled,
            "Get the weights from solve, which is not always ridge_weights.": (
                lambda X, Y, alpha, solve: fit_readout(X, Y, alpha, ridge_weights)
            ),
        },
        also_right=[partial(_readout, ddof=1)],
        traps={
            "Take the mean off Y before solving, or it seeps into the weak directions.": _powers
        },
        observe=_predictions,
        subject="the readout's prediction for X[:3]",
    ),
    "readout_errors": Exercise(
        readout_errors,
        _rivals,
        {
            "That is the MAE. Square the errors.": (
                lambda readouts, X, Y: [abs(each(X) - Y).mean() for each in readouts]
            ),
            "That is one number for all readouts. Return a list, with an MSE for each.": [
                lambda *arguments: np.mean(readout_errors(*arguments)),
                lambda *arguments: readout_errors(*arguments)[0],
            ],
            "Average over the columns too: one number for each readout.": (
                lambda readouts, X, Y: [((each(X) - Y) ** 2).mean(0) for each in readouts]
            ),
            "Average the squares; do not add them up.": (
                lambda readouts, X, Y: Y.size * np.array(readout_errors(readouts, X, Y))
            ),
        },
    ),
}
