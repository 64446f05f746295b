"""Two ways to say the same thing give the same model."""

import pickle
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from perceval import NoiseModel
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

import qorc_helpers as qh

SERIES = qh.load_dataset("lorenz_1000")


class Subclass(qh.PhotonicReservoir):
    pass


@st.composite
def cases(draw, shots=(None, 1e5), readouts=(qh.RidgeReadout, qh.ShotNoiseReadout)):
    """A small model, and (train, val or None, test)."""
    reservoir = qh.PhotonicReservoir(
        n_modes=draw(st.integers(4, 6)),
        n_photons=draw(st.integers(1, 2)),
        input_scale=0.5,
        measurement=draw(st.sampled_from(["fock", "unbunched", "clicks", "mode_means"])),
        shots=draw(st.sampled_from(shots)),
    )
    window = draw(st.integers(1, 4))
    model = qh.Forecaster(
        reservoir,
        draw(st.sampled_from(readouts))(),
        window,
        lags=draw(st.sampled_from([None, None, [0], list(range(window))])),
        horizon=draw(st.sampled_from([1, 1, 3])),
        predict_change=draw(st.booleans()),
    )
    start, columns = draw(st.integers(0, 700)), draw(st.sampled_from(["x", "xz", "xyz"]))
    train, val, test = qh.split(SERIES[list(columns)].iloc[start : start + 220], 150, 40)
    return model, (train, draw(st.sampled_from([val, None])), test)


def outcome(model, parts, change=lambda part: part):
    train, val, test = (None if part is None else change(part) for part in parts)
    return model.fit(train, val).predict(test).to_numpy()


@given(cases())
def test_array_or_table(case):
    expected = outcome(*case)
    for change in [np.ascontiguousarray, np.asfortranarray, lambda part: part.values.tolist()]:
        assert np.array_equal(outcome(*case, change), expected)


@given(cases(shots=[None]), st.integers(-200, 200), st.floats(-100, 100))
def test_units_and_offsets(case, exponent, offset):
    factors = 10.0 ** (exponent * np.array([1, -1, 0.5]))[: case[1][0].shape[1]]
    changed = outcome(*case, lambda part: (part + offset) * factors)
    assert np.allclose(changed / factors - offset, outcome(*case), 0, 1e-4)


@given(cases(readouts=[qh.RidgeReadout]), st.randoms(use_true_random=False))
def test_column_order(case, random):
    model, parts = case
    model.set_params(features=PolynomialFeatures(2))  # a circuit's modes are not interchangeable
    order = random.sample(range(parts[0].shape[1]), parts[0].shape[1])
    changed = outcome(model, parts, lambda part: part.iloc[:, order])
    assert np.allclose(changed, outcome(model, parts)[:, order], 0, 1e-4)


@pytest.mark.parametrize("order", ["zyx", "yzx"])
def test_column_order_leaves_the_default_model_as_good(lorenz, order):
    train, val, test = (part[list(order)] for part in lorenz)
    assert qh.valid_times(qh.Forecaster().fit(train, val), test, 0.9056).median() > 24


@pytest.mark.parametrize("columns, window", [("xyz", 1), ("xz", 4), ("x", 8)])
def test_none_or_the_spelt_out_default(columns, window):
    parts = qh.split(SERIES[list(columns)].iloc[:200])
    spelt_out = qh.Forecaster(qh.PhotonicReservoir(), qh.RidgeReadout(), window)
    assert np.array_equal(outcome(qh.Forecaster(window=window), parts), outcome(spelt_out, parts))


@given(cases())
def test_a_part_alone_in_a_pipeline_or_as_a_subclass(case):
    model, parts = case
    expected = outcome(model, parts)
    for change in [
        {"features": make_pipeline(model.features)},
        {"features": make_pipeline("passthrough", make_pipeline(model.features))},
        {"features": Subclass(**model.features.get_params())},
        {"readout": make_pipeline(model.readout)},
    ]:
        assert np.array_equal(outcome(clone(model).set_params(**change), parts), expected)


@given(cases(readouts=[qh.RidgeReadout]))
def test_a_readout_behind_another_step_is_tuned_alike(case):
    model, parts = case
    behind = make_pipeline(FunctionTransformer(np.negative), qh.RidgeReadout())
    assert np.allclose(outcome(clone(model).set_params(readout=behind), parts), outcome(*case))


def test_shot_noise_is_not_lost_behind_another_step(rough):
    noisy, step, aware = (
        qh.PhotonicReservoir(shots=1e4),
        FunctionTransformer(),
        qh.ShotNoiseReadout(),
    )
    for parts in [(make_pipeline(noisy, step), aware), (noisy, make_pipeline(step, aware))]:
        with pytest.raises(ValueError, match="no other step"):
            qh.Forecaster(*parts).fit(rough[0])


def test_a_subclasses_own_methods_are_used(rough):
    class Amplitudes(qh.PhotonicReservoir):
        def transform(self, X):
            return np.sqrt(super().transform(X))

    class Timid(qh.RidgeReadout):
        def predict(self, X):
            return 0 * super().predict(X)

    piped = make_pipeline(qh.PhotonicReservoir(5, 2), FunctionTransformer(np.sqrt))
    expected = outcome(qh.Forecaster(piped), rough)
    assert np.array_equal(outcome(qh.Forecaster(Amplitudes(5, 2)), rough), expected)
    assert np.allclose(outcome(qh.Forecaster(piped, Timid()), rough), rough[2].iloc[:-1])


@given(cases(readouts=[qh.RidgeReadout, qh.ShotNoiseReadout, lambda: qh.MLPReadout(4, max_iter=5)]))
def test_before_and_after_clone_copy_or_pickling(case):
    model, parts = case
    assert np.array_equal(outcome(clone(model), parts), outcome(model, parts))
    copies = deepcopy(model), pickle.loads(pickle.dumps(model))
    expected = model.predict(parts[2])
    assert all(each.predict(parts[2]).equals(expected) for each in copies)


@given(cases())
def test_new_settings_wait_for_the_next_fit(case):
    model, (train, val, test) = case
    expected = deepcopy(model.fit(train, val)).predict(test)
    circuit = {"n_modes": 9, "measurement": "unbunched", "shots": 7, "noise": NoiseModel(g2=0.1)}
    model.set_params(window=9, lags=[5], horizon=2, predict_change=not model.predict_change)
    model.set_params(features="passthrough", readout__alpha=5.0)
    model.features_.set_params(input_scale=3.0, **circuit)
    assert model.predict(test).equals(expected)
    assert model.features_.layer_.output_size == len(model.features_.outcomes_)


def test_the_spectrum_asks_the_fitted_model_about_shots(lorenz):
    noisy = qh.PhotonicReservoir(6, 3, shots=1e6)
    for features in [make_pipeline(FunctionTransformer(), noisy), noisy]:
        model = qh.Forecaster(features).fit(*lorenz[:2])
        with pytest.raises(ValueError, match="shots=None and call fit again"):
            qh.lyapunov_spectrum(model, lorenz[1], 100)
    model.set_params(features__shots=None)
    with pytest.raises(ValueError, match="call fit again"):
        qh.lyapunov_spectrum(model, lorenz[1], 100)
    spectrum = qh.lyapunov_spectrum(model.fit(*lorenz[:2]), lorenz[1], 5000)
    assert spectrum == pytest.approx([0.9, 0, -14.57], abs=0.15)
