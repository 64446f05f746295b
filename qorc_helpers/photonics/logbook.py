"""The counts that a device has returned, in memory and as a table."""

from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .chip import Chip

DECIMALS = 8  # rows whose phases agree this far are the same row
UNUSABLE = (
    "are negative, not finite, or empty. Counts must be 0 or more, and each row needs at least "
    "one: take more shots, or use a measurement that discards fewer runs."
)


def usable(counts: np.ndarray) -> np.ndarray:
    """Which rows can be turned into shares."""
    return (np.isfinite(counts) & (counts >= 0)).all(axis=1) & counts.any(axis=1)


def as_table(counts: Any) -> pd.DataFrame:
    """A table of counts, given as such or as the path of its file."""
    if isinstance(counts, str | Path):
        counts = pd.read_csv(counts)
    if not isinstance(counts, pd.DataFrame) or not {"circuit", "fit"} <= set(counts):
        raise ValueError("counts must be a table from counts_table(), or a save_counts() file.")
    return counts


class Layout:
    """How one circuit's rows are named, so that they are never taken for another's."""

    def __init__(self, chip: Chip) -> None:
        patterns = chip.measurement.results
        self.phases = [f"px{mode}" for mode in range(chip.n_phases)]
        self.counts = [f"|{','.join(map(str, pattern))}>" for pattern in patterns]
        entries = np.rint(1e6 * np.array([chip.unitaries.real, chip.unitaries.imag])).astype(int)
        identity = entries.tolist(), chip.state, chip.shots, self.phases, self.counts
        self.circuit = "c" + sha256(str(identity).encode()).hexdigest()[:10]  # "c" keeps it text

    def keys(self, phases: np.ndarray) -> list[tuple]:
        return [(self.circuit, *row) for row in phases.round(DECIMALS).tolist()]

    def write(self, fit: int, phases: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
        labels = pd.DataFrame({"circuit": self.circuit, "fit": fit}, range(len(phases)))
        numbers = pd.DataFrame(phases, columns=self.phases), pd.DataFrame(counts, None, self.counts)
        return pd.concat([labels, *numbers], axis=1)

    def read(self, table: pd.DataFrame) -> dict[tuple, np.ndarray]:
        """This circuit's counts by key. Of a row measured twice, the latest fit's are taken."""
        rows = table[table["circuit"] == self.circuit].sort_values("fit", kind="stable")
        if rows.empty:
            raise ValueError(
                "The table has no counts from this circuit. Use the reservoir that they were "
                "taken with: the same unitaries, photons, measurement, shots and number of phases."
            )
        counts = rows.reindex(columns=self.counts).to_numpy(float)
        if not usable(counts).all():
            raise ValueError(f"Some of the table's counts are missing, or {UNUSABLE}")
        phases = rows.reindex(columns=self.phases).to_numpy(float)
        return dict(zip(self.keys(phases), counts, strict=True))


class Logbook:
    """Every batch measured. A `MeasuredReservoir` and all its clones write in the same one."""

    def __init__(self) -> None:
        self.batches: list[tuple[Layout, int, np.ndarray, np.ndarray]] = []
        self.fitting, self.n_fits = False, 0
        self.unfinished: dict[tuple, np.ndarray] = {}  # the rows of a fit that has not ended well

    def add(self, layout: Layout, phases: np.ndarray, counts: np.ndarray) -> None:
        self.batches.append((layout, self.n_fits + 1 if self.fitting else 0, phases, counts))
        if self.fitting:
            self.unfinished.update(zip(layout.keys(phases), counts, strict=True))

    def tables(self) -> list[pd.DataFrame]:
        return [layout.write(fit, phases, counts) for layout, fit, phases, counts in self.batches]
