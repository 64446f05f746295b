"""Noisy chaos: plain regression, `tune`, classical features and the true equations.

Every row that a model sees is noisy, the 100 before each start included. There are 1,400 training
and 300 validation rows, and 100 forecasts are scored against the clean truth. The filter was
designed on another Lorenz trajectory, and on none of the other flows.
"""

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import PolynomialFeatures

import qorc_helpers as qh
from qorc_helpers import sensors
from qorc_helpers.competition.flows import FLOWS, simulate

from .common import quartiles, show, spread, unseen_lorenz

LEVELS = (0.01, 0.05)
PLAIN = {"features__input_scale": [0.08, 0.15, 0.3, 0.5], "window": [1, 2, 4, 8]}
CLASSICAL = {
    "features": [
        *(RBFSampler(n_components=330, gamma=scale**2, random_state=0) for scale in (0.08, 0.3)),
        *(PolynomialFeatures(degree, include_bias=False) for degree in (4, 7)),
    ]
}


def medians(clean, exponent, level, seed, *equations):
    """Each model's median valid time on one noisy copy of `clean`, and what `tune` chose."""
    train, val, test = qh.split(sensors.measure(clean, level, seed), 1400, 300)
    models = {
        "Plain ridge": qh.search(qh.Forecaster(), PLAIN, train, val),
        "tune": qh.tune(train, val),
        "Classical": qh.search(qh.Forecaster(readout=qh.FilterReadout()), CLASSICAL, train, val),
        "True equations": sensors.true_equations(train, level, *equations),
    }
    times = {
        name: sensors.valid_times(model, test, clean.loc[test.index], exponent, 100).median()
        for name, model in models.items()
    }
    return times, type(models["tune"].readout_).__name__


def lorenz(clean):
    for level in LEVELS:
        runs = [medians(clean, qh.LORENZ_EXPONENT, level, seed) for seed in range(3)]
        times, readouts = zip(*runs, strict=True)
        spreads = {name: spread(column) for name, column in pd.DataFrame(times).items()}
        yield {"Noise": f"{level:.0%}", **spreads, "tune chose": ", ".join(np.unique(readouts))}


def other_flows():
    for name, (rates, _, step) in FLOWS.items():
        rows, exponent = simulate(name, 10_000)
        for level in LEVELS:
            times, readout = medians(pd.DataFrame(rows), exponent, level, 0, rates, step)
            rounded = {model: f"{time:.1f}" for model, time in times.items()}
            yield {"Flow": name, "Noise": f"{level:.0%}", **rounded, "tune chose": readout}


def glitch(clean):
    train, val, test = qh.split(clean, 1400, 300)
    for row in (None, 100, 700, 1300):
        rows = train.copy()
        if row is not None:
            rows.iloc[row, 0] += 5
        models = {"Default model": qh.Forecaster().fit(rows, val), "tune": qh.tune(rows, val)}
        yield {"Wrong row": "none" if row is None else row} | {
            name: quartiles(qh.valid_times(model, test, qh.LORENZ_EXPONENT))
            for name, model in models.items()
        }


if __name__ == "__main__":
    unseen = unseen_lorenz()
    show("Lorenz, median valid time: median (range) of three noise seeds", lorenz(unseen))
    show("Clean Lorenz, 5 added to one training x: median (quartiles)", glitch(unseen))
    show("Other flows, median valid time, one noise seed", other_flows())
