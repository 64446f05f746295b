import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import qorc_helpers as qh
from qorc_helpers import readout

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


@pytest.mark.parametrize("factor, offset", [(1e-200, 0), (1e200, 0), ([1e-6, 1, 1e6], 1e2)])
def test_units_do_not_matter(rough, factor, offset):
    plain = qh.Forecaster().fit(*rough[:2]).rollout(rough[1], 30)
    train, val = ((part + offset) * factor for part in rough[:2])
    assert np.allclose(qh.Forecaster().fit(train, val).rollout(val, 30) / factor - offset, plain)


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


def test_lags_choose_rows_counted_from_the_newest():
    x = qh.load_dataset("henon_1000")[["x"]]  # quadratic in the newest value only
    newest, oldest = (
        qh.Forecaster(PolynomialFeatures(2), window=2, lags=[k]).fit(x) for k in (0, 1)
    )
    assert mse(newest, x) < 1e-20 and mse(oldest, x) > 1e-3


def test_a_window_model_runs_freely_without_blowing_up():
    train, val, test = qh.split(qh.load_dataset("lorenz")[["x"]], 1400, 300)
    model = qh.Forecaster(qh.PhotonicReservoir(7, 4, 1.0), window=8).fit(train, val)
    assert qh.valid_times(model, test, 0.9056).median() > 1.5


def test_the_default_parts_take_settings_and_keep_a_mode_spare(rough):
    model = qh.Forecaster().set_params(features__n_photons=2, readout__alpha=1.0).fit(rough[0])
    assert (len(model.features_.outcomes_), model.readout_.alpha_) == (36, 1.0)
    assert qh.Forecaster(window=8).fit(rough[0][["x"]]).features_.n_features_in_ == 7


def test_dates_continue():
    dates = pd.date_range("2020-01-01", periods=60, freq="MS")
    series = pd.Series(np.sin(np.arange(60)), dates, name="rain")
    forecast = qh.Forecaster("passthrough", window=2).fit(series).rollout(series, 2)
    assert forecast.index.strftime("%Y-%m").tolist() == ["2025-01", "2025-02"]
    assert np.allclose(forecast["rain"], np.sin([60, 61]))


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


def test_ridge_equals_scikit_learns_in_any_number_of_blocks(monkeypatch):
    X, y = np.hsplit(np.random.default_rng(0).normal(3, 2, (100, 7)), [5])
    expected = make_pipeline(StandardScaler(), Ridge(3.0)).fit(X, y).predict(X)
    for rows in (1000, 7):
        monkeypatch.setattr(readout, "BLOCK_ROWS", rows)
        assert np.allclose(qh.RidgeReadout(3.0).fit(X, y).predict(X), expected, 0, 1e-12)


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
        (lambda m, s: m.fit(s).rollout(s, 0), "n_steps"),
        (lambda m, s: m.set_params(window=0).fit(s), "window"),
        (lambda m, s: m.set_params(lags=[1]).fit(s), "lag"),
        (lambda m, s: m.set_params(features="none").fit(s), "passthrough"),
        (lambda m, s: m.set_params(readout=qh.RidgeReadout(-1)).fit(s), "alpha"),
        (lambda m, s: m.predict(s), "not fitted"),
    ],
)
def test_bad_input(lorenz, call, message):
    with pytest.raises(ValueError, match=message):
        call(qh.Forecaster(SMALL), lorenz[2].iloc[:3000])
