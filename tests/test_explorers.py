"""Every explorer in a lesson's file is found and tried here; a new one needs no entry."""

import importlib
import pkgutil

import pytest

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.widgets import Explorer

FILES = [module.name for module in pkgutil.iter_modules(explorers.__path__)]
FOUND = {
    f"{file}.{name}": value
    for file in FILES
    for name, value in vars(importlib.import_module(f"{explorers.__name__}.{file}")).items()
    if isinstance(value, Explorer)
}


def given(name):
    """What a lesson passes to `show`, for the few explorers that take something."""
    if name.endswith(".equal_shots"):
        return {"a": qh.PhotonicReservoir(6, 3, 0.3), "b": qh.PhotonicReservoir(6, 3, 0.6)}
    if name.endswith(".steps_ahead"):
        train, val, test = qh.split(qh.load_dataset("laser").iloc[:2000])
        return {"model": qh.Forecaster(window=4).fit(train, val), "test": test}
    return {}


def test_each_lesson_has_an_explorer_and_no_name_hides_another():
    assert {name.split(".")[0] for name in FOUND} == set(FILES) - {"shared"}
    for name, explorer in FOUND.items():
        assert getattr(explorers, name.split(".")[1]) is explorer


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", FOUND)
def test_each_slider_redraws_at_both_ends(name):
    *sliders, message, image = FOUND[name].widget(**given(name)).children
    for slider in sliders:
        pictures = set()
        for end in (0, len(slider.options) - 1):
            slider.index = end
            assert message.value == ""
            pictures.add(bytes(image.value))
        assert len(pictures) == 2
