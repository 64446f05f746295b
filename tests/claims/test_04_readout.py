import bench
import numpy as np
import pandas as pd
import pytest

from qorc_helpers import explorers

says = pytest.mark.says


@says("Both curves fall together.")
def test_loss_curves(lesson):
    end = lesson.history.tail(20).median()
    assert (end < lesson.history.iloc[0] / 1000).all() and 0.5 < end["val"] / end["train"] < 2


@says("One pass over all examples is an epoch.")
def test_the_training_cell_takes_other_numbers(run):
    (cell,) = [cell for cell in run.cells if "n_epochs=200" in cell.source]
    variables = dict(run.variables)
    exec(cell.source.replace("=200", "=50").replace("=64", "=8"), variables)
    assert list(variables["history"].index) == list(range(1, 51))


@says(
    "Up to a rate of 0.0005 the curves are still falling at the end, so more units always help, "
    "and so do smaller batches",
    "From 0.005 on the curves jump about, and batches of 16 end higher than batches of 64.",
    "At 0.1 every network ends far above the baseline, whose rate is 0.001. None overfits.",
)
def test_the_training_sliders():
    found = bench.at_every_position(
        explorers.training, lambda figure: [line.get_ydata() for line in figure.axes[0].lines]
    )
    training, validation = np.moveaxis(np.reshape(found.tolist(), (6, 3, 3, 2, -1)), 3, 0)
    end = np.median(validation[..., -20:], axis=-1)  # by rate, batch size and units
    assert (end[:2] < np.median(validation[:2, ..., -60:-40], axis=-1)).all()
    assert (np.diff(end[:2], axis=1) > 0).all() and (np.diff(end[:2], axis=2) < 0).all()
    jumps = np.diff(np.log(validation[..., -50:])).std(axis=-1)
    assert jumps[3:].min() > np.median(jumps[:2]) and (end[3:, 0] > end[3:, 2]).all()
    assert end[5].min() > 5 * end[2, 1, 1]
    assert (end < 1.5 * np.median(training[..., -20:], axis=-1)).all()


@says("a test MSE of 0.0044", "Ours, in the last row, is close to that.", "a few thousandths")
def test_the_baseline(lesson):
    assert 0.0022 < lesson.scores["test", "MSE"]["mean"] < 0.0088


@says("The error falls steeply and then levels off. Past about 32 units")
def test_hidden_size(lesson):
    by_size = lesson.by_size
    assert list(by_size.index) == list(explorers.hidden_size.sliders["hidden_size"].options)
    assert by_size.loc[:32].is_monotonic_decreasing and by_size[2] > 50 * by_size[16]
    assert (by_size.loc[64:] / by_size[32]).between(1 / 3, 3).all()


@says(
    "Too strong, and both errors are high.",
    "Too weak, and the training error falls while the validation error rises.",
)
def test_ridge_strength(lesson):
    mse = pd.DataFrame(lesson.mse).T
    best = mse.loc[mse["val"].idxmin()]
    assert (mse.iloc[-1] > 100 * best).all()
    assert mse["train"].iloc[0] < best["train"] and mse["val"].iloc[0] > 2 * best["val"]


@says(
    "Ridge is more than ten times better than the baseline. It even beats the true equations!",
    "Scores near 2e-4 measure that solver.",
)
def test_the_floor(lesson):
    baseline, ridge, equations = lesson.final.values()
    assert 10 * ridge < baseline and ridge < equations and 1.5e-4 < equations < 3e-4


@says(
    r"The two agree while $\alpha$ is large. Then the normal equations stall",
    "an MSE below 1e-24, more than a billion times lower",
)
def test_the_lab(lesson):
    svd, normal = lesson.curves["your SVD"], lesson.curves["normal equations"]
    assert np.allclose(svd.loc[1e-6:], normal.loc[1e-6:], rtol=0.01, atol=0)
    assert svd.min() < 1e-24 and normal.min() > 1e9 * svd.min()
