import numpy as np
import pandas as pd
import pytest
import torch
from reservoirpy.nodes import NVAR
from sklearn.preprocessing import PolynomialFeatures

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


def test_polynomials_of_a_window_are_reservoirpys_nvar(X):
    window = X[-2:].reshape(1, -1)
    ours = np.append(PolynomialFeatures((3, 3), include_bias=False).fit_transform(window), window)
    assert np.allclose(np.sort(ours), np.sort(NVAR(delay=2, order=3).run(X)[-1]))


def test_every_contender_has_six_settings():
    from sklearn.model_selection import ParameterGrid

    sizes = {name: len(ParameterGrid(grid)) for name, (_, grid) in baselines.contenders().items()}
    assert sizes.pop("persistence") == 1 and set(sizes.values()) == {6}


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
