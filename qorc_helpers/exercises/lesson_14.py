"""The exercises of lesson 14, classification."""

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole


def _labels(rng: Generator, size: int) -> tuple:
    n_classes = whole(rng, 3, size + 2)
    return rng.integers(n_classes, size=whole(rng, 2, 2 * size)), n_classes


def _without_the_last_class(rng: Generator, size: int) -> tuple:
    labels, n_classes = _labels(rng, size)
    return labels, n_classes + 1


def _with_every_class(rng: Generator, size: int) -> tuple:
    labels, n_classes = _labels(rng, size)
    return rng.permutation([*labels[1:], *range(n_classes)]), n_classes


def _targets(labels: np.ndarray, n_classes: int) -> np.ndarray:
    return np.where(labels[:, None] == np.arange(n_classes), 1, -1)


def _outputs(rng: Generator, size: int) -> tuple:
    """About two answers in three are right."""
    labels, n_classes = _labels(rng, size)
    outputs = numbers(rng, len(labels), n_classes)
    return outputs, np.where(rng.random(len(labels)) < 0.5, outputs.argmax(axis=1), labels)


def _share(outputs: np.ndarray, labels: np.ndarray) -> float:
    return np.count_nonzero(outputs.argmax(axis=1) == labels) / len(labels)


def _waves(rng: Generator, size: int) -> tuple:
    n_rows, n_inputs, n_waves = (whole(rng, 2, size + 1) for _ in range(3))
    rows, directions = numbers(rng, n_rows, n_inputs), numbers(rng, n_inputs, n_waves)
    return rows, directions, numbers(rng, n_waves), whole(rng, 2, 9) / 10


def _neighbours(rng: Generator, size: int) -> tuple:
    n_new, n_known, n_inputs = (whole(rng, 2, size + 1) for _ in range(3))
    return numbers(rng, n_new, n_inputs), numbers(rng, n_known, n_inputs), whole(rng, 5, 20) / 100


def _turns(new: np.ndarray, known: np.ndarray, scale: float) -> np.ndarray:
    """The scale times the distance, for each pair of a new row and a known one."""
    return scale * np.linalg.norm(new[:, None] - known, axis=2)


def _bell(turns: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * turns**2)


def _accuracies(rng: Generator, size: int) -> tuple:
    """No two are equal, so no tie has to be broken."""
    return tuple(rng.choice(np.arange(40, 100), (2, size + 2), replace=False) / 100)


EXERCISES = {
    "class_targets": Exercise(
        _targets,
        _with_every_class,
        {
            "The other columns get -1, not 0.": lambda *given: _targets(*given).clip(0),
            "The signs are swapped: the label's own column gets +1.": lambda *g: -_targets(*g),
            "Transpose it: a row for each label.": lambda *given: _targets(*given).T,
        },
        traps={
            "Some classes may not occur in labels: make n_classes columns.": _without_the_last_class
        },
    ),
    "share_right": Exercise(
        _share,
        _outputs,
        {
            "Return a share, not a percentage.": lambda *given: 100 * _share(*given),
            "That is a count. Divide by the number of images.": lambda o, y: len(y) * _share(o, y),
            "That is the share of wrong answers.": lambda *given: 1 - _share(*given),
            "Take the largest output, not the smallest.": lambda o, y: _share(-o, y),
            "Find each row's winning column, with argmax(axis=1).": [
                lambda o, y: np.mean(o.argmax() == y),
                lambda o, y: np.mean(o.max(axis=1) == y),
            ],
            "Signs count: a very negative output is a firm no.": lambda o, y: _share(abs(o), y),
        },
    ),
    "wave_features": Exercise(
        lambda rows, directions, offsets, scale: np.cos(offsets + rows @ (scale * directions)),
        _waves,
        {
            "The scale is missing.": lambda x, w, b, s: np.cos(x @ w + b),
            "The offsets are missing.": lambda x, w, b, s: np.cos(s * x @ w),
            "Do not scale the offsets.": lambda x, w, b, s: np.cos(s * (x @ w + b)),
            "The offsets go inside the cosine.": lambda x, w, b, s: np.cos(s * x @ w) + b,
            "Those are the angles. Take their cosine.": lambda x, w, b, s: s * x @ w + b,
        },
    ),
    "nearest_likeness": Exercise(
        lambda new, known, scale: _bell(_turns(new, known, scale)).max(axis=1).mean(),
        _neighbours,
        {
            "Use only the nearest known row.": lambda *given: _bell(_turns(*given)).mean(),
            "Find the nearest for each new row: take the minimum along axis 1.": [
                lambda *given: _bell(_turns(*given).min(axis=0)).mean(),
                lambda *given: _bell(_turns(*given).min()),
            ],
            "The nearest row has the smallest distance, and so the largest likeness.": (
                lambda *given: _bell(_turns(*given).max(axis=1)).mean()
            ),
            "Take the mean last, of the likenesses and not of the distances.": (
                lambda *given: _bell(_turns(*given).min(axis=1).mean())
            ),
            "Return one number, the mean.": lambda *given: _bell(_turns(*given).min(axis=1)),
        },
    ),
    "reported_accuracy": Exercise(
        lambda on_validation, on_test: on_test[on_validation.argmax()],
        _accuracies,
        {
            "That lets the test images choose the scale. Choose on validation.": (
                lambda on_validation, on_test: on_test.max()
            ),
            "That is the winner's validation accuracy. Report its test accuracy.": (
                lambda on_validation, on_test: on_validation.max()
            ),
            "These are accuracies, not errors: the best is the largest.": (
                lambda on_validation, on_test: on_test[on_validation.argmin()]
            ),
        },
    ),
}
