"""Time is read from the index where there is one, and never guessed."""

import numpy as np
import pandas as pd
import pytest

import qorc_helpers as qh

THE_30TH = pd.DateOffset(months=1, day=30)
WAVE = np.sin(0.3 * np.arange(120))


def wave(freq):
    return pd.Series(WAVE, pd.date_range("2019-12-30", periods=120, freq=freq), name="v")


def linear(series):
    return qh.Forecaster("passthrough", window=2).fit(series)


def test_the_unit_of_time_comes_from_whichever_side_has_one(model, lorenz):
    train, val, test = lorenz
    expected = qh.valid_times(model, test, 0.9056, 5).to_numpy()
    spectrum = qh.lyapunov_spectrum(model, val, 200)
    for parts in [(train.to_numpy(), val.to_numpy()), qh.split(pd.concat(lorenz).values, 700, 150)]:
        untimed = qh.Forecaster().fit(*parts[:2])
        assert np.allclose(qh.valid_times(untimed, test, 0.9056, 5), expected)
        assert np.allclose(qh.lyapunov_spectrum(untimed, val, 200), spectrum)
    assert np.allclose(qh.valid_times(model, test.to_numpy(), 0.9056, 5), expected)


def test_errors_find_the_predicted_rows_without_times(model, lorenz):
    train, val, test = lorenz
    whole = pd.concat(lorenz).to_numpy()
    for predicted, truth in [
        (model.rollout(val.values, 100), test.values),
        (model.rollout(val.values, 100), test.values[:100]),
        (model.rollout(val.values, 100).iloc[30:], test.values),
        (model.rollout(val.values, 100), test),
        (model.rollout(val.values[-5:], 100), test.values[:100]),
        (model.rollout(val.reset_index(drop=True), 100), test.reset_index(drop=True)),
        (model.rollout(whole[:850], 100), whole),
        (model.rollout(val, 100), test.values[:100]),
        (model.rollout(val, 100).values, test.values[:100]),
        (model.rollout(qh.split(whole, 700, 150)[1], 100), qh.split(whole, 700, 150)[2]),
        (model.predict(val.values), val.values),
        (model.predict(val.values), val.values[1:]),
        (model.predict(val.values), val),
        (model.predict(train.values), whole),
    ]:
        assert qh.errors(predicted, truth)["MSE"].max() < 1e-15


def test_errors_do_not_guess_where_the_rows_are_unclear(model, lorenz):
    _, val, test = lorenz
    whole = pd.concat(lorenz).to_numpy()
    for predicted, truth in [
        (model.rollout(val.values, 100), whole),
        (model.rollout(whole[:850] + 0.01, 100), whole),
        (model.predict(val.values), whole),
        (model.rollout(val, 100), test.values),
        (model.rollout(val, 100).values, test),
    ]:
        with pytest.raises(ValueError, match="exactly"):
            qh.errors(predicted, truth)


@pytest.mark.parametrize(
    "learnt, given",
    [("D", "W"), ("D", "B"), ("B", "D"), ("h", "30min"), ("MS", "QS"), ("MS", "4W")],
)
def test_another_pace_is_refused(learnt, given):
    model = linear(wave(learnt))
    for call in [model.predict, lambda rows: model.rollout(rows, 1)]:
        with pytest.raises(ValueError, match="time step of.*learnt steps"):
            call(wave(given))


def test_so_it_is_for_periods_durations_and_numbers():
    for index in [
        pd.period_range("2020", periods=120, freq="M"),
        pd.timedelta_range(0, periods=120, freq="s"),
        pd.Index(0.03 * np.arange(120)),
        pd.RangeIndex(120),
    ]:
        series = pd.Series(WAVE, index)
        with pytest.raises(ValueError, match="time step"):
            linear(series).predict(series.iloc[::2])
    with pytest.raises(ValueError, match="time step"):
        linear(pd.Series(WAVE, 0.03 * np.arange(120))).predict(pd.Series(WAVE, np.arange(120) / 31))
    with pytest.raises(ValueError, match="time step"):
        linear(wave("D")).predict(pd.Series(WAVE, 0.5 * np.arange(120)))


@pytest.mark.parametrize("freq", ["D", "B", "W", "MS", "ME", "QS", "15min", THE_30TH])
@pytest.mark.parametrize("n_rows", [2, 3, 5, 12])
def test_any_short_stretch_is_continued_on_the_learnt_calendar(freq, n_rows):
    series = wave(freq)
    series.index = pd.DatetimeIndex(series.index.to_numpy())  # as from a file: no freq
    model = linear(series)
    for end in range(20, 32):
        forecast = model.rollout(series.iloc[end - n_rows : end], 6)
        assert list(forecast.index) == list(series.index[end : end + 6])
        assert np.allclose(forecast["v"], WAVE[end : end + 6])


@pytest.mark.parametrize("index", [wave("B").index, 0.5 * np.arange(120), 5 * np.arange(120)])
def test_one_row_is_continued_too(index):
    series = pd.Series(WAVE, pd.Index(list(index)))
    forecast = qh.Forecaster("passthrough").fit(series).rollout(series.iloc[50:51], 4)
    assert list(forecast.index) == list(series.index[51:55])


@pytest.mark.parametrize(
    "labels",
    [
        wave("D").index.strftime("%Y-%m-%d"),
        wave("D").index.strftime("%d/%m/%Y"),
        wave("MS").index.strftime("%b %Y"),
        wave("D").index.date,
        wave("5min").index.strftime("%H:%M"),
        np.arange(1900, 2020).astype(str),
        pd.MultiIndex.from_product([range(2010, 2020), range(1, 13)]),
    ],
)
def test_times_kept_as_labels_are_never_taken_backwards(labels):
    series = pd.Series(WAVE, labels)
    assert np.allclose(linear(series).rollout(series, 1), np.sin(0.3 * 120))
    for call in [qh.split, linear]:
        with pytest.raises(ValueError, match=r"newest first.*iloc\[::-1\]"):
            call(series.iloc[::-1])


def test_text_dates_are_continued_and_unclear_ones_refused():
    series = wave("D").set_axis(wave("D").index.strftime("%Y-%m-%d"))
    assert linear(series).rollout(series, 1).index[0] == pd.Timestamp("2020-04-28")
    with pytest.raises(ValueError, match="to_datetime"):
        qh.split(wave("MS").set_axis(wave("MS").index.strftime("%d/%m/%Y")))
