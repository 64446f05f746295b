"""The rounds of `tune`: each adds candidates to one table of validation scores."""

from typing import Any

import numpy as np
import pandas as pd

from ..forecaster import Forecaster
from ..photonics.optics import n_occupations
from .candidates import SCALES, Candidate, Memory, circuits, memories
from .search import refit_best, validation_errors

SMALL, MIDDLING, LARGE = 120, 215, 330  # features
PRECISE = 1e-8  # a score that leaves too little to gain from more rows or another readout
MAX_STATE = 6  # values that a filter or a flow is asked to follow


class Rounds:
    """The candidates that have been scored on these rows, and the ways to add to them."""

    def __init__(
        self, train: Any, val: Any, shape: tuple, max_window: int, seed: int, n_jobs: int | None
    ) -> None:
        self.train, self.val, self.seed, self.n_jobs = train, val, seed, n_jobs
        self.n_rows, self.n_columns = shape
        self.memories = memories(min(max_window, len(val) // 3, self.n_rows // 8), self.n_columns)
        self.errors: dict[Candidate, float] = {}

    def best(self, readout: str | None = None) -> Candidate:
        among = [each for each in self.errors if readout in (None, each.readout)]
        return min(among, key=self.errors.__getitem__)

    @property
    def lowest(self) -> float:
        return min(self.errors.values())

    def fitted(self, candidate: Candidate) -> Forecaster:
        table = pd.DataFrame(list(self.errors)).assign(error=list(self.errors.values()))
        return refit_best(candidate.model(self.seed), table, self.train, self.val)

    def try_newest_row(self, readout: str = "ridge") -> None:
        self._attempt(self._at(self.memories[0], MIDDLING, (0.15, 0.5), readout))

    def try_windows(self, readout: str = "ridge") -> None:
        """With several columns, the newest row has already shown which scale suits them."""
        scales = (self.best(readout).input_scale,) if self.n_columns > 1 else (0.15, 0.5)
        groups = [self._at(memory, MIDDLING, scales, readout) for memory in self.memories]
        self._attempt([each for group in groups for each in group])

    def try_flow(self, size: int, scales: tuple) -> None:
        """Flows are slow to fit, so take the scales one by one, until one is precise."""
        for scale in scales:
            if 1 < self.n_columns <= MAX_STATE and self.lowest > PRECISE / 10:
                self._attempt(self._at(self.memories[0], size, (scale,), "flow"))

    def try_filter(self) -> bool:
        """The state is the newest row, or several of a single column. Say whether it was tried."""
        if self.n_columns == 1:
            whole = [memory for memory in self.memories if memory[0] <= MAX_STATE]
            self._attempt(self._at(whole[-1], SMALL, (0.15, 0.5), "filter"))
        elif self.n_columns <= MAX_STATE:
            self._attempt(self._at(self.memories[0], LARGE, (0.08, 0.3), "filter"))
        return self.n_columns <= MAX_STATE

    def try_circuits(self) -> None:
        """For the best windows, a better scale and then other sizes. Last, the scale again."""
        best_of: dict[Memory, Candidate] = {}  # the best memories first
        for each in sorted(self.errors, key=self.errors.__getitem__):
            if each.readout in ("ridge", "glitch"):
                best_of.setdefault(each.memory, each)
        resized = []
        for memory in dict.fromkeys([*list(best_of)[:2], self.memories[0]]):
            start = self._best_scale(best_of[memory])
            resized += [start._replace(n_modes=m, n_photons=n) for m, n in self._sizes(memory)]
        self._attempt(resized)
        self._best_scale(min(resized, key=self.errors.__getitem__))

    def _best_scale(self, best: Candidate) -> Candidate:
        """Move to a neighbouring scale for as long as that is better."""
        while True:
            place = SCALES.index(best.input_scale)
            near = [best._replace(input_scale=s) for s in SCALES[max(place - 1, 0) : place + 2]]
            self._attempt(near)
            best, before = min([best, *near], key=self.errors.__getitem__), best
            if best == before:
                return best

    def _attempt(self, candidates: list[Candidate]) -> None:
        new = [each for each in candidates if each not in self.errors]
        if new:
            models = [each.model(self.seed) for each in new]
            skip = max(window for window, _ in self.memories)
            errors = validation_errors(models, self.train, self.val, None, skip, self.n_jobs)
            self.errors.update(zip(new, errors, strict=True))

    def _sizes(self, memory: Memory, most: float = np.inf) -> list[tuple[int, int]]:
        most = min(most, max(self.n_rows, 60))
        sizes = circuits(self.n_columns * len(memory[1]), self.n_columns)
        return [size for size in sizes if n_occupations(*size) <= most]

    def _at(self, memory: Memory, most: int, scales: tuple, readout: str) -> list[Candidate]:
        """The largest circuit of at most so many features, at each of the scales."""
        size = self._sizes(memory, most)[-1]
        return [Candidate(*memory, *size, scale, readout) for scale in scales]
