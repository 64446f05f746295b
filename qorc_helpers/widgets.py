"""The two kinds of widget in the course: a figure under sliders, and a file picker."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from copy import deepcopy
from html import escape
from typing import Any, NamedTuple

import ipywidgets as widgets
import matplotlib.style
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from .data import EXAMPLE_FILE
from .plots import STYLE
from .tables.reading import read_series

WIDTH, HEIGHT, DPI = 9.6, 4.0, 90


class Slider(NamedTuple):
    label: str
    options: Sequence
    start: Any

    def widget(self) -> widgets.SelectionSlider:
        return widgets.SelectionSlider(
            options=[(f"{o:g}" if isinstance(o, float) else str(o), o) for o in self.options],
            value=self.start,
            description=self.label,
            continuous_update=False,
            style={"description_width": "11em"},
            layout={"width": "32em"},
        )


def _plain(text: Any) -> str:
    return f"<span style='white-space: pre-wrap'>{escape(str(text))}</span>"


class Explorer:
    """A drawing function, ``draw(figure, **values)``, and the sliders that feed it."""

    def __init__(self, draw: Callable, **sliders: Slider) -> None:
        self.draw, self.sliders = draw, sliders

    def picture(self, **values: Any) -> bytes:
        """The figure as a PNG. Sliders that are not named stay at their start."""
        with matplotlib.style.context(STYLE), threadpool_limits(1):  # threads slow small jobs
            figure = Figure((WIDTH, HEIGHT), DPI)
            # Fixed margins: an automatic layout would draw everything twice.
            figure.subplots_adjust(0.1, 0.15, 0.97, 0.82, wspace=0.3, hspace=0.2)
            self.draw(figure, **{name: s.start for name, s in self.sliders.items()} | values)
            figure.savefig(png := io.BytesIO(), format="png", pil_kwargs={"compress_level": 3})
        return png.getvalue()

    def widget(self, **given: Any) -> widgets.VBox:
        """Sliders, a line for messages and the picture, sharing nothing with any other cell."""
        given = deepcopy(given)
        controls = {name: slider.widget() for name, slider in self.sliders.items()}
        image = widgets.Image(value=self.picture(**given), layout={"width": f"{WIDTH * DPI}px"})
        message = widgets.HTML()

        def redraw(_: Any) -> None:
            try:
                image.value = self.picture(**given, **{k: c.value for k, c in controls.items()})
                message.value = ""
            except (Exception, KeyboardInterrupt) as error:  # a callback has no cell to fail in
                message.value = _plain(f"Not redrawn: {error!r}. Move a slider to try again.")

        for control in controls.values():
            control.observe(redraw, "value")
        return widgets.VBox([*controls.values(), message, image])

    def show(self, **given: Any) -> None:
        """Display the sliders. A reader without a live kernel sees the starting picture."""
        box = self.widget(**given)
        png = b64encode(box.children[-1].value).decode()
        still = {"text/plain": "Run this cell for the sliders.", "image/png": png}
        display(box._repr_mimebundle_() | still, raw=True)


class FilePicker(widgets.VBox):
    """Upload a CSV file and choose its columns. Until then it offers an example file.

    The keywords are passed to `read_series`.
    """

    def __init__(self, **options: Any) -> None:
        self._options = options
        self.upload = widgets.FileUpload(description="Upload CSV")
        self.columns = widgets.SelectMultiple(description="columns")
        self.message = widgets.HTML()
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
                self.message.value = _plain(self._problem)
                return
        # Positions, not names, are the values; the browser shows the labels as text.
        self.columns.options = [(str(label), i) for i, label in enumerate(self._table)]
        self.columns.value = tuple(range(self._table.shape[1]))
        lines = [f"{name}: {len(self._table):,} rows.", *(str(note.message) for note in notes)]
        self.message.value = _plain("\n".join(lines))

    def series(self) -> pd.DataFrame:
        """The chosen columns of the file."""
        if self._table is None:
            raise ValueError(self._problem)
        if not self.columns.value:
            raise ValueError("No column is chosen. Select at least one in the list.")
        return self._table.iloc[:, list(self.columns.value)]

    def __repr__(self) -> str:
        return "Run this cell for the upload button."
