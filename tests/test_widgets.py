import datetime

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from qorc_helpers import explorers, plots
from qorc_helpers.widgets import Explorer, FilePicker, Slider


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


def upload(picker, text):
    file = {"name": "a.csv", "type": "", "size": 1, "content": memoryview(text.encode())}
    picker.upload.set_state({"value": [file | {"last_modified": datetime.datetime.now().second}]})


def test_picker_gives_the_chosen_columns_and_never_falls_back_to_the_example():
    picker = FilePicker()
    assert list(picker.series()) == ["temperature", "humidity"]
    upload(picker, "a,b\n1.5,2.5\n0.5,7.5\n3.5,1.5\n")
    picker.columns.value = (1,)
    assert picker.series().to_dict("list") == {"b": [2.5, 7.5, 1.5]}
    upload(picker, "a,b\n1.5,2.5\n0.5,\n3.5,1.5\n")
    with pytest.raises(ValueError, match="a.csv was not read.*fill="):
        picker.series()


def test_column_names_are_drawn_as_plain_text():
    name = r"$\nonsense{$"
    series = pd.DataFrame({name: np.arange(5.0)}).rename_axis(name)
    plots.series(series, {name: series})
    plt.gcf().canvas.draw()  # as maths, this name would raise
    assert plt.gca().get_ylabel().startswith(name)
    plt.close("all")
