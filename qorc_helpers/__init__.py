"""Support package of the course on quantum optical reservoir computing.

The core is six files, in reading order: `data`, `reservoir`, `readout`, `dynamics`, `forecaster`
and `metrics`. The folders hold what later lessons need. The teaching aids `plots`, `explorers` and
`exercises` sit on top, and are imported by name.
"""

from .data import LORENZ_EXPONENT, load_dataset, make_windows, split
from .fitting.flow import FlowReadout
from .fitting.glitches import GlitchReadout
from .fitting.noisy import FilterReadout
from .forecaster import DivergenceWarning, Forecaster
from .forecasting.forecast import forecast
from .metrics import errors, lyapunov_spectrum, valid_times
from .photonics.circuit_files import load_circuit, save_circuit
from .photonics.feedback import FeedbackReservoir, memory_capacity
from .photonics.measured import MeasuredReservoir
from .photonics.shot_readout import ShotNoiseReadout
from .photonics.training import train_circuit
from .readout import MLPReadout, RidgeReadout
from .reservoir import PhotonicReservoir
from .selection.search import search, sweep
from .selection.tune import tune
from .support.progress import progress
from .tables.reading import read_series
from .tables.saving import save_series
from .version import __version__ as __version__

__all__ = [
    "LORENZ_EXPONENT",
    "DivergenceWarning",
    "FeedbackReservoir",
    "FilterReadout",
    "FlowReadout",
    "Forecaster",
    "GlitchReadout",
    "MLPReadout",
    "MeasuredReservoir",
    "PhotonicReservoir",
    "RidgeReadout",
    "ShotNoiseReadout",
    "errors",
    "forecast",
    "load_circuit",
    "load_dataset",
    "lyapunov_spectrum",
    "make_windows",
    "memory_capacity",
    "progress",
    "read_series",
    "save_circuit",
    "save_series",
    "search",
    "split",
    "sweep",
    "train_circuit",
    "tune",
    "valid_times",
]
