"""Find the table in a text file: its separator, its names and its rows."""

import csv
import re
from collections import Counter
from itertools import islice, takewhile

from .dates import CLOCK, DATE, DURATION, TIME_NAME
from .values import NUMBER

SAMPLE = 200  # the layout is judged from this many lines
VALUE = re.compile("|".join([NUMBER["."].pattern, NUMBER[","].pattern, DATE, CLOCK, DURATION]))
COMMENT = re.compile(r"\s*#(?!#*[,;]|N/A|[A-Z/0]+[!?])")  # not a spreadsheet's #N/A or #REF!
UNNAMED = "Unnamed: 0"  # pandas saves its index in a first column that has no name


def split(line: str, sep: str) -> list[str]:
    """The cells of one line."""
    if sep == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=sep, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"Cannot split {line[:40]!r} into cells: {error}.") from error
    return [cell.strip() for cell in cells]


def find_table(
    lines: list[str],
    sep: str | None,
    decimal: str | None,
    header: int | None,
    blanks: set[str],
    notes: list[str],
) -> tuple[str, list[str], dict[int, str]]:
    """The separator, the column names, and the lines of data by line number."""
    if header and not (0 < header <= len(lines) and lines[header - 1].strip()):
        raise ValueError(f"header={header} is not a line of names; lines count from 1.")
    numbered = islice(enumerate(lines, 1), header or 0, None)
    filled = ((n, x) for n, x in numbered if x.strip(',;|" \t') and not COMMENT.match(x))
    sample = dict(islice(filled, SAMPLE))
    guessed = not (sep or decimal)
    sep = sep or _find_sep(list(sample.values()), decimal)
    rows = {n: split(line, sep) for n, line in sample.items()}
    if header is None:
        titles = _find_titles(rows, blanks)
    else:  # only lines without any value, such as units, may be skipped
        titles = list(takewhile(lambda n: not any(map(VALUE.fullmatch, rows[n])), rows))
    data = [n for n in rows if n > max(titles, default=0)]
    if not data:
        raise ValueError("Found no rows of numbers. If the file has some, pass sep= or header=.")
    first, width = data[0], len(rows[data[0]])
    if header is None:
        header = _find_header(rows, titles, width, sep, notes)
    one_number = NUMBER["."].pattern + r"|-?\d+,\d+" if titles else r"-?\d+,\d+"
    single = (re.fullmatch(one_number, sample[n].strip()) for n in data)
    if guessed and not header and any("," in sample[n] for n in data) and all(single):
        raise ValueError("Has each line 2 fields, or one number? Pass sep=',' or decimal=','.")

    names = [""] * width
    if header:
        names = split(lines[header - 1].removeprefix("# "), sep)
        names[0] = names[0] or UNNAMED
    elif first > 1 and COMMENT.match(lines[first - 2]):  # as numpy.savetxt writes names
        commented = split(lines[first - 2].lstrip("# "), sep)
        names = commented if len(commented) == width else names
    while len(names) > width and not names[-1]:
        names.pop()
    names = [name or f"column {i}" for i, name in enumerate(names, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two columns are named {repeated[0]!r}. Rename one, or check header=.")
    return sep, names, _full_rows(lines, first, sep, names)


def _find_sep(lines: list[str], decimal: str | None) -> str:
    """The separator that most of the later lines use; titles come first and don't count."""
    lines = [re.sub(r'"[^"]*"', "0", line).strip(" ") for line in lines[len(lines) // 2 :]]
    commas_are_decimal = decimal == "," or any(
        re.fullmatch(r"-?\d+,\d+ +-?\d[-\d, ]*", line) for line in lines
    )
    for sep in "\t;| " if commas_are_decimal else "\t;,| ":
        if 2 * sum(sep in line for line in lines) > len(lines):
            return sep
    return "|" if commas_are_decimal else ","  # a single column


def _find_titles(rows: dict[int, list[str]], blanks: set[str]) -> list[int]:
    """The lines of words (titles, names, units) that come before the first line of data."""

    def values(row: list[str]) -> set[int]:
        return {i for i, cell in enumerate(row) if VALUE.fullmatch(cell)}

    later = list(rows.values())[len(rows) // 2 :]
    counts = Counter(i for row in later[-20:] for i in values(row))
    if not counts:
        return list(rows)
    usual = {i for i, count in counts.items() if 2 * count > max(counts.values())}
    titles = []
    for n, row in rows.items():
        found = values(row)
        words = {i for i, cell in enumerate(row) if cell not in blanks} - found
        saved_by_pandas = n == 1 and row == ["", *map(str, range(len(row) - 1))]
        if min(usual) in words or (words & usual and not found) or saved_by_pandas:
            titles.append(n)
        elif len(found & usual) >= min(2, len(usual)):
            break
    return titles


def _find_header(
    rows: dict[int, list[str]], titles: list[int], width: int, sep: str, notes: list[str]
) -> int:
    """The line of column names, or 0 if there is none."""
    if not titles:
        (n, first), *rest = rows.items()
        if first == list(map(str, range(width))) and rest and "." in "".join(rest[0][1]):
            raise ValueError(f"Line {n} could be names or data. Pass header={n} or header=False.")
        return 0
    n = titles[-1]
    two_rows = n - 1 in titles and len(rows[n - 1]) == len(rows[n]) and all(rows[n - 1])
    if not two_rows and _is_title(rows[n], width, sep):
        notes.append(f"Took line {n} as a title. If it holds the names, pass header={n}.")
        return 0
    if any(VALUE.fullmatch(cell) and (two_rows or not cell.isdigit()) for cell in rows[n]):
        raise ValueError(
            f"Line {n} mixes words and numbers: {rows[n]}. If it holds the column names, pass "
            f"header={n}; if not, correct it or name its missing-value code with missing=."
        )
    if two_rows:
        units = any(re.fullmatch(r"|[-%sK]|°.|[(\[].*", cell) for cell in rows[n])
        n, other = (n - 1, n) if units else (n, n - 1)
        notes.append(f"Took the column names from line {n}. For line {other}, pass header={other}.")
    return n


def _is_title(row: list[str], width: int, sep: str) -> bool:
    """Whether the last line of words is a phrase, and not a name for each column."""
    text = " ".join(row).strip()
    if width == 1 or any(map(TIME_NAME.fullmatch, row)):
        return False
    if sep != " ":
        return not any(row[1:]) and (" " in text or text[0].isupper())
    sentence = re.fullmatch(r"[A-Z][a-z]+\W?( [a-z]{2,}\W?)+", text)
    return bool(sentence) or (text[0].isupper() and (len(row) == 1 or len(row) > width))


def _full_rows(lines: list[str], first: int, sep: str, names: list[str]) -> dict[int, str]:
    """The lines of data, with one field for each name: pandas would pad or shift other rows."""
    rows, width = {}, len(names)
    for n, line in enumerate(lines[first - 1 :], first):
        if COMMENT.match(line) or (width > 1 and not line.strip(" ")):
            continue  # in a single column, though, a blank line is a missing value
        if sep == " ":
            line = " ".join(line.split())
        if '"' in line or line.count(sep) != width - 1:
            cells = split(line + sep + "end", sep)
            if cells.pop() != "end":
                raise ValueError(f"Line {n} has an unclosed quote. Keep each row on one line.")
            if any(cells[width:]) or (len(cells) < width and any(cells)):
                raise ValueError(
                    f"Line {n} has {len(cells)} fields, but there are {width} column names: "
                    f"{names}. Correct the file, or pass sep=, decimal= or header= if one was "
                    "misjudged."
                )
        rows[n] = line
    return rows
