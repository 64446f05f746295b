import bench
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.linear_model import Ridge

import qorc_helpers as qh
from qorc_helpers import explorers

says = pytest.mark.says


@says("+1 for its own rows and -1 for the others", "That is `RidgeClassifier`.")
def test_the_warm_ups_make_a_ridge_classifier(lesson):
    outputs = Ridge().fit(lesson.X, lesson.class_targets(lesson.y, 10)).predict(lesson.X_test)
    theirs = lesson.RidgeClassifier().fit(lesson.X, lesson.y)
    np.testing.assert_allclose(outputs, theirs.decision_function(lesson.X_test), atol=1e-9)
    assert lesson.share_right(outputs, lesson.y_test) == theirs.score(lesson.X_test, lesson.y_test)


@says(
    "in 35 features",
    "One photon bends it, but has too few waves to follow both moons.",
    "At 0.01 rad the waves are so long that the boundary is nearly straight.",
    "five photons then do far better on the training points than on new ones",
)
def test_the_moons(lesson):
    found = bench.at_every_position(explorers.moons, bench.title_numbers)
    size, seen, new = (found.str[i].unstack() for i in range(3))
    straight, curved = (100 * m.score(*lesson.unseen) for m in (lesson.straight, lesson.curved))
    assert size.loc[3, 1] == 35 and new.loc[3, 1] == round(curved) > 97
    assert new.loc[1].max() < 92 and new.loc[2:, 1].min() > 95
    assert (new[0.01] - straight).abs().max() < 2
    assert new[10].max() < 60 and seen.loc[5, 10] > new.loc[5, 10] + 25


@says("1,797 handwritten digits", "364 outcomes", "That is above 97%", "the test images get no say")
def test_the_digits(lesson):
    assert (len(lesson.X), len(lesson.X_test)) == (1347, 450) and lesson.wrong.mean() < 0.03
    model = lesson.photonic.best_estimator_
    assert model["z"].n_features_in_ == 364 and model["pca"].n_samples_ == len(lesson.X)


@says(
    "as many, on the same components, with the same choice of scales",
    "waves that turn by about $s$ radians per unit of each input",
)
def test_the_control_is_fair(lesson):
    ours, theirs = lesson.photonic, lesson.fourier
    components = (each.best_estimator_["pca"].components_ for each in (ours, theirs))
    np.testing.assert_allclose(*components)
    for circuit, waves in zip(*(m.param_grid["features"] for m in (ours, theirs)), strict=True):
        weights = clone(waves).fit(np.eye(11)).random_weights_
        assert weights.shape == (11, 364)
        assert weights.std() == pytest.approx(circuit.input_scale, rel=0.05)


@says(
    "about seven percentage points ahead of ridge alone",
    "but under two ahead of logistic regression",
    "within a point of each other",
    "another test set would move the top scores by about 0.7",
    "a linear model is within a point of the photons",
)
def test_the_controls(lesson):
    photons, fourier, ridge, logistic, on_pixels = lesson.accuracy
    assert round(photons - ridge) == 7 and 0 < photons - logistic < 2
    assert abs(photons - fourier) < 1 and abs(photons - on_pixels) < 1
    assert np.sqrt(photons * (100 - photons) / 450) == pytest.approx(0.7, abs=0.1)


@says(
    "With 100 shots an image misses most of the 364 outcomes, and the photons do worse than no",
    "They match logistic regression at about 1,000 shots",
    "from 10,000 they are within two points of the exact result",
)
def test_shots(lesson):
    counted, exact = lesson.by_shots["photons, counted"], lesson.accuracy["photons, exact"]
    assert counted[1e2] < lesson.accuracy["linear, ridge"] < counted[1e3]
    assert counted[1e3] == pytest.approx(lesson.accuracy["linear, logistic"], abs=1)
    assert (counted.loc[1e4:] - exact).abs().max() < 2


@says(
    "100 waves, at a scale of 1.4",
    "the same distances",
    r"the waves have a correlation of $\exp(-(\text{scale} \cdot d)^2 / 2)$",
)
def test_the_draft(lesson):
    weights = lesson.draft["features"].random_weights_
    assert weights.shape == (64, 100) and weights.std() == pytest.approx(1.4, abs=0.05)
    turned = lesson.PCA(64).fit(lesson.X).transform(lesson.X[:9])
    np.testing.assert_allclose(pdist(turned), pdist(lesson.X[:9]))
    rng, pair = np.random.default_rng(0), lesson.X[:2]
    waves = lesson.wave_features(pair, rng.normal(size=(64, 9999)), rng.uniform(0, 6.28, 9999), 0.4)
    expected = lesson.nearest_likeness(pair[:1], pair[1:], 0.4)
    assert np.corrcoef(waves)[0, 1] == pytest.approx(expected, abs=0.03)


@says(
    "Three repairs close a gap of over 40 points",
    "Images lie further apart in 64 pixels than in 11 components",
    "The first repair gains most",
    "a likeness of only about 0.35 to its nearest neighbour, against 0.7",
    "once tuned, the control does at least as well on them as the photons",
)
def test_the_lab(lesson):
    *ladder, photons, on_pixels = lesson.repairs.values()
    assert ladder == sorted(ladder) and ladder[0] + 40 < photons < ladder[-1] + 0.5
    assert on_pixels >= photons
    assert np.diff(ladder).argmax() == 0
    np.testing.assert_allclose(lesson.likeness.loc[1.4], [0.35, 0.7], atol=0.02)


@says(
    "the root of the trouble is the scale",
    "`control(100, 64, scales)`",
    "tuned([qh.PhotonicReservoir(12, 3, 5.0)])",
)
def test_what_the_lab_leaves_to_try(lesson):
    assert lesson.control(100, 64, lesson.scales) > 95
    untuned = lesson.tuned([qh.PhotonicReservoir(12, 3, 5.0)])
    assert untuned.score(lesson.X_test, lesson.y_test) < 0.6
