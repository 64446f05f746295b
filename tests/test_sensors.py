"""Noisy copies of a clean series, their scoring, and the true equations behind a filter."""

import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh
from qorc_helpers import baselines, sensors

CLEAN = qh.load_dataset("lorenz").iloc[:3000]
RAMP = pd.DataFrame({"x": np.arange(1000.0)}, 0.5 * np.arange(1000))


def test_noise_follows_each_columns_spread_and_the_seed():
    clean = CLEAN * [1, 1000, 0.001]
    measured = sensors.measure(clean, 0.1, 3)
    assert np.allclose((measured - clean).std() / clean.std(), 0.1, rtol=0.05)
    assert measured.equals(sensors.measure(clean, 0.1, 3))
    assert not measured.equals(sensors.measure(clean, 0.1, 4))


@pytest.mark.parametrize(("offset", "n_steps"), [(0, 11), (5, 16), (-5, 6), (20, 0)])
def test_forecasts_start_from_measured_rows_and_are_held_to_clean_ones(offset, n_steps):
    model = baselines.persistence().fit(RAMP.iloc[:100])  # 0.4 standard deviations are 11.5
    times = sensors.valid_times(model, RAMP + offset, RAMP, 3.0, 20)
    assert np.allclose(times, n_steps * 0.5 * 3.0) and len(times) == 20


def test_a_valid_time_is_that_of_a_rollout_from_its_start():
    measured = sensors.measure(CLEAN, 0.05)
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3), qh.FilterReadout()).fit(measured[:700])
    for start, time in sensors.valid_times(model, measured, CLEAN, 1.0, 4).items():
        path = model.rollout(measured.loc[:start].iloc[-100:], 500).to_numpy()
        miss = (path - CLEAN.loc[start:].to_numpy()[1:501]) / model.std_
        assert time == pytest.approx(0.03 * np.argmax(np.sqrt((miss**2).mean(axis=1)) > 0.4))


def test_lower_bounds_are_reported():
    with pytest.warns(UserWarning, match="lower bounds"):
        sensors.valid_times(qh.Forecaster("passthrough").fit(RAMP), RAMP, RAMP, 1.0)


def test_the_true_equations_follow_the_data_set():
    path = sensors.true_equations(CLEAN, 0.01).rollout(CLEAN.iloc[:1], 50)
    assert np.allclose(path, CLEAN.iloc[1:51], atol=1e-4)


def test_the_filter_finds_a_state_and_leaves_the_model_as_it_was():
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3)).fit(CLEAN.iloc[:700])
    measured = sensors.measure(CLEAN.iloc[:700], 0.05)
    filtering = sensors.with_filter(model, 0.05, 0.002)
    plain, filtered = (qh.errors(each.predict(measured), CLEAN) for each in (model, filtering))
    assert filtered["MSE"].sum() < plain["MSE"].sum() / 5


def test_bad_input_is_refused():
    model = baselines.persistence().fit(RAMP)
    with pytest.raises(ValueError, match="same times"):
        sensors.valid_times(model, RAMP.iloc[:500], RAMP.iloc[500:], 1.0)
    with pytest.raises(ValueError, match="level"):
        sensors.measure(RAMP, -0.1)
    with pytest.raises(ValueError, match="could not be followed"):
        sensors.true_equations(RAMP, 0.1, lambda x: (x**2,), 0.5).rollout(RAMP.iloc[-1:], 1)
