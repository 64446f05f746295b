"""Try the settings of a grid on validation rows. All the work goes through joblib."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits

from ..forecaster import Forecaster
from ..support.checks import as_series, whole_number
from ..support.progress import progress
from .score import score, squared_errors, steps_to_reach


def _one_thread(function: Callable, **settings: Any) -> Any:
    """Threads change the order of sums; one thread gives the same bits on every backend."""
    with threadpool_limits(1):
        return function(**settings)


def sweep(function: Callable, grid: Any, n_jobs: int | None = None) -> pd.DataFrame:
    """Call `function` with each combination of settings, and tabulate settings and results.

    Parameters
    ----------
    function
        Takes the settings as keywords; returns a number or a dict of them.
    grid : dict of lists, or list of such dicts
    n_jobs : int or None
        As in joblib. Inside ``joblib.parallel_config(backend="dask")`` the cluster is used.

    Examples
    --------
    >>> sweep(lambda seed: seed**2, {"seed": [2, 3]})["result"].tolist()
    [4, 9]
    """
    combinations = list(ParameterGrid(grid))
    jobs = (delayed(_one_thread)(function, **settings) for settings in combinations)
    results = Parallel(n_jobs, return_as="generator")(jobs)
    results = list(progress(results, "Trying settings", len(combinations)))
    return pd.DataFrame(
        settings | (result if isinstance(result, dict) else {"result": result})
        for settings, result in zip(combinations, results, strict=True)
    )


def _error(model: Forecaster, train: Any, val: Any, steps: int | None, skip: int) -> float:
    fitted = clone(model).fit(train, val)
    dynamics = fitted.dynamics_
    z = fitted.z_scores(val, "val")[1][skip - dynamics.window :]
    if steps is None and dynamics.horizon == 1:
        return score(dynamics, z)
    return squared_errors(dynamics, z, steps_to_reach(steps, dynamics.horizon)).mean()


def validation_errors(
    models: list[Forecaster], train: Any, val: Any, steps: int | None, skip: int, n_jobs: int | None
) -> np.ndarray:
    """Fit each model, and score it on `val`, whose first `skip` rows serve as history only."""
    error = partial(_error, train=train, val=val, steps=steps, skip=skip)
    return sweep(error, {"model": models}, n_jobs)["result"].to_numpy()


def refit_best(best: Any, tried: pd.DataFrame, train: Any, val: Any) -> Forecaster:
    """Fit the winner, and give it the table `tried` as its `search_`."""
    _one_thread(best.fit, train=train, val=val)
    best.search_ = tried.sort_values("error", kind="stable", ignore_index=True)
    return best


def search(
    model: Forecaster,
    grid: Any,
    train: Any,
    val: Any,
    steps: int | None = None,
    n_jobs: int | None = None,
) -> Forecaster:
    """Try each combination in `grid` on `model`, and return the best, fitted.

    `grid` uses scikit-learn's names, such as ``{"features__input_scale": [0.1, 0.3]}``. The
    score is the validation MSE in z-scores `steps` rows ahead. By default it is a geometric mean
    of two parts one-step MSE (plus 1e-6) and one part MSE of free runs of up to 100 steps. All
    candidates are scored on the same rows, equally far ahead. The result's `search_` is the
    table of all that was tried, best first.
    """
    if not isinstance(model, Forecaster):
        raise ValueError(f"model is a {type(model).__name__}. Put it inside a Forecaster.")
    combinations = list(ParameterGrid(grid))
    if not combinations:
        raise ValueError("The grid is empty. Give settings to try, such as {'window': [1, 2]}.")
    models = [clone(model).set_params(**clone(each, safe=False)) for each in combinations]
    skip = max(whole_number("window", each.window) for each in models)
    horizons = {whole_number("horizon", each.horizon) for each in models}
    least = 1 if steps is None else whole_number("steps", steps)
    distances = {horizon * steps_to_reach(least, horizon) for horizon in horizons}
    if len(distances) > 1:
        raise ValueError(
            f"The horizons {sorted(horizons)} aim at different rows, so their errors cannot be "
            "compared. Search each alone or, to set horizon=k against horizon=1, pass steps=k."
        )
    as_series(val, "val", skip + max(distances))
    errors = validation_errors(models, train, val, steps, skip, n_jobs)
    tried = pd.DataFrame(combinations).assign(error=errors)
    return refit_best(models[errors.argmin()], tried, train, val)
