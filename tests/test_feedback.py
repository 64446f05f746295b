"""The reservoir with feedback, its memory capacity, eigentasks, and the driven tasks."""

import pickle

import numpy as np
import pandas as pd
import perceval as pcvl
import pytest
from scipy.linalg import eigh
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import qorc_helpers as qh
from qorc_helpers import driven
from qorc_helpers.photonics.eigentasks import eigentask_signals, usable_shares

Loop = qh.FeedbackReservoir
U = np.random.default_rng(3).normal(size=(200, 2))
FLAWS = {"transmittance": 0.7, "indistinguishability": 0.8}


def from_perceval(loop, phases, noise):
    """The probability of each outcome, from a circuit that is built afresh."""
    first, second = (pcvl.Unitary(pcvl.Matrix(u)) for u in loop.reservoir_.unitaries_)
    circuit = pcvl.Circuit(loop.n_modes).add(0, first)
    for mode, phase in enumerate(phases):
        circuit.add(mode, pcvl.PS(float(phase)))
    processor = pcvl.Processor("SLOS", circuit.add(0, second), noise=noise)
    processor.min_detected_photons_filter(0)
    processor.with_input(pcvl.BasicState(loop.reservoir_.input_state_))
    found = {tuple(state): p for state, p in processor.probs(precision=0)["results"].items()}
    return np.array([found.get(outcome, 0) for outcome in loop.outcomes_])


@pytest.mark.parametrize("m, n, flaws", [(3, 1, {}), (6, 2, {}), (5, 3, {}), (4, 2, FLAWS)])
def test_rows_equal_a_loop_over_perceval(m, n, flaws):
    noise = pcvl.NoiseModel(**flaws) if flaws else None
    loop = Loop(m, n, 0.3, noise=noise)
    rows, counts = loop.fit_transform(U[:12]), np.array(loop.outcomes_)
    means = rest = from_perceval(loop, np.zeros(m - 1), noise) @ counts
    for inputs, row in zip(U, rows, strict=False):
        phases = inputs @ loop.input_weights_ + (means - rest) @ loop.feedback_
        expected = from_perceval(loop, phases, noise)
        np.testing.assert_allclose(row, expected, atol=1e-10)
        means = expected @ counts


@pytest.mark.parametrize("shots", [None, 1000])
def test_a_row_depends_on_the_past_and_not_on_the_future(shots):
    changed = U.copy()
    changed[50] += 2
    before, after = (Loop(6, shots=shots).fit_transform(rows) for rows in (U, changed))
    assert np.array_equal(before[:50], after[:50])
    assert (before[50:54] != after[50:54]).any(axis=1).all()
    assert np.array_equal(Loop(6, shots=shots).fit_transform(U[:7]), before[:7])


def test_each_call_starts_from_rest_as_if_earlier_inputs_had_been_zero():
    loop = Loop(6, input_scale=0.1).fit(U)
    padded = loop.transform(np.vstack([np.zeros((30, 2)), U]))
    np.testing.assert_allclose(loop.transform(U), padded[30:], atol=1e-13)


def test_without_gain_it_is_the_plain_circuit():
    loop = Loop(6, input_scale=0.3, gain=0).fit(U)
    plain = qh.PhotonicReservoir(6, 2, loop.input_weights_, unitaries=loop.reservoir_.unitaries_)
    np.testing.assert_allclose(loop.transform(U), plain.fit_transform(U), atol=1e-13)


@pytest.mark.parametrize("m, n, gain", [(3, 2, 0.5), (7, 1, 0.9), (6, 5, 0.7), (12, 2, 1.2)])
@pytest.mark.parametrize("flaws", [{}, {"transmittance": 0.3}])
def test_small_phases_start_at_the_input_scale_and_change_by_the_gain(m, n, gain, flaws):
    noise = pcvl.NoiseModel(**flaws) if flaws else None
    loop = Loop(m, n, 1e-7, gain=gain, noise=noise)
    means = loop.fit_transform(np.eye(8)[0]) @ np.array(loop.outcomes_)
    phases = (means - loop.resting_means_) @ loop.feedback_
    sizes = np.sqrt(np.mean(phases**2, axis=1))
    np.testing.assert_allclose(sizes, 1e-7 * gain ** np.arange(1, 9), rtol=1e-4)


def test_under_shots_the_sampled_counts_are_fed_back():
    """Given the counts of one step, those of the next scatter by their own shots alone."""
    shots, inputs = 300, np.zeros((3000, 1))
    loop = Loop(5, shots=shots)
    rows, counts = loop.fit_transform(inputs), np.array(loop.outcomes_)
    np.testing.assert_allclose(rows * shots, np.round(rows * shots), atol=1e-9)
    np.testing.assert_allclose(rows.sum(axis=1), 1)

    def scatter(phases):
        p = loop.reservoir_.without_shots().transform(phases)
        return np.sum((rows[1:] - p) ** 2) / np.sum(p * (1 - p) / shots)

    fed_back = (rows[:-1] @ counts - loop.resting_means_) @ loop.feedback_
    assert 0.95 < scatter(fed_back) < 1.05
    assert scatter(0 * fed_back) > 1.5  # exact feedback would have left the phases at rest


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("scale", [None, 0.1])
def test_at_the_default_gain_and_scales_the_start_is_forgotten(seed, scale):
    loop = Loop(input_scale=scale, random_state=seed).fit(U)
    np.testing.assert_allclose(loop.transform(U)[-20:], loop.transform(U[20:])[-20:], atol=1e-7)


@pytest.mark.parametrize("m", [8, 16, 24])
def test_the_defaults_remember_about_one_input_for_each_phase(m):
    assert 0.9 * (m - 1) < qh.memory_capacity(Loop(m)).sum() < m - 0.8


@pytest.mark.parametrize("shots, least", [(1e3, 3), (1e4, 6), (1e6, 8)])
def test_the_defaults_remember_under_shots(shots, least):
    for seed in range(3):
        assert qh.memory_capacity(Loop(shots=shots, random_state=seed), 30).sum() > least


def test_capacity_of_features_whose_memory_is_known():
    found = qh.memory_capacity(driven.polynomial(1, 4), max_delay=9)
    assert found.index.tolist() == list(range(10))
    np.testing.assert_allclose(found, [1] * 4 + [0] * 6, atol=0.005)
    assert qh.memory_capacity(driven.polynomial(1, 4), 9, degree=2).max() < 0.005
    squares = qh.memory_capacity(driven.polynomial(2, 2), 3, degree=2)
    np.testing.assert_allclose(squares, [1, 1, 0, 0], atol=0.005)
    mean_of_two = FunctionTransformer(lambda u: u + np.roll(u, 1))
    np.testing.assert_allclose(qh.memory_capacity(mean_of_two, 2), [0.5, 0.5, 0], atol=0.04)
    assert qh.memory_capacity(FunctionTransformer(np.ones_like), 2).max() < 1e-12
    assert 0.99 < qh.memory_capacity(qh.PhotonicReservoir()).sum() < 1.1


def test_capacity_leaves_its_reservoir_alone():
    loop = Loop(4, shots=100).fit(U)
    qh.memory_capacity(loop, 5, n_rows=100)
    assert np.array_equal(loop.transform(U), Loop(4, shots=100).fit_transform(U))


def test_a_pipeline_learns_narma10_and_without_the_past_is_off_only_at_first():
    task = driven.narma10()
    u, y = task.inputs, task.outputs
    model = make_pipeline(StandardScaler(), Loop(24, 2, 2e-4, 0), qh.RidgeReadout())
    model.fit(u[:3200], y[:3200])
    with_past, from_rest = model.predict(u)[task.test], model.predict(u[task.test])
    assert np.mean((with_past - y[task.test]) ** 2) < 0.05 * y[task.test].var()
    np.testing.assert_allclose(from_rest[150:], with_past[150:], atol=1e-4)
    assert np.abs(from_rest - y[task.test]).max() < 3 * y.std()
    with pytest.raises(ValueError, match="pass the whole series"):
        model.predict(u[-1:])


def test_the_memristor_task():
    task = driven.memristor_task()
    assert task.errors(Loop(gain=0.45))["test"] < 2e-6
    assert 5e-6 < task.errors(driven.polynomial(3, 5))["test"] < 1e-5


@pytest.mark.parametrize("features", [Loop(), make_pipeline(StandardScaler(), Loop())])
@pytest.mark.parametrize("window", [1, 3])
def test_a_forecaster_refuses_it_when_fitted(features, window):
    train, val, _ = qh.split(qh.load_dataset("lorenz_1000"))
    with pytest.raises(ValueError, match="cannot be part of a Forecaster"):
        qh.Forecaster(features, window=window).fit(train, val)


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"n_modes": 2}, "n_modes must be"),
        ({"n_modes": 65}, "n_modes must be"),
        ({"n_modes": 4, "n_photons": 4}, "With 4 modes, n_photons .* to 3"),
        ({"n_modes": 40, "n_photons": 6}, "the limit"),
        ({"gain": -0.5}, "gain"),
        ({"gain": np.nan}, "gain"),
        ({"gain": "high"}, "gain"),
        ({"gain": np.ones(3)}, "gain"),
        ({"input_scale": 0}, "input_scale"),
        ({"input_scale": [0.1, 0.2]}, "input_scale"),
        ({"shots": 0}, "shots"),
        ({"noise": 0.1}, "NoiseModel"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_settings_are_named_and_leave_an_earlier_fit_alone(settings, words):
    loop = Loop(5)
    rows = loop.fit_transform(U)
    with pytest.raises(ValueError, match=words):
        loop.set_params(**settings).fit(U)
    assert np.array_equal(loop.transform(U), rows)


def test_bad_rows_are_named():
    table = pd.DataFrame(U, columns=["a", "b"])
    with pytest.raises(NotFittedError):
        Loop().transform(table)
    with pytest.raises(ValueError, match="more modes than columns"):
        Loop(3).fit(np.ones((5, 3)))
    loop = Loop(4).fit(table)
    for rows, words in [
        (table.sample(frac=1, random_state=0), "not in time order"),
        (table.drop(range(50, 100)), "not evenly spaced"),
        (table[["b", "a"]], "in that order"),
        (table.shift(), "NaN"),
        (U[:, :1], "expecting 2"),
        (U[:0], "empty"),
    ]:
        with pytest.raises(ValueError, match=words):
            loop.transform(rows)


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(ValueError, match="past the limit"):
        Loop().fit_transform(np.zeros(2_000_000))


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"reservoir": Loop}, "is a class"),
        ({"reservoir": qh.RidgeReadout()}, "transform"),
        ({"max_delay": -1}, "max_delay"),
        ({"degree": 0}, "degree"),
        ({"n_rows": 1e9}, "n_rows"),
    ],
)
def test_capacity_names_bad_arguments(arguments, words):
    with pytest.raises(ValueError, match=words):
        qh.memory_capacity(**{"reservoir": Loop()} | arguments)


def test_clone_and_pickle_keep_the_loop_and_its_shots():
    loop = Loop(4, shots=500, noise=pcvl.NoiseModel(**FLAWS)).fit(U)
    copies = [pickle.loads(pickle.dumps(loop)), clone(loop).fit(U)]
    rows = loop.transform(U)
    assert all(np.array_equal(each.transform(U), rows) for each in copies)
    assert copies[0].noise.transmittance == 0.7
    assert not np.array_equal(loop.transform(U), rows)  # new shots, as on a chip
    assert not np.allclose(Loop(4).fit_transform(U), Loop(4, random_state=1).fit_transform(U))


def test_tables_come_out_with_the_outcomes_as_names():
    table = pd.DataFrame(U, pd.date_range("2020", periods=len(U)))
    with config_context(transform_output="pandas"):
        features = Loop(3, 1).fit_transform(table)
    assert list(features) == ["|1,0,0>", "|0,1,0>", "|0,0,1>"]
    assert features.index.equals(table.index)
    assert np.array_equal(features, Loop(3, 1).fit_transform(U))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator():
    remembers = ["check_methods_sample_order_invariance", "check_methods_subset_invariance"]
    cannot_apply = dict.fromkeys(remembers, "A row depends on the rows before it.")
    cannot_apply["check_fit1d"] = "A 1-D array is documented to be one column."
    results = check_estimator(Loop(11), expected_failed_checks=cannot_apply)
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == {*cannot_apply}


def test_usable_features_are_what_a_readout_recovers_from_sampled_counts():
    rng = np.random.default_rng(0)
    phases = rng.uniform(-np.pi, np.pi, (20_000, 3))
    p = qh.PhotonicReservoir(4, 2, 1.0).fit_transform(phases)
    signals = eigentask_signals(p)
    np.testing.assert_allclose(signals, eigh(p.T @ p, np.diag(p.sum(axis=0)))[0][::-1], atol=1e-12)
    sampled = rng.multinomial(20, p) / 20
    recovered = np.sum((np.linalg.qr(sampled).Q.T @ np.linalg.qr(p).Q) ** 2)
    assert usable_shares(signals, 20).sum() == pytest.approx(recovered, rel=0.01)


def test_eigentasks_skip_outcomes_that_never_occur_and_need_probabilities():
    np.testing.assert_allclose(eigentask_signals([[1, 0, 0], [0, 1, 0]]), [1, 1])
    with pytest.raises(ValueError, match="add up to 1"):
        eigentask_signals([[0.5, 1.5]])


def test_the_tasks_obey_their_equations():
    for seed in range(12):
        task = driven.narma10(seed)
        u, y = (pd.Series(each) for each in (task.inputs[:, 0] / 48**0.5 + 0.25, task.outputs))
        last = y.shift()
        right = last * (0.3 + 0.05 * last.rolling(10).sum()) + 1.5 * u.shift(9) * u + 0.1
        assert u.between(0, 0.5).all() and y.max() < 2 and np.allclose(y[10:], right[10:])
    task = driven.memristor_task()
    u, y = task.inputs[:, 0] / 48**0.5 + 0.25, task.outputs
    np.testing.assert_allclose(y[2:], 0.4 * y[1:-1] * (1 + y[:-2]) + 0.6 * u[2:] ** 3 + 0.1)


@pytest.mark.parametrize("task", [driven.narma10(), driven.memristor_task()])
def test_test_rows_reach_neither_the_fit_nor_the_validation_error(task):
    outputs = task.outputs.copy()
    outputs[task.test] += 100
    features = driven.polynomial(1, 12)
    honest, spoilt = task.errors(features), task._replace(outputs=outputs).errors(features)
    assert spoilt["validation"] == honest["validation"]
    assert spoilt["test"] == pytest.approx(100**2, rel=1e-3)
