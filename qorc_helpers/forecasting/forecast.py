"""One call from a series to its forecast, with a band."""

from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.base import clone

from ..forecaster import Forecaster
from ..support.checks import as_series, whole_number
from ..tables.clock import Clock
from .bands import banded
from .candidates import ORDINARY, SEASONAL, candidates, seasons_found, verdict
from .fence import fence, outside
from .judging import paths_from, trends, truths_from
from .periods import find_periods
from .seasons import SteadyForecaster, deviations

MIN_ROWS, MAX_ROWS = 12, 20_000
MAX_COLUMNS, MAX_STEPS = 50, 10_000
N_ORIGINS, MAX_TESTED = 40, 1500
NEAR = 24  # steps that count in full


@dataclass(frozen=True, repr=False, eq=False)
class Forecast:
    """What `forecast` returns.

    Attributes
    ----------
    values, lower, upper : DataFrame
        The forecast and its band, in the series' units, with its times continued.
    level : float
        The share of true values that the band is meant to hold.
    model : Forecaster
        What made the values.
    scores : Series
        Each model's error in the trial forecasts, smallest first: the mean absolute error in
        standard deviations, averaged geometrically over steps and columns, and at least 1e-4.
    verdict : str
    """

    values: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame
    level: float
    model: Forecaster
    scores: pd.Series
    verdict: str

    def table(self) -> pd.DataFrame:
        """Each column's forecast with its bounds beside it, as for `save_series`."""
        parts = {"": self.values, " lower": self.lower, " upper": self.upper}
        places = range(self.values.shape[1])
        columns = [part.iloc[:, [i]].add_suffix(end) for i in places for end, part in parts.items()]
        return pd.concat(columns, axis=1)

    def __repr__(self) -> str:
        rows = self.table().to_string(max_rows=6, max_cols=9)
        return f"Forecast with a {100 * self.level:g}% band. {self.verdict}\n{rows}"


def forecast(series: Any, n_steps: int, level: float = 0.9) -> Forecast:
    """Choose a model for `series`, refit it on all rows, and run it for `n_steps` more.

    Reservoirs, the same without photons, and the last value or season repeated are fitted on the
    earlier rows, and judged by forecasts from up to 40 origins in the later ones. The chosen
    model's errors there give the band. Of a series past 20,000 rows, the latest are used.

    Examples
    --------
    >>> result = forecast([10, 20, 30, 20] * 6, n_steps=4)
    >>> result.values[0].round().tolist()
    [10.0, 20.0, 30.0, 20.0]
    """
    n_steps = whole_number("n_steps", n_steps, 1, MAX_STEPS)
    whole = _checked(series, level)
    table = whole.iloc[-MAX_ROWS:]
    varies = np.ptp(table.to_numpy(), axis=0) > 0
    modelled = varies if varies.any() else ~varies  # constant columns just go on
    rows = table.loc[:, modelled]
    history = rows.to_numpy()

    n_held = min(len(rows) // 2, max(n_steps + 24, len(rows) // 3))
    n_tested = min(n_steps, n_held * 3 // 4, MAX_TESTED)
    origins = np.unique(np.linspace(len(rows) - n_held, len(rows) - 1, N_ORIGINS).astype(int))
    periods = find_periods(history, Clock.of(rows, rows.index))
    models = candidates(rows.iloc[:-n_held], periods)
    truths = truths_from(history, origins, n_tested)
    tried = {name: paths_from(model, history, origins, n_tested) for name, model in models.items()}
    scores = pd.Series({name: _error(paths, truths, history) for name, paths in tried.items()})
    chosen = _choose(scores, n_held / min(n_tested, NEAR), history, max([3, *periods[:1]]))

    model, n_good = _refitted(models[chosen], rows, n_steps)
    predicted = model.rollout(rows, n_steps)
    parts = np.tile(table.to_numpy()[-1], (3, n_steps, 1))  # values, lower, upper
    for i, place in enumerate(np.flatnonzero(modelled)):
        path, trials = predicted.to_numpy()[:, i], (tried[chosen][..., i], truths[..., i])
        parts[..., place] = banded(path, *trials, history[:, i], level, chosen in ORDINARY, n_good)
    values, lower, upper = (pd.DataFrame(part, predicted.index, table.columns) for part in parts)
    values.attrs = predicted.attrs if modelled.all() else {}

    words = verdict(chosen, scores, len(origins), n_tested)
    if chosen not in ORDINARY:
        words += seasons_found(periods)
    if n_good < n_steps:
        words += f" After {n_good} rows it left the known range, and goes on at the median."
    elif n_tested < n_steps:
        words += f" Beyond {n_tested} rows the band is extended, not tested."
    if len(whole) > MAX_ROWS:
        words += f" Only the latest {MAX_ROWS:,} rows were used."
    scores = scores.sort_values(kind="stable").rename("error (standard deviations)")
    return Forecast(values, lower, upper, float(level), model, scores, words)


def _checked(series: Any, level: Any) -> pd.DataFrame:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, as 0.9 for a 90% band, not {level!r}.")
    if isinstance(series, str | Path):
        raise ValueError(f"series must hold values. For a file, use read_series({str(series)!r}).")
    if np.ndim(series) and len(series) < MIN_ROWS:
        raise ValueError(
            f"The series has {len(series)} rows, but a forecast needs at least {MIN_ROWS}, and "
            "two whole seasons to learn one. Give a longer series or file."
        )
    table = as_series(series)
    if table.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"The series has {table.shape[1]} columns, and the limit is {MAX_COLUMNS}. Select "
            "fewer or, if time runs along the columns, transpose it."
        )
    return table


def _error(paths: np.ndarray, truths: np.ndarray, history: np.ndarray) -> float:
    """Far steps count less, lest those that no model gets right drown the others."""
    by_step = np.nanmean(np.abs(paths - truths), axis=0) / deviations(history)
    weights = 1 / np.arange(1, len(by_step) + 1).clip(NEAR)
    return float(gmean(gmean(by_step.clip(1e-4), weights=weights[:, None])))


def _choose(scores: pd.Series, n_trials: float, history: np.ndarray, n_latest: int) -> str:
    """To pass the seasonal models takes more than the luck of a few trials."""
    if outside(history[-n_latest:], history[:-n_latest]).any():
        return scores[list(SEASONAL)].idxmin()  # only they can take a spike for a one-off
    handicaps = pd.Series(1 + 1 / np.sqrt(n_trials), scores.index)
    if trends(history):  # an ordinary model knows only the range that it was trained on
        handicaps[handicaps.index.isin(ORDINARY)] = 10
    handicaps[list(SEASONAL)] = 1
    return (scores * handicaps).idxmin()


def _refitted(model: Forecaster, rows: pd.DataFrame, n_steps: int) -> tuple[Forecaster, int]:
    """The model fitted on all rows, and the steps for which its forecast is its own."""
    model = clone(model).fit(rows)
    if isinstance(model, SteadyForecaster):
        return model, n_steps
    history = rows.to_numpy()
    strayed = outside(paths_from(model, history, [len(history)], n_steps)[0], history)
    return fence(model, rows), int(np.append(strayed, True).argmax())
