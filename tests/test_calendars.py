import io

import numpy as np
import pandas as pd
import pytest

from qorc_helpers.tables.calendars import future_index
from qorc_helpers.tables.reading import read_series

FREQS = ["100ms", "15min", "h", "D", "2D", "B", "W", "MS", "ME", "BME", "QS", "QE", "YS", "YE"]
DATES = [pd.date_range("2021-01-15", periods=14, freq=freq) for freq in FREQS]
DATES += [pd.date_range("2021-01-15", periods=14, freq=pd.DateOffset(months=1))]
DATES += [pd.date_range("2021-03-22", periods=14, tz="Europe/Paris")]


def read_times(times, **options):
    text = "time,x\n" + "".join(f"{time},{i}.5\n" for i, time in enumerate(times))
    return read_series(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(5, 47, 3),
        pd.Index(np.arange(14) * 2 + 1_700_000_000_000_000_001),
        pd.Index(np.arange(14) * 0.25),
        pd.period_range("2020", periods=14, freq="M"),
        pd.period_range("2020", periods=28, freq="D")[::2],
        pd.timedelta_range(0, periods=14, freq="5s"),
        pd.TimedeltaIndex(list(pd.timedelta_range(0, periods=14, freq="5s"))),
        *DATES,
        *(pd.DatetimeIndex(list(dates)) for dates in DATES),
    ],
)
def test_future_index_continues(index):
    future = future_index(index[:10].rename("when"), 4)
    assert list(future) == list(index[10:])
    assert future.name == "when"


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(0, 6, 2), DATES[5][:3], pd.period_range("2020", periods=3, freq="Q")]
)
def test_one_row_that_knows_its_step(index):
    assert list(future_index(index[:1], 2)) == list(index[1:])


@pytest.mark.parametrize(
    "labels",
    [[], [1.5], [0, 1, 3], [0.0, 1.0, 2.5], [2, 2], [0, np.nan], [0, np.inf], ["a", "b"]]
    + [[DATES[3][0]], DATES[3].delete(4), DATES[3][[0, 0]], DATES[3][[0, 5, 1]]],
)
def test_unknown_spacing_counts_steps(labels):
    expected = pd.RangeIndex(1, 4, name="steps ahead")
    pd.testing.assert_index_equal(future_index(pd.Index(labels), 3), expected)


@pytest.mark.parametrize("dates", DATES[:-1])
def test_calendar_steps_are_even_and_their_gaps_are_found(dates):
    index = read_times(dates).index
    assert list(index) == list(dates) and index[-2] + index.freq == dates[-1]
    with pytest.raises(ValueError, match=f"no row for {dates[4].date()}.*fill="):
        read_times(dates.delete(4))
    filled = read_times(dates.delete(4), fill="previous")
    assert list(filled.index) == list(dates)
    assert list(filled["x"].iloc[3:6]) == [3.5, 3.5, 4.5]


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m", "%m/%Y", "%b %Y"])
def test_months(form):
    assert list(read_times(DATES[7].strftime(form)).index) == list(DATES[7])


def test_summer_time():
    hours = pd.date_range("2021-03-28", periods=6, freq="h", tz="Europe/Paris")
    assert list(read_times(hours).index) == list(hours)
    assert list(read_times(DATES[-1]).index) == list(DATES[-1].tz_localize(None))


def test_clock_times_are_durations():
    assert read_times(["9:30", "9:45", "10:00"]).index[-1] == pd.Timedelta(hours=10)


def test_rounded_times_are_even():
    index = read_times(np.round(np.arange(50) / 30, 3)).index
    assert future_index(index, 1)[0] == pytest.approx(50 / 30, abs=1e-3)


@pytest.mark.parametrize(
    "times",
    [[0, 2, 4, 7], [0, 1, 2, 2.5, 3.5], [0, 1, 2, 10**12], ["1:00", "2:00", "3:00", "4:20"]],
)
def test_uneven_times_are_refused_even_with_fill(times):
    with pytest.raises(ValueError, match="Line 5.*not evenly spaced.*time=False"):
        read_times(times, fill="previous")


@pytest.mark.parametrize("day", [15, 28, 29, 30])
@pytest.mark.parametrize(("start", "stop"), [(0, 4), (0, 5), (4, 8), (3, 5), (0, 17)])
def test_a_day_of_the_month_survives_february(day, start, stop):
    months = pd.period_range("2022-10", periods=32, freq="M")
    dates = [pd.Timestamp(m.year, m.month, min(day, m.days_in_month)) for m in months]
    known = dates[start:stop]
    for index in (pd.DatetimeIndex(known), read_times(known).index):
        assert list(future_index(index, 14)) == dates[stop : stop + 14]


def test_a_monthly_offset_that_ends_in_february():
    index = pd.date_range("2022-11-30", periods=4, freq=pd.DateOffset(months=1))
    assert future_index(index, 1)[0] == pd.Timestamp("2023-03-30")


@pytest.mark.parametrize("fill", [None, "previous"])
@pytest.mark.parametrize(
    ("rows", "place", "year"),
    [(20, 19, 2031), (20, 0, 2012), (20, 0, 2031), (20, 19, 2012), (20, 7, 2031), (900, 899, 2024)],
)
def test_a_mistyped_year_names_its_line(rows, place, year, fill):
    dates = list(pd.date_range("2021-03-01", periods=rows))
    dates[place] = dates[place].replace(year=year)
    with pytest.raises(ValueError, match=rf"[Ll]ine {place + 2}\b.*mistyped"):
        read_times(dates, fill=fill)


def test_a_long_outage_is_filled():
    dates = pd.date_range("2021-03-01", periods=100)
    assert len(read_times(dates.delete(slice(20, 80)), fill="previous")) == 100
