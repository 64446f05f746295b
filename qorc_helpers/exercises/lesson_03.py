"""The exercises of lesson 3, the features."""

from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, whole
from .lesson_02 import chip_and_phases


def _outcomes(rng: Generator, size: int) -> tuple:
    """Probabilities and their patterns, in any order."""
    n_modes = 3 + size // 2
    n_photons = whole(rng, 2, n_modes - 1)
    exits = combinations_with_replacement(range(n_modes), n_photons)
    patterns = rng.permutation([np.bincount(each, minlength=n_modes) for each in exits])
    return rng.dirichlet(np.ones(len(patterns))), patterns


def make_layer(chip: Any, n_photons: int) -> Any:
    """MerLin's layer for one photon in each of the first modes: all outcomes, in float64."""
    return _layer(chip, n_photons)


def _layer(chip: Any, n_photons: int, space: str = "FOCK", dtype: str = "float64") -> Any:
    import merlin as ml
    import torch

    return ml.QuantumLayer(
        circuit=chip,
        input_parameters=["px"],
        input_state=[int(mode < n_photons) for mode in range(chip.m)],
        measurement_strategy=ml.MeasurementStrategy.probs(ml.ComputationSpace[space]),
        dtype=getattr(torch, dtype),
    )


def make_features(layer: Any, states: np.ndarray, input_scale: float) -> np.ndarray:
    """The layer's probabilities for each state, followed by the state."""
    return np.hstack([_probabilities(layer, input_scale * states), states])


def _probabilities(layer: Any, phases: np.ndarray) -> np.ndarray:
    import torch

    return layer(torch.tensor(phases, dtype=layer.dtype)).detach().numpy()


def _chip_and_photons(rng: Generator, size: int) -> tuple:
    chip = chip_and_phases(rng, size)[0]
    return chip, whole(rng, 1, min(chip.m, 4))


def _layer_and_states(rng: Generator, size: int) -> tuple:
    layer = make_layer(*_chip_and_photons(rng, size))
    return layer, numbers(rng, whole(rng, 2, size + 1), layer.input_size), whole(rng, 1, 19) / 20


def _slider(start: float, low: float, high: float, live: bool = False) -> Any:
    from ipywidgets import FloatLogSlider

    return FloatLogSlider(value=start, min=low, max=high, continuous_update=live)


def _read_slider(slider: Any, *_: float) -> list[float]:
    ends = np.array([slider.min, slider.max]) * np.log10(slider.base)
    for widget in (slider.layout, slider.style, slider):
        widget.close()  # or the browser would keep it
    return [*ends, np.log10(slider.value), slider.continuous_update]


EXERCISES = {
    "count_outcomes": Exercise(
        lambda n_modes, n_photons: comb(n_modes + n_photons - 1, n_photons),
        lambda rng, size: (whole(rng, 2, 2 * size + 1), whole(rng, 1, size + 2)),
        {
            "That counts unbunched outcomes only. Photons may share a mode.": comb,
            "The photons are identical, so their order does not count.": lambda m, n: m**n,
            "Between m modes there are m - 1 walls, not m.": lambda m, n: comb(m + n, n),
        },
    ),
    "post_select": Exercise(
        lambda p, outcomes: p[outcomes.max(1) == 1] / p[outcomes.max(1) == 1].sum(),
        _outcomes,
        {
            "Right outcomes. Now divide by their sum.": lambda p, o: p[o.max(1) == 1],
            "You kept the bunched outcomes. Keep those whose largest count is 1.": (
                lambda p, o: p[o.max(1) > 1] / p[o.max(1) > 1].sum()
            ),
            "Leave the bunched outcomes out, instead of setting them to 0.": (
                lambda p, o: p * (o.max(1) == 1) / p[o.max(1) == 1].sum()
            ),
            "Three or more photons in a mode are bunched too.": (
                lambda p, o: p[(o != 2).all(1)] / p[(o != 2).all(1)].sum()
            ),
        },
    ),
    "make_layer": Exercise(
        make_layer,
        _chip_and_photons,
        {
            "MerLin keeps only unbunched outcomes, unless you ask for ml.ComputationSpace.FOCK.": [
                lambda chip, n: _layer(chip, n, "UNBUNCHED"),
                lambda chip, n: _layer(chip, n, "UNBUNCHED", "float32"),
            ],
            "That is right to 7 digits, and we need 16. Pass dtype=torch.float64.": (
                lambda chip, n: _layer(chip, n, dtype="float32")
            ),
        },
        observe=lambda layer, *_: _probabilities(layer, np.arange(layer.input_size)[None] + 1)[0],
        subject="the layer's output for the phases 1, 2, ...",
        tolerance=1e-11,
        n_cases=12,
    ),
    "make_features": Exercise(
        make_features,
        _layer_and_states,
        {
            "Put the states beside the probabilities, with np.hstack.": (
                lambda layer, states, scale: _probabilities(layer, scale * states)
            ),
            "The probabilities come first, and the states last.": (
                lambda layer, x, scale: np.hstack([x, _probabilities(layer, scale * x)])
            ),
            "Multiply the states by input_scale to get the phases.": (
                lambda layer, states, scale: make_features(layer, states, 1)
            ),
            "Only the phases are scaled. The last columns are the states as they came.": (
                lambda layer, states, scale: make_features(layer, scale * states, 1)
            ),
            "Digits were lost to float32. torch.tensor(array), with a small t, keeps float64.": (
                lambda layer, states, scale: np.hstack(
                    [_probabilities(layer, (scale * states).astype("float32")), states]
                )
            ),
        },
        tolerance=1e-11,
        n_cases=12,
    ),
    "scale_slider": Exercise(
        lambda low, high: _slider(high, np.log10(low), np.log10(high)),
        lambda rng, size: (whole(rng, 1, 9) / 10**size, whole(rng, 10, 99) / 10 ** (size // 3)),
        {
            "min and max are exponents: use np.log10.": [
                lambda low, high: _slider(high, low, high),
                lambda low, high: _slider(high, np.log(low), np.log(high)),
            ],
            "Pass continuous_update=False.": (
                lambda low, high: _slider(high, np.log10(low), np.log10(high), live=True)
            ),
            "Start at the top: value=high, the number itself.": [
                lambda low, high: _slider(1, np.log10(low), np.log10(high)),
                lambda low, high: _slider(np.log10(high), np.log10(low), np.log10(high)),
            ],
        },
        observe=_read_slider,
        subject="[min, max, log10(value), continuous_update]",
        n_cases=6,
    ),
}
