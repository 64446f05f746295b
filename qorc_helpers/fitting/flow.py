"""Learn the velocity, not the step. A fast flow's equations are simpler than its step."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial import legendre
from scipy.interpolate import make_interp_spline
from sklearn.base import clone

from ..data import in_batches, last_fifth
from ..dynamics import BATCH_ROWS, ESCAPE, Dynamics
from ..readout import RidgeReadout
from .exact import require_exact

N_NODES, MAX_FITS, MAX_SWEEPS = 8, 20, 40


def _gauss_rule() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Moments within a step, and the weights that integrate over it all and up to each moment."""
    nodes, weights = legendre.leggauss(N_NODES)
    through_nodes = np.linalg.inv(legendre.legvander(nodes, N_NODES - 1))
    up_to_nodes = legendre.legval(nodes, legendre.legint(through_nodes, lbnd=-1)).T
    return (nodes + 1) / 2, weights / 2, up_to_nodes / 2


MOMENTS, WHOLE, PARTIAL = _gauss_rule()


@dataclass(frozen=True)
class Flow(Dynamics):
    """``next = now + the integral of readout(features(state))`` along the path between the rows.

    A path is the states at the `MOMENTS` of a step: (rows, moments, columns).
    """

    def fitted(self, z: np.ndarray, z_val: np.ndarray | None = None) -> Self:
        """Take turns: fit the velocity along the guessed paths, and redraw them with it."""
        if (self.window, self.horizon, self.predict_change) != (1, 1, True):
            raise ValueError("FlowReadout needs window=1, horizon=1 and predict_change=True.")
        require_exact(self)
        model = super().fitted(z, z_val)
        cut = last_fifth(len(z))
        parts = [z[:cut], z[cut - 1 :]] if z_val is None else [z, z_val]
        changes = [np.diff(rows, axis=0) for rows in parts]
        paths = [_first_guess(rows) for rows in parts]

        best, errors = model, []
        for _ in range(MAX_FITS):
            designs = [in_batches(model.along, path, BATCH_ROWS) for path in paths]
            X, X_val = (WHOLE @ design for design in designs)
            readout = clone(self.readout).fit(X, changes[0], X_val, changes[1])
            errors.append(np.mean((readout.compute(X_val) - changes[1]) ** 2))
            if errors[-1] == min(errors):
                best = replace(model, readout=readout)
            if len(errors) > 2 and min(errors[-2:]) > min(errors[:-2]) / 2:
                break
            speeds = [_speeds(readout, design) for design in designs]
            paths = [_redrawn(rows, speed) for rows, speed in zip(parts, speeds, strict=True)]
        return best

    def step(self, flat: np.ndarray) -> np.ndarray:
        """Redraw the path from its own velocities until only rounding errors move it."""
        path = np.repeat(flat[:, None], N_NODES, axis=1)
        moved = np.inf
        with np.errstate(all="ignore"):
            for _ in range(MAX_SWEEPS):
                speeds = _speeds(self.readout, self.along(path))
                path, before = flat[:, None] + PARTIAL @ speeds, path
                moved, moved_before = np.nan_to_num(np.abs(path - before)).max(), moved
                if moved < 1e-12 or moved_before / 2 < moved < 1e-8:
                    break
            change = WHOLE @ speeds
            return np.where(np.abs(change) < ESCAPE, flat + change, np.nan)

    def along(self, path: np.ndarray) -> np.ndarray:
        """What the readout sees at each moment of each path."""
        design = self.design(path.reshape(-1, path.shape[2]))
        return design.reshape(len(path), N_NODES, -1)


def _speeds(readout: RidgeReadout, design: np.ndarray) -> np.ndarray:
    speeds = readout.compute(design.reshape(-1, design.shape[2]))
    return speeds.reshape(len(design), N_NODES, -1)


def _first_guess(rows: np.ndarray) -> np.ndarray:
    times = np.arange(len(rows))
    spline = make_interp_spline(times, rows, k=min(5, len(rows) - 1))
    return spline(times[:-1, None] + MOMENTS)


def _redrawn(rows: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """The path from each row at these speeds, tilted so that it ends on the next row."""
    miss = np.diff(rows, axis=0) - WHOLE @ speeds
    return rows[:-1, None] + PARTIAL @ speeds + MOMENTS[:, None] * miss[:, None]


class FlowReadout(RidgeReadout):
    """In a `Forecaster`, learn the state's velocity, and integrate it from row to row.

    It is for clean series whose columns are the whole state. A step costs 100 or more evaluations
    of the features, which must be exact.
    """

    dynamics = Flow
