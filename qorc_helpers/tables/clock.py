"""What a table's index says about time: its order, its step, and the times that come next."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import pandas as pd

from .calendars import future_index, with_freq
from .dates import DATE, DURATION, parse_dates


def time_index(index: pd.Index, name: str) -> pd.Index:
    """The index, with dates and numbers that were kept as text converted, if it runs evenly."""
    if index.dtype.kind == "O" and not isinstance(index, pd.PeriodIndex):
        index = _from_labels(index, name)
    if len(index) < 2:
        return index
    timed = index.dtype.kind in "iufmM" or isinstance(index, pd.PeriodIndex)
    backwards = isinstance(index, pd.MultiIndex) and _falls(index)
    if backwards or (timed and not index.is_monotonic_increasing):
        raise ValueError(
            f"{name} is not in time order. If it is newest first, reverse it with .iloc[::-1]; "
            "otherwise make the times its index and use .sort_index()."
        )
    if timed and future_index(index.rename("time"), 1).name != "time":  # it had to count steps
        raise ValueError(
            f"{name} is not evenly spaced in time. Resample it, or count each row as one "
            "step with .reset_index(drop=True)."
        )
    return index


def _falls(index: pd.Index) -> bool:
    return index.is_monotonic_decreasing and not index.is_monotonic_increasing


def _from_labels(index: pd.Index, name: str) -> pd.Index:
    """Labels as the numbers or dates that they spell. Other labels say nothing about time."""
    if isinstance(index, pd.MultiIndex):
        return index
    text = pd.Series(index.astype(str), range(1, len(index) + 1), name=index.name)
    numbers = pd.to_numeric(text, errors="coerce")
    if not numbers.hasnans:
        return pd.Index(numbers)
    if not text.str.fullmatch(f"{DATE}|{DURATION}").all():
        return index
    try:
        return pd.Index(parse_dates(text, None), name=index.name)
    except ValueError:
        raise ValueError(
            f"The index of {name} is text such as {text.iloc[0]!r}, whose dates are unclear. "
            "Convert it with pandas.to_datetime(index, format=...)."
        ) from None


@dataclass(frozen=True)
class Clock:
    """The time step of a series, as far as its index tells.

    An array has no clock. An unnamed index of whole numbers counts rows, and says how many were
    skipped but not how long a row lasts.
    """

    kind: Literal["rows", "numbers", "dates", None] = None
    step: float = 1.0  # in days for dates
    n_steps: int = 0  # how many steps that is the mean of
    calendar: Any = None  # pandas' frequency, for dates

    @classmethod
    def of(cls, data: Any, index: pd.Index) -> Self:
        """The clock of `data`, whose checked index is `index`."""
        n_steps = len(index) - 1
        if not isinstance(data, pd.Series | pd.DataFrame) or not n_steps:
            return cls()
        ends = index[[0, -1]]
        if isinstance(ends, pd.PeriodIndex):
            ends = ends.to_timestamp()
        if ends.dtype.kind in "mM":
            days = (ends[1] - ends[0]) / pd.Timedelta(days=1)
            calendar = with_freq(index).freq if index.dtype.kind in "mM" else None
            return cls("dates", days / n_steps, n_steps, calendar)
        if ends.dtype.kind not in "iuf":
            return cls()
        counts_rows = ends.dtype.kind != "f" and index.name is None
        return cls("rows" if counts_rows else "numbers", (ends[1] - ends[0]) / n_steps, n_steps)

    def __str__(self) -> str:
        if self.kind == "dates":
            return str(pd.Timedelta(days=self.step).round("us")).removesuffix(" 00:00:00")
        return f"{self.step:g}"

    def check(self, data: Any, index: pd.Index, name: str) -> None:
        """Refuse data that runs at another pace than this clock."""
        other = self.of(data, index)
        if self.kind == other.kind and self.kind is not None:
            # Months differ, and decimals are rounded; both average out over many steps.
            tolerance = 0.01 + 0.1 / min(self.n_steps, other.n_steps)
            agrees = abs(other.step / self.step - 1) <= tolerance or self._on_calendar(index)
        else:
            agrees = {self.kind, other.kind} != {"numbers", "dates"}
        if not agrees:
            raise ValueError(
                f"{name} has a time step of {other}, but the model learnt steps of {self}. "
                "Resample it or, if only its index is off, pass .to_numpy()."
            )

    def unit(self, data: Any, index: pd.Index) -> float:
        """How long a row of `data` lasts: by a numeric index, here or there, and otherwise 1."""
        clocks = [self, self.of(data, index)]
        for kind in ("numbers", "rows"):
            for clock in clocks:
                if clock.kind == kind:
                    return float(clock.step)
        return 1.0

    def future(self, index: pd.Index, n_steps: int) -> pd.Index:
        """Continue `index`. Where it is too short to show its own pace, this clock sets it."""
        if len(index) < 7 and self._on_calendar(index):  # five weekdays look like any five days
            index = self._span(index)
        elif len(index) == 1 and self.kind in ("rows", "numbers") and index.dtype.kind in "iuf":
            whole = index.dtype.kind != "f" and float(self.step).is_integer()
            step = int(self.step) if whole else self.step
            index = pd.Index([index[0] - step, index[0]], name=index.name)
        return future_index(index, n_steps)

    def _span(self, index: pd.Index) -> pd.Index:
        span = pd.date_range if index.dtype.kind == "M" else pd.timedelta_range
        return span(index[0], periods=len(index), freq=self.calendar, name=index.name)

    def _on_calendar(self, index: pd.Index) -> bool:
        if self.calendar is None or index.dtype.kind not in "mM":
            return False
        return bool((self._span(index) == index).all())
