"""Lesson 0: how much a forecast gains from more training rows."""

from matplotlib.figure import Figure

from ..data import split
from ..forecaster import Forecaster
from ..widgets import Explorer, Slider
from .shared import dataset, draw_forecasts

__all__ = ["training_rows"]


def _draw_training_rows(figure: Figure, n_rows: int) -> None:
    train, val, test = split(dataset("lorenz"), 2800, 150)
    model = Forecaster().fit(train.iloc[-n_rows:], val)
    draw_forecasts(figure, {f"forecast from {n_rows} rows": model}, val, test, 1300)


training_rows = Explorer(
    _draw_training_rows,
    n_rows=Slider("training rows", [25, 50, 100, 200, 400, 700, 1400, 2800], 100),
)
