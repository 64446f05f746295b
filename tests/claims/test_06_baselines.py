import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_approximation import RBFSampler

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.exercises import lesson_06
from qorc_helpers.explorers.lesson_06 import times_under_noise

says = pytest.mark.says


def medians(times):
    return pd.Series({name: each.median() for name, each in times.items()})


@says("The classical features do at least as well.")
def test_waves_against_photons(lesson):
    waves, photons = (qh.valid_times(m, lesson.test, 0.9056).median() for m in lesson.both.values())
    assert waves > photons - 1 > 22


@says("at most 330 features, and six settings")
def test_the_contest_is_fair(lesson):
    for name, model in lesson.best.items():
        assert model.readout_.n_features_in_ - 3 * model.window_ <= 330
        assert len(model.search_) == (1 if name == "persistence" else 6)


@says(
    "Six contenders end between about 25 and 28 Lyapunov times, and the photons are not in front.",
    "Distinguishable photons do as well as identical ones",
    "The laser does about as well too",
)
def test_the_contest(lesson):
    times = medians(lesson.times)
    assert times.between(23.5, 30).sum() == 6 and (times < 20).sum() == len(times) - 6
    light = times[["identical photons", "distinguishable photons", "post-selected laser"]]
    assert np.ptp(light) < 2.5 and light.max() < times.max()


@says("The number of features matters far more than the seed, or the kind of feature.")
def test_luck_and_size(lesson):
    lowest, highest = lesson.by_size.min().min(axis=1), lesson.by_size.max().max(axis=1)
    assert lowest[330] > 22 and highest[56] < 15
    assert (highest - lowest).max() < (lowest[330] - highest[21]) / 2
    assert lesson.polynomials[55] < 15 and lesson.polynomials[285] > 22


@says("run for 50,000 steps", "The model stays on the attractor and draws the same tent.")
def test_the_return_map(lesson):
    run, learnt, true = lesson.long_run, lesson.learnt, lesson.true
    assert len(run) == 50_000 and run.abs().max(axis=None) < 50
    assert np.allclose(run.std(), lesson.test.std(), rtol=0.05)
    order = learnt[:-1].argsort()
    assert np.median(abs(np.interp(true[:-1], learnt[order], learnt[1:][order]) - true[1:])) < 0.05


@says("All three agree", "the published value is 2.062")
def test_the_spectrum(lesson):
    assert np.allclose(lesson.spectrum, [0.9056, 0, -14.5723], rtol=0.02, atol=0.03)
    assert lesson.kaplan_yorke(lesson.spectrum) == pytest.approx(2.062, abs=0.005)


@says(
    "Apart from persistence and the linear model, all now last between about 2 and 4",
    "NVAR, far behind on clean data, is level with the large feature maps",
)
def test_the_noisy_contest(lesson):
    clean, noisy = medians(lesson.times), medians(lesson.noisy_times)
    assert noisy.drop(["persistence", "linear"]).between(1.5, 4.5).all()
    large = clean > 23
    assert clean["NVAR"] < 8 and abs(noisy["NVAR"] - noisy[large].median()) < 0.7


@says(
    "From $10^{-5}$ up, each factor of ten costs roughly two Lyapunov times",
    "At $10^{-6}$ and below, the models' own errors are the larger, and the noise hardly matters.",
)
def test_the_noise_slider():
    levels = explorers.observation_noise.sliders["level"].options
    times = pd.DataFrame({level: medians(times_under_noise(level)) for level in levels}).T
    costs = -np.diff(times.loc[1e-5:], axis=0)
    assert costs.min() > 1 and costs.max() < 3.5 and 1.8 < costs.mean() < 2.6
    assert abs(times.loc[:1e-6] - times.loc[0]).max(axis=None) < 0.7


@says(
    "The powers alone last about one Lyapunov time.",
    "Their products last about 25, and from some starts they beat the photons.",
    "They are the very features of the post-selected laser",
)
def test_the_lab(lesson):
    assert 0.5 < lesson.meters.median() < 1.5 and 23 < lesson.products.median() < 28
    assert 0.1 < lesson.share < 0.8
    laser = lesson.best["post-selected laser"].features_
    states = np.random.default_rng(0).normal(size=(5, 3))
    mine = lesson.laser_features(states, laser.input_scale, lesson.pattern_chances, lesson.outcomes)
    assert np.allclose(mine, laser.transform(states), rtol=0, atol=1e-12)


@says("We write its `transform` out")
def test_the_waves_are_those_of_scikit_learn(lesson):
    states = np.random.default_rng(0).normal(size=(5, 3))
    waves = lesson.waves.features_
    theirs = RBFSampler(**waves.get_params()).fit_transform(states)
    assert np.allclose(waves.transform(states), theirs, rtol=0, atol=1e-14)


@says("Loops are too slow for the race")
def test_a_slow_answer_is_told_so_and_sits_the_race_out(lesson, monkeypatch, capsys):
    mine, outcomes = lesson.pattern_chances, lesson.outcomes
    clock = iter([0, 0.002, 0, 0.2])  # a quick call, then a slow one
    monkeypatch.setattr(lesson_06, "thread_time", lambda: next(clock))
    assert lesson_06.quick_enough(mine, outcomes) is mine
    assert capsys.readouterr().out == ""
    stand_in = lesson_06.quick_enough(mine, outcomes)
    assert "about 5 min" in capsys.readouterr().out
    powers = np.random.default_rng(0).dirichlet(np.ones(8), 3)
    assert stand_in is not mine and np.allclose(stand_in(powers, outcomes), mine(powers, outcomes))
