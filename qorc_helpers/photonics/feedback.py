"""A reservoir with memory, and the measure of how much it remembers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg import dft
from scipy.special import eval_legendre
from scipy.stats import ortho_group
from sklearn.base import TransformerMixin, clone

from ..readout import RidgeReadout
from ..reservoir import MAX_MODES, PhotonicReservoir
from ..support.checks import as_matrix, generator, positive_number, whole_number
from ..support.estimators import Estimator, all_or_nothing, array_function, check_part
from ..support.progress import progress
from ..tables.clock import time_index
from .noise import noise_model, noise_settings

MAX_VALUES = 100_000_000  # rows x features of one call: 0.8 GB
MAX_DELAY, MAX_DEGREE = 500, 20
EXACT_SCALE, SAMPLED_SCALE = 0.002, 0.1  # radians; under shots, the input must outweigh the noise


def phase_contrast(n_modes: int, n_photons: int) -> list[np.ndarray]:
    """Two interferometers between which each mode's brightness follows its own phase.

    The first spreads each photon evenly over the modes. The second delays the light that the
    phases left unchanged by a quarter of a wave, as Zernike's microscope does. Random ones would
    all but hide some patterns of phases, and feeding those back would amplify the shot noise.
    """
    spread = dft(n_modes, scale="sqrtn")
    delays = np.where(np.arange(n_modes) < n_photons, 1j, 1)
    return [spread, spread @ np.diag(delays) @ spread.conj().T]


class FeedbackReservoir(TransformerMixin, Estimator):
    """A circuit whose measured mode means set the next step's phases.

    ``phases[t] = X[t] @ input_weights_ + (means[t - 1] - resting_means_) @ feedback_``

    Rows are steps in time, oldest first, and should be z-scores. Each call starts from rest, as
    if all earlier inputs had been 0. So to predict test rows, pass the rows before them too.

    Parameters
    ----------
    n_modes, n_photons : int
        There are ``n_modes - 1`` phases, and fewer photons than modes.
    input_scale : float or None
        The typical phase, in radians, from an input of 1. None is 0.002, or 0.1 with `shots`.
    random_state : int or None
        Draws the input weights, the way that the feedback mixes the phases, and the shots.
    gain : float
        The factor by which small phases shrink in a step. 0 is no memory. From 1 on, the past
        need not fade.
    shots, noise
        As in `PhotonicReservoir`. The feedback is made of the sampled counts.

    Attributes
    ----------
    reservoir_ : PhotonicReservoir
        The circuit inside the loop. It takes phases.
    input_weights_ : (columns, phases)
    feedback_ : (modes, phases)
    resting_means_ : one per mode
        The exact mean numbers of photons when all phases are 0.
    outcomes_
        The pattern of photon counts that each feature belongs to.

    Examples
    --------
    >>> FeedbackReservoir(n_modes=4).fit_transform([0.3, -1.2, 0.5]).shape
    (3, 10)
    """

    def __init__(
        self,
        n_modes: int = 12,
        n_photons: int = 2,
        input_scale: float | None = None,
        random_state: int | None = 0,
        gain: float = 0.8,
        shots: float | None = None,
        noise: Any = None,
    ) -> None:
        self.n_modes = n_modes
        self.n_photons = n_photons
        self.input_scale = input_scale
        self.random_state = random_state
        self.gain = gain
        self.shots = shots
        self.noise = noise

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the circuit and the loop for X's columns. Nothing is learnt from the values."""
        n_columns = as_matrix(X).shape[1]
        n_modes = whole_number("n_modes", self.n_modes, 3, MAX_MODES)
        n_phases = n_modes - 1
        if n_columns > n_phases:
            raise ValueError(
                f"{n_columns} columns do not fit into the {n_phases} phases of {n_modes} modes. "
                "Use more modes than columns."
            )
        n_photons = whole_number(f"With {n_modes} modes, n_photons", self.n_photons, 1, n_phases)
        no_feedback = np.array_equal(self.gain, 0)
        gain = 0.0 if no_feedback else positive_number("A gain other than 0", self.gain)
        scale = self._input_scale()
        rng = generator(self.random_state)

        self.reservoir_ = PhotonicReservoir(
            n_modes,
            n_photons,
            input_scale=1.0,
            random_state=int(rng.integers(2**31)),
            shots=self.shots,
            noise=self.noise,
            unitaries=phase_contrast(n_modes, n_photons),
        ).fit(np.zeros((1, n_phases)), y)
        self.outcomes_ = self.reservoir_.outcomes_
        self.resting_means_ = self._exact_means(np.zeros((1, n_phases)))[0]

        # A mean is a sine wave in each phase, so a quarter turn each way gives its exact slope.
        turns = np.pi / 2 * np.eye(n_phases)
        slopes = (self._exact_means(turns) - self._exact_means(-turns)) / 2
        rotation = ortho_group.rvs(n_phases, random_state=rng)
        self.feedback_ = gain * np.linalg.pinv(slopes) @ rotation

        weights = rng.normal(size=(n_columns, n_phases))
        self.input_weights_ = scale * np.sqrt(n_phases) * weights / np.linalg.norm(weights)
        self.remember_columns(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Run from rest, and return one row of features per step, one column per outcome."""
        inputs = self.checked(X)
        if isinstance(X, pd.DataFrame | pd.Series):
            time_index(X.index, "X")  # refuses rows that are shuffled or have gaps
        if len(inputs) == 1:
            raise ValueError(
                "A FeedbackReservoir was given 1 sample, but starts from rest at each call: pass "
                "the whole series at once. For that reason it cannot be part of a Forecaster, "
                "whose memory is its window. Use make_pipeline(loop, RidgeReadout())."
            )
        if len(inputs) * len(self.outcomes_) > MAX_VALUES:
            raise ValueError(
                f"{len(inputs):,} rows of {len(self.outcomes_):,} features are past the limit of "
                f"{MAX_VALUES:,} values. Use fewer rows, modes or photons."
            )
        measure = array_function(self.reservoir_, "transform")
        counts = np.array(self.outcomes_, dtype=float)
        features = np.empty((len(inputs), len(counts)))
        means = self.resting_means_
        for step, drive in enumerate(progress(inputs @ self.input_weights_, "Running the loop")):
            phases = drive + (means - self.resting_means_).dot(self.feedback_)
            features[step] = measure(phases[None])[0]
            means = features[step].dot(counts)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each output column after its outcome, such as ``|1,0,1>``."""
        self.require_fitted()
        return self.reservoir_.get_feature_names_out()

    def _input_scale(self) -> float:
        if self.input_scale is None:
            return EXACT_SCALE if self.shots is None else SAMPLED_SCALE
        return positive_number("input_scale", self.input_scale)

    def _exact_means(self, phases: np.ndarray) -> np.ndarray:
        probabilities = np.asarray(self.reservoir_.without_shots().transform(phases))
        return probabilities @ np.array(self.outcomes_)

    def __getstate__(self) -> dict:
        return super().__getstate__() | {"noise": noise_settings(self.noise)}

    def __setstate__(self, state: dict) -> None:
        super().__setstate__(state | {"noise": noise_model(state["noise"])})


def memory_capacity(
    reservoir: Any,
    max_delay: int = 60,
    degree: int = 1,
    n_rows: int = 4000,
    random_state: int | None = 0,
) -> pd.Series:
    """How well a readout recalls each earlier input. The sum is the memory capacity.

    A copy of `reservoir` is driven by one column of independent, uniform z-scores. For each delay
    a ridge readout learns the input of that many steps ago, from the first half of the rows.

    Parameters
    ----------
    reservoir : scikit-learn transformer
    max_delay : int
        Raise it if the result has not fallen to 0 by then.
    degree : int
        Recall this Legendre polynomial of the input: 1 is the input, 2 its square less the mean.
    n_rows : int
        After a washout. Luck adds about ``2 / n_rows`` at each delay.
    random_state : int or None
        Draws the input.

    Returns
    -------
    Series
        The squared correlation on the second half, at each delay from 0 to `max_delay`.

    Examples
    --------
    >>> round(memory_capacity(FeedbackReservoir(n_modes=6)).sum())
    5
    """
    check_part(reservoir, "reservoir", "transform", "FeedbackReservoir()")
    delays = pd.RangeIndex(whole_number("max_delay", max_delay, 0, MAX_DELAY) + 1, name="delay")
    degree = whole_number("degree", degree, 1, MAX_DEGREE)
    n_rows = whole_number("n_rows", n_rows, 100, MAX_VALUES // MAX_DELAY)
    washout = len(delays) + 100
    inputs = generator(random_state).uniform(-1, 1, washout + n_rows)
    z_scores = np.sqrt(3) * inputs[:, None]
    features = np.asarray(clone(reservoir).fit(z_scores).transform(z_scores))[washout:]
    wanted = eval_legendre(degree, inputs)
    targets = np.column_stack([np.roll(wanted, delay)[washout:] for delay in delays])

    half = n_rows // 2
    readout = RidgeReadout().fit(features[:half], targets[:half])
    recalled = pd.DataFrame(readout.predict(features[half:]), columns=delays)
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant recalls nothing
        correlations = recalled.corrwith(pd.DataFrame(targets[half:], columns=delays))
    return correlations.fillna(0).pow(2).rename("squared correlation")
