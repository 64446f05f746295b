"""Lesson 2: what phases do to the photons' probabilities."""

import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider

__all__ = ["phases"]

_PHASES = [step / 2 for step in range(14)]


def _draw_phases(figure: Figure, px0: float, px1: float, px2: float) -> None:
    reservoir = PhotonicReservoir(3, 2, input_scale=1.0)
    p = reservoir.fit_transform([[px0, px1, px2], [0, 0, 0]])
    table = pd.DataFrame(p.T, reservoir.outcomes_, ["your phases", "all phases 0"])
    plots.bars(table, ax=figure.add_subplot(ylim=(0, 0.8)))


phases = Explorer(
    _draw_phases,
    **{f"px{i}": Slider(f"phase {i} (rad)", _PHASES, 0.0 if i else 1.0) for i in range(3)},
)
