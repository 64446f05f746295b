"""From the errors of held-out forecasts to a band around a new one."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.stats import t

from .pattern import multiplies

DEVIATION = np.sqrt(np.pi / 2)  # a normal error's standard deviation, over its mean size
FREEDOM = 6  # overlapping forecasts say as much about the errors' size as about this many


def band(
    path: np.ndarray,
    tried: np.ndarray,
    truths: np.ndarray,
    history: np.ndarray,
    level: float,
    bounded: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper bounds of one column's forecast, `path`.

    `tried` and `truths` are (origins, steps): the held-out forecasts, and what happened. A
    `bounded` model stays in the range of its history, where its errors grow by factors.
    """
    logs = not bounded and multiplies(history, 1)
    if logs:  # errors grow with the values, so they are measured as ratios
        path, tried = (np.log(each.clip(history.min() / 1e3)) for each in (path, tried))
        truths = np.log(truths)
    misses = np.abs(tried - truths)
    counts = np.isfinite(misses).sum(axis=0)
    sizes = isotonic_regression(np.nanmean(misses, axis=0), weights=counts).x  # never falling

    steps = np.arange(1, len(path) + 1)
    beyond = steps[len(sizes) :] / len(sizes)  # the untested steps, in tested horizons
    growth = np.sqrt(beyond)
    if bounded and sizes[0] > 0:
        doublings = 2 * np.log2(sizes[-1] / sizes[len(sizes) // 2]) * (beyond - 1)
        growth = np.maximum(growth, 2 ** doublings.clip(max=100))
    sizes = np.append(sizes, sizes[-1] * growth)
    sizes *= np.sqrt(1 + steps / len(history))  # the trend that was learnt is uncertain too
    half = t.ppf((1 + level) / 2, FREEDOM) * DEVIATION * sizes

    lower, upper = path - half, path + half
    if logs:
        return np.exp(lower), np.exp(upper.clip(max=300))
    if bounded:
        slack = half[0] + 0.05 * np.ptp(history)
        lower = lower.clip(np.minimum(path, history.min()) - slack)
        upper = upper.clip(max=np.maximum(path, history.max()) + slack)
    return lower.clip(0 if history.min() >= 0 else -np.inf), upper
