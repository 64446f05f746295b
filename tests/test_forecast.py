"""One call from a series to its forecast, band and verdict."""

import pickle

import numpy as np
import pandas as pd
import pytest
from test_seasons import GROWING, PEAKS, dated, noise, wave

import qorc_helpers as qh
from qorc_helpers.forecasting import candidates
from qorc_helpers.selection.score import steps_valid

ROWS = np.arange(112.0)
SPIKED = dated(20 + 3 * wave(112, 12) + 0.2 * noise(112))
AWKWARD = {
    "zeros": np.zeros(30),
    "constant with a spike": np.append(np.full(40, 5.0), 50),
    "rare counts": np.random.default_rng(0).poisson(0.1, 100),
    "falling to zero": 100 - ROWS[:95] + 0.3 * noise(95),
    "doubling": 2 ** ROWS[:40],
    "late start": np.append(np.zeros(100), ROWS[:40]),
    "huge": 1e200 * (5 + noise(50)),
    "tiny": 1e-200 * noise(50),
    "shortest": 5 + noise(12),
    "walk": noise(150).cumsum(),
}


@pytest.fixture(scope="module")
def result():
    return qh.forecast(GROWING[:144], 24)


@pytest.fixture
def quick_tune(monkeypatch):
    monkeypatch.setattr(candidates, "tune", lambda train, val: qh.Forecaster().fit(train, val))


def test_growth_and_season_are_continued_with_their_times(result):
    pd.testing.assert_frame_equal(result.values, GROWING[144:], rtol=0.04)


def test_the_named_model_made_the_values(result):
    twin = pickle.loads(pickle.dumps(result.model))
    pd.testing.assert_frame_equal(twin.rollout(GROWING[:144], 24), result.values)
    assert f"comes from the {result.scores.index[0]}." in result.verdict
    assert ("without photons" in result.scores.index[0]) == (twin.features_ == "passthrough")
    assert {"seasonal model without photons", "last season repeated"} < set(result.scores.index)
    assert "photons added nothing" in result.verdict and "every 12 rows" in result.verdict
    assert result.verdict in repr(result) and len(repr(result).splitlines()) < 12


def test_the_table_is_saved_and_read_back(result, tmp_path):
    back = qh.read_series(qh.save_series(result.table(), tmp_path / "forecast.csv"))
    assert list(back) == ["sales", "sales lower", "sales upper"]
    np.testing.assert_array_equal(back, np.hstack([result.values, result.lower, result.upper]))


@pytest.mark.parametrize(
    "series, tolerance",
    [
        (PEAKS[:84].to_numpy(), 4),
        (ROWS - 30, 1e-6),
        (ROWS + 10, 1e-6),
        (np.where(ROWS < 90, 50, 80) + noise(112), 4),
        (dated(wave(36, 4) - 5 + 0.05 * noise(36), "QS"), 0.3),
        (dated(np.resize([5, 9, 7, 3, 1], 112) + 0.1 * noise(112), "B"), 0.5),
        (dated(wave(200, 24) + 0.05 * noise(200), "h"), 0.25),
        (np.sin(0.37 * np.arange(160)), 1e-3),
    ],
    ids=["peaks", "line", "positive line", "shift", "quarters", "weekdays", "hours", "sine"],
)
def test_kinds_of_series(series, tolerance):
    predicted = qh.forecast(series[:-12], 12).values
    np.testing.assert_allclose(np.ravel(predicted), np.ravel(series[-12:]), atol=tolerance)


@pytest.mark.parametrize("row, value", [(99, 100), (99, 0), (98, 100)])
def test_a_late_spike_is_a_one_off(row, value):
    series = SPIKED[:100].copy()
    series.iloc[row] = value
    np.testing.assert_allclose(qh.forecast(series, 12).values, SPIKED[100:], atol=1)


def test_a_spike_in_the_last_season_is_not_repeated():
    series = np.resize([3.0, 9, 4, 7, 1, 5], 60)
    series[-4] = 80
    np.testing.assert_allclose(qh.forecast(series, 6).values[0], series[:6], rtol=0.02)


def test_each_column_is_continued_and_a_constant_one_too():
    table = pd.DataFrame({"down": -ROWS, "flat": 3.0, "wave": 2 + wave(112, 7)})
    predicted = qh.forecast(table[:100], 12).values
    pd.testing.assert_frame_equal(predicted, table[100:], atol=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_a_far_forecast_is_finite_ordered_and_keeps_its_sign(name):
    series = AWKWARD[name]
    values, lower, upper = qh.forecast(series, 300).table().to_numpy().T
    assert np.isfinite([values, lower, upper]).all()
    assert (lower <= values).all() and (values <= upper).all()
    assert series.min() < 0 or lower.min() >= 0


@pytest.mark.parametrize("level, least, most", [(0.5, 0.38, 0.62), (0.9, 0.8, 0.97)])
def test_the_band_holds_its_share_of_random_walks_and_widens(level, least, most):
    covered = []
    for seed in range(60):
        walk = noise(112, seed).cumsum() - 20
        _, lower, upper = qh.forecast(walk[:100], 12, level).table().to_numpy().T
        assert (np.diff(upper - lower) > 0).all()
        covered.append((lower <= walk[100:]) & (walk[100:] <= upper))
    assert least < np.mean(covered) < most


def test_the_band_of_rare_counts_holds_zero():
    counts = np.random.default_rng(5).poisson(0.3, (12, 40))
    for series in counts:
        lower = qh.forecast(series, 30).lower[0]
        assert not lower.between(0, 0.5, inclusive="neither").any()


def test_a_gain_on_a_few_rows_of_noise_is_not_credited_to_the_photons():
    verdicts = [qh.forecast(noise(18, seed), 12).verdict for seed in range(15)]
    gains = [words for words in verdicts if "photons cut" in words]
    assert gains and all("may be luck" in words for words in gains)


def test_an_untested_band_goes_on_widening_and_says_so():
    result = qh.forecast(noise(40).cumsum() - 20, 200)
    width = np.ravel(result.upper - result.lower)
    assert width[-1] > 3 * width[14]
    assert "Beyond 15 rows" in result.verdict


def test_clean_chaos_keeps_its_valid_time_and_the_band_opens_near_its_end():
    lorenz = qh.load_dataset("lorenz")
    result = qh.forecast(lorenz.iloc[:2000], 1400)
    sizes = [result.values - lorenz.iloc[2000:3400].to_numpy(), (result.upper - result.lower) / 2]
    squared = (np.array(sizes) / lorenz.std().to_numpy()) ** 2
    valid, opens = steps_valid(squared) * 0.03 * qh.LORENZ_EXPONENT
    assert valid > 23 and abs(opens - valid) < 8
    assert "comes from the reservoir" in result.verdict and "over 99%" in result.verdict


def test_a_run_that_blows_up_goes_on_at_the_median():
    rows = dated(1 + 0.5 * wave(100, 9.3))
    unstable = qh.Forecaster("passthrough", predict_change=False).fit(rows)
    unstable.readout_.coef_ *= 3
    fenced = pickle.loads(pickle.dumps(candidates.fence(unstable, rows)))
    np.testing.assert_allclose(fenced.rollout(rows, 200)[50:], rows["sales"].median())


def test_only_the_latest_rows_of_a_very_long_series_are_used(quick_tune):
    series = np.append(np.full(200_000, -1e6), 5 + wave(20_000, 10))
    result = qh.forecast(series, 10)
    np.testing.assert_allclose(result.values[0], 5 + wave(10, 10), atol=0.01)
    assert result.values.index[0] == 220_000 and "latest 20,000 rows" in result.verdict


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((ROWS[:11], 3), "has 11 rows.*at least 12"),
        ((ROWS, 0), "n_steps"),
        ((ROWS, 2.5), "n_steps"),
        ((ROWS, 10_001), "n_steps.*10000"),
        ((ROWS, 3, 90), "level must lie between 0 and 1"),
        ((ROWS, 3, "0.9"), "level"),
        ((ROWS, 3, np.nan), "level"),
        ((np.append(ROWS, np.nan), 3), "NaN"),
        ((np.ones((20, 51)), 3), "51 columns"),
        (("sales.csv", 3), "read_series"),
    ],
)
def test_bad_input_is_refused_in_words(arguments, message):
    with pytest.raises(ValueError, match=message):
        qh.forecast(*arguments)


def test_sparse_counts_raise_no_warning():
    rng = np.random.default_rng(2)
    counts = rng.poisson(3, 150) * (rng.random(150) < 0.05)
    assert (qh.forecast(counts[:120], 30).values >= 0).all(axis=None)
