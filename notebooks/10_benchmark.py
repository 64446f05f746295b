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
# # Can we beat a published benchmark, fairly?
#
# **You will be able to**
#
# - choose settings without touching the test rows;
# - follow someone else's protocol to the row;
# - find out what a gain is due to.
#
# **Time:** 45 minutes, and 25 for the lab. **Builds on:** lessons [4](04_readout.ipynb),
# [6](06_baselines.ipynb) and [9](09_memory.ipynb).

# %%
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, fellner, plots

plots.use_style()

# %% [markdown]
# ## Why not choose on the test rows?
#
# Take 100 "models" that are equally useless: each guesses 20 rows at random. Pick the one with the
# best test score, and report that score. Each dot is one of 200 repeats.

# %%
rng = np.random.default_rng(0)
val_mse, test_mse = (rng.normal(size=(2, 200, 100, 20)) ** 2).mean(axis=-1)
picked = {"on the test rows": test_mse.argmin(axis=1), "on validation rows": val_mse.argmin(axis=1)}
repeats = np.arange(len(test_mse))
reported = {f"picked {how}": test_mse[repeats, best] for how, best in picked.items()}
plots.scores(reported, "reported test MSE (the true value is 1)")

# %% [markdown]
# Picking on the test rows reports well under half the true error: it rewards luck. Picking on
# validation rows rewards luck too, but that luck does not carry over, so the test score stays
# honest.
#
# **Predict, then move the sliders.** The explorer fits 210 photonic features to only 300 rows of
# `lorenz_1000`, so the training error is easy to lower. Does the setting with the lowest training
# error also have the lowest validation error?

# %% tags=["nbval-ignore-output"]
explorers.settings.show()

# %% [markdown]
# No. The weakest ridge at a scale of 1 fits the training rows best, and is over a thousand times
# worse on new rows than the best setting, which has a small scale and a moderate ridge. At a scale
# of 3 the features wiggle too fast to fit even the training rows well.

# %% [markdown]
# ## A grid search
#
# A **grid search** tries every combination of some settings and scores each on the validation rows.
# In `qh.search`, `features__n_photons` means the `n_photons` of the model's features. We use
# Mackey-Glass, with the score one step ahead.

# %%
train, val, test = qh.split(qh.load_dataset("mackey_1000"), train=0.6, val=0.2)
grid = {"features__n_photons": [1, 2, 3, 4], "features__input_scale": [0.03, 0.1, 0.3, 1.0, 3.0]}
four_rows = qh.Forecaster(qh.PhotonicReservoir(n_modes=6), window=4, lags=[3, 2, 1, 0])
best = qh.search(four_rows, grid, train, val, steps=1)
by_photons = best.search_.pivot_table(  # "min": the best over any further settings that you add
    "error", index="features__n_photons", columns="features__input_scale", aggfunc="min"
)
plots.heat_map(by_photons, "input scale (rad per z-score)", "photons", "validation MSE (z-scores)")

# %% [markdown]
# Dark is good. More photons help at small scales, and the largest scale hurts. Now the modes and
# the window. Each window goes to the circuit whole, as principal components where it has too many
# rows. A list of grids lets `lags` change with `window`.

# %%
grid = [
    {"features__n_modes": [5, 7, 9], "window": [window], "lags": [range(window - 1, -1, -1)]}
    for window in [1, 2, 4, 8, 16]
]
best = qh.search(
    qh.Forecaster(qh.PhotonicReservoir(n_photons=3, input_scale=0.3)), grid, train, val, steps=1
)
table = best.search_.pivot_table("error", "features__n_modes", "window", aggfunc="min")
plots.heat_map(table, "window (rows)", "modes", "validation MSE (z-scores)")

# %% [markdown]
# The window matters most of all. An MLP readout is tuned the same way; with the optimiser Adam it
# has three settings of its own.

# %%
adam = qh.MLPReadout(solver="adam", max_iter=60)
mlp = qh.Forecaster(qh.PhotonicReservoir(6, 2, 0.3), adam, window=4, lags=[3, 2, 1, 0])
grid = {"hidden_size": [16, 64], "learning_rate": [0.001, 0.01, 0.1], "batch_size": [16, 128]}
tried = qh.search(
    mlp, {f"readout__{name}": values for name, values in grid.items()}, train, val, steps=1
)
found = tried.search_.rename(columns=lambda name: name.removeprefix("readout__"))
found = found.pivot_table("error", ["hidden_size", "batch_size"], "learning_rate", aggfunc="min")
plots.heat_map(found, "learning rate", "(hidden size, batch size)", "validation MSE (z-scores)")

# %% [markdown]
# Ridge beats them all on the same features: see 2 photons at scale 0.3 in the first map.
# `qh.tune(train, val)` runs a search over window, size and scale for you; lesson 11 uses it.
#
# ## The benchmark
#
# Fellner and colleagues compared quantum and classical forecasters in "Quantum vs. classical: A
# comprehensive benchmark study for predicting time series with variational quantum machine
# learning" (*Machine Learning: Science and Technology* 7(1)). Their protocol:
#
# - A sample is 4, 8 or 16 rows of input (the look-back), and the row k steps later as its target.
# - The first 60% of samples train, the next 20% validate, the last 20% test.
# - The score is the MSE in units of each column's range, as a median over ten seeds.
#
# The paper has 27 tasks: nine pairs of data and horizon k, each at three look-backs. For each pair,
# here is the lowest test score that we found at *any* look-back in their result files, for a
# classical network with memory (LSTM) and a quantum version of it (le-QLSTM), and in MerLin's
# reproduction with photonic reservoirs.

# %%
fellner.PUBLISHED.map("{:.1e}".format).replace("nan", "")

# %% [markdown]
# `fellner.run` cuts the rows as they do for a look-back of 16, picks among twelve settings on
# validation, and scores the test samples. We use 7 modes and 4 photons, and iterate a one-step
# model. Here we run one seed; the
# [results page](../docs/results.md#the-benchmark-of-fellner-et-al) has ten.

# %%
ours = pd.Series({task: fellner.run(*task) for task in qh.progress(fellner.PUBLISHED.index)})
gain = fellner.PUBLISHED.min(axis=1) / ours
shown = {f"{data}, k={k}": g for (data, k), g in gain.items() if data != "henon_1000"}
plots.scores(shown, "best published MSE / ours")

# %% [markdown]
# Our error is at least five times lower on all nine pairs. Hénon's three gains, above $10^{15}$,
# are left off the figure: its map is a simple polynomial, which smooth features fit to rounding
# error.
#
# ## What is the gain due to?
#
# We changed two things at once: photonic features with a ridge readout, and *iterating* where the
# published models predict k steps *directly*. To tell them apart, try all four combinations on the
# longest Lorenz and Mackey-Glass tasks, with 210 random Fourier features as the classical map.


# %%
def four_ways(data, k):
    scores = {"best published": fellner.PUBLISHED.loc[data, k].min()}
    for way in ["direct", "iterated"]:
        for kind in ["photonic", "classical"]:
            score = fellner.run(data, k, photonic=kind == "photonic", direct=way == "direct")
            scores[f"{way}, {kind}"] = score
    return scores


pairs = [("lorenz_1000", 25), ("mackey_1000", 140)]  # or other rows of the published table
why = pd.DataFrame({f"{data}, k={k}": four_ways(data, k) for data, k in pairs})

# %%
for task, scores in why.items():
    plots.scores(scores, f"test MSE on {task} (units of the range)", log=True)

# %% [markdown]
# Predicting directly, the photonic reservoir *loses* to the published models. Iterated, the
# classical features win just as the photonic ones do. The gain comes from an exactly solved
# one-step model on noise-free data, which already wins at k=1, and from iterating, which carries
# that lead to large k. It does not come from the photons.
#
# ## Warm-ups
#
# **1.** Two arrays hold the validation and test errors of the same candidate settings. Return the
# test error that you may honestly report.


# %%
def honest_score(val_errors, test_errors):
    return None  # your answer here


exercises.check(honest_score)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(val_errors, test_errors):
    return test_errors[np.argmin(val_errors)]


exercises.verify("honest_score", solution)

# %% [markdown]
# **2.** Write the benchmark's score: divide each column's errors by that column's range (maximum
# minus minimum) in the whole `series`, square, and average everything. All three are arrays of
# shape (rows, columns).


# %%
def range_mse(predicted, truth, series):
    return None  # your answer here


exercises.check(range_mse)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(predicted, truth, series):
    return np.mean(((predicted - truth) / np.ptp(series, axis=0)) ** 2)


exercises.verify("range_mse", solution)

# %% [markdown]
# ## Lab: enter the benchmark yourself
#
# The published models jump k steps directly. You will write their protocol, to the row, and enter a
# direct photonic model of your own, with neither `fellner.run` nor `qh.search`.

# %% [markdown]
# **Step 1.** `series` has the shape (rows, columns). Sample `i` has the `look_back` rows from row
# `i` on as its input, laid end to end, oldest first. Its target is the row `k` steps after the last
# of them. The protocol takes `len(series) - look_back - k` samples, one fewer than would fit.
# Return `(inputs, targets)`, with a row per sample.


# %%
def benchmark_samples(series, look_back, k):
    return None  # your answer here


exercises.check(benchmark_samples)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(series, look_back, k):
    starts = np.arange(len(series) - look_back - k)
    inputs = np.array([series[i : i + look_back].ravel() for i in starts])
    return inputs, series[starts + look_back + k - 1]


exercises.verify("benchmark_samples", solution)

# %% [markdown]
# **Step 2.** Cut an array of `n` samples at `int(0.6 * n)` and `int(0.8 * n)`. Return the training,
# validation and test parts.


# %%
def benchmark_parts(samples):
    return None  # your answer here


exercises.check(benchmark_parts)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(samples):
    first_val, first_test = int(0.6 * len(samples)), int(0.8 * len(samples))
    return samples[:first_val], samples[first_val:first_test], samples[first_test:]


exercises.verify("benchmark_parts", solution)

# %% [markdown]
# **Step 3.** `models` is a list of scikit-learn models, with `fit(X, y)` and `predict(X)`.
# `inputs` and `targets` each hold the three parts of step 2, so `inputs[0]` and `targets[0]` are
# the training part. Fit every model on it, and choose the one with the lowest validation MSE.
# Return its test MSE.


# %%
def choose_and_test(models, inputs, targets):
    return None  # your answer here


exercises.check(choose_and_test)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(models, inputs, targets):
    val_errors = []
    for model in models:
        model.fit(inputs[0], targets[0])
        val_errors.append(np.mean((model.predict(inputs[1]) - targets[1]) ** 2))
    winner = models[np.argmin(val_errors)]
    return np.mean((winner.predict(inputs[2]) - targets[2]) ** 2)


exercises.verify("choose_and_test", solution)

# %% [markdown]
# Your entry: 16 rows of Mackey-Glass go to 17 modes with 2 photons, and validation picks the scale
# and the ridge strength. Dividing the series by its range gives the benchmark's units.


# %%
def candidates():
    return [
        make_pipeline(qh.PhotonicReservoir(17, 2, scale), qh.RidgeReadout(alpha))
        for scale in [0.3, 1.0, 3.0]
        for alpha in [1e-8, 1e-4, 1.0]
    ]


# %%
if exercises.passed(benchmark_samples, benchmark_parts, choose_and_test):
    values = qh.load_dataset("mackey_1000").to_numpy()
    mine = pd.DataFrame({"best published": fellner.PUBLISHED.loc["mackey_1000"].min(axis=1)})
    for k in qh.progress(mine.index):
        samples = benchmark_samples(values / np.ptp(values), 16, k)
        inputs, targets = (benchmark_parts(np.array(each)) for each in samples)
        mine.loc[k, "yours, direct"] = choose_and_test(candidates(), inputs, targets)
    mine["fellner.run, iterated"] = ours["mackey_1000"]
    plots.lines(mine, "steps ahead, k", "test MSE (units of the range)", log="y")

# %% [markdown]
# Your model beats the published ones at k=1, and loses to them at 70 and 140, where only iterating
# keeps the lead. Add candidates of your own. But if you keep changing them until this figure looks
# good, you are choosing on the test rows after all.

# %% [markdown]
# ## Recap
#
# - Choose on validation rows; look at the test rows once.
# - The method beats the published figures on all nine pairs of data and horizon.
# - When you change two things, test each alone before giving either the credit.
#
# **Next:** [your own data](11_your_data.ipynb).
