import os
import textwrap

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from qorc_helpers import explorers
from qorc_helpers.widgets import Explorer, Slider, show


def test_two_copies_of_an_explorer_share_nothing():
    first, second = explorers.phases.widget(), explorers.phases.widget()
    before = bytes(second.children[-1].value)
    first.children[0].value = 3.0
    assert bytes(second.children[-1].value) == before != bytes(first.children[-1].value)


def test_an_interrupted_redraw_says_so_and_recovers():
    def draw(figure, n):
        if n == 1:
            raise KeyboardInterrupt
        figure.suptitle(n)

    slider, message, _ = Explorer(draw, n=Slider("n", [0, 1, 2], 0)).widget().children
    slider.value = 1
    assert "Not redrawn" in message.value
    slider.value = 2
    assert message.value == ""


def test_a_position_seen_before_is_not_drawn_again():
    drawn = []

    def draw(figure, n):
        drawn.append(n)
        figure.suptitle(n)

    slider, _, image = Explorer(draw, n=Slider("n", [0, 1], 0)).widget().children
    pictures = [bytes(image.value)]
    for slider.value in (1, 0, 1):
        pictures.append(bytes(image.value))
    assert drawn == [0, 1] and pictures[:2] == pictures[2:] and pictures[0] != pictures[1]


def run_cells(*sources):
    """Each cell's outputs, from a real kernel with progress bars on."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    NotebookClient(notebook, allow_errors=True).execute(env=os.environ | {"TQDM_DISABLE": ""})
    return [cell.outputs for cell in notebook.cells]


def test_a_slider_of_ones_own_keeps_its_figure_and_reports_its_mistakes():
    example = textwrap.dedent(show.__doc__.split("::")[1])
    wrong = "widgets.show(ipywidgets.interactive(lambda n: 1 / 0, n=slider))"
    shown, failed = run_cells(example, wrong)
    widget, note = shown
    assert widget.data["image/png"] in note.data["text/html"]
    assert failed[-1].ename == "ZeroDivisionError"
    with pytest.raises(ValueError, match="ipywidgets.interactive"):
        show(print)


def test_a_bar_leaves_nothing_in_a_notebook_however_its_loop_ends():
    _, quick, nested, broken, hidden = run_cells(
        "import os, time\nfrom qorc_helpers import progress",
        "assert list(progress('abc')) == ['a', 'b', 'c']",
        "for _ in progress([1]):\n    for _ in progress(iter('abc')): time.sleep(0.5)",
        "for n in progress([1, 1, 1, 0]): time.sleep(0.5 / n)",
        "os.environ['TQDM_DISABLE'] = '1'\nfor _ in progress('abc'): time.sleep(0.5)",
    )
    assert quick == hidden == []
    assert [output.data for output in nested] == [{"text/html": ""}] * 2
    assert broken[0].data == {"text/html": ""} and broken[1].ename == "ZeroDivisionError"
