"""Evenly spaced time indexes: make one from a file's time column, and continue one."""

import numpy as np
import pandas as pd

from .dates import NO_TIME

MAX_ROWS = 2_000_000
MAX_GAP = 10  # the longest gap to fill, as a multiple of the rows on its shorter side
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
        if (freq := with_freq(index).freq) is not None:
            return _span(index, periods=n_steps + 1, start=index[-1], freq=freq)[1:]
    elif index.dtype.kind in "iuf" and len(index) > 1:
        times = index.to_numpy(float if index.dtype.kind == "f" or index.hasnans else np.int64)
        if step := _step(times):
            return pd.Index(times[-1] + step * ahead, name=index.name)
    return pd.RangeIndex(1, n_steps + 1, name="steps ahead")


def with_freq(index: pd.Index) -> pd.Index:
    """The same dates or durations, with `freq` set if they are evenly spaced."""
    # Adding a month again and again would forget the 30th after February.
    drifts = type(index.freq) is pd.DateOffset and "day" not in index.freq.kwds
    if index.freq is None or (drifts and index[-1].day >= 28):
        grid = _date_grid(index, max_rows=2 * len(index))
        if grid is not None and len(grid) == len(index):
            return grid
    return index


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
    if len(times) < 2 or times.hasnans:
        return None
    steps = np.sort(np.diff(times.asi8))
    if steps[0] <= 0 <= steps[-1]:  # repeated or out of order
        return None
    step = pd.Timedelta(np.timedelta64(steps[(len(steps) - 1) // 2], times.unit))
    if (times[-1] - times[0]) / step >= max_rows:
        return None
    freqs = []
    if isinstance(times, pd.DatetimeIndex):
        if step.days >= 28:
            months = round(step.days / 30.44)
            same_day = pd.DateOffset(months=months, day=int(times.day.max()))
            freqs += [f"{months}MS", f"{months}ME", same_day, f"{months}BMS", f"{months}BME"]
        passes_weekend = times[0].weekday() + (times[-1] - times[0]).days > 6
        if step == pd.Timedelta(days=1) and passes_weekend and times.day_of_week.max() < 5:
            freqs += ["B"]
        freqs += [f"{step.days}D"] if step.days > 0 else []
    for freq in [*freqs, step]:
        grid = _span(times, start=times[0], end=times[-1], freq=freq)
        if grid.equals(times) or (len(grid) > len(times) and times.isin(grid).all()):
            return grid
    return None


def _number_grid(times: pd.Index, max_rows: int) -> pd.Index | None:
    """The even run of numbers that holds all of `times`, if there is one."""
    steps = np.diff(times)
    counts = np.rint(steps / np.sort(steps)[(len(steps) - 1) // 2])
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
    index, lines = pd.Index(times), times.index
    if len(index) == 1:
        return table.set_axis(index)
    numeric = index.dtype.kind in "if"
    steps = np.diff(index.to_numpy() if numeric else index.asi8)
    if np.mean(steps < 0) > 0.5:
        table, index, lines, steps = table.iloc[::-1], index[::-1], lines[::-1], -steps[::-1]

    def refusal(i: np.intp, problem: str) -> ValueError:
        before, after = index[i : i + 2].astype(str)
        return ValueError(
            f"Line {lines[i + 1]}: {index.name!r} {problem}: it goes from {before} (line "
            f"{lines[i]}) to {after}. Correct a mistyped time, or delete rows. {NO_TIME}"
        )

    if steps.min() <= 0:
        raise refusal(np.argmax(steps <= 0), "is repeated or out of order")
    grid = (_number_grid if numeric else _date_grid)(index, MAX_ROWS)
    if grid is None:
        raise refusal(np.abs(steps - np.median(steps)).argmax(), "is not evenly spaced")
    if len(grid) == len(index):
        return table.set_axis(grid)
    places = grid.get_indexer(index)
    gaps, rows_before = np.diff(places) - 1, np.arange(1, len(index))
    strays = gaps > MAX_GAP * np.minimum(rows_before, len(index) - rows_before)
    if strays.any():
        raise refusal(strays.argmax(), f"skips {gaps[strays][0]:,} steps, too many to fill")
    if not add_rows:
        raise ValueError(
            f"Line {lines[np.argmax(gaps > 0) + 1]}: {index.name!r} has no row for "
            f"{grid.difference(index).astype(str)[0]} ({gaps.sum()} missing in all). "
            "Pass fill='previous' to repeat the row before, or time=False to ignore time."
        )
    return table.set_axis(index).reindex(grid).set_axis(grid)
