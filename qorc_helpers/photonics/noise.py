"""An imperfect source and loss, as a mixture of perfect experiments.

Perceval's source model says what an input mode delivers in a run: some *shared* photons, identical
to those of the other modes, and some *lone* ones, unlike any other. Shared photons interfere as
in the perfect circuit; each lone photon crosses it independently. Uniform loss commutes with the
circuit, so it counts as photons that never entered.
"""

from collections import defaultdict
from functools import cache
from itertools import count, product
from math import comb
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .fourier import identical_photons
from .optics import Occupation, occupations

Emission = dict[tuple[int, int], float]  # (shared photons, lone photons) -> probability
Counts = np.ndarray  # probabilities of shape (outcomes, rows), from no photon upward

MAX_GROUPS = 256  # perfect experiments in one mixture


def noise_settings(noise: Any) -> dict | None:
    """A noise model's settings as a dict, which, unlike the model, can be pickled."""
    return None if noise is None else noise.__dict__()


def noise_model(settings: dict | None) -> Any:
    """The inverse of `noise_settings`."""
    if settings is None:
        return None
    from perceval import NoiseModel

    return NoiseModel(**settings)


def emissions(noise: Any, input_state: Occupation) -> list[Emission]:
    """What each mode up to the last occupied one delivers, in Perceval's source model."""
    import perceval as pcvl

    if not isinstance(noise, pcvl.NoiseModel):
        raise ValueError(f"noise must be a perceval.NoiseModel or None, not {noise!r}.")
    if noise.phase_error or noise.phase_imprecision:
        raise ValueError(
            "phase_error and phase_imprecision are not modelled. Leave them at 0, or run "
            "circuit_ on a perceval.Processor."
        )
    if not noise.brightness * noise.transmittance:
        raise ValueError(
            "With brightness or transmittance 0 no photon arrives and the features are "
            "constant. Raise it above 0."
        )
    source = pcvl.Source.from_noise_model(noise)
    result = []
    for n_photons in np.trim_zeros(input_state, "b"):
        emission: Emission = defaultdict(float)
        for vector, chance in source.probability_distribution(n_photons).items():
            state = vector[0]
            shared = state.n
            if isinstance(state, pcvl.NoisyFockState):  # tag 0 marks the shared photons
                shared = sum(part.n for tag, part in state.split_state().items() if tag == 0)
            emission[shared, state.n - shared] += chance
        result.append(dict(emission))
    return result


def photon_numbers(sources: list[Emission]) -> range:
    """The numbers of photons that can reach the detectors."""
    totals = [[sum(kind) for kind in source] for source in sources]
    return range(sum(map(min, totals)), sum(map(max, totals)) + 1)


@cache
def _one_more_photon(n_modes: int, n_outcomes: int) -> csr_array:
    """The 0/1 matrix from (outcome, mode) to that outcome with one more photon in the mode."""
    outcomes: list[Occupation] = []
    for n in count():
        done = len(outcomes) >= n_outcomes
        outcomes += occupations(n_modes, n)
        if done:
            break
    position = {outcome: i for i, outcome in enumerate(outcomes)}
    targets = [
        position[*old[:mode], old[mode] + 1, *old[mode + 1 :]]
        for old in outcomes[:n_outcomes]
        for mode in range(n_modes)
    ]
    return csr_array((np.ones(len(targets)), (targets, np.arange(len(targets)))))


def _added(parts: list[Counts]) -> Counts:
    """The sum of arrays that may stop at different numbers of photons."""
    total, *others = sorted(parts, key=len, reverse=True)
    for part in others:
        total[: len(part)] += part
    return total


class Mixture:
    """Probabilities of all outcomes, fewest photons first, for the given sources."""

    def __init__(
        self, unitaries: np.ndarray, sources: list[Emission], n_phases: int, keep: Any
    ) -> None:
        self.sources, self.keep, self.fewest = sources, keep, photon_numbers(sources)[0]
        self.choices = [sorted({shared for shared, _ in source}) for source in sources]
        if np.prod([len(choice) for choice in self.choices]) > MAX_GROUPS:
            raise ValueError(
                f"This noise mixes more than {MAX_GROUPS} experiments. Use fewer photons."
            )
        self.n_modes = n_modes = unitaries.shape[-1]
        self.groups = {
            group: identical_photons(unitaries, group + (0,) * (n_modes - len(group)), n_phases)
            for group in product(*self.choices)
            if any(group)
        }
        alone = occupations(n_modes, 1)[: len(sources)]
        self.lone = [identical_photons(unitaries, state, n_phases) for state in alone]

    def __call__(self, phases: np.ndarray) -> np.ndarray:
        counts = self._mix((), phases, [photon(phases).T for photon in self.lone])
        return counts[self._first(self.fewest) :][self.keep].T

    def _first(self, n_photons: int) -> int:
        """How many outcomes have fewer photons."""
        return comb(n_photons + self.n_modes - 1, self.n_modes)

    def _mix(self, group: Occupation, phases: np.ndarray, lone: list[np.ndarray]) -> Counts:
        """Average over what the remaining modes deliver, given the first modes' shared photons."""
        mode = len(group)
        if mode == len(self.sources):
            counts = np.zeros((self._first(sum(group) + 1), len(phases)))
            counts[self._first(sum(group)) :] = self.groups[group](phases).T if any(group) else 1
            return counts
        source, parts = self.sources[mode], []
        rest = {shared: self._mix((*group, shared), phases, lone) for shared in self.choices[mode]}
        for n_lone in range(max(n for _, n in source), -1, -1):  # Horner's rule, in lone photons
            parts += [
                chance * rest[shared] for (shared, n), chance in source.items() if n == n_lone
            ]
            counts = _added(parts)
            if n_lone:
                pairs = (counts[:, None] * lone[mode]).reshape(-1, len(phases))
                parts = [_one_more_photon(self.n_modes, len(counts)) @ pairs]
        return counts
