"""Readouts: the only trained part. Each maps features to targets."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.linalg import qr, svd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from .data import batches
from .support.checks import as_matrix, check_columns, whole_number

ALPHAS = 10.0 ** np.arange(-30, 7)  # the ridge strengths that validation chooses from
TIE_BREAK = ALPHAS**-0.002  # 0.5% per decade, so that luck does not pick a fit to rounding noise
BLOCK_ROWS = 8192


def _pairs(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    X, y = as_matrix(X), as_matrix(y, "y")
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows and y has {len(y)}. Give one target per row.")
    return X, y


def _standardiser(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Column means and deviations. A constant column gets infinity, which scales it to zero."""
    mean = X.mean(axis=0)
    blocks = (X[rows] - mean for rows in batches(len(X), BLOCK_ROWS))
    std = np.sqrt(sum(np.einsum("ij,ij->j", block, block) for block in blocks) / len(X))
    return mean, np.where(np.ptp(X, axis=0) > 1e-14 * np.abs(mean), std, np.inf)


class Readout(RegressorMixin, BaseEstimator):
    """What the course's readouts share: a checked `predict` around a bare `_predict`."""

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets for each row of features."""
        check_is_fitted(self)
        check_columns(X, self.n_features_in_, None)
        predicted = self._predict(as_matrix(X))
        return predicted[:, 0] if self._flat else predicted

    def _start(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self._flat = np.ndim(y) == 1
        X, y = _pairs(X, y)
        self.n_features_in_ = X.shape[1]
        self.mean_, self.scale_ = _standardiser(X)
        return X, y

    def _predict(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class RidgeReadout(Readout):
    """Minimise ``|y - X w|**2 + alpha |w|**2`` on standardised features.

    It is solved by QR and SVD in float64. The normal equations would square the condition
    number, and lose the weak features that carry a long forecast.

    Parameters
    ----------
    alpha : float or None
        None picks the power of ten with the least validation error. Without validation
        rows, the last fifth of the training rows is held out for that choice.

    Attributes
    ----------
    path_ : dict
        The weights for larger alphas, a factor 100 apart, if validation rows chose.
    """

    alpha_: float

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, noise: Any = None) -> Self:
        """Find the weights. `noise` is the covariance of errors that X will have in use."""
        if self.alpha is not None and not 0 < self.alpha < np.inf:
            raise ValueError(f"alpha must be above 0, or None to choose it, not {self.alpha!r}.")
        X, y = self._start(X, y)
        alpha, self.path_ = self.alpha, {}
        if alpha is None and X_val is None:
            if len(X) < 5:
                raise ValueError("Too few rows to choose alpha: give at least 5, or set alpha.")
            cut = len(X) - len(X) // 5
            alpha = RidgeReadout().fit(X[:cut], y[:cut], X[cut:], y[cut:], noise).alpha_
        self.intercept_ = y.mean(axis=0)
        triangle = self._compress(X, y, noise)
        width = X.shape[1]
        left, singular, right = svd(triangle[:width, :width], full_matrices=False)
        directions, targets = right.T / self.scale_[:, None], left.T @ triangle[:width, width:]

        def weights(alpha: float) -> np.ndarray:
            return (singular / (singular**2 + alpha))[:, None] * targets

        if alpha is None:
            check_columns(X_val, width, None, "X_val")
            X_val, y_val = _pairs(X_val, y_val)
            projected, wanted = (X_val - self.mean_) @ directions, y_val - self.intercept_
            errors = np.array([np.mean((projected @ weights(a) - wanted) ** 2) for a in ALPHAS])
            if noise is not None:
                spread = directions.T @ noise @ directions
                errors += [
                    np.abs(np.vdot(w, spread @ w)) / y.shape[1] for w in map(weights, ALPHAS)
                ]
            alpha = ALPHAS[(errors * TIE_BREAK).argmin()]
            worse = (alpha < ALPHAS) & (errors > 1.2 * errors.min())
            self.path_ = {a: (directions @ weights(a)).T for a in ALPHAS[worse][::2]}
        self.alpha_, self.coef_ = float(alpha), (directions @ weights(alpha)).T
        return self

    def _compress(self, X: np.ndarray, y: np.ndarray, noise: Any) -> np.ndarray:
        """Reduce [X, y], block by block, to a triangle with the same least-squares solution."""
        triangle = np.empty((0, X.shape[1] + y.shape[1]))
        if noise is not None:  # extra rows with target 0, whose squares add up to the penalty
            variances, axes = np.linalg.eigh(noise / np.outer(self.scale_, self.scale_))
            penalty = (axes * np.sqrt(len(X) * variances.clip(0))).T
            triangle = np.pad(penalty, [(0, 0), (0, y.shape[1])])
        for rows in batches(len(X), BLOCK_ROWS):
            block = np.hstack([(X[rows] - self.mean_) / self.scale_, y[rows] - self.intercept_])
            triangle = qr(np.vstack([triangle, block]), mode="raw", overwrite_a=True)[1]
        return triangle

    def _predict(self, X: np.ndarray) -> np.ndarray:
        # [None] spares a single row the cost of broadcasting, a tenth of a rollout step.
        return (X - self.mean_[None]).dot(self.coef_.T) + self.intercept_[None]


class ShotNoiseReadout(RidgeReadout):
    """A ridge readout that is told how shots will scatter the features.

    A `Forecaster` fits it on the reservoir's exact probabilities, with the expected squared
    error of the shots, ``w^T C w``, added to the loss. Forecasts still use sampled features.
    """


class MLPReadout(Readout):
    """A network with one hidden layer of tanh units, on standardised features and targets.

    Parameters
    ----------
    hidden_size : int
    solver : {"lbfgs", "adam"}
        L-BFGS looks at all rows at once, which is much the faster way for a small network.
    max_iter : int
        L-BFGS iterations, or Adam epochs.
    learning_rate, batch_size
        For Adam only.
    """

    def __init__(
        self,
        hidden_size: int = 64,
        solver: str = "lbfgs",
        max_iter: int = 150,
        learning_rate: float = 1e-3,
        batch_size: int = 32,
        random_state: int | None = 0,
    ) -> None:
        self.hidden_size = hidden_size
        self.solver = solver
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train for `max_iter` iterations."""
        X, y = self._start(X, y)
        self.intercept_, self._spread = y.mean(axis=0), y.std(axis=0).max() or 1.0
        network = MLPRegressor(
            hidden_layer_sizes=[whole_number("hidden_size", self.hidden_size)],
            activation="tanh",
            solver=self.solver,
            alpha=0.0,
            batch_size=min(whole_number("batch_size", self.batch_size), len(X)),
            learning_rate_init=self.learning_rate,
            max_iter=self.max_iter,
            n_iter_no_change=self.max_iter,
            tol=0.0,
            random_state=int(np.random.default_rng(self.random_state).integers(2**31)),
        )
        targets = (y - self.intercept_) / self._spread
        # With several threads, NumPy's and SciPy's pools take turns waiting for each other.
        with warnings.catch_warnings(), threadpool_limits(1):
            warnings.simplefilter("ignore", ConvergenceWarning)  # max_iter is a budget
            # scikit-learn swallows an interrupt and keeps the half-trained network.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit((X - self.mean_) / self.scale_, targets.squeeze())
            except UserWarning:
                raise KeyboardInterrupt from None
        self.network_ = network
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        (w1, w2), (b1, b2) = self.network_.coefs_, self.network_.intercepts_
        hidden = np.tanh(((X - self.mean_) / self.scale_).dot(w1) + b1)
        return (hidden.dot(w2) + b2) * self._spread + self.intercept_
