"""Support package of the course on quantum optical reservoir computing.

Data flows from `data` through `reservoir` and `readout` to `forecaster` and `metrics`. The
teaching aids `plots`, `explorers` and `exercises` sit on top, and are imported by name.
"""

from .data import LORENZ_EXPONENT, load_dataset, make_windows, save_series, split
from .forecaster import DivergenceWarning, Forecaster
from .metrics import errors, lyapunov_spectrum, valid_times
from .progress import progress
from .reading import read_series
from .readout import MLPReadout, RidgeReadout, ShotNoiseReadout
from .reservoir import PhotonicReservoir
from .training import train_circuit
from .tuning import search, sweep, tune

__all__ = [
    "LORENZ_EXPONENT",
    "DivergenceWarning",
    "Forecaster",
    "MLPReadout",
    "PhotonicReservoir",
    "RidgeReadout",
    "ShotNoiseReadout",
    "errors",
    "load_dataset",
    "lyapunov_spectrum",
    "make_windows",
    "progress",
    "read_series",
    "save_series",
    "search",
    "split",
    "sweep",
    "train_circuit",
    "tune",
    "valid_times",
]
