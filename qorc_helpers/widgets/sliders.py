"""A figure under sliders."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import lru_cache, partial
from typing import Any, NamedTuple

import ipywidgets
import matplotlib.style
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from ..plots import STYLE
from .showing import as_text, show

WIDTH, HEIGHT, DPI = 9.6, 4.0, 90
REMEMBERED = 200  # pictures for each set of sliders, of about 50 kB each


@contextmanager
def new_figure() -> Iterator[Figure]:
    """An empty figure to draw on in the course's style. Pyplot never hears of it."""
    with matplotlib.style.context(STYLE), threadpool_limits(1):  # threads slow small jobs
        figure = Figure((WIDTH, HEIGHT), DPI)
        # Fixed margins: an automatic layout would draw everything twice.
        figure.subplots_adjust(0.1, 0.15, 0.97, 0.82, wspace=0.3, hspace=0.2)
        yield figure


def new_image(png: bytes) -> ipywidgets.Image:
    return ipywidgets.Image(value=png, layout={"width": f"{WIDTH * DPI}px"})


class Slider(NamedTuple):
    label: str
    options: Sequence
    start: Any

    def widget(self) -> ipywidgets.SelectionSlider:
        slider = ipywidgets.SelectionSlider(
            options=[(f"{o:g}" if isinstance(o, float) else str(o), o) for o in self.options],
            value=self.start,
            description=self.label,
            continuous_update=False,
            style={"description_width": "11em"},
            layout={"width": "32em"},
        )
        return slider.add_class("qorc-choice")


class Explorer:
    """A drawing function, ``draw(figure, **values)``, and the sliders that feed it."""

    def __init__(self, draw: Callable, **sliders: Slider) -> None:
        self.draw, self.sliders = draw, sliders
        self.__doc__ = draw.__doc__

    def picture(self, **values: Any) -> bytes:
        """The figure as a PNG. Sliders that are not named stay at their start."""
        starts = {name: slider.start for name, slider in self.sliders.items()}
        png = io.BytesIO()
        with new_figure() as figure:
            self.draw(figure, **starts | values)
            figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
        return png.getvalue()

    def widget(self, **given: Any) -> ipywidgets.VBox:
        """Sliders, a line for messages and the picture, sharing nothing with any other cell."""
        given = deepcopy(given)
        controls = {name: slider.widget() for name, slider in self.sliders.items()}
        picture = lru_cache(REMEMBERED)(partial(self.picture, **given))  # going back is instant
        image = new_image(picture(**{name: control.value for name, control in controls.items()}))
        message = ipywidgets.HTML(layout={"min_height": "28px"})  # so that the picture never jumps
        box = ipywidgets.VBox([*controls.values(), message, image])

        def redraw(_: Any) -> None:
            values = {name: control.value for name, control in controls.items()}
            try:
                box.add_class("qorc-busy")
                message.value = "<i class='fa fa-spinner fa-spin'></i> Redrawing…"
                image.value = picture(**values)
                message.value = ""
            except (Exception, KeyboardInterrupt) as error:  # a callback has no cell to fail in
                message.value = as_text(f"Not redrawn: {error!r}. Move a slider to try again.")
            box.remove_class("qorc-busy")

        for control in controls.values():
            control.observe(redraw, "value")
        return box

    def show(self, **given: Any) -> None:
        """Display the sliders. A reader without a live kernel sees the starting picture."""
        box = self.widget(**given)
        show(box, bytes(box.children[-1].value))
