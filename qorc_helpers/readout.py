"""Readouts: the only trained part. Each maps features to targets."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.linalg import qr, svd
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from .data import batches, last_fifth
from .support.checks import Columns, as_matrix, generator, positive_number, whole_number
from .support.estimators import Estimator, all_or_nothing

ALPHAS = 10.0 ** np.arange(-30, 7)  # the ridge strengths that validation chooses from
# A weaker ridge must earn its place: by 0.5% per decade, and threefold where it lets
# in directions as faint as rounding errors. Otherwise luck would pick a fit to the last bit.
HANDICAP = ALPHAS**-0.002 * np.where(ALPHAS < 1e-22, 3, 1)
BLOCK_ROWS = 8192


class Readout(MultiOutputMixin, RegressorMixin, Estimator):
    """What the course's readouts share: checks and scaling around a bare `compute`."""

    def predict(self, X: Any, trusted: bool = False) -> np.ndarray:
        """Return the targets for each row of features.

        `trusted` skips the checks, for float64 rows that have had them.
        """
        predicted = self.compute(X if trusted else self.checked(X))
        return predicted[:, 0] if self._flat else predicted

    def compute(self, X: np.ndarray) -> np.ndarray:
        """From (rows, features) to (rows, targets)."""
        raise NotImplementedError

    def start_fit(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Check the examples, learn their means and the features' scales, and return them."""
        if y is None:
            raise ValueError("A readout requires y to be passed, but the target y is None.")
        features, targets = as_matrix(X), as_matrix(y, "y")
        _check_lengths(features, targets)
        self.remember_columns(X)
        self._flat = np.asarray(y).ndim == 1
        self.mean_, self.intercept_ = features.mean(axis=0), targets.mean(axis=0)
        self.scale_ = _deviations(features, self.mean_)
        return features, targets


def _check_lengths(X: np.ndarray, y: np.ndarray) -> None:
    if len(X) != len(y):
        raise ValueError(f"There are {len(X)} rows and {len(y)} targets. Give one target per row.")


def _deviations(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Each column's standard deviation. A constant one gets infinity, which scales it to zero."""
    extent = np.ptp(X, axis=0)
    varies = extent > 1e-14 * np.abs(mean)
    unit = np.ldexp(1.0, np.frexp(extent)[1])  # a power of two near it: squares cannot overflow
    blocks = ((X[rows] - mean) / unit for rows in batches(len(X), BLOCK_ROWS))
    squares = sum(np.einsum("ij,ij->j", block, block) for block in blocks)
    return np.where(varies, np.sqrt(squares / len(X)) * unit, np.inf)


class RidgeReadout(Readout):
    """Minimise ``|y - X w|**2 + alpha |w|**2`` on standardised features.

    It is solved by QR and SVD in float64. The normal equations would square the condition
    number, and lose the weak features that carry a long forecast.

    Parameters
    ----------
    alpha : float or None
        None picks, for each target, the power of ten with the least validation error. Without
        validation rows, the last fifth of the training rows is held out for that choice.

    Attributes
    ----------
    alpha_ : float, or one per target where several were chosen
    coef_ : (targets, features)
        A prediction is ``(X - mean_) @ coef_.T + intercept_``.
    """

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: Any,
        X_val: Any = None,
        y_val: Any = None,
        noise: Any = None,
        judge: Callable[[Self], float] | None = None,
    ) -> Self:
        """Find the weights.

        `noise` is the covariance of errors that X will have in use. `judge` gives the error of
        a readout in use; alpha is raised where that clearly lowers it.
        """
        if (X_val is None) != (y_val is None):
            raise ValueError("Give both X_val and y_val, or neither.")
        target_columns = Columns.of(y)
        X, y = self.start_fit(X, y)
        solutions = _Solutions(X, y, self.mean_, self.scale_, noise)
        if self.alpha is not None:
            alpha = positive_number("alpha", self.alpha)
        elif X_val is not None:
            target_columns.check(y_val, "y_val")
            errors = solutions.errors(self.checked(X_val, "X_val"), as_matrix(y_val, "y_val"))
            alpha = self._choose(solutions, errors, judge)
        elif len(X) >= 5:
            cut = last_fifth(len(X))
            alpha = RidgeReadout().fit(X[:cut], y[:cut], X[cut:], y[cut:], noise, judge).alpha_
        else:
            raise ValueError(f"{len(X)} sample rows are too few: give 5, or set alpha.")
        self.alpha_: Any = np.asarray(alpha).item() if np.size(alpha) == 1 else alpha
        self.coef_ = solutions.weights(alpha).T
        return self

    def _choose(self, solutions: "_Solutions", errors: np.ndarray, judge: Any) -> Any:
        """Each target's best alpha, raised to the common floor that the judge likes best."""
        best = ALPHAS[(errors * HANDICAP[:, None]).argmin(axis=0)]
        if judge is None:
            return best
        costly = (ALPHAS[:, None] > best) & (errors > 1.2 * errors.min(axis=0))
        floors = ALPHAS[::2][costly.any(axis=1)[::2]]  # those that make a difference
        lowest, chosen = np.inf, best
        for floor in [0, *floors]:
            alpha = np.maximum(best, floor)
            self.coef_ = solutions.weights(alpha).T
            error = judge(self)
            if error < 0.95 * lowest:
                lowest, chosen = error, alpha
            elif error > 1.5 * lowest:
                break
        return chosen

    def compute(self, X: np.ndarray) -> np.ndarray:
        # [None] spares a single row the cost of broadcasting, a tenth of a rollout step.
        predicted = (X - self.mean_[None]).dot(self.coef_.T)
        predicted += self.intercept_[None]
        return predicted


class _Solutions:
    """The ridge solutions for every alpha, from one singular value decomposition."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, mean: np.ndarray, scale: np.ndarray, noise: Any
    ) -> None:
        self.mean, self.offset, self.noise = mean, y.mean(axis=0), noise
        width = X.shape[1]
        # Reduce [X, y], block by block, to a triangle with the same least-squares solution.
        triangle = np.empty((0, width + y.shape[1]))
        if noise is not None:  # extra rows with target 0, whose squares add up to its cost
            extra_rows = _square_root(len(X) * noise) / scale
            triangle = np.pad(extra_rows, [(0, 0), (0, y.shape[1])])
        for rows in batches(len(X), BLOCK_ROWS):
            block = np.hstack([(X[rows] - mean) / scale, y[rows] - self.offset])
            triangle = qr(np.vstack([triangle, block]), mode="raw", overwrite_a=True)[1]
        left, singular, right = svd(triangle[:width, :width], full_matrices=False)
        self.strengths, self.directions = singular[:, None], right.T / scale[:, None]
        self.targets = left.T @ triangle[:width, width:]

    def weights(self, alpha: Any) -> np.ndarray:
        """(features, targets), for one alpha or one per target."""
        return self.directions @ self._along_directions(alpha)

    def errors(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(ALPHAS, targets): the MSE on other rows, relative to the size of their targets."""
        _check_lengths(X, y)
        projected, wanted = (X - self.mean) @ self.directions, y - self.offset
        unit = np.abs(wanted).max(axis=0)
        unit[unit == 0] = 1
        spread = None if self.noise is None else self.directions.T @ self.noise @ self.directions
        errors = np.empty((len(ALPHAS), y.shape[1]))
        for row, alpha in enumerate(ALPHAS):
            weights = self._along_directions(alpha) / unit
            errors[row] = np.mean((projected @ weights - wanted / unit) ** 2, axis=0)
            if spread is not None:
                errors[row] += np.abs((weights * (spread @ weights)).sum(axis=0))
        return errors

    def _along_directions(self, alpha: Any) -> np.ndarray:
        return self.strengths / (self.strengths**2 + alpha) * self.targets


def _square_root(covariance: np.ndarray) -> np.ndarray:
    """G with ``G.T @ G == covariance``, from the correlations, so that no size drowns another."""
    spread = np.sqrt(np.diagonal(covariance).clip(1e-300))
    variances, axes = np.linalg.eigh(np.clip(covariance / np.outer(spread, spread), -1, 1))
    return (axes * np.sqrt(variances.clip(0))).T * spread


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

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Train for `max_iter` iterations."""
        X, y = self.start_fit(X, y)
        spread = _deviations(y, self.intercept_)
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
            random_state=int(generator(self.random_state).integers(2**31)),
        )
        targets = (y - self.intercept_) / spread
        targets = targets if y.shape[1] > 1 else targets[:, 0]
        # With several threads, NumPy's and SciPy's pools take turns waiting for each other.
        with warnings.catch_warnings(), threadpool_limits(1):
            warnings.simplefilter("ignore", ConvergenceWarning)  # max_iter is a budget
            # scikit-learn swallows an interrupt and keeps the half-trained network.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit((X - self.mean_) / self.scale_, targets)
            except UserWarning:
                raise KeyboardInterrupt from None
        self.network_, self.n_iter_ = network, network.n_iter_
        self._spread = np.where(spread < np.inf, spread, 0)  # a constant target stays constant
        return self

    def compute(self, X: np.ndarray) -> np.ndarray:
        (w1, w2), (b1, b2) = self.network_.coefs_, self.network_.intercepts_
        hidden = np.tanh(((X - self.mean_) / self.scale_).dot(w1) + b1)
        return (hidden.dot(w2) + b2) * self._spread + self.intercept_
