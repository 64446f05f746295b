"""What stands in the book where a lesson has a widget: working sliders, or a labelled still."""

import io
import itertools
import json
import re
from base64 import b64decode
from collections.abc import Callable
from html import escape
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
from nbformat import NotebookNode
from nbformat.v4 import new_output

from qorc_helpers import explorers, progress
from qorc_helpers.widgets import Explorer, Film, Slider

WORKING = ("n_photons", "hidden_size")  # a figure with one of these is drawn at every position
WIDGET = "application/vnd.jupyter.widget-view+json"
OWN_SLIDER = re.compile(rf"^widgets\.show\(ipywidgets\.interactive\(.*({'|'.join(WORKING)})=", re.M)
Picture = Callable[..., bytes]


def text(option: object) -> str:
    return f"{option:g}" if isinstance(option, float) else str(option)


def working(sliders: dict[str, Slider], picture: Picture, folder: Path, address: str) -> str:
    """Draw every position into `folder`, and return sliders that choose among the pictures."""
    numbered = [list(enumerate(slider.options)) for slider in sliders.values()]
    for position in progress(list(itertools.product(*numbered)), folder.name):
        places, values = zip(*position, strict=True)
        png = picture(**dict(zip(sliders, values, strict=True)))
        (folder / f"{'-'.join(map(str, places))}.png").write_bytes(png)

    controls, starts = [], []
    for label, options, start in sliders.values():
        starts.append(str(list(options).index(start)))
        texts = escape(json.dumps([text(option) for option in options]))
        controls.append(
            f'<label><span>{escape(label)}</span><input type="range" max="{len(options) - 1}" '
            f'value="{starts[-1]}" data-options="{texts}"><output>{escape(text(start))}</output>'
            "</label>"
        )
    return (
        f'<div class="qorc-sliders" data-pictures="{address}">{"".join(controls)}'
        f'<img src="{address}/{"-".join(starts)}.png" alt="The figure at these settings"></div>'
    )


def own_sliders(imports: str, source: str) -> tuple[dict[str, Slider], Picture] | None:
    """The sliders and picture of a cell that builds its own, if it needs only the imports."""
    plt.switch_backend("agg")
    with patch("ipywidgets.interactive") as interactive, patch("qorc_helpers.widgets.show"):
        try:
            with plt.rc_context():
                exec(f"{imports}\n{source}", {})
                style = plt.rcParams.copy()
        except NameError:
            return None
    (draw,), controls = interactive.call_args

    def picture(**values: int) -> bytes:
        png = io.BytesIO()
        with plt.rc_context(style):
            draw(**values)
            plt.savefig(png, format="png", bbox_inches="tight")
        plt.close()
        return png.getvalue()

    sliders = {
        name: Slider(each.description, range(each.min, each.max + 1, each.step), each.value)
        for name, each in controls.items()
    }
    return sliders, picture


def still_label(shown: Explorer | Film | None) -> str:
    if isinstance(shown, Film):
        return f"Still picture: the last of {shown.n_frames} frames. Play the film in JupyterLab."
    settings = "the settings that the code above starts with"
    if shown:
        starts = [f"{each.label} = {text(each.start)}" for each in shown.sliders.values()]
        settings = ", ".join(starts)
    return f"Still picture at {settings}. To change that, open this lesson in JupyterLab."


def stand_in(source: str, png: str | None, imports: str, folder: Path, address: str) -> str:
    """The HTML for a widget, given its cell's code and the picture that the notebook stores."""
    if not png:
        return '<p class="qorc-label">These controls appear only in JupyterLab.</p>'
    folder.mkdir(parents=True)
    call = re.search(r"explorers\.(\w+)\.show\((\))?", source)
    shown = getattr(explorers, call[1]) if call else None
    needs_nothing = call and call[2]
    if isinstance(shown, Explorer) and needs_nothing and set(WORKING) & set(shown.sliders):
        return working(shown.sliders, shown.picture, folder, address)
    own = OWN_SLIDER.search(source) and own_sliders(imports, source)
    if own:
        return working(*own, folder, address)
    (folder / "still.png").write_bytes(b64decode(png))
    return (
        f'<p class="qorc-label">{escape(still_label(shown))}</p>'
        f'<img src="{address}/still.png" alt="The still picture">'
    )


def replace_widgets(lesson: NotebookNode, name: str, site: Path) -> None:
    """Replace a lesson's widgets, and write their pictures under `site`."""
    cells = [cell for cell in lesson.cells if cell.cell_type == "code"]
    numbers = itertools.count(1)
    for cell in cells:
        outputs: list[NotebookNode] = []
        for output in cell.outputs:
            if 'class="qorc-note"' in output.get("data", {}).get("text/html", ""):
                png = outputs.pop().data.get("image/png")  # `show` puts its note after the widget
                place = f"_sliders/{name}-{next(numbers)}"
                html = stand_in(cell.source, png, cells[0].source, site / place, f"../{place}")
                output = new_output("display_data", {"text/html": html})
            outputs.append(output)
        # A lesson that was saved from JupyterLab also holds its progress bars.
        cell.outputs = [output for output in outputs if WIDGET not in output.get("data", {})]
    lesson.metadata.pop("widgets", None)
