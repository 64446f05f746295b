"""Lesson 7: what each flaw of a real device costs."""

from textwrap import fill

from matplotlib.figure import Figure

from ..forecaster import Forecaster
from ..photonics.shot_readout import ShotNoiseReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import draw_forecasts, lorenz_parts, powers

__all__ = ["device", "distinguishability", "g2", "loss", "shots"]

_SHOTS = Slider("shots", powers(2, 12), 1e6)
_DETECTION = Slider("measurement", ["clicks", "unbunched"], "clicks")
_LOSS = Slider("transmittance", [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0], 0.5)
_OVERLAP = Slider("indistinguishability", [0.0, 0.25, 0.5, 0.75, 0.88, 0.95, 1.0], 0.88)
_G2 = Slider("g2", [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4], 0.02)


def _draw_device(
    figure: Figure, shots: float = 1e6, measurement: str = "clicks", **noise: float
) -> None:
    from perceval import NoiseModel

    train, val, test = lorenz_parts()
    flaws = NoiseModel(**noise) if noise else None
    reservoir = PhotonicReservoir(6, 3, 0.4, 0, measurement, shots, flaws)
    try:
        model = Forecaster(reservoir, ShotNoiseReadout()).fit(train, val)
    except ValueError as refusal:  # hardly a run is kept
        figure.text(0.5, 0.5, fill(f"No forecast. {refusal}", 60), ha="center", va="center")
        return
    name = "forecast"
    if measurement == "unbunched":
        kept = model.features_.kept_fraction((val - model.mean_).to_numpy() / model.std_).mean()
        name += f" (post-selection keeps 1 run in {1 / kept:,.0f})"
    n_starts = 10 if len(noise) > 1 else 40 if "g2" in noise else 100  # what a redraw can afford
    draw_forecasts(figure, {name: model}, val, test, 120 if noise else 300, n_starts)


shots = Explorer(
    _draw_device,
    shots=_SHOTS,
    measurement=Slider("measurement", ["fock", "clicks", "unbunched"], "fock"),
)
loss = Explorer(_draw_device, transmittance=_LOSS, measurement=_DETECTION)
distinguishability = Explorer(_draw_device, indistinguishability=_OVERLAP)
g2 = Explorer(_draw_device, g2=_G2)
device = Explorer(
    _draw_device,
    shots=Slider("shots", powers(4, 9), 1e8),
    transmittance=_LOSS._replace(start=0.05),
    indistinguishability=_OVERLAP,
    g2=_G2,
)
