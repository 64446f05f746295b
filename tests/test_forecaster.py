import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from perceval import Circuit
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import qorc_helpers as qh

SMALL = qh.PhotonicReservoir(5, 2)


def mse(model, rows):
    return qh.errors(model.predict(rows), rows)["MSE"].mean()


@pytest.mark.parametrize("seed", range(5))
def test_25_lyapunov_times(lorenz, seed):
    model = qh.Forecaster(qh.PhotonicReservoir(random_state=seed)).fit(*lorenz[:2])
    assert qh.valid_times(model, lorenz[2], 0.9056).median() >= 25


def test_errors_on_the_baselines_data(rough):
    assert mse(qh.Forecaster().fit(*rough[:2]), rough[2]) <= 2e-4
    assert mse(qh.Forecaster().fit(rough[0]), rough[2]) <= 3e-4
    reservoir = qh.PhotonicReservoir(3, 2, 1.0, measurement="unbunched")
    assert mse(qh.Forecaster(reservoir, qh.MLPReadout()).fit(rough[0]), rough[2]) <= 0.0044


@pytest.mark.parametrize("window", [1, 3])
def test_predictions_use_only_earlier_rows(rough, window):
    model, test = qh.Forecaster(SMALL, window=window).fit(*rough[:2]), rough[2]
    assert model.predict(test).index.equals(test.index[window:])
    ahead = model.predict(test, steps=4)
    free = model.rollout(test.iloc[:20], 4)
    assert np.allclose(ahead.loc[test.index[23]], free.iloc[-1])
    assert np.allclose(free.index, test.index[20:24])
    assert np.allclose(model.mean_, rough[0].mean())


def test_a_direct_model_hits_its_horizon():
    wave = pd.Series(np.sin(0.3 * np.arange(200)), name="v")
    model = qh.Forecaster("passthrough", window=2, horizon=7).fit(wave)
    assert model.predict(wave).index[0] == 8 and mse(model, wave) < 1e-20
    with pytest.raises(ValueError, match="horizon=1"):
        model.rollout(wave, 5)


def test_any_transformer_and_regressor_clone_and_pickle(rough):
    model = clone(qh.Forecaster(make_pipeline(StandardScaler(), SMALL), LinearRegression()))
    model.fit(rough[0].to_numpy(), rough[1].to_numpy())
    copy = pickle.loads(pickle.dumps(model))
    assert copy.rollout(rough[1].to_numpy(), 5).equals(model.rollout(rough[1].to_numpy(), 5))
    assert mse(copy, rough[2].to_numpy()) < 0.05


def test_divergence_is_reported_once():
    growth = 1.1 ** np.arange(30.0)
    model = qh.Forecaster(PolynomialFeatures(2)).fit(growth)
    with pytest.warns(qh.DivergenceWarning, match="diverged") as caught:
        forecast = model.rollout(growth, 500)
    assert len(caught) == 1 and forecast.attrs["diverged"]
    assert forecast.iloc[0, 0] == pytest.approx(1.1**30) and forecast.iloc[-400:].isna().all().all()


def test_shot_noise_is_fresh_in_rollouts_and_repeatable(lorenz):
    model = qh.Forecaster(qh.PhotonicReservoir(5, 2, 0.5, shots=1e4), qh.ShotNoiseReadout())
    first = model.fit(*lorenz[:2]).rollout(lorenz[1], 5)
    assert not first.equals(model.rollout(lorenz[1], 5))
    assert first.equals(model.fit(*lorenz[:2]).rollout(lorenz[1], 5))


def test_knowing_the_covariance_beats_learning_it_from_few_rows(lorenz):
    reservoir = qh.PhotonicReservoir(8, 4, 0.4, shots=1e5)
    aware, plain = (
        mse(qh.Forecaster(reservoir, each).fit(*lorenz[:2]), lorenz[2])
        for each in (qh.ShotNoiseReadout(), qh.RidgeReadout())
    )
    assert aware < 0.8 * plain


def test_prediction_memory_does_not_grow_with_the_features(model):
    rows = np.random.default_rng(0).normal(size=(100_000, 3)) + model.mean_
    tracemalloc.start()
    model.predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6  # the features of all rows would take 264e6


def test_a_failed_fit_leaves_the_model_usable(rough):
    model = qh.Forecaster(SMALL).fit(*rough[:2])
    before = model.predict(rough[2])
    with pytest.raises(ValueError):
        model.fit(rough[0] * 5, rough[1][["x"]])
    assert model.predict(rough[2]).equals(before)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda m, s: m.fit(s.iloc[:3]), "few rows"),
        (lambda m, s: m.fit(s.assign(y=1.0)), r"\['y'\] are constant"),
        (lambda m, s: m.fit(s.mask(s > 45)), "NaN.*'z'"),
        (lambda m, s: m.fit(s).predict(s[list("zyx")]), "order"),
        (lambda m, s: m.fit(s).predict(s.to_numpy()[:, :2]), "2 columns"),
        (lambda m, s: m.fit(s).predict(s.iloc[::2]), "step"),
        (lambda m, s: m.fit(s).rollout(s.iloc[-1], 5), r"iloc\[-1:\]"),
        (lambda m, s: m.fit(s).rollout(s, 0), "n_steps"),
        (lambda m, s: m.set_params(window=0).fit(s), "window"),
        (lambda m, s: m.set_params(lags=[1]).fit(s), "lag"),
        (lambda m, s: m.set_params(features="none").fit(s), "passthrough"),
        (lambda m, s: m.set_params(readout=qh.RidgeReadout(-1)).fit(s), "alpha"),
        (lambda m, s: m.predict(s), "not fitted"),
        (lambda m, s: m.set_params(lags=0).fit(s), r"lags=\[0\]"),
        (lambda m, s: m.set_params(lags=[]).fit(s), r"lags=\[0\]"),
        (lambda m, s: m.set_params(predict_change="no").fit(s), "True or False"),
        (lambda m, s: m.set_params(features=Circuit(4)).fit(s), "a Circuit.*PhotonicReservoir"),
        (lambda m, s: m.set_params(features=qh.PhotonicReservoir).fit(s), "brackets"),
        (lambda m, s: m.set_params(features=qh.RidgeReadout()).fit(s), "transform"),
        (lambda m, s: m.set_params(readout=SMALL).fit(s), "predict"),
        (lambda m, s: m.set_params(readout=qh.RidgeReadout("1")).fit(s), "alpha"),
        (lambda m, s: m.fit(s).rollout(s, 10**8), "n_steps"),
        (lambda m, s: qh.lyapunov_spectrum(m.fit(s), s, 10**8), "n_steps"),
    ],
)
def test_bad_input(lorenz, call, message):
    with pytest.raises(ValueError, match=message):
        call(qh.Forecaster(SMALL), lorenz[2].iloc[:3000])


def test_targets_are_not_taken_for_validation_rows(lorenz, driven):
    rows = lorenz[2].iloc[:600]
    for X, y in [
        (driven["u"], driven["y"]),
        (driven["u"].to_numpy(), driven["y"].to_numpy()),
        (driven[["u"]].to_numpy(), driven.to_numpy()),
        (rows["x"].to_numpy(), rows["y"].to_numpy()),
        (rows.to_numpy()[:-1], rows.to_numpy()[1:]),
        (rows.iloc[:-1], rows.iloc[1:]),
    ]:
        with pytest.raises(ValueError, match=r"fit\(X, y\).*side by side"):
            qh.Forecaster(SMALL).fit(X, y)


def test_validation_rows_may_be_as_many_as_the_training_rows(lorenz):
    train, val, test = qh.split(lorenz[2], 300, 300)
    expected = mse(qh.Forecaster(SMALL).fit(train, val), test)
    for parts in [(train.to_numpy(), val.to_numpy()), (train, val.set_axis(train.index))]:
        assert mse(qh.Forecaster(SMALL).fit(*parts), test.to_numpy()) == pytest.approx(expected)


@pytest.mark.parametrize("window", [1, 2, 4])
def test_a_random_column_does_not_spoil_the_others(driven, window):
    train, val, test = qh.split(driven)
    for model in [qh.Forecaster(window=window).fit(train, v) for v in (val, None)]:
        assert qh.errors(model.predict(test), test).loc["y", "MSE"] < 1e-16


def test_a_search_is_not_led_by_a_random_column(driven):
    train, val, _ = qh.split(driven)
    best = qh.search(qh.Forecaster(), {"features__n_photons": [1, 2, 4]}, train, val)
    assert best.search_["features__n_photons"].iloc[-1] == 1


@pytest.mark.parametrize("start", [0, 3000])
def test_a_column_that_is_constant_up_to_rounding_is_refused(lorenz, start):
    rows = lorenz[2].iloc[start : start + 700]
    steps = np.gradient(rows.index)
    assert np.ptp(steps) > 0
    with pytest.raises(ValueError, match=r"\['dt'\] are constant.*Leave them out"):
        qh.Forecaster(SMALL).fit(rows.assign(dt=steps))
    assert mse(qh.Forecaster(SMALL).fit(rows + 1e11), rows + 1e11) < 0.01  # small, but real
