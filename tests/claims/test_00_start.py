import bench
import numpy as np
import pytest

from qorc_helpers import explorers

says = pytest.mark.says


@says("agree for about a thousand steps, from time 25 to beyond 55, and then part")
def test_the_first_forecast(lesson):
    miss = (lesson.forecast.to_numpy() - lesson.test.to_numpy()[:1400]) / np.array(
        lesson.train.std()
    )
    parted = np.argmax(np.sqrt((miss**2).mean(axis=1)) > 1)
    assert 25 < lesson.forecast.index[0] < 26 and 900 < parted < 1250
    assert lesson.forecast.index[parted] > 55


@says("It is above 25.", "forecast chaos for 25 Lyapunov times", "so we try 50")
def test_valid_time(lesson):
    assert len(lesson.times) == 50 and 25 < lesson.times.median() < 29


@says("One step of our data is 0.03 units of time", "about 37 steps", "330 features")
def test_sizes(lesson):
    assert np.allclose(np.diff(lesson.series.index), 0.03)
    assert len(lesson.reservoir.fit(lesson.train).outcomes_) == 330


@says(
    "With 100 it holds for only 3 or 4 Lyapunov times.",
    "200 rows hold for about 15 Lyapunov times.",
    "The gain is steep up to 700 rows",
    "Going to 2,800 adds only about one Lyapunov time.",
)
def test_training_rows():
    times = bench.at_every_position(explorers.training_rows, lambda f: bench.title_numbers(f)[-1])
    assert 2.5 < times[100] < 4.5 and 13 < times[200] < 17
    assert times.loc[50:700].diff().min() > 1.5 and times[25] < 3
    assert (times.loc[1400:] - times[700]).between(-0.5, 2).all()


@says(
    "Rounding leaves about 6.",
    "A million shots leave about 1 Lyapunov time, and tuning brings that to about 3",
    "with a wider range of phases",
)
def test_the_fine_print(lesson):
    medians = {name: times.median() for name, times in lesson.results.items()}
    assert 0.7 < medians["a million shots"] < 1.4 and 2.5 < medians["a million shots, tuned"] < 3.5
    assert 5 < medians["data to two decimals"] < 7
    assert lesson.tuned.features.input_scale > lesson.reservoir.input_scale


@says("Change any number and run its cell again", "the same circuit with a million shots")
def test_three_photons():
    lesson = bench.Run("00_start", {"n_photons=4": "n_photons=3"}).variables
    assert 5 < lesson["times"].median() < 22
    assert lesson["counted"].features.n_photons == lesson["tuned"].features.n_photons == 3
