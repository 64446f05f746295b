"""The longest exact forecast from 5,000 rows, and how long the truth itself can be trusted."""

import numpy as np

import qorc_helpers as qh
from tools.make_datasets import exact_lorenz

from .common import quartiles, show, unseen_lorenz

train, val, _ = qh.split(qh.load_dataset("lorenz"), 4700, 300)
test = unseen_lorenz()


class RefinedRidge(qh.RidgeReadout):
    """Ridge, then ridge again on what is left: the second pass undoes the first one's rounding."""

    def fit(self, X, y, X_val=None, y_val=None):
        super().fit(X, y, X_val, y_val)
        rest = qh.RidgeReadout().fit(X, y - self.predict(X), X_val, y_val - self.predict(X_val))
        self.coef_, self.intercept_ = self.coef_ + rest.coef_, self.intercept_ + rest.intercept_
        return self


def restarts(start, n_steps=1600):
    """From one stored row, the valid time of the equations themselves; and two solvers' gap."""
    rows = test.to_numpy()[start : start + n_steps + 1]
    path, finer = (exact_lorenz(list(rows[0]), n_steps + 1, n, n) for n in (40, 50))
    miss = np.sqrt((((path - rows) / train.std().to_numpy()) ** 2).mean(axis=1))
    steps = np.argmax(np.append(miss, 1) > 0.4) - 1
    return {"time": steps * 0.03 * qh.LORENZ_EXPONENT, "gap": np.abs(path - finer).max()}


if __name__ == "__main__":
    sizes = [(8, 6), (6, 9), (7, 8)]
    grid = [
        {"features__n_modes": [m], "features__n_photons": [n], "features__input_scale": [0.2, 0.3]}
        for m, n in sizes
    ]
    best = qh.search(
        qh.Forecaster(qh.PhotonicReservoir(), RefinedRidge()), grid, train, val, steps=100
    )
    times = qh.valid_times(best, test, qh.LORENZ_EXPONENT, n_starts=200)
    truth = qh.sweep(restarts, {"start": range(0, 3300, 110)})
    chosen = "{n_modes} modes, {n_photons} photons, scale {input_scale}".format(
        **vars(best.features)
    )
    show(
        "From 4,700 training and 300 validation rows",
        [
            {"Forecast": chosen, "Valid time (quartiles)": quartiles(times)},
            {"Forecast": "the equations", "Valid time (quartiles)": quartiles(truth["time"])},
        ],
    )
    print(f"\nLargest gap between 40-digit and 50-digit solutions: {truth['gap'].max():.0e}")
