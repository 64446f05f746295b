"""Lesson 12: forecasting from a noisy sensor."""

from matplotlib.figure import Figure

from .. import plots, sensors
from ..data import LORENZ_EXPONENT, split
from ..fitting.noisy import FilterReadout
from ..forecaster import Forecaster
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import dataset, quietly

__all__ = ["sensor_noise"]


def _draw_sensor_noise(figure: Figure, percent: float) -> None:
    clean = dataset("lorenz").iloc[:4000]
    train, val, test = split(sensors.measure(clean, percent / 100), 700, 150)
    truth = clean.loc[test.index]
    paths, notes = {}, []
    for name, readout in {"plain": None, "filtered": FilterReadout()}.items():
        model = Forecaster(PhotonicReservoir(6, 3, 0.15), readout).fit(train, val)
        path = quietly(model.rollout, val, 300)
        paths[name + (" (diverged)" if path.attrs["diverged"] else "")] = path
        time = sensors.valid_times(model, test, truth, LORENZ_EXPONENT).median()
        notes.append(f"{name} {time:.1f}")
    plots.series(truth.iloc[:300, :1], paths, axes=figure.subplots())
    figure.suptitle(f"Median valid time, 50 starts: {', '.join(notes)} Lyapunov times")


sensor_noise = Explorer(
    _draw_sensor_noise, percent=Slider("noise (%)", [0.1, 0.3, 1.0, 3.0, 10.0, 30.0], 3.0)
)
