import os

# Set before the libraries load, and inherited by every kernel that a test starts.
os.environ.update(TQDM_DISABLE="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import qorc_helpers as qh

matplotlib.use("Agg")
settings.register_profile("course", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("course")


@pytest.fixture(scope="session")
def lorenz():
    return qh.split(qh.load_dataset("lorenz"), 700, 150)


@pytest.fixture(scope="session")
def rough():
    return qh.split(qh.load_dataset("lorenz_1000"))


@pytest.fixture(scope="session")
def model(lorenz):
    return qh.Forecaster().fit(*lorenz[:2])


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(6, 3))


@pytest.fixture(scope="session")
def driven():
    """A random drive u, which nothing can predict, and a y that the row before fixes."""
    u, y = np.random.default_rng(0).uniform(-1, 1, 1000), np.zeros(1000)
    for t in range(999):
        y[t + 1] = 0.5 * y[t] + np.cos(u[t]) + 0.1 * y[t] * u[t]
    return pd.DataFrame({"u": u, "y": y}).iloc[20:]
