"""Lesson 5: forecasts that run freely."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from .. import plots
from ..data import LORENZ_EXPONENT
from ..forecaster import Forecaster
from ..readout import MLPReadout, RidgeReadout
from ..reservoir import PhotonicReservoir
from ..selection.score import THRESHOLD
from ..widgets import Explorer, Film
from .shared import HIDDEN_SIZE, PHOTONS, draw_forecasts, lorenz_parts

__all__ = ["race", "rollout"]

_RACE_STEPS, _TAIL = 600, 14


def _draw_rollout(figure: Figure, n_photons: int, hidden_size: int) -> None:
    train, val, test = lorenz_parts()
    reservoir = PhotonicReservoir(5, n_photons)
    readouts = {"MLP": MLPReadout(hidden_size, max_iter=100), "ridge": RidgeReadout()}
    models = {name: Forecaster(reservoir, r).fit(train, val) for name, r in readouts.items()}
    draw_forecasts(figure, models, val, test, 550)


rollout = Explorer(_draw_rollout, n_photons=PHOTONS, hidden_size=HIDDEN_SIZE)


def _race_paths() -> tuple[np.ndarray, np.ndarray, pd.Series]:
    """The truth, the forecast, and the error in z-scores against time in Lyapunov times."""
    train, val, test = lorenz_parts()
    model = Forecaster(PhotonicReservoir(6, 3)).fit(train, val)
    truth = test.to_numpy()[:_RACE_STEPS]
    forecast = model.rollout(val, _RACE_STEPS).to_numpy()
    miss = (forecast - truth) / train.std(ddof=0).to_numpy()
    time = (test.index[:_RACE_STEPS] - val.index[-1]) * LORENZ_EXPONENT
    return truth, forecast, pd.Series(np.sqrt((miss**2).mean(axis=1)), time)


def _draw_race(figure: Figure) -> Callable:
    """Truth and forecast travel the attractor for 600 steps, or 16 Lyapunov times.

    The model is ridge on 6 modes and 3 photons, started at the end of the validation rows. For
    about 7 Lyapunov times the forecast's ring sits on the truth's dot, while the error beside them
    climbs, with wiggles, from 1e-7. It passes 0.4 near 9 Lyapunov times. From then on each goes
    its own way, the error stays around 1, and the forecast stays on the attractor.
    """
    truth, forecast, error = _race_paths()
    parted = (error > THRESHOLD).cummax()
    left, right = figure.subplots(1, 2)
    left.plot(truth[:, 0], truth[:, 2], "-", color="0.85", linewidth=0.7)
    left.set(xlabel="x (a.u.)", ylabel="z (a.u.)", xlim=(-22, 22), ylim=(0, 50))
    orange, blue = to_rgba_array(["C0", "C1"])  # looked up now, while the course's style holds
    head = {"markevery": [-1], "animated": True}
    ring = {"markersize": 14, "markerfacecolor": "none", "markeredgewidth": 2.5}
    (true_tail,) = left.plot([], "o-", color="black", markersize=7, label="truth", **head)
    (forecast_tail,) = left.plot([], "o--", color=orange, label="forecast", **ring, **head)
    left.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=2, borderaxespad=0)

    plots.lines(error, "time (Lyapunov times)", "error (z-scores)", "y", right)
    growth = right.lines[0]
    growth.set(color=blue, animated=True)
    right.axhline(THRESHOLD, color="grey", linestyle=":")
    right.annotate(f"valid below {THRESHOLD}", (0, 0.55), color="0.3")
    title = figure.text(0.1, 0.93, "", size=14, animated=True)

    def move(step: int) -> list:
        tail = slice(max(step - _TAIL, 0), step + 1)
        true_tail.set_data(truth[tail, 0], truth[tail, 2])
        forecast_tail.set_data(forecast[tail, 0], forecast[tail, 2])
        growth.set_data(error.index[: step + 1], error.iloc[: step + 1])
        if parted.iloc[step]:
            title.set_text(f"They parted after {parted.idxmax():.1f} Lyapunov times")
        else:
            title.set_text(f"Together for {error.index[step]:.1f} Lyapunov times")
        return [true_tail, forecast_tail, growth, title]

    return move


race = Film(_draw_race, _RACE_STEPS)
