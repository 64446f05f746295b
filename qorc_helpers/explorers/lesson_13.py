"""Lesson 13: when a loop forgets its start, and how many features survive the shots."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..photonics.eigentasks import eigentask_signals, usable_shares
from ..photonics.feedback import FeedbackReservoir
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import powers

__all__ = ["echo", "eigentasks"]


def _draw_echo(figure: Figure, gain: float, input_scale: float) -> None:
    first = np.sqrt(3) * np.random.default_rng(0).uniform(-1, 1, 150)
    second = np.append(-3.0, first[1:])
    loop = FeedbackReservoir(8, input_scale=input_scale, gain=gain).fit(first)
    one, other = loop.transform(first), loop.transform(second)
    mode_0 = np.array(loop.outcomes_)[:, 0]
    means = pd.DataFrame({"one run": one @ mode_0, "the other": other @ mode_0})
    distance = pd.Series(np.linalg.norm(one - other, axis=1)).clip(1e-15)  # below: rounding
    left, right = figure.subplots(1, 2)
    plots.lines(means.iloc[:40], "step", "mean photons in mode 0", ax=left)
    plots.lines(distance, "step", "distance between their features", "y", right)
    right.set(ylim=(3e-16, 3), yticks=[1e-15, 1e-10, 1e-5, 1])
    right.minorticks_off()
    start, end = distance.iloc[[0, -1]]
    ending = f"{end:.2g}" if end > 1e-15 else "only rounding"
    figure.suptitle(f"Distance: {start:.2g} at the start, {ending} at the end")


@cache
def signals_of_five_circuits(indistinguishability: float) -> np.ndarray:
    """(circuits, eigentasks), for 6 modes, 3 photons and three phases anywhere on the circle."""
    from perceval import NoiseModel

    phases = np.random.default_rng(0).uniform(-np.pi, np.pi, (2000, 3))
    noise = NoiseModel(indistinguishability=indistinguishability)
    circuits = [PhotonicReservoir(6, 3, 1.0, seed, noise=noise) for seed in range(5)]
    return np.array([eigentask_signals(each.fit_transform(phases)) for each in circuits])


def _draw_eigentasks(figure: Figure, shots: float, indistinguishability: float) -> None:
    kinds = {"your photons": indistinguishability, "distinguishable photons": 0.0}
    shares = pd.DataFrame(index=range(1, 57))
    for name, overlap in kinds.items():
        shares[name] = usable_shares(signals_of_five_circuits(overlap), shots).mean(axis=0)
    axes = figure.subplots()
    plots.lines(shares, "eigentask, strongest first", "share of signal", ax=axes)
    axes.set_ylim(-0.03, 1.03)
    yours, unlike = shares.sum()
    figure.suptitle(f"Usable features: {yours:.1f}, against {unlike:.1f} if distinguishable")


echo = Explorer(
    _draw_echo,
    gain=Slider("gain", [0.0, 0.5, 0.8, 0.9, 0.95, 1.0, 1.1, 1.5, 2.0], 0.8),
    input_scale=Slider("input scale (rad)", [0.002, 0.1, 0.5], 0.002),
)
eigentasks = Explorer(
    _draw_eigentasks,
    shots=Slider("shots", powers(0, 6), 100.0),
    indistinguishability=Slider("indistinguishability", [0.0, 0.25, 0.5, 0.75, 0.88, 1.0], 1.0),
)
