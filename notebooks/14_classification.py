# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can light read handwriting?
#
# **You will be able to**
#
# - turn a reservoir into a classifier, with a scikit-learn pipeline;
# - recognise handwritten digits with three photons, and say how many shots that takes;
# - spot a weak control, and repair it.
#
# **Time:** 45 minutes, and 30 for the lab. **Builds on:** [lesson 6](06_baselines.ipynb) and
# [lesson 7](07_hardware.ipynb).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_digits, make_moons
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, RidgeClassifier, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV, ShuffleSplit, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots
from qorc_helpers.plots import classes

plots.use_style()

# %% [markdown]
# ## From numbers to labels
#
# A **classifier** answers with a label, such as "upper moon" or "7". Ridge regression can do that.
# Give each class a column of targets, +1 for its own rows and -1 for the others. Fit as in lesson
# 4, and answer with the class whose output is largest. That is `RidgeClassifier`. Its **accuracy**
# is the share of right answers.
#
# Here it learns from 200 points on two moons, and is tested on 1,000 others. The **decision
# boundary** is where its answer changes.

# %%
points, moons = make_moons(1200, noise=0.15, random_state=0)
seen, unseen = (points[:200], moons[:200]), (points[200:], moons[200:])
straight = RidgeClassifier().fit(*seen)
classes.boundary(straight, *seen)
plt.show()
print(f"Test accuracy: {straight.score(*unseen):.0%}")

# %% [markdown]
# A weighted sum of two coordinates can only draw a straight line. So put a reservoir in front: the
# coordinates become two phases, and the classifier weighs the probabilities. A **pipeline** hands
# each step's output to the next. The probabilities are small and vary little, so `StandardScaler`
# turns them into z-scores, which `RidgeReadout` did for us until now.

# %%
circuit = qh.PhotonicReservoir(n_modes=5, n_photons=3, input_scale=1.0)
curved = make_pipeline(circuit, StandardScaler(), RidgeClassifier(alpha=0.01)).fit(*seen)
classes.boundary(curved, *seen)
plt.show()
print(f"Test accuracy: {curved.score(*unseen):.0%}")

# %% [markdown]
# The classifier is still linear, but in 35 features that are waves across the plane. Far from the
# points its answers mean nothing.
#
# **Predict, then move the sliders.** Can one photon bend the boundary? What happens to it at a very
# small scale, and at a very large one?

# %% tags=["nbval-ignore-output"]
explorers.moons.show()

# %% [markdown]
# One photon bends it, but has too few waves to follow both moons. More photons add shorter waves.
# At 0.01 rad the waves are so long that the boundary is nearly straight. At 10 rad the phases wrap,
# and the boundary repeats like wallpaper: five photons then do far better on the training points
# than on new ones.
#
# ## Images as phases
#
# Quantum optical reservoir computing is best known for images (Sakurai et al., Optica Quantum 3,
# 238). scikit-learn ships 1,797 handwritten digits of 8 × 8 pixels. We lock a quarter of them away
# for the test.
#
# A phase for each pixel would take 65 modes. **Principal component analysis** (PCA) finds the
# directions in which the training images differ most, with the SVD of lesson 4. We keep 11 such
# **components**. The lower row shows what they hold of each image.

# %%
pixels, digits = load_digits(return_X_y=True)
X, X_test, y, y_test = train_test_split(pixels / 16, digits, stratify=digits, random_state=0)
pca = PCA(11).fit(X)
blurred = pca.inverse_transform(pca.transform(X[:10]))
classes.gallery({"64 pixels": X[:10], "11 components": blurred}, y[:10])
plt.show()

# %% [markdown]
# Eleven phases take 12 modes, where three photons have 364 outcomes. The model is the moons'
# pipeline with PCA in front.
#
# Two settings are left to choose, and the test images get no say. `RidgeClassifierCV` picks the
# ridge strength by leaving out one training image at a time. `GridSearchCV` tries each scale with a
# quarter of the training images set aside for validation, then refits the best on all of them.

# %%
scales = [0.1, 0.3, 0.6, 1.0]
validation = ShuffleSplit(1, test_size=0.25, random_state=0)


def classifier(features, n_components=11):
    readout = RidgeClassifierCV(alphas=np.logspace(-3, 4, 8))
    front = [("pca", PCA(n_components)), ("features", features)]
    return Pipeline([*front, ("z", StandardScaler()), ("readout", readout)])


def tuned(candidates):
    return GridSearchCV(classifier(None), {"features": candidates}, cv=validation).fit(X, y)


# %%
photonic = tuned([qh.PhotonicReservoir(12, 3, scale) for scale in scales])
answers = photonic.predict(X_test)
wrong = answers != y_test
print("Chosen scale:", photonic.best_params_["features"].input_scale)
print(f"Test accuracy: {1 - wrong.mean():.1%}, with {wrong.sum()} of {len(wrong)} wrong")
misread = [f"{truth} as {answer}" for truth, answer in zip(y_test, answers, strict=True)]
classes.gallery({"misread": X_test[wrong][:10]}, np.array(misread)[wrong][:10])
plt.show()

# %% [markdown]
# That is above 97%, and nothing in the circuit was trained.
#
# ## A fair control
#
# Do the photons deserve the credit? Take them out, and the linear classifier sees the components
# alone. Or swap them for lesson 6's random Fourier features: as many, on the same components, with
# the same choice of scales. In `RBFSampler`, a `gamma` of $s^2/2$ gives waves that turn by about
# $s$ radians per unit of each input. Ridge is not the best linear classifier, so we also try
# **logistic regression**, which fits each label's probability. Its `C` is an inverse ridge
# strength.

# %%
fourier = tuned([RBFSampler(gamma=s**2 / 2, n_components=364, random_state=0) for s in scales])
logistic = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10, 100]}, cv=validation)
models = {
    "photons, exact": photonic,
    "random Fourier": fourier,
    "linear, ridge": classifier(None).fit(X, y),
    "linear, logistic": make_pipeline(PCA(11), clone(logistic)).fit(X, y),
    "linear, logistic, all pixels": logistic.fit(X, y),
}
accuracy = pd.Series({name: 100 * model.score(X_test, y_test) for name, model in models.items()})
accuracy.round(1).to_frame("test accuracy (%)")

# %% [markdown]
# On the same components, the photons are about seven percentage points ahead of ridge alone, but
# under two ahead of logistic regression. And any waves will do: photons and random Fourier features
# are within a point of each other. One image is 0.2 points, and another test set would move the top
# scores by about 0.7. Over [ten other splits](../docs/results.md#digits) photons and Fourier features are
# level. Logistic regression was lucky here: on average it is four to five points behind. Given all
# the pixels, a linear model is within a point of the photons, with no reservoir at all.
#
# ## Accuracy against shots
#
# A chip gives counts, for the training images and the test images alike. We choose the scale afresh
# for each budget.

# %%
by_shots = pd.DataFrame()
for shots in qh.progress([1e2, 1e3, 1e4, 1e5, 1e6]):
    counted = tuned([qh.PhotonicReservoir(12, 3, scale, shots=shots) for scale in scales])
    by_shots.loc[shots, "photons, counted"] = 100 * counted.score(X_test, y_test)
controls = accuracy[["random Fourier", "linear, logistic", "linear, ridge"]]
plots.lines(by_shots.assign(**controls), "shots per image", "test accuracy (%)", log="x")

# %% [markdown]
# With 100 shots an image misses most of the 364 outcomes, and the photons do worse than no
# reservoir at all. They match logistic regression at about 1,000 shots, and from 10,000 they are
# within two points of the exact result. Random Fourier features need no shots.
#
# Compare lesson 7, where a million shots still lost most of the valid time. A free run feeds on its
# own errors. A label is right as long as the right output stays the largest.
#
# ## Warm-ups
#
# **1.** `labels` is an array of whole numbers from 0 to `n_classes - 1`. Return the ridge
# classifier's targets: a row for each label and a column for each class, with +1 in the label's own
# column and -1 elsewhere.


# %%
def class_targets(labels, n_classes):
    return None  # your answer here


exercises.check(class_targets)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(labels, n_classes):
    return 2 * np.eye(n_classes)[labels] - 1


exercises.verify("class_targets", solution)

# %% [markdown]
# **2.** `outputs` has a row for each image and a column for each class. The answer is the class
# with the largest output. Return the share of answers that equal `labels`, from 0 to 1.


# %%
def share_right(outputs, labels):
    return None  # your answer here


exercises.check(share_right)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(outputs, labels):
    return np.mean(outputs.argmax(axis=1) == labels)


exercises.verify("share_right", solution)

# %% [markdown]
# ## Lab: why does a weak control flatter the photons?
#
# A draft paper compares our circuit with "standard random Fourier features". Its control is
# `RBFSampler` as it comes, on the pixels: 100 waves, at a scale of 1.4. The code has no bug.

# %%
draft = classifier(RBFSampler(random_state=0)).set_params(pca=None).fit(X, y)
print(f"Photons {photonic.score(X_test, y_test):.0%}, control {draft.score(X_test, y_test):.0%}")

# %% [markdown]
# You are the referee. Before you go on, write down three ways in which the two were treated
# differently. Which do you think matters most?
#
# **Step 1.** Build the control yourself. `rows` is (images, inputs), `directions` is (inputs,
# waves), and `offsets` has a number for each wave. Return
# $\cos(\text{scale} \cdot \text{rows} \times \text{directions} + \text{offsets})$, where $\times$
# is the matrix product.


# %%
def wave_features(rows, directions, offsets, scale):
    return None  # your answer here


exercises.check(wave_features)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(rows, directions, offsets, scale):
    return np.cos(scale * rows @ directions + offsets)


exercises.verify("wave_features", solution)

# %% [markdown]
# **Step 2.** A classifier can label a new image only if its features resemble those of one that it
# has seen. For two rows a distance $d$ apart, the waves have a correlation of
# $\exp(-(\text{scale} \cdot d)^2 / 2)$. Call that their **likeness**. Find it for each of the `new`
# rows and the nearest of the `known` rows, and return the mean. `cdist(new, known)` gives all the
# distances, with a row for each new row.


# %%
def nearest_likeness(new, known, scale):
    return None  # your answer here


exercises.check(nearest_likeness)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(new, known, scale):
    nearest = cdist(new, known).min(axis=1)
    return np.mean(np.exp(-((scale * nearest) ** 2) / 2))


exercises.verify("nearest_likeness", solution)

# %% [markdown]
# **Step 3.** Tune the control without flattering it in turn. The arrays `on_validation` and
# `on_test` hold the accuracy at each scale. Return the one test accuracy that you may report.


# %%
def reported_accuracy(on_validation, on_test):
    return None  # your answer here


exercises.check(reported_accuracy)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(on_validation, on_test):
    return on_test[np.argmax(on_validation)]


exercises.verify("reported_accuracy", solution)

# %% [markdown]
# Now repair the control, one thing at a time. For the pixels we keep all 64 components: the same
# images in other coordinates, with the same distances.


# %%
def control(n_waves, n_inputs, choices):
    rng = np.random.default_rng(0)
    directions, offsets = rng.normal(size=(n_inputs, n_waves)), rng.uniform(0, 2 * np.pi, n_waves)

    def waves(rows, scale):
        return wave_features(rows, directions, offsets, scale)

    fitting, checking = next(validation.split(X))
    on_validation, on_test = [], []
    for scale in choices:
        model = classifier(FunctionTransformer(waves, kw_args={"scale": scale}), n_inputs)
        on_validation.append(model.fit(X[fitting], y[fitting]).score(X[checking], y[checking]))
        on_test.append(model.fit(X, y).score(X_test, y_test))
    return 100 * reported_accuracy(np.array(on_validation), np.array(on_test))


# %%
if exercises.passed(wave_features, nearest_likeness, reported_accuracy):
    repairs = {
        "as in the draft": control(100, 64, [1.4]),
        "+ as many features": control(364, 64, [1.4]),
        "+ the same components": control(364, 11, [1.4]),
        "+ the same tuning": control(364, 11, scales),
        "the photons": accuracy["photons, exact"],
        "tuned, on all pixels": control(364, 64, scales),
    }
    inputs = {"pixels": (X_test, X), "11 components": (pca.transform(X_test), pca.transform(X))}
    likeness = pd.DataFrame(index=[0.1, 0.3, 0.6, 1.0, 1.4, 2.0, 3.0])
    for name, (new, known) in inputs.items():
        likeness[name] = [nearest_likeness(new, known, scale) for scale in likeness.index]
    _, (top, bottom) = plt.subplots(2, figsize=(9.6, 7), layout="constrained")
    plots.scores(repairs, "test accuracy (%)", ax=top)
    plots.lines(likeness, "scale (rad)", "likeness to the nearest\ntraining image", ax=bottom)

# %% [markdown]
# Your waves are another random draw, so the first score differs a little from the draft's. Three
# repairs close a gap of over 40 points, and none touched the photons. The first repair gains most,
# but the root of the trouble is the scale. Images lie further apart in 64 pixels than in 11
# components. So at 1.4 rad, in the lower panel, a new image has a likeness of only about 0.35 to
# its nearest neighbour, against 0.7. That is the wallpaper of the moons again. The pixels were not
# at fault: once tuned, the control does at least as well on them as the photons.
#
# Now try tuning alone, with `control(100, 64, scales)`: how much of the gap is left? Then turn the
# tables, and make the photons look bad: give them one bad scale, with
# `tuned([qh.PhotonicReservoir(12, 3, 5.0)]).score(X_test, y_test)`.

# %% [markdown]
# ## Recap
#
# - A reservoir and a linear classifier draw curved boundaries. The photons and the scale set how
#   fine the curves are.
# - Three photons read over 97% of new digits from 11 components. So do random Fourier features,
#   which need no shots.
# - A control needs the same inputs, the same size and the same tuning. A default setting is not a
#   fair one.
#
# **Next:** [from simulator to chip](15_chip.ipynb).
