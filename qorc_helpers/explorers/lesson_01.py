"""Lesson 1: two paths that start almost together."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..widgets import Explorer, Slider
from .shared import dataset, powers

__all__ = ["butterfly"]

_PARTED = 5  # the distance at which the twins count as parted


def _rates(state: np.ndarray) -> np.ndarray:
    x, y, z = state.tolist()
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


def _path(state: np.ndarray, h: float = 0.02) -> pd.DataFrame:
    """Runge-Kutta with a fixed step: an adaptive solver would add a gap of its own."""
    rows = [state]
    for _ in range(2000):
        k1 = _rates(state)
        k2 = _rates(state + h / 2 * k1)
        k3 = _rates(state + h / 2 * k2)
        k4 = _rates(state + h * k3)
        state = state + h / 6 * (k1 + 2 * (k2 + k3) + k4)
        rows.append(state)
    return pd.DataFrame(rows, h * np.arange(len(rows)), list("xyz"))


def _draw_butterfly(figure: Figure, gap: float) -> None:
    start = dataset("lorenz").to_numpy()[0]
    first, twin = _path(start), _path(start + [gap, 0, 0])
    top, bottom = figure.subplots(2, sharex=True)
    plots.series(first[["x"]], {f"twin, started {gap:g} away": twin}, axes=top)
    distance = pd.Series(np.linalg.norm(first - twin, axis=1), first.index)
    plots.lines(distance, "time (a.u.)", "distance\n(a.u.)", "y", bottom)
    parted = first.index[np.argmax(distance > _PARTED)]
    for axes in (top, bottom):
        axes.axvline(parted, color="grey", linestyle=":")
    figure.suptitle(f"The twins part at time {parted:.1f}")
    top.set_xlabel("")
    bottom.set(ylim=(1e-14, 1e3), yticks=[1e-12, 1e-6, 1])
    figure.subplots_adjust(left=0.12, top=0.83)


butterfly = Explorer(_draw_butterfly, gap=Slider("starting gap", powers(-12, -1), 1e-3))
