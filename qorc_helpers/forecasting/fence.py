"""Keep an ordinary model's free runs in the range of values that it knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..forecaster import Forecaster


def outside(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which rows of `values` are NaN, or beyond the range of `known` by a quarter of it."""
    slack = np.ptp(known, axis=0) / 4
    inside = (known.min(axis=0) - slack <= values) & (values <= known.max(axis=0) + slack)
    return ~inside.all(axis=-1)


@dataclass(frozen=True)
class Fenced:
    """Dynamics whose runs, once they have strayed, go on at the median. All is in z-scores."""

    free: Any
    marks: np.ndarray  # each column's least, median and greatest value
    floors: np.ndarray

    def strayed(self, paths: np.ndarray) -> np.ndarray:
        return np.logical_or.accumulate(outside(paths, self.marks), axis=-1)

    def run(self, histories: np.ndarray, n_steps: int) -> np.ndarray:
        paths = self.free.run(histories, n_steps)
        paths[self.strayed(paths)] = self.marks[1]
        return paths.clip(self.floors)

    def __getattr__(self, name: str) -> Any:
        """Everything else is as in the free dynamics."""
        if name.startswith("_") or name == "free":  # asked for while unpickling
            raise AttributeError(name)
        return getattr(self.free, name)


def fence(model: Forecaster, rows: Any) -> Forecaster:
    """Fence a fitted model in by `rows`. A column that is never negative there stays so."""
    series, z = model.z_scores(rows)
    floors = np.where(series.min() < 0, -np.inf, -model.mean_ / model.std_)
    fenced: Any = Fenced(model.dynamics_, np.quantile(z, [0, 0.5, 1], axis=0), floors)
    model.dynamics_ = fenced
    return model
