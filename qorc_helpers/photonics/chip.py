"""A simulated chip: source, circuit, detectors and shots, from phases to features."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..data import batches
from ..support.checks import whole_number
from .fourier import Probabilities, identical_photons
from .measurement import MEASUREMENTS
from .noise import Mixture, emissions, noise_model, noise_settings, photon_numbers
from .optics import Occupation, build_circuit, build_layer, n_occupations, occupations

MAX_OUTCOMES, MAX_SHOTS = 20_000, 1e18
MAX_COVARIANCE = 4_400  # features; a readout fitted with their covariance then stays under 2 GB


class Chip:
    """All that a fitted `PhotonicReservoir` computes with. Later settings do not reach it."""

    def __init__(
        self,
        unitaries: np.ndarray,
        state: Occupation,
        n_phases: int,
        measurement: str,
        shots: float | None,
        noise: Any,
        rng: np.random.Generator,
    ) -> None:
        if measurement not in list(MEASUREMENTS):
            raise ValueError(f"measurement is one of {list(MEASUREMENTS)}, not {measurement!r}.")
        self.unitaries, self.state, self.n_phases, self.rng = unitaries, state, n_phases, rng
        self.shots = None if shots is None else whole_number("shots", shots, 1, MAX_SHOTS)
        sources = None if noise is None else emissions(noise, state)
        self.noise = noise_settings(noise)

        totals = [sum(state)] if sources is None else list(photon_numbers(sources))
        n_counted = check_size(len(state), totals)
        counted = [pattern for total in totals for pattern in occupations(len(state), total)]
        self.measurement = MEASUREMENTS[measurement](counted, sum(state))
        self.batch_rows = max(128, 65_536 // n_counted)  # small enough for the processor's cache
        self.probabilities: Probabilities = (
            identical_photons(unitaries, state, n_phases, self.measurement.keep)
            if sources is None
            else Mixture(unitaries, sources, n_phases, self.measurement.keep)
        )

    def features(self, phases: np.ndarray) -> np.ndarray:
        """The features of one batch of rows."""
        shares = self.measurement.detect(self.probabilities(phases))
        if self.shots:
            runs = np.column_stack([np.minimum(shares, 1), np.zeros(len(shares))])
            shares = self.rng.multinomial(self.shots, runs)[:, :-1] / self.shots  # last: discarded
        return self.measurement.report(shares)

    def without_shots(self) -> Self:
        exact = copy(self)
        exact.shots = None
        return exact

    def kept_fraction(self, phases: np.ndarray) -> np.ndarray:
        return self.probabilities(phases).sum(axis=1)

    def shot_covariance(self, phases: np.ndarray) -> np.ndarray:
        """The mean over the rows of ``(diag(p) - p p^T) / kept shots``, in terms of features."""
        size = len(self.measurement.outcomes)
        if size > MAX_COVARIANCE:
            raise ValueError(
                f"The covariance of {size:,} features is past the limit of {MAX_COVARIANCE:,}. "
                "Use fewer modes or photons, or RidgeReadout, which learns the noise from counts."
            )
        total = np.zeros((size, size))
        for rows in batches(len(phases), self.batch_rows) if self.shots else ():
            p = self.measurement.detect(self.probabilities(phases[rows]))
            kept = p.sum(axis=1, keepdims=True)
            weight = 1 / np.maximum(kept * self.shots, 1)
            features = self.measurement.report(p / kept)
            total += self.measurement.second_moment((weight * p / kept).sum(axis=0))
            total -= (weight * features).T @ features
        return total / len(phases)

    def check_response(self, scale: np.ndarray) -> None:
        """Refuse a circuit whose features do not depend on its input."""
        inputs = np.random.default_rng(0).uniform(-3, 3, (4, len(scale)))
        p = self.probabilities(inputs @ scale / np.abs(scale).max())
        if np.ptp(p, axis=0).max() < 1e-12 * p.max():
            raise ValueError(
                "These unitaries and scales give constant features. Use interferometers that "
                "mix the modes, and phases that differ from mode to mode."
            )

    def check_signal(self, phases: np.ndarray) -> None:
        """Refuse to train on rows in most of which no run with a photon would be kept."""
        if not self.shots:
            return
        sample = phases[:: 1 + len(phases) // 16]
        has_light = np.any(self.measurement.results, axis=1)
        chance = self.measurement.detect(self.probabilities(sample))[:, has_light].sum(axis=1)
        empty = np.exp(-self.shots * chance).mean()
        if empty > 0.5:
            raise ValueError(
                f"With shots={self.shots:g}, about {empty:.0%} of the rows keep no run with a "
                "photon in it, so there is little to learn from. Use less loss, a measurement "
                f"that discards fewer runs, or at least {10 / chance.mean():.0e} shots."
            )

    @cached_property
    def layer(self) -> Any:
        if self.noise is not None and (
            self.noise.get("g2") or not self.measurement.merlin_models_noise
        ):
            raise ValueError(
                "MerLin's layer can disagree with Perceval under g2, and under noise with "
                "'unbunched' or 'mode_means'. Use transform(), which covers these."
            )
        circuit = build_circuit(self.unitaries, self.n_phases)
        return build_layer(circuit, self.state, self.measurement, noise_model(self.noise))

    def __getstate__(self) -> dict:
        return {key: value for key, value in vars(self).items() if key != "layer"}  # can't pickle


def check_size(n_modes: int, totals: list[int]) -> int:
    """The number of patterns with these numbers of photons, unless it is past the limit."""
    size = sum(n_occupations(n_modes, total) for total in totals)
    if size > MAX_OUTCOMES:
        raise ValueError(
            f"{n_modes} modes and up to {totals[-1]} photons give {size:,} outcomes; the limit "
            f"is {MAX_OUTCOMES:,}. Use fewer modes or photons."
        )
    return size
