"""Lesson 7: what each flaw of a real device costs."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .. import plots
from ..forecaster import Forecaster
from ..photonics.shot_readout import ShotNoiseReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import draw_forecasts, lorenz_parts, powers, quietly

__all__ = ["device", "distinguishability", "g2", "loss", "shots"]

_SHOTS = Slider("shots", powers(2, 12), 1e6)
_DETECTION = Slider("measurement", ["clicks", "unbunched"], "clicks")
_LOSS = Slider("transmittance", [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0], 0.5)
_OVERLAP = Slider("indistinguishability", [0.0, 0.25, 0.5, 0.75, 0.88, 0.95, 1.0], 0.88)
_G2 = Slider("g2", [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], 0.02)


def fit_device(shots: float = 1e6, measurement: str = "clicks", **noise: float) -> Forecaster:
    """The lesson's chip with these flaws, and a readout that expects its shots."""
    from perceval import NoiseModel

    flaws = NoiseModel(**noise) if noise else None
    reservoir = PhotonicReservoir(6, 3, 0.4, 0, measurement, shots, flaws)
    return Forecaster(reservoir, ShotNoiseReadout()).fit(*lorenz_parts()[:2])


def expected_mse(model: Forecaster) -> float:
    """The one-step MSE in z-scores on 700 test rows, averaged over all ways the shots can fall."""
    z = model.z_scores(lorenz_parts()[2].iloc[:701])[1]
    states, changes = z[:-1], np.diff(z, axis=0)
    exact = model.features_.without_shots().transform(states)
    misses = model.readout_.predict(np.hstack([exact, states])) - changes
    weights = model.readout_.coef_[:, : exact.shape[1]]
    # Shares add up to 1, so a part common to all weights adds only rounding error.
    weights = weights - weights.mean(axis=1, keepdims=True)
    scatter = weights @ model.features_.shot_covariance(states) @ weights.T
    return np.mean(misses**2) + scatter.diagonal().mean()


def _headline(model: Forecaster) -> str:
    return f"Expected one-step MSE: {expected_mse(model):.2e} (z-scores)"


def _draw_chip(figure: Figure, **settings: Any) -> None:
    _, val, test = lorenz_parts()
    try:
        model = fit_device(**settings)
    except ValueError as refusal:  # hardly a run is kept
        figure.text(0.5, 0.5, fill(f"No forecast. {refusal}", 60), ha="center", va="center")
        return
    name = "forecast"
    if settings.get("measurement") == "unbunched":
        kept = model.features_.kept_fraction(model.z_scores(val)[1]).mean()
        name += f" (post-selection keeps 1 run in {1 / kept:,.0f})"
    draw_forecasts(figure, {name: model}, val, test, 300 if "shots" in settings else 120, 100)
    figure.suptitle(f"{_headline(model)}\n{figure.get_suptitle()}")
    figure.subplots_adjust(top=0.74)


def _draw_small_effects(figure: Figure, **settings: Any) -> None:
    # No valid time here: its scatter is larger than what a better source gains.
    _, val, test = lorenz_parts()
    model = fit_device(**settings)
    paths = {"one forecast, with random shots": quietly(model.rollout, val, 120)}
    plots.series(test.iloc[:120, :1], paths, axes=figure.subplots())
    figure.suptitle(_headline(model))


shots = Explorer(
    _draw_chip,
    shots=_SHOTS,
    measurement=Slider("measurement", ["fock", "clicks", "unbunched"], "fock"),
)
loss = Explorer(_draw_chip, transmittance=_LOSS, measurement=_DETECTION)
distinguishability = Explorer(_draw_chip, indistinguishability=_OVERLAP)
g2 = Explorer(_draw_small_effects, g2=_G2)
device = Explorer(
    _draw_small_effects,
    shots=Slider("shots", powers(4, 9), 1e8),
    transmittance=_LOSS._replace(start=0.05),
    indistinguishability=_OVERLAP,
    g2=_G2,
)
