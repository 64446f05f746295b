"""Find the columns of a file that tell the time, and join them into one."""

import re

import numpy as np
import pandas as pd

from .dates import CLOCK, COMPACT, DATE, DURATION, TIME_NAME, parse_dates
from .layout import UNNAMED, VALUE
from .tagged import TAG
from .values import NUMBER, parse_numbers, stripped

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
PARTS = {  # the names of the columns over which a date may be spread
    "year": "year|yr|yyyy",
    "quarter": "quarter|qtr",
    "month": "month|mon?",
    "day": "day|dy|dd",
    "hour": "hour|hr|hh",
    "minute": "minute",
    "second": "second",
}


def _part(name: str) -> str | None:
    return next((part for part in PARTS if re.fullmatch(PARTS[part], name, re.I)), None)


def _mostly(pattern: str | re.Pattern[str], cells: list[str], share: float = 0.5) -> bool:
    matches = re.compile(pattern).fullmatch
    return sum(matches(cell) is not None for cell in cells[:30]) > share * len(cells[:30])


def find_time(head: dict[str, list[str]], time: str | None) -> list[str]:
    """The names of the time columns, judged from the first cells of each column."""
    parts = {_part(name): name for name in head}
    time = time or _first_time_column(head, parts)
    if time is None:
        return []
    by_month = [name for name in head if name[:3].lower() in MONTHS]
    numbered = {name.upper() for name in head if re.fullmatch(r"[Qq][1-4]|0?[1-9]|1[012]", name)}
    by_number = len(numbered) == 12 or numbered == {"Q1", "Q2", "Q3", "Q4"}
    if len(by_month) >= 8 or (_part(time) == "year" and by_number):
        raise ValueError(
            "The file has a row for each year and a column for each month or quarter. Lay it out "
            "with one row for each, under the names year, month (or quarter) and value. If the "
            "columns are separate variables, name them in columns=."
        )
    clocks = [name for name in head if name != time and _mostly(CLOCK, head[name])]
    if len(set(head[time])) == len(head[time]):  # this column tells the rows apart by itself
        return [time]
    finer = list(PARTS)[1:] if _part(time) == "year" else ["hour", "minute", "second"]
    if _part(time) != "year" and not _mostly(f"{DATE}|{COMPACT}", head[time]):
        return [time]
    names = [parts[part] for part in finer if part in parts]
    return [time, *dict.fromkeys(names + clocks[:1])]


def _first_time_column(head: dict[str, list[str]], parts: dict[str | None, str]) -> str | None:
    first = next(iter(head), "")
    if first == "steps ahead" or TAG.fullmatch(first):  # as save_series writes
        return first
    for name, cells in head.items():
        if _mostly(DATE, cells) and not _mostly(NUMBER[","], cells):
            return name
    compact = [name for name in head if _mostly(COMPACT, head[name], 0.9)]
    named = sorted(filter(TIME_NAME.fullmatch, head), key=lambda name: "step" in name.lower())
    spread = "year" in parts and ("month" in parts or "quarter" in parts)
    if spread and (first not in named or _part(first)):
        named = [parts["year"]]
    clocks = [name for name in head if _mostly(f"{CLOCK}|{DURATION}", head[name])]
    saved = [name for name in head if name == UNNAMED and _mostly(VALUE, head[name])]
    return next(iter(compact + named + clocks + saved), None)


def to_times(
    columns: list[pd.Series], decimal: str, date_format: str | None, notes: list[str]
) -> pd.Series:
    """Numbers, dates or durations, whichever the time columns hold."""
    stamps, *finer = map(stripped, columns)
    if finer:
        return _join(stamps, finer, date_format)
    cells = stamps.tolist()
    if date_format or _mostly(COMPACT, cells, 0.9) or not _mostly(NUMBER[decimal], cells):
        times = parse_dates(stamps, date_format)
    else:
        times = _numbers(stamps, decimal)
        if stamps.name.lower() == "date":
            notes.append(f"{stamps.name!r} holds numbers, not dates; they are kept as numbers.")
    name = TAG.sub(r"\1", stamps.name)
    return times.rename(None if name in ("", UNNAMED) else name)


def _numbers(stamps: pd.Series, decimal: str) -> pd.Series:
    """Whole numbers where possible, since floats cannot hold a timestamp in nanoseconds."""
    try:
        return stamps.astype(np.int64)
    except (ValueError, OverflowError):
        numbers = pd.Series(parse_numbers(stamps, decimal), stamps.index, name=stamps.name)
    if not np.isfinite(numbers.to_numpy()).all():
        line = np.isfinite(numbers).idxmin()
        raise ValueError(
            f"Line {line}: {stamps[line]!r} in the time column {stamps.name!r} is not a number. "
            "Correct or delete the line."
        )
    return numbers


def _join(stamps: pd.Series, finer: list[pd.Series], date_format: str | None) -> pd.Series:
    """One time from a year or a date, and the columns that divide it."""
    clocks = [cells for cells in finer if _mostly(CLOCK, cells.tolist())]
    parts = {_part(cells.name): cells for cells in finer if not _mostly(CLOCK, cells.tolist())}
    if _part(stamps.name) == "year":
        month = "1"
        if "month" in parts:
            by_name = {name: str(i) for i, name in enumerate(MONTHS, 1)}
            month = parts["month"].str[:3].str.lower().map(by_name).fillna(parts["month"])
        elif "quarter" in parts:
            first_months = {"1": "1", "2": "4", "3": "7", "4": "10"}
            month = parts["quarter"].str.lstrip("Qq").map(first_months).fillna("?")
        stamps = (stamps + "-" + month + "-" + parts.get("day", "1")).rename("date")
        stamps, date_format = stamps.str.replace(r"\.0\b", "", regex=True), None
    for cells in clocks:
        stamps = (stamps + " " + cells).rename(stamps.name)
    times = parse_dates(stamps, date_format)
    for unit in ("hour", "minute", "second"):
        if unit in parts and not clocks:
            times += pd.to_timedelta(_numbers(parts[unit], "."), unit)
    return times
