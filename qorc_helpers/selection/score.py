"""How a fitted step is judged on validation rows, all in z-scores."""

from typing import Any

import numpy as np

from ..data import sliding

THRESHOLD = 0.4  # the root mean square error at which a forecast stops being valid
LOST = 4.0  # squared error past which all free runs are equally bad
PRECISE = 1e-6  # one-step MSE below which more precision earns no credit


def steps_to_reach(distance: int | None, horizon: int) -> int:
    """How many steps take a model `distance` rows ahead. None and 1 mean its own horizon."""
    if distance is None or distance in (1, horizon):
        return 1
    if horizon != 1:
        raise ValueError(
            f"A model with horizon={horizon} predicts {horizon} rows ahead and no other distance. "
            f"Use steps={horizon}, or horizon=1."
        )
    return distance


def steps_valid(squared: np.ndarray, threshold: float = THRESHOLD) -> np.ndarray:
    """From squared errors (runs, steps, columns), each run's steps before it first fails."""
    close = squared.mean(axis=2) <= threshold**2  # NaN is not close
    return close.cumprod(axis=1).sum(axis=1)


def squared_errors(dynamics: Any, z: np.ndarray, steps: int = 1) -> np.ndarray:
    """(rows, columns), `steps` steps ahead. A diverged forecast is infinitely wrong."""
    predicted = dynamics.predict(z, steps)
    return np.fmin((predicted - z[-len(predicted) :]) ** 2, np.inf)


def free_run_errors(dynamics: Any, z: np.ndarray, n_runs: int = 20) -> np.ndarray:
    """(runs, steps, columns): squared errors along runs of up to 100 steps, capped at LOST."""
    window = dynamics.window
    n_steps = max(1, min(100, (len(z) - window) // 2))
    futures = sliding(z[window:], n_steps)
    chosen = np.linspace(0, len(futures) - 1, n_runs).astype(int)
    runs = dynamics.run(dynamics.starts(z[:-n_steps])[chosen], n_steps)
    return np.fmin((runs - futures[chosen]) ** 2, LOST)


def typical_error(dynamics: Any, z: np.ndarray) -> float:
    """The geometric mean of the errors along free runs, which one hard stretch cannot decide."""
    return float(np.exp(np.log(free_run_errors(dynamics, z).mean(axis=2) + 1e-300).mean()))


def score(dynamics: Any, z: np.ndarray) -> float:
    """One error for single steps and free runs together; lower is better.

    It is a geometric mean of MSEs: two parts one step ahead, one part along free runs. Among
    very precise models, the free runs alone decide. Each column is scored alone and counts
    equally, so that one that nothing can predict does not drown the others.
    """
    errors = squared_errors(dynamics, z).mean(axis=0)
    if dynamics.horizon == 1:
        errors = np.cbrt((errors + PRECISE) ** 2 * free_run_errors(dynamics, z).mean(axis=(0, 1)))
    return float(np.exp(np.log(errors.clip(1e-300)).mean()))
