"""CSV text whose first name ends in a tag, as in `month <period[M]>`, and is read as it stands.

The tag is the type of the index. It is for tables that plain CSV text cannot hold.
"""

import io
import re

import numpy as np
import pandas as pd

from .calendars import with_freq

KIND = r"(?:datetime64|timedelta64|period)\[[^<>]+\]|u?int\d+|float\d+|str"
TAG = re.compile(rf"(.*?) ?<({KIND})>\Z", re.DOTALL)
FORMULA = re.compile(r"\s*[-=+@]")  # how a spreadsheet's formulas begin


def as_text(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would calculate it or drop its own."""
    return "'" + text if FORMULA.match(text) or text.startswith("'") else text


def write_tagged(table: pd.DataFrame) -> str:
    """The table as text, with an apostrophe before whatever a spreadsheet would calculate."""
    index = table.index
    if "(" in str(getattr(index, "tz", "")):  # a time zone without a name, such as tzlocal()
        index = index.tz_convert("UTC")
    kind = str(index.dtype) if re.fullmatch(KIND, str(index.dtype)) else "str"
    if kind == "str" or index.dtype.kind not in "iuf":
        index = index.astype(str).fillna("").map(as_text)
    name = f"{as_text(index.name)} <{kind}>" if index.name else f"<{kind}>"
    table = table.set_axis(index).rename(columns=as_text)
    return table.to_csv(index_label=name, lineterminator="\r\n")


def read_tagged(text: str) -> pd.DataFrame | None:
    """The table that `write_tagged` was given, or None if the text has no tag."""
    if not re.match(rf'("([^"]|"")*<({KIND})>"|[^",\n]*<({KIND})>),', text[:10_000]):
        return None
    try:
        cells = pd.read_csv(io.StringIO(text), header=None, dtype=object, na_filter=False).values
        first, *names = [name.removeprefix("'") for name in cells[0]]
        name, kind = TAG.findall(first)[0]
        labels = pd.Index([label.removeprefix("'") for label in cells[1:, 0]], dtype=str)
        index = _restore(labels, kind).rename(name or None)
        values = np.where(cells[1:, 1:] == "", "nan", cells[1:, 1:]).astype(float)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"The file was changed after save_series wrote it: {error} To read it as any other "
            "file, delete the <tag> from its first name."
        ) from error
    return pd.DataFrame(values, index, names)


def _restore(labels: pd.Index, kind: str) -> pd.Index:
    if kind.startswith("datetime"):
        dates = pd.to_datetime(labels, format="ISO8601", utc="," in kind)
        return with_freq(dates.astype(kind))
    if kind.startswith("timedelta"):
        return with_freq(pd.to_timedelta(labels).astype(kind))
    index = labels.astype(kind)
    if kind.startswith("period") and not index.astype(str).fillna("").equals(labels):
        raise ValueError("its periods are written in another way.")
    return index
