"""The files that pass between the instructor and the students."""

from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..tables.saving import unused

# level -> the columns that are seen, and forecast
LEVELS = {"clean": ["x", "y", "z"], "noisy": ["x", "y", "z"], "hidden": ["x", "y"]}
N_STARTS = 40
HORIZON = 750  # rows to forecast from each start
EXPONENT = 0.04  # per row: every system is sampled 25 times per Lyapunov time
DIGITS = "%.12g"
MAX_BYTES = 20_000_000

KEYS, VALUES = ["level", "start", "step"], ["x", "y", "z"]
ROWS = pd.MultiIndex.from_product([LEVELS, range(N_STARTS), range(HORIZON)], names=KEYS)


def load(level: str, folder: str | Path = ".") -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """A level's training series, and the histories whose futures are to be forecast."""
    if level not in LEVELS:
        raise ValueError(f"There is no level {level!r}. Choose from {', '.join(LEVELS)}.")
    train = pd.read_csv(Path(folder, f"{level}_train.csv"), index_col="row")
    histories = pd.read_csv(Path(folder, f"{level}_histories.csv"), index_col="row")
    return train, [history[LEVELS[level]] for _, history in histories.groupby("start")]


def save(forecasts: Mapping[str, Sequence[Any]], path: str | Path) -> Path:
    """Write a submission under a name that is not taken, and return its path.

    `forecasts` gives each level a list with one forecast for each history, in their order.
    """
    table = pd.DataFrame(np.nan, ROWS, VALUES)
    for level, columns in LEVELS.items():
        given = forecasts.get(level, [])
        given = [each.filter(columns) if hasattr(each, "columns") else each for each in given]
        if [np.shape(each) for each in given] != [(HORIZON, len(columns))] * N_STARTS:
            raise ValueError(
                f"The level {level!r} needs {N_STARTS} forecasts of {HORIZON} rows, each an array "
                f"or a table with the columns {', '.join(columns)}."
            )
        table.loc[level, columns] = np.concatenate(given, dtype=float)
    path = unused(Path(path).expanduser())
    table.to_csv(path, mode="x", float_format=DIGITS)
    return path


def read_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """The columns that a submission needs, as text indexed by line, and the file's separator."""
    if path.is_symlink() or not path.is_file():
        raise ValueError("This is not a plain file. Hand in one CSV file, and no folder or link.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"The file is over {MAX_BYTES // 10**6} MB. Hand in only the forecasts.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("This is a workbook or not UTF-8 text. Save it as CSV UTF-8.") from None
    if not text.strip():
        raise ValueError("The file is empty. Save it again.")
    if text.lstrip().startswith("{"):
        raise ValueError("This is a notebook. Hand in the CSV file that it writes.")
    header = text.partition("\n")[0]
    sep = max(",;\t", key=header.count)
    if header.count(sep) > 20 or text.count("\n") > 3 * len(ROWS):
        raise ValueError(f"There are too many lines or columns. Give {len(ROWS):,} rows of six.")
    try:
        lines = {"header": None, "skip_blank_lines": False}  # so that line numbers are true
        cells = pd.read_csv(StringIO(text), sep=sep, dtype=str, skipinitialspace=True, **lines)
    except ValueError as error:
        raise ValueError(f"The lines do not form a table. {str(error).strip()}") from None
    names = cells.iloc[0].fillna("").str.strip().str.lower().tolist()
    if any(names.count(name) != 1 for name in KEYS + VALUES):
        raise ValueError(f"The first line must name the columns {', '.join(KEYS + VALUES)}, once.")
    cells.columns, cells.index = names, cells.index + 1
    return cells.iloc[1:][KEYS + VALUES].dropna(how="all"), sep


def read(path: Path) -> dict[str, np.ndarray]:
    """A submission's forecasts: for each level, an array of shape (starts, steps, columns)."""
    cells, sep = read_cells(path)
    table = pd.DataFrame({"level": cells["level"].str.strip().str.lower()})
    for name in ["start", "step", *VALUES]:
        column = cells[name] if sep == "," else cells[name].str.replace(",", ".")
        table[name] = pd.to_numeric(column, errors="coerce")
        words = column[table[name].isna()].dropna()
        if len(words):
            raise ValueError(f"Line {words.index[0]} has text in column {name}. Give a number.")

    keys = pd.MultiIndex.from_frame(table[KEYS])
    places = ROWS.get_indexer(keys)
    if (places < 0).any():
        raise ValueError(
            f"Line {table.index[places.argmin()]} is not asked for. The levels are "
            f"{', '.join(LEVELS)}, starts are 0 to {N_STARTS - 1} and steps 0 to {HORIZON - 1}."
        )
    if keys.has_duplicates:
        line = table.index[keys.duplicated()][0]
        raise ValueError(f"Line {line} repeats a level, start and step. Give each once.")
    if len(table) < len(ROWS):
        raise ValueError(
            f"The file has {len(table):,} rows of {len(ROWS):,}. Give every level, start and "
            "step, with empty values where you have no forecast."
        )
    table = table.iloc[places.argsort()]
    return {
        level: table.loc[table["level"] == level, columns]
        .to_numpy(float)
        .reshape(N_STARTS, HORIZON, -1)
        for level, columns in LEVELS.items()
    }


def check(path: str | Path) -> None:
    """Read a submission as the marking does. A ValueError says why it could not be marked."""
    forecasts = read(Path(path).expanduser())
    print(f"{Path(path).name} has the right form.")
    for level, values in forecasts.items():
        if broken := np.sum(~np.isfinite(values).all(axis=(1, 2))):
            print(f"{level}: {broken} of {N_STARTS} forecasts break off, and count up to there.")
