"""Lesson 9: forecasting from one variable and its past."""

from matplotlib.figure import Figure

from ..data import split
from ..forecaster import Forecaster
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import dataset, draw_forecasts

__all__ = ["window"]


def _draw_window(figure: Figure, window: int) -> None:
    train, val, test = split(dataset("lorenz")[["x"]], 1400, 300)
    lags = range(window - 1, -1, -1)
    model = Forecaster(PhotonicReservoir(7, 4, 1.0), window=window, lags=lags).fit(train, val)
    draw_forecasts(figure, {"forecast from x alone": model}, val, test, 300, 50)


window = Explorer(_draw_window, window=Slider("window (rows)", [1, 2, 3, 4, 6, 8], 2))
