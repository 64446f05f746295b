import re

import bench
import numpy as np
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers

says = pytest.mark.says
STEM = "09_memory"


def typical(model, lesson):
    return qh.valid_times(model, lesson.x_test, qh.LORENZ_EXPONENT).median()


@says("is lost at once", "the previous row narrows it down")
def test_x_alone(lesson):
    assert typical(lesson.forgetful, lesson) < 0.3
    changes = np.diff(lesson.x)
    assert abs(np.corrcoef(lesson.x[:-1], changes)[0, 1]) < 0.2
    assert np.corrcoef(changes[:-1], changes[1:])[0, 1] > 0.9


@says(
    "Two rows bring back the swings, for about one Lyapunov time.",
    "Three or more last between 1.5 and 5, and a longer window is not always a better one.",
    "although the slider's did not",
)
def test_the_window_slider_and_the_call_that_the_lesson_names(lesson):
    def read(figure):
        return bench.title_numbers(figure)[-1], figure.axes[0].lines[1].get_ydata()[:50]

    found = bench.at_every_position(explorers.window, read)
    times, paths = found.str[0], found.str[1]
    assert times[1] < 0.3 and 0.7 < times[2] < 1.3 and times.loc[3:].between(1.5, 5).all()
    assert paths[1].std() < 0.7 * paths[2].std() and not times.is_monotonic_increasing
    call = re.search(r"```python (.*?) ```", bench.prose(STEM))[1]
    for window, path in paths.items():
        model = eval(call, {"qh": qh, "window": window}).fit(lesson.x_train, lesson.x_val)
        assert np.allclose(model.rollout(lesson.x_val, 50)["x"], path, atol=1e-3)
        if window == 4:
            assert not model.rollout(lesson.x_val, 300).attrs["diverged"]


@says(
    "With all four rows this circuit blows up",
    "which has 8 modes and a much smaller input scale",
    "under one Lyapunov time with all four rows",
    "about two with the three that validation chose",
)
def test_validation_chooses_the_lags(lesson):
    assert [path.attrs["diverged"] for path in lesson.runs.values()] == [True, False]
    assert lesson.chosen.features_.n_modes == 8 and lesson.chosen.features_.input_scale < 0.3
    assert lesson.chosen.lags_ == [0, 1, 2]
    assert typical(lesson.all_four, lesson) < 1 and 1.5 < typical(lesson.chosen, lesson) < 3


@says("Hénon drops by some twenty powers of ten at two rows, and gains nothing after.")
def test_henon(lesson):
    errors = lesson.henon_errors.astype(float)
    assert 18 < np.log10(errors[1] / errors[2]) < 24 and errors.min() > errors[2] / 3


@says("Mackey-Glass is precise only at 18 rows", "a whole window of eight does about as well")
def test_mackey_glass(lesson):
    ends, whole = lesson.mackey_errors["two ends"], lesson.mackey_errors["whole window"]
    assert ends[18] < ends.drop(18).min() / 100 and 1 / 3 < whole[8] / ends[18] < 3


@says("`look_back` rows of input, a `gap`, and `look_ahead` rows of target")
def test_windows(lesson):
    assert lesson.targets[0, 0, 0] == lesson.lorenz["z"].iloc[16 + 4]


@says(
    "(21 features)",
    "Iterating beats the direct jump by a wide margin.",
    "gives up a little at one step, and is several times better at 10 and 20",
    "by 100 steps chaos is catching up with all three",
)
def test_three_ways(lesson):
    direct, iterated, through = (column for _, column in lesson.ways.items())
    assert len(lesson.iterated.features_.outcomes_) == 21
    assert (direct / iterated).loc[5:20].min() > 100
    assert 1 < through[1] / iterated[1] < 5 and (iterated / through).loc[10:20].min() > 2.5
    assert lesson.ways.loc[100].min() > 0.05


@says("On a typical row the two are alike", "its MSE is over ten times that of the direct jump")
def test_iterating_fails_on_the_laser(lesson):
    direct, iterated = lesson.laser_misses.values()
    assert 0.5 < iterated.median() / direct.median() < 2 and iterated.mean() > 10 * direct.mean()
    assert len(iterated) < len(direct)


@says(
    "The error dips sharply at a delay of 17",
    "With the two newest values the free run is soon lost.",
    "With the right two it lies on the truth to the end.",
)
def test_the_lab(lesson):
    assert lesson.lag_errors[17] < lesson.lag_errors.drop(17).min() / 10
    newest, right = (abs(path - lesson.late["x"]) for path in lesson.my_runs.values())
    assert newest.iloc[:30].max() > 0.4 and right.max() < 0.15


@says("We go back to the full Lorenz state")
def test_a_student_changes_numbers():
    edits = {
        "n_photons=2": "n_photons=3",
        "depth = 10": "depth = 3",
        "range(4)": "range(1)",
        "31": "9",
    }
    run = bench.Run(STEM, edits)
    assert run.shown[-1].figures and "trained through 3 steps" in run.variables["ways"]
