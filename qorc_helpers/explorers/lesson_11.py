"""Lesson 11: predicting a measured series several rows ahead."""

import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..forecaster import Forecaster
from ..widgets import Explorer, Slider
from .shared import quietly

__all__ = ["steps_ahead"]


def _draw_steps_ahead(figure: Figure, steps: int, model: Forecaster, test: pd.DataFrame) -> None:
    end = max(int(test.iloc[:, 0].argmax()) + 60, 220)  # around the highest pulse
    rows = test.iloc[end - 220 : end]
    predicted = quietly(model.predict, rows, steps).iloc[-150:]
    paths = {f"predicted, {steps} ahead": predicted}
    plots.series(rows.iloc[-150:, :1], paths, time_unit="rows", axes=figure.subplots())
    n_lost = predicted.iloc[:, 0].isna().sum()
    figure.suptitle(f"the laser: {n_lost} of these {len(predicted)} forecasts diverged")


steps_ahead = Explorer(_draw_steps_ahead, steps=Slider("rows ahead", [1, 2, 5, 10, 20, 40], 1))
