"""The models that the reservoir is compared with. Each is an ordinary `Forecaster`."""

from math import comb
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import PolynomialFeatures

from .forecaster import Forecaster, check_fitted_forecaster
from .photonics.optics import n_occupations
from .readout import MLPReadout, Readout, RidgeReadout
from .reservoir import PhotonicReservoir
from .selection.candidates import WINDOWS
from .selection.score import steps_to_reach
from .selection.search import search
from .support.checks import as_series, whole_number
from .support.estimators import Estimator, all_or_nothing
from .support.progress import progress

ROUNDING = 1e-12  # an MSE in z-scores of six digits, about all that a float32 or a file keeps


class ZeroReadout(Readout):
    """Predicts no change."""

    def fit(self, X: Any, y: Any) -> Self:
        self.start_fit(X, y)
        return self

    def compute(self, X: np.ndarray) -> np.ndarray:
        return np.zeros((len(X), len(self.intercept_)))


class TutorialReadout(Readout):
    """The baseline's torch network and training loop: 64 ReLU units, Adam, batches of 32."""

    def __init__(self, n_epochs: int = 200, random_state: int = 0) -> None:
        self.n_epochs = n_epochs
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        import torch
        from torch import nn
        from torch.utils.data import DataLoader, TensorDataset

        X, y = self.start_fit(X, y)
        pairs = TensorDataset(*(torch.tensor(part, dtype=torch.float32) for part in (X, y)))
        with torch.random.fork_rng(devices=[]):  # puts torch's global seed back afterwards
            torch.manual_seed(self.random_state)
            network = nn.Sequential(nn.Linear(X.shape[1], 64), nn.ReLU(), nn.Linear(64, y.shape[1]))
            optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)
            for _ in progress(range(self.n_epochs), "Training the baseline"):
                for inputs, targets in DataLoader(pairs, batch_size=32, shuffle=True):
                    optimiser.zero_grad()
                    nn.functional.mse_loss(network(inputs), targets).backward()
                    optimiser.step()
        self.network_: Any = network.requires_grad_(False)
        return self

    def compute(self, X: np.ndarray) -> np.ndarray:
        return self.network_(self.network_[0].weight.new_tensor(X)).double().numpy()


class EchoState(TransformerMixin, Estimator):
    """ReservoirPy's echo state network, run from rest over each window.

    The features are its last state. All windows advance together, with ReservoirPy's weights.
    """

    def __init__(
        self,
        n_columns: int = 3,
        units: int = 330,
        input_scaling: float = 0.1,
        spectral_radius: float = 0.1,
        random_state: int = 0,
    ) -> None:
        self.n_columns = n_columns
        self.units = units
        self.input_scaling = input_scaling
        self.spectral_radius = spectral_radius
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        from reservoirpy import mat_gen, nodes

        self.node_ = nodes.Reservoir(
            self.units,
            sr=self.spectral_radius,
            Win=mat_gen.uniform,
            input_scaling=self.input_scaling,
            input_connectivity=1.0,
            bias=np.random.default_rng(self.random_state).uniform(-1, 1, self.units),
            seed=self.random_state,
        )
        self.node_.initialize(np.zeros((1, self.n_columns)))
        self.remember_columns(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        node = self.node_
        state = np.zeros((node.units, len(X)))
        for row in np.reshape(X, (len(X), -1, node.input_dim)).transpose(1, 2, 0):
            state = np.tanh(node.W @ state + node.Win @ row + node.bias[:, None])
        return state.T


def persistence() -> Forecaster:
    """Tomorrow is like today."""
    return Forecaster("passthrough", ZeroReadout())


def tutorial(random_state: int = 0) -> Forecaster:
    """The course's baseline: the pipeline of MerLin's tutorial on the Lorenz system."""
    reservoir = PhotonicReservoir(3, 2, 1.0, random_state, measurement="unbunched")
    return Forecaster(reservoir, TutorialReadout(random_state=random_state), predict_change=False)


def contenders(n_modes: int = 8, n_photons: int = 4, seed: int = 0) -> dict[str, tuple]:
    """For three-column data: name -> (model, grid of six settings), ready for `search`.

    No feature map is larger than the circuit's. ReservoirPy's NVAR is the products of one degree
    of a window's values. The post-selected laser is all photons entering one mode, which gives the
    statistics of classical light.
    """
    from perceval import NoiseModel

    size = n_occupations(n_modes, n_photons)
    scales = [0.04, 0.08, 0.15, 0.25, 0.4, 0.6]
    photons: dict = {"n_modes": n_modes, "n_photons": n_photons, "random_state": seed}
    one_mode = [n_photons] + [0] * (n_modes - 1)
    unlike = NoiseModel(indistinguishability=0)
    degrees = [d for d in range(1, 30) if comb(d + 3, 3) - 1 <= size]
    nvar = [(w, d) for d in (2, 3, 4) for w in (2, 3, 4) if comb(3 * w + d - 1, d) <= size]
    full = [(w, d) for d in (1, 2, 3, 4) for w in (2, 3, 4) if comb(3 * w + d, d) - 1 <= size]
    return {
        "persistence": (persistence(), {}),
        "linear": (Forecaster("passthrough"), {"window": [1, 2, 3, 4, 6, 8]}),
        "MLP alone": (
            Forecaster("passthrough", MLPReadout(max_iter=300, random_state=seed)),
            {"readout__hidden_size": [8, 16, 32, 48, 64, 96]},
        ),
        "NVAR": (
            Forecaster(PolynomialFeatures(include_bias=False)),
            [{"window": [w], "features__degree": [(d, d)]} for w, d in nvar[-6:] or [(1, 2)]],
        ),
        "NVAR, all degrees": (
            Forecaster(PolynomialFeatures(include_bias=False)),
            [{"window": [w], "features__degree": [d]} for w, d in full[-6:]],
        ),
        "echo state network": (
            Forecaster(EchoState(units=size, random_state=seed), window=4),
            {
                "features__input_scaling": [0.05, 0.12, 0.3],
                "features__spectral_radius": [1e-3, 0.3],
            },
        ),
        "polynomials": (
            Forecaster(PolynomialFeatures(include_bias=False)),
            {"features__degree": degrees[-6:]},
        ),
        "random Fourier": (
            Forecaster(RBFSampler(n_components=size, random_state=seed)),
            {"features__gamma": [scale**2 for scale in scales]},
        ),
        "distinguishable photons": (
            Forecaster(PhotonicReservoir(**photons, noise=unlike)),
            {"features__input_scale": scales},
        ),
        "identical photons": (
            Forecaster(PhotonicReservoir(**photons)),
            {"features__input_scale": scales},
        ),
        "post-selected laser": (
            Forecaster(PhotonicReservoir(**photons, input_state=one_mode)),
            {"features__input_scale": scales},
        ),
    }


def compare(model: Forecaster, train: Any, val: Any, test: Any, steps: int = 1) -> pd.Series:
    """Test MSE `steps` rows ahead, in z-scores, beside persistence and a linear model.

    The linear model's window and ridge strength are chosen on `val`, for that same score. All
    three are scored on the same rows, equally far ahead: for a model with a `horizon`, that
    far. ``attrs["scatter"]`` holds the standard error of each simple model's difference from
    the reservoir.
    """
    check_fitted_forecaster(model)
    distance = model.horizon_ * steps_to_reach(whole_number("steps", steps), model.horizon_)
    longest = max(model.window_, min(len(val), len(test), len(train) / 2) / 3)
    grid = {
        "window": [w for w in WINDOWS if w <= longest],
        "horizon": sorted({1, model.horizon_}),
        "readout__alpha": [1e-20, 1e-12, 1e-3, 1, 30],
    }
    models = {
        "persistence": persistence().fit(train),
        "linear": search(Forecaster("passthrough", RidgeReadout()), grid, train, val, distance),
        "reservoir": model,
    }
    predicted = {
        name: each.predict(test, distance // each.horizon_).to_numpy()
        for name, each in models.items()
    }
    truth = as_series(test).to_numpy()[-min(map(len, predicted.values())) :]
    misses = {name: (rows[-len(truth) :] - truth) / model.std_ for name, rows in predicted.items()}
    squared = pd.DataFrame({name: np.mean(miss**2, axis=1) for name, miss in misses.items()})
    scores = squared.mean(skipna=False).fillna(np.inf).rename("test MSE (z-scores)")
    scores.attrs["scatter"] = squared.sub(squared["reservoir"], axis=0).sem().to_dict()
    return scores


def verdict(scores: pd.Series) -> str:
    """Say what `compare` found.

    A gain counts if it exceeds a tenth, two standard errors, and what rounding can explain.
    """
    rival = scores.drop("reservoir").idxmin()
    name = "the linear model" if rival == "linear" else rival
    gain = scores[rival] - scores["reservoir"]
    if gain > max(0.1 * scores[rival], 2 * scores.attrs["scatter"][rival], ROUNDING):
        return f"The reservoir beats both simple models. The closer one is {name}."
    return f"The reservoir does not clearly beat {name}. On this series, use the simpler model."
