"""Write a series to a CSV file."""

import io
import warnings
from itertools import count
from pathlib import Path

import pandas as pd

from .reading import read_series
from .tagged import FORMULA, write_tagged


def save_series(series: pd.DataFrame | pd.Series, path: str | Path) -> Path:
    """Write a CSV file and return its path. A name that is taken gets a number: a-2.csv.

    `read_series` gives the same table back, with its names as text and its values as float64.
    Where plain CSV cannot ensure that, the first name gets a tag, as in `month <period[M]>`.
    """
    table = pd.DataFrame(series)
    numeric = all(dtype.kind in "biuf" for dtype in table.dtypes)
    if not numeric or not table.shape[1] or table.index.nlevels > 1 or table.columns.nlevels > 1:
        raise ValueError(
            "save_series writes columns of numbers, with one index and one row of names. "
            "For another kind of table, use its to_csv method."
        )
    name = table.index.name
    table = table.astype(float).set_axis([str(column) for column in table.columns], axis=1)
    table = table.rename_axis(None if name is None else str(name))
    text = table.to_csv(lineterminator="\n")
    if not _plain_will_do(text, table):
        text = write_tagged(table)

    path = unused(Path(path).expanduser())
    with open(path, "x", encoding="utf-8", newline="") as file:
        file.write(text)
    return path


def unused(wanted: Path) -> Path:
    """`wanted` or, if that name is taken, the same with a number: a-2.csv."""
    path, numbers = wanted, count(2)
    while path.exists():
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    return path


def _plain_will_do(text: str, table: pd.DataFrame) -> bool:
    """Whether the text holds no formula, and is read back as the table."""
    if any(FORMULA.match(name) for name in [table.index.name or "", *table.columns]):
        return False
    try:
        with warnings.catch_warnings(action="error"):
            back = read_series(io.BytesIO(text.encode()))
    except (ValueError, Warning):
        return False
    same_index = back.index.dtype == table.index.dtype and back.index.name == table.index.name
    return same_index and back.equals(table)
