"""The seasonal model, and the choice between it and an ordinary one."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import qorc_helpers as qh
from qorc_helpers import baselines
from qorc_helpers.forecasting.judging import steadier
from qorc_helpers.forecasting.seasons import SeasonalForecaster


def dated(values, freq="MS"):
    index = pd.date_range("2001-01-01", periods=len(values), freq=freq, name="time")
    return pd.DataFrame({"sales": values}, index)


def noise(n_rows, seed=0):
    return np.random.default_rng(seed).normal(size=n_rows)


def wave(n_rows, period):
    return np.sin(2 * np.pi * np.arange(n_rows) / period)


GROWING = dated(50 * 1.01 ** np.arange(168) * (1 + 0.2 * wave(168, 12) + 0.01 * noise(168)))
PEAKS = dated(np.where(np.arange(120) % 12 == 11, 90, 30) + noise(120))


@pytest.mark.parametrize("n_rows", [1, 5, 30, 144])
def test_any_later_history_continues_growth_and_season(n_rows):
    model = SeasonalForecaster().fit(GROWING[:100])
    predicted = model.rollout(GROWING[144 - n_rows : 144], 24)
    pd.testing.assert_frame_equal(predicted, GROWING[144:], rtol=0.06)


@pytest.mark.parametrize("end", [100, 103, 107])
@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_a_history_without_times_is_placed_in_the_season_by_its_values(end, kind):
    values = PEAKS.to_numpy()
    predicted = SeasonalForecaster().fit(values[:65]).rollout(kind(values[end - 14 : end]), 12)
    np.testing.assert_allclose(predicted, values[end : end + 12], rtol=0.12)


def test_a_long_history_brings_the_season_up_to_date():
    moved = np.roll(PEAKS.to_numpy(), 5)
    later = pd.DataFrame(moved, PEAKS.index, ["sales"])[60:]
    predicted = SeasonalForecaster().fit(PEAKS[:60]).rollout(later, 12)
    assert predicted["sales"].idxmax().month == 5


@pytest.mark.parametrize(
    "series, periods",
    [
        (wave(200, 17) + 0.3 * noise(200), {17}),
        (wave(120, 12) + 0.3 * noise(120) + 0.1 * np.arange(120), {12}),
        (dated(wave(24, 4) + 0.2 * noise(24), "QS"), {4}),
        (dated(wave(240, 24) + 0.3 * noise(240), "h"), {24}),
        (dated(5 * wave(1500, 365) + wave(1500, 7) + noise(1500), "D"), {7, 365}),
        (np.arange(100.0), set()),
    ],
)
def test_periods_are_found(series, periods):
    assert set(SeasonalForecaster().fit(series).periods_) == periods


def test_noise_and_random_walks_seldom_get_a_season():
    series = [each for seed in range(20) for each in (noise(200, seed), noise(200, seed).cumsum())]
    assert sum(bool(SeasonalForecaster().fit(each).periods_) for each in series) <= 8


def test_predict_is_a_rollout_from_each_row_and_never_looks_ahead():
    model = SeasonalForecaster().fit(GROWING[:100])
    predicted = model.predict(GROWING[100:], steps=3)
    for end in (104, 150):
        expected = model.rollout(GROWING[100:end], 3)[-1:]
        np.testing.assert_allclose(predicted.loc[expected.index], expected)


def test_it_is_cloned_pickled_and_compared_like_any_forecaster():
    train, val, test = qh.split(GROWING)
    model = SeasonalForecaster().fit(train, val)
    for twin in (clone(model).fit(train, val), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(twin.rollout(test, 6), model.rollout(test, 6))
    scores = baselines.compare(model, train, val, test)
    assert scores["reservoir"] < scores["persistence"] / 10


def test_a_history_may_turn_negative_after_positive_training_rows():
    falling = dated(60 - np.arange(100.0) + 0.1 * noise(100))
    predicted = SeasonalForecaster().fit(falling[:50]).rollout(falling[70:90], 10)
    np.testing.assert_allclose(predicted, falling[90:], atol=1)


@pytest.mark.parametrize("series", [GROWING, PEAKS[:72], dated(noise(900).cumsum() + 200, "D")])
def test_short_or_wandering_series_get_the_seasonal_model(series):
    train, val, _ = qh.split(series)
    ordinary = qh.Forecaster(qh.PhotonicReservoir(5, 2), window=2).fit(train, val)
    assert isinstance(steadier(ordinary, train, val), SeasonalForecaster)


@pytest.mark.parametrize(
    "name, n_rows, level, window",
    [
        ("lorenz", 1000, 0, 1),
        ("lorenz", 2000, 0.05, 1),
        ("laser", 2000, 0, 4),
        ("henon_1000", 150, 0, 1),
    ],
)
def test_models_of_chaos_are_kept(name, n_rows, level, window):
    series = qh.load_dataset(name)[:n_rows]
    series += level * series.std().to_numpy() * noise(series.shape)
    train, val, _ = qh.split(series)
    ordinary = qh.Forecaster(qh.PhotonicReservoir(6, 3), window=window).fit(train, val)
    assert steadier(ordinary, train, val) is ordinary
