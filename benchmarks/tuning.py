"""What `tune` finds with no other argument, and how long it takes."""

import time

import numpy as np
import perceval  # noqa: F401  (loaded now, so that the first search is not charged for it)

import qorc_helpers as qh
from qorc_helpers import baselines, fellner
from qorc_helpers.competition.flows import FLOWS, simulate

from .common import quartiles, show


def tuned(name, train, val):
    start = time.process_time()
    model = qh.tune(train, val)
    circuit = model.features_
    return model, {
        "Series": name,
        "Seconds": round(time.process_time() - start, 1),
        "Window, modes, photons": f"{model.window}, {circuit.n_modes}, {circuit.n_photons}",
        "Readout": type(model.readout_).__name__.removesuffix("Readout"),
    }


def rows():
    for name in FLOWS:
        values, exponent = simulate(name, 10_000)
        train, val, test = qh.split(values, 1400, 300)
        model, row = tuned(name, train, val)
        yield row | {"Result": f"valid time {quartiles(qh.valid_times(model, test, exponent))}"}

    model, row = tuned("Mackey-Glass", *fellner.split("mackey_1000", 140)[:2])
    yield row | {"Result": f"benchmark MSE {fellner.score(model, 'mackey_1000', 140):.1e} at k=140"}

    laser, lorenz = qh.load_dataset("laser"), qh.load_dataset("lorenz").to_numpy()
    ten = np.hstack(np.split(lorenz, 4))[:2000, :10]
    series = {f"laser, {n:,} rows": laser.iloc[:n] for n in (2000, 4000, len(laser))}
    series["ten noisy Lorenz columns"] = ten + np.random.default_rng(0).normal(0, 0.1, ten.shape)
    for name, values in series.items():
        model, row = tuned(name, *qh.split(values)[:2])
        scores = baselines.compare(model, *qh.split(values))
        yield row | {"Result": f"linear MSE / ours = {scores['linear'] / scores['reservoir']:.1f}"}


if __name__ == "__main__":
    show("qh.tune(train, val)", rows())
