import numpy as np
import pandas as pd
import pytest
import torch
from reservoirpy.nodes import NVAR
from scipy.stats import multinomial
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

import qorc_helpers as qh
from qorc_helpers import baselines, fellner


def test_the_tutorial_is_reproduced_and_leaves_torchs_seed_alone(rough):
    before = torch.get_rng_state()
    model = baselines.tutorial().fit(*rough[:2])
    assert 0.0022 < qh.errors(model.predict(rough[2]), rough[2])["MSE"].mean() < 0.0088
    assert torch.equal(before, torch.get_rng_state())


def test_echo_state_equals_reservoirpys_own_run(X):
    network = baselines.EchoState(units=40, spectral_radius=0.9).fit(X)
    assert np.allclose(network.transform(X.reshape(1, -1))[0], network.node_.run(X)[-1], 0, 1e-14)


def test_the_nvar_contender_shows_its_readout_what_reservoirpy_would(rough):
    model, grid = baselines.contenders()["NVAR"]
    for settings in ParameterGrid(grid):
        fitted = clone(model).set_params(**settings).fit(rough[0])
        z = fitted.z_scores(rough[1])[1]
        ours = fitted.dynamics_.examples(z)[0][-1]
        theirs = NVAR(delay=settings["window"], order=settings["features__degree"][0]).run(z[:-1])
        assert np.allclose(np.sort(ours), np.sort(theirs[-1]))


def test_every_contender_has_six_settings():
    sizes = {name: len(ParameterGrid(grid)) for name, (_, grid) in baselines.contenders().items()}
    assert sizes.pop("persistence") == 1 and set(sizes.values()) == {6}


def test_the_laser_contender_is_classical_light():
    """Its photons leave independently, each as the power of a classical wave is shared."""
    phases = np.array([0.3, -1.2, 0.7, 0, 0])
    laser = baselines.contenders(5, 3)["post-selected laser"][0].features
    features = laser.set_params(input_scale=1).fit_transform([phases[:3]])[0]
    first, second = laser.unitaries_
    powers = abs(second @ (np.exp(1j * phases) * first[:, 0])) ** 2
    assert np.allclose(features, multinomial.pmf(laser.outcomes_, 3, powers))


def test_compare_and_verdict(rough):
    scores = baselines.compare(qh.Forecaster().fit(*rough[:2]), *rough)
    assert scores.is_monotonic_decreasing and "beats both" in baselines.verdict(scores)
    tie = pd.Series({"persistence": 1.0, "linear": 2.0, "reservoir": 0.95})
    for mse, scatter in [(0.95, 0.0), (0.7, 0.2)]:  # too small; too uncertain
        tie["reservoir"], tie.attrs["scatter"] = mse, {"persistence": scatter}
        assert "does not clearly beat persistence" in baselines.verdict(tie)


@pytest.mark.parametrize("data, k", [("lorenz_1000", 13), ("mackey_1000", 140)])
def test_the_benchmark_follows_its_protocol(data, k):
    series = qh.load_dataset(data)
    rows, n = series.to_numpy(), 1000 - 16 - k
    targets = np.arange(n) + 16 + k - 1
    train, val, _ = fellner.split(data, k)
    assert len(train) - 1 == targets[int(0.6 * n) - 1]
    assert val.index[[16, -1]].equals(series.index[targets[[int(0.6 * n), int(0.8 * n) - 1]]])
    test = targets[int(0.8 * n) :]
    expected = np.mean(((rows[test] - rows[test - k]) / np.ptp(rows, axis=0)) ** 2)
    assert fellner.score(baselines.persistence().fit(train), data, k) == pytest.approx(expected)


@pytest.mark.parametrize("steps", [1, 10])
def test_rivals_look_as_far_ahead_as_a_direct_model(rough, steps):
    model = qh.Forecaster(qh.PhotonicReservoir(5, 2), horizon=10).fit(*rough[:2])
    scores = baselines.compare(model, *rough, steps=steps)
    z = rough[2].to_numpy() / model.std_
    assert scores["persistence"] == pytest.approx(np.mean((z[10:] - z[:-10]) ** 2), rel=0.15)
    assert scores["linear"] > 0.05  # one row ahead it is below 0.001
    with pytest.raises(ValueError, match="steps=10"):
        baselines.compare(model, *rough, steps=3)


@pytest.mark.parametrize("pace", [0.01, 0.3, 1.0])
@pytest.mark.parametrize("offset, dtype", [(0, "float64"), (1e4, "float64"), (0, "float32")])
def test_on_a_sine_the_linear_model_is_not_beaten(pace, offset, dtype):
    parts = qh.split((offset + np.sin(pace * np.arange(1000))).astype(dtype))
    scores = baselines.compare(qh.Forecaster(window=2).fit(*parts[:2]), *parts)
    assert "does not clearly beat the linear model" in baselines.verdict(scores)


@pytest.mark.parametrize("model", [qh.Forecaster(), qh.PhotonicReservoir()])
def test_only_a_fitted_forecaster_is_scored(rough, model):
    for call in [
        lambda: baselines.compare(model, *rough),
        lambda: fellner.score(model, "lorenz_1000", 1),
        lambda: qh.valid_times(model, rough[2], 0.9),
        lambda: qh.lyapunov_spectrum(model, rough[2]),
    ]:
        with pytest.raises(ValueError, match="not fitted. Call|must be a fitted Forecaster"):
            call()
