import bench
import matplotlib.pyplot as plt
import numpy as np
import pytest

from qorc_helpers import explorers, fellner

says = pytest.mark.says


@says("reports well under half the true error", "the test score stays honest")
def test_picking(lesson):
    on_test, on_validation = map(np.median, lesson.reported.values())
    assert on_test < 0.42 and on_validation == pytest.approx(1, abs=0.1)


@says(
    "The weakest ridge at a scale of 1 fits the training rows best",
    "over a thousand times worse on new rows than the best setting",
    "which has a small scale and a moderate ridge",
    "At a scale of 3 the features wiggle too fast to fit even the training rows well.",
)
def test_the_settings_sliders():
    def read(figure):
        return [np.mean(line.get_ydata()) for line in figure.axes[0].lines]

    found = bench.at_every_position(explorers.settings, read)
    training, validation = found.str[0], found.str[1]
    assert training.idxmin() == (1.0, 1e-12) and validation[1.0, 1e-12] > 1000 * validation.min()
    scale, alpha = validation.idxmin()
    assert scale <= 0.1 and 1e-8 <= alpha <= 1e-2
    assert (training.unstack().idxmax() == 3.0).all() and training[3.0].min() > 1e-4


@says("More photons help at small scales, and the largest scale hurts.")
def test_photons_and_scale(lesson):
    errors = lesson.by_photons
    assert (errors.loc[4, :0.3] < errors.loc[1, :0.3] / 2).all()
    assert (errors.idxmax(axis=1) == 3.0).all()


@says("tries every combination of some settings")
def test_a_student_adds_a_setting_to_the_grid(run, lesson):
    (cell,) = (cell for cell in run.cells if "by_photons =" in cell.source)
    wider = cell.source.replace("[1, 2, 3, 4]", '[2], "features__n_modes": [5, 6]')
    exec(wider, names := dict(run.variables))
    plt.close("all")
    assert len(names["best"].search_) == 10 and names["by_photons"].shape == (1, 5)
    assert (names["by_photons"].loc[2] <= 1.01 * lesson.by_photons.loc[2]).all()


@says("The window matters most of all.")
def test_the_window(lesson):
    assert (lesson.table[16] < lesson.table[1] / 1000).all()
    assert (lesson.table.max() / lesson.table.min()).max() < 100
    assert lesson.by_photons.max(axis=None) < 100 * lesson.by_photons.min(axis=None)


@says("Ridge beats them all on the same features: see 2 photons at scale 0.3")
def test_the_mlp(lesson):
    assert lesson.found.min(axis=None) > lesson.by_photons.loc[2, 0.3]
    assert lesson.mlp.lags == lesson.four_rows.lags


@says("at least five times lower on all nine pairs", "three gains, above $10^{15}$")
def test_the_benchmark(lesson):
    assert len(lesson.gain) == 9 and (lesson.gain > 5).all()
    assert (lesson.gain["henon_1000"] > 1e15).all()


@says(
    "Predicting directly, the photonic reservoir loses to the published models.",
    "the classical features win just as the photonic ones do",
)
def test_what_the_gain_is_due_to(lesson):
    published, direct, _, photonic, classical = lesson.why.to_numpy()
    assert (direct > published).all() and (classical < published / 5).all()
    assert (abs(np.log10(classical / photonic)) < 0.5).all()


@says("Your model beats the published ones at k=1, and loses to them at 70 and 140")
def test_the_lab(lesson):
    published, direct, iterated = lesson.mine.to_numpy().T
    assert list(direct < published) == [True, False, False] and (iterated < published).all()


@says("You will write their protocol, to the row")
def test_the_lab_cuts_as_the_package_does(lesson):
    for k in lesson.mine.index:
        targets = lesson.benchmark_parts(lesson.benchmark_samples(lesson.values, 16, k)[1])
        for mine, rows in zip(targets, fellner.split("mackey_1000", k, direct=True), strict=True):
            assert np.array_equal(mine, rows.iloc[16 + k - 1 :])
