"""Turn text into dates, without guessing the order of day and month."""

import re

import pandas as pd

DURATION = r"(-?\d+ days? \+?)?\d+:\d\d[\d:.]*|-?\d+ days?"
CLOCK = r"\d+:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?"
DATE = (
    r"(?i:\d{1,4}[-/.]\d\d?[-/.](\d{4}|\d\d?)([ T].*)?|\d{4}[-/]\d\d?|\d\d?/\d{4}|\d{4}[- ]?Q\d"
    r"|(\w+,? )?(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d.*)"
)
YEAR, DAY = r"(19|20)\d\d", r"(0[1-9]|[12]\d|3[01])"
# Dates as digits: 202403, 20240305, 202403051200 or 05032024.
COMPACT = rf"{YEAR}(0[1-9]|1[0-2])({DAY}([0-5]\d){{0,3}})?|{DAY}{DAY}{YEAR}"
TIME_NAME = re.compile(
    r"(t|(?i:time|date|date[ _]?time|timestamp|year|month|day|seconds|(time[ _]?)?step))"
    r"([ _/]+(s|ms|us|ns|sec|min|h)| ?[(\[].*)?"
)
NO_TIME = "Pass time= to name another time column, or time=False to take the rows as they come."


def _date_formats(example: str) -> list[str]:
    """Every format that a date written like `example` could have."""
    clock = ""
    if found := re.search(rf"[ T]{CLOCK}", example):
        clock = found[0][0] + ("%I:%M" if found[3] else "%H:%M") + ":%S" * bool(found[1])
        clock += ".%f" * bool(found[2]) + re.sub(r"\w+", "%p", found[3] or "")
    if found := re.match(r"\d\d?([-/.])\d\d?\1(\d{4}|\d\d)", example):
        orders = ["dmY", "mdY"] if len(found[2]) == 4 else ["dmy", "mdy", "ymd"]
        return [found[1].join("%" + part for part in order) + clock for order in orders]
    if re.search(r"\d{4}", example) and re.search(r"[A-Za-z]{3} ?[-\d]|Q|[AP]M", example):
        return ["mixed"]  # a month's name or a leading year leaves no doubt about the order
    if re.match(r"\d{4}[-/.]", example):
        return ["ISO8601"]
    if example.isdigit():
        year_first = re.match(YEAR + "[01]", example) or len(example) != 8
        return ["%Y%m%d%H%M%S"[: max(len(example) - 2, 2)]] if year_first else ["%d%m%Y", "%m%d%Y"]
    return ["ISO8601", "%m/%Y", "%b-%y", "%d-%b-%y" + clock]


def _to_dates(cells: pd.Series, date_format: str) -> pd.Series:
    try:
        return pd.to_datetime(cells, format=date_format, errors="coerce", cache=False)
    except ValueError:  # the UTC offset changes, as it does with summer time
        local = cells.str.replace(r"(Z|[+-]\d\d:?\d\d)$", "", regex=True)
        dates = pd.to_datetime(local, format=date_format, errors="coerce", utc=True)
        if dates.dt.time.nunique() == 1:  # daily or slower: even on the local calendar only
            return dates.dt.tz_localize(None)
        return pd.to_datetime(cells, format=date_format, errors="coerce", utc=True)


def parse_dates(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Turn text, indexed by line number, into dates, or into durations if it is like 12:30."""
    example = cells.iloc[0]
    if date_format is None and re.fullmatch(DURATION, example):
        durations = cells.where(cells.str.count(":") != 1, cells + ":00")
        durations = durations.where(cells.str.fullmatch(DURATION))
        readings = {"": pd.to_timedelta(durations, errors="coerce")}
    else:
        formats = [date_format] if date_format else _date_formats(example)
        # pandas would accept "now" and "May"
        wordy = [str(cell).isalpha() for cell in cells.tolist()]
        dated = cells.mask(wordy) if any(wordy) else cells
        readings = {form: _to_dates(dated, form) for form in formats}
    best = max(readings, key=lambda form: readings[form].count())
    if readings[best].hasnans:
        line = readings[best].isna().idxmax()
        raise ValueError(
            f"Line {line}: cannot read {cells[line]!r} in {cells.name!r} as a time. Correct or "
            f"delete the line, or pass a date_format= such as '%d/%m/%Y'. {NO_TIME}"
        )
    for form, dates in readings.items():
        if form != best and not dates.hasnans and not dates.equals(readings[best]):
            line = (dates != readings[best]).idxmax()
            raise ValueError(
                f"Line {line}: the order of day, month and year in {cells[line]!r} is ambiguous. "
                f"Pass date_format={best!r} or date_format={form!r}."
            )
    return readings[best]
