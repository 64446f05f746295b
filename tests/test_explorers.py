"""Every explorer in a lesson's file is found and tried here; a new one needs no entry."""

import importlib
import pkgutil
from itertools import product

import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.explorers import lesson_04, lesson_05
from qorc_helpers.explorers.network import loss_curves
from qorc_helpers.widgets import Explorer

MODULES = pkgutil.iter_modules(explorers.__path__)
FILES = [module.name for module in MODULES if module.name.startswith("lesson_")]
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
    assert {name.split(".")[0] for name in FOUND} == set(FILES)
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


def test_the_quick_network_trains_as_torch_does():
    import torch
    from torch import nn

    data = np.random.default_rng(1).normal(size=(70, 9))
    examples = [(part[:, :6], part[:, 6:]) for part in (data[:50], data[50:])]
    tensors = [[torch.tensor(array) for array in pair] for pair in examples]
    rng = np.random.default_rng(0)  # the same starting weights and the same batches
    network = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 3)).double()
    for layer in network[::2]:
        bound = layer.in_features**-0.5
        start = torch.tensor(
            rng.uniform(-bound, bound, (layer.in_features + 1, layer.out_features))
        )
        layer.load_state_dict({"weight": start[:-1].T, "bias": start[-1]})
    optimiser, loss, expected = torch.optim.Adam(network.parameters(), 5e-3), nn.MSELoss(), []
    for _ in range(20):
        for batch in torch.tensor(rng.permutation(50)).split(16):
            optimiser.zero_grad()
            loss(network(tensors[0][0][batch]), tensors[0][1][batch]).backward()
            optimiser.step()
        expected.append([loss(network(X), Y).item() for X, Y in tensors])
    np.testing.assert_allclose(loss_curves(examples, 5e-3, 16, 8, n_epochs=20), expected, 1e-9)


def test_training_shows_what_its_docstring_says():
    positions = product(*(slider.options for slider in explorers.training.sliders.values()))
    ends = pd.DataFrame({each: lesson_04._losses(*each).tail(20).median() for each in positions}).T
    assert (ends["validation"] / ends["training"]).between(0.7, 1.5).all()
    loss = ends["validation"].to_numpy().reshape(6, 3, 3)  # rate, batch, units
    assert 5e-5 < loss[2, 1, 1] < 2e-4 and 2e-5 < loss.min() < 4e-5
    assert (np.diff(loss[:2], axis=1) > 0).all() and (np.diff(loss[:3], axis=2) < 0).all()
    assert (loss[3:, 0] > loss[3:, 2]).all() and (loss[5] > 1e-3).all()
    assert set(loss.argmin(axis=0).flat) <= {1, 2, 3}


def test_the_race_parts_in_mid_film_and_stays_on_the_attractor():
    truth, forecast, error = lesson_05._race_paths()
    assert error.iloc[0] < 1e-6 and error.loc[:6].max() < 0.1
    assert 7 < (error > 0.4).idxmax() < 11 and error.loc[11:].median() > 0.6
    assert (np.abs(forecast).max(axis=0) < 1.15 * np.abs(truth).max(axis=0)).all()


def test_a_frame_of_the_race_keeps_nothing_of_the_one_before():
    controls, image = explorers.race.widget().children
    for frame in (500, 100):
        controls.children[1].value = frame
    assert bytes(image.value) == explorers.race.picture(100) != explorers.race.picture(101)
