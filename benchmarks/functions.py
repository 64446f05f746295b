"""Time and working memory of every public function, at growing sizes."""

import io
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import perceval as pcvl

import qorc_helpers as qh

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


def read(n):
    text = rows_of(n).set_axis(list("xyz"), axis=1).to_csv().encode()
    return lambda: qh.read_series(io.BytesIO(text))


def save(rows):
    with tempfile.TemporaryDirectory() as folder:
        qh.save_series(rows, Path(folder) / "a.csv")


DEVICE = pcvl.NoiseModel(indistinguishability=0.88, g2=0.02, transmittance=0.05)
NOISY, SIZES = qh.PhotonicReservoir(6, 3, 0.5, shots=1e6), (1000, 10_000, 100_000)
SCALES = {"features__input_scale": [0.1, 0.2, 0.4]}
TASKS = {
    "`load_dataset` (rows)": (lambda n: lambda: qh.load_dataset("lorenz"), [10_000]),
    "`read_series` (rows)": (read, SIZES),
    "`save_series` (rows)": (on_rows(save), SIZES),
    "`split` (rows)": (on_rows(qh.split), (1000, 1_000_000)),
    "`make_windows` (rows)": (on_rows(lambda rows: qh.make_windows(rows, 16)), (1000, 1_000_000)),
    "`PhotonicReservoir.fit` (modes, with half as many photons)": (
        lambda n: lambda: qh.PhotonicReservoir(n, n // 2).fit(train),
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
    "`tune` (rows)": (on_rows(lambda rows: qh.tune(rows, val.values)), (200, 2000, 20_000)),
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
