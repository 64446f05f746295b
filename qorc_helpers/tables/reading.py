"""Read a user's own CSV file: text -> cells -> numbers indexed by time."""

import csv
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import BinaryIO, Literal

import numpy as np
import pandas as pd

from .calendars import MAX_ROWS, evenly_spaced
from .dates import CLOCK, DATE, parse_dates

MAX_BYTES = 300_000_000
MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None"}
NUMBER = {  # by decimal mark; the other mark may group thousands
    ".": re.compile(r"[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d*)?)([eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(\d+,?\d*|,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)([eE][+-]?\d+)?"),
}
VALUE = re.compile("|".join([NUMBER["."].pattern, NUMBER[","].pattern, DATE, CLOCK]))
COMMENT = re.compile(r"\s*#(?!#*[,;]|N/A|[A-Z/0]+[!?])")  # not a spreadsheet's #N/A or #REF!
TIME_NAME = re.compile(
    r"(t|(?i:time|date|date[ _]?time|timestamp|year|month|day|seconds|(time[ _]?)?step))"
    r"([ _/]+(s|ms|us|ns|sec|min|h)| ?[(\[].*)?"
)
UNNAMED = "Unnamed: 0"  # pandas saves its index in a first column that has no name


def read_series(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    time: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    missing: float | str | Sequence[float | str] = (),
    fill: Literal["previous"] | None = None,
    date_format: str | None = None,
    decimal: Literal[".", ","] | None = None,
    sep: str | None = None,
    header: int | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read an evenly sampled time series from a CSV file of up to 300 MB and 2 million lines.

    Parameters
    ----------
    source : path or binary file object
        A local file, or for instance an ``io.BytesIO``. Never a URL.
    time : str or False, optional
        The time column, or False to number the rows. By default, the first column
        of dates, or else a column with a name such as "t", "time" or "year".
    columns : str or list of str, optional
        The variables to keep. By default, every column of numbers.
    missing : number, str or list of them, optional
        Codes that stand for a missing value, such as -999.
    fill : "previous", optional
        Fill gaps with the last known value. Interpolation is not offered: it would
        leak the next value into the inputs of a forecast of that value.
    date_format, decimal, sep : str, optional
        Such as "%d/%m/%Y", "," and ";". Needed only where the file leaves a doubt.
    header : int or False, optional
        The line that holds the column names, counted from 1, or False for none.
    encoding : str, default "utf-8-sig"
        The text encoding, such as "cp1252" or "utf-16".

    Returns
    -------
    DataFrame
        float64 values, oldest first, with time as the index.

    Raises
    ------
    ValueError
        If the file is ambiguous or has gaps. The message says how to settle it.

    Examples
    --------
    >>> read_series(io.BytesIO(b"year;rain\\n2023;1,5\\n2024;2,5")).to_dict()
    {'rain': {2023: 1.5, 2024: 2.5}}
    """
    if fill not in (None, "previous"):
        raise ValueError("fill must be 'previous', which uses no later value, or None.")
    if decimal not in (None, ".", ",") or (sep is not None and len(sep) != 1):
        raise ValueError("decimal must be '.' or ',', and sep one character (' ' for any spaces).")
    codes = {str(code) for code in np.atleast_1d(np.array(missing, dtype=object))}
    wanted = None if columns is None else [columns] if isinstance(columns, str) else list(columns)
    cells, sep = _read_cells(_read_lines(source, encoding), sep, decimal, header, MISSING | codes)
    for name in [*(wanted or []), *([] if time is None or time is False else [time])]:
        if name not in cells:
            raise ValueError(f"There is no column {name!r}. The file has {list(cells)}.")
    if time is None:
        time = _find_time(cells.drop(columns=wanted or []))
    if time and time in (wanted or []):
        raise ValueError(f"{time!r} cannot be both time= and one of columns=.")
    decimal = decimal or _find_decimal(cells, sep)
    stamps = _pop_time(cells, time) if time else None
    table = _variables(cells, wanted, decimal, codes)
    if stamps is not None:  # blank rows can go, since the times show what is skipped
        table = table[table.notna().any(axis=1) | (stamps != "")]
    table = table.loc[table.first_valid_index() : table.last_valid_index()]
    if fill is None:
        _refuse_gaps(table, stamps)
    if stamps is not None:
        times = _to_times(stamps.loc[table.index], decimal, date_format)
        series = evenly_spaced(table, times, add_rows=fill is not None).ffill()
    else:
        if time is None and wanted is None:
            _mention_ramp(table)
        series = table.reset_index(drop=True).ffill()
    if len(empty := series.columns[series.iloc[0].isna()]):
        raise ValueError(
            f"{empty[0]!r} starts with a gap, and fill= has no earlier value to repeat. "
            "Delete those rows, or leave the column out with columns=."
        )
    return series


def _warn(message: str, depth: int = 1) -> None:
    warnings.warn(message, UserWarning, stacklevel=3 + depth)  # points at the call of read_series


def _read_lines(source: str | os.PathLike[str] | BinaryIO, encoding: str) -> list[str]:
    if isinstance(source, str | os.PathLike):
        with open(os.path.expanduser(source), "rb") as file:
            return _read_lines(file, encoding)
    too_large = f"The file is over the limit of {MAX_BYTES // 10**6} MB or {MAX_ROWS:,} lines."
    if source.seekable():
        if source.seek(0, os.SEEK_END) > MAX_BYTES:
            raise ValueError(too_large)
        source.seek(0)  # so that running a notebook cell again reads the same upload
    data = source.read(MAX_BYTES + 1)
    if not isinstance(data, bytes):
        raise TypeError("source must be a path or a binary file: open it with 'rb'.")
    advice = "Save it as a UTF-8 CSV file, or pass encoding=, such as 'cp1252' or 'utf-16'."
    try:
        lines = list(islice(io.TextIOWrapper(io.BytesIO(data), encoding), MAX_ROWS + 1))
    except UnicodeError as error:
        raise ValueError(f"The file is not {encoding} text. {advice}") from error
    if len(data) > MAX_BYTES or len(lines) > MAX_ROWS:
        raise ValueError(too_large)
    if any("\0" in line for line in lines):
        raise ValueError(f"The file holds null characters. {advice}")
    return lines


def _split(line: str, sep: str) -> list[str]:
    """The cells of one line. pandas.read_csv would pad a short row, or shift a long one."""
    if sep == " ":
        line = line.replace("\t", " ").strip()
    if '"' in line or sep == " ":
        try:
            return [
                c.strip() for c in next(csv.reader([line], delimiter=sep, skipinitialspace=True))
            ]
        except csv.Error as error:
            raise ValueError(f"Cannot split {line[:40]!r} into cells: {error}.") from error
    return [cell.strip() for cell in line.split(sep)]


def _find_sep(lines: list[str], decimal: str | None) -> str:
    """The separator that most of the later lines use; titles come first and don't count."""
    lines = [re.sub(r'"[^"]*"', "0", line).strip(" \n") for line in lines[len(lines) // 2 :]]
    commas_are_decimal = decimal == "," or any(
        re.fullmatch(r"-?\d+,\d+ +-?\d[-\d, ]*", x) for x in lines
    )
    for sep in "\t;| " if commas_are_decimal else "\t;,| ":
        if 2 * sum(sep in line for line in lines) > len(lines):
            return sep
    return "|" if commas_are_decimal else ","  # a single column


def _find_titles(rows: dict[int, list[str]], blanks: set[str]) -> list[int]:
    """The lines of words (titles, names, units) that come before the first line of data."""
    values = {n: {i for i, c in enumerate(row) if VALUE.fullmatch(c)} for n, row in rows.items()}
    counts = Counter(i for n in list(rows)[len(rows) // 2 :] for i in values[n])
    if not counts:
        raise ValueError("Found no rows of numbers. If the file has some, pass sep= or header=.")
    usual = {i for i, count in counts.items() if 2 * count > max(counts.values())}
    titles = []
    for n, row in rows.items():
        words = {i for i, cell in enumerate(row) if cell not in blanks} - values[n]
        saved_by_pandas = n == 1 and row == ["", *map(str, range(len(row) - 1))]
        if min(usual) in words or (words & usual and not values[n]) or saved_by_pandas:
            titles.append(n)
        elif len(values[n] & usual) >= min(2, len(usual)):
            break
    return titles


def _find_header(rows: dict[int, list[str]], titles: list[int]) -> int:
    """The line of column names, or 0 if there is none."""
    if not titles:
        (n, first), *rest = rows.items()
        if first == list(map(str, range(len(first)))) and rest and "." in "".join(rest[0][1]):
            raise ValueError(f"Line {n} could be names or data. Pass header={n} or header=False.")
        return 0
    n = titles[-1]
    two_rows = n - 1 in titles and len(rows[n - 1]) == len(rows[n]) and all(rows[n - 1])
    if any(VALUE.fullmatch(cell) and (two_rows or not cell.isdigit()) for cell in rows[n]):
        raise ValueError(
            f"Line {n} mixes words and numbers: {rows[n]}. If it holds the column names, pass "
            f"header={n}; if not, correct it or name its missing-value code with missing=."
        )
    if two_rows:
        units = any(re.fullmatch(r"|[-%sK]|°.|[(\[].*", cell) for cell in rows[n])
        n, other = (n - 1, n) if units else (n, n - 1)
        _warn(f"Took the column names from line {n}. For line {other}, pass header={other}.", 2)
    return n


def _read_cells(
    lines: list[str], sep: str | None, decimal: str | None, header: int | None, blanks: set[str]
) -> tuple[pd.DataFrame, str]:
    """The table's text, indexed by line number, and its separator."""
    if header and not (0 < header <= len(lines) and lines[header - 1].strip()):
        raise ValueError(f"header={header} is not a line of names; lines count from 1.")
    numbered = islice(enumerate(lines, 1), header or 0, None)
    filled = ((n, x) for n, x in numbered if x.strip(',;|" \t\n') and not COMMENT.match(x))
    sample = dict(islice(filled, 1000))
    pairs = sample and all(re.fullmatch(r"-?\d+,\d+\s*", x) for x in sample.values())
    if pairs and not (sep or decimal or header):
        raise ValueError("Is each line two numbers or one? Pass sep=',' or decimal=','.")
    sep = sep or _find_sep(list(sample.values()), decimal)
    rows = {n: _split(line, sep) for n, line in sample.items()}
    titles = _find_titles(rows, blanks)
    if header is None:
        header = _find_header(rows, titles)
    else:  # only lines without any value, such as units, may be skipped
        titles = list(takewhile(lambda n: not any(map(VALUE.fullmatch, rows[n])), rows))
    first = next((n for n in rows if n > max(titles, default=0)), None)
    if first is None:
        raise ValueError("Found no rows of numbers below the column names.")
    names = _split(lines[header - 1].removeprefix("# "), sep) if header else [""] * len(rows[first])
    if header == 0 and first > 1 and COMMENT.match(lines[first - 2]):  # as numpy.savetxt writes
        commented = _split(lines[first - 2].lstrip("# "), sep)
        names = commented if len(commented) == len(names) else names
    names[0] = names[0] or (UNNAMED if header else "")
    return _tabulate(lines, first, sep, names), sep


def _tabulate(lines: list[str], first: int, sep: str, names: list[str]) -> pd.DataFrame:
    while len(names) > 1 and not names[-1] and len(names) > len(_split(lines[first - 1], sep)):
        names = names[:-1]
    width, numbers, cells = len(names), [], []
    for n, line in islice(enumerate(lines, 1), first - 1, None):
        if COMMENT.match(line) or (width > 1 and not line.strip(" \n")):
            continue  # in a single column, though, a blank line is a missing value
        row = _split(line, sep)
        if line.count('"') % 2:
            raise ValueError(f"Line {n} has an unclosed quote. Keep each row on one line.")
        if any(row[width:]) or (len(row) < width and any(row)):
            raise ValueError(
                f"Line {n} has {len(row)} fields, but there are {width} column names: {names}. "
                "Correct the file, or pass sep=, decimal= or header= if one was misjudged."
            )
        numbers.append(n)
        cells += row[:width] if len(row) >= width else [""] * width
    names = [name or f"column {i}" for i, name in enumerate(names, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two columns are named {repeated[0]!r}. Rename one, or check header=.")
    return pd.DataFrame(np.array(cells, object).reshape(-1, width), numbers, names, dtype=object)


def _mostly(pattern: str, cells: pd.Series) -> bool:
    return bool(cells[cells != ""].iloc[:100].str.fullmatch(pattern).mean() > 0.5)


def _is_counter(cells: pd.Series) -> bool:
    """Whether a column is the row numbers that pandas and spreadsheets add."""
    if cells.name == UNNAMED:
        return bool(cells.str.fullmatch(r"\d*").all())
    counts = cells[cells != ""].tolist() if cells.name.lower() in ("index", "row", "#") else []
    return bool(counts) and any(counts == [str(i + k) for k in range(len(counts))] for i in (0, 1))


def _find_time(cells: pd.DataFrame) -> str | None:
    head = cells.iloc[:1000]
    dates = [
        name
        for name in head
        if _mostly(DATE, head[name]) and not _mostly(NUMBER[","].pattern, head[name])
    ]
    clocks = [name for name in head if _mostly(CLOCK, head[name])]
    named = sorted(filter(TIME_NAME.fullmatch, head), key=lambda name: "step" in name.lower())
    saved = [name for name in head if name == UNNAMED and _mostly(VALUE.pattern, head[name])]
    return next(iter(dates + named + clocks + saved), None)


def _pop_time(cells: pd.DataFrame, name: str) -> pd.Series:
    """Remove the time column from `cells`, joined to the clock column beside it, if any."""
    beside = cells.columns[cells.columns.get_loc(name) + 1 :][:1]
    stamps = cells.pop(name)
    if len(beside) and _mostly(CLOCK, cells[beside[0]]) and stamps[stamps != ""].duplicated().any():
        return (stamps + " " + cells.pop(beside[0])).str.strip().rename(name)
    return stamps


def _find_decimal(cells: pd.DataFrame, sep: str) -> Literal[".", ","]:
    """The decimal mark, told from the first number that can be read in only one way."""
    doubtful = None
    for line, *row in cells.itertuples(name=None):
        for cell in (cell for cell in row if "." in cell or "," in cell):
            point, comma = NUMBER["."].fullmatch(cell), NUMBER[","].fullmatch(cell)
            if bool(point) != bool(comma):
                return "." if point else ","
            if point and ("," in cell or sep in ";\t"):
                doubtful = doubtful or f"Line {line}: {cell!r}"
    if doubtful:
        raise ValueError(
            f"{doubtful} could have three decimals or a thousands separator. "
            "Pass decimal='.' or decimal=',' to name the decimal mark."
        )
    return "."


def _to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Exact float64 values, with NaN for whatever is not a finite number."""
    matches, thousands = NUMBER[decimal].fullmatch, "," if decimal == "." else "."
    texts = (
        c.replace(thousands, "").replace(",", ".") if matches(c) else "nan" for c in cells.tolist()
    )
    numbers = pd.Series(np.fromiter(map(float, texts), float), cells.index, name=cells.name)
    return numbers.where(np.isfinite(numbers))


def _variables(
    cells: pd.DataFrame, wanted: list[str] | None, decimal: str, codes: set[str]
) -> pd.DataFrame:
    """The columns of numbers, with NaN for missing values."""
    coded = pd.to_numeric(pd.Series([code.replace(",", ".") for code in codes]), errors="coerce")
    table = {}
    for name in list(cells) if wanted is None else wanted:
        text, numbers = cells[name], _to_numbers(cells[name], decimal)
        words = text[numbers.isna()]
        words = words[~words.isin(MISSING | codes)]
        numbers = numbers.mask(numbers.isin(coded))
        if wanted is None and cells.shape[1] > 1 and _is_counter(text):
            continue
        other_mark = _mostly(NUMBER["," if decimal == "." else "."].pattern, words)
        if wanted is None and numbers.count() < max(len(words), 1) and not other_mark:
            if len(words) or not re.fullmatch(r"column \d+", name):
                holds = f"text, such as {words.iloc[0]!r}" if len(words) else "no values"
                _warn(f"Left out the column {name!r}: it holds {holds}.")
        elif len(words):
            raise ValueError(
                f"Line {words.index[0]}: {words.iloc[0]!r} in {name!r} is not a number with "
                f"decimal={decimal!r}. Correct it, pass missing={words.iloc[0]!r} if it marks "
                "a missing value (with fill='previous' to fill it), or choose other columns=."
            )
        else:
            table[name] = numbers
    if not any(numbers.count() for numbers in table.values()):
        raise ValueError("Found no column of numbers to forecast. Check time=, columns= and sep=.")
    return pd.DataFrame(table)


def _refuse_gaps(table: pd.DataFrame, stamps: pd.Series | None) -> None:
    if (gaps := np.argwhere(table.isna().to_numpy())).size:
        line, name = table.index[gaps[0, 0]], table.columns[gaps[0, 1]]
        when = "" if stamps is None else f" ({stamps[line]})"
        raise ValueError(
            f"Line {line}{when}: {name!r} has no value ({len(gaps)} missing in all). "
            "Pass fill='previous' to repeat the value before, or choose other columns=."
        )


def _to_times(stamps: pd.Series, decimal: str, date_format: str | None) -> pd.Series:
    """Numbers or dates, whichever the time column holds."""
    compact_date = r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?"  # 202403 or 20240305
    if date_format or stamps.str.fullmatch(compact_date).all():
        return parse_dates(stamps, date_format)
    if not _mostly(NUMBER[decimal].pattern, stamps):
        return parse_dates(stamps, None)
    numbers = _to_numbers(stamps, decimal)
    if numbers.hasnans:
        line = numbers.isna().idxmax()
        raise ValueError(
            f"Line {line}: {stamps[line]!r} in the time column {stamps.name!r} is not a number. "
            "Correct or delete the line."
        )
    if stamps.name.lower() == "date":
        _warn(f"{stamps.name!r} holds numbers, not dates; they are kept as numbers.")
    whole = stamps.str.fullmatch(r"-?(\d{1,18}|[1-8]\d{18})").all()
    return stamps.astype("int64") if whole else numbers


def _mention_ramp(table: pd.DataFrame) -> None:
    """A steady rise may be time, or a real variable: only the user knows."""
    steps = np.diff(table.iloc[:, 0])
    if table.shape[1] > 1 and len(steps) > 1 and np.ptp(steps) < 0.1 * abs(steps[0]):
        name = table.columns[0]
        _warn(
            f"{name!r} changes in even steps and is kept as a variable. If it is the time, pass "
            f"time={name!r}; if not, time=False silences this."
        )
