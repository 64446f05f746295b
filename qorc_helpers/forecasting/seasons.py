"""A forecaster for real series: short and noisy, with trend, growth and seasons."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..data import sliding
from ..forecaster import Forecaster
from ..readout import RidgeReadout
from ..reservoir import PhotonicReservoir
from ..selection.inputs import Inputs, make_inputs
from ..support.checks import as_series, whole_number
from ..support.estimators import all_or_nothing, array_function
from ..tables.clock import Clock
from .pattern import Pattern
from .periods import find_periods

MIN_ROWS = 6
LAGS = (1, 2, 3, 4)  # the rows that reach the circuit, counted back from the newest
ALPHA = 150.0
DAMPING = 0.98  # the readout's changes, which are bounded, die away: a run cannot blow up


@dataclass(frozen=True)
class SeasonalDynamics:
    """As `Dynamics`, but column by column, and reading as much of a history as there is."""

    features: Any
    inputs: Inputs
    periods: tuple[int, ...]
    readout: Sequence = ()  # these three have an entry for each column
    patterns: Sequence[Pattern] = ()
    floors: Any = None
    n_learnt: int = 0
    first_row: int | None = None  # where histories start, counted from the first row learnt
    window, horizon = 1, 1  # one row of history will do

    @property
    def memory(self) -> int:
        """Older rows than these say little about today's trend and seasons."""
        return max([144, *(12 * period for period in self.periods)])

    def fitted(self, z: np.ndarray, readout: Any) -> Self:
        patterns, readouts = [], []
        for values in z[-self.memory :].T:
            patterns.append(Pattern.of(values, self.periods))
            remainder = patterns[-1].remainder(values)
            runs = sliding(remainder[:, None], self.inputs.window + 1)[..., 0]
            X, y = self.design(runs[:, :-1]), runs[:, -1] - runs[:, -2]
            readouts.append(clone(readout).fit(X, y))
        floors = np.where(z.min(axis=0) < 0, -np.inf, 0)
        return replace(self, readout=readouts, patterns=patterns, floors=floors, n_learnt=len(z))

    def design(self, windows: np.ndarray) -> np.ndarray:
        """Each window is taken relative to its newest value, so that the level drops out."""
        relative = windows - windows[:, -1:]
        if self.features is None:
            return relative
        lagged = relative[:, [-1 - lag for lag in self.inputs.lags]]
        return np.hstack([array_function(self.features, "transform")(lagged), relative])

    def run(self, histories: Any, n_steps: int) -> np.ndarray:
        """Run freely from the end of each history: (starts, n_steps, columns)."""
        columns = range(len(self.patterns))
        paths = [self._run([rows[:, i] for rows in histories], i, n_steps) for i in columns]
        return np.stack(paths, axis=2)

    def predict(self, z: np.ndarray, steps: int = 1) -> np.ndarray:
        return self.run([z[:end] for end in range(1, len(z) - steps + 1)], steps)[:, -1]

    def _run(self, histories: list[np.ndarray], column: int, n_steps: int) -> np.ndarray:
        window, predict = self.inputs.window, array_function(self.readout[column], "predict")
        histories = [values[-self.memory :] for values in histories]
        patterns = [self._pattern(values, column) for values in histories]
        paths = np.empty((len(histories), window + n_steps))
        for path, pattern, values in zip(paths, patterns, histories, strict=True):
            latest = pattern.remainder(values)[-window:]
            path[:window] = np.pad(latest, (window - len(latest), 0), mode="mean")
        for end in range(window, window + n_steps):
            change = predict(self.design(paths[:, end - window : end]))
            paths[:, end] = paths[:, end - 1] + DAMPING ** (end - window) * change.clip(-10, 10)
        for path, pattern, values in zip(paths, patterns, histories, strict=True):
            floor = self.floors[column] if values.min() >= 0 else -np.inf
            path[window:] = pattern.continued(path[window:], len(values)).clip(floor)
        return paths[:, window:]

    def _pattern(self, values: np.ndarray, column: int) -> Pattern:
        """A long history shows its own pattern. A short one takes the pattern that was learnt."""
        learnt = self.patterns[column]
        enough = min(self.n_learnt, max([36, *(3 * period for period in self.periods)]))
        if len(values) >= enough or (learnt.logs and values.min() <= 0):
            return Pattern.of(values, self.periods)
        return learnt.placed(values, self.first_row)


def deviations(values: np.ndarray) -> np.ndarray:
    """Each column's standard deviation or, for a constant one, its size."""
    size = np.abs(values).max(axis=0)
    size[size == 0] = 1
    spread = (values / size).std(axis=0)
    return size * np.where(spread > 1e-12, spread, 1)


class SteadyForecaster(Forecaster):
    """A model whose forecasts cannot blow up. It takes constant columns, and any history."""

    def _learn_units(self, train: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Values are scaled but not centred, since zero matters to growth and to signs."""
        series = as_series(train, "train", MIN_ROWS)
        self.remember_columns(train)
        self.columns_, self.clock_ = series.columns, Clock.of(train, series.index)
        self.window_, self.horizon_ = 1, 1
        self.mean_, self.std_ = np.zeros(series.shape[1]), deviations(series.to_numpy())
        self.__dict__.pop("search_", None)
        return series, series.to_numpy() / self.std_


class SeasonalForecaster(SteadyForecaster):
    """A `Forecaster` that takes out growth, seasons and drift, and learns only what is left.

    Each column is forecast from its own past. Forecasts are finite, and a column that has never
    been negative stays so. Any later history will do, however short; a long one brings the
    seasons and the drift up to date.

    Parameters
    ----------
    features, readout
        As in `Forecaster`. None is a circuit of 5 modes and 2 photons, and a strong ridge.
    window : int
        Past rows per step, and at most a third of the training rows.
    periods : list of int or None
        The rows in each season. None finds them from the dates and the values, as `periods_`.
    """

    def __init__(
        self, features: Any = None, readout: Any = None, window: int = 13, periods: Any = None
    ) -> None:
        super().__init__(features, readout, window)
        self.periods = periods

    @all_or_nothing
    def fit(self, train: Any, val: Any = None) -> Self:
        """Learn from `train`. There is nothing to choose, so `val` is not used."""
        features, readout = self._parts()
        if self.features is None:
            features = PhotonicReservoir(5, 2, 0.1)
        if self.readout is None:
            readout = RidgeReadout(ALPHA)
        series, z = self._learn_units(train)
        periods = find_periods(z, self.clock_) if self.periods is None else self.periods
        self.periods_ = tuple(whole_number("Each period", each, 2) for each in np.ravel(periods))
        window = min(whole_number("window", self.window, 2), len(z) // 3)
        lags = tuple(sorted({min(lag, window - 1) for lag in LAGS}))
        if features is not None:
            features = clone(features).fit(np.eye(len(lags)))
        dynamics = SeasonalDynamics(features, make_inputs(None, z, window, lags), self.periods_)
        self.dynamics_: Any = dynamics.fitted(z, readout)
        self.times_ = series.index[-dynamics.memory :]
        return self

    def predict(self, series: Any, steps: int = 1) -> pd.DataFrame:
        """As `Forecaster.predict`: each row is forecast from all the rows `steps` before it."""
        return Forecaster.predict(self._placed(series, "series"), series, steps)

    def rollout(self, history: Any, n_steps: int) -> pd.DataFrame:
        """Run freely for `n_steps` rows from the end of `history`."""
        return Forecaster.rollout(self._placed(history, "history"), history, n_steps)

    def _placed(self, history: Any, name: str) -> Self:
        """A copy that knows where in the season `history` starts, if its times tell."""
        first = self.z_scores(history, name)[0].index[0]
        placed = copy(self)
        if self.periods_ and isinstance(history, pd.Series | pd.DataFrame):
            times = [*self.times_, *self.clock_.future(self.times_, len(self.times_))]
            if first in times[1:]:  # any table whose rows are numbered afresh starts at the first
                placed.dynamics_ = replace(self.dynamics_, first_row=times.index(first))
        return placed
