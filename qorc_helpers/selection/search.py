"""Choose settings on validation data. All the work goes through joblib."""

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
from ..photonics.optics import n_occupations
from ..reservoir import PhotonicReservoir
from ..support.checks import as_series, check_columns, column_names, whole_number
from ..support.progress import progress

WINDOWS = (1, 2, 3, 4, 6, 8, 12, 16)
SCALES = (0.02, 0.04, 0.08, 0.15, 0.3, 0.5, 0.8, 1.3)
SIZES = ((4, 1), (5, 2), (6, 3), (8, 3), (7, 4), (8, 4), (7, 5), (8, 5))  # (modes, photons)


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


def _score(
    model: Forecaster, train: Any, val: Any, steps: int | None, skip: int, /, **settings: Any
) -> dict:
    """Fit with these settings and score the validation rows after the first `skip`."""
    fitted = clone(model).set_params(**clone(settings, safe=False)).fit(train, val)
    z = fitted._z_scores(val, "val", 1)[1][skip - fitted.window_ :]
    if steps is None and fitted.horizon_ == 1:
        return {"error": fitted._skill(z)}
    predicted = fitted._ahead(z, steps or 1)
    return {"error": np.fmin(np.mean((predicted - z[-len(predicted) :]) ** 2), np.inf)}


def _refit(model: Forecaster, settings: dict, table: pd.DataFrame, train: Any, val: Any) -> Any:
    best = clone(model).set_params(**clone(settings, safe=False))
    _one_thread(best.fit, train=train, val=val)
    best.search_ = table.sort_values("error", kind="stable", ignore_index=True)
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
    of two parts one-step MSE (plus 1e-6) and one part MSE of free runs of up to 100 steps. The
    result's `search_` is the table of all that was tried, best first.
    """
    combinations = list(ParameterGrid(grid))
    skip = max(whole_number("window", each.get("window", model.window)) for each in combinations)
    val = as_series(val, "val", skip + (1 if steps is None else whole_number("steps", steps)))
    table = sweep(partial(_score, model, train, val, steps, skip), grid, n_jobs)
    return _refit(model, combinations[table["error"].argmin()], table, train, val)


def _circuits(n_inputs: int, n_columns: int) -> list[tuple[int, int]]:
    """Sizes to try, smallest first. None has exactly one mode per input: that has a blind spot."""
    sizes = {(m, n) for m, n in SIZES if m != n_inputs and m > min(n_columns, 6)}
    sizes = {(m, n) for m, n in sizes if n_occupations(min(n_inputs + 1, m), n) <= 330}  # few terms
    if 6 < n_inputs <= 10 or 6 < n_columns <= 10:
        sizes |= {(1 + (n_inputs if n_inputs <= 10 else n_columns), n) for n in (1, 2, 3)}
    return sorted(sizes, key=lambda size: (n_occupations(*size), size))


def tune(
    train: Any, val: Any, max_window: int = 16, random_state: int = 0, n_jobs: int | None = None
) -> Forecaster:
    """Search window, input scale and circuit size; return the best fitted `Forecaster`.

    Three rounds: each window with a middling circuit; each size for the best windows; each
    scale for the best sizes. The score is that of `search`, so a model must also run
    freely. The result's `search_` is the table of all that was tried.
    """
    names, train = column_names(train), as_series(train, "train", min_rows=20)
    n_columns = train.shape[1]
    check_columns(val, n_columns, names, "val")
    val = as_series(val, "val", min_rows=4)
    longest = min(whole_number("max_window", max_window), len(val) // 3, len(train) // 8)
    windows = [w for w in WINDOWS if w == 1 or (w <= longest and w * n_columns <= 48)]
    encodings: list[tuple] = [(w, None) for w in windows]
    encodings += [(w, (0,)) for w in windows if n_columns > 1 and w in (2, 4)]
    encodings += [(w, (0, w - 3, w - 2, w - 1)) for w in windows if n_columns == 1 and w > 6]

    model = Forecaster(PhotonicReservoir(random_state=random_state))
    score = partial(_score, model, train, val, None, windows[-1])
    keys = "window", "lags", "features__n_modes", "features__n_photons", "features__input_scale"
    tried: dict[tuple, float] = {}

    def attempt(candidates: list[tuple]) -> list[tuple]:
        """Score the new candidates; return all so far, best first."""
        new = [each for each in dict.fromkeys(candidates) if each not in tried]
        grid = [{key: [value] for key, value in zip(keys, each, strict=True)} for each in new]
        if new:
            tried.update(zip(new, sweep(score, grid, n_jobs)["error"], strict=True))
        return sorted(tried, key=tried.__getitem__)

    def sizes(encoding: tuple, most: float = np.inf) -> list[tuple[int, int]]:
        window, lags = encoding
        circuits = _circuits(n_columns * (len(lags) if lags else window), n_columns)
        most = min(most, max(len(train), 60))
        return [size for size in circuits if n_occupations(*size) <= most]

    ranked = attempt([(*e, *sizes(e, 215)[-1], scale) for e in encodings for scale in (0.15, 0.5)])
    best_scale = {each[:2]: each[-1] for each in reversed(ranked)}
    finalists = [*list(dict.fromkeys(each[:2] for each in ranked))[:2], (1, None)]
    ranked = attempt([(*e, *size, best_scale[e]) for e in finalists for size in sizes(e)])
    ranked = attempt([(*each[:-1], scale) for each in ranked[:2] for scale in SCALES])

    columns = [key.removeprefix("features__") for key in keys]
    table = pd.DataFrame(list(tried), columns=columns).assign(error=list(tried.values()))
    return _refit(model, dict(zip(keys, ranked[0], strict=True)), table, train, val)
