"""A search over window, circuit and input scale that needs no grid."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..forecaster import Forecaster
from ..photonics.optics import n_occupations
from ..reservoir import PhotonicReservoir
from ..support.checks import Columns, as_series, whole_number
from .inputs import whole_window
from .search import refit_best, validation_errors

WINDOWS = (1, 2, 3, 4, 6, 8, 12, 16)
SCALES = (0.02, 0.04, 0.08, 0.15, 0.3, 0.5, 0.8, 1.3)
SIZES = ((4, 1), (5, 2), (6, 3), (8, 3), (7, 4), (8, 4), (7, 5), (8, 5))  # (modes, photons)

Memory = tuple[int, tuple[int, ...]]  # (window, lags)


class Candidate(NamedTuple):
    window: int
    lags: tuple[int, ...]
    n_modes: int
    n_photons: int
    input_scale: float

    def model(self, random_state: int) -> Forecaster:
        reservoir = PhotonicReservoir(self.n_modes, self.n_photons, self.input_scale, random_state)
        return Forecaster(reservoir, window=self.window, lags=self.lags)


def _memories(longest: int, n_columns: int) -> list[Memory]:
    """The windows to try, whole and with only some rows reaching the circuit."""
    windows = [w for w in WINDOWS if w == 1 or (w <= longest and w * n_columns <= 48)]
    memories = [(w, whole_window(w)) for w in windows]
    if n_columns > 1:
        return memories + [(w, (0,)) for w in windows if w in (2, 4)]
    return memories + [(w, (0, w - 3, w - 2, w - 1)) for w in windows if w > 6]


def _circuits(n_inputs: int, n_columns: int) -> list[tuple[int, int]]:
    """Sizes to try, smallest first. None has exactly one mode per input: that has a blind spot."""
    sizes = {(m, n) for m, n in SIZES if m != n_inputs and m > min(n_columns, 6)}
    sizes = {(m, n) for m, n in sizes if n_occupations(min(n_inputs + 1, m), n) <= 330}  # few terms
    if 6 < n_inputs <= 10 or 6 < n_columns <= 10:
        sizes |= {(1 + (n_inputs if n_inputs <= 10 else n_columns), n) for n in (1, 2, 3)}
    return sorted(sizes, key=lambda size: (n_occupations(*size), size))


def tune(
    train: Any, val: Any, max_window: int = 16, random_state: int = 0, n_jobs: int | None = None
) -> Forecaster:
    """Search window, input scale and circuit size; return the best fitted `Forecaster`.

    Three rounds: each window with a middling circuit; each size for the best windows; each
    scale for the best sizes. The score is that of `search`, so a model must also run
    freely. The result's `search_` is the table of all that was tried.
    """
    n_rows, n_columns = as_series(train, "train", min_rows=20).shape
    n_val = len(as_series(val, "val", min_rows=4))
    Columns.of(train).check(val, "val")
    longest = min(whole_number("max_window", max_window), n_val // 3, n_rows // 8)
    memories = _memories(longest, n_columns)
    skip = max(window for window, _ in memories)
    tried: dict[Candidate, float] = {}

    def attempt(candidates: list[Candidate]) -> list[Candidate]:
        """Score the new candidates; return all so far, best first."""
        new = [each for each in dict.fromkeys(candidates) if each not in tried]
        if new:
            models = [each.model(random_state) for each in new]
            errors = validation_errors(models, train, val, None, skip, n_jobs)
            tried.update(zip(new, errors, strict=True))
        return sorted(tried, key=tried.__getitem__)

    def sizes(memory: Memory, most: float = np.inf) -> list[tuple[int, int]]:
        most = min(most, max(n_rows, 60))
        circuits = _circuits(n_columns * len(memory[1]), n_columns)
        return [size for size in circuits if n_occupations(*size) <= most]

    middling = [(*memory, *sizes(memory, 215)[-1]) for memory in memories]
    ranked = attempt([Candidate._make((*each, s)) for each in middling for s in (0.15, 0.5)])

    best_scale: dict[Memory, float] = {}  # the best memories first
    for each in ranked:
        best_scale.setdefault((each.window, each.lags), each.input_scale)
    finalists = [*list(best_scale)[:2], memories[0]]
    ranked = attempt([Candidate(*m, *size, best_scale[m]) for m in finalists for size in sizes(m)])

    ranked = attempt([each._replace(input_scale=s) for each in ranked[:2] for s in SCALES])
    table = pd.DataFrame(list(tried)).assign(error=list(tried.values()))
    return refit_best(ranked[0].model(random_state), table, train, val)
