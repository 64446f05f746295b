import bench
import numpy as np
import pytest

from qorc_helpers import explorers

says = pytest.mark.says


def medians(times):
    return [each.median() for each in times.values()]


def rows_valid(path, lesson):
    truth = lesson.truth.iloc[lesson.truth.index.searchsorted(path.index[0] - 0.01) :]
    miss = (path.to_numpy() - truth.to_numpy()[: len(path)]) / lesson.joint.std_
    return (np.sqrt((miss**2).mean(axis=1)) <= 0.4).cumprod().sum()


@says("Gaussian noise of 5% of its column's standard deviation", "is soon lost")
def test_the_plain_model_is_lost(lesson):
    shares = (lesson.test - lesson.truth).std() / lesson.clean.std()
    assert np.allclose(shares, 0.05, rtol=0.05)
    assert rows_valid(lesson.plain.rollout(lesson.val, 200), lesson) < 100


@says("Noise on the targets averages out.", "that slope settles at 0.8")
def test_the_bias(lesson):
    assert np.allclose(lesson.fitted_slopes.loc[10_000:], [1, 0.8], atol=0.01)


@says("It loses about 4% of its swing at each step", "on the circle the false friction is gone")
def test_the_circle(lesson):
    radii = np.hypot(lesson.fading["x"], lesson.fading["y"]).to_numpy()
    assert 0.03 < 1 - (radii[-1] / radii[0]) ** (1 / 99) < 0.05
    assert abs(lesson.swinging - lesson.circle.iloc[1000:]).max().max() < 0.06


@says("last only about 1.5 Lyapunov times", "The filter more than doubles that.")
def test_the_true_equations(lesson):
    noisy, filtered = medians(lesson.limits)
    assert 1.2 < noisy < 1.8 and filtered > 2 * noisy


@says(
    "It finds the 5% on the Lorenz rows",
    "Either cure alone gains little.",
    "Together they come level with the true equations.",
)
def test_both_cures_are_needed(lesson):
    neither, start_only, weights_only, both = medians(lesson.cures)
    assert np.allclose(lesson.joint.readout_.noise_, 0.05, rtol=0.06)
    assert max(start_only, weights_only) - neither < (both - neither) / 3
    assert both == pytest.approx(medians(lesson.limits)[1], rel=0.1)


@says(
    "A tenth of the noise buys the filtered model about two Lyapunov times",
    "The plain model needs a sensor about ten times better to keep up.",
    "At 30% its false friction brings it to a standstill, while the filtered model still swings.",
)
def test_the_slider():
    def read(figure):
        swings = [np.ptp(line.get_ydata()[-150:]) for line in figure.axes[0].lines[1:]]
        return *bench.title_numbers(figure)[-2:], *swings

    found = bench.at_every_position(explorers.sensor_noise, read)
    plain, filtered, plain_swing, filtered_swing = np.array(found.tolist()).T
    gains = filtered[:-2] - filtered[2:]  # two positions are a factor of ten
    assert np.allclose(gains, 2, atol=0.8) and gains.mean() == pytest.approx(2.3, abs=0.4)
    assert np.allclose(plain[:-2], filtered[2:], atol=0.6)
    assert plain_swing[-1] < 0.5 and filtered_swing[-1] > 20


@says("as many as the circuit has", "All four tie.")
def test_classical_features(lesson):
    assert lesson.classical["random Fourier"].n_components == len(lesson.joint.features_.outcomes_)
    assert np.allclose(medians(lesson.rivals), medians(lesson.limits)[1], rtol=0.12)


@says(
    "it starts about as wide as the noise",
    "until it spans most of the attractor",
    "the band still holds most of the truth",
)
def test_the_band(lesson):
    result, truth = lesson.result, lesson.truth.to_numpy()[:250]
    lower, upper = result.lower.to_numpy(), result.upper.to_numpy()
    noise_band = 2 * 1.645 * 0.05 * lesson.clean.std().to_numpy()
    assert np.allclose((upper - lower)[0] / noise_band, 1.2, atol=0.6)
    assert np.all((upper - lower)[-50:].mean(axis=0) > np.ptp(truth, axis=0) / 2)
    inside = (lower <= truth) & (truth <= upper)
    assert inside.mean() > 0.8 and inside[-75:].mean() > 0.5
    assert rows_valid(result.values, lesson) < 200


@says("One value in 4,200 takes the valid time from over 25 to about 3.", "gets it all back")
def test_the_glitch(lesson):
    without, spoilt, mended = medians(lesson.glitch_times)
    assert (lesson.glitched != lesson.exact_train).to_numpy().mean() == 1 / 4200
    assert without > 25 and 2 < spoilt < 4 and mended > without - 1


@says(
    "on average, several times closer to the truth than the sensor is",
    "Yours stays with the truth for longer.",
    "the filter wins at most of them, but not at each",
)
def test_the_lab(lesson):
    measured, filtered = lesson.misses.iloc[50:].mean()
    assert filtered < measured / 3
    short, long = (rows_valid(path, lesson) for path in lesson.my_runs.values())
    assert long > 1.5 * short
    wins = []
    for start in range(100, 2100, 100):
        rows = lesson.test.iloc[start - 100 : start]
        paths = [lesson.joint.rollout(each[-1:], 300) for each in (rows, lesson.filter_table(rows))]
        wins.append(rows_valid(paths[1], lesson) > rows_valid(paths[0], lesson))
    assert 0.6 < np.mean(wins) < 1


@says("You will build one in the lab.")
def test_the_labs_filter_is_the_packages(lesson):
    ours = lesson.joint.rollout(lesson.past["your filter"][-1:], 1)
    assert np.allclose(ours, lesson.joint.rollout(lesson.past["measured"], 1), atol=0.02)


@says("Then set `slack` to `level`. Why does the error of the state grow?")
def test_a_student_changes_numbers():
    edits = {"level = 0.05": "level = 0.02", "0.01 * level": "level", "+= 5": "+= 0.5"}
    edits["level, 800"] = "level, 90"  # fewer rows before the start than the filter likes
    run = bench.Run("12_noise", edits)
    measured, filtered = run.variables["misses"].iloc[50:].mean()
    assert run.shown[-1].figures and measured / 2 < filtered < measured
