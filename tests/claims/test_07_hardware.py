import numpy as np
import pandas as pd
import perceval as pcvl
import pytest

import qorc_helpers as qh
from qorc_helpers import explorers
from qorc_helpers.explorers.lesson_07 import expected_mse, fit_device
from qorc_helpers.explorers.shared import lorenz_parts

says = pytest.mark.says
TEST = lorenz_parts()[2]
DEVICE = {name: slider.start for name, slider in explorers.device.sliders.items()}


def along(explorer, name, **fixed):
    """The model at each position of one slider."""
    return {each: fit_device(**fixed | {name: each}) for each in explorer.sliders[name].options}


def errors(models):
    return pd.Series({key: expected_mse(model) for key, model in models.items()})


def valid_time(model):
    return qh.valid_times(model, TEST, 0.9056, 100).median()


@says("One more digit costs a hundred times the shots.")
def test_shot_noise(lesson):
    assert np.allclose(np.divide(lesson.miss[:-2], lesson.miss[2:]), 10, rtol=0.2)


@says("Expecting the noise lowers the error some fifty times.")
def test_the_aware_readout(lesson):
    assert 25 < lesson.mse["naive"] / lesson.mse["aware"] < 100


@says(
    "The two are close",
    "a million shots per step give about 2 Lyapunov times",
    "with exact probabilities, about 7",
    "ten times the shots win back at most about one Lyapunov time",
)
def test_both_readouts(lesson):
    curves = pd.DataFrame(lesson.curves)
    assert np.ptp(curves.to_numpy(), axis=1).max() < 0.7 and 6 < lesson.exact < 8
    assert curves.loc[10**6].between(1.5, 2.6).all()
    assert curves.diff().max(axis=None) / 2 < 1.3  # the budgets are two decades apart


@says("The expected MSE of one step has no scatter: it is the error with exact probabilities")
@pytest.mark.parametrize(
    "settings",
    [{"shots": 1e5}, {"g2": 0.1}, {"measurement": "unbunched", "transmittance": 0.5}, DEVICE],
)
def test_the_expected_mse_is_the_mean_of_sampled_ones(settings):
    model, rows = fit_device(**settings), TEST.iloc[:701]
    before = expected_mse(model)
    sampled = [qh.errors(model.predict(rows), rows)["MSE"] / model.std_**2 for _ in range(10)]
    assert expected_mse(model) == before == pytest.approx(np.mean(sampled), rel=0.05)


@says(
    '`"fock"` has up to $10^8$ shots, clicks with ten times as many have a lower MSE.',
    "their 41 features level off, between 5 and 6 Lyapunov times",
    "has only 20 features, and never gets past about 1.4",
)
def test_the_shots_slider():
    kinds = explorers.shots.sliders["measurement"].options
    fock, clicks, unbunched = (along(explorers.shots, "shots", measurement=kind) for kind in kinds)
    wins = errors(clicks).shift(-1) < errors(fock)
    assert wins.loc[:1e8].all() and not wins.loc[1e9:].any()
    assert [len(each[1e6].features_.outcomes_) for each in (clicks, unbunched)] == [41, 20]
    assert 4.8 < valid_time(clicks[1e12]) < 6
    assert expected_mse(clicks[1e12]) > 0.7 * expected_mse(clicks[1e11])
    assert 1.1 < max(map(valid_time, unbunched.values())) < 1.6


@says(
    "we get the same features as without loss, but we pay in discarded runs",
    "half the transmittance keeps an eighth of the runs",
)
def test_post_selection(lesson):
    lossless = lesson.chip(measurement="unbunched").fit_transform(lesson.scaled)
    assert np.allclose(lesson.lossy.transform(lesson.scaled), lossless)
    assert all(abs(runs - lesson.kept[1] * t**3) <= 1 for t, runs in lesson.kept.items())


@says(
    "Clicks, as at every transmittance. At 0.05 their MSE is over ten times lower",
    "even they last less than half a Lyapunov time",
    "At 0.01, post-selection keeps too few runs to learn from.",
)
def test_the_loss_slider():
    clicks = along(explorers.loss, "transmittance")
    lowest, *others = clicks
    selected = {t: fit_device(measurement="unbunched", transmittance=t) for t in others}
    ratios = errors(selected) / errors(clicks).drop(lowest)
    assert ratios.min() > 1 and ratios[0.05] > 10 and valid_time(clicks[0.05]) < 0.5
    with pytest.raises(ValueError, match="keep no run"):
        fit_device(measurement="unbunched", transmittance=lowest)


@says(
    "Each step towards identical photons lowers the MSE, about 2.5 times in all",
    "the valid time rises from about 1.1 to 1.7",
)
def test_the_indistinguishability_slider():
    models = along(explorers.distinguishability, "indistinguishability")
    mse = errors(models)
    assert mse.is_monotonic_decreasing and mse[0] / mse[1] == pytest.approx(2.5, abs=0.1)
    assert [valid_time(models[end]) for end in (0, 1)] == pytest.approx([1.1, 1.7], abs=0.25)


@says(
    "Identical photons win in all eight. Distinguishable ones have about two to five times",
    "the probabilities of identical photons swing further than those of distinguishable ones",
)
def test_interference_helps(lesson):
    identical, distinguishable, laser = map(np.array, lesson.by_seed.values())
    ratios = distinguishable / identical
    assert len(ratios) == 8 and 1.5 < ratios.min() < 2.5 and 4.5 < ratios.max() < 6.2
    assert (laser > 1.3 * identical).all()
    for seed in range(8):
        chips = [lesson.chip(random_state=seed, **light) for light in lesson.lights.values()]
        swings = [chip.fit_transform(lesson.scaled).std(axis=0).sum() for chip in chips]
        assert swings[0] > 1.2 * swings[1]


@says("Under shot noise, interference helps.")
@pytest.mark.parametrize("seed", range(8))
def test_it_helps_also_with_a_tuned_input_scale(lesson, seed):
    grid, mse = {"features__input_scale": [0.3, 0.45, 0.6, 0.9, 1.2]}, []
    for light in lesson.lights.values():
        chip = lesson.chip(random_state=seed, shots=1e6, **light)
        model = qh.Forecaster(chip, qh.ShotNoiseReadout())
        mse.append(expected_mse(qh.search(model, grid, lesson.train, lesson.val, steps=1)))
    assert min(mse[1:]) > 1.5 * mse[0]


@says("A g2 of 0.02 adds about 3% to the MSE, and even 0.4 does not double it.")
def test_the_g2_slider():
    mse = errors(along(explorers.g2, "g2"))
    assert mse.is_monotonic_increasing and mse[0.4] < 2 * mse[0]
    assert mse[0.02] / mse[0] == pytest.approx(1.03, abs=0.01)


@says("Photon loss is the flaw that matters most.")
def test_each_flaw_alone(lesson):
    *mild, loss, whole = [times.median() for times in lesson.costs.values()]
    assert max(loss, whole) < 0.4 * min(mild)


@says(
    "20 seconds per step buy about one Lyapunov time",
    "That is 37 steps, so the forecast takes 12 minutes.",
    "A hundred times as long buys little more than two Lyapunov times.",
)
def test_the_price(lesson):
    price = lesson.price["the device"]
    assert 0.7 < price[20] < 1.4 and 1.8 < price[2000] < 2.8
    steps = 1 / (0.9056 * np.diff(lesson.test.index).mean())
    assert (round(steps), round(20 * steps / 60)) == (37, 12)


@says(
    "The sliders start at $10^8$ shots, or 20 seconds per step.",
    "Doubling it divides the MSE by about 2.6.",
    "Fully identical photons take off about 12%, and a g2 of 0 about 4%.",
    "A transmittance of 0.2 is worth more than ten times the shots.",
)
def test_the_device_sliders(lesson):
    assert lesson.flaws | {"shots": 20 * 5e6} == DEVICE
    now = expected_mse(fit_device(**DEVICE))
    shots, loss, alike, g2 = (errors(along(explorers.device, k, **DEVICE)) / now for k in DEVICE)
    assert all(each.is_monotonic_decreasing for each in (shots, loss, alike, g2[::-1]))
    assert [1 / loss[0.1], alike[1], g2[0]] == pytest.approx([2.6, 0.88, 0.96], rel=0.015)
    assert loss[0.2] < shots[1e9]


@says("Loss multiplies the shots needed.")
@pytest.mark.parametrize(
    "overlap, g2",
    [(0.0, 0.0), (0.0, 0.4), (1.0, 0.0), (1.0, 0.4), (0.88, 0.02), (0.25, 0.01), (0.25, 0.02)],
)
def test_more_shots_and_less_loss_always_help(overlap, g2):
    """All shots and all losses. Heavy loss with a little g2 makes the rarest outcomes."""
    source = {"indistinguishability": overlap, "g2": g2}
    mse = [
        errors(along(explorers.device, "transmittance", shots=shots, **source))
        for shots in explorers.device.sliders["shots"].options
    ]
    assert (np.diff(mse, axis=0) < 0).all() and (np.diff(mse, axis=1) < 0).all()


@says("a g2 of 0.4 lowers the MSE a little")
def test_extra_photons_help_a_starved_device():
    pure, impure = (fit_device(**DEVICE | {"shots": 1e6, "g2": g2}) for g2 in (0, 0.4))
    assert 0.8 < expected_mse(impure) / expected_mse(pure) < 0.97


@says("Without loss the two counts agree.", "one pulse in seven", "14 million of its shots")
def test_quandelas_shots(lesson):
    computer = pcvl.SimulatedComputer("SLOS")
    computer.noise = lesson.device
    factory = pcvl.ExecutionFactory(computer, lesson.experiment)
    factory.add_iteration(circuit_params={"px0": 0.1, "px1": 0.2, "px2": 0.3})
    lit = factory.probs()["results_list"][0]["global_perf"]
    assert list(lesson.lit.values()) == [100, round(100 * lit)] == [100, 14]


@says("With the dark pulses left out of both, they agree within shot noise.")
def test_the_computer(lesson):
    exact, sampled = lesson.both["exact"], lesson.both["sampled"]
    assert (abs(sampled - exact) < 5 * np.sqrt(exact / len(lesson.samples)) + 2e-4).all()


@says(
    "The perfect chip's probabilities times your matrix are the lossy chip's.",
    "No, roughly a hundred times: that is how far the curve moves to the right.",
)
def test_the_lab(lesson):
    chip = lesson.chip(measurement="clicks", noise=pcvl.NoiseModel(transmittance=0.3))
    theirs = pd.DataFrame(chip.fit_transform(lesson.scaled[:-1]).T, chip.outcomes_).sort_index()
    assert np.allclose(lesson.lossy_features(0.3), theirs.T)
    mine = pd.DataFrame(lesson.mine)
    perfect, lossy = np.log(mine["100% arrive"]), np.log(mine["10% arrive"])
    decades = np.log10(mine.index.to_numpy(float))
    shifts = np.interp(-perfect.loc[10**4 : 10**7], -lossy, decades) - [4, 5, 6, 7]
    assert shifts.min() > 1.5 and shifts.max() < 2.7
