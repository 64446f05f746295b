import csv
import io

import numpy as np
import pandas as pd
import pytest
from dateutil.tz import tzoffset

from qorc_helpers.tables.calendars import future_index
from qorc_helpers.tables.reading import read_series
from qorc_helpers.tables.saving import save_series

DAYS = pd.date_range("2024-02-26", periods=8)
INDEXES = [
    pd.RangeIndex(8),
    pd.RangeIndex(1, 9),
    pd.RangeIndex(20240101, 20240109),
    pd.RangeIndex(8, 0, -1),
    pd.Index([0, 1, 5, 5, -2, 9, 3, 7]),
    pd.Index(np.arange(8) + 1_700_000_000_000_000_001),
    pd.Index(np.arange(8) * 0.1 - 0.3),
    pd.Index(np.arange(8.0)),
    pd.Index(["a", "=b", "NA", "", "1", "'c", "d,e", "2024-01-01"]),
    DAYS,
    DAYS.as_unit("s"),
    DAYS.delete(3).append(DAYS[:1]),
    pd.date_range("2024-01-01", periods=8, freq="7ns"),
    pd.date_range("2022-10-30", periods=8, freq=pd.DateOffset(months=1, day=30)),
    *(DAYS.tz_localize(zone) for zone in ("UTC", "+05:30", "Asia/Tokyo", "America/Lima")),
    pd.date_range("2021-10-31", periods=8, freq="h", tz="Europe/Paris"),
    pd.date_range("2021-03-25", periods=8, tz="Europe/Paris"),
    pd.timedelta_range("22:30:00", periods=8, freq="15min"),
    pd.timedelta_range("-3s", periods=8, freq="750ms"),
    pd.timedelta_range(0, periods=8, freq="D"),
    *(pd.period_range("2020", periods=8, freq=f) for f in ("Y", "Q-NOV", "M", "W", "2D", "h")),
]
NAMES = ["x", "=1+1", "'=x", "'", "+a", "-a", "@a", " =a", "#x", "# x", "450", "1.5", "0", "t"]
NAMES += ["time", "year", "month", "index", "steps ahead", "Unnamed: 0", "2024-01-01", "NA"]
NAMES += ["a,b", "a;b", "a\tb", 'say "a"', "two\nlines", "a\rb", " x ", "°C", "a <int64>"]
SPECIAL = [np.nan, np.inf, -999.0, -200.0, 1e300, 5e-324, 0.0]


def random_table(rng, index):
    index = index[: rng.choice([1, 2, 8, 8])].rename(rng.choice([None, None, *NAMES]))
    names = rng.choice([*NAMES, ""], rng.integers(1, 4)).tolist()
    values = rng.normal(size=(len(index), len(names)))
    if rng.random() < 0.3:
        values[rng.integers(len(index)) :] = rng.choice(SPECIAL)
    return pd.DataFrame(values, index, names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(len(INDEXES)))
def test_whatever_is_saved_is_read_back_equal(tmp_path, seed):
    rng, index = np.random.default_rng(seed), INDEXES[seed]
    plain = pd.DataFrame({"x": rng.normal(size=8)}, index)
    for table in [plain, *(random_table(rng, index) for _ in range(12))]:
        back = read_series(save_series(table, tmp_path / "a.csv"))
        pd.testing.assert_frame_equal(back, table, check_exact=True, check_freq=False)
        if len(table) == 8:
            assert list(future_index(back.index, 3)) == list(future_index(table.index, 3))


def test_a_series_comes_back_as_a_column_and_names_as_text(tmp_path):
    for name in ("x", 7):
        back = read_series(save_series(pd.Series(range(8), DAYS, name=name), tmp_path / "a.csv"))
        pd.testing.assert_series_equal(back[str(name)], pd.Series(range(8), DAYS, float, str(name)))


def test_a_time_zone_without_a_name_becomes_utc(tmp_path):
    series = pd.Series(1.5, DAYS.tz_localize(tzoffset(None, 3600)))
    assert list(read_series(save_series(series, tmp_path / "a.csv")).index) == list(series.index)


def test_an_ordinary_table_is_plain_csv(tmp_path):
    for index in (DAYS.rename("date"), pd.RangeIndex(1, 9, name="steps ahead"), INDEXES[20]):
        table = pd.DataFrame({"x": np.sin(np.arange(8))}, index)
        text = save_series(table, tmp_path / "a.csv").read_text()
        assert text == table.to_csv(lineterminator="\n")


def test_no_cell_is_a_formula(tmp_path):
    table = pd.DataFrame(1.5, INDEXES[8].rename("=t"), ["=1+1", "+a", "-a", "@a", "\t=a"])
    with open(save_series(table, tmp_path / "a.csv"), newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_saving_twice_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    paths = [save_series(pd.Series([value]), "~/a.csv") for value in (1.5, 2.5)]
    assert paths == [tmp_path / "a.csv", tmp_path / "a-2.csv"]
    assert read_series("~/a.csv").iloc[0, 0] == 1.5


def test_the_rows_of_a_diverged_forecast_are_kept_and_options_apply(tmp_path):
    table = pd.DataFrame({"x": [1.5, np.nan, 2.5, np.nan], "y": 1.0}, DAYS[:4].rename("date"))
    path = save_series(table, tmp_path / "a.csv")
    pd.testing.assert_frame_equal(read_series(path, columns="x"), table[["x"]])
    pd.testing.assert_frame_equal(read_series(path, fill="previous"), table.ffill())


def test_a_tagged_file_with_rewritten_dates_is_not_guessed():
    with pytest.raises(ValueError, match="delete the <tag>"):
        read_series(io.BytesIO(b"day <datetime64[s]>,x\n01/02/2024,1\n02/02/2024,2\n"))


def test_text_is_refused_before_a_file_is_made(tmp_path):
    with pytest.raises(ValueError, match="to_csv"):
        save_series(pd.DataFrame({"sky": ["sun"]}), tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("names", [["x", "y"], ["=1+1", "'=x"], ["0", "1"], ["hour", "#x"]])
@pytest.mark.parametrize(
    "index",
    [INDEXES[0], INDEXES[6].rename("t"), INDEXES[1].rename("steps ahead"), DAYS.rename("date")]
    + [INDEXES[18], INDEXES[20].rename("time"), INDEXES[21], INDEXES[22]],
)
def test_untagged_files_open_whole(index, names):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 2)), index, names)
    back = read_series(io.BytesIO(table.to_csv().encode()))  # as earlier versions saved them
    assert list(back.index) == list(index)
    assert back.to_dict("list") == table.to_dict("list")
