import warnings

import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh
from qorc_helpers import baselines
from qorc_helpers.forecasting.seasons import SeasonalForecaster


def test_errors_match_rows_by_time():
    truth = pd.DataFrame({"a": [0.0, 1, 2, 3]}, index=[0.1, 0.2, 0.3, 0.4])
    predicted = pd.DataFrame({"a": [5.0, 2]}, index=[0.1 + 0.2, 0.4])
    assert qh.errors(predicted, truth).loc["a"].tolist() == [5, 2]
    with pytest.raises(ValueError, match="no row at 0.4"):
        qh.errors(predicted, truth.iloc[:3])


@pytest.mark.parametrize("window", [1, 3])
def test_valid_times_equal_one_rollout_at_a_time(lorenz, window):
    train, val, test = lorenz
    model = qh.Forecaster(qh.PhotonicReservoir(6, 2), window=window, lags=[0]).fit(train, val)
    for start, time in qh.valid_times(model, test, 0.9056, n_starts=5).items():
        miss = model.rollout(test.loc[:start], 500).to_numpy() - test.loc[start:].to_numpy()[1:501]
        steps = np.argmax(np.sqrt(((miss / train.std(ddof=0).to_numpy()) ** 2).mean(1)) > 0.4)
        assert time == pytest.approx(steps * 0.03 * 0.9056)


def test_a_short_truth_gives_lower_bounds(model, lorenz):
    with pytest.warns(UserWarning, match="50 of 50.*lower bounds"):
        times = qh.valid_times(model, lorenz[2].iloc[:301], 0.9056)
    assert all(times.attrs["lower_bound"]) and times.iloc[0] == pytest.approx(300 * 0.03 * 0.9056)


def test_persistence_on_a_ramp_is_valid_for_a_known_time():
    ramp = np.arange(1000.0)
    times = qh.valid_times(baselines.persistence().fit(ramp[:100]), ramp, 1.0)
    assert set(times) == {int(0.4 * ramp[:100].std())}


def test_spectrum_of_henon_from_one_column():
    x = qh.load_dataset("henon_1000")[["x"]]
    spectrum = qh.lyapunov_spectrum(qh.Forecaster(window=2).fit(x), x, 10_000)
    assert spectrum == pytest.approx([0.4192, -1.6232], abs=0.02)


def shortened_window(train, val):
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3), window=8).fit(train, val)
    assert model.dynamics_.window < 8
    return model


@pytest.mark.parametrize(
    "fit",
    [
        shortened_window,
        lambda train, val: qh.Forecaster(qh.PhotonicReservoir(6, 3), qh.FilterReadout()).fit(train),
        lambda train, val: SeasonalForecaster().fit(train),
        lambda train, val: qh.forecast(train, 5).model,
    ],
    ids=["shortened window", "filter", "seasonal", "of forecast"],
)
def test_valid_times_are_those_of_rollouts(fit):
    train, val, test = qh.split(qh.load_dataset("lorenz_1000"), 300, 100)
    model = fit(train, val)
    times = qh.valid_times(model, test, 1, n_starts=4)
    for start, time in times.items():
        later = test[test.index > start]
        with warnings.catch_warnings(action="ignore", category=qh.DivergenceWarning):
            miss = (model.rollout(test.loc[:start], len(later)) - later.to_numpy()) / model.std_
        steps = ((miss**2).mean(axis=1, skipna=False) <= 0.4**2).cumprod().sum()
        assert time == pytest.approx(0.03 * steps, abs=0.04)
    assert times.max() > 0
