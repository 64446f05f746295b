"""The photonic reservoir as a scikit-learn transformer."""

from copy import deepcopy
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import unitary_group
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .data import batches
from .photonics.fourier import Probabilities, identical_photons
from .photonics.noise import Mixture, emissions, photon_numbers
from .photonics.optics import build_circuit, build_layer, n_occupations, occupations
from .support.checks import as_matrix, check_columns, column_names, whole_number

MEASUREMENTS = ("fock", "unbunched", "clicks", "mode_means")
MAX_MODES, MAX_PHOTONS, MAX_OUTCOMES, MAX_SHOTS = 64, 12, 20_000, 1e18


class PhotonicReservoir(TransformerMixin, BaseEstimator):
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
        """Build the circuit for X's columns. Nothing is learnt from the values."""
        n_columns = as_matrix(X).shape[1]
        scale = self._scale_matrix(n_columns)
        n_phases = scale.shape[1]
        m, n = self._check_settings(n_phases)
        state = self._photons_per_mode(m, n)
        sources = None if self.noise is None else emissions(self.noise, state)
        totals = range(n, n + 1) if sources is None else photon_numbers(sources)
        if (size := sum(n_occupations(m, k) for k in totals)) > MAX_OUTCOMES:
            raise ValueError(
                f"{m} modes and up to {totals[-1]} photons give {size:,} outcomes; the limit "
                f"is {MAX_OUTCOMES:,}. Use fewer modes or photons."
            )
        rng = np.random.default_rng(self.random_state)
        unitaries = self._interferometers(m, rng)
        counted = [outcome for total in totals for outcome in occupations(m, total)]
        keep: Any = slice(None)
        if self.measurement == "unbunched":
            keep = [i for i, outcome in enumerate(counted) if sum(outcome) == outcome.count(1) == n]
            counted = [counted[i] for i in keep]
        self._probabilities: Probabilities = (
            identical_photons(unitaries, state, n_phases, keep)
            if sources is None
            else Mixture(unitaries, sources, n_phases, keep)
        )
        self._set_detectors(counted, m)
        if self.unitaries is not None or np.ndim(self.input_scale) == 2:
            self._check_response(scale / np.abs(scale).max())
        self._rng, self.scale_ = rng, scale
        self._names, self.n_features_in_ = column_names(X), n_columns
        self.unitaries_, self.input_state_ = unitaries, list(state)
        self.__dict__.pop("_layer", None)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one row of features per row of X, one column per entry of `outcomes_`."""
        values = self._checked(X)
        if len(slices := self._batches(len(values))) == 1:
            return self._features(values)
        features = np.empty((len(values), len(self.outcomes_)))
        for rows in slices:
            features[rows] = self._features(values[rows])
        return features

    def kept_fraction(self, X: Any) -> np.ndarray:
        """The share of runs that post-selection keeps, for each row of X."""
        values = self._checked(X)
        slices = self._batches(len(values))
        return np.concatenate([self._detected(values[rows]).sum(axis=1) for rows in slices])

    def shot_covariance(self, X: Any) -> np.ndarray:
        """The covariance of the features' shot noise, averaged over the rows of X.

        For outcome probabilities p it is ``(diag(p) - p p^T) / kept shots``.
        """
        values = self._checked(X)
        total = np.zeros((len(self.outcomes_),) * 2)
        for rows in self._batches(len(values)) if self.shots else ():
            p = self._detected(values[rows])
            kept = p.sum(axis=1, keepdims=True)
            p = p / kept
            weighted = p / np.maximum(kept * self.shots, 1)
            if self._counts is None:
                total += np.diag(weighted.sum(axis=0)) - weighted.T @ p
            else:
                total += self._counts.T * weighted.sum(axis=0) @ self._counts
                total -= (weighted @ self._counts).T @ (p @ self._counts)
        return total / len(values)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each output column after its outcome, such as ``|1,0,1>``."""
        return np.array([f"|{','.join(map(str, key))}>" for key in self.outcomes_], dtype=object)

    @property
    def circuit_(self) -> Any:
        """A fresh Perceval circuit with one free phase per column, in column order."""
        check_is_fitted(self)
        return build_circuit(self.unitaries_, self.scale_.shape[1])

    @property
    def layer_(self) -> Any:
        """The MerLin layer, taking phases. It is exact: it ignores `shots`."""
        return self._layer

    @cached_property
    def _layer(self) -> Any:
        noise = self.noise
        if noise is not None and (noise.g2 or self.measurement in ("unbunched", "mode_means")):
            raise ValueError(
                "MerLin's layer can disagree with Perceval under g2, and under noise with "
                "'unbunched' or 'mode_means'. Use transform(), which covers these."
            )
        return build_layer(self.circuit_, self.input_state_, self.measurement, deepcopy(noise))

    def __dir__(self) -> list[str]:
        # scikit-learn's notebook display reads every listed attribute; this one loads torch.
        return [name for name in super().__dir__() if name not in ("layer_", "_layer")]

    def __getstate__(self) -> dict:
        """Leave out the layer and spell out the noise model: neither can be pickled."""
        state = {key: value for key, value in super().__getstate__().items() if key != "_layer"}
        return state | {"noise": None if self.noise is None else self.noise.__dict__()}

    def __setstate__(self, state: dict) -> None:
        if state["noise"] is not None:
            from perceval import NoiseModel

            state = state | {"noise": NoiseModel(**state["noise"])}
        super().__setstate__(state)

    def _detected(self, X: np.ndarray) -> np.ndarray:
        """The probability per run of each result that is kept."""
        p = self._probabilities(X.dot(self.scale_))
        return p if self._clicks is None else p @ self._clicks

    def _features(self, X: np.ndarray, exact: bool = False) -> np.ndarray:
        """`transform` for one batch of rows that are already checked."""
        p = self._detected(X)
        if self.shots and not exact:
            runs = np.column_stack([np.minimum(p, 1), np.zeros(len(p))])  # last: discarded runs
            p = self._rng.multinomial(int(self.shots), runs)[:, :-1] / self.shots
        if self.measurement == "unbunched":
            return p / np.maximum(p.sum(axis=1, keepdims=True), 1e-300)  # none kept: zeros
        return p if self._counts is None else p @ self._counts

    def _checked(self, X: Any) -> np.ndarray:
        if not hasattr(self, "input_state_"):
            check_is_fitted(self)
        values = as_matrix(X)
        check_columns(X, self.n_features_in_, self._names)
        return values

    def _batches(self, n_rows: int) -> list[slice]:
        """Batches small enough for the processor's cache, and so for any memory."""
        return batches(n_rows, max(128, 65_536 // self._n_counted))

    def _set_detectors(self, counted: list[tuple[int, ...]], n_modes: int) -> None:
        """Prepare the linear map from photon counts to what the measurement reports."""
        self.outcomes_, self._n_counted = counted, len(counted)
        self._clicks: Any = None
        self._counts: Any = None
        if self.measurement == "clicks":
            seen: dict[tuple[int, ...], int] = {}
            column = [seen.setdefault(tuple(min(k, 1) for k in o), len(seen)) for o in counted]
            self._clicks = csr_array((np.ones(len(column)), (np.arange(len(column)), column)))
            self.outcomes_ = list(seen)
        elif self.measurement == "mode_means":
            self._counts, self.outcomes_ = np.array(counted, dtype=float), occupations(n_modes, 1)

    def _photons_per_mode(self, m: int, n: int) -> tuple[int, ...]:
        if self.input_state is None:
            return tuple(n // m + (mode < n % m) for mode in range(m))
        state = tuple(whole_number("Each count in input_state", k, 0) for k in self.input_state)
        if (len(state), sum(state)) != (m, n):
            raise ValueError(f"input_state must share n_photons={n} among n_modes={m} entries.")
        return state

    def _interferometers(self, n_modes: int, rng: np.random.Generator) -> np.ndarray:
        if self.unitaries is None:
            return np.array([unitary_group.rvs(n_modes, random_state=rng)] * 2)
        pair = np.array(self.unitaries, dtype=complex)
        if pair.shape != (2, n_modes, n_modes) or not np.allclose(
            pair @ pair.conj().mT, np.eye(n_modes), rtol=0, atol=1e-10
        ):
            raise ValueError(f"unitaries must be two unitary {n_modes} x {n_modes} matrices.")
        return pair

    def _check_settings(self, n_phases: int) -> tuple[int, int]:
        if self.n_modes == 1:
            raise ValueError("One mode gives constant features. Use n_modes of at least 2.")
        m = whole_number("n_modes", self.n_modes, 2, MAX_MODES)
        n = whole_number("n_photons", self.n_photons, 1, MAX_PHOTONS)
        if self.shots is not None:
            whole_number("shots", self.shots, 1, MAX_SHOTS)
        if self.measurement not in MEASUREMENTS:
            raise ValueError(f"measurement is one of {MEASUREMENTS}, not {self.measurement!r}.")
        if n_phases > m:
            raise ValueError(
                f"{n_phases} columns become phases and each needs a mode, but n_modes is {m}. "
                f"Use n_modes={n_phases + 1}, or fewer columns."
            )
        if self.measurement == "unbunched" and n >= m:
            raise ValueError(
                f"'unbunched' with {n} photons in {m} modes has "
                f"{'one constant feature' if n == m else 'no outcome'}. "
                "Use more modes than photons, or measurement='fock'."
            )
        return m, n

    def _check_response(self, scale: np.ndarray) -> None:
        p = self._probabilities(np.random.default_rng(0).uniform(-3, 3, (4, len(scale))) @ scale)
        if np.ptp(p, axis=0).max() < 1e-12 * p.max():
            raise ValueError(
                "These unitaries and scales give constant features. Use interferometers that "
                "mix the modes, and phases that differ from mode to mode."
            )

    def _scale_matrix(self, n_columns: int) -> np.ndarray:
        scale = as_matrix(np.atleast_1d(self.input_scale), "input_scale")
        if np.ndim(self.input_scale) and len(scale) != n_columns:
            raise ValueError(f"input_scale must be one number, or {n_columns}: one per column.")
        if not scale.any():
            raise ValueError("input_scale=0 makes the features constant. Try 0.15.")
        if np.ndim(self.input_scale) == 2:
            return scale.copy()
        return scale * np.eye(n_columns)
