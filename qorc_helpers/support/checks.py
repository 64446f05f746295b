"""Turn what users pass into clean arrays and tables, or say what is wrong with it."""

from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..tables.clock import time_index

UNITARY_TOLERANCE = 0.05  # how far a measured matrix may be from the unitary that stands for it


class NotNumbers(ValueError, TypeError):
    """A ValueError, like all our refusals, and the TypeError that scikit-learn expects."""


def whole_number(name: str, value: Any, low: int = 1, high: float = np.inf) -> int:
    """Return `value` as an int; 1e6 counts as a whole number."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and float(value).is_integer()):
        allowed = f"of at least {low}" if high == np.inf else f"from {low} to {high:g}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def positive_number(name: str, value: Any) -> float:
    """Return `value` as a finite float above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def generator(random_state: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be an integer of at least 0, or None, not {random_state!r}."
        ) from None


def as_unitaries(unitaries: Any, n_modes: int) -> np.ndarray:
    """Return a pair of interferometers, matrices or Perceval circuits, as one complex array."""
    with suppress(TypeError):
        if len(unitaries) == 2 and not any(np.isscalar(each) for each in unitaries):
            return np.array([_nearest_unitary(_matrix_of(each, n_modes)) for each in unitaries])
    raise ValueError(
        f"unitaries must be a list of two unitary {n_modes} x {n_modes} matrices or Perceval "
        "circuits: before the phases, and after them. To use one twice, give [U, U]."
    )


def _matrix_of(interferometer: Any, n_modes: int) -> np.ndarray:
    if hasattr(interferometer, "compute_unitary"):
        if not interferometer.defined:
            raise ValueError("A circuit in unitaries has free parameters. Give each a value.")
        interferometer = interferometer.compute_unitary()
    matrix = np.array(interferometer, dtype=complex)
    if matrix.shape != (n_modes, n_modes) or not np.isfinite(matrix).all():
        raise ValueError(
            f"With n_modes={n_modes}, each of the unitaries must be {n_modes} x {n_modes} finite "
            f"numbers; one has the shape {matrix.shape}. Check it, and n_modes."
        )
    return matrix


def _nearest_unitary(matrix: np.ndarray) -> np.ndarray:
    """The matrix with its singular values set to 1, if none is further off than the tolerance."""
    left, gains, right = np.linalg.svd(matrix)
    distance = np.abs(gains - 1).max()
    if distance > UNITARY_TOLERANCE:
        raise ValueError(
            f"One of the unitaries is not unitary: its singular values run from {gains[-1]:.3g} "
            f"to {gains[0]:.3g}, and must be within {UNITARY_TOLERANCE} of 1. Give amplitudes, not "
            "powers. Divide out a loss that all modes share, and give it as noise instead."
        )
    return matrix if distance < 1e-12 else left @ right  # an exact one keeps its last bits


def as_matrix(data: Any, name: str = "X") -> np.ndarray:
    """Return finite float64 values of shape (rows, columns); 1-D data is one column.

    The messages hold the phrases that scikit-learn's `check_estimator` looks for. Its own
    `check_array` would take longer than the features of a row.
    """
    if issparse(data):
        raise ValueError(f"{name} is sparse. Pass {name}.toarray().")
    values = np.asarray(data)
    if values.ndim not in (1, 2) or len(values) == 0:
        raise ValueError(f"{name} must be (rows, columns), not empty; its shape is {values.shape}.")
    if values.size == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported. Give each part of {name} its own column.")
    try:
        if values.dtype.kind in "mM":
            raise TypeError(f"it holds {values.dtype}")
        values = values.astype(float, copy=False).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise NotNumbers(
            f"{name} must hold real numbers only ({error}). Make dates the index, and leave "
            "out text columns and missing values."
        ) from None
    if np.ma.is_masked(data):
        values = np.where(data.mask.reshape(values.shape), np.nan, values)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0].tolist()
        if isinstance(data, pd.DataFrame):
            row, column = data.index[row], data.columns[column]
        raise ValueError(
            f"{name} has NaN or infinity in column {column!r}, first at row {row}. "
            "Fill the gap, or use a stretch without one."
        )
    return values


def as_series(data: Any, name: str = "series", min_rows: int = 1) -> pd.DataFrame:
    """Return a float64 DataFrame whose rows are evenly spaced, oldest first."""
    table = data.to_frame() if isinstance(data, pd.Series) else data
    if np.ndim(table) and np.shape(table)[0] < min_rows:
        raise ValueError(
            f"{name} has too few rows: {len(table)}, where at least {min_rows} are needed. "
            "Give a longer series, or look fewer steps back or ahead."
        )
    values = as_matrix(table, name)
    if not isinstance(table, pd.DataFrame):
        return pd.DataFrame(values, copy=False)
    return pd.DataFrame(values, time_index(table.index, name), table.columns, copy=False)


class Columns(NamedTuple):
    """How many columns some data has, and their labels if it is a table."""

    width: int
    labels: list | None

    @classmethod
    def of(cls, data: Any) -> Self:
        if isinstance(data, pd.DataFrame):
            return cls(data.shape[1], list(data.columns))
        if isinstance(data, pd.Series) and data.name is not None:
            return cls(1, [data.name])
        shape = np.asarray(data).shape
        return cls(shape[1] if len(shape) == 2 else 1, None)

    @property
    def named(self) -> bool:
        """Whether the labels are more than the numbers that pandas gives to an array's columns."""
        return self.labels is not None and self.labels != list(range(self.width))

    def check(self, data: Any, name: str, reader: str = "the model") -> None:
        """Refuse data whose columns differ from these in name, order or number."""
        given = self.of(data)
        if isinstance(data, pd.Series) and self.width > 1 and list(data.index) == self.labels:
            raise ValueError(f"{name} is a row as a Series. Keep it a table, as .iloc[-1:] does.")
        if given.labels and self.labels and given.labels != self.labels:
            reordered = set(given.labels) == set(self.labels)
            if reordered or (given.named and self.named):
                raise ValueError(
                    f"{name} has the columns {given.labels}, but {self.labels} are expected, in "
                    f"that order. Select them with {name}[{self.labels}]."
                )
        if given.width != self.width:
            raise ValueError(
                f"{name} has {given.width} features, but {reader} is expecting {self.width} "
                f"features as input. Reshape your data from {given.width} columns to "
                f"(rows, {self.width})."
            )


def check_validation_rows(train: Any, val: Any) -> None:
    """Refuse ``fit(X, y)``, scikit-learn's habit, in which the targets would be taken for `val`."""
    if np.shape(train)[:1] != np.shape(val)[:1]:
        return
    first, second = as_series(train, "train"), as_series(val, "val")
    if not first.index.isin(second.index).any():
        return
    columns = Columns.of(train)
    two_runs = columns.named and columns == Columns.of(val) and first.index.equals(second.index)
    if not two_runs and not _carries_on(first.to_numpy(), second.to_numpy()):
        raise ValueError(
            "val has as many rows as train and does not follow it, as in fit(X, y). A Forecaster "
            "takes no targets: it predicts every column of one series from its past. Put inputs "
            "and outputs side by side in train or, for plain regression, use "
            "make_pipeline(PhotonicReservoir(), RidgeReadout()). If these are validation rows, "
            "leave out the last: val[:-1]."
        )


def _carries_on(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether `first` is smooth, and bends no more sharply where `second` is joined to it."""
    if first.shape[1] != second.shape[1] or len(first) < 3:
        return False
    bends = np.abs(np.diff(np.vstack([first, second[:2]]), n=2, axis=0))
    sharpest = bends[:-2].max(axis=0)
    return bool((sharpest < np.ptp(first, axis=0) / 4).all() and (bends[-2:] <= sharpest).all())
