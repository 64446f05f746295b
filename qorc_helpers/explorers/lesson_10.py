"""Lesson 10: settings against training and validation errors."""

from matplotlib.figure import Figure

from .. import plots
from ..data import split
from ..forecaster import Forecaster
from ..readout import RidgeReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import dataset, powers

__all__ = ["settings"]


def _draw_settings(figure: Figure, input_scale: float, alpha: float) -> None:
    train, val, _ = split(dataset("lorenz_1000"), 300, 300)
    model = Forecaster(PhotonicReservoir(7, 4, input_scale), RidgeReadout(alpha)).fit(train)
    parts = {"training": train, "validation": val}
    misses = {
        k: (((model.predict(p) - p) / model.std_) ** 2).mean(axis=1) for k, p in parts.items()
    }
    ax = figure.add_subplot(ylim=(1e-12, 1e2))
    plots.lines(misses, "time (a.u.)", "squared error (z-scores)", "y", ax)
    figure.suptitle("MSE: " + ", ".join(f"{k} {miss.mean():.0e}" for k, miss in misses.items()))


settings = Explorer(
    _draw_settings,
    input_scale=Slider("input scale", [0.03, 0.1, 0.3, 1.0, 3.0], 1.0),
    alpha=Slider("ridge strength", powers(-12, 4)[::2], 1e-12),
)
