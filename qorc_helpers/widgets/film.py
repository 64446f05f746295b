"""A figure that moves, under a Play button."""

import io
from collections.abc import Callable

import ipywidgets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imsave

from .showing import show
from .sliders import new_figure, new_image

FRAME_MS = 40


class Film:
    """A drawing function and the number of its frames.

    ``draw(figure)`` draws what stands still, and returns a function ``move(frame)``. That one
    updates the artists made with ``animated=True`` and returns them. Only they are drawn again,
    which is many times quicker than a whole figure.
    """

    def __init__(self, draw: Callable, n_frames: int) -> None:
        self.draw, self.n_frames = draw, n_frames
        self.__doc__ = draw.__doc__

    def _projector(self) -> Callable[[int], bytes]:
        """A function from a frame's number to its PNG."""
        with new_figure() as figure:
            canvas = FigureCanvasAgg(figure)
            move = self.draw(figure)
            canvas.draw()
        background = canvas.copy_from_bbox(figure.bbox)

        def project(frame: int) -> bytes:
            canvas.restore_region(background)
            for artist in move(frame):
                figure.draw_artist(artist)
            png = io.BytesIO()
            imsave(png, canvas.buffer_rgba(), format="png", pil_kwargs={"compress_level": 3})
            return png.getvalue()

        return project

    def picture(self, frame: int = -1) -> bytes:
        """One frame as a PNG; by default the last."""
        return self._projector()(range(self.n_frames)[frame])

    def widget(self) -> ipywidgets.VBox:
        """The Play button and a slider through the frames, above the picture."""
        project, last = self._projector(), self.n_frames - 1
        play = ipywidgets.Play(max=last, interval=FRAME_MS, show_repeat=False)
        slider = ipywidgets.IntSlider(max=last, description="step", layout={"width": "40em"})
        image = new_image(project(0))
        # The clock runs in the browser, which sends a slider's next value only when the kernel has
        # answered the last. So a slow machine skips frames, and none queue up.
        ipywidgets.jslink((play, "value"), (slider, "value"))

        def redraw(_: object) -> None:
            image.value = project(slider.value)

        slider.observe(redraw, "value")
        return ipywidgets.VBox([ipywidgets.HBox([play, slider]), image])

    def show(self) -> None:
        """Display the film. A reader without a live kernel sees its last frame."""
        show(self.widget(), self.picture(), "the Play button")
