from functools import partial
from pathlib import Path

import bench
import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh
from qorc_helpers import baselines, explorers
from qorc_helpers.widgets import Explorer

says = pytest.mark.says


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
def test_the_forecast(run, lesson):
    assert lesson.forecast.index[0] == lesson.series.index[-1] + pd.Timedelta(days=1)
    assert (lesson.forecast.diff().std() < lesson.series.diff().std() / 4).all()
    assert np.array_equal(qh.read_series(Path(run.folder.name, "forecast.csv")), lesson.forecast)


@says(
    "On the laser the skill starts above 0.9",
    "about half of it is left at 40 rows ahead",
    "For the example weather it stays near zero.",
)
def test_the_lab(lesson):
    laser, weather = lesson.laser_skill[0], lesson.my_skill[0]
    assert len(laser) == 6 and laser[0] > 0.9 and 0.3 < laser[-1] < 0.7
    assert abs(weather).max() < 0.15


@says("put its path in `PATH`", "on the laser, and on your file")
def test_a_student_brings_a_short_file_and_changes_numbers(tmp_path):
    path = qh.save_series(qh.load_dataset("henon_1000").iloc[:120], tmp_path / "mine.csv")
    edits = {"PATH = None": f"PATH = {str(path)!r}", "4000": "400", "n_steps=30": "n_steps=3"}
    run = bench.Run("11_your_data", edits)
    assert run.shown[-1].figures and run.variables["my_skill"][0][0] > 0.9
