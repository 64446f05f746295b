"""Choose the columns of a file that are variables, and refuse their gaps."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .layout import UNNAMED
from .values import NUMBER, likely_codes, to_numbers


class ColumnError(ValueError):
    """A fault in one column. `columns` names all the variables, so that others can be chosen."""

    def __init__(self, message: str, columns: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def read_variables(
    cells: pd.DataFrame,
    timing: list[str],
    wanted: list[str] | None,
    decimal: str,
    codes: set[str],
    notes: list[str],
) -> pd.DataFrame:
    """The columns of numbers, with NaN for missing values."""
    table, other_mark = {}, NUMBER["," if decimal == "." else "."]
    faults = []
    for name in [name for name in cells if name not in timing] if wanted is None else wanted:
        numbers, words = to_numbers(cells[name], decimal, codes)
        found = numbers[~np.isnan(numbers)]
        is_text = len(found) < max(len(words), 1) and not any(map(other_mark.fullmatch, words))
        if wanted is None and is_text:
            if len(words) or not re.fullmatch(r"column \d+", name):
                holds = f"text, such as {words.iloc[0]!r}" if len(words) else "no values"
                notes.append(f"Left out the column {name!r}: it holds {holds}.")
        elif len(words):
            table[name] = numbers
            faults.append(
                f"Line {words.index[0]}: {words.iloc[0]!r} in {name!r} is not a number with "
                f"decimal={decimal!r}. Correct it, pass missing={words.iloc[0]!r} if it marks "
                "a missing value (with fill='previous' to fill it), or choose other columns=."
            )
        elif wanted or cells.shape[1] - len(timing) == 1 or not _is_counter(name, found):
            table[name] = numbers
    if faults:
        raise ColumnError(faults[0], table)
    if all(np.isnan(numbers).all() for numbers in table.values()):
        raise ValueError("Found no column of numbers to forecast. Check time=, columns= and sep=.")
    return pd.DataFrame(np.array(list(table.values())).T, cells.index, list(table), copy=False)


def _is_counter(name: str, numbers: np.ndarray) -> bool:
    """Whether a column is the row numbers that pandas and spreadsheets add."""
    if name.startswith(UNNAMED):
        return bool(np.all(numbers % 1 == 0))
    named = name.lower() in ("index", "row", "#")
    return named and numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))


def refuse_codes(table: pd.DataFrame, real: float | Sequence[float]) -> None:
    for name, numbers in zip(table.columns, table.to_numpy().T, strict=True):
        for code in likely_codes(numbers):
            if code not in np.atleast_1d(real):
                raise ColumnError(
                    f"Line {table.index[np.argmax(numbers == code)]}: {code:.10g} in {name!r} is "
                    "far from the other values, and looks like a code for a missing one. If it "
                    f"is, pass missing={code:.10g} (with fill='previous' to fill it). If the "
                    f"value is real, pass real={code:.10g}. Both take lists.",
                    table.columns,
                )


def refuse_gaps(table: pd.DataFrame, cells: pd.DataFrame, timing: list[str]) -> None:
    if (gaps := np.argwhere(np.isnan(table.to_numpy()))).size:
        line, name = table.index[gaps[0, 0]], table.columns[gaps[0, 1]]
        when = f" ({' '.join(cells.loc[line, timing].dropna())})" if timing else ""
        raise ColumnError(
            f"Line {line}{when}: {name!r} has no value ({len(gaps)} missing in all). "
            "Pass fill='previous' to repeat the value before, or choose other columns=.",
            table.columns,
        )


def note_ramp(table: pd.DataFrame, notes: list[str]) -> None:
    """A steady rise may be time, or a real variable: only the user knows."""
    steps = np.diff(table.to_numpy()[:, 0])
    if table.shape[1] > 1 and len(steps) > 1 and np.ptp(steps) < 0.1 * abs(steps[0]):
        name = table.columns[0]
        notes.append(
            f"{name!r} changes in even steps and is kept as a variable. If it is the time, pass "
            f"time={name!r}; if not, time=False silences this."
        )
