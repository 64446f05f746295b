"""The benchmark of Fellner et al. (Machine Learning: Science and Technology 7(1)).

With look-back L and horizon k there are N = 1000 - L - k samples. Sample i has rows i to i+L-1 as
input and row i+L+k-1 as target. The first 60% train, the next 20% validate, the last 20% test.
Errors are in units of each column's range over all rows. We use L = 16, their longest.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.kernel_approximation import RBFSampler

from .data import load_dataset
from .forecaster import Forecaster, check_fitted_forecaster
from .reservoir import PhotonicReservoir
from .selection.search import search, sweep

LOOK_BACK = 16

# The lowest test MSE found in their result files (LSTM, le-QLSTM) and in MerLin's reproduction.
PUBLISHED = pd.DataFrame(
    [
        ("lorenz_1000", 1, 6.7e-7, 7.4e-7, 2.6e-6),
        ("lorenz_1000", 13, 7.9e-5, 1.9e-4, None),
        ("lorenz_1000", 25, 1.2e-3, 5.2e-3, 1.4e-2),
        ("henon_1000", 1, 2.2e-6, 1.9e-6, 1.3e-6),
        ("henon_1000", 2, 1.8e-5, 1.2e-5, None),
        ("henon_1000", 4, 1.6e-4, 8.3e-4, 3.0e-3),
        ("mackey_1000", 1, 2.0e-6, 1.5e-6, 8.8e-5),
        ("mackey_1000", 70, 4.7e-4, 1.1e-3, None),
        ("mackey_1000", 140, 1.0e-2, 2.8e-2, 2.5e-2),
    ],
    columns=["data", "k", "LSTM", "le-QLSTM", "MerLin reservoirs"],
).set_index(["data", "k"])


def split(data: str, k: int, direct: bool = False) -> tuple[pd.DataFrame, ...]:
    """The rows that the training, validation and test samples cover.

    For an iterated model the validation part starts one look-back before its first target,
    so that one-step errors on it never concern a training row.
    """
    series = load_dataset(data)
    n_samples, reach = len(series) - LOOK_BACK - k, LOOK_BACK + k - 1
    first_val, first_test = int(0.6 * n_samples), int(0.8 * n_samples)
    return (
        series.iloc[: first_val + reach],
        series.iloc[first_val + (0 if direct else k - 1) : first_test + reach],
        series.iloc[first_test : n_samples + reach],
    )


def score(model: Forecaster, data: str, k: int) -> float:
    """The test MSE of a fitted model. A diverged forecast counts as infinitely wrong."""
    check_fitted_forecaster(model)
    if model.window_ > LOOK_BACK or model.horizon_ not in (1, k):
        raise ValueError(f"The model needs a window up to {LOOK_BACK}, and horizon 1 or {k}.")
    series, test = load_dataset(data), split(data, k)[2]
    predicted = model.predict(test.iloc[LOOK_BACK - model.window_ :], k - model.horizon_ + 1)
    miss = (predicted - test.iloc[LOOK_BACK + k - 1 :]) / (series.max() - series.min())
    return float((miss**2).fillna(np.inf).to_numpy().mean())


def run(
    data: str, k: int, photonic: bool = True, direct: bool = False, seeds: Iterable[int] = (0,)
) -> float:
    """Choose among twelve settings on validation, then give the median test MSE over `seeds`.

    The features are 7 modes with 4 photons, or as many (210) random Fourier features.
    """
    train, val, _ = split(data, k, direct)
    scales = np.array([0.1, 0.25, 0.5, 1.0])
    if photonic:
        features, scale = PhotonicReservoir(7, 4), {"features__input_scale": scales}
    else:
        features = RBFSampler(n_components=210, random_state=0)
        scale = {"features__gamma": scales**2}
    memories: list[tuple] = [(1, [0]), (2, [0]), (4, [0])]
    if train.shape[1] == 1:  # the state is hidden, so the past must stand in for it
        memories = [(16, [0, 1, 2, 3]), (16, [0, 5, 10, 15]), (16, [0, 13, 14, 15])]
    grid = [{"window": [window], "lags": [lags]} | scale for window, lags in memories]
    best = search(
        Forecaster(features, horizon=k if direct else 1), grid, train, val, 1 if k == 1 else None
    )

    def with_seed(seed: int) -> float:
        return score(clone(best).set_params(features__random_state=seed).fit(train, val), data, k)

    return float(sweep(with_seed, {"seed": list(seeds)})["result"].median())
