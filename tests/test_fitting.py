"""The readouts for noise, wrong rows and fast flows, alone and through `tune`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import qorc_helpers as qh
from qorc_helpers.competition.flows import simulate
from qorc_helpers.fitting.kalman import filtered

LORENZ = qh.load_dataset("lorenz")
PER_ROW = 0.03 * qh.LORENZ_EXPONENT


def with_noise(clean, level, seed=1):
    return clean + np.random.default_rng(seed).normal(0, level * clean.std(axis=0), clean.shape)


def lasts(model, seen, clean, per_row):
    """Median valid time of rollouts from the noisy rows, against the clean ones."""
    seen, clean = np.asarray(seen), np.asarray(clean)
    times = []
    for start in np.linspace(1800, len(seen) - 500, 60).astype(int):
        miss = model.rollout(seen[:start], 500).to_numpy() - clean[start : start + 500]
        close = np.mean((miss / model.std_) ** 2, axis=1) < 0.4**2
        times.append(close.cumprod().sum() * per_row)
    return np.median(times)


@pytest.mark.parametrize("level, target", [(1e-4, 8.5), (0.01, 4.8), (0.05, 3.0)])
def test_tune_finds_the_noise_and_forecasts_near_the_limit(level, target):
    seen = with_noise(LORENZ, level)
    model = qh.tune(*qh.split(seen, 1400, 300)[:2])
    assert model.search_.loc[0, "readout"] == "filter"
    assert model.readout_.noise_ == pytest.approx([level] * 3, rel=0.1)
    assert lasts(model, seen, LORENZ, PER_ROW) >= target


def test_classical_features_gain_as_much_on_another_flow():
    clean, per_row = simulate("Rucklidge", 5000)
    train, val, test = qh.split(with_noise(np.asarray(clean), 0.01), 1400, 300)
    plain, filtering = (
        qh.valid_times(qh.Forecaster(PolynomialFeatures(4), readout).fit(train, val), test, per_row)
        for readout in (None, qh.FilterReadout())
    )
    assert filtering.median() > 1.4 * plain.median()


def test_each_column_gets_its_own_noise_level():
    levels = np.array([0.1, 0.01, 0.03])
    seen = with_noise(LORENZ.iloc[:1000], levels)
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3), qh.FilterReadout()).fit(seen)
    assert model.readout_.noise_ == pytest.approx(levels, rel=0.2)


@pytest.mark.parametrize("window", [1, 2])
def test_the_filter_of_a_linear_model_is_the_conditional_mean(window):
    """The last state of a Gaussian chain given all rows, from one dense least-squares problem."""
    weights, noise, slack, n = np.array([-0.8, 1.6])[-window:], 0.5, 0.2, 12
    rows = np.random.default_rng(0).normal(0, 0.2, n)
    steps = sum(np.eye(n - window, n, k) * w for k, w in enumerate([*-weights, 1]))
    system = np.vstack([np.eye(n) / noise, steps / slack])
    best = np.linalg.lstsq(system, np.pad(rows / noise, (0, n - window)))[0]
    states = filtered(
        lambda flat: flat @ weights[:, None], rows[None, :, None], window, np.array([noise]), slack
    )
    assert states[0, -1, :, 0] == pytest.approx(best[-window:], abs=1e-8)


@pytest.fixture(scope="module")
def filtering():
    seen = with_noise(LORENZ.iloc[:1400], 0.02)
    model = qh.Forecaster(qh.PhotonicReservoir(6, 3), qh.FilterReadout())
    return model.fit(seen.iloc[:1000]), seen.iloc[1000:]


def test_a_filtered_prediction_uses_earlier_rows_only(filtering):
    model, rows = filtering
    predicted = model.predict(rows)
    pd.testing.assert_frame_equal(model.predict(rows.iloc[:50]), predicted.iloc[:49])
    assert model.rollout(rows.iloc[:50], 1).to_numpy()[0] == pytest.approx(predicted.iloc[49])
    miss = (predicted - LORENZ.loc[predicted.index]) / model.std_
    assert miss.std().max() < 0.02 / 2  # closer to the truth than the measurements are


def test_the_filter_finds_back_after_a_jump(filtering):
    model, rows = filtering
    spliced = np.vstack([rows.iloc[200:260], rows.iloc[:40]])
    miss = model.rollout(spliced, 1).to_numpy() - LORENZ.iloc[1040].to_numpy()
    assert np.abs(miss / model.std_).max() < 0.05


def test_a_filtering_model_pickles_and_clones(filtering):
    model, rows = filtering
    again = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(again.rollout(rows, 9), model.rollout(rows, 9))
    assert clone(model).fit(rows).readout_.noise_ == pytest.approx([0.02] * 3, rel=0.25)


@pytest.mark.parametrize("rows", [[700], [0], [100, 650, 1399], [1450]])
def test_tune_is_not_thrown_by_wrong_rows(rows):
    spoilt = LORENZ.copy()
    spoilt.iloc[rows, 0] += 5
    train, val, test = qh.split(spoilt, 1400, 300)
    assert qh.valid_times(qh.tune(train, val), test, qh.LORENZ_EXPONENT).median() > 20


def test_clean_rows_are_not_skipped(rough):
    for train, val, _ in [qh.split(LORENZ, 700, 150), rough]:
        model = qh.Forecaster(readout=qh.GlitchReadout()).fit(train, val)
        assert not len(model.readout_.skipped_)


def test_tune_learns_the_velocity_of_a_fast_flow():
    def dadras(t, state):
        x, y, z = state
        return y - 3 * x + 2.7 * y * z, 1.7 * y - x * z + z, 2 * x * y - 9 * z

    times = 0.06 * np.arange(3500)
    rows = solve_ivp(dadras, times[[0, -1]], [1, 1, 0], "DOP853", times, rtol=1e-12, atol=1e-12).y.T
    train, val, test = qh.split(rows[200:], 700, 200)
    tuned, plain = qh.tune(train, val), qh.Forecaster().fit(train, val)
    assert tuned.search_.loc[0, "readout"] == "flow"
    ours, theirs = (qh.valid_times(model, test, 0.04, 10).median() for model in (tuned, plain))
    assert ours > 2 * theirs


def test_a_flow_finds_the_matrix_of_a_linear_equation():
    times = 0.7 * np.arange(60)[:, None]
    rows = np.exp(-0.01 * times) * np.hstack([np.cos(times), np.sin(times)])
    model = qh.Forecaster("passthrough", qh.FlowReadout()).fit(rows)
    matrix = model.readout_.coef_ * model.std_[:, None] / model.std_ / 0.7
    assert matrix == pytest.approx(np.array([[-0.01, -1], [1, -0.01]]), abs=1e-7)


@pytest.mark.parametrize("readout", [qh.FlowReadout(), qh.FilterReadout()], ids=str)
def test_what_they_cannot_do_is_refused(readout, rough):
    for settings, words in [
        ({"features": qh.PhotonicReservoir(4, 2, shots=1e4), "readout": readout}, "exact features"),
        ({"readout": make_pipeline(StandardScaler(), readout)}, "pipeline"),
        ({"readout": readout, "horizon": 2}, "horizon=1"),
    ]:
        with pytest.raises(ValueError, match=words):
            qh.Forecaster(**settings).fit(rough[0])


def test_a_loop_before_the_readout_is_refused(rough):
    readout = make_pipeline(qh.FeedbackReservoir(), qh.RidgeReadout())
    with pytest.raises(ValueError, match="Forecaster"):
        qh.Forecaster("passthrough", readout).fit(rough[0])
