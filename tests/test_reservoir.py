import pickle
import re
from collections import defaultdict
from copy import deepcopy

import numpy as np
import pandas as pd
import perceval as pcvl
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.linalg import polar
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from qorc_helpers import Forecaster, PhotonicReservoir, ShotNoiseReadout
from qorc_helpers.photonics import measurement as kinds
from qorc_helpers.photonics.fourier import MerlinFallback

MEASUREMENTS = list(kinds.MEASUREMENTS)
NOISES = [
    {},
    {"transmittance": 0.3},
    {"indistinguishability": 0.0},
    {"indistinguishability": 0.7, "brightness": 0.6},
    {"g2": 0.1},
    {"g2": 0.1, "brightness": 0.5},
    {"g2": 0.1, "g2_distinguishable": False},
    {"g2": 0.1, "g2_distinguishable": False, "indistinguishability": 0.8, "transmittance": 0.7},
    {"g2": 0.02, "indistinguishability": 0.88, "transmittance": 0.05},
]


def from_processor(reservoir, row):
    """The same features by Perceval's own processor, with nothing pruned."""
    circuit, n = reservoir.circuit_, reservoir.n_photons
    for parameter, phase in zip(circuit.get_parameters(), row @ reservoir.scale_, strict=True):
        parameter.set_value(phase)
    processor = pcvl.Processor("SLOS", circuit, noise=deepcopy(reservoir.noise))
    for mode in range(circuit.m) if reservoir.measurement == "clicks" else ():
        processor.add(mode, pcvl.Detector.threshold())
    processor.min_detected_photons_filter(0)
    processor.with_input(pcvl.BasicState(reservoir.input_state_))
    p = defaultdict(
        float, {tuple(s): v for s, v in processor.probs(precision=0)["results"].items()}
    )
    if reservoir.measurement == "mode_means":
        return sum(np.array(state) * value for state, value in p.items())
    if reservoir.measurement == "unbunched":
        kept = sum(value for state, value in p.items() if sum(state) == n and max(state) == 1)
        return np.array([p[outcome] for outcome in reservoir.outcomes_]) / kept
    assert sum(p[outcome] for outcome in reservoir.outcomes_) == pytest.approx(1, abs=1e-9)
    return np.array([p[outcome] for outcome in reservoir.outcomes_])


@given(st.integers(2, 7), st.integers(1, 5), st.integers(1, 7), st.sampled_from(MEASUREMENTS))
def test_equals_merlin_and_perceval(m, n, d, measurement):
    assume(d <= m and (measurement != "unbunched" or n < m))
    X = np.random.default_rng(m * n).normal(0, 3, (4, d))
    reservoir = PhotonicReservoir(m, n, 0.7, m + d, measurement).fit(X)
    features = reservoir.transform(X)
    assert np.abs(features - reservoir.layer_(torch.tensor(0.7 * X)).numpy()).max() < 1e-12
    assert np.abs(features[0] - from_processor(reservoir, X[0])).max() < 1e-12


@pytest.mark.parametrize("m, n, d", [(2, 12, 1), (3, 10, 2), (13, 2, 12), (12, 6, 3), (9, 5, 8)])
def test_extreme_shapes_equal_perceval_and_pickle(m, n, d):
    X = np.random.default_rng(0).normal(size=(2, d))
    reservoir = PhotonicReservoir(m, n, 1.0).fit(X)
    assert isinstance(reservoir.chip_.probabilities, MerlinFallback) == (m == 9)
    features = reservoir.transform(X)
    assert np.abs(features[0] - from_processor(reservoir, X[0])).max() < 1e-12
    assert np.array_equal(pickle.loads(pickle.dumps(reservoir)).transform(X), features)


@pytest.mark.parametrize("measurement", MEASUREMENTS)
@pytest.mark.parametrize("settings", NOISES, ids=str)
def test_noise_equals_the_processor(X, settings, measurement):
    noise = pcvl.NoiseModel(**settings)
    for m, n in [(4, 3)] + [(2, 3)] * (measurement != "unbunched"):
        reservoir = PhotonicReservoir(m, n, 0.8, 1, measurement, noise=noise).fit(X[:, :2])
        features = reservoir.transform(X[:, :2])
        assert np.abs(features[3] - from_processor(reservoir, X[3, :2])).max() < 1e-9
    assert noise == pcvl.NoiseModel(**settings)


@pytest.mark.parametrize("measurement", MEASUREMENTS)
@pytest.mark.parametrize("settings", NOISES[1:6], ids=str)
def test_a_noisy_layer_is_right_or_refused(X, settings, measurement):
    noise = pcvl.NoiseModel(**settings)
    reservoir = PhotonicReservoir(4, 2, 1.0, 0, measurement, noise=noise).fit(X)
    if "g2" in settings or measurement in ("unbunched", "mode_means"):
        with pytest.raises(ValueError, match="transform"):
            _ = reservoir.layer_
    else:
        layer = reservoir.layer_
        order = [list(layer.output_keys).index(outcome) for outcome in reservoir.outcomes_]
        assert np.allclose(layer(torch.tensor(X))[:, order], reservoir.transform(X), 0, 1e-9)
    assert noise == pcvl.NoiseModel(**settings)


@pytest.mark.parametrize("measurement", MEASUREMENTS)
@pytest.mark.parametrize("settings", [{}, {"transmittance": 0.6, "g2": 0.05}])
def test_shots_have_the_stated_mean_and_covariance(X, measurement, settings):
    exact = PhotonicReservoir(4, 2, 1.0, 0, measurement, noise=pcvl.NoiseModel(**settings))
    sampled = clone(exact).set_params(shots=1e4).fit(X)
    draws, covariance = (
        sampled.transform(np.tile(X[0], (20_000, 1))),
        sampled.shot_covariance(X[:1]),
    )
    error = draws.mean(0) - exact.fit_transform(X)[0]
    assert (np.abs(error) < 5 * np.sqrt(covariance.diagonal() / len(draws))).all()
    assert np.abs(np.cov(draws.T) - covariance).max() < 0.05 * covariance.max()


def test_shots_are_fresh_yet_repeatable_and_touch_no_global_seed(X):
    np.random.seed(1)  # noqa: NPY002
    a, b = (PhotonicReservoir(shots=1e10).fit(X) for _ in range(2))
    first = a.transform(X)
    assert np.array_equal(first, b.transform(X)) and not np.array_equal(first, a.transform(X))
    assert np.random.random() == np.random.RandomState(1).random()  # noqa: NPY002


def test_no_run_kept_gives_zeros(X):
    noise = pcvl.NoiseModel(transmittance=1e-4)
    assert not PhotonicReservoir(4, 3, 1, 0, "unbunched", 10, noise).fit_transform(X).any()


@pytest.mark.parametrize("measurement", MEASUREMENTS)
def test_rows_that_are_mostly_empty_are_not_trained_on(rough, measurement):
    loss = pcvl.NoiseModel(transmittance=0.01 if measurement == "unbunched" else 1e-6)
    reservoir = PhotonicReservoir(6, 3, 0.4, 0, measurement, 1e4, loss)
    for fit in [
        lambda r: Forecaster(r).fit(rough[0]),
        lambda r: make_pipeline(r, Ridge()).fit(rough[0] / 10, rough[0]["x"]),
    ]:
        with pytest.raises(ValueError, match="keep no run") as refusal:
            fit(reservoir)
        advised = float(re.search(r"at least (\S+) shots", str(refusal.value))[1])
        fit(clone(reservoir).set_params(shots=advised))


@pytest.mark.parametrize("n_columns, advice", [(9, "10"), (63, "64"), (64, "64"), (65, None)])
def test_advice_on_modes_is_within_the_limit(n_columns, advice):
    with pytest.raises(ValueError, match="fewer columns") as refusal:
        PhotonicReservoir().fit(np.ones((2, n_columns)))
    assert re.findall(r"n_modes=(\d+)", str(refusal.value)) == ([advice] if advice else [])


def test_a_covariance_past_the_limit_is_refused(lorenz):
    model = Forecaster(PhotonicReservoir(12, 6, shots=1e6), ShotNoiseReadout())
    with pytest.raises(ValueError, match="12,376 features.*limit.*RidgeReadout"):
        model.fit(*lorenz[:2])


def test_a_matrix_scale_mixes_the_columns(X):
    mixture = np.random.default_rng(1).normal(size=(3, 5))
    mixed = PhotonicReservoir(5, 2, mixture).fit_transform(X)
    assert np.allclose(mixed, PhotonicReservoir(5, 2, 1.0).fit_transform(X @ mixture), 0, 1e-14)


@pytest.mark.parametrize("settings", [{}, NOISES[-2]])
def test_a_chosen_input_state(X, settings):
    noise = pcvl.NoiseModel(**settings)
    reservoir = PhotonicReservoir(4, 3, 1.0, noise=noise, input_state=[0, 2, 1, 0]).fit(X)
    assert reservoir.input_state_ == [0, 2, 1, 0]
    assert np.abs(reservoir.transform(X)[0] - from_processor(reservoir, X[0])).max() < 1e-9


def test_works_with_scikit_learn_and_pickle(X):
    reservoir = PhotonicReservoir(4, 2, noise=pcvl.NoiseModel(transmittance=0.5), shots=100)
    pipeline = clone(make_pipeline(reservoir, Ridge())).fit(X, X[:, 0])
    assert pipeline[0].layer_ is pipeline[0].layer_
    copy = pickle.loads(pickle.dumps(pipeline))
    assert np.array_equal(copy.predict(X), pipeline.predict(X))
    assert copy[0].noise == reservoir.noise


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"n_modes": 1}, "constant"),
        ({"n_modes": 2}, "n_modes=4"),
        ({"n_photons": 0}, "n_photons"),
        ({"n_photons": 2.5}, "whole"),
        ({"n_modes": 16, "n_photons": 8}, "limit"),
        ({"n_modes": 10, "n_photons": 5, "noise": pcvl.NoiseModel(g2=0.1)}, "limit"),
        ({"n_modes": 4, "measurement": "unbunched"}, "constant"),
        ({"n_modes": 3, "measurement": "unbunched"}, "no outcome"),
        ({"measurement": "fok"}, "fock"),
        ({"input_scale": 0}, "constant"),
        ({"input_scale": np.nan}, "input_scale"),
        ({"input_scale": [1, 2]}, "one per column"),
        ({"input_state": [2, 2]}, "n_modes=8"),
        ({"shots": -5}, "shots"),
        ({"noise": 0.1}, "NoiseModel"),
        ({"noise": pcvl.NoiseModel(transmittance=0)}, "constant"),
        ({"noise": pcvl.NoiseModel(phase_error=0.1)}, "phase_error"),
        ({"unitaries": pcvl.Circuit(8)}, r"give \[U, U\]"),
        ({"unitaries": np.eye(8)}, "list of two"),
        ({"unitaries": "ab"}, "list of two"),
        ({"unitaries": [pcvl.Circuit(4)] * 2}, r"n_modes=8.*\(4, 4\)"),
        ({"unitaries": [pcvl.Circuit(8) // pcvl.PS(pcvl.P("a"))] * 2}, "free parameters"),
        ({"unitaries": np.full((2, 8, 8), np.nan)}, "finite"),
        ({"unitaries": [0.94 * np.eye(8)] * 2}, "0.94.*within 0.05 of 1.*loss"),
        ({"random_state": "a"}, "random_state must"),
        ({"unitaries": np.ones((2, 8, 8))}, "unitary"),
        ({"n_modes": 3, "unitaries": [np.eye(3)] * 2}, "constant"),
    ],
)
def test_bad_settings(X, settings, message):
    with pytest.raises(ValueError, match=message):
        PhotonicReservoir(**settings).fit(X)


def test_unitaries_may_be_perceval_circuits(X):
    mesh = pcvl.Circuit(4) // pcvl.BS() // (2, pcvl.BS(1.0)) // (1, pcvl.BS.H()) // pcvl.BS(0.7)
    last = pcvl.Unitary(pcvl.Matrix(PhotonicReservoir(4, 2).fit(X).unitaries_[0]))
    reservoir = clone(PhotonicReservoir(4, 2, 1.0, unitaries=[mesh, last])).fit(X)
    whole = pcvl.Circuit(4) // mesh
    for mode, phase in enumerate(X[0]):
        whole.add(mode, pcvl.PS(phase))
    backend = pcvl.BackendFactory.get_backend("Naive")
    backend.set_circuit(whole // last)
    backend.set_input_state(pcvl.BasicState([1, 1, 0, 0]))
    expected = [backend.probability(pcvl.BasicState(list(each))) for each in reservoir.outcomes_]
    np.testing.assert_allclose(reservoir.transform(X)[0], expected, atol=1e-12)
    assert (pickle.loads(pickle.dumps(reservoir)).transform(X) == reservoir.transform(X)).all()


@pytest.mark.parametrize("decimals", [10, 4, 2])
def test_a_measured_matrix_becomes_the_nearest_unitary(X, decimals):
    exact = PhotonicReservoir(6, 3).fit(X)
    rounded = exact.unitaries_.round(decimals)
    near = PhotonicReservoir(6, 3, unitaries=rounded).fit(X)
    np.testing.assert_allclose(near.unitaries_[0], polar(rounded[0])[0], atol=1e-14)
    np.testing.assert_allclose(near.transform(X).sum(axis=1), 1, atol=1e-13)
    np.testing.assert_allclose(near.transform(X), exact.transform(X), atol=10.0**-decimals)


def test_an_exact_unitary_is_kept_to_the_last_bit(X):
    pair = PhotonicReservoir(6, 3).fit(X).unitaries_
    assert (PhotonicReservoir(6, 3, unitaries=pair).fit(X).unitaries_ == pair).all()


def test_bad_rows(X):
    with pytest.raises(NotFittedError):
        PhotonicReservoir().transform(X)
    table = pd.DataFrame(X, columns=list("xyz"))
    reservoir = PhotonicReservoir(4, 2).fit(table)
    for rows, message in [
        (table[list("zyx")], "order"),
        (X[:, :2], "2 columns"),
        (X / 1 * np.nan, "NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            reservoir.transform(rows)
