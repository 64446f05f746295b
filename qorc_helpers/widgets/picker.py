"""A button that uploads a CSV file."""

import io
import warnings
from typing import Any

import ipywidgets
import pandas as pd

from ..data import EXAMPLE_FILE
from ..tables.reading import read_series
from .showing import as_text, show


class FilePicker(ipywidgets.VBox):
    """Upload a CSV file and choose its columns. Until then it offers an example file.

    The keywords are passed to `read_series`.
    """

    def __init__(self, **options: Any) -> None:
        self._options = options
        self.upload = ipywidgets.FileUpload(description="Upload CSV")
        self.columns = ipywidgets.SelectMultiple(description="columns")
        self.message = ipywidgets.HTML()
        super().__init__([self.upload, self.message, self.columns])
        self.upload.observe(self._load, "value")
        self._load()

    def _load(self, _: Any = None) -> None:
        name, source, options = "The example file", EXAMPLE_FILE.read_bytes(), {}
        for file in self.upload.value:
            name, source, options = file.name, file.content, self._options
        self._table: Any = None
        self.columns.options = []
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            try:
                self._table = read_series(io.BytesIO(source), **options)
            except ValueError as error:
                self._problem = (
                    f"{name} was not read. {error} (FilePicker takes the same keywords.)"
                )
                self.message.value = as_text(self._problem)
                return
        # Positions, not names, are the values; the browser shows the labels as text.
        self.columns.options = [(str(label), i) for i, label in enumerate(self._table)]
        self.columns.value = tuple(range(self._table.shape[1]))
        lines = [f"{name}: {len(self._table):,} rows.", *(str(note.message) for note in notes)]
        self.message.value = as_text("\n".join(lines))

    def series(self) -> pd.DataFrame:
        """The chosen columns of the file."""
        if self._table is None:
            raise ValueError(self._problem)
        if not self.columns.value:
            raise ValueError("No column is chosen. Select at least one in the list.")
        return self._table.iloc[:, list(self.columns.value)]

    def _ipython_display_(self) -> None:
        show(self, what="the upload button")
