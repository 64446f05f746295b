"""Lesson 8: circuits compared at an equal number of shots."""

from matplotlib.figure import Figure
from sklearn.base import clone

from ..forecaster import Forecaster
from ..photonics.shot_readout import ShotNoiseReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import draw_forecasts, lorenz_parts, powers

__all__ = ["equal_shots"]


def fit_at(shots: float, reservoir: PhotonicReservoir) -> Forecaster:
    """The same circuit with another number of shots, and a readout that expects them."""
    model = Forecaster(clone(reservoir).set_params(shots=shots), ShotNoiseReadout())
    return model.fit(*lorenz_parts()[:2])


def _draw_equal_shots(figure: Figure, shots: float, **reservoirs: PhotonicReservoir) -> None:
    _, val, test = lorenz_parts()
    models = {name: fit_at(shots, each) for name, each in reservoirs.items()}
    draw_forecasts(figure, models, val, test, 300, 100)


equal_shots = Explorer(_draw_equal_shots, shots=Slider("shots", powers(2, 10), 1e6))
