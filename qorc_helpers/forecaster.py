"""The forecasting model that users meet: units, names and times around the dynamics."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd

from .data import scaling
from .dynamics import MIN_PAIRS
from .readout import RidgeReadout
from .reservoir import PhotonicReservoir
from .selection.history import fit_dynamics
from .support.checks import as_series, check_validation_rows, whole_number
from .support.estimators import Estimator, all_or_nothing, check_part
from .tables.clock import Clock
from .tables.matching import note_origin

MAX_STEPS, MAX_VALUES = 10_000_000, 100_000_000  # of a free run


class DivergenceWarning(RuntimeWarning):
    """A free-running forecast left the range of the data for good."""


class Forecaster(Estimator):
    """Predict a series from its own past: ``next = last + readout(features(window), window)``.

    Parameters
    ----------
    features : scikit-learn transformer, "passthrough" or None
        Receives z-scores. None is ``PhotonicReservoir()``; "passthrough" is no features.
    readout : regressor or None
        None is ``RidgeReadout()``.
    window : int
        Past rows per prediction.
    lags : list of int or None
        The rows of the window that reach the features, 0 being the newest; the readout sees
        them all. None is the whole window, but a reservoir with a ridge readout uses only as
        much of it as helps on the validation rows.
    horizon : int
        How many rows ahead the readout aims. Only 1 can run freely.
    predict_change : bool
        False makes the readout predict the next state itself, as the baseline does.

    Attributes
    ----------
    mean_, std_ : one per column
        What turns the data into z-scores.
    features_, readout_, dynamics_
        The fitted parts, and the step that they make together.
    lags_, inputs_
        What reaches the features: which rows, and a table of their weights in each input.

    Examples
    --------
    >>> import qorc_helpers as qh
    >>> train, val, test = qh.split(qh.load_dataset("lorenz_1000"))
    >>> qh.Forecaster().fit(train, val).rollout(val, n_steps=20).shape
    (20, 3)
    """

    def __init__(
        self,
        features: Any = None,
        readout: Any = None,
        window: int = 1,
        lags: Any = None,
        horizon: int = 1,
        predict_change: bool = True,
    ) -> None:
        self.features = features
        self.readout = readout
        self.window = window
        self.lags = lags
        self.horizon = horizon
        self.predict_change = predict_change

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; ``features__n_modes`` and the like also reach the default parts.

        A fitted model goes on as it was until the next `fit`.
        """
        for part, default in [("features", PhotonicReservoir), ("readout", RidgeReadout)]:
            named = any(key.startswith(f"{part}__") for key in params)
            if named and params.get(part, getattr(self, part)) is None:
                params[part] = default()
        return super().set_params(**params)

    @all_or_nothing
    def fit(self, train: Any, val: Any = None) -> Self:
        """Learn the scaling and the readout from `train`.

        `val` is other rows of the same series, on which the ridge strength is chosen. Without
        it, the last fifth of `train` serves for that.
        """
        features, readout = self._parts()
        self.window_ = whole_number("window", self.window)
        self.horizon_ = whole_number("horizon", self.horizon)
        if self.predict_change not in (True, False):
            raise ValueError(f"predict_change is True or False, not {self.predict_change!r}.")
        span = self.window_ + self.horizon_
        series = as_series(train, "train", span + MIN_PAIRS - 1)
        if val is not None:
            check_validation_rows(train, val)

        self.remember_columns(train)
        self.columns_, self.clock_ = series.columns, Clock.of(train, series.index)
        self.mean_, self.std_ = scaling(series)
        z = self._scaled(series)
        z_val = None if val is None else self.z_scores(val, "val", span)[1]
        self.dynamics_ = fit_dynamics(
            features, readout, z, z_val, self.window_, self.lags, self.horizon_, self.predict_change
        )
        self.__dict__.pop("search_", None)  # the record of how an earlier fit was chosen
        return self

    def predict(self, series: Any, steps: int = 1) -> pd.DataFrame:
        """Predict each row of `series` from the true rows that end `steps` rows before it.

        With `steps` above 1 the model is fed its own output in between. The result has the
        rows of `series` that have enough rows before them.
        """
        self.require_fitted()
        steps = whole_number("steps", steps)
        first = self.window_ + self.horizon_ + steps - 2
        series, z = self.z_scores(series, "series", first + 1)
        index = series.index[first:]
        return self._in_units(self.dynamics_.predict(z, steps)[-len(index) :], index, series)

    def rollout(self, history: Any, n_steps: int) -> pd.DataFrame:
        """Run freely for `n_steps` rows from the end of `history`.

        A forecast that blows up is NaN from there on, with one `DivergenceWarning` and
        ``attrs["diverged"]`` set.
        """
        n_steps = self.checked_steps(n_steps)
        history, z = self.z_scores(history, "history", self.window_)
        index = self.clock_.future(history.index, n_steps)
        return self._in_units(self.dynamics_.run(z[None], n_steps)[0], index, history)

    def z_scores(
        self, data: Any, name: str = "series", min_rows: int = 1
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """Check that `data` suits the model; return it as a table, and as z-scores."""
        self.require_fitted()
        series = as_series(data, name, min_rows)
        self.check_columns(data, name)
        self.clock_.check(data, series.index, name)
        return series, self._scaled(series)

    def checked_steps(self, n_steps: Any) -> int:
        """The length of a free run, unless it is past the limit."""
        self.require_fitted()
        return whole_number("n_steps", n_steps, 1, min(MAX_STEPS, MAX_VALUES // len(self.columns_)))

    @property
    def features_(self) -> Any:
        return "passthrough" if self.dynamics_.features is None else self.dynamics_.features

    @property
    def readout_(self) -> Any:
        return self.dynamics_.readout

    @property
    def lags_(self) -> list[int]:
        return sorted(self.dynamics_.inputs.lags)

    @property
    def inputs_(self) -> pd.DataFrame:
        return self.dynamics_.inputs.table(self.columns_)

    def _parts(self) -> tuple[Any, Any]:
        features = PhotonicReservoir() if self.features is None else self.features
        readout = RidgeReadout() if self.readout is None else self.readout
        check_part(readout, "readout", "predict", "RidgeReadout()")
        if isinstance(features, str) and features == "passthrough":
            return None, readout
        examples = "PhotonicReservoir(unitaries=[U1, U2]) for a circuit, or 'passthrough' for none"
        check_part(features, "features", "transform", examples)
        return features, readout

    def _scaled(self, series: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray((series.to_numpy() - self.mean_) / self.std_)

    def _in_units(self, z: np.ndarray, index: pd.Index, given: pd.DataFrame) -> pd.DataFrame:
        forecast = pd.DataFrame(z * self.std_ + self.mean_, index, self.columns_, copy=False)
        note_origin(forecast, given)
        lost = np.isnan(z[:, 0])
        forecast.attrs["diverged"] = bool(lost.any())
        if lost.any():
            warnings.warn(
                f"The forecast diverged: {lost.sum()} of {len(z)} rows are NaN, the first being "
                f"row {lost.argmax()}. Try more training rows or a larger ridge alpha.",
                DivergenceWarning,
                stacklevel=3,
            )
        return forecast


def check_fitted_forecaster(model: Any) -> None:
    """For functions that score a model."""
    if not isinstance(model, Forecaster):
        raise ValueError(
            f"model must be a fitted Forecaster, not a {type(model).__name__}. "
            "Make one with Forecaster().fit(train, val)."
        )
    model.require_fitted()
