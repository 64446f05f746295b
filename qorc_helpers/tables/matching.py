"""Which rows of the truth a forecast is to be compared with.

Times settle it. Row numbers do not, since every array counts from 0: the truth may hold the rows
that the model was given, or begin where they end. So a forecast keeps a note of the last of them.
"""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

NOTED_ROWS = 16


def note_origin(forecast: pd.DataFrame, given: pd.DataFrame) -> None:
    """Note on a forecast, if its rows have numbers for times, what it was made from."""
    if _is_numbered(given.index):
        last_rows = given.to_numpy()[-NOTED_ROWS:].tolist()
        forecast.attrs["origin"] = {"end": int(given.index[-1]) + 1, "rows": last_rows}


def true_rows(predicted: pd.DataFrame, truth: pd.DataFrame, is_array: bool) -> np.ndarray:
    """The rows of `truth` that belong to those of `predicted`."""
    values, index = truth.to_numpy(), truth.index
    origin = predicted.attrs.get("origin")
    numbered = origin is not None and predicted.index.dtype.kind in "iu"
    counts_from_0 = is_array or (index.name is None and _is_numbered(index) and index[0] == 0)
    if numbered and predicted.index.name is None and index.dtype.kind not in "iu":
        counts_from_0 = True  # times are no help with a forecast that has none
    if not counts_from_0:
        return values[_positions(predicted.index, index)]
    if len(values) == len(predicted) and not predicted.index.isin(index).all():
        return values
    if numbered:
        index = pd.RangeIndex(len(values)) + _first_number(predicted.index, values, **origin)
    elif is_array and predicted.index.dtype.kind not in "iu":
        raise _unclear(len(predicted))
    return values[_positions(predicted.index, index)]


def _is_numbered(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and index[-1] - index[0] == len(index) - 1


def _positions(wanted: pd.Index, index: pd.Index) -> np.ndarray:
    near = {}
    if index.dtype.kind == "f" and wanted.dtype.kind in "iuf" and len(index) > 1:
        near = {"method": "nearest", "tolerance": (index[1] - index[0]) / 10}  # times are rounded
    positions = index.get_indexer(wanted, **near)
    if (positions < 0).any():
        raise ValueError(
            f"truth has no row at {wanted[positions.argmin()]}. Pass a truth that covers all the "
            "predicted times."
        )
    return positions


def _first_number(predicted: pd.Index, truth: np.ndarray, end: int, rows: list) -> int:
    """The number, in the forecast's count, of the truth's first row."""
    given, runs_on = np.array(rows), predicted[0] >= end
    in_place = truth[end - len(given) : end]
    if np.array_equal(in_place, given) or (not runs_on and len(truth) == end):
        return 0
    noisy_copy = in_place.shape == given.shape and (
        ((in_place - given).std(axis=0) + np.abs((in_place - given).mean(axis=0))).max()
        <= 0.5 * truth.std(axis=0).max()
    )
    if not runs_on or noisy_copy or _holds(truth, given):
        raise _unclear(len(predicted))
    return end


def _holds(truth: np.ndarray, rows: np.ndarray) -> bool:
    if len(truth) < len(rows):
        return False
    return bool((sliding_window_view(truth, rows.shape) == rows).all(axis=(2, 3)).any())


def _unclear(n_rows: int) -> ValueError:
    return ValueError(
        "Without times on both, it is unclear which rows of truth were predicted. Pass exactly "
        f"those {n_rows} rows as truth, or use tables with a time index throughout."
    )
