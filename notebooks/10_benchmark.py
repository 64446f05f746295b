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
# **Time:** 45 minutes. **Builds on:** lessons [4](04_readout.ipynb), [6](06_baselines.ipynb) and
# [9](09_memory.ipynb).

# %%
import numpy as np
import pandas as pd

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, fellner, plots

plots.use_style()

# %% [markdown]
# ## Why not choose on the test rows?
#
# Take 100 "models" that are equally useless: each guesses random numbers. Pick the one with the
# best test score, and report that score.

# %%
rng = np.random.default_rng(0)
val_mse, test_mse = (rng.normal(size=(2, 200, 100, 20)) ** 2).mean(axis=-1)  # 200 repeats, 20 rows
picked = {"on the test rows": test_mse.argmin(axis=1), "on validation rows": val_mse.argmin(axis=1)}
reported = {f"picked {how}": test_mse[np.arange(200), best] for how, best in picked.items()}
plots.scores(reported, "reported test MSE (the true value is 1)")

# %% [markdown]
# Picking on the test rows reports well under half the true error: it rewards luck. Picking on
# validation rows is just as lucky there, but the test score stays honest.
#
# **Predict, then move the sliders.** The explorer fits 210 photonic features to only 300 rows of
# `lorenz_1000`, so the training error is easy to lower. Does the setting with the lowest training
# error also have the lowest validation error?

# %% tags=["nbval-ignore-output"]
explorers.settings.show()

# %% [markdown]
# No. A weak ridge and a large scale fit the training rows best, and fail on new ones.

# %% [markdown]
# ## A grid search
#
# A **grid search** tries every combination of some settings and scores each on the validation rows.
# In `qh.search`, `features__n_photons` means the `n_photons` of the model's features. We use
# Mackey-Glass, with the score one step ahead.

# %%
train, val, test = qh.split(qh.load_dataset("mackey_1000"), train=0.6, val=0.2)
grid = {"features__n_photons": [1, 2, 3, 4], "features__input_scale": [0.03, 0.1, 0.3, 1.0, 3.0]}
best = qh.search(
    qh.Forecaster(qh.PhotonicReservoir(n_modes=6), window=4), grid, train, val, steps=1
)
by_photons = best.search_.pivot(
    index="features__n_photons", columns="features__input_scale", values="error"
)
plots.heat_map(by_photons, "input scale (rad per z-score)", "photons", "validation MSE (z-scores)")

# %% [markdown]
# Dark is good. More photons help, and a large scale hurts. Now the modes and the window. Where the
# window has more rows than the circuit has modes, the circuit gets the window's **principal
# components**: the few weighted sums of its rows that vary the most.

# %%
grid = {"features__n_modes": [5, 7, 9], "window": [1, 2, 4, 8, 16]}
best = qh.search(
    qh.Forecaster(qh.PhotonicReservoir(n_photons=3, input_scale=0.3)), grid, train, val, steps=1
)
table = best.search_.pivot(index="features__n_modes", columns="window", values="error")
plots.heat_map(table, "window (rows)", "modes", "validation MSE (z-scores)")
assert table[16].min() < table[1].min() / 1000

# %% [markdown]
# The window matters most of all. An MLP readout is tuned the same way; with the optimiser Adam it
# has three settings of its own.

# %%
mlp = qh.Forecaster(
    qh.PhotonicReservoir(6, 2, 0.3), qh.MLPReadout(solver="adam", max_iter=60), window=4
)
grid = {"hidden_size": [16, 64], "learning_rate": [0.001, 0.01, 0.1], "batch_size": [16, 128]}
tried = qh.search(
    mlp, {f"readout__{name}": values for name, values in grid.items()}, train, val, steps=1
)
found = tried.search_.rename(columns=lambda name: name.removeprefix("readout__"))
found = found.pivot(index=["hidden_size", "batch_size"], columns="learning_rate", values="error")
plots.heat_map(found, "learning rate", "(hidden size, batch size)", "validation MSE (z-scores)")
assert found.min().min() > by_photons.loc[2, 0.3]

# %% [markdown]
# None of these reaches ridge on the same features: 2 photons at scale 0.3 in the first map.
# `qh.tune(train, val)` runs a search over window, size and scale for you; lesson 11 uses it.
#
# ## The benchmark
#
# Fellner and colleagues compared quantum and classical forecasters in "Quantum vs. classical: A
# comprehensive benchmark study for predicting time series with variational quantum machine
# learning" (*Machine Learning: Science and Technology* 7(1)). Their protocol:
#
# - A sample is up to 16 rows of input, and the row k steps later as its target.
# - The first 60% of samples train, the next 20% validate, the last 20% test.
# - The score is the MSE in units of each column's range, as a median over ten seeds.
#
# These are the lowest test scores that we found in their result files, for a classical network with
# memory (LSTM) and a quantum version of it (le-QLSTM), and in MerLin's reproduction with photonic
# reservoirs.

# %%
fellner.PUBLISHED.map("{:.1e}".format).replace("nan", "")

# %% [markdown]
# `fellner.run` cuts the rows as they do, picks among twelve settings on validation, and scores the
# test samples. We use 7 modes and 4 photons, and iterate a one-step model. Here we run one seed;
# the [results page](../docs/results.md) has ten.

# %%
ours = pd.Series({task: fellner.run(*task) for task in qh.progress(fellner.PUBLISHED.index)})
gain = fellner.PUBLISHED.min(axis=1) / ours
shown = {f"{data}, k={k}": g for (data, k), g in gain.items() if data != "henon_1000"}
plots.scores(shown, "best published MSE / ours")
assert (gain > 5).all() and (gain.xs("henon_1000") > 1e15).all()

# %% [markdown]
# All nine are at least five times better. Hénon's three gains, above $10^{15}$, are left off the
# figure: its map is a simple polynomial, which smooth features fit to rounding error.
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
            scores[f"{way}, {kind}"] = fellner.run(data, k, kind == "photonic", way == "direct")
    return scores


why = pd.DataFrame(
    {f"{d}, k={k}": four_ways(d, k) for d, k in [("lorenz_1000", 25), ("mackey_1000", 140)]}
)

# %%
for task, scores in why.items():
    plots.scores(scores, f"test MSE on {task} (units of the range)", log=True)
assert (why.loc["direct, photonic"] > why.loc["best published"]).all()
assert (why.loc["iterated, classical"] < why.loc["best published"] / 5).all()

# %% [markdown]
# Predicting directly, the photonic reservoir *loses* to the published models. Iterated, the
# classical features win just as the photonic ones do. The gain comes from an exactly solved
# one-step model on noise-free data, which already wins at k=1, and from iterating, which carries
# that lead to large k. It does not come from the photons.
#
# ## Exercises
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
# ## Recap
#
# - Choose on validation rows; look at the test rows once.
# - The method beats the published figures on all nine tasks.
# - When you change two things, test each alone before giving either the credit.
#
# **Next:** [your own data](11_your_data.ipynb).
