"""Noisy rows: fit the clean states together with the weights, and start from a filtered state."""

from copy import copy
from dataclasses import dataclass, field, replace
from math import comb

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky_banded, lapack, svd

from ..data import in_batches, last_fifth, sliding
from ..dynamics import BATCH_ROWS, Dynamics
from ..readout import RidgeReadout
from .exact import require_exact
from .kalman import filtered, with_slopes

SLACKS = (1, 0.3, 0.1, 0.03, 0.01, 0.01)  # the model error that each round allows, over the noise
DIRECTIONS = 90  # the strongest of the features; noise hides the others
MEMORY = 100  # rows that the filter reads before a free run
MAX_VALUES = 20_000_000  # equations x weights; only the latest rows that fit in it are used


@dataclass(frozen=True)
class Filtered(Dynamics):
    """Dynamics that take each row for a noisy measurement of the state."""

    noise: np.ndarray = field(default_factory=lambda: np.ones(1))  # per column, in z-scores
    slack: float = 1.0  # the model's error in one step, in z-scores

    def starts(self, z: np.ndarray) -> np.ndarray:
        return self._filter(z[None])[0]

    def run(self, histories: np.ndarray, n_steps: int) -> np.ndarray:
        return super().run(self._filter(histories[:, -MEMORY - self.window :])[:, -1], n_steps)

    def fitted(self, z: np.ndarray, z_val: np.ndarray | None = None) -> "Filtered":
        """Allow the model less error round by round, for as long as validation agrees."""
        if self.horizon != 1 or not self.predict_change:
            raise ValueError("FilterReadout needs horizon=1 and predict_change=True.")
        require_exact(self)
        z = z[-max(MAX_VALUES // (DIRECTIONS * z.shape[1] ** 2), 10 * self.window) :]
        unseen = z[last_fifth(len(z)) - self.window :] if z_val is None else z_val
        plain = Dynamics(self.features, self.readout, self.inputs).fitted(z, z_val)
        noise = np.sqrt(np.mean((plain.predict(z) - z[self.window :]) ** 2, axis=0) / 2)
        model: Filtered = replace(self, features=plain.features, readout=plain.readout)
        fit = _JointFit(model, z, noise)

        best, lowest = model, np.inf
        for share in SLACKS:
            model = fit.improve(model, share)
            model.readout.noise_ = model.noise
            misses = np.mean((model.predict(unseen) - unseen[self.window :]) ** 2, axis=1)
            error = np.exp(np.log(misses + 1e-30).mean())  # a few hard rows should not decide
            if error > 1.05 * lowest:
                break
            best, lowest = model, min(error, lowest)
        return best

    def _filter(self, histories: np.ndarray) -> np.ndarray:
        return filtered(self.step, histories, self.window, self.noise, self.slack)


class _JointFit:
    """Gauss-Newton steps on the misfit of the states to the rows, plus that to the model."""

    def __init__(self, model: Filtered, z: np.ndarray, noise: np.ndarray) -> None:
        self.z, self.states, self.noise = z, z, noise.clip(1e-12)
        self.alpha = 1.0
        X = (model.examples(z)[0] - model.readout.mean_) / model.readout.scale_
        _, strengths, axes = svd(X, full_matrices=False)
        strengths = strengths[strengths > 1e-10 * strengths[0]][:DIRECTIONS]
        self.basis = axes[: len(strengths)].T / strengths / model.readout.scale_[:, None]
        self.cost = np.repeat(np.append(strengths**-2.0, 0), z.shape[1])  # the intercept is free

    def improve(self, model: Filtered, share: float) -> Filtered:
        """One step. The states are solved for, which leaves a regression with correlated errors."""
        z, width = self.z, self.z.shape[1]
        slack = share * np.sqrt(np.mean(self.noise**2))
        flat = sliding(self.states, model.window)[:-1].reshape(len(z) - model.window, -1)
        slopes = in_batches(lambda rows: with_slopes(model.step, rows)[1], flat, BATCH_ROWS)
        misfit = _misfit_matrix(slopes)
        variances = np.tile(self.noise**2, len(z))
        covariance = (misfit * variances) @ misfit.T
        band = [np.pad(covariance.diagonal(-k), (0, k)) for k in range(flat.shape[1] + width)]
        band[0] += slack**2
        root = cholesky_banded(band, lower=True)

        X, changes = model.examples(self.states)
        X = np.column_stack([(X - model.readout.mean_) @ self.basis, np.ones(len(X))])
        wanted = changes.ravel() + misfit @ (z - self.states).ravel()
        system = np.column_stack([np.kron(X, np.eye(width)), wanted])
        system = lapack.dtbtrs(root, system, uplo="L")[0]  # now its errors are independent
        weights = self._ridge(system, model.readout.alpha).reshape(-1, width)

        def corrections(whitened: np.ndarray) -> np.ndarray:
            """What must be taken off the rows to explain these misfits."""
            pulls = lapack.dtbtrs(root, whitened[:, None], uplo="L", trans="T")[0][:, 0]
            return (variances * (misfit.T @ pulls)).reshape(z.shape)

        taken = corrections(system[:, -1] - system[:, :-1] @ weights.ravel())
        if_right = corrections(np.random.default_rng(0).normal(size=len(system)))
        self.states = z - taken
        # The noise level is right when as much is taken off as noise of that level would need.
        self.noise = (self.noise * taken.std(axis=0) / if_right.std(axis=0)).clip(slack / 100)
        readout = copy(model.readout)
        readout.coef_, readout.intercept_ = (self.basis @ weights[:-1]).T, weights[-1]
        readout.alpha_ = self.alpha * np.mean(self.noise**2)
        return replace(model, readout=readout, noise=self.noise, slack=slack)

    def _ridge(self, system: np.ndarray, alpha: float | None) -> np.ndarray:
        """Solve ``[X, y]``. Without `alpha`, the strength is the likeliest (MacKay's rule)."""
        products = system.T @ system
        gram, right = products[:-1, :-1], products[:-1, -1]
        for _ in range(3):
            if alpha is not None:
                self.alpha = alpha / np.mean(self.noise**2)
            inverse = np.linalg.inv(gram + np.diag(self.alpha * self.cost))
            weights = inverse @ right
            n_determined = (inverse * gram).sum(axis=1)[self.cost > 0].sum()
            self.alpha = (n_determined + 1) / (self.cost @ weights**2 + 1e-12)
        return weights


def _misfit_matrix(slopes: np.ndarray) -> sparse.csr_array:
    """How each step's misfit changes with the states of its window and of the row after it."""
    n_steps, width, size = slopes.shape
    blocks = np.concatenate([-slopes, np.tile(np.eye(width), (n_steps, 1, 1))], axis=2)
    step, column, value = np.indices(blocks.shape).reshape(3, -1)
    return sparse.csr_array((blocks.ravel(), (step * width + column, step * width + value)))


def looks_noisy(dynamics: Dynamics, z: np.ndarray) -> bool:
    """Whether the model's misses are about as large as the rows' jitter.

    High differences of a smooth series vanish, and those of white noise keep its size.
    """
    orders = [order for order in (6, 12, 24) if order < len(z)] or [1]
    jitters = [np.abs(np.diff(z, k, axis=0)) / comb(2 * k, k) ** 0.5 for k in orders]
    jitter = min(np.median(each, axis=0).max() for each in jitters)
    miss = np.median(np.abs(dynamics.predict(z) - z[dynamics.window :]), axis=0).max()
    return bool(miss / 10 < jitter < 3 * miss)


class FilterReadout(RidgeReadout):
    """In a `Forecaster`, treat the rows as noisy measurements of a clean state.

    The weights are fitted together with the clean states. `predict` and `rollout` start from a
    Kalman filter's state, so give `rollout` 100 rows of history where you have them.

    Attributes
    ----------
    noise_ : one per column
        The estimated standard deviation of the noise, in z-scores.

    Examples
    --------
    >>> import qorc_helpers as qh
    >>> clean = qh.load_dataset("lorenz_1000")
    >>> rows = clean + np.random.default_rng(0).normal(0, 0.05 * clean.std(), clean.shape)
    >>> qh.Forecaster(readout=qh.FilterReadout()).fit(rows).readout_.noise_.round(2)
    array([0.05, 0.05, 0.05])
    """

    dynamics = Filtered
