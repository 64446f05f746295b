import ast

import bench
import matplotlib.pyplot as plt
import numpy as np
import pytest
from answers import lesson_04

from qorc_helpers import explorers

says = pytest.mark.says


@says("the same network has an MSE over a thousand times larger")
def test_teacher_forcing(lesson):
    assert lesson.scores["MSE, free running"] > 1000 * lesson.scores["MSE, teacher forcing"]
    at_once = lesson.baseline.rollout(lesson.rough_test.iloc[:1], n_steps=149)
    assert np.allclose(lesson.free, at_once, atol=0.01)


@says("by about a factor e per Lyapunov time", "it starts some ten digits lower")
def test_error_growth(lesson):
    good, baseline = lesson.growth["330 features, ridge"], lesson.growth["baseline"]
    assert 8.5 < np.log10(baseline.iloc[0] / good.iloc[0]) < 12.5
    early = good.loc[: (good > 0.4).idxmax()]
    assert np.polyfit(early.index, np.log(early), 1)[0] == pytest.approx(1, abs=0.2)


@says(
    "For six Lyapunov times and more, the ring sits on the dot",
    "It passes 0.4 near 9 Lyapunov times, and from then on each goes its own way.",
)
def test_the_race():
    move = explorers.race.draw(bench.Figure())
    time, error = map(np.asarray, move(599)[2].get_data())
    assert error[0] < 1e-5 and error[time < 6].max() < 0.1
    assert 8 < time[np.argmax(error > 0.4)] < 10 and np.median(error[time > 11]) > 0.6


@says(
    "from 1 or 2 Lyapunov times to 25",
    "A larger reservoir gives a more precise step",
    "the largest reservoir loses most of its lead",
)
def test_the_ladder(lesson):
    *growing, rough = [times.median() for times in lesson.times.values()]
    assert growing == sorted(growing) and growing[0] < 2.5 and growing[-1] > 25 > 4 * rough


@says(
    "With one photon ridge has too few features, and an MLP of eight units or more beats it.",
    "With two there is little to choose. From three on, ridge pulls away",
    "at no size does it reach 3 Lyapunov times",
)
def test_photons_or_hidden_units():
    found = bench.at_every_position(explorers.rollout, bench.title_numbers)
    mlp, ridge = found.str[-2].unstack(), found.str[-1].unstack()  # photons by hidden size
    assert (mlp.loc[1, 8:] > ridge.loc[1, 8:]).all() and abs(mlp.loc[2].max() - ridge[16][2]) < 1
    assert ridge[16].is_monotonic_increasing and ridge[16][3] > 5 and mlp.max(axis=None) < 3


@says("The shape is the same.")
def test_the_climate(lesson):
    assert np.allclose(lesson.late.std(), lesson.test.std(), rtol=0.1)


@says("For any that you leave out, the course's own stands in.", "The median is above 24")
def test_the_lab_with_borrowed_parts(lesson):
    assert len(lesson.my_times) == 50 and 24 < np.median(lesson.my_times) < 30


@says("Perceval, MerLin and NumPy, and no `Forecaster`", "paste them at the end of the next cell")
def test_the_five_labs_add_up(run):
    """The solutions of labs 1 to 4 are pasted in, and the package is taken away."""
    variables = {name: value for name, value in run.variables.items() if name != "qh"}
    for stem in list(bench.SCRIPTS)[1:5]:
        for function in bench.solutions(stem).values():
            exec(ast.unparse(function), variables)
    assert all(function.__module__ != "__main__" for function in variables["earlier"])
    for cell in run.cells[-4:]:
        exec(cell.source, variables)
    plt.close("all")
    assert all(function.__module__ == "__main__" for function in variables["earlier"])
    assert 24 < np.median(variables["my_times"]) < 30


@says("Bring your functions from labs 1 to 4")
@pytest.mark.parametrize("name", ["ridge_weights", "fit_readout"])
def test_whatever_lab_4_accepts_is_precise_enough(run, name):
    """Other routes to ridge may cost a digit. Multiplying by Y last would leave only 15."""
    for answer in lesson_04.ANSWERS[name].right:
        variables = run.variables | {name: answer}
        for cell in run.cells[-4:]:
            exec(
                cell.source.replace("if exercises.passed", "if True or exercises.passed"), variables
            )
        plt.close("all")
        assert np.median(variables["my_times"]) > 22


@says("Now break it: try three photons, an input scale of 1, or `alphas` that start at 1e-10")
@pytest.mark.parametrize(
    "old, new", [("n_photons=4", "n_photons=3"), ("scale=0.15", "scale=1"), ("(-30,", "(-10,")]
)
def test_breaking_the_lab_costs_time_and_raises_nothing(run, old, new):
    variables = dict(run.variables)
    for cell in run.cells[-4:]:
        exec(cell.source.replace(old, new), variables)
    plt.close("all")
    assert 0 < np.median(variables["my_times"]) < 20
