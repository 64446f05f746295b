"""Lesson 5: forecasts that run freely."""

from matplotlib.figure import Figure

from ..forecaster import Forecaster
from ..readout import MLPReadout, RidgeReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer
from .shared import HIDDEN_SIZE, PHOTONS, draw_forecasts, lorenz_parts

__all__ = ["rollout"]


def _draw_rollout(figure: Figure, n_photons: int, hidden_size: int) -> None:
    train, val, test = lorenz_parts()
    reservoir = PhotonicReservoir(5, n_photons)
    readouts = {"MLP": MLPReadout(hidden_size, max_iter=100), "ridge": RidgeReadout()}
    models = {name: Forecaster(reservoir, r).fit(train, val) for name, r in readouts.items()}
    draw_forecasts(figure, models, val, test, 550)


rollout = Explorer(_draw_rollout, n_photons=PHOTONS, hidden_size=HIDDEN_SIZE)
