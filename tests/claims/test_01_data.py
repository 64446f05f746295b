import bench
import numpy as np
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers

says = pytest.mark.says


@says("From row 0 alone the solver lands on row 1.")
def test_one_state_is_enough(lesson):
    first, second = lesson.series.to_numpy()[:2]
    assert abs(lesson.solved - second).max() < 0.01 * abs(first - second).max()


def parting(figure):
    time, distance = figure.axes[1].lines[0].get_data()
    parted = time[np.argmax(distance > 5)]
    assert bench.title_numbers(figure) == [pytest.approx(parted, abs=0.051)]
    return parted


@says(
    "With a gap of 0.001 the twins part after about 9 units of time.",
    "the twins part when it passes 5",
    "they part after about 16",
    "or 2.5 units of time",
    "one move of the slider may add almost nothing, and another three times as much",
)
def test_the_butterfly():
    times = bench.at_every_position(explorers.butterfly, parting)
    assert 8 < times[1e-3] < 10 and 15 < times[1e-6] < 17.5
    gains = -times.diff().dropna()
    assert gains.mean() == pytest.approx(2.5, abs=0.3)
    assert 0 <= gains.min() < 0.5 and 6.5 < gains.max() < 9


@says("`qh.split` makes this 70 / 15 / 15 cut")
def test_the_split(lesson):
    for mine, theirs in zip(lesson.parts.values(), qh.split(lesson.series), strict=True):
        assert mine.equals(theirs)


@says("z is around 24 while x is around 0", "Only the training part has mean 0")
def test_scaling(lesson):
    assert abs(lesson.mean["z"] - 24) < 1 and abs(lesson.mean["x"]) < 0.5 * lesson.std["x"]
    off = {name: part.mean().abs().max() for name, part in lesson.scaled.items()}
    assert off["train"] < 1e-12 and min(off["val"], off["test"]) > 0.1


@says(
    "700 rows give 699 pairs",
    "the next value is close to the present one",
    "which no straight line can follow",
)
def test_pairs(lesson):
    inputs, targets = lesson.inputs, lesson.targets
    assert len(inputs) == 699 and np.corrcoef(inputs[:, 2], targets[:, 2])[0, 1] > 0.9
    assert abs(np.corrcoef(inputs[:, 0], (targets - inputs)[:, 2])[0, 1]) < 0.3


@says(
    "follow the truth for about 90 steps, between two and three Lyapunov times",
    "Near time 24 they slip, and by 26 they are on the wrong wing.",
)
def test_the_lab(lesson):
    error = (((lesson.forecast - lesson.later) / lesson.std) ** 2).mean(axis=1) ** 0.5
    assert len(error) == 300 and error.iloc[0] < 1e-12
    assert 80 < np.argmax(error > 0.4) < 100 and error.iloc[150:].median() > 0.5
    assert 23.5 < (error > 0.4).idxmax() < 24.5
    assert (lesson.forecast["x"] * lesson.later["x"]).asof(26.0) < -20
