"""Turn what users pass into clean arrays and tables, or say what is wrong with it."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ..tables.calendars import future_index


def whole_number(name: str, value: Any, low: int = 1, high: float = np.inf) -> int:
    """Return `value` as an int; 1e6 counts as a whole number."""
    is_number = isinstance(value, Real | Integral) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and float(value).is_integer()):
        allowed = f"of at least {low}" if high == np.inf else f"from {low} to {high:g}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def as_matrix(data: Any, name: str = "X") -> np.ndarray:
    """Return finite float64 values of shape (rows, columns); 1-D data is one column."""
    values = np.asarray(data)
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(f"{name} must be (rows, columns), not empty; its shape is {values.shape}.")
    try:
        if values.dtype.kind in "cmM":
            raise TypeError(f"it holds {values.dtype}")
        values = values.astype(float, copy=False).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold real numbers only ({error}). Make dates the index, and leave "
            "out text columns and missing values."
        ) from None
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
    labelled = data.to_frame() if isinstance(data, pd.Series) else data
    if np.ndim(labelled) and len(labelled) < min_rows:
        raise ValueError(
            f"{name} has too few rows: {len(labelled)}, where at least {min_rows} are needed. "
            "Give a longer series, or look fewer steps back or ahead."
        )
    values = as_matrix(labelled, name)
    if not isinstance(labelled, pd.DataFrame):
        return pd.DataFrame(values, copy=False)
    index = labelled.index
    if len(index) > 1 and (index.dtype.kind in "iufmM" or isinstance(index, pd.PeriodIndex)):
        if not index.is_monotonic_increasing:
            raise ValueError(f"{name} is not in time order. Sort it with .sort_index().")
        if future_index(index, 1).name != index.name:
            raise ValueError(
                f"{name} is not evenly spaced in time. Resample it, or count each row as one "
                "step with .reset_index(drop=True)."
            )
    return pd.DataFrame(values, index, labelled.columns, copy=False)


def time_step(index: pd.Index) -> float | None:
    """The spacing of a numeric index; None for dates, text or a single row."""
    if index.dtype.kind not in "iuf" or len(index) < 2:
        return None
    return float(index[-1] - index[0]) / (len(index) - 1)


def column_names(data: Any) -> list | None:
    """The column labels of a table, or None where the data does not name them."""
    if isinstance(data, pd.Series):
        return None if data.name is None else [data.name]
    named = isinstance(data, pd.DataFrame) and not isinstance(data.columns, pd.RangeIndex)
    return list(data.columns) if named else None


def check_columns(data: Any, width: int, names: Sequence | None, name: str = "X") -> None:
    """Refuse data whose columns differ, in name, order or number, from the expected ones."""
    given = column_names(data)
    if given is not None and names is not None and given != list(names):
        raise ValueError(
            f"{name} has the columns {given}, but {list(names)} are expected, in that order. "
            f"Select them with {name}[{list(names)}]."
        )
    found = np.shape(data)[1] if np.ndim(data) == 2 else 1
    if found != width:
        raise ValueError(
            f"{name} has {found} columns, but {width} are expected. "
            f"Pass the same columns, with shape (rows, {width})."
        )
