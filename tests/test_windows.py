"""What reaches the circuit, and what more history costs."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import qorc_helpers as qh


def mse(model, rows):
    return qh.errors(model.predict(rows), rows)["MSE"].mean()


@pytest.mark.parametrize(
    "name, columns, sizes, exponent",
    [
        ("lorenz", "xyz", (700, 150), 0.9056),
        ("lorenz", "xz", (1400, 300), 0.9056),
        ("lorenz", "x", (1400, 300), 0.9056),
        ("henon_1000", "x", (500, 100), 0.4192),
    ],
)
def test_more_history_never_costs_a_fifth_of_the_valid_time(name, columns, sizes, exponent):
    train, val, test = qh.split(qh.load_dataset(name)[list(columns)], *sizes)
    models = [qh.Forecaster(window=window).fit(train, val) for window in (1, 2, 3, 4, 8)]
    times = [qh.valid_times(model, test, exponent, 30).median() for model in models]
    assert (times >= 0.8 * np.maximum.accumulate(times)).all(), times
    assert times[-1] > (2 if (name, columns) == ("lorenz", "x") else 20)


def test_nor_does_it_without_validation_rows(lorenz):
    model = qh.Forecaster(window=8).fit(lorenz[0])
    assert qh.valid_times(model, lorenz[2], 0.9056).median() > 23


def test_a_long_window_is_used_where_it_helps():
    train, val, test = qh.split(qh.load_dataset("mackey_1000"))
    short, long = (qh.Forecaster(window=window).fit(train, val) for window in (4, 16))
    assert long.lags_ == list(range(16)) and mse(long, test) < mse(short, test) / 20


@pytest.mark.parametrize("lags", [None, [0], [3, 1], range(4)])
def test_the_model_shows_what_reaches_the_circuit(rough, lags):
    seen = []

    class Watched(qh.PhotonicReservoir):
        def transform(self, X):
            seen.append(X)
            return super().transform(X)

    model = qh.Forecaster(Watched(7, 2), window=4, lags=lags).fit(*rough[:2])
    model.rollout(rough[1], 1)
    z = (rough[1] - model.mean_) / model.std_
    window = [z[column].iloc[-1 - lag] for lag, column in model.inputs_.index]
    assert np.allclose(seen[-1], window @ model.inputs_)
    used = model.inputs_.any(axis=1).groupby("lag").any()
    assert list(used.index[used]) == model.lags_ == sorted(lags or model.lags_)


def test_other_features_get_the_whole_window(rough):
    small = qh.PhotonicReservoir(5, 2)
    for features in [PolynomialFeatures(2), make_pipeline(PCA(4), small)]:
        assert qh.Forecaster(features, window=4).fit(rough[0]).features_.n_features_in_ == 12
    scaled = qh.Forecaster(make_pipeline(StandardScaler(), small), window=4).fit(*rough[:2])
    assert mse(scaled, rough[2]) < 0.05


def test_the_baselines_three_modes_get_all_three_columns(rough):
    model = qh.Forecaster(qh.PhotonicReservoir(3, 2)).fit(rough[0])
    assert np.array_equal(model.inputs_, np.eye(3))


def test_lags_choose_rows_counted_from_the_newest():
    x = qh.load_dataset("henon_1000")[["x"]]  # quadratic in the newest value only
    newest, oldest = (
        qh.Forecaster(PolynomialFeatures(2), window=2, lags=[k]).fit(x) for k in (0, 1)
    )
    assert mse(newest, x) < 1e-20 and mse(oldest, x) > 1e-3


@pytest.mark.parametrize("with_val", [True, False])
def test_a_window_model_runs_freely_without_blowing_up(with_val):
    train, val, test = qh.split(qh.load_dataset("lorenz")[["x"]], 1400, 300)
    model = qh.Forecaster(qh.PhotonicReservoir(7, 4, 1.0), window=8, lags=range(8)[::-1])
    model.fit(train, val if with_val else None)
    assert qh.valid_times(model, test, 0.9056).median() > 1.5
    one_step_choice = qh.RidgeReadout().fit(*model.dynamics_.examples(model.z_scores(train)[1]))
    assert model.readout_.alpha_ > one_step_choice.alpha_


def test_the_default_parts_take_settings_and_keep_a_mode_spare(rough):
    model = qh.Forecaster().set_params(features__n_photons=2, readout__alpha=1.0).fit(rough[0])
    assert (len(model.features_.outcomes_), model.readout_.alpha_) == (36, 1.0)
    whole = qh.Forecaster(window=8, lags=range(8)).fit(rough[0][["x"]])
    assert whole.features_.n_features_in_ == 7
