import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qorc_helpers as qh
from tools.make_datasets import exact_lorenz


@pytest.mark.parametrize(
    "name, shape, row, values",
    [
        ("lorenz_1000", (1000, 3), 0, [-0.743562, -1.998498, 19.774099]),
        ("henon_1000", (1000, 2), -1, [-0.52113010, 0.32211991]),
        ("mackey_1000", (1000, 1), -1, [1.00529548]),
        ("laser", (10_093, 1), 0, [86]),
    ],
)
def test_data_sets(name, shape, row, values):
    series = qh.load_dataset(name)
    assert series.shape == shape
    assert series.iloc[row].tolist() == pytest.approx(values, abs=1e-6)


def test_lorenz_obeys_its_equations_to_rounding():
    rows = qh.load_dataset("lorenz").to_numpy()
    for start in range(0, 9999, 500):
        assert np.abs(exact_lorenz(list(rows[start]), 2)[1] - rows[start + 1]).max() < 2e-14


def test_split_keeps_order_and_every_row():
    parts = qh.split(np.arange(1000))
    assert [len(part) for part in parts] == [700, 150, 150]
    assert pd.concat(parts)[0].tolist() == list(range(1000))
    assert [len(part) for part in qh.split(np.arange(1000), 7e2, 1)] == [700, 1, 299]


@given(st.integers(1, 6), st.integers(0, 4), st.integers(1, 4))
def test_windows_are_the_right_views(back, gap, ahead):
    values = np.arange(60.0).reshape(20, 3)
    inputs, targets = qh.make_windows(values, back, gap, ahead, targets=[2, 0])
    assert len(inputs) == len(targets) == 21 - back - gap - ahead
    assert np.array_equal(inputs[3], values[3 : 3 + back])
    assert np.array_equal(targets[-1], values[-ahead:, [2, 0]])
    assert np.shares_memory(inputs, values) and not inputs.flags.writeable


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: qh.load_dataset("lorentz"), "lorenz_1000"),
        (lambda: qh.split([1, 2]), "few rows"),
        (lambda: qh.split(range(99), train=1.0), r"fit\(series\)"),
        (lambda: qh.split(range(99), val=1.0), "leave a part empty"),
        (lambda: qh.split(range(99), train=7.5), "whole number"),
        (lambda: qh.split(range(99), train=-0.2), "positive"),
        (lambda: qh.split(range(99), train="70%"), "positive"),
        (lambda: qh.split(np.ma.masked_equal(np.arange(99.0), 5)), "NaN.*row 5"),
        (lambda: qh.split(pd.Series(range(9), index=range(9, 0, -1))), "time order"),
        (lambda: qh.split(pd.Series(range(9), index=[*range(8), 20])), "evenly"),
        (lambda: qh.split(pd.DataFrame({"a": list("abcdefghij")})), "numbers"),
        (lambda: qh.make_windows(range(5), look_back=5), "few rows"),
        (lambda: qh.make_windows(range(5), targets="q"), "targets"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_saving_replaces_nothing_and_reads_back_exactly(tmp_path, rough):
    (tmp_path / "f.csv").write_text("mine")
    path = qh.save_series(rough[2], tmp_path / "f.csv")
    assert path.name == "f-2.csv" and (tmp_path / "f.csv").read_text() == "mine"
    pd.testing.assert_frame_equal(qh.read_series(path), rough[2], check_exact=True)


def test_import_is_light_and_a_forecast_needs_no_torch():
    code = """
import sys, qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots
train, val, _ = qh.split(qh.load_dataset("lorenz"), 100, 50)
explorers.butterfly.picture()
assert not {"torch", "perceval"} & set(sys.modules)
qh.Forecaster().fit(train, val)._repr_mimebundle_()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
