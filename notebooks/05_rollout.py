# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] slideshow={"slide_type": "slide"}
# # How long can the model run on its own?
#
# **You will be able to**
#
# - run a model freely, feeding it its own output;
# - measure valid time over many starts;
# - take it from 1 or 2 Lyapunov times to 25, with a forecaster that you wrote yourself.
#
# **Time:** 40 minutes, and 30 for the lab. **Builds on:** [lesson 4](04_readout.ipynb).

# %% slideshow={"slide_type": "skip"}
import matplotlib.pyplot as plt
import merlin as ml  # noqa: F401 (for the functions that you bring to the lab)
import numpy as np
import pandas as pd
import perceval as pcvl
import torch

import qorc_helpers as qh
from qorc_helpers import baselines, exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where we are
#
# One arrow is left: the next state goes back in, and the loop closes.

# %%
plots.loop("next state")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Teacher forcing and free running
#
# So far each prediction started from the true previous row. That is **teacher forcing**. A real
# forecast has no teacher: its output becomes its next input. That is **free running**, or a
# **rollout**.
#
# `baselines.tutorial()` is the baseline of lesson 4, training loop included.

# %%
rough_train, rough_val, rough_test = qh.split(qh.load_dataset("lorenz_1000"))
baseline = baselines.tutorial().fit(rough_train, rough_val)

# %%
rows = [rough_test.iloc[:1]]  # one true state, then 149 steps alone
for _ in range(149):
    rows.append(baseline.rollout(rows[-1], n_steps=1))
free = pd.concat(rows[1:])  # rollout(..., n_steps=149) does this in one call

# %% slideshow={"slide_type": "slide"}
forced = baseline.predict(rough_test)
plots.series(rough_test, {"teacher forcing": forced, "free running": free})

# %% slideshow={"slide_type": "slide"}
ways = {"teacher forcing": forced, "free running": free}
ways = {way: qh.errors(predicted, rough_test) for way, predicted in ways.items()}
scores = {f"{kind}, {way}": ways[way][kind].mean() for kind in ("MSE", "MAE") for way in ways}
plots.scores(scores, "error, averaged over x, y and z (a.u.)", log=True)

# %% [markdown]
# Without its teacher, the same network has an MSE over a thousand times larger. But once two paths
# have parted, the MSE only measures how far apart they happen to wander. It is better to ask *when*
# they part.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Errors grow: the valid time
#
# From here on we use `lorenz`, a long series without solver error, and again 700 training rows.
# We measure a forecast's error in z-scores, as the root mean square over x, y and z. The forecast
# is valid until that first exceeds 0.4.

# %%
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)
models = {
    "baseline": baselines.tutorial().fit(train, val),
    "330 features, ridge": qh.Forecaster().fit(train, val),
}

# %% slideshow={"slide_type": "slide"}
n_steps = 1400
step_length = 0.03 * 0.9056  # in Lyapunov times
growth = pd.DataFrame(index=np.arange(1, n_steps + 1) * step_length)
for name, model in models.items():
    miss = model.rollout(val, n_steps).to_numpy() - test.to_numpy()[:n_steps]
    growth[name] = np.sqrt(((miss / train.to_numpy().std(axis=0)) ** 2).mean(axis=1))

# %%
plots.lines(growth, "time since the start (Lyapunov times)", "error (z-scores)", log="y")
plt.axhline(0.4, color="black", linestyle=":")
for name in growth:
    for crossing in growth.index[growth[name] > 0.4][:1]:  # the first time above, if any
        plt.axvline(crossing, color="grey", linestyle="-")

# %% [markdown]
# The upright lines mark where each forecast first passes the dotted 0.4. The good model's error
# grows too, by about a factor e per Lyapunov time: no model escapes the butterfly effect. It lasts
# longer because it *starts* some ten digits lower.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Predict, then press Play.** A smaller model, with 6 modes and 3 photons, travels the attractor
# beside the truth. Will you see the two drift apart little by little, or all at once?

# %% tags=["nbval-ignore-output"]
explorers.race.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# Almost all at once. For six Lyapunov times and more, the ring sits on the dot, although the error
# on the right is growing all along. It passes 0.4 near 9 Lyapunov times, and from then on each goes
# its own way.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The way to 25 Lyapunov times
#
# Some starts are easy and some hard, so `qh.valid_times` runs 50 of them, spread over rows that the
# model has never seen. After the baseline come ridge readouts on ever larger reservoirs.

# %%
ladder = {"baseline": models["baseline"]}
for modes, photons in [(6, 2), (6, 3), (8, 4)]:
    model = qh.Forecaster(qh.PhotonicReservoir(modes, photons)).fit(train, val)
    ladder[f"ridge, {modes} modes, {photons} photons"] = model
ladder["the same, trained on lorenz_1000"] = qh.Forecaster().fit(rough_train, rough_val)

# %% slideshow={"slide_type": "slide"}
times = {name: qh.valid_times(model, test, 0.9056) for name, model in ladder.items()}
plots.scores(times)

# %% [markdown]
# A larger reservoir gives a more precise step, and each digit adds 2.3 Lyapunov times. The data
# matters too: trained on rows with solver error, the largest reservoir loses most of its lead.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Photons or hidden units?
#
# The explorer retrains two readouts on one five-mode reservoir, and runs both freely. The hidden
# size concerns only the MLP.

# %% [markdown]
# **Predict, then move the sliders.** Which readout gains from more photons? Can more hidden units
# make up the difference?

# %% tags=["nbval-ignore-output"]
explorers.rollout.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# With one photon ridge has too few features, and an MLP of eight units or more beats it. With two
# there is little to choose. From three on, ridge pulls away: it is solved exactly, so it turns each
# further independent feature into precision. The MLP stops wherever its optimiser has got to, and
# at no size does it reach 3 Lyapunov times.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Wrong weather, right climate
#
# After the valid time, the forecast no longer says where the system *is*. Does it still behave like
# the Lorenz system? We run 4,000 steps and draw the last 2,000, long after it has lost the truth.

# %%
late = models["330 features, ridge"].rollout(val, 4000).iloc[2000:]
plots.attractors({"truth": test.iloc[2000:4000], "model, running freely": late})

# %% [markdown]
# The colours differ, since the two visit the wings at different times. The shape is the same.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# **1.** `step` is a function from a state, a 1-D array, to the next. Return a list of the `n_steps`
# states that follow `start`.


# %%
def free_run(step, start, n_steps):
    return None  # your answer here


exercises.check(free_run)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(step, start, n_steps):
    states = [start]
    for _ in range(n_steps):
        states.append(step(states[-1]))
    return states[1:]


exercises.verify("free_run", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** `errors` is an array with a forecast's error at each step. Return how many steps come
# before the first one above `threshold`. You may assume that there is one.


# %%
def valid_steps(errors, threshold):
    return None  # your answer here


exercises.check(valid_steps)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(errors, threshold):
    return np.argmax(errors > threshold)  # the position of the first True


exercises.verify("valid_steps", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Lab: your own photonic forecaster
#
# You have made examples, a chip, features and a readout. Three steps close the loop and judge it.
# MerLin is quickest on many rows at once, so all starts run side by side, one per row.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 1.** `features` is a function from states to their features, and `readout` one from
# features to the *changes* of those states. Return a function that takes states and returns the
# next ones, as a new array.


# %%
def make_step(features, readout):
    return None  # your answer here


exercises.check(make_step)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(features, readout):
    def step(states):
        return states + readout(features(states))

    return step


exercises.verify("make_step", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 2.** `states` is a series of shape (rows, columns), and `starts` an array of row numbers.
# Run `step` freely from `states[starts]`, on all these rows at once. Return `(paths, truths)`: the
# `n_steps` forecasts that follow, and the rows of `states` that they should equal. Both have the
# shape (steps, starts, columns).


# %%
def run_from(step, states, starts, n_steps):
    return None  # your answer here


exercises.check(run_from)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(step, states, starts, n_steps):
    now, paths, truths = states[starts], [], []
    for ahead in range(1, n_steps + 1):
        now = step(now)
        paths.append(now)
        truths.append(states[starts + ahead])
    return np.array(paths), np.array(truths)


exercises.verify("run_from", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 3.** The error is the root mean square of `paths - truths` over the columns. For each
# start, return how many steps come before the first error above `threshold`. If there is none, all
# steps count. An error of NaN, from a forecast that has blown up, counts as above.


# %%
def count_valid(paths, truths, threshold):
    return None  # your answer here


exercises.check(count_valid)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(paths, truths, threshold):
    errors = np.sqrt(((paths - truths) ** 2).mean(axis=2))
    still_valid = np.cumprod(errors <= threshold, axis=0)  # 0 from the first failure on
    return still_valid.sum(axis=0)


exercises.verify("count_valid", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 4.** Bring your functions from labs 1 to 4: paste them at the end of the next cell, with
# their `exercises.check` lines and any function that they call. For any that you leave out, the
# course's own stands in.

# %%
from qorc_helpers.exercises.lesson_01 import make_examples
from qorc_helpers.exercises.lesson_02 import make_chip, make_mesh
from qorc_helpers.exercises.lesson_03 import make_features, make_layer
from qorc_helpers.exercises.lesson_04 import fit_readout, readout_errors, ridge_weights

# Paste your functions here.

# %% [markdown] slideshow={"slide_type": "slide"}
# Now all five labs together: Perceval, MerLin and NumPy, and no `Forecaster`. We fit a readout for
# each ridge strength, and keep the one that does best on `val`.


# %%
def my_features(n_modes, n_photons, input_scale):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, (n_modes, n_modes))
    mesh = pcvl.Unitary(make_mesh(angles).compute_unitary())  # packed into a single part
    layer = make_layer(make_chip(mesh, 3), n_photons)
    return lambda states: np.array(make_features(layer, np.array(states), input_scale))


def examples(part):
    return np.array(make_examples(np.array(part), np.array(train)))


# %% slideshow={"slide_type": "slide"}
def my_readout(features):
    (states, changes), (val_states, val_changes) = examples(train), examples(val)
    X = features(states)
    alphas = 10.0 ** np.arange(-30, 0, 2)
    readouts = [fit_readout(X.copy(), changes.copy(), alpha, ridge_weights) for alpha in alphas]
    errors = readout_errors(readouts, features(val_states), val_changes)
    return readouts[np.argmin(errors)]


# %%
def draw_result(paths, truths, valid_times):
    time = pd.Index(np.arange(1, len(paths) + 1) * step_length, name="time since the first start")
    truth = pd.DataFrame({"x": truths[:, 0, 0]}, time)  # all steps, the first start, column x
    forecasts = {"your forecast": pd.DataFrame({"x": paths[:, 0, 0]}, time)}
    _, (top, bottom) = plt.subplots(2, figsize=(9.6, 5), height_ratios=[2, 1], layout="constrained")
    plots.series(truth, forecasts, unit="z-score", time_unit="Lyapunov times", axes=top)
    plots.scores({"50 starts": valid_times}, ax=bottom)


# %% [markdown] slideshow={"slide_type": "slide"}
# Here is your forecaster, running freely from 50 starts.

# %%
earlier = make_examples, make_mesh, make_chip, make_layer, make_features
earlier += ridge_weights, fit_readout, readout_errors
if exercises.passed(*earlier, make_step, run_from, count_valid):
    features = my_features(n_modes=8, n_photons=4, input_scale=0.15)
    step = make_step(features, my_readout(features))
    unseen, _ = examples(test)
    starts = np.linspace(0, len(unseen) - n_steps - 1, 50).astype(int)
    paths, truths = np.array(run_from(step, unseen, starts, n_steps))
    my_times = np.array(count_valid(paths, truths, 0.4)) * step_length
    draw_result(paths, truths, my_times)

# %% [markdown]
# The median is above 24 Lyapunov times, from beam splitters that you laid out and weights that you
# solved for. Now break it: try three photons, an input scale of 1, or `alphas` that start at 1e-10.
# Which costs most?

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# - Judge a forecaster running freely, by its valid time over many starts.
# - Valid time is precision: it takes exact data, enough features and an exactly solved readout.
#
# That completes the core course. But was it the photons that did it? **Next:**
# [fair baselines](06_baselines.ipynb).
