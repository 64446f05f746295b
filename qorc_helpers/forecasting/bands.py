"""From the errors of held-out forecasts to a band around a new one."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.stats import t

from .pattern import multiplies

FREEDOM = 6  # errors, in units of their mean size, follow about Student's t with this many


def banded(
    path: np.ndarray,
    tried: np.ndarray,
    truths: np.ndarray,
    history: np.ndarray,
    level: float,
    bounded: bool,
    n_good: int,
) -> np.ndarray:
    """One column's forecast, `path`, with its lower and upper bounds.

    `tried` and `truths` are (origins, steps): the held-out forecasts, and what happened. A
    `bounded` model keeps to the range of its history, and is lost after `n_good` steps.
    """
    logs = not bounded and multiplies(history, 1)
    if logs:  # errors grow with the values, so they are measured as ratios
        tried, truths = np.log(tried.clip(history.min() / 10)), np.log(truths)
    sizes = _error_sizes(np.abs(tried - truths), len(path), bounded)
    sizes *= np.sqrt(1 + np.arange(1, len(path) + 1) / len(history))  # the world moves on
    freedom = min(FREEDOM, len(tried) / 3)  # a few origins say little
    half = t.ppf((1 + level) / 2, freedom) * sizes

    lower, upper = path - half, path + half
    if logs:
        factors = np.exp(half.clip(max=30))
        lower, upper = path / factors, path * factors
    if bounded:
        slack = min(half[0], np.ptp(history)) + np.ptp(history) / 20
        least, most = np.minimum(path, history.min()), np.maximum(path, history.max())
        lower[n_good:], upper[n_good:] = -np.inf, np.inf
        lower, upper = lower.clip(least - slack), upper.clip(max=most + slack)
    if history.min() == 0 and (history % 1 == 0).all():  # counts: an edge at 0.01 would shut out 0
        lower[lower < 0.5] = 0
    return np.clip([path, lower, upper], 0 if history.min() >= 0 else -np.inf, None)


def _error_sizes(misses: np.ndarray, n_steps: int, bounded: bool) -> np.ndarray:
    """The mean error at each step, never falling. Later origins count more.

    Past the tested steps it grows as a random walk's does or, if that is faster and the model is
    `bounded`, goes on doubling as the errors of chaos do.
    """
    weights = np.arange(1, len(misses) + 1)[:, None] * np.isfinite(misses)
    means = np.average(np.nan_to_num(misses), axis=0, weights=weights)
    sizes = isotonic_regression(means, weights=np.isfinite(misses).sum(axis=0)).x
    beyond = np.arange(len(sizes) + 1, n_steps + 1) / len(sizes)  # in tested horizons
    growth = np.sqrt(beyond)
    if bounded and sizes[0] > 0:
        doublings = 1.5 * np.log2(sizes[-1] / sizes[len(sizes) // 4])  # an eighth more than seen
        growth = np.maximum(growth, 2 ** (doublings * (beyond - 1)).clip(max=100))
    return np.append(sizes, sizes[-1] * growth)
