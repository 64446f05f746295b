"""What `tune` can try: windows, circuits, input scales and readouts."""

from typing import NamedTuple

from ..fitting.flow import FlowReadout
from ..fitting.glitches import GlitchReadout
from ..fitting.noisy import FilterReadout
from ..forecaster import Forecaster
from ..photonics.optics import n_occupations
from ..reservoir import PhotonicReservoir
from .inputs import whole_window

WINDOWS = (1, 2, 3, 4, 6, 8, 12, 16)
SCALES = (0.02, 0.04, 0.08, 0.15, 0.3, 0.5, 0.8, 1.3)
SIZES = ((4, 1), (5, 2), (6, 3), (8, 3), (7, 4), (8, 4), (7, 5), (8, 5))  # (modes, photons)
READOUTS = {"glitch": GlitchReadout, "filter": FilterReadout, "flow": FlowReadout}

Memory = tuple[int, tuple[int, ...]]  # (window, lags)


class Candidate(NamedTuple):
    window: int
    lags: tuple[int, ...]
    n_modes: int
    n_photons: int
    input_scale: float
    readout: str = "ridge"

    @property
    def memory(self) -> Memory:
        return self.window, self.lags

    def model(self, random_state: int) -> Forecaster:
        reservoir = PhotonicReservoir(self.n_modes, self.n_photons, self.input_scale, random_state)
        readout = READOUTS[self.readout]() if self.readout in READOUTS else None
        return Forecaster(reservoir, readout, self.window, self.lags)


def memories(longest: int, n_columns: int) -> list[Memory]:
    """The windows to try, whole and with only some rows reaching the circuit."""
    windows = [w for w in WINDOWS if w == 1 or (w <= longest and w * n_columns <= 48)]
    whole = [(w, whole_window(w)) for w in windows]
    if n_columns > 1:
        return whole + [(w, (0,)) for w in windows if w in (2, 4)]
    return whole + [(w, (0, w - 3, w - 2, w - 1)) for w in windows if w > 6]


def circuits(n_inputs: int, n_columns: int) -> list[tuple[int, int]]:
    """Sizes to try, smallest first. None has exactly one mode per input: that has a blind spot."""
    sizes = {(m, n) for m, n in SIZES if m != n_inputs and m > min(n_columns, 6)}
    sizes = {(m, n) for m, n in sizes if n_occupations(min(n_inputs + 1, m), n) <= 330}  # few terms
    if 6 < n_inputs <= 10 or 6 < n_columns <= 10:
        sizes |= {(1 + (n_inputs if n_inputs <= 10 else n_columns), n) for n in (1, 2, 3)}
    return sorted(sizes, key=lambda size: (n_occupations(*size), size))
