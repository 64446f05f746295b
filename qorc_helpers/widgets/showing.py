"""Display a widget so that a saved notebook still has something to show without its kernel."""

from base64 import b64encode
from html import escape
from typing import Any

import ipywidgets
from IPython.display import display
from IPython.utils.capture import capture_output
from ipywidgets.widgets.interaction import show_inline_matplotlib_plots

# A widget lives in the kernel; a notebook saves only its id. Where JupyterLab can't find that id
# it prints an error, and ignores the picture saved beside it. So a second output holds a note and
# a copy of the picture, and these rules choose between the two. They need no server setting.
_VIEW = ".jp-OutputArea-output.lm-Panel"  # holds the widget, or else only the error's text
_LIVE = f".jp-OutputArea-child:has({_VIEW} > :not(.jupyter-widgets-disconnected))"
_LOST = f".jp-OutputArea-child:has({_VIEW}):not(:has({_VIEW} > *))"
_STYLE = f"""<style>
{_LIVE} + :has(.qorc-note), {_LOST}:has(+ * .qorc-note) {{ display: none; }}
{_LOST} + * .qorc-still {{ display: block !important; }}
.qorc-busy img {{ opacity: 0.4; }}
/* A SelectionSlider lets its number be edited, and then ignores the edit. */
.qorc-choice .widget-readout {{ pointer-events: none; -webkit-user-modify: read-only; }}
</style>"""


def as_text(text: Any) -> str:
    """HTML that shows `text` as it is."""
    return f"<span style='white-space: pre-wrap'>{escape(str(text))}</span>"


def _drawn_by(widget: ipywidgets.interactive) -> str | bytes | None:
    """The last figure that the widget's function draws at the sliders' present values."""
    with capture_output() as captured:
        widget.f(**widget.kwargs)
        show_inline_matplotlib_plots()
    figures = [out.data["image/png"] for out in captured.outputs if "image/png" in out.data]
    return figures[-1] if figures else None


def show(
    widget: ipywidgets.Widget, picture: str | bytes | None = None, what: str = "the sliders"
) -> None:
    """Display a widget. Reopened without its kernel, the cell shows a picture and what to do.

    Parameters
    ----------
    widget
        Any widget. Of an ``ipywidgets.interactive``, the starting figure is kept as the picture.
    picture
        A PNG to keep, as bytes or in base64.
    what
        What running the cell brings back, for the note.

    Examples
    --------
    In a notebook::

        import ipywidgets
        import matplotlib.pyplot as plt
        import numpy as np
        from qorc_helpers import widgets

        def draw(waves):
            plt.plot(np.sin(waves * np.linspace(0, 2 * np.pi, 200)))

        slider = ipywidgets.IntSlider(2, min=1, max=5, continuous_update=False)
        widgets.show(ipywidgets.interactive(draw, waves=slider))
    """
    if not isinstance(widget, ipywidgets.DOMWidget):
        raise ValueError(
            f"show needs a widget, not a {type(widget).__name__}. For a function under a slider, "
            "pass ipywidgets.interactive(function, name=slider)."
        )
    if picture is None and isinstance(widget, ipywidgets.interactive):
        picture = _drawn_by(widget)
    if isinstance(picture, bytes):
        picture = b64encode(picture).decode()

    live = widget._repr_mimebundle_() | {"text/plain": ""}
    note = f"Run this cell, after those above it, to get {what}."
    page = f'{_STYLE}<p class="qorc-note"><em>{escape(note)}</em></p>'
    if picture:
        live["image/png"] = picture  # for readers without widgets, such as GitHub
        source = escape(f"data:image/png;base64,{picture}")
        page += f'<img class="qorc-still" style="display: none" alt="Saved figure" src="{source}">'
    display(live, raw=True)
    display({"text/html": page, "text/plain": note}, raw=True)
