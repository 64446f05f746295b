import bench
import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers

says = pytest.mark.says


def valid_time(figure):
    return bench.title_numbers(figure)[-1]


@says(
    "in batches of 100",
    "That is each training and validation row that has a next row, once.",
    "Shots that lost a photon are paid for and then discarded",
    "The single steps took two jobs. The free run took 150",
)
def test_the_bill(lesson):
    chip = lesson.model.features_
    sizes = [len(phases) for _, _, phases, _ in chip.logbook.batches]
    assert sum(sizes[:9]) == len(lesson.train) + len(lesson.val) - 2
    assert sizes[9:161] == [100, 49] + [1] * 150
    kept = chip.counts_table().filter(like="|").sum(axis=1) / lesson.SHOTS
    assert np.allclose(kept, 0.8**3 / (1 - 0.2**3), atol=0.005)


@says("Single steps lie on the truth, and the free run follows it for a while.")
def test_the_first_forecast(lesson):
    one, free = (
        ((path - lesson.test) / lesson.model.std_).dropna().abs()["x"]
        for path in lesson.forecasts.values()
    )
    assert one.max() < 0.05 and free.iloc[:20].max() < 0.4 < free.max()


@says("The second fit measured only the 548 rows that were missing.", "with no device")
def test_resuming_and_fitting_later(lesson):
    assert len(lesson.monday) == 300 + 548
    assert lesson.at_home.features_.device is None
    assert np.allclose(lesson.at_home.readout_.coef_, lesson.first_model.readout_.coef_)


@says(
    "About half is left. At 0.83 almost nothing is left.",
    "A phase offset of 0.03 rad, under two degrees, also costs about half.",
    "A drift of 1% can halve the valid time.",
)
def test_drift():
    times = bench.at_every_position(explorers.drift, valid_time)
    left = times / times[0.88, 0]
    assert 0.3 < left[0.87, 0] < 0.65 and 0.35 < left[0.88, 0.03] < 0.7
    assert left[0.83].max() < 0.2


@says(
    "Measuring again restores the valid time",
    "that is about three minutes",
    "They hold up within the range that they saw, and fade beyond.",
)
def test_two_cures(lesson):
    cures = pd.DataFrame(lesson.cures)
    left = cures / cures["Monday's counts"][0.88]
    assert (left["measured again"] > 0.8).all()
    assert (left["varied counts"][[0.88, 0.87, 0.86]] > 0.8).all()
    assert left["varied counts"][0.78] < 0.8
    assert len(lesson.varied) == len(lesson.monday)
    assert round(len(lesson.monday) * lesson.SHOTS / 5e6 / 60) == 3


@says("No: at any spread, an offset of 0.1 rad leaves less than half of the valid time.")
def test_varied_counts_do_not_cure_another_flaw():
    times = bench.at_every_position(explorers.wander, valid_time).unstack()
    working = times[times[0] > 0.7]
    assert len(working) >= 15 and (working[0.1] < working[0] / 2 + 0.05).all()
    assert times[0.1].max() < times[0].median() / 2


@says(
    "as many as the chip's 56",
    "Distinguishable photons are within scatter of Monday's chip",
    "a drift of 1% costs more than interference gained",
    "last several times as long",
)
def test_the_controls(lesson):
    monday, drifted, unlike, fourier = (times.median() for times in lesson.rivals.values())
    assert lesson.fourier.features_.n_components == len(lesson.model.features_.outcomes_) == 56
    assert drifted < unlike < monday + 0.2 and monday - unlike < 0.4
    assert fourier > 3 * monday


@says("the error exceeds the shot noise", "within 0.05 of 1")
def test_the_characterised_chip(lesson):
    assert lesson.shot_noise < lesson.misses.std() < 0.002
    U = lesson.ideal.unitaries_[0]
    qh.PhotonicReservoir(6, 3, unitaries=[0.951 * U, 1.049 * U]).fit(lesson.rows)
    with pytest.raises(ValueError, match="singular"):
        qh.PhotonicReservoir(6, 3, unitaries=[U, 1.051 * U]).fit(lesson.rows)


@says("writes the settings and both matrices as plain numbers")
def test_the_trained_circuit_comes_back(lesson):
    assert np.array_equal(lesson.before, lesson.after)
    assert not np.allclose(lesson.shared.unitaries_, lesson.ideal.unitaries_, atol=0.01)


@says(
    "Without drift that is about 1.",
    "At 0.87 the alarm already reads about 2, and there your correction wins back much of what",
    "After a large drift it falls far short of a refit",
)
def test_the_lab(lesson):
    assert 0.8 < lesson.alarms[0.88] < 1.2 and 1.7 < lesson.alarms[0.87] < 2.5
    stale, refitted = lesson.cures["Monday's counts"], lesson.cures["measured again"]
    assert lesson.mine[0.87] - stale[0.87] > 0.4 * (stale[0.88] - stale[0.87])
    assert lesson.mine[0.78] < 0.6 * refitted[0.78]
