"""A few wrong rows in a clean series: leave out the examples that touch them."""

from typing import Any, Self

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..data import sliding
from ..readout import RidgeReadout
from ..support.estimators import all_or_nothing

ROUNDS = 4


class GlitchReadout(RidgeReadout):
    """Ridge regression on examples in time order, without those around a sudden, huge miss.

    Attributes
    ----------
    skipped_ : the places of the examples that were left out
    """

    def prepare(self, model: Any, inputs: np.ndarray) -> tuple[Any, dict]:
        return model.features, {"reach": model.window}

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: Any,
        X_val: Any = None,
        y_val: Any = None,
        noise: Any = None,
        judge: Any = None,
        reach: int = 1,
    ) -> Self:
        """As in `RidgeReadout`. A wrong row is in `reach` + 1 consecutive examples."""
        features, targets = np.asarray(X), np.asarray(y)

        def misses(kept: np.ndarray) -> np.ndarray:
            trial = RidgeReadout(self.alpha).fit(features[kept], targets[kept], *validation)
            return _sizes(trial.predict(features) - targets)

        validation = [] if X_val is None else [np.asarray(X_val), np.asarray(y_val)]
        kept = np.ones(len(features), dtype=bool)
        sizes = misses(kept)
        for _ in range(ROUNDS):
            worst = kept & (sizes > max(sizes[kept].max() / 5, 10 * np.median(sizes)))
            worst[0] = True  # the first row is never a target, so no miss can point to it
            fewer = kept & ~maximum_filter1d(worst, 2 * reach + 1)
            if fewer.mean() < 0.8:
                break
            new_sizes = misses(fewer)
            if np.median(new_sizes) > np.median(sizes) / 2:  # they were hard rows, not wrong ones
                break
            kept, sizes = fewer, new_sizes
        self.skipped_ = np.flatnonzero(~kept)
        return super().fit(X[kept], y[kept], X_val, y_val, noise, judge)


def _sizes(misses: np.ndarray) -> np.ndarray:
    return np.abs(misses.reshape(len(misses), -1)).max(axis=1)


def longest_clean_stretch(dynamics: Any, z: np.ndarray) -> slice:
    """The most rows of `z` between misses that dwarf those before them; all, if that is few."""
    sizes = _sizes(dynamics.predict(z) - z[dynamics.window :])
    if len(sizes) < 100:
        return slice(None)
    sudden = sizes[5:] > 50 * sliding(sizes[:-1, None], 5).max(axis=(1, 2)) + 1e-3
    edges = [-1, *np.flatnonzero(sudden) + 5 + dynamics.window, len(z)]
    widest = np.diff(edges).argmax()
    start, stop = edges[widest] + 1, edges[widest + 1]
    return slice(start, stop) if len(z) / 3 < stop - start < len(z) else slice(None)
