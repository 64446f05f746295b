"""The photonic reservoir: phases in, probabilities out."""

from copy import copy
from typing import Any, Self

import numpy as np
from scipy.stats import unitary_group
from sklearn.base import TransformerMixin

from .data import in_batches
from .photonics.chip import Chip
from .photonics.noise import noise_model, noise_settings
from .photonics.optics import build_circuit
from .support.checks import as_matrix, as_unitaries, generator, whole_number
from .support.estimators import Estimator

MAX_MODES, MAX_PHOTONS = 64, 12


class PhotonicReservoir(TransformerMixin, Estimator):
    """Features from a fixed circuit: interferometer, one phase per column, interferometer.

    Parameters
    ----------
    n_modes, n_photons : int
        Photons enter one per mode from the first, going round again if there are more.
    input_scale : float, one per column, or a (columns, phases) matrix
        The phases are ``input_scale * X`` in radians or, for a matrix, ``X @ input_scale``.
    random_state : int or None
        Draws the interferometer, which is used twice, and the shots.
    measurement : {"fock", "unbunched", "clicks", "mode_means"}
        The probability of each pattern of photon counts; the same among the runs that find
        `n_photons` photons in as many modes; of each pattern of threshold detectors; or the
        mean number of photons in each mode.
    shots : int or None
        Runs of the chip per row, discarded ones included. None gives exact probabilities.
    noise : perceval.NoiseModel or None
        Its brightness, transmittance, indistinguishability and g2 are modelled.
    unitaries : pair of matrices or None
        The two interferometers, in place of the random one.
    input_state : list of int or None
        The photons entering each mode, in place of one per mode.

    Examples
    --------
    >>> PhotonicReservoir(n_modes=4, n_photons=2).fit_transform([[0.1, 0.2, 0.3]]).shape
    (1, 10)
    """

    def __init__(
        self,
        n_modes: int = 8,
        n_photons: int = 4,
        input_scale: Any = 0.15,
        random_state: int | None = 0,
        measurement: str = "fock",
        shots: float | None = None,
        noise: Any = None,
        unitaries: Any = None,
        input_state: Any = None,
    ) -> None:
        self.n_modes = n_modes
        self.n_photons = n_photons
        self.input_scale = input_scale
        self.random_state = random_state
        self.measurement = measurement
        self.shots = shots
        self.noise = noise
        self.unitaries = unitaries
        self.input_state = input_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the circuit for X's columns. Nothing is learnt from the values.

        With targets `y`, a readout is about to learn from these rows, so they must not be empty.
        """
        values = as_matrix(X)
        scale = self._scale_matrix(values.shape[1])
        n_phases = scale.shape[1]
        state = self._photons_per_mode()
        rng = generator(self.random_state)
        unitaries = self._interferometers(len(state), rng)
        chip = Chip(unitaries, state, n_phases, self.measurement, self.shots, self.noise, rng)
        if self.unitaries is not None or np.ndim(self.input_scale) == 2:
            chip.check_response(scale)
        if y is not None:
            chip.check_signal(values @ scale)

        self.remember_columns(X)
        self.chip_, self.scale_, self.unitaries_ = chip, scale, unitaries
        self.input_state_, self.outcomes_ = list(state), list(chip.measurement.outcomes)
        self.__dict__.pop("loss_curve_", None)  # train_circuit's record of an earlier fit
        return self

    def transform(self, X: Any, trusted: bool = False) -> np.ndarray:
        """Return one row of features per row of X, one column per entry of `outcomes_`.

        `trusted` skips the checks, for one batch of float64 rows that have had them.
        """
        if trusted:
            return self.chip_.features(X.dot(self.scale_))
        values = self.checked(X)
        chip, scale = self.chip_, self.scale_
        return in_batches(lambda rows: chip.features(rows.dot(scale)), values, chip.batch_rows)

    def kept_fraction(self, X: Any) -> np.ndarray:
        """The share of runs that post-selection keeps, for each row of X."""
        phases = self._phases(X)
        return in_batches(self.chip_.kept_fraction, phases, self.chip_.batch_rows)

    def shot_covariance(self, X: Any) -> np.ndarray:
        """The covariance of the features' shot noise, averaged over the rows of X."""
        phases = self._phases(X)
        return self.chip_.shot_covariance(phases)

    def without_shots(self) -> Self:
        """The same fitted circuit, giving exact probabilities."""
        self.require_fitted()
        exact = copy(self)
        exact.shots, exact.chip_ = None, self.chip_.without_shots()
        return exact

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each output column after its outcome, such as ``|1,0,1>``."""
        self.require_fitted()
        return np.array([f"|{','.join(map(str, key))}>" for key in self.outcomes_], dtype=object)

    @property
    def circuit_(self) -> Any:
        """A fresh Perceval circuit with one free phase per column, in column order."""
        self.require_fitted()
        return build_circuit(self.unitaries_, self.chip_.n_phases)

    @property
    def layer_(self) -> Any:
        """The MerLin layer, taking phases. It is exact: it ignores `shots`."""
        self.require_fitted()
        return self.chip_.layer

    def _phases(self, X: Any) -> np.ndarray:
        return self.checked(X).dot(self.scale_)

    def _scale_matrix(self, n_columns: int) -> np.ndarray:
        """The matrix that turns a row of X into phases."""
        scale = as_matrix(np.atleast_1d(self.input_scale), "input_scale")
        if np.ndim(self.input_scale) and len(scale) != n_columns:
            raise ValueError(f"input_scale must be one number, or {n_columns}: one per column.")
        if not scale.any():
            raise ValueError("input_scale=0 makes the features constant. Try 0.15.")
        is_matrix = np.ndim(self.input_scale) == 2
        n_phases = scale.shape[1] if is_matrix else n_columns
        if n_phases > self._n_modes():
            more_modes = f"n_modes={min(n_phases + 1, MAX_MODES)}, or " * (n_phases <= MAX_MODES)
            raise ValueError(
                f"{n_phases} columns become phases and each needs a mode, but n_modes is "
                f"{self.n_modes}. Use {more_modes}fewer columns (in a Forecaster, fewer lags)."
            )
        return scale.copy() if is_matrix else scale * np.eye(n_columns)

    def _n_modes(self) -> int:
        if self.n_modes == 1:
            raise ValueError("One mode gives constant features. Use n_modes of at least 2.")
        return whole_number("n_modes", self.n_modes, 2, MAX_MODES)

    def _photons_per_mode(self) -> tuple[int, ...]:
        m, n = self._n_modes(), whole_number("n_photons", self.n_photons, 1, MAX_PHOTONS)
        if self.input_state is None:
            return tuple(n // m + (mode < n % m) for mode in range(m))
        counts = self.input_state if np.iterable(self.input_state) else [self.input_state]
        state = tuple(whole_number("Each count in input_state", count, 0) for count in counts)
        if (len(state), sum(state)) != (m, n):
            raise ValueError(f"input_state must share n_photons={n} among n_modes={m} entries.")
        return state

    def _interferometers(self, n_modes: int, rng: np.random.Generator) -> np.ndarray:
        if self.unitaries is None:
            return np.array([unitary_group.rvs(n_modes, random_state=rng)] * 2)
        return as_unitaries(self.unitaries, n_modes)

    def __dir__(self) -> list[str]:
        # scikit-learn's notebook display reads every listed attribute; this one loads torch.
        return [name for name in super().__dir__() if name != "layer_"]

    def __getstate__(self) -> dict:
        return super().__getstate__() | {"noise": noise_settings(self.noise)}

    def __setstate__(self, state: dict) -> None:
        super().__setstate__(state | {"noise": noise_model(state["noise"])})
