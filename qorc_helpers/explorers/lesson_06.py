"""Lesson 6: photons and classical features on noisy data."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import PolynomialFeatures

from .. import plots
from ..data import LORENZ_EXPONENT
from ..forecaster import Forecaster
from ..metrics import valid_times
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import lorenz_parts, powers

__all__ = ["observation_noise"]


def times_under_noise(level: float) -> dict[str, pd.Series]:
    """The valid times of three small models, trained on rows with this much noise."""
    train, val, test = lorenz_parts()
    rng = np.random.default_rng(0)
    noisy = [p + level * train.std().to_numpy() * rng.normal(size=p.shape) for p in (train, val)]
    maps = {
        "polynomials": PolynomialFeatures(5, include_bias=False),
        "random Fourier": RBFSampler(gamma=0.01, n_components=56, random_state=0),
        "identical photons": PhotonicReservoir(6, 3),
    }
    return {
        name: valid_times(Forecaster(features).fit(*noisy), test, LORENZ_EXPONENT)
        for name, features in maps.items()
    }


def _draw_observation_noise(figure: Figure, level: float) -> None:
    ax = figure.subplots()
    plots.scores(times_under_noise(level), ax=ax)
    ax.set_xlim(0, 20)
    figure.subplots_adjust(left=0.2, right=0.92)
    figure.suptitle("About 56 features each; noisy training rows, clean starts")


observation_noise = Explorer(
    _draw_observation_noise, level=Slider("noise (z-scores)", [0.0, *powers(-7, -1)], 1e-4)
)
