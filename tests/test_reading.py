import calendar
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qorc_helpers.tables import reading
from qorc_helpers.tables.reading import read_series

DAYS = pd.date_range("2023-05-29", periods=6, name="day")
TABLE = pd.DataFrame(
    {"level": [1.5, -2.25, 3.0, 0.5, 7.75, 2.0], "flow": [10.0, 12.5, 11.0, 9.5, 8.0, 13.0]}, DAYS
)
CSV = TABLE.to_csv(lineterminator="\n")
HEAD, *ROWS = CSV.splitlines()


def read(text, **options):
    return read_series(io.BytesIO(text.encode()), **options)


def lines(*rows):
    return "\n".join(rows) + "\n"


FORMS = {
    "clean": CSV,
    "byte-order mark": "\ufeff" + CSV,
    "windows": CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "decimal commas": TABLE.to_csv(sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "tabs": TABLE.to_csv(sep="\t"),
    "bars": TABLE.to_csv(sep="|"),
    "aligned": CSV.replace(",", "   "),
    "padded": CSV.replace(",", " , "),
    "quoted": TABLE.to_csv(quoting=1),
    "trailing separator": CSV.replace("\n", ",\n"),
    "trailing separator in data": lines(HEAD, *(row + "," for row in ROWS)),
    "trailing separator in names": lines(HEAD + ",", *ROWS),
    "titles": "River gauge, north, raw\n\nMay 2023\nHeight,12.5\n" + CSV,
    "comments": lines("# gauge", HEAD, *ROWS[:2], "# serviced, twice", *ROWS[2:]),
    "commented names": "# " + CSV,
    "blank rows": lines(HEAD, "", *ROWS[:2], ",,", "  ", *ROWS[2:], ",,"),
    "empty ends": lines(HEAD, "2023-05-28,,", *ROWS, "2023-06-04,NA,"),
    "newest first": lines(HEAD, *ROWS[::-1]),
    "row numbers": TABLE.reset_index().to_csv(),
    "row numbers of a slice": TABLE.reset_index().set_axis(range(40, 46)).to_csv(),
    "decimal row numbers": TABLE.reset_index().set_axis(np.arange(6.0)).to_csv(),
    "named row numbers": TABLE.reset_index().set_axis(np.arange(6.0)).to_csv(index_label="index"),
    "dollars": TABLE.to_csv(float_format="$%.2f"),
    "euros": TABLE.to_csv(sep=";", float_format="%.2f €", decimal=","),
    "percent": TABLE.to_csv(float_format="%.2f%%"),
    "time last": TABLE.reset_index()[["level", "flow", "day"]].to_csv(index=False),
    **{
        form: TABLE.to_csv(date_format=form)
        for form in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y%m%d", "%d %b %Y"]
        + ["%B %d, %Y", "%m/%d/%y", "%d-%b-%y", "%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %H:%M"]
    },
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(form):
    pd.testing.assert_frame_equal(read(FORMS[form]), TABLE)


@pytest.mark.parametrize(
    ("text", "options", "index", "values"),
    [
        ("1.5 2\n0.5 3\n", {}, [0, 1], {"column 1": [1.5, 0.5], "column 2": [2, 3]}),
        ("1,5 2,5\n0,5 3\n", {}, [0, 1], {"column 1": [1.5, 0.5], "column 2": [2.5, 3]}),
        ("4\n7\n5\n\n", {}, [0, 1, 2], {"column 1": [4, 7, 5]}),
        ("# t x\n0.0 4\n0.5 7\n", {}, [0, 0.5], {"x": [4, 7]}),
        ("x1,T,<b>$x$\n1,2,3\n", {}, [0], {"x1": [1], "T": [2], "<b>$x$": [3]}),
        ("Time (s),450\n2,4\n4,7\n", {}, [2, 4], {"450": [4, 7]}),
        (",0,1\n0,4.5,1\n1,7.5,2\n", {}, [0, 1], {"0": [4.5, 7.5], "1": [1, 2]}),
        (",x\n0.5,4\n1.0,7\n1.5,2\n", {}, [0.5, 1, 1.5], {"x": [4, 7, 2]}),
        ("index,x\n9.5,4\n3,7\n", {}, [0, 1], {"index": [9.5, 3], "x": [4, 7]}),
        ("sum,x\n1,4\n2,7\n9,1\n", {}, [0, 1, 2], {"sum": [1, 2, 9], "x": [4, 7, 1]}),
        ("z,x\n2,4\n1,7\n", {"time": "z"}, [1, 2], {"x": [7, 4]}),
        ("t,x\n2,4\n1,7\n", {"time": False}, [0, 1], {"t": [2, 1], "x": [4, 7]}),
        ("t,x,y\n1,4,?\n2,7,3\n", {"columns": "x"}, [1, 2], {"x": [4, 7]}),
        ("t;x\n1;1.234\n2;987\n", {"decimal": ","}, [1, 2], {"x": [1234, 987]}),
        ("t;x\n1;1.234\n2;1.000,5\n", {}, [1, 2], {"x": [1234, 1000.5]}),
        ("x\n1,5\n2,25\n", {"decimal": ","}, [0, 1], {"x": [1.5, 2.25]}),
        ("0 4\n1 7\n", {}, [0, 1], {"column 1": [0, 1], "column 2": [4, 7]}),
        ("#,x\n1,4\n2,7\n", {}, [0, 1], {"x": [4, 7]}),
        ("0,1\n0.5,3\n", {"header": 1}, [0], {"0": [0.5], "1": [3]}),
        ("Run\n1 5\n", {"header": False}, [0], {"column 1": [1], "column 2": [5]}),
        ("t,x\nms,V\n1,5\n", {"header": 1}, [1], {"x": [5]}),
        ("x\n1\n-999.0\n?\n4\n", {"missing": [-999, "?"], "fill": "previous"}, [0, 1, 2, 3],
         {"x": [1, 1, 1, 4]}),
        ("t,x\n5,9\n3,\n2,7\n1,4\n", {"fill": "previous"}, [1, 2, 3, 4, 5], {"x": [4, 7, 7, 7, 9]}),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("error")
def test_small_files(text, options, index, values):
    series = read(text, **options)
    assert series.to_dict("list") == values
    assert list(series.index) == index
    assert (series.dtypes == "float64").all()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CSV.replace("11.0", ""), {}, r"Line 4 \(2023-05-31\): 'flow'.*fill="),
        (CSV.replace("11.0", "-999"), {"missing": -999}, "Line 4.*'flow'.*fill="),
        (CSV.replace("11.0", "inf"), {}, "Line 4: 'inf' in 'flow'.*missing=.*fill="),
        (CSV.replace("10.0", "ca. 10"), {}, "Line 2: 'ca. 10'"),
        (CSV.replace("10.0", ""), {"fill": "previous"}, "'flow' starts with a gap"),
        (lines(HEAD, *ROWS[:2], *ROWS[3:]), {}, "no row for 2023-05-31 .*fill="),
        (lines(HEAD, *(row + ",1" for row in ROWS)), {}, "Line 2 has 4 fields.* 3 column names"),
        (CSV.replace(",11.0", ""), {"fill": "previous"}, "Line 4 has 2 fields"),
        (CSV + "Total,12.5,64\n", {}, "Line 8.*'Total'"),
        (CSV + ROWS[-1], {}, "Line 8.*repeated"),
        ("x,y\noops,1.5\n2,3\n4,1\n", {}, "Line 2"),
        ("x,y\noops,1\n2,3\n4,1\n", {}, "Line 2"),
        ("x\n1\n\n3\n", {}, "Line 3.*fill="),
        ("x,y\n1,2\n,\n3,1\n", {}, "Line 3.*fill="),
        ("x,y\n1,2\n#REF!,5\n3,1\n", {}, "Line 3: '#REF!'"),
        ("d,x\n01/02/2024,1\n02/02/2024,2\n", {}, "ambiguous.*date_format='%d/%m/%Y'"),
        ("d,x\n24/02/05,1\n24/02/06,2\n", {}, "ambiguous.*date_format="),
        ("t;x\n1;1,234\n2;2,345\n", {}, "Line 2: '1,234'.*decimal="),
        ("t;x\n1;1.234\n2;987\n", {}, "Line 2: '1.234'.*decimal="),
        ("x;y\n1.5;2,5\n2.5;3,5\n", {}, "'2,5' in 'y'.*decimal="),
        ("1,5\n2,25\n", {}, "sep=.*decimal="),
        ("x\n1,5\n2,25\n", {}, "2 fields.*decimal="),
        ("Sales\n1,410.08\n2,300.5\n", {}, "2 fields, or one number"),
        ("x\n1.5,2\n2.5,3\n", {}, "2 fields.* 1 column"),
        ("x y z\n1.5 2\n2.5 3\n", {}, "2 fields.* 3 column"),
        ("0,1\n0.5,3\n", {}, "header=1 or header=False"),
        ("x,x\n1,2\n", {}, "Two columns"),
        ('x,y\n1,"a\n2,b\n', {}, "Line 2.*quote"),
        ("", {}, "no rows"),
        (HEAD, {}, "no rows"),
        (CSV, {"columns": ["depth"]}, "no column 'depth'.*'level'"),
        (CSV, {"time": "depth"}, "no column 'depth'"),
        (CSV, {"fill": "linear"}, "'previous'"),
        (CSV, {"header": 99}, "header=99"),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "message", "columns"),
    [
        ("t,x,sky\n1,4,sun\n2,7,rain\n", "Left out the column 'sky'", ["x"]),
        ("t,x,y\n1,4,\n2,7,\n", "'y'.*no values", ["x"]),
        ("dose,x\n1,4\n2,7\n3,5\n", "time='dose'", ["dose", "x"]),
        ("t,x\n[s],[V]\n1,4\n2,7\n", "names from line 1", ["x"]),
        ("Gauge, raw\nt,x\n1,4\n2,7\n", "names from line 2", ["x"]),
        ("date,x\n45000,4\n45001,7\n", "numbers, not dates", ["x"]),
    ],
)
def test_judgements_are_told_to_the_caller(text, message, columns):
    with pytest.warns(UserWarning, match=message) as caught:
        assert list(read(text)) == columns
    assert caught[0].filename == __file__


def test_date_format_settles_the_order():
    text = "d,x\n01/02/2024,1\n01/03/2024,2\n01/04/2024,2\n"
    assert read(text, date_format="%d/%m/%Y").index.freq == "MS"
    assert read(text, date_format="%m/%d/%Y").index.freq == "D"


def test_date_and_clock_columns_are_joined():
    series = read("Date,Time,x\n2024-01-01,22:00,1\n2024-01-01,23:00,2\n2024-01-02,00:00,3\n")
    assert list(series.index) == list(pd.date_range("2024-01-01 22:00", periods=3, freq="h"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_asked_for(encoding):
    upload = io.BytesIO("t,°C\n1,2\n".encode(encoding))
    with pytest.raises(ValueError, match="encoding="):
        read_series(upload)
    assert list(read_series(upload, encoding=encoding)) == ["°C"]


def test_a_string_is_a_path_and_never_a_url(tmp_path):
    path = tmp_path / "my data.csv"
    path.write_text(CSV)
    pd.testing.assert_frame_equal(read_series(str(path)), TABLE)
    with pytest.raises(OSError):
        read_series(path.as_uri())


def test_a_wrong_path_is_told_where_it_starts_and_what_is_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_text(CSV)
    with pytest.raises(ValueError, match="no file 'sale.csv'. Did you mean 'sales.csv'") as caught:
        read_series("sale.csv")
    assert str(tmp_path) in str(caught.value) and isinstance(caught.value, FileNotFoundError)
    with pytest.raises(ValueError, match="no file"):
        read_series("nowhere/sales.csv")
    with pytest.raises(ValueError, match="is a folder"):
        read_series(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
def test_size_limits(monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 5)
    with pytest.raises(ValueError, match="over the limit"):
        read(CSV)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", ".")]),
)
def test_numbers_round_trip(values, marks):
    table = pd.DataFrame({"x": [0.5, *values]}).rename_axis("t")
    series = read(table.to_csv(sep=marks[0], decimal=marks[1], float_format="%.17g"), real=values)
    np.testing.assert_array_equal(series, table)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(re.findall(r"\d\S+|.|\n", 't,,;;x"#.1 \n\n\n2024-01-02 1:30 0.5 7,5')))
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_text_gives_finite_numbers_or_a_value_error(pieces):
    try:
        series = read("".join(pieces))
    except ValueError:
        return
    assert series.size and np.isfinite(series.to_numpy()).all()


def test_amounts_lose_their_signs_and_keep_their_size():
    amounts = ['"$1,410.08"', "-$3.50", "$-2", '"($1,000.25)"', "$ 7", "0", "−4", "1 200.5"]
    assert list(read(lines("x", *amounts))["x"]) == [1410.08, -3.5, -2, -1000.25, 7, 0, -4, 1200.5]
    assert list(read('t,x\n1,"$1,410"\n2,$980\n')["x"]) == [1410, 980]


@pytest.mark.parametrize("cells", [("$5", "€6"), ("12%", "0.13")])
def test_two_units_in_a_column_are_refused(cells):
    with pytest.raises(ValueError, match="Line 3.*another unit"):
        read(lines("x", *cells))


def test_a_point_is_never_decimal_beside_decimal_commas():
    assert list(read("t;x\n1;1.234\n2;2,5\n")["x"]) == [1234, 2.5]


def test_a_workbook_is_named_as_one():
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(ValueError, match="Excel workbook.*CSV"):
        read_series(workbook)


@pytest.mark.parametrize(
    ("freq", "names", "form"),
    [
        ("D", "year,month,day", "%Y,%m,%d"),
        ("D", "Day,Month,Year", "%d,%b,%Y"),
        ("D", "YR,MO,DY", "%Y.0,%m.0,%d.0"),
        ("MS", "year,month", "%Y,%m"),
        ("MS", "month,year", "%B,%Y"),
        ("h", "year,month,day,hour", "%Y,%m,%d,%H"),
        ("30min", "year,month,day,hour,minute", "%Y,%m,%d,%H,%M"),
        ("h", "year,month,day,time", "%Y,%m,%d,%H:%M"),
        ("h", "date,hour", "%Y-%m-%d,%H"),
        ("h", "Datum,hour", "%Y%m%d,%H"),
        ("h", "time,date", "%H:%M,%Y-%m-%d"),
        ("D", "Datum", "%Y%m%d"),
        ("D", "Datum", "%d%m%Y"),
        ("MS", "period", "%Y%m"),
        ("h", "MESS_DATUM", "%Y%m%d%H"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_dates_in_several_columns_or_as_digits(freq, names, form):
    dates = pd.date_range("2019-11-01", periods=40, freq=freq)
    series = read(lines(names + ",x", *(f"{date:{form}},{i % 7}" for i, date in enumerate(dates))))
    assert list(series.index) == list(dates)
    assert series.to_dict("list") == {"x": [i % 7 for i in range(40)]}


@pytest.mark.parametrize("prefix", ["", "Q"])
def test_year_and_quarter(prefix):
    dates = pd.date_range("2019-07-01", periods=7, freq="QS")
    rows = [f"{date.year},{prefix}{date.quarter},1.5" for date in dates]
    assert list(read(lines("year,quarter,x", *rows)).index) == list(dates)


def test_the_month_of_a_yearly_peak_is_a_variable():
    assert list(read("year,month,x\n2020,3,1\n2021,7,2\n2022,4,5\n")) == ["month", "x"]


def test_an_impossible_date_names_its_line():
    with pytest.raises(ValueError, match="Line 4.*2023-2-29"):
        read("year,month,day,x\n2023,2,27,1\n2023,2,28,2\n2023,2,29,3\n")


@pytest.mark.parametrize(
    "names",
    [calendar.month_abbr[1:], calendar.month_name[1:], range(1, 13), ["Q1", "Q2", "Q3", "Q4"]],
)
def test_months_as_columns_are_not_variables(names):
    wide = pd.DataFrame(0.5, pd.Index([2020, 2021], name="Year"), list(map(str, names)))
    with pytest.raises(ValueError, match="column for each month.*columns="):
        read(wide.to_csv())
    assert read(wide.to_csv(), columns=list(wide)).shape == wide.shape


@pytest.mark.parametrize(
    ("title", "sep"),
    [("River gauge", " "), ("Gauge 7 at Mill Lane", " "), ("River Gauge", ","), ("Gauge;", ";")],
)
def test_a_title_is_not_the_names(title, sep):
    text = title + "\n" + TABLE.to_csv(sep=sep, header=False, index=False)
    with pytest.warns(UserWarning, match="title.*header=1"):
        series = read(text)
    assert list(series) == ["column 1", "column 2"]
    np.testing.assert_array_equal(series, TABLE)


@pytest.mark.parametrize("names", ["level flow", "Level Flow", "T rh"])
def test_names_between_spaces_are_not_a_title(names):
    assert list(read(names + "\n1.5 2\n0.5 3\n")) == names.split()


LEVELS = [41.5, 44.0, 39.25, 47.0, 52.5, 45.0, 43.5]


@pytest.mark.parametrize(
    ("code", "times", "others"),
    [(code, 1, LEVELS) for code in (-200, -999, 9999, -99.9, 999.9, -32768)]
    + [(-1, 2, LEVELS), (-500, 3, LEVELS), (99.9, 2, LEVELS)]
    + [(-200, 2, [3, 1400, 700, 20]), (-999, 1, [-12.5, 3, 20.5])],
)
def test_a_missing_value_code_must_be_named_or_called_real(code, times, others):
    values = [*others[:2], *[code] * times, *others[2:]]
    text = lines("x", *map(str, values))
    with pytest.raises(ValueError, match=f"Line 4: {code} in 'x'.*missing={code}.*real={code}"):
        read(text)
    assert list(read(text, real=code)["x"]) == values
    assert read(text, missing=code, fill="previous")["x"][2] == others[1]


@pytest.mark.parametrize(
    "values",
    [
        [0, 0, 12.5, 0, 0, 14.0, 0, 13.1],  # rainfall
        [310, 870, 999, 999, 999, 640, 120],  # a clipped sensor
        [-150, -200, -200, -90, -20],
        [10001950, 10001952, 10001949],  # hertz, not dates
        [*LEVELS, 1000],  # one spike
        [*LEVELS, 99],
        [*LEVELS, -40],
        [*LEVELS, 300, *LEVELS, 300],  # a yearly peak
        [0, 999, 0, 999, 1],  # a switch
        [-1, 0, 1, 2, -1, 3],
        [100, -200, 0, 300, -200, 200],  # round sums
    ],
)
def test_real_data_is_not_taken_for_a_code(values):
    assert list(read(lines("x", *map(str, values)))["x"]) == values
