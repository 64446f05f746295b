"""The fast path: each output amplitude is a short Fourier series in the phases."""

from collections.abc import Callable
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
from scipy.linalg import solve

from .optics import Occupation, amplitudes, build_circuit, build_layer, occupations

Probabilities = Callable[[np.ndarray], np.ndarray]  # (rows, phases) -> (rows, outcomes)

# Past either bound, finding the coefficients costs more than the series saves.
MAX_TERMS, MAX_COEFFICIENTS = 500, 4_000_000


class FourierSeries:
    """Outcome probabilities ``|sum_k c_k exp(i k.x)|**2`` of identical photons.

    A term's frequency `k` counts the photons that pass through each phase shifter. The
    coefficients are fitted to Perceval's amplitudes at twice as many points as there are terms.
    """

    def __init__(self, unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any) -> None:
        paths = occupations(min(n_phases + 1, len(state)), sum(state))
        self.frequencies = np.array(paths, dtype=float)[:, :n_phases].T.copy()
        points = np.random.default_rng(0).uniform(-np.pi, np.pi, (2 * len(paths) + 4, n_phases))
        waves = np.exp(1j * (points @ self.frequencies))  # nearly orthogonal at random points
        known = amplitudes(unitaries, state, points)[:, keep]
        c = solve(waves.conj().T @ waves, waves.conj().T @ known, assume_a="pos")
        # (cos, sin) pairs -> real parts, then imaginary parts: real products are the fastest.
        pairs = np.stack([c, 1j * c], axis=1).reshape(2 * len(c), -1)
        self.coefficients = np.array([pairs.real, pairs.imag])

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        waves = np.exp(1j * phases.dot(self.frequencies))
        parts = waves.view(float) @ self.coefficients
        parts *= parts
        return parts[0] + parts[1]


class MerlinFallback:
    """The same probabilities from MerLin, for circuits with too many terms."""

    def __init__(self, unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any) -> None:
        self.arguments = unitaries, state, n_phases, keep

    def __reduce__(self) -> tuple:
        return type(self), self.arguments  # a layer cannot be pickled

    @cached_property
    def layer(self) -> Any:
        unitaries, state, n_phases, _ = self.arguments
        return build_layer(build_circuit(unitaries, n_phases), state)

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        import torch

        return self.layer(torch.tensor(phases)).detach().numpy()[:, self.arguments[-1]]


def identical_photons(
    unitaries: np.ndarray, state: Occupation, n_phases: int, keep: Any = slice(None)
) -> Probabilities:
    """The function from phases to the probabilities of the outcomes that `keep` selects."""
    n_modes, n_photons = len(state), sum(state)
    n_terms = comb(n_photons + min(n_phases, n_modes - 1), n_photons)
    n_outcomes = comb(n_photons + n_modes - 1, n_photons)
    short = n_terms <= MAX_TERMS and n_terms * n_outcomes <= MAX_COEFFICIENTS
    return (FourierSeries if short else MerlinFallback)(unitaries, state, n_phases, keep)
