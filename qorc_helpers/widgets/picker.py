"""Choose a CSV file, by upload or by path, and its columns."""

import inspect
import io
import re
import warnings
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import ipywidgets
import pandas as pd

from ..data import EXAMPLE_FILE
from ..tables.reading import read_series
from ..tables.variables import ColumnError
from .showing import as_text, show
from .transfer import MAX_UPLOAD, MB, Upload, upload_button

KEYWORDS = list(inspect.signature(read_series).parameters)[1:]
UNREADABLE = ValueError, TypeError, LookupError, OSError  # from a file, or a keyword's value


class File(NamedTuple):
    """A series, with the name of the file that it came from."""

    name: str
    series: pd.DataFrame

    @property
    def stem(self) -> str:
        """The name without its ending, fit to begin the name of a new file on any system."""
        return re.sub(r"[^\w-]+", "_", Path(self.name).stem)[:50].strip("_-") or "file"


class Choice(NamedTuple):
    """What the user has chosen. An upload is always later than the path, and so it wins."""

    path: str | Path | None = None
    upload: Upload | None = None
    left_out: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        if self.upload:
            return self.upload.name
        return str(self.path) if self.path else f"example-{EXAMPLE_FILE.name}"

    def read(self, options: dict[str, Any]) -> pd.DataFrame:
        """The file, without the columns that are left out."""
        names = self.columns(options) if self.left_out else []
        wanted = [name for name in names if name not in self.left_out]
        if names and not wanted:
            raise ValueError("No column is chosen. Select at least one in the list.")
        return self._read(options, **({"columns": wanted} if wanted != names else {}))

    def columns(self, options: dict[str, Any]) -> list[str]:
        """The columns to choose from, even if one of them keeps the file from being read."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return list(self._read(options))
        except ColumnError as error:
            return error.columns
        except UNREADABLE:  # `read` reports it
            return []

    def _read(self, options: dict[str, Any], **selection: Any) -> pd.DataFrame:
        source = io.BytesIO(self.upload.read()) if self.upload else self.path
        if source:
            return read_series(source, **options | selection)
        return read_series(EXAMPLE_FILE, **selection)  # the keywords describe the user's file


class FilePicker(ipywidgets.VBox):
    """Upload a CSV file of up to 50 MB, or give its `path`, and choose its columns.

    The latest wins: an upload, or a path that differs from the last picker's. Before either, it
    offers an example. A new picker carries on from the kernel's last one, so running its cell
    again keeps the upload. The keywords are passed to `read_series`.

    It holds no table: `read` and `series` read the file that is chosen now, or raise.
    """

    latest: ClassVar["FilePicker | None"] = None  # the last one made in this kernel

    def __init__(self, path: str | Path | None = None, **options: Any) -> None:
        last = FilePicker.latest
        self._mistake = _mistake_in(path, options)
        if self._mistake:
            if last is not None:  # the notebook's variable still holds it
                last.refuse(self._mistake)
            raise ValueError(self._mistake)

        choice = Choice() if last is None else last.choice
        if choice.upload and not path:
            choice = choice._replace(path=None)
        elif path != choice.path:
            choice = Choice(path)
        self._options = options
        self.message = ipywidgets.HTML()
        self.message.add_class("mathjax_ignore")
        self.columns = ipywidgets.SelectMultiple(description="columns")
        self.forget = ipywidgets.Button(description="Forget the upload")
        self.forget.on_click(lambda _: self._choose(Choice(path)))
        self._limit = ipywidgets.Label(f"Up to {MAX_UPLOAD // MB} MB")
        self._buttons = ipywidgets.HBox()
        super().__init__([self._buttons, self.message, self.columns])
        self.columns.observe(self._select, "value")
        self._choose(choice)
        FilePicker.latest = self

    def read(self) -> File:
        """The chosen file's name, and its chosen columns."""
        with warnings.catch_warnings(action="ignore"):  # the picker shows them
            return self._read()

    def series(self) -> pd.DataFrame:
        """The chosen columns of the chosen file."""
        return self.read().series

    def refuse(self, reason: str) -> None:
        """Give no file from now on, but this reason."""
        self._mistake = reason
        self._describe()

    def _read(self) -> File:
        if self._mistake:
            raise ValueError(self._mistake)
        choice = self.choice  # once: an upload can arrive while a cell runs
        try:
            return File(choice.name, choice.read(self._options))
        except UNREADABLE as error:
            advice = " (FilePicker takes the same keywords.)" if "=" in str(error) else ""
            if isinstance(error, ColumnError):
                advice += " To leave a column out, deselect it in the list."
            raise ValueError(f"{choice.name} was not read. {error}{advice}") from None

    def _choose(self, choice: Choice) -> None:
        self.choice = choice
        self.message.value = as_text(f"Reading {choice.name} ...")
        self.upload = upload_button(lambda file: self._choose(Choice(choice.path, file)))
        self.forget.disabled = choice.upload is None
        self._buttons.children = [self.upload, self.forget, self._limit]

        names = choice.columns(self._options)
        self.columns.unobserve(self._select, "value")
        self.columns.options = names
        self.columns.value = [name for name in names if name not in choice.left_out]
        self.columns.observe(self._select, "value")
        self._describe()

    def _select(self, _: Any) -> None:
        left_out = frozenset(self.columns.options) - set(self.columns.value)
        self.choice = self.choice._replace(left_out=left_out)
        self._describe()

    def _describe(self) -> None:
        """Try the choice, and say how it went."""
        how = "uploaded" if self.choice.upload else "the path" if self.choice.path else "simulated"
        with warnings.catch_warnings(record=True, action="always") as notes:
            try:
                name, series = self._read()
                lines = [f"Using {name} ({how}): {len(series):,} rows."]
            except ValueError as error:
                lines = [str(error)]
        if self.choice.upload and self.choice.path:
            lines.append(f"The upload came later, so it replaces the path {self.choice.path}.")
        lines += [str(note.message) for note in notes]
        self.message.value = as_text("\n".join(lines))

    def _ipython_display_(self) -> None:
        show(self, what="the upload button")


def _mistake_in(path: Any, options: dict[str, Any]) -> str:
    """What is wrong with a picker's arguments, if anything."""
    if not isinstance(path, str | Path | None):
        return f"FilePicker's path must be in quotes, such as 'mine.csv', or None, not {path!r}."
    for keyword in options:
        if keyword not in KEYWORDS:
            close = get_close_matches(keyword.lower(), ["path", *KEYWORDS], n=1)
            cure = f"Did you mean {close[0]}=?" if close else f"It takes {', '.join(KEYWORDS)}."
            return f"FilePicker has no keyword {keyword}=. {cure}"
    return ""
