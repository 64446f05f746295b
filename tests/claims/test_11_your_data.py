import re
from functools import partial

import bench
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.signal import find_peaks

import qorc_helpers as qh
from qorc_helpers import baselines, explorers
from qorc_helpers.widgets import Explorer

says = pytest.mark.says


@says("A window of 8 to 12 rows does best: it holds a whole pulse.")
def test_the_best_window(lesson):
    assert 8 <= lesson.by_window.idxmin() <= 12
    peaks, _ = find_peaks(lesson.laser.squeeze())
    assert 7 <= np.median(np.diff(peaks)) <= 8


@says("less than a tenth of the linear model's error")
def test_the_laser(lesson):
    assert lesson.laser_scores["reservoir"] < lesson.laser_scores["linear"] / 10


@says(
    "It is lost from five rows ahead on",
    "the steady pulses before it are still followed at 20",
    "A gap in the dashed line is a forecast that diverged",
)
def test_the_collapse_fails_first(lesson):
    def read(figure):
        truth, predicted = (np.array(line.get_ydata()) for line in figure.axes[0].lines)
        misses = abs(predicted - truth) / lesson.laser_model.std_.item()
        assert np.isnan(misses).sum() == bench.title_numbers(figure)[0]
        top = truth.argmax()
        return misses[: top - 30].mean(), misses[top : top + 20].mean()

    draw = partial(explorers.steps_ahead.draw, model=lesson.laser_model, test=lesson.laser_test)
    found = bench.at_every_position(Explorer(draw, **explorers.steps_ahead.sliders), read)
    steady, collapse = found.str[0], found.str[1]
    assert (steady.loc[:20] < 0.2).all() and (collapse.loc[:2] > 2 * steady.loc[:2]).all()
    assert (collapse.loc[:2] < 0.5).all() and not (collapse.loc[5:] < 1).any()
    assert collapse.loc[10:].isna().all()


@says("For the example the reservoir is no better than a linear model")
def test_the_weather(lesson):
    assert lesson.scores["reservoir"] == pytest.approx(lesson.scores["linear"], rel=0.1)
    assert "does not clearly beat" in baselines.verdict(lesson.scores)


@says("The forecast starts where the file ends", "it is much smoother than the data")
def test_the_forecast(lesson):
    assert lesson.forecast.index[0] == lesson.series.index[-1] + pd.Timedelta(days=1)
    assert (lesson.forecast.diff().std() < lesson.series.diff().std() / 4).all()


@says("Saving never replaces a file: a second run writes `forecast-2.csv`.")
def test_the_cell_names_the_file_that_it_saved(run, lesson, tmp_path, monkeypatch, capsys):
    (cell,) = (cell for cell in run.cells if "save_series" in cell.source)
    monkeypatch.chdir(tmp_path)
    for name in ["forecast.csv", "forecast-2.csv"]:
        exec(cell.source, dict(run.variables))
        plt.close("all")
        assert capsys.readouterr().out == f"Saved as {name}\n"
        assert np.array_equal(qh.read_series(name), lesson.forecast)


@says("For a linear model's, replace `model` in the cell with")
def test_the_linear_model_that_the_lesson_offers(run, lesson):
    call = re.search("in the cell with `(.*?)`", bench.prose("11_your_data"))[1]
    linear = eval(call, dict(run.variables))
    assert linear.rollout(lesson.series, 30).index.equals(lesson.forecast.index)
    scores = baselines.compare(linear, lesson.train, lesson.val, lesson.test)
    assert scores["reservoir"] == pytest.approx(scores["linear"], rel=0.1)


@says(
    "On the laser the skill starts above 0.9",
    "about half of it is left at 40 rows ahead",
    "For the example weather it stays near zero.",
    "a small gain there, such as the weather's at 40 rows",
)
def test_the_lab(lesson):
    laser, weather = lesson.laser_skill[0], lesson.my_skill[0]
    assert len(laser) == 6 and laser[0] > 0.9 and 0.3 < laser[-1] < 0.7
    assert abs(weather).max() < 0.15 and weather[-1] > 2 * lesson.my_skill[1][-1]


@says("put its path in `PATH`", "on the laser, and on your file")
def test_a_student_brings_a_short_file_and_changes_numbers(tmp_path):
    path = qh.save_series(qh.load_dataset("henon_1000").iloc[:120], tmp_path / "mine.csv")
    edits = {"PATH = None": f"PATH = {str(path)!r}", "4000": "400", "n_steps=30": "n_steps=3"}
    run = bench.Run("11_your_data", edits)
    assert run.shown[-1].figures and run.variables["my_skill"][0][0] > 0.9
