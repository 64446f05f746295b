"""Scaling, windows, features and readout, joined into one forecasting model."""

import warnings
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .data import batches, scaling, sliding
from .readout import Readout, RidgeReadout, ShotNoiseReadout
from .reservoir import PhotonicReservoir
from .support.checks import as_series, check_columns, column_names, time_step, whole_number
from .support.progress import progress
from .tables.calendars import future_index

BATCH_ROWS = 512
MIN_PAIRS = 5
MAX_TRAINING_VALUES = 500_000_000  # rows x features: 4 GB
MAX_STEPS = 10_000_000
LOST = 4.0  # squared error, in z-scores, past which all free runs are equally bad
PRECISE = 1e-6  # one-step MSE, in z-scores, below which more precision earns no credit
ESCAPE = 100.0  # training standard deviations beyond its start at which a forecast has diverged


class DivergenceWarning(RuntimeWarning):
    """A free-running forecast left the range of the data for good."""


class Forecaster(BaseEstimator):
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
        The rows of the window that reach the features, 0 being the newest. None is all.
        The readout always sees the whole window. Where a reservoir has fewer modes than
        inputs, it receives their ``n_modes - 1`` leading principal components.
    horizon : int
        How many rows ahead the readout aims. Only 1 can run freely.
    predict_change : bool
        False makes the readout predict the next state itself, as the baseline does.

    Examples
    --------
    >>> import qorc_helpers as qh
    >>> train, val, test = qh.split(qh.load_dataset("lorenz_1000"))
    >>> qh.Forecaster().fit(train, val).rollout(val, n_steps=20).shape
    (20, 3)
    """

    features_: Any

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
        """As in scikit-learn; ``features__n_modes`` and the like also reach the default parts."""
        for part, default in [("features", PhotonicReservoir), ("readout", RidgeReadout)]:
            if getattr(self, part) is None and any(key.startswith(f"{part}__") for key in params):
                setattr(self, part, default())
        return super().set_params(**params)

    def fit(self, train: Any, val: Any = None) -> Self:
        """Learn the scaling and the readout from `train`; `val` picks the ridge strength."""
        fitted = copy(self)  # an error or an interrupt leaves this model as it was
        fitted._fit(train, val)
        self.__dict__.update(vars(fitted))
        return self

    def predict(self, series: Any, steps: int = 1) -> pd.DataFrame:
        """Predict each row of `series` from the true rows that end `steps` rows before it.

        With `steps` above 1 the model is fed its own output in between. The result has the
        rows of `series` that have enough rows before them.
        """
        steps = whole_number("steps", steps)
        first = self._fitted_window() + self.horizon_ + steps - 2
        series, z = self._z_scores(series, "series", first + 1)
        return self._report(self._ahead(z, steps), series.index[first:])

    def rollout(self, history: Any, n_steps: int) -> pd.DataFrame:
        """Run freely for `n_steps` rows from the end of `history`.

        A forecast that blows up is NaN from there on, with one `DivergenceWarning` and
        ``attrs["diverged"]`` set.
        """
        n_steps = whole_number("n_steps", n_steps, high=MAX_STEPS)
        history, z = self._z_scores(history, "history", self._fitted_window())
        index = history.index
        if len(index) == 1 and self.step_ is not None and index.dtype.kind in "iuf":
            index = pd.Index([index[0] - self.step_, index[0]], name=index.name)
        path = self._run(z[None, -self.window_ :], n_steps)[0]
        return self._report(path, future_index(index, n_steps))

    def _fit(self, train: Any, val: Any) -> None:
        self.window_ = whole_number("window", self.window)
        self.horizon_ = whole_number("horizon", self.horizon)
        span = self.window_ + self.horizon_
        self._names, timed = column_names(train), isinstance(train, pd.Series | pd.DataFrame)
        train = as_series(train, "train", span + MIN_PAIRS - 1)
        self.columns_ = train.columns
        self.step_, self._timed = time_step(train.index), timed
        self.mean_, self.std_ = scaling(train)
        z = self._z_scores(train, "train", span)[1]
        z_val = None if val is None else self._z_scores(val, "val", span)[1]

        if isinstance(self.features, str) and self.features != "passthrough":
            raise ValueError(f"features is a transformer or 'passthrough', not {self.features!r}.")
        features = PhotonicReservoir() if self.features is None else self.features
        self.features_ = features if isinstance(features, str) else clone(features)
        self.readout_ = RidgeReadout() if self.readout is None else clone(self.readout)
        windows, targets = self._pairs(z)
        self._encoder = self._find_encoder(windows)
        if not isinstance(self.features_, str):
            self.features_.fit(self._encode(windows), targets)

        extra = {}
        exact = isinstance(self.readout_, ShotNoiseReadout)
        if exact and not isinstance(self.features_, PhotonicReservoir):
            raise ValueError("ShotNoiseReadout needs a PhotonicReservoir. Use RidgeReadout.")
        design = self._design_in_batches(windows, exact)
        if exact and self.features_.shots:
            covariance = self.features_.shot_covariance(self._encode(windows))
            extra["noise"] = np.pad(covariance, (0, windows.shape[1]))
        if z_val is not None and has_fit_parameter(self.readout_, "X_val"):
            val_windows, extra["y_val"] = self._pairs(z_val)
            extra["X_val"] = self._design_in_batches(val_windows, exact)
        self.readout_.fit(design, targets if targets.shape[1] > 1 else targets[:, 0], **extra)
        if self.window_ > 1 and self.horizon_ == 1 and getattr(self.readout_, "path_", None):
            self._steady(z_val)

    def _steady(self, z_val: Any) -> None:
        """Raise the ridge strength where that helps free runs more than it harms single steps.

        Rows of a window nearly determine each other, so the readout has never seen them
        disagree, and the best one-step weights can amplify the model's own errors.
        """
        ridge = self.readout_
        path, errors = {ridge.alpha_: ridge.coef_} | ridge.path_, {}
        for alpha, ridge.coef_ in path.items():
            errors[alpha] = self._skill(z_val)
            if errors[alpha] > 1.5 * min(errors.values()):
                break
        ridge.alpha_ = float(min(errors, key=errors.__getitem__))
        ridge.coef_ = path[ridge.alpha_]

    def _skill(self, z: np.ndarray) -> float:
        """One error for single steps and free runs together.

        It is a geometric mean of MSEs in z-scores: two parts one step ahead, one part along 20
        free runs of up to 100 steps. Among very precise models, the free runs alone decide.
        """
        n_steps = max(1, min(100, (len(z) - self.window_) // 2))
        runs = sliding(z, self.window_ + n_steps)
        runs = runs[np.linspace(0, len(runs) - 1, 20).astype(int)]
        miss = self._run(runs[:, : self.window_], n_steps) - runs[:, self.window_ :]
        free = np.fmin(miss**2, LOST).mean()
        one_step = np.mean((self._ahead(z, 1) - z[self.window_ :]) ** 2)
        return float(np.cbrt((one_step + PRECISE) ** 2 * free))

    def _pairs(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Flat windows, oldest row first, and what the readout should make of each."""
        targets = z[self.window_ + self.horizon_ - 1 :]
        windows = sliding(z, self.window_)[: len(targets)]
        if self.predict_change:
            targets = targets - windows[:, -1]
        return windows.reshape(len(windows), -1), targets

    def _find_encoder(self, windows: np.ndarray) -> np.ndarray | None:
        """The matrix from a flat window to the features' inputs, or None to pass it whole."""
        encoder, width = None, len(self.columns_)
        if self.lags is not None:
            lags = [whole_number("Each lag", lag, 0, self.window_ - 1) for lag in self.lags]
            if not lags:
                raise ValueError("lags is empty. Name at least one, such as lags=[0].")
            chosen = np.arange(windows.shape[1]).reshape(-1, width)[::-1][lags].ravel()
            encoder = np.equal.outer(np.arange(windows.shape[1]), chosen).astype(float)
            windows = windows[:, chosen]
        if (
            isinstance(self.features_, PhotonicReservoir)
            and np.ndim(self.features_.input_scale) < 2
        ):
            n_modes = self.features_.n_modes
            spare = self.features is None  # the default keeps a mode free of data
            if 1 < whole_number("n_modes", n_modes) < windows.shape[1] + spare:
                variances, axes = np.linalg.eigh(np.cov(windows.T))
                axes = axes[:, ::-1][:, : n_modes - 1] / np.sqrt(variances[-1])
                axes *= np.sign(np.sqrt(np.arange(1, len(axes) + 1)) @ axes)  # signs are arbitrary
                encoder = axes if encoder is None else encoder @ axes
        return encoder

    def _encode(self, windows: np.ndarray) -> np.ndarray:
        return windows if self._encoder is None else windows.dot(self._encoder)

    def _design(self, windows: np.ndarray, exact: bool = False) -> np.ndarray:
        """What the readout sees: the features, then the window."""
        features = self.features_
        if isinstance(features, str):
            return windows
        if type(features) is PhotonicReservoir:  # skip the checks: the series had them
            values = features._features(self._encode(windows), exact)
        else:
            values = features.transform(self._encode(windows))
            values = values.toarray() if hasattr(values, "toarray") else values
        return np.concatenate((values, windows), axis=1)

    def _design_in_batches(self, windows: np.ndarray, exact: bool) -> np.ndarray:
        first = self._design(windows[:1], exact)
        if len(windows) * first.size > MAX_TRAINING_VALUES:
            raise ValueError(
                f"{len(windows):,} rows of {first.size:,} features exceed the limit of "
                f"{MAX_TRAINING_VALUES:,} values. Train on fewer rows or features."
            )
        design = np.empty((len(windows), first.size))
        for rows in batches(len(windows), BATCH_ROWS):
            design[rows] = self._design(windows[rows], exact)
        return design

    def _step(self, windows: np.ndarray) -> np.ndarray:
        """From flat windows to the predicted rows, all in z-scores."""
        if isinstance(self.readout_, Readout):
            output = self.readout_._predict(self._design(windows))
        else:
            output = self.readout_.predict(self._design(windows)).reshape(len(windows), -1)
        return output + windows[:, -output.shape[1] :] if self.predict_change else output

    def _ahead(self, z: np.ndarray, steps: int) -> np.ndarray:
        windows = sliding(z, self.window_)[: 1 - self.horizon_ - steps]
        predicted = np.empty((len(windows), z.shape[1]))
        for rows in batches(len(windows), BATCH_ROWS):
            batch = windows[rows]
            predicted[rows] = (
                self._step(batch.reshape(len(batch), -1))
                if steps == 1
                else self._run(batch, steps)[:, -1]
            )
        return predicted

    def _run(self, windows: np.ndarray, n_steps: int) -> np.ndarray:
        """Run freely from a batch of windows: (starts, n_steps, columns), NaN once diverged."""
        if self.horizon_ != 1:
            raise ValueError("A model that jumps several rows cannot run freely. Use horizon=1.")
        n_starts, length, width = windows.shape
        path = np.full((n_starts, (length + n_steps) * width), np.nan)
        path[:, : length * width] = windows.reshape(n_starts, -1)
        limit = (ESCAPE + np.abs(windows).max()) ** 2
        alive: Any = slice(None)
        ends = range(length * width, path.shape[1], width)
        with np.errstate(all="ignore"):
            for end in progress(ends, "Running freely") if n_steps > 10_000 else ends:
                rows = self._step(path[alive, end - length * width : end])
                if not np.vdot(rows, rows) < limit:  # one cheap test while all is well
                    bounded = (rows**2).max(axis=1) < limit
                    alive, rows = np.arange(n_starts)[alive][bounded], rows[bounded]
                    if not len(alive):
                        break
                path[alive, end : end + width] = rows
        return path.reshape(n_starts, -1, width)[:, length:]

    def _fitted_window(self) -> int:
        check_is_fitted(self)
        return self.window_

    def _z_scores(self, data: Any, name: str, min_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
        series = as_series(data, name, min_rows)
        check_columns(data, len(self.columns_), self._names, name)
        step = time_step(data.index) if isinstance(data, pd.Series | pd.DataFrame) else None
        if self._timed and step and self.step_ and abs(step / self.step_ - 1) > 0.1:
            raise ValueError(
                f"{name} has a time step of {step:g}, but the model learnt steps of "
                f"{self.step_:g}. Resample it or, if only its index is off, pass .to_numpy()."
            )
        return series, np.ascontiguousarray((series.to_numpy() - self.mean_) / self.std_)

    def _report(self, z: np.ndarray, index: pd.Index) -> pd.DataFrame:
        forecast = pd.DataFrame(z * self.std_ + self.mean_, index, self.columns_, copy=False)
        lost = np.isnan(z[:, 0])
        forecast.attrs["diverged"] = bool(lost.any())
        if lost.any():
            warnings.warn(
                f"The forecast diverged: {lost.sum()} of {len(z)} rows are NaN, the first at "
                f"{index[lost.argmax()]}. Try more training rows or a larger ridge alpha.",
                DivergenceWarning,
                stacklevel=3,
            )
        return forecast
