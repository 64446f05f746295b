"""The series against Perceval's ordinary interface, to the last few bits."""

import pickle

import numpy as np
import perceval as pcvl
import pytest
from scipy.stats import unitary_group

from qorc_helpers import PhotonicReservoir
from qorc_helpers.photonics.fourier import LongSeries
from qorc_helpers.photonics.optics import amplitudes, build_circuit


def from_backend(unitaries, state, phases):
    circuit, backend = build_circuit(unitaries, len(phases)), pcvl.SLOSBackend()
    for parameter, phase in zip(circuit.get_parameters(), phases, strict=True):
        parameter.set_value(phase)
    backend.set_circuit(circuit)
    backend.set_input_state(pcvl.BasicState(list(state)))
    return np.ravel(backend.all_prob_ampli())


@pytest.mark.parametrize("state", [(1, 0), (0, 2, 0, 1), (1, 1, 1, 0, 0)])
def test_amplitudes_follow_each_row(state):
    unitaries = unitary_group.rvs(len(state), size=2, random_state=0)
    phases = np.random.default_rng(0).uniform(0, 6, (4, 2))
    expected = [from_backend(unitaries, state, row) for row in phases]
    np.testing.assert_allclose(amplitudes(unitaries, state, phases), expected, rtol=0, atol=2e-15)


@pytest.mark.parametrize(
    "m, n, d, state",
    [(8, 4, 6, None), (8, 4, 8, None), (12, 3, 11, None), (7, 4, 6, [0, 3, 0, 0, 0, 0, 1])],
)
def test_a_long_series_is_exact(m, n, d, state):
    X = np.random.default_rng(1).uniform(0, 6, (5, d))
    unitaries = unitary_group.rvs(m, size=2, random_state=0)
    reservoir = PhotonicReservoir(m, n, 1.0, unitaries=unitaries, input_state=state).fit(X)
    assert isinstance(reservoir.chip_.probabilities, LongSeries)
    expected = [from_backend(reservoir.unitaries_, reservoir.input_state_, row) for row in X]
    for model in (reservoir, pickle.loads(pickle.dumps(reservoir))):
        np.testing.assert_allclose(model.transform(X), np.abs(expected) ** 2, rtol=0, atol=1e-15)
        np.testing.assert_allclose(model.transform(X[:1]), np.abs(expected[:1]) ** 2, 0, 1e-15)


@pytest.mark.parametrize(
    "settings",
    [
        {"measurement": "unbunched"},
        {"measurement": "clicks"},
        {"noise": pcvl.NoiseModel(indistinguishability=0.8)},
    ],
    ids=str,
)
def test_a_long_series_serves_other_measurements_of_a_cached_circuit(settings):
    import torch

    X = np.random.default_rng(2).normal(size=(3, 9))
    plain = PhotonicReservoir(10, 3, 1.0).fit_transform(X)
    other = PhotonicReservoir(10, 3, 1.0, **settings).fit(X)
    order = [list(other.layer_.output_keys).index(outcome) for outcome in other.outcomes_]
    expected = other.layer_(torch.tensor(X)).numpy()[:, order]
    np.testing.assert_allclose(other.transform(X), expected, rtol=0, atol=1e-12)
    assert np.array_equal(PhotonicReservoir(10, 3, 1.0).fit_transform(X), plain)
