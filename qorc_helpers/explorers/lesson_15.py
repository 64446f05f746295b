"""Lesson 15: a chip that drifts after the fit."""

from collections.abc import Callable
from functools import cache
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..forecaster import Forecaster
from ..photonics.measured import MeasuredReservoir
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import draw_forecasts, lorenz_parts

__all__ = ["drift", "wander"]

_NOW = Slider("indistinguishability", [0.78, 0.83, 0.86, 0.87, 0.88], 0.88)
_OFFSET = Slider("phase offset (rad)", [0.0, 0.01, 0.03, 0.1], 0.0)


def _stand_in(indistinguishability: float, offset: float = 0.0) -> Callable:
    from perceval import NoiseModel

    noise = NoiseModel(indistinguishability=indistinguishability)
    simulator = PhotonicReservoir(6, 3, 1.0, shots=1e6, noise=noise).fit(np.zeros((1, 3)))
    offsets = offset * np.array([1, -1, 1])
    return lambda phases: 1e6 * simulator.transform(phases + offsets)


def _chip(device: Callable, counts: pd.DataFrame | None = None) -> MeasuredReservoir:
    return MeasuredReservoir(PhotonicReservoir(6, 3, 0.4), device, counts, 10, verbose=False)


@cache
def _training_counts(spread: float) -> pd.DataFrame:
    """Counts taken while the indistinguishability moves by `spread` each way, from job to job."""
    states = cycle([_stand_in(0.88 + step) for step in ((-spread, 0, spread) if spread else [0])])
    chip = _chip(lambda phases: next(states)(phases))
    Forecaster(chip).fit(*lorenz_parts()[:2])
    return chip.counts_table()


def _draw(figure: Figure, indistinguishability: float, offset: float, spread: float = 0.0) -> None:
    train, val, test = lorenz_parts()
    chip = _chip(_stand_in(indistinguishability, offset), _training_counts(spread))
    chip.set_params(batch_size=100)
    model = Forecaster(chip).fit(train, val)
    draw_forecasts(figure, {"forecast on today's chip": model}, val, test, 120, 100)


drift = Explorer(_draw, indistinguishability=_NOW, offset=_OFFSET)
wander = Explorer(
    _draw,
    spread=Slider("spread in training", [0.0, 0.01, 0.03, 0.1], 0.03),
    indistinguishability=_NOW._replace(start=0.86),
    offset=_OFFSET,
)
