"""Evenly spaced time indexes: make one from a file's time column, and continue one."""

import numpy as np
import pandas as pd

from .dates import NO_TIME

MAX_ROWS = 2_000_000
ROUNDING = 0.05  # how far a decimal time may lie from its even position, in steps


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
    if isinstance(index, pd.PeriodIndex) and len(index) and not index.hasnans:
        if step := _step(index.asi8) if len(index) > 1 else index.freq.n:
            ordinals = index.asi8[-1] + step * ahead
            return pd.PeriodIndex.from_ordinals(ordinals, freq=index.freq, name=index.name)
    elif isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and len(index):
        grid = index if index.freq else _date_grid(index, max_rows=2 * len(index))
        if grid is not None and len(grid) == len(index):
            return _span(index, periods=n_steps + 1, start=index[-1], freq=grid.freq)[1:]
    elif index.dtype.kind in "iuf" and len(index) > 1:
        times = index.to_numpy(float if index.dtype.kind == "f" or index.hasnans else np.int64)
        if step := _step(times):
            return pd.Index(times[-1] + step * ahead, name=index.name)
    return pd.RangeIndex(1, n_steps + 1, name="steps ahead")


def _step(times: np.ndarray) -> float:
    """The step between evenly spaced numbers, or 0 if they are uneven."""
    if times.dtype.kind == "i":
        return times[1] - times[0] if np.ptp(np.diff(times)) == 0 else 0
    step = (float(times[-1]) - float(times[0])) / (len(times) - 1)
    if not np.isfinite(step):
        return 0
    error = np.abs(times - times[0] - step * np.arange(len(times))).max()
    return step if error < ROUNDING * abs(step) else 0


def _span(like: pd.Index, **limits: object) -> pd.Index:
    span = pd.date_range if isinstance(like, pd.DatetimeIndex) else pd.timedelta_range
    return span(name=like.name, unit=like.unit, **limits)


def _date_grid(times: pd.Index, max_rows: int) -> pd.Index | None:
    """The even run of dates or durations that holds all of `times`, if there is one."""
    if len(times) < 2 or times.hasnans or not times.is_unique:
        return None
    step = (times[1:] - times[:-1]).sort_values()[(len(times) - 2) // 2]
    if (times[-1] - times[0]) / step >= max_rows:
        return None
    freqs = []
    if isinstance(times, pd.DatetimeIndex):
        if step.days >= 28:
            months = round(step.days / 30.44)
            freqs += [f"{months}{kind}" for kind in ("MS", "ME", "BMS", "BME")]
            freqs += [pd.DateOffset(months=months)]
        if step == pd.Timedelta(days=1) and times[0].weekday() + (times[-1] - times[0]).days > 6:
            freqs += ["B"]  # the dates pass a weekend, and may skip it
        freqs += [f"{step.days}D"] if step.days > 0 else []
    for freq in [*freqs, step]:
        grid = _span(times, start=times[0], end=times[-1], freq=freq)
        if times.isin(grid).all():
            return grid
    return None


def _number_grid(times: pd.Index, max_rows: int) -> pd.Index | None:
    """The even run of numbers that holds all of `times`, if there is one."""
    steps = np.diff(times)
    counts = np.rint(steps / np.quantile(steps, 0.5, method="lower"))
    if counts.min() < 1 or counts.sum() >= max_rows:
        return None
    places = np.append(0, counts.cumsum()).astype(int)
    if times.dtype.kind == "i":
        grid = times[0] + steps.min() * np.arange(places[-1] + 1)
    else:
        grid = np.interp(np.arange(places[-1] + 1), places, times)
    grid[places] = times
    return pd.Index(grid, name=times.name) if _step(grid) else None


def evenly_spaced(table: pd.DataFrame, times: pd.Series, add_rows: bool) -> pd.DataFrame:
    """Index a table by its times, oldest first; `times` is indexed by line number.

    A skipped time is an error, or an empty row if `add_rows` is true.
    """
    if times.iloc[0] > times.iloc[-1]:
        table, times = table.iloc[::-1], times.iloc[::-1]
    index = pd.Index(times)
    if len(index) == 1:
        return table.set_axis(index)
    steps = times.diff().iloc[1:]
    if (wrong := index[1:] <= index[:-1]).any():
        line = steps.index[wrong][0]
        raise ValueError(
            f"Line {line}: the time {times[line]} in {times.name!r} is repeated or out of order. "
            + NO_TIME
        )
    grid = (_number_grid if index.dtype.kind in "if" else _date_grid)(index, MAX_ROWS)
    if grid is None:
        line = (steps - steps.median()).abs().idxmax()
        raise ValueError(
            f"Line {line}: {times.name!r} is not evenly spaced; it moves by {steps[line]} to "
            f"{times[line]}, where the usual step is {steps.median()}. {NO_TIME}"
        )
    if len(grid) > len(index) and not add_rows:
        skipped = grid.difference(index)
        raise ValueError(
            f"{times.name!r} has no row for {skipped.astype(str)[0]} ({len(skipped)} missing in "
            "all). Pass fill='previous' to repeat the row before, or time=False to ignore time."
        )
    return table.set_axis(index).reindex(grid).set_axis(grid)
