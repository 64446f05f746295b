"""Lesson 4: the size and the training of a neural readout."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..data import split
from ..forecaster import Forecaster
from ..metrics import errors
from ..readout import MLPReadout
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .network import loss_curves
from .shared import HIDDEN_SIZE, dataset

__all__ = ["hidden_size", "training"]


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


@cache
def _examples() -> list[tuple[np.ndarray, np.ndarray]]:
    """The lesson's inputs and targets, of the training rows and of the validation rows."""
    train, val, _ = split(dataset("lorenz_1000"))
    reservoir = PhotonicReservoir(3, 2, 1.0, measurement="unbunched").fit(train.to_numpy())
    examples = []
    for part in (train, val):
        z = ((part - train.mean()) / train.std(ddof=0)).to_numpy()
        examples.append((np.hstack([reservoir.transform(z[:-1]), z[:-1]]), z[1:]))
    return examples


@cache
def _losses(learning_rate: float, batch_size: int, hidden_size: int) -> pd.DataFrame:
    curves = loss_curves(_examples(), learning_rate, batch_size, hidden_size)
    return pd.DataFrame(curves, range(1, len(curves) + 1), ["training", "validation"])


def _draw_training(figure: Figure, learning_rate: float, batch_size: int, hidden_size: int) -> None:
    """The baseline's network, trained for 200 epochs: its training and validation loss.

    Over all 54 positions, with the validation loss in the title:

    - The start (0.001, 32, 64) is the baseline, and ends near 1e-4. The lowest is about 3e-5.
    - Nothing overfits: the validation loss is 0.9 to 1.3 times the training loss.
    - At rates of 0.0001 and 0.0005 the curves are smooth and still falling, and more units or
      smaller batches (more steps per epoch) always end lower. At 0.001 that holds too, except
      that 128 units do a little better with batches of 32 than of 16.
    - From 0.005 on it turns round. Curves drop sooner and then jump about, and batches of 16
      always end higher than batches of 64. More units no longer help reliably.
    - At 0.1 every network ends above 1e-3. The best rate lies between 0.0005 and 0.005.
    """
    losses = _losses(learning_rate, batch_size, hidden_size)
    ax = figure.add_subplot(ylim=(1e-5, 2))
    plots.lines(losses, "epoch", "MSE (z-scores)", "y", ax)
    ax.minorticks_off()
    ax.grid(axis="y", alpha=0.3)
    training, validation = losses.tail(20).median()
    figure.suptitle(
        f"Median of the last 20 epochs: training {training:.1e}, validation {validation:.1e}"
    )


training = Explorer(
    _draw_training,
    learning_rate=Slider("learning rate", [1e-4, 5e-4, 1e-3, 5e-3, 2e-2, 1e-1], 1e-3),
    batch_size=Slider("batch size", [16, 32, 64], 32),
    hidden_size=Slider("hidden size", [32, 64, 128], 64),
)
