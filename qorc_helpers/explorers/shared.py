"""The data, sliders and drawing that the explorers of several lessons use."""

import warnings
from functools import cache
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..data import LORENZ_EXPONENT, load_dataset, split
from ..forecaster import DivergenceWarning
from ..metrics import valid_times
from ..widgets import Slider

PHOTONS = Slider("photons", range(1, 6), 2)
HIDDEN_SIZE = Slider("hidden size", [2, 4, 8, 16, 32, 64], 16)
dataset = cache(load_dataset)


def lorenz_parts() -> tuple[pd.DataFrame, ...]:
    return split(dataset("lorenz"), 700, 150)


def powers(low: int, high: int) -> list[float]:
    return [float(f"1e{exponent}") for exponent in range(low, high + 1)]


def quietly(method: Any, *arguments: Any) -> pd.DataFrame:
    """Forecast without the warning; a figure reports divergence in its own way."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DivergenceWarning)
        return method(*arguments)


def draw_forecasts(
    figure: Figure, models: dict, past: Any, future: Any, n_steps: int, n_starts: int = 20
) -> None:
    """Draw each model's rollout of the first column, and title it with median valid times."""
    paths, notes = {}, []
    for name, model in models.items():
        path = quietly(model.rollout, past, n_steps)
        paths[name + (" (diverged)" if path.attrs["diverged"] else "")] = path
        time = valid_times(model, future, LORENZ_EXPONENT, n_starts).median()
        notes.append(f"{name} {time:.1f}" if len(models) > 1 else f"{time:.1f}")
    plots.series(future.iloc[:n_steps, :1], paths, axes=figure.subplots())
    figure.suptitle(f"Median valid time, {n_starts} starts: {', '.join(notes)} Lyapunov times")
