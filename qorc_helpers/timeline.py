"""Evenly spaced time indexes: make one from a file's time column, and continue one."""

import numpy as np
import pandas as pd


def future_index(index: pd.Index, n_steps: int) -> pd.Index:
    """Continue an evenly spaced index by `n_steps` labels, keeping its name.

    Where the spacing cannot be told (one row, uneven steps, text labels), the
    result counts from 1 and is named "steps ahead".

    Examples
    --------
    >>> future_index(pd.Index([0.0, 0.5, 1.0], name="t"), 2)
    Index([1.5, 2.0], dtype='float64', name='t')
    """
    ahead = np.arange(1, n_steps + 1)
    if isinstance(index, pd.RangeIndex) and len(index):
        start, step = index[-1] + index.step, index.step
        return pd.RangeIndex(start, start + n_steps * step, step, name=index.name)
    if isinstance(index, pd.PeriodIndex) and len(index):
        steps = np.diff(index.asi8) if len(index) > 1 else [index.freq.n]
        if steps[0] and np.ptp(steps) == 0 and not index.hasnans:
            ordinals = index.asi8[-1] + steps[0] * ahead
            return pd.PeriodIndex.from_ordinals(ordinals, freq=index.freq, name=index.name)
    elif isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and len(index):
        if freq := index.freq or _frequency(index):
            span = pd.date_range if isinstance(index, pd.DatetimeIndex) else pd.timedelta_range
            return span(index[-1], periods=n_steps + 1, freq=freq, name=index.name)[1:]
    elif index.dtype.kind in "iuf" and len(index) > 1:
        times = index.to_numpy(dtype=float if index.dtype.kind == "f" else np.int64)
        step = (times[-1] - times[0]) / (len(times) - 1)
        if np.abs(np.diff(times) - step).max() < 0.01 * abs(step):
            step = step if index.dtype.kind == "f" else round(step)
            return pd.Index(times[-1] + step * ahead, name=index.name)
    return pd.RangeIndex(1, n_steps + 1, name="steps ahead")


def _frequency(index: pd.Index) -> str | pd.Timedelta | None:
    return index.inferred_freq if len(index) != 2 else index[1] - index[0]
