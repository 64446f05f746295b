import bench
import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.signal import find_peaks

from qorc_helpers import explorers

says = pytest.mark.says


def curves(draw, value):
    """The lines of the last axes that one of the lesson's own sliders draws."""
    draw(value)
    lines = [line.get_ydata() for line in plt.gcf().axes[-1].lines]
    plt.close()
    return np.array(lines)


def highest_frequency(curve):
    """Of a curve that goes once round, with both ends included."""
    return np.flatnonzero(abs(np.fft.rfft(curve[:-1])) > 1e-9).max()


@says(
    "Each is one less than the number of features",
    "The baseline's three features carry two numbers",
)
def test_ranks(lesson):
    tables = {kind: each.transform(lesson.scaled) for kind, each in lesson.kinds.items()}
    assert all(lesson.rank(table) == table.shape[1] - 1 for table in tables.values())
    assert tables["unbunched"].shape[1] == 3


@says("cannot tell (x, y, z) from (x + c, y + c, z + c)", "The cure is a fourth mode")
def test_the_blind_direction(lesson):
    assert np.ptp(lesson.first["3 modes"]) < 1e-12 and np.ptp(lesson.first["4 modes"]) > 0.01


@says("One photon gave one peak per turn.", "Three. Each further photon adds a peak")
def test_the_slider_built_in_the_open(lesson):
    for n_photons in range(lesson.slider.min, lesson.slider.max + 1):
        turn = curves(lesson.draw_feature, n_photons)[0, :-1]
        from_a_dip = np.roll(turn, -turn.argmin())
        assert len(find_peaks(from_a_dip)[0]) == n_photons


@says(
    "Only with `fock`, where they rise from 7 to 462.",
    "With `unbunched` there are 7, 21, 35, 35 and 21",
    "Mode means stay seven single smooth waves",
)
def test_the_photon_explorer():
    def read(figure):
        waves = [highest_frequency(line.get_ydata()) for line in figure.axes[0].lines]
        return bench.title_numbers(figure)[0], max(waves)

    found = bench.at_every_position(explorers.photons, read).unstack()
    assert [count for count, _ in found["fock"]] == [7, 28, 84, 210, 462]
    assert [count for count, _ in found["unbunched"]] == [7, 21, 35, 35, 21]
    assert set(found["mode_means"]) == {(7, 1)}


@says("Past frequency n there is nothing but rounding error.")
def test_frequencies(lesson):
    assert list((lesson.sizes > 1e-12).sum()) == [2, 3, 5]


@says(
    "has 330 features, but they span only the 309 waves: 308 independent ones", "adds up 35 routes"
)
def test_the_rank_of_the_default_circuit(lesson):
    assert lesson.n_waves(4) == (35, 309)
    assert (lesson.default.shape[1], lesson.rank(lesson.default)) == (330, 308)


@says("gives the same numbers")
def test_the_series_equals_merlin(lesson):
    assert abs(lesson.reservoir.transform(lesson.scaled) - lesson.features).max() < 1e-12


@says(
    "A smaller scale makes each feature calmer, and the weak directions far weaker.",
    "Near 0.15 all stand above rounding error but the last",
    "at 0.001 about half have sunk into it.",
)
def test_the_lab(lesson):
    scales = np.logspace(0, -3, 31)  # the slider's steps
    strengths = np.array([curves(lesson.draw_scale, scale)[0] for scale in scales])
    assert (np.diff(strengths[:, 20]) < 0).all()
    assert strengths[scales > 0.12, :-1].min() > 1e-13 and strengths[:, -1].max() < 1e-14
    assert 0.4 < (strengths[-1] < 1e-15).mean() < 0.6
