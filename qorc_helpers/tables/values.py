"""Numbers as people write them, and the codes that they write for a missing one."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None"}
SYMBOLS = "€£¥₹₩₽%"
SIGN = rf"(?:US|[ACR])?\$|[{SYMBOLS}]"
SPACERS = " \u00a0\u202f'’"  # these may group thousands too
NINES = [999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 9999999]
CODES = [*NINES, *(-code for code in NINES), -99, -99.9, -99.99, -200, -888, -8888, -32768, 1e20]


def _number(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}{SPACERS}]\d{{3}})+(?:[{point}]\d*)?"
    digits = rf"(?:{grouped}|\d+(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?"
    before, after = f"(?:{SIGN})[{SPACERS}]?", f"[{SPACERS}]?(?:{SIGN})"
    loss = rf"\({before}{digits}\)"  # as accountants write it: ($5)
    return re.compile(f"[-+−]?{digits}(?:{after})?|(?:[-+−]?{before}|{before}-){digits}|{loss}")


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # by decimal mark


def find_decimal(rows: Iterable[tuple[int, list[str]]], sep: str) -> str:
    """The decimal mark, told from the first number that can be read in only one way."""
    doubtful = None
    for line, row in rows:
        for cell in (cell for cell in row if "." in cell or "," in cell):
            point, comma = NUMBER["."].fullmatch(cell), NUMBER[","].fullmatch(cell)
            if bool(point) != bool(comma):
                return "." if point else ","
            if point and "$" in cell and "," in cell:
                return "."
            if point and ("," in cell or sep in ";\t"):
                doubtful = doubtful or f"Line {line}: {cell!r}"
    if doubtful:
        raise ValueError(
            f"{doubtful} could have three decimals or a thousands separator. "
            "Pass decimal='.' or decimal=',' to name the decimal mark."
        )
    return "."


def parse_numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    """The number in each cell of text, without its currency or percent sign, or else NaN."""
    is_number = NUMBER[decimal].fullmatch
    text = "\n".join(cell if is_number(cell) else "nan" for cell in cells.tolist())
    group = "," if decimal == "." else "."
    plain = str.maketrans(f"{decimal}−(", ".--", f"{group}{SPACERS}{SYMBOLS}$USACR)")
    return np.array(text.translate(plain).split("\n"), float)


def stripped(column: pd.Series) -> pd.Series:
    """A column as text without surrounding spaces, and with "" for gaps."""
    cells = [str(cell).strip() for cell in column.to_numpy(object, na_value="")]
    return pd.Series(cells, column.index, object, column.name)


def to_numbers(column: pd.Series, decimal: str, missing: set[str]) -> tuple[np.ndarray, pd.Series]:
    """A column as floats, with NaN for gaps and for words; and those words, by line number."""
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, copy=True)
        gaps = np.isnan(numbers)
    else:  # pandas met something else than plain numbers
        column = stripped(column)
        numbers = parse_numbers(column, decimal)
        gaps = column.isin(MISSING | missing).to_numpy()
        _refuse_mixed_signs(column[np.abs(numbers) > 0])
    for code in missing:
        gaps = gaps | (numbers == pd.to_numeric(code.replace(",", "."), errors="coerce"))
    words = ~gaps & ~np.isfinite(numbers)
    numbers[gaps | words] = np.nan
    return numbers, column[words].astype(str) if words.any() else column.iloc[:0]


def _refuse_mixed_signs(cells: pd.Series) -> None:
    text = "".join(cells.tolist())
    if not any(symbol in text for symbol in SYMBOLS + "$"):
        return
    signs = cells.str.extract(f"({SIGN})", expand=False)
    signs = signs.fillna("") if signs.eq("%").any() else signs.dropna()  # is 0.5 a half, or 0.5%?
    if signs.nunique() > 1:
        line = signs.ne(signs.iloc[0]).idxmax()
        raise ValueError(
            f"Line {line}: {cells[line]!r} in {cells.name!r} has another unit than "
            f"{cells[signs.index[0]]!r}. Write the whole column in one unit."
        )


def likely_codes(numbers: np.ndarray) -> list[float]:
    """Values that look like codes for "missing", and lie far from the rest of their column."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    known = np.isin(values, CODES)
    negative = values[values < 0]
    if_repeated = [99, 99.9, 99.99]
    if len(negative) == 1 and negative[0].is_integer():
        if_repeated.append(negative[0])
    suspect = known | (np.isin(values, if_repeated) & (counts > 1))
    rest = values[~suspect].tolist()
    if len(rest) < 3:  # a switch between a few levels
        return []
    low, high = rest[0], rest[-1]
    spread, spacing = high - low, rest[1] - rest[0]
    codes = []
    for value in values[suspect].tolist():
        wrong_sign = value in CODES and value < 0 <= low  # then less distance will do
        margin = min(spread, max(spread / 20, 3 * spacing)) if wrong_sign else spread
        if not low - margin <= value <= high + margin:
            codes.append(value)
    return codes
