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
# # Can a circuit remember?
#
# **You will be able to**
#
# - give a circuit a fading memory with feedback, and measure how much it holds;
# - learn a task in which an input drives a different output, beside classical models;
# - count the features that survive a budget of shots.
#
# **Time:** 60 minutes, and 30 for the lab. **Builds on:** [lesson 7](07_hardware.ipynb) and
# [lesson 9](09_memory.ipynb).

# %%
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import qorc_helpers as qh
from qorc_helpers import driven, exercises, explorers, plots

plots.use_style()

# %% [markdown]
# ## Close the loop
#
# Photons cross a chip in under a nanosecond and leave nothing behind. In lesson 9 a window made up
# for that. Here we use **feedback**: measure the mean number of photons in each mode, and let those
# **mode means** set the next step's phases, with the new input added.
#
# $$\text{phases}(t) = \text{input}(t)\,W_\text{in}
#   + \big(\text{means}(t-1) - \text{resting means}\big)\,W_\text{feedback}$$
#
# The resting means are those with all phases at 0. Both matrices are fixed, and only the readout
# will be trained. The **gain** is the strength of the feedback. First let the input be a single
# pulse: 1 at step 3, and 0 at all other steps.

# %%
pulse = np.zeros(25)
pulse[3] = 1
echoes = pd.DataFrame()
for gain in [0, 0.8]:
    loop = qh.FeedbackReservoir(n_modes=8, n_photons=2, input_scale=0.05, gain=gain)
    means = loop.fit_transform(pulse) @ np.array(loop.outcomes_)
    echoes[f"gain {gain}"] = np.linalg.norm(means - loop.resting_means_, axis=1)
plots.lines(echoes, "step", "distance of the means from rest\n(photons)")

# %% [markdown]
# Without feedback the pulse is gone one step later. With it, the pulse echoes and dies away: a
# **fading memory**. The feedback matrix works out which phases caused the means, mixes them among
# the modes, and multiplies them by the gain. So an input of one step ago leaves one pattern, an
# input of two steps ago another, and a readout can tell them apart.
#
# For that, the means must reveal all the phases. Random interferometers hide some patterns, so this
# chip's are designed: each mode's mean mainly follows its own phase. The features are still the
# probabilities of all outcomes.
#
# ## The echo state property
#
# A readout can learn only if the same recent inputs give the same features, whatever happened long
# ago. That is the **echo state property**. The slider runs the loop twice, on random inputs that
# differ in the first step only.
#
# **Predict, then move the sliders.** At which gain do the two runs stop meeting? Will a stronger
# input push that border up or down?

# %% tags=["nbval-ignore-output"]
explorers.echo.show()

# %% [markdown]
# With a weak input the distance is multiplied by the gain at each step, so the border is at 1. At
# 1.5 the runs part for good: the loop is chaotic, and its features are useless. A strong input
# moves the border up: at 0.5 rad the runs meet even at a gain of 1.1. It swings the phases to where
# the means respond less.
#
# The steps that a loop needs to forget its start are the **washout**. They are left out of training
# and scoring.
#
# ## Memory capacity
#
# How much is remembered? Drive the loop with random numbers. For each delay, train a readout to
# recall the input of that many steps ago, and take its squared correlation with the truth on new
# rows: 1 is perfect recall. The sum over all delays is the **memory capacity**.

# %%
recall = pd.DataFrame()
for gain in [0, 0.5, 0.8, 0.95]:
    curve = qh.memory_capacity(qh.FeedbackReservoir(n_modes=12, gain=gain))
    recall[f"gain {gain}: {curve.sum():.1f}"] = curve
plots.lines(recall.loc[:40], "delay (steps)", "squared correlation")

# %% [markdown]
# The legend gives the capacities. Without feedback it is 1, the present input. With feedback it is
# about 11, whatever the gain: a higher gain spreads the same memory over a longer past. Twelve
# modes have 11 phases, since one mode is the reference, and only those 11 numbers pass from step to
# step. More photons give more features, but more memory takes more modes.
#
# ## An input that drives an output
#
# So far a series has predicted itself. The field's usual test, **NARMA10**, is of another kind. A
# random input $u$ drives an output $y$, and the model sees only $u$:
#
# $$y_{t+1} = 0.3\,y_t + 0.05\,y_t \sum_{k=0}^{9} y_{t-k} + 1.5\,u_{t-9}\,u_t + 0.1$$
#
# The product $u_{t-9}\,u_t$ takes both memory and nonlinearity. A `Forecaster` treats each window
# on its own, so it cannot hold a loop. We use a scikit-learn **pipeline**, which hands the loop's
# features to the readout.

# %%
narma = driven.narma10()
u, y = narma.inputs, narma.outputs  # u is in z-scores
big_loop = qh.FeedbackReservoir(n_modes=24, n_photons=2, input_scale=2e-4, gain=0.85)
model = make_pipeline(big_loop, qh.RidgeReadout()).fit(u[:4000], y[:4000])
predictions = {"with the past": model.predict(u)[4000:], "from rest": model.predict(u[4000:])}
shown = {name: pd.Series(values[:70]) for name, values in predictions.items()}
plots.series(pd.Series(y[4000:4070], name="y"), shown, time_unit="test steps")

# %% [markdown]
# Each call starts from rest, as if all earlier inputs had been 0. Given the test rows alone, the
# model is off for the first ten steps or so. So pass the whole series, in order, and cut the
# *result*. Never shuffle the rows.
#
# This fit also learnt from the washout, which costs some precision. To leave it out, fit the
# readout, `model[1]`, on the loop's features from row 200 on:
#
# ```python
# model[1].fit(model[0].transform(u)[200:4000], y[200:4000])
# ```
#
# ## A fair control
#
# The score is the **NMSE**: the MSE over the variance of $y$, so that guessing the mean scores 1.
# `narma.errors` leaves out a washout of 200 rows, fits a ridge readout on 3,000, and returns its
# validation and test MSE. The rivals have as many features as the loop, 300. One is ReservoirPy's
# echo state network, which gets the same choice of settings. The other takes the last 23 inputs and
# their products in pairs.


# %%
def best_nmse(candidates):
    errors = pd.DataFrame([narma.errors(each) for each in qh.progress(candidates)])
    return errors["test"][errors["validation"].idxmin()] / y[narma.test].var()


choices = [(scale, gain) for scale in [2e-4, 0.02] for gain in [0.8, 0.9]]
contenders = {
    "loop, exact": [qh.FeedbackReservoir(24, 2, scale, gain=gain) for scale, gain in choices],
    "echo state network": [driven.echo_state_network(300, scale, gain) for scale, gain in choices],
    "pairs of 23 inputs": [driven.polynomial(degree=2, n_lags=23)],
    "loop, 1e6 shots": [qh.FeedbackReservoir(24, 2, 0.07, gain=0.85, shots=1e6)],
    "no feedback": [qh.FeedbackReservoir(24, 2, 0.1, gain=0)],
}
nmse = {name: best_nmse(candidates) for name, candidates in contenders.items()}
plots.scores(nmse, "test NMSE on NARMA10", log=True)

# %% [markdown]
# Feedback takes the NMSE from about 0.7 to about 0.02, and both classical models come close. Over
# five series the loop and the network [are level](../docs/results.md#a-reservoir-with-feedback). That is no accident: the
# loop holds 23 numbers, and the chance of finding two photons in two modes multiplies a pair of
# them. The memory itself is classical. It sits in the electronics, and mode means are the same
# whether or not the photons interfere with each other.
#
# ## What shots leave of it
#
# The loop's best score came from exact probabilities and phases of 0.0002 rad. No chip resolves
# that. With `shots`, the features are counted, and so are the means that are fed back: the noise
# goes round the loop too. The input must now be strong enough to stand out. Even with a million
# shots for each step, the NMSE is about 0.1.
#
# A strong input has a price. Besides the input, `memory_capacity` can ask for its square
# (`degree=2`) or its cube, less the part that a straight line can fit. Here is each capacity at a
# million shots.

# %%
trade = pd.DataFrame()
for scale in qh.progress([0.003, 0.01, 0.03, 0.1, 0.3, 1]):
    sampled = qh.FeedbackReservoir(n_modes=12, input_scale=scale, shots=1e6)
    for degree, name in enumerate(["the input", "its square", "its cube"], start=1):
        trade.loc[scale, name] = qh.memory_capacity(sampled, 20, degree, n_rows=2000).sum()
plots.lines(trade, "input scale (rad)", "capacity", log="x")

# %% [markdown]
# On the left the input drowns in the shots. A stronger one reaches the curved part of the circuit's
# sine waves. That makes squares, then cubes, but garbles the past a little more on each trip round
# the loop. This is the **trade between memory and nonlinearity**. Memory is best from 0.03 to 0.1
# rad, where there is hardly any cube.
#
# Each task has its own best compromise. This one comes from a paper on a photonic **memristor**, a
# circuit with one phase under feedback (arXiv 2504.18694):
#
# $$y_{t+1} = 0.4\,y_t + 0.4\,y_t\,y_{t-1} + 0.6\,u_t^3 + 0.1$$
#
# For each number of shots, we choose the scale and the gain on validation rows. The memristor's own
# score is quoted, not computed here.

# %%
short_task = driven.memristor_task()
grid = {"input_scale": [0.002, 0.05, 0.15, 0.3], "gain": [0.3, 0.45, 0.6, 0.75, 0.9]}


def errors_of(**settings):
    return short_task.errors(qh.FeedbackReservoir(n_modes=12, **settings))


winners = pd.DataFrame()
for name, shots in {"1e4 shots": 1e4, "1e6 shots": 1e6, "1e8 shots": 1e8, "exact": None}.items():
    tried = qh.sweep(errors_of, grid | {"shots": [shots]}).drop(columns="shots")
    winners[name] = tried.loc[tried["validation"].idxmin()]

# %%
ladder = {
    f"loop, {name}: {best['input_scale']:g} rad, gain {best['gain']:g}": best["test"]
    for name, best in winners.items()
}
rivals = {
    "echo state network, 78 units": driven.echo_state_network(78, 0.002, 0.3),
    "cubic on five inputs": driven.polynomial(degree=3, n_lags=5),
    "loop, exact, 3 features": qh.FeedbackReservoir(n_modes=3, n_photons=1, gain=0.3),
}
ladder |= {name: short_task.errors(rival)["test"] for name, rival in rivals.items()}
ladder["the memristor, 3 features"] = 2.08e-5  # as reproduced in MerLin, with exact probabilities
plots.scores(ladder, "test MSE on the memristor task", log=True)

# %% [markdown]
# With exact probabilities the loop has under a tenth of the memristor's error. But it has 78
# features, and the memristor only three. A classical network of 78 does as well as our loop, and
# with three features our loop loses.
#
# Under shots the best gain is 0.45 to 0.6, and the best input about a hundred times stronger than
# without them. At 10,000 shots a step the loop loses to the memristor, and it takes over a million
# to beat a plain cubic.
#
# ## Capacity under shots
#
# How many features does a chip really have? Some weighted sums of its probabilities swing widely
# with the input, and others so faintly that shots hide them. Sorted from clearest to faintest, the
# uncorrelated sums are the **eigentasks** (Hu et al., arXiv 2307.16083). They come from an SVD, like
# the directions of lesson 4, once each outcome is divided by the size of its shot noise.
#
# Each squared singular value $a$ is the share of an eigentask that is signal after one shot. The
# rest, $1 - a$, is noise, which $S$ shots divide by $S$. The share is then $aS / (aS + 1 - a)$. The
# sum of the shares is the number of **usable features**. We leave the loop for a plain circuit with
# 56 outcomes, and phases anywhere on the circle.

# %%
anywhere = np.random.default_rng(0).uniform(-np.pi, np.pi, (2000, 3))
p = qh.PhotonicReservoir(n_modes=6, n_photons=3, input_scale=1).fit_transform(anywhere)
a = np.linalg.svd(p / np.sqrt(p.sum(axis=0)), compute_uv=False) ** 2
for S in [100, 10_000, 1_000_000]:
    print(f"{S:>9,} shots: {np.sum(a * S / (a * S + 1 - a)):.0f} usable features")

# %% [markdown]
# The slider draws the shares, averaged over five such circuits.
#
# **Predict, then move the sliders.** Distinguishable photons have the same 56 outcomes. Do they
# have as many usable features at 100 shots? At a million?

# %% tags=["nbval-ignore-output"]
explorers.eigentasks.show()

# %% [markdown]
# At 100 shots identical photons have about 22 usable features, and distinguishable ones 12. At a
# million, both have nearly all 56. This is what interference buys here: the same number of
# features, from fewer shots.
#
# ## Warm-ups
#
# **1.** An echo starts at size 1 and is multiplied by `gain`, between 0 and 1, at each step. Return
# the least whole number of steps after which it is below `tolerance`.


# %%
def washout_steps(gain, tolerance):
    return None  # your answer here


exercises.check(washout_steps)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(gain, tolerance):
    return int(np.log(tolerance) / np.log(gain)) + 1


exercises.verify("washout_steps", solution)

# %% [markdown]
# **2.** In one step, the pattern of photons `outcomes[k]` was seen `counts[k]` times. Both are
# arrays, and `outcomes` has a column for each mode. Return the mean number of photons in each mode.


# %%
def measured_means(counts, outcomes):
    return None  # your answer here


exercises.check(measured_means)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(counts, outcomes):
    return counts @ outcomes / counts.sum()


exercises.verify("measured_means", solution)

# %% [markdown]
# ## Lab: build the loop
#
# You get a circuit with no memory, as a function `means_of(phases)`, from a 1-D array of phases to
# a 1-D array of mode means. You will calibrate it, close the loop, and measure what it remembers.

# %% [markdown]
# **Step 1.** Return the circuit's slopes at rest, with a row for each phase and a column for each
# mode. A mean is a sine wave in each phase, so its slope is exactly half of: the means with that
# phase at $+\pi/2$, less the means with it at $-\pi/2$. The other phases stay at 0.


# %%
def resting_slopes(means_of, n_phases):
    return None  # your answer here


exercises.check(resting_slopes)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(means_of, n_phases):
    turns = np.pi / 2 * np.eye(n_phases)
    return np.array([(means_of(turn) - means_of(-turn)) / 2 for turn in turns])


exercises.verify("resting_slopes", solution)

# %% [markdown]
# **Step 2.** Close the loop. Start from `rest`, the means with all phases at 0. For each number `x`
# in `inputs`, the phases are `x * weights + (means - rest) @ feedback`, and they give the next
# means. `weights` has a number for each phase. Return the means, with a row for each input.


# %%
def close_loop(means_of, inputs, weights, feedback):
    return None  # your answer here


exercises.check(close_loop)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(means_of, inputs, weights, feedback):
    rest = means_of(np.zeros(len(weights)))
    means, rows = rest, []
    for value in inputs:
        means = means_of(value * weights + (means - rest) @ feedback)
        rows.append(means)
    return np.array(rows)


exercises.verify("close_loop", solution)

# %% [markdown]
# **Step 3.** `states` has a row for each of the `inputs`. Pair each row with the input of `delay`
# steps before it, and leave out the first rows, which have none. Return `(rows, targets)`. The
# delay may be 0.


# %%
def recall_examples(states, inputs, delay):
    return None  # your answer here


exercises.check(recall_examples)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(states, inputs, delay):
    return states[delay:], inputs[: len(inputs) - delay]


exercises.verify("recall_examples", solution)

# %% [markdown]
# Now the parts together. Your slopes turn small phases into changes of the means, and
# `np.linalg.pinv` gives the matrix that turns them back. `shift` then hands each phase on to the
# next mode, and the input enters at the first.

# %%
bare = qh.FeedbackReservoir(n_modes=8).fit(pulse).reservoir_  # the circuit, without its loop


def bare_means(phases):
    return bare.transform([phases])[0] @ np.array(bare.outcomes_)


def recall_score(rows, targets):
    readout = qh.RidgeReadout().fit(rows[:500], targets[:500])
    return np.corrcoef(readout.predict(rows[500:]), targets[500:])[0, 1] ** 2


# %%
if exercises.passed(resting_slopes, close_loop, recall_examples):
    shift, entry = np.eye(7, k=1), 0.01 * np.eye(7)[0]
    to_phases = np.linalg.pinv(resting_slopes(bare_means, 7))
    wirings = {"no feedback": 0 * shift, "a line": shift, "a ring": 0.9 * np.roll(np.eye(7), 1, 1)}
    drive, my_recall = u[:1500, 0], pd.DataFrame()
    for name, wiring in wirings.items():
        states = np.array(close_loop(bare_means, drive, entry, to_phases @ wiring))
        my_recall[name] = [recall_score(*recall_examples(states, drive, d)) for d in range(20)]
    plots.lines(my_recall, "delay (steps)", "squared correlation")

# %% [markdown]
# The line recalls exactly seven inputs: you have built lesson 9's window out of feedback. The ring
# hands the last phase back to the first, so old inputs share a mode with new ones. It recalls
# further back and less well, and the area is about seven again. Now change the input scale in
# `entry` from `0.01` to `1`: which delays suffer most? Put it back, and raise the ring's gain from
# `0.9` to `1.5`. What is left?

# %% [markdown]
# ## Recap
#
# - Feeding the mode means back gives a fading memory of about one input for each phase, as long as
#   the gain is below 1.
# - With exact probabilities the loop is about as good as a classical reservoir of its size. Shots
#   force a stronger input, which trades memory for nonlinearity.
# - Interference adds no memory, but nearly doubles the usable features when shots are few.
#
# **Next:** [classifying with light](14_classification.ipynb).
