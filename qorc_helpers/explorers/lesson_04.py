"""Lesson 4: the size and the training of a neural readout."""

from matplotlib.figure import Figure

from .. import plots
from ..data import split
from ..forecaster import Forecaster
from ..metrics import errors
from ..readout import MLPReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer
from .shared import HIDDEN_SIZE, dataset

__all__ = ["hidden_size"]


def _draw_hidden_size(figure: Figure, hidden_size: int) -> None:
    train, val, _ = split(dataset("lorenz_1000"))
    reservoir = PhotonicReservoir(3, 2, 1.0, measurement="unbunched")
    model = Forecaster(reservoir, MLPReadout(hidden_size)).fit(train)
    miss = (model.predict(val) - val).abs().dropna()
    ax = figure.add_subplot(ylim=(1e-4, 10))
    plots.lines(miss, "time (a.u.)", "size of the one-step error (a.u.)", "y", ax)
    mse = [errors(model.predict(part), part)["MSE"].mean() for part in (train, val)]
    figure.suptitle("Mean MSE: {:.4f} on training rows, {:.4f} on validation rows".format(*mse))


hidden_size = Explorer(
    _draw_hidden_size, hidden_size=HIDDEN_SIZE._replace(options=[*HIDDEN_SIZE.options, 128])
)
