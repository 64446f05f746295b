"""What each measurement keeps of the photon counts. No other file tells them apart."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .optics import Occupation, occupations


class Fock:
    """Every pattern of photon counts. The other measurements say how they differ from it.

    A run ends in one of the `counted` patterns. Those that `keep` selects are turned into the
    detectors' `results` by `detect`, and the share of runs with each result into features,
    named by `outcomes`, by `report`.
    """

    keep: Any = slice(None)
    # The same measurement in MerLin, and whether MerLin has it right under noise.
    space, strategy, threshold_detectors, merlin_models_noise = "FOCK", "probs", False, True

    def __init__(self, counted: list[Occupation], n_photons: int) -> None:
        self.results = self.outcomes = counted

    def detect(self, p: np.ndarray) -> np.ndarray:
        return p

    def report(self, shares: np.ndarray) -> np.ndarray:
        return shares

    def second_moment(self, weights: np.ndarray) -> np.ndarray:
        """The sum over results of ``weight * f f^T``, where one run with that result reports f."""
        return np.diag(weights)


class Unbunched(Fock):
    """Only the runs in which all photons arrive, each in a mode of its own."""

    space, merlin_models_noise = "UNBUNCHED", False

    def __init__(self, counted: list[Occupation], n_photons: int) -> None:
        self.keep = [i for i, each in enumerate(counted) if sum(each) == each.count(1) == n_photons]
        if len(self.keep) < 2:
            raise ValueError(
                f"'unbunched' with {n_photons} photons in {len(counted[0])} modes has "
                f"{'one constant feature' if self.keep else 'no outcome'}. "
                "Use more modes than photons, or measurement='fock'."
            )
        self.results = self.outcomes = [counted[i] for i in self.keep]

    def report(self, shares: np.ndarray) -> np.ndarray:
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)  # none kept: zeros


class Clicks(Fock):
    """Threshold detectors, which click for one photon or several."""

    threshold_detectors = True

    def __init__(self, counted: list[Occupation], n_photons: int) -> None:
        clicks = [tuple(min(count, 1) for count in pattern) for pattern in counted]
        self.results = self.outcomes = list(dict.fromkeys(clicks))
        place = {pattern: i for i, pattern in enumerate(self.results)}
        rows, columns = np.arange(len(clicks)), [place[pattern] for pattern in clicks]
        self.merge = csr_array((np.ones(len(clicks)), (rows, columns)))

    def detect(self, p: np.ndarray) -> np.ndarray:
        return p @ self.merge


class ModeMeans(Fock):
    """The mean number of photons in each mode."""

    strategy, merlin_models_noise = "mode_expectations", False

    def __init__(self, counted: list[Occupation], n_photons: int) -> None:
        self.results, self.outcomes = counted, occupations(len(counted[0]), 1)
        self.counts = np.array(counted, dtype=float)

    def report(self, shares: np.ndarray) -> np.ndarray:
        return shares @ self.counts

    def second_moment(self, weights: np.ndarray) -> np.ndarray:
        return self.counts.T * weights @ self.counts


MEASUREMENTS = {"fock": Fock, "unbunched": Unbunched, "clicks": Clicks, "mode_means": ModeMeans}
