"""Put any pandas index on a Matplotlib axis, which knows only numbers and dates."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_numeric_dtype

DATES = {"datetime64", "datetime", "date", "period"}


def name_of(key: Any) -> str:
    """A row's or a column's name as text. The parts of a tuple are joined by commas."""
    if isinstance(key, pd.Timestamp):
        return str(key).removesuffix(" 00:00:00")
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


class Timeline:
    """The axis for one index. Other times, such as a forecast's, are placed on the same scale.

    `kind` is "numbers", "dates", "durations" or "text". Durations are counted in `unit`.
    """

    def __init__(self, index: pd.Index) -> None:
        self.name = "time" if index.name in (None, "") else name_of(index.name)
        self.zone = getattr(index, "tz", None)
        self.unit = ""
        index = index.to_flat_index().infer_objects()
        if is_numeric_dtype(index):
            self.kind = "numbers"
        elif index.inferred_type in DATES:
            self.kind = "dates"
        elif isinstance(index, pd.TimedeltaIndex):
            self.kind = "durations"
            span = index.max() - index.min()
            units = ["days", "hours", "minutes", "seconds", "ms", "µs"]
            self.unit = next((unit for unit in units if span >= pd.Timedelta(3, unit)), "ns")
        else:
            self.kind = "text"
            self._rows = [name_of(time) for time in index]

    def place(self, times: Any) -> Any:
        """The times in a form that Matplotlib can draw."""
        if self.kind == "numbers":
            return np.asarray(times, float)
        if self.kind == "durations":
            return (pd.to_timedelta(times) / pd.Timedelta(1, self.unit)).to_numpy()
        if self.kind == "text":
            return self._row_numbers([name_of(time) for time in times])
        times = times if isinstance(times, pd.Index) else pd.Index(times)
        dates = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else pd.to_datetime(times)
        if dates.tz is None:  # a border given as text means local time
            dates = dates.tz_localize(self.zone)
        return (dates.tz_convert(None) if dates.tz else dates).to_numpy()

    def _row_numbers(self, names: list[str]) -> np.ndarray:
        """Text is placed by its row. Names that are new go after the last row."""
        if names == self._rows[: len(names)]:
            return np.arange(len(names))
        if len(set(self._rows)) < len(self._rows):
            raise ValueError(
                "The rows' names repeat, so it isn't clear where a forecast or a border belongs. "
                "Index the rows by numbers or dates."
            )
        self._rows = list(dict.fromkeys(self._rows + names))
        return pd.Index(self._rows).get_indexer(names)

    def _tick(self, row: float, _: Any) -> str:
        name = self._rows[int(row)] if 0 <= row < len(self._rows) else ""
        return name.replace("$", r"\$")  # ticks are made too late to turn their maths off

    def label(self, unit: str) -> str:
        """The axis's label. `unit` is that of an index of plain numbers."""
        unit = unit if self.kind == "numbers" else self.unit
        return f"{self.name} ({unit})" if unit else self.name

    def set_ticks(self, axis: Any) -> None:
        """Few and short enough to read."""
        if self.kind == "dates":
            locator = AutoDateLocator(self.zone, minticks=3, maxticks=9)
            axis.set_major_locator(locator)
            axis.set_major_formatter(ConciseDateFormatter(locator, self.zone))
        elif self.kind == "text":
            axis.set_major_locator(MaxNLocator(8, integer=True))
            axis.set_major_formatter(self._tick)
