"""Time and working memory of every public function but the reader, at growing sizes."""

import tempfile
import tracemalloc
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import perceval as pcvl

import qorc_helpers as qh
from qorc_helpers import sensors

from .common import LORENZ, seconds, show

train, val, test = LORENZ
model = qh.Forecaster().fit(train, val)


def rows_of(n):
    """A long series with no cost of its own: the Lorenz rows, repeated."""
    return pd.DataFrame(np.resize(test.to_numpy(), (n, 3)))


def transform(**settings):
    reservoir = qh.PhotonicReservoir(**settings).fit(rows_of(1))
    return on_rows(reservoir.transform)


def on_rows(function):
    return lambda n: partial(function, rows_of(n))


def save(rows):
    with tempfile.TemporaryDirectory() as folder:
        qh.save_series(rows, Path(folder) / "a.csv")


def fit_with(readout, rows):
    return qh.Forecaster(readout=readout).fit(rows)


def seasonal(n):
    wave = 10 + np.sin(np.arange(n) * np.pi / 6) + np.random.default_rng(0).normal(0, 0.3, n)
    return lambda: qh.forecast(wave, 24)


def measured(rows):
    def device(phases):
        return np.random.default_rng(0).integers(1, 100, (len(phases), 56))

    chip = qh.MeasuredReservoir(qh.PhotonicReservoir(6, 3), device, verbose=False)
    return qh.Forecaster(chip).fit(rows)


DEVICE = pcvl.NoiseModel(indistinguishability=0.88, g2=0.02, transmittance=0.05)
NOISY, SIZES = qh.PhotonicReservoir(input_scale=0.4, shots=1e6), (1000, 10_000, 100_000)
SEEDS = count(1)  # a circuit that was set up before would come from the cache
SCALES = {"features__input_scale": [0.1, 0.2, 0.4]}
TASKS = {
    "`load_dataset` (rows)": (lambda n: lambda: qh.load_dataset("lorenz"), [10_000]),
    "`save_series` (rows)": (on_rows(save), SIZES),
    "`split` (rows)": (on_rows(qh.split), (1000, 1_000_000)),
    "`make_windows` (rows)": (on_rows(lambda rows: qh.make_windows(rows, 16)), (1000, 1_000_000)),
    "`PhotonicReservoir.fit` (modes, with half as many photons)": (
        lambda n: lambda: qh.PhotonicReservoir(n, n // 2, random_state=next(SEEDS)).fit(train),
        (4, 8, 12),
    ),
    "`transform` (rows)": (transform(), (1000, 100_000, 1_000_000)),
    "`transform`, 1,000 rows (shots)": (lambda n: transform(shots=n)(1000), (10**3, 10**6, 10**10)),
    "`transform`, lesson 7's device (rows)": (
        transform(n_modes=6, n_photons=3, measurement="clicks", noise=DEVICE),
        (1000, 10_000),
    ),
    "`Forecaster.fit` (rows)": (on_rows(lambda rows: qh.Forecaster().fit(rows, val.values)), SIZES),
    "`fit` with `MLPReadout` (rows)": (
        on_rows(qh.Forecaster(qh.PhotonicReservoir(5, 2), qh.MLPReadout()).fit),
        (1000, 10_000),
    ),
    "`fit` on 1,000 rows, without `lags` (window)": (
        lambda n: lambda: qh.Forecaster(window=n).fit(rows_of(1000), val.values),
        (2, 4, 16),
    ),
    "`predict` (rows)": (
        on_rows(lambda rows: model.predict(rows.values)),
        (1000, 100_000, 1_000_000),
    ),
    "`rollout` (steps)": (lambda n: lambda: model.rollout(val, n), (100, 10_000, 100_000)),
    "`errors` (rows)": (on_rows(lambda rows: qh.errors(rows, rows)), (1000, 1_000_000)),
    "`valid_times` (starts)": (lambda n: lambda: qh.valid_times(model, test, 0.9056, n), (50, 500)),
    "`lyapunov_spectrum` (steps)": (
        lambda n: lambda: qh.lyapunov_spectrum(model, val, n),
        (2000, 20_000),
    ),
    "`train_circuit`, 50 steps (rows)": (
        on_rows(lambda rows: qh.train_circuit(NOISY, rows, 50)),
        (700, 7000),
    ),
    "`search`, 3 settings (rows)": (
        on_rows(
            lambda rows: qh.search(qh.Forecaster(qh.PhotonicReservoir()), SCALES, rows, val.values)
        ),
        (1000, 10_000),
    ),
    "`tune` (rows)": (on_rows(lambda rows: qh.tune(rows, val.values)), (200, 2000, 9000)),
    "`fit` with `FilterReadout` (rows)": (
        on_rows(lambda rows: fit_with(qh.FilterReadout(), sensors.measure(rows, 0.01))),
        (1000, 9000),
    ),
    "`fit` with `FlowReadout` (rows)": (on_rows(partial(fit_with, qh.FlowReadout())), (1000, 9000)),
    "`fit` with `GlitchReadout` (rows)": (
        on_rows(partial(fit_with, qh.GlitchReadout())),
        (1000, 9000),
    ),
    "`forecast`, 24 steps of a seasonal column (rows)": (seasonal, (150, 2000, 20_000)),
    "`FeedbackReservoir` (rows)": (
        on_rows(lambda rows: qh.FeedbackReservoir().fit_transform(rows[[0]] / 8)),
        (1000, 100_000),
    ),
    "`memory_capacity` (modes)": (
        lambda n: lambda: qh.memory_capacity(qh.FeedbackReservoir(n)),
        (8, 24),
    ),
    "`fit` with `MeasuredReservoir`, on a device that takes no time (rows)": (
        on_rows(measured),
        (1000, 9000),
    ),
}


def working_memory(call):
    """The peak of NumPy's and Python's allocations, less the array that is returned."""
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - getattr(result, "nbytes", 0)) / 1e6


def rows():
    for name, (make, sizes) in TASKS.items():
        calls = [make(size) for size in sizes]
        yield {
            "Function (size)": name,
            "Sizes": " / ".join(f"{size:,}" for size in sizes),
            "Seconds": " / ".join(f"{seconds(call, rounds=1)[0]:.2g}" for call in calls),
            "MB at the largest": round(working_memory(calls[-1])),
        }


if __name__ == "__main__":
    show("One thread", rows())
