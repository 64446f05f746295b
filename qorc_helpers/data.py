"""Load, split, scale and window a time series."""

from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from .support.checks import as_series, positive_number, whole_number

FOLDER = Path(__file__).with_name("datasets")
EXAMPLE_FILE = FOLDER / "weather.csv"  # simulated daily readings, to stand in for a user's file
DATASETS = ("lorenz", "lorenz_1000", "henon_1000", "mackey_1000", "laser")
LORENZ_EXPONENT = 0.9056  # the largest Lyapunov exponent, per unit of time (Sprott)


def load_dataset(name: str) -> pd.DataFrame:
    """Return one of the course's series, with time as the index.

    Parameters
    ----------
    name : {"lorenz", "lorenz_1000", "henon_1000", "mackey_1000", "laser"}
    """
    if name not in DATASETS:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
    if name == "laser":
        from reservoirpy.datasets import santafe_laser

        return pd.DataFrame(santafe_laser(), columns=["intensity"], dtype=float).rename_axis("time")
    exact = dict.fromkeys("xyz", float)  # pandas' own parser has not always kept the last bit
    return pd.read_csv(FOLDER / f"{name}.csv", index_col="time", converters=exact)


def split(
    series: Any, train: float = 0.7, val: float = 0.15
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Cut a series into training, validation and test parts, in time order.

    `train` and `val` are fractions of the rows or, as integers, numbers of rows.
    The test part is what remains.
    """
    series = as_series(series)
    n_train = _n_rows("train", train, len(series))
    n_val = _n_rows("val", val, len(series))
    end = n_train + n_val
    if min(n_train, n_val, len(series) - end) < 1:
        raise ValueError(
            f"Too few rows: with train={train} and val={val}, {len(series)} rows leave a part "
            "empty. Give a longer series or smaller parts. To train on all rows, skip split and "
            "call fit(series)."
        )
    return series.iloc[:n_train], series.iloc[n_train:end], series.iloc[end:]


def _n_rows(name: str, size: Any, total: int) -> int:
    if positive_number(name, size) <= 1 and not isinstance(size, Integral):
        return round(size * total)
    return whole_number(f"{name}, unless it is a fraction below 1,", size)


def last_fifth(n_rows: int) -> int:
    """Where the rows begin that stand in for validation rows when none are given."""
    return n_rows - n_rows // 5


def scaling(train: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each column, for z-scores."""
    constant = [name for name, column in train.items() if _is_constant(column.to_numpy())]
    if constant:
        raise ValueError(
            f"The columns {constant} are constant in the training rows, up to rounding, so there "
            "is nothing to learn from them. Leave them out or, if their tiny changes are real, "
            "subtract their mean."
        )
    values = np.asfortranarray(train)  # one order of summing, so an array gives a table's bits
    extent = np.ptp(values, axis=0)
    return values.mean(axis=0), (values / extent).std(axis=0) * extent  # no overflow in any unit


def _is_constant(column: np.ndarray) -> bool:
    """Rounding leaves a few values, which repeat and agree to six digits or more."""
    if np.ptp(column) > 1e-6 * abs(column[0]):
        return False
    return len(np.unique(column)) <= min(32, len(column) / 2)


def batches(n_rows: int, size: int) -> list[slice]:
    """Slices of at most `size` rows that cover them all. scikit-learn's checks cost too much."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def in_batches(function: Callable, rows: np.ndarray, size: int) -> np.ndarray:
    """``function(rows)``, computed `size` rows at a time so that it needs little memory."""
    first = function(rows[:size])
    if len(rows) <= size:
        return first
    result = np.empty((len(rows), *first.shape[1:]))
    result[:size] = first
    for batch in batches(len(rows), size)[1:]:
        result[batch] = function(rows[batch])
    return result


def sliding(values: np.ndarray, length: int) -> np.ndarray:
    """Every run of `length` consecutive rows, as a view of shape (runs, length, columns)."""
    return sliding_window_view(values, length, axis=0).transpose(0, 2, 1)


def make_windows(
    series: Any,
    look_back: int = 1,
    gap: int = 0,
    look_ahead: int = 1,
    targets: Sequence | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Pair each `look_back` rows with the `look_ahead` rows that follow after `gap` rows.

    Returns
    -------
    inputs : (samples, look_back, columns)
    outputs : (samples, look_ahead, target columns)
        Both are read-only views: a row is stored once however many windows hold it.
    """
    look_back = whole_number("look_back", look_back)
    look_ahead = whole_number("look_ahead", look_ahead)
    offset = look_back + whole_number("gap", gap, low=0)
    series = as_series(series, min_rows=offset + look_ahead)
    chosen = series
    if targets is not None:
        names = list(targets) if pd.api.types.is_list_like(targets) else [targets]
        if not names or any(name not in series.columns for name in names):
            raise ValueError(f"targets must be among the columns {list(series)}, not {names}.")
        chosen = series[names]
    outputs = sliding(chosen.to_numpy()[offset:], look_ahead)
    return sliding(series.to_numpy(), look_back)[: len(outputs)], outputs
