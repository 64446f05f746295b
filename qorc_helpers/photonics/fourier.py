"""The fast path: each output amplitude is a short Fourier series in the phases."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .measurement import Fock
from .optics import Occupation, amplitudes, build_circuit, build_layer, n_occupations, occupations

Probabilities = Callable[[np.ndarray], np.ndarray]  # (rows, phases) -> (rows, outcomes)

# Past either bound, finding the coefficients costs more than the series saves.
MAX_TERMS, MAX_COEFFICIENTS = 500, 4_000_000
MANY_TERMS = 200  # with fewer, `LongSeries` is slower on the single rows of a free run


class FourierSeries:
    """Outcome probabilities ``|sum_k c_k exp(i k.x)|**2`` of identical photons.

    A term's frequency `k` counts the photons that pass through each phase shifter. The modulus
    hides a factor ``exp(i centre.x)``; without it, many terms pair up as `k` and `-k` and share
    one cosine and one sine, which saves a quarter of the work. The coefficients are fitted to
    Perceval's amplitudes at random points, where the waves are nearly orthogonal.
    """

    def __init__(self, unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any) -> None:
        self.frequencies, real, imaginary = _fit_once(_fit_series, unitaries, state, n_phases)
        self.real, self.imaginary = (
            np.array(part[:, keep], order="C") for part in (real, imaginary)
        )

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        waves = _waves(phases, self.frequencies)
        return _squared_modulus(waves.dot(self.real), waves.dot(self.imaginary))


def _squared_modulus(real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    real *= real  # in place, since making new arrays takes as long as the arithmetic
    imaginary *= imaginary
    real += imaginary
    return real


def _waves(phases: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    angles = phases.dot(frequencies)
    return np.concatenate((np.cos(angles), np.sin(angles)), axis=1)


def _fit_series(unitaries: np.ndarray, state: Occupation, n_phases: int) -> tuple[np.ndarray, ...]:
    """The frequencies, and the real and the imaginary parts of their coefficients."""
    paths = np.array(occupations(min(n_phases + 1, len(state)), sum(state)))
    sides = paths.shape[1]
    centre = ((2 * sum(state) + np.arange(sides)) // sides / 2)[:n_phases]
    distinct = {max(tuple(k), tuple(-k)) for k in paths[:, :n_phases] - centre}
    frequencies = np.array(sorted(distinct)).T.copy()
    points = np.random.default_rng(0).uniform(0, 4 * np.pi, (3 * len(distinct) + 24, n_phases))
    known = amplitudes(unitaries, state, points) * np.exp(-1j * points @ centre)[:, None]
    waves = _waves(points, frequencies)
    gram = waves.T @ waves + 1e-30 * np.eye(waves.shape[1])  # the sine of frequency 0 is 0
    coefficients = np.linalg.solve(gram, waves.T @ np.hstack([known.real, known.imag]))
    return frequencies, *np.hsplit(coefficients, 2)


class LongSeries:
    """The series for many terms and more phases than photons, where few terms pair up.

    A wave is a product of one factor ``exp(i x)`` for each photon, which is quicker than a sine.
    Most of the time then goes into multiplying waves ``a + ib`` by coefficients ``c + id``, so
    that is done with three real products and not four: ``(a + b) c``, ``b (c + d)``, ``a (d - c)``.
    """

    def __init__(self, unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any) -> None:
        self.paths, coefficients = _fit_once(_fit_long_series, unitaries, state, n_phases)
        c, d = coefficients.real[:, keep], coefficients.imag[:, keep]
        self.weights = [np.array(part, order="C") for part in (c, c + d, d - c)]

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        waves = _path_waves(phases, self.paths)
        a, b = waves.real, waves.imag
        c, c_plus_d, d_minus_c = self.weights
        shared, minus_real, imaginary = (a + b).dot(c), b.dot(c_plus_d), a.dot(d_minus_c)
        minus_real -= shared
        imaginary += shared
        return _squared_modulus(minus_real, imaginary)


def _path_waves(phases: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """(rows, terms). `paths` is (photons, terms): each photon's phase shifter, or one past them."""
    factors = np.ones((phases.shape[1] + 1, len(phases)), dtype=complex)
    factors[:-1] = np.exp(1j * phases.T)
    return factors.take(paths, axis=0).prod(axis=0).T


def _fit_long_series(
    unitaries: np.ndarray, state: Occupation, n_phases: int
) -> tuple[np.ndarray, ...]:
    """The paths, and their complex coefficients."""
    sides = range(min(n_phases + 1, len(state)))
    paths = np.array(list(combinations_with_replacement(sides, sum(state)))).T.copy()
    points = np.random.default_rng(0).uniform(0, 2 * np.pi, (2 * paths.shape[1], n_phases))
    waves = _path_waves(points, paths)
    adjoint = waves.conj().T
    return paths, np.linalg.solve(adjoint @ waves, adjoint @ amplitudes(unitaries, state, points))


def _fit_once(fit: Callable, unitaries: np.ndarray, state: Occupation, n_phases: int) -> tuple:
    """A search or a slider tries many input scales on one circuit, so recent fits are kept."""
    return _cached_fit(fit, np.asarray(unitaries, dtype=complex).tobytes(), state, n_phases)


@lru_cache(maxsize=8)
def _cached_fit(fit: Callable, matrices: bytes, state: Occupation, n_phases: int) -> tuple:
    unitaries = np.frombuffer(matrices, dtype=complex).reshape(2, len(state), len(state))
    return fit(unitaries, state, n_phases)


class MerlinFallback:
    """The same probabilities from MerLin, for circuits with too many terms."""

    def __init__(self, unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any) -> None:
        self.arguments = unitaries, state, n_phases, keep

    def __reduce__(self) -> tuple:
        return type(self), self.arguments  # a layer cannot be pickled

    @cached_property
    def layer(self) -> Any:
        unitaries, state, n_phases, _ = self.arguments
        return build_layer(build_circuit(unitaries, n_phases), state, Fock)

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        import torch

        return self.layer(torch.tensor(phases)).detach().numpy()[:, self.arguments[-1]]


def identical_photons(
    unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any = slice(None)
) -> Probabilities:
    """The function from phases to the probabilities of the outcomes that `keep` selects."""
    n_modes, n_photons = len(state), sum(state)
    n_terms = n_occupations(min(n_phases + 1, n_modes), n_photons)
    n_outcomes = n_occupations(n_modes, n_photons)
    if n_terms > MAX_TERMS or n_terms * n_outcomes > MAX_COEFFICIENTS:
        return MerlinFallback(unitaries, state, n_phases, keep)
    series = LongSeries if n_terms >= MANY_TERMS and n_phases > n_photons else FourierSeries
    return series(unitaries, state, n_phases, keep)
