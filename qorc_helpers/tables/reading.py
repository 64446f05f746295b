"""Read a user's own CSV file: text -> columns -> numbers indexed by time."""

import io
import os
import re
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
import pandas as pd

from .calendars import MAX_ROWS, evenly_spaced
from .layout import SAMPLE, find_table, split
from .tagged import read_tagged
from .time_columns import find_time, to_times
from .values import MISSING, find_decimal, stripped
from .variables import ColumnError, note_ramp, read_variables, refuse_codes, refuse_gaps

MAX_BYTES = 300_000_000
WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls files begin
# From version 3.1 on, pandas reads all 17 digits without being asked.
EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith("3.0.") else {}


class NoSuchFileError(FileNotFoundError, ValueError):
    """A wrong path: bad input like any other, and what `open` would raise."""


def read_series(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    time: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    missing: float | str | Sequence[float | str] = (),
    real: float | Sequence[float] = (),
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
    real : number or list of numbers, optional
        Values that look like such codes, but are measurements.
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
        If the file is missing, ambiguous or has gaps. The message says how to settle it.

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
    text = _read_text(source, encoding)
    saved = None if codes or fill or time is not None else read_tagged(text)
    if saved is not None:
        _check_names(wanted or [], list(saved))
        return saved if wanted is None else saved[wanted]

    notes: list[str] = []
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    sep, names, rows = find_table(lines, sep, decimal, header, MISSING | codes, notes)
    del text, lines  # to spare memory
    _check_names([*(wanted or []), *([] if time is None or time is False else [time])], names)
    if time and time in (wanted or []):
        raise ValueError(f"{time!r} cannot be both time= and one of columns=.")
    sample = [split(line, sep) for line in islice(rows.values(), SAMPLE)]
    head = {
        name: [row[i] for row in sample if i < len(row) and row[i] not in MISSING]
        for i, name in enumerate(names)
        if name not in (wanted or [])
    }
    timing = [] if time is False else find_time(head, time)
    marks = re.compile(r'[."]' if sep == "," else "[.,]")
    marked = ((n, split(line, sep)) for n, line in rows.items() if marks.search(line))
    mark = decimal or find_decimal(marked, sep)
    cells = _parse(rows, sep, names, mark, timing)
    table = read_variables(cells, timing, wanted, mark, codes, notes)
    refuse_codes(table, real)

    has_values = ~np.isnan(table.to_numpy()).all(axis=1)
    keep = np.logical_or.accumulate(has_values) & np.logical_or.accumulate(has_values[::-1])[::-1]
    if timing and not has_values.all():  # blank rows can go: the times show what is skipped
        keep &= has_values | stripped(cells[timing[0]]).ne("").to_numpy()
    if not keep.all():
        table, cells = table[keep], cells[keep]
    if fill is None:
        refuse_gaps(table, cells, timing)
    if timing:
        times = to_times([cells[name] for name in timing], mark, date_format, notes)
        series = evenly_spaced(table, times, add_rows=fill is not None)
    else:
        series = table.reset_index(drop=True)
        if time is None and wanted is None:
            note_ramp(series, notes)
    if fill and len(empty := series.columns[series.iloc[0].isna()]):
        raise ColumnError(
            f"{empty[0]!r} starts with a gap, and fill= has no earlier value to repeat. "
            "Delete those rows, or leave the column out with columns=.",
            series.columns,
        )
    for note in notes:
        warnings.warn(note, UserWarning, stacklevel=2)
    return series.ffill() if fill else series


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(source))
    if path.is_dir():
        raise NoSuchFileError(f"{str(source)!r} is a folder. Give the path of a CSV file in it.")
    if path.exists():
        return path
    message = f"There is no file {str(source)!r}."
    if close := get_close_matches(path.name, [file.name for file in path.parent.glob("*")], n=1):
        message += f" Did you mean {str(path.with_name(close[0]))!r}?"
    if not path.is_absolute():
        message += f" The path starts from the folder {Path.cwd()}."
    raise NoSuchFileError(f"{message} Check the path, or move the file there. URLs are not read.")


def _read_text(source: str | os.PathLike[str] | BinaryIO, encoding: str) -> str:
    if isinstance(source, str | os.PathLike):
        with open(_existing(source), "rb") as file:
            return _read_text(file, encoding)
    if source.seekable():
        source.seek(0)  # so that running a notebook cell again reads the same upload
    data = source.read(MAX_BYTES + 1)
    if not isinstance(data, bytes):
        raise TypeError("source must be a path or a binary file: open it with 'rb'.")
    if len(data) > MAX_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MAX_ROWS:
        raise ValueError(
            f"The file is over the limit of {MAX_BYTES // 10**6} MB or {MAX_ROWS:,} lines."
        )
    if data.startswith(WORKBOOK):
        raise ValueError(
            "The file is an Excel workbook or a zip archive, not a CSV file. Open it, and save "
            "the sheet with File > Save As > CSV UTF-8."
        )
    advice = "Save it as a UTF-8 CSV file, or pass encoding=, such as 'cp1252' or 'utf-16'."
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise ValueError(f"The file is not {encoding} text. {advice}") from error
    if "\0" in text:
        raise ValueError(f"The file holds null characters. {advice}")
    return text


def _check_names(asked: list[str], names: list[str]) -> None:
    for name in asked:
        if name not in names:
            raise ValueError(f"There is no column {name!r}. The file has {names}.")


def _parse(
    rows: dict[int, str], sep: str, names: list[str], decimal: str, timing: list[str]
) -> pd.DataFrame:
    """The columns, indexed by line number: numbers where pandas can read them, or else text."""
    cells = pd.read_csv(
        io.BytesIO("\n".join([*rows.values(), ""]).encode()),
        sep=sep,
        decimal=decimal,
        names=names,
        usecols=range(len(names)),
        dtype=dict.fromkeys(timing, object),
        na_values=MISSING,
        keep_default_na=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        **EXACT,
    )
    cells.index = np.fromiter(rows, int)
    return cells
