"""The simplest forecast: what has just happened, over again."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..support.checks import whole_number
from .seasons import SteadyForecaster


@dataclass(frozen=True)
class Repetition:
    window: int
    features, horizon = None, 1

    def run(self, histories: Any, n_steps: int) -> np.ndarray:
        steps = np.arange(n_steps) % self.window
        return np.array([rows[-self.window :][steps] for rows in histories])

    def predict(self, z: np.ndarray, steps: int = 1) -> np.ndarray:
        ends = np.arange(self.window, len(z) - steps + 1)
        return z[ends - self.window + (steps - 1) % self.window]


class RepeatForecaster(SteadyForecaster):
    """Repeat the last `window` rows: the last value or, with a season's rows, the last season."""

    def __init__(self, window: int = 1) -> None:
        super().__init__("passthrough", window=window)

    def fit(self, train: Any, val: Any = None) -> Self:
        window = whole_number("window", self.window)
        self._learn_units(train)
        self.window_ = window
        self.dynamics_: Any = Repetition(window)
        return self
