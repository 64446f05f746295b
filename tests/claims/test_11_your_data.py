import re
from functools import partial

import bench
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.signal import find_peaks

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.forecasting.seasons import SeasonalForecaster
from qorc_helpers.widgets import Explorer, FilePicker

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


def inside(result, truth):
    return ((result.lower <= truth) & (truth <= result.upper)).to_numpy().mean()


@says("The forecast keeps the growth and the yearly wave.", "so it widens", "most of the hidden")
def test_the_sales(lesson):
    values = lesson.outlook.values["sales"].to_numpy()
    assert 1.05 < values[12:].mean() / values[:12].mean() < 1.2
    assert np.corrcoef(values / lesson.growth[-24:], lesson.seasons[-24:])[0, 1] > 0.95
    widths = (lesson.outlook.upper - lesson.outlook.lower)["sales"].to_numpy() / values
    assert widths[0] < widths[11] < widths[23]
    assert inside(lesson.outlook, lesson.hidden) > 0.7


@says("the 90% is an average over many series", "now and then the truth leaves the band for months")
def test_other_seeds(run):
    (cell,) = (cell for cell in run.cells if "seed=2" in cell.source)
    shares = []
    for seed in range(30):
        exec(cell.source.replace("seed=2", f"seed={seed}"), names := dict(run.variables))
        shares.append(inside(qh.forecast(names["past"], 24), names["hidden"]))
    assert 0.8 < np.mean(shares) < 0.98 and min(shares) < 0.8


@says("less than half the error of repeating last year", "here the photons add nothing")
def test_what_the_photons_add(lesson):
    scores = lesson.outlook.scores
    photons, without = scores["seasonal reservoir"], scores["seasonal model without photons"]
    assert max(photons, without) < scores["last season repeated"] / 2
    assert photons == pytest.approx(without, rel=0.1)
    assert "added nothing" in lesson.outlook.verdict


@says(
    "The forecast starts where the file ends",
    "it is much smoother than the data",
    "The saved file has the forecast and both edges of the band.",
    "a second run adds `-2` to the name",
)
def test_the_verdict_the_figure_and_the_saved_file_name_their_source(
    lesson, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    file = lesson.picker.read()
    for name in ["example-weather-forecast.csv", "example-weather-forecast-2.csv"]:
        link = lesson.forecast_file(file, 30)
        verdict, saved = capsys.readouterr().out.splitlines()
        assert verdict.startswith("example-weather.csv: ") and saved == f"Saved as {name}"
        assert plt.gcf().axes[0].get_title() == "example-weather.csv" and name in link.data
        drawn = plt.gcf().axes[0].lines[1].get_ydata()
        plt.close("all")
    table = qh.read_series(name)
    assert table.index[0] == file.series.index[-1] + pd.Timedelta(days=1)
    lower, values, upper = (table[f"temperature{end}"] for end in (" lower", "", " upper"))
    assert np.array_equal(values, drawn) and (lower < values).all() and (values < upper).all()
    assert (table[file.series.columns].diff().std() < file.series.diff().std() / 2).all()


@says("Run the next cell after each choice.")
def test_the_forecast_cell_sets_only_its_function(run):
    """So a failed step leaves no variable holding another file's forecast."""
    (cell,) = (cell for cell in run.cells if "save_series" in cell.source)
    assert bench.names_in(cell.source)[0] == {"forecast_file"}


@says("the whole job is three lines")
def test_the_three_lines(lesson, tmp_path, monkeypatch):
    (cell,) = (cell for cell in bench.cells("11_your_data", "markdown") if "```" in cell.source)
    monkeypatch.chdir(tmp_path)
    lesson.past.to_csv("mine.csv")
    exec(re.search("```python(.*?)```", cell.source, re.DOTALL)[1], {"qh": qh})
    assert qh.read_series("mine-forecast.csv").shape == (30, 3)


@says(
    "On the laser the skill starts above 0.9",
    "about half of it is left at 40 rows ahead",
    "For the example weather it is near zero up to 10 rows.",
    "a small gain there, such as the weather's at 20 and 40 rows",
)
def test_the_lab(lesson):
    laser, weather = lesson.laser_skill[0], lesson.my_skill[0]
    assert len(laser) == 6 and laser[0] > 0.9 and 0.3 < laser[-1] < 0.7
    assert abs(weather[:4]).max() < 0.07 and weather.max() < 0.25
    assert (weather[-2:] > 2 * lesson.my_skill[1][-2:]).all()


@says("may show skill here although its verdict said that the photons added nothing")
def test_the_lab_and_the_verdict_compare_different_models(lesson):
    result = qh.forecast(lesson.file.series, 30)
    assert "added nothing" in result.verdict and isinstance(result.model, SeasonalForecaster)
    assert not isinstance(lesson.model, SeasonalForecaster)


@says("give its path", "on the laser, and on your file", "and the lab 30")
@pytest.mark.parametrize("kind", ["chaotic", "seasonal"])
def test_a_student_brings_a_short_file_and_changes_numbers(kind, lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(FilePicker, "latest", None)
    series = qh.load_dataset("henon_1000").iloc[:120] if kind == "chaotic" else lesson.past[:30]
    path = qh.save_series(series, tmp_path / "mine.csv")
    edits = {"FilePicker()": f"FilePicker({str(path)!r})", "4000": "400", "steps=30": "steps=3"}
    run = bench.Run("11_your_data", edits)
    assert any("Saved as mine-forecast.csv" in shown.text for shown in run.shown)
    assert run.shown[-1].figures and run.variables["right"].get_title() == str(path)
    skills = run.variables["my_skill"][0]
    assert np.isfinite(skills).all() and (kind == "seasonal" or skills[0] > 0.9)
