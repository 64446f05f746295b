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
# # How far can you forecast from a noisy sensor?
#
# **You will be able to**
#
# - explain why regression on noisy inputs is biased, however many rows it has;
# - build a Kalman filter, and start a forecast from its state;
# - tell how close a model is to the limit that the noise sets.
#
# **Time:** 50 minutes, and 30 for the lab. **Builds on:** [lesson 11](11_your_data.ipynb).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import PolynomialFeatures

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots, sensors

plots.use_style()

# %% [markdown]
# ## Noise on every row
#
# Lesson 6 put noise on the training rows, but started each forecast from an exact state. A real
# sensor is noisy all the time. Here every value gets Gaussian noise of 5% of its column's standard
# deviation. Models see only these **measured** rows; we keep the clean ones to judge them.

# %%
level = 0.05
clean = qh.load_dataset("lorenz").iloc[:5000]
train, val, test = qh.split(sensors.measure(clean, level), train=1400, val=300)
truth = clean.loc[test.index]

plain = qh.Forecaster().fit(train, val)
plots.series(truth.iloc[:200], {"plain regression": plain.rollout(val, 200)})
for ax, name in zip(plt.gcf().axes, test, strict=True):
    ax.plot(test[name].iloc[:200], ".", color="grey", markersize=4)

# %% [markdown]
# The measured rows, the grey dots, hardly leave the truth. Yet the model, which lasts 25 Lyapunov
# times on clean rows, is soon lost. There are two causes: wrong weights, and a wrong start.
#
# ## Noisy inputs bias the weights
#
# Take the simplest regression: a line of slope 1. Its inputs have a standard deviation of 1. Add
# noise of 0.5 to its targets or to its inputs, and fit it on more and more rows.

# %%
x, error = np.random.default_rng(0).normal(0, [[1], [0.5]], (2, 100_000))
fitted_slopes = pd.DataFrame()
for n in [10, 30, 100, 300, 1000, 10_000, 100_000]:
    fitted_slopes.loc[n, "noisy targets"] = np.polyfit(x[:n], (x + error)[:n], 1)[0]
    fitted_slopes.loc[n, "noisy inputs"] = np.polyfit((x + error)[:n], x[:n], 1)[0]
plots.lines(fitted_slopes, "training rows", "fitted slope (the truth is 1)", log="x")

# %% [markdown]
# Noise on the targets averages out. Noise on the inputs does not: that slope settles at 0.8. An
# error that more rows cannot cure is a **bias**. The noise spreads the inputs out while the targets
# stay put, so the best line is flatter. If the clean inputs have a standard deviation $s$ and the
# noise one of $\sigma$, the slope shrinks by the factor
#
# $$\frac{s^2}{s^2 + \sigma^2} = \frac{1}{1 + 0.5^2} = 0.8.$$
#
# A forecaster's inputs are measured rows, and a free run applies that factor at every step. Watch a
# linear model forecast a point that goes round a circle, measured with 20% noise.

# %%
angles = 0.3 * np.arange(1100)
circle = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)})
seen = sensors.measure(circle, 0.2).iloc[:1000]
fading = qh.Forecaster("passthrough").fit(seen).rollout(seen, 100)
plots.series(circle.iloc[1000:, :1], {"plain regression": fading}, time_unit="steps")

# %% [markdown]
# The true step is linear, so this model could have been exact. It loses about 4% of its swing at
# each step: it has learnt a friction that is not there.
#
# ## A noisy start costs too
#
# Chaos magnifies an error in the start, whatever the model. But the last row is not all that we
# know: the rows before it, carried forward by a model, also say where the state is. A **Kalman
# filter** keeps a best guess of the state and its **doubt**, the variance of that guess. At each
# row it does two things.
#
# 1. **Predict.** The model moves the guess one step. Where the step magnifies errors, it magnifies
#    the doubt. We also add the square of the **slack**, the error that we allow the model in a step.
# 2. **Correct.** The guess moves towards the new row, by the share
#    $\text{doubt} / (\text{doubt} + \sigma^2)$, the **gain**. The doubt shrinks by that share.
#
# You will build one in the lab. First give it the best model there is, the Lorenz equations
# themselves. `sensors.valid_times` starts from measured rows and scores against the clean ones.
# The filter reads `history` rows before each start; a single row is just a noisy start.


# %%
def times_of(model, history=100):
    return sensors.valid_times(model, test, truth, qh.LORENZ_EXPONENT, 100, history)


equations = sensors.true_equations(train, level)
limits = {"true equations, noisy start": times_of(equations, history=1)}
limits["true equations, filtered start"] = times_of(equations)
plots.scores(limits)

# %% [markdown]
# From a noisy row even the true equations last only about 1.5 Lyapunov times. The filter more than
# doubles that. We take this as the limit for a model that must learn the equations as well.
#
# ## Fit the states and the weights together
#
# Good weights need clean states, and a filter needs good weights to find them. `FilterReadout`
# solves for both at once. It looks for states that lie close to the measured rows *and* follow the
# model, and round by round it allows the model less slack. Nobody tells it the noise:
# it estimates that too. Its `predict` and `rollout` filter the rows that you give them.

# %%
joint = qh.Forecaster(readout=qh.FilterReadout()).fit(train, val)
print("estimated noise (z-scores):", joint.readout_.noise_.round(2))

swinging = qh.Forecaster("passthrough", qh.FilterReadout()).fit(seen).rollout(seen, 100)
circle_runs = {"plain regression": fading, "joint fit": swinging}
plots.series(circle.iloc[1000:, :1], circle_runs, time_unit="steps")

# %% [markdown]
# It finds the 5% on the Lorenz rows, and on the circle the false friction is gone. Which matters
# more for Lorenz, the weights or the start? Try each cure alone. The plain weights get a filter
# with a generous slack, since their step is less exact.

# %%
cures = {
    "plain weights, noisy start": times_of(plain),
    "plain weights, filtered start": times_of(sensors.with_filter(plain, level, 0.3 * level)),
    "joint weights, noisy start": times_of(joint, history=1),
    "joint weights, filtered start": times_of(joint),
}
plots.scores(cures | limits)

# %% [markdown]
# Either cure alone gains little. Exact weights are wasted on a noisy start, and a filter can
# average over many rows only if its model carries them forward faithfully. Together they come
# level with the true equations. Single forecasts scatter widely, so compare the medians.
#
# The slider compares the two readouts on a smaller circuit, `qh.PhotonicReservoir(6, 3, 0.15)`,
# with 700 training rows.
#
# **Predict, then move the slider.** How many Lyapunov times does a sensor with a tenth of the noise
# buy? How good a sensor does the plain model need to match the filtered one?

# %% tags=["nbval-ignore-output"]
explorers.sensor_noise.show()

# %% [markdown]
# A tenth of the noise buys the filtered model about two Lyapunov times: errors grow by a factor of
# $e$ in each, and $\ln 10 = 2.3$. The plain model needs a sensor about ten times better to keep up.
# At 30% its false friction brings it to a standstill, while the filtered model still swings.
#
# ## Is it the photons?
#
# Give classical features the same readout: random Fourier features, as many as the circuit has, and
# polynomials of degree 4.

# %%
classical = {
    "random Fourier": RBFSampler(n_components=330, gamma=0.02, random_state=0),
    "polynomials": PolynomialFeatures(4, include_bias=False),
}
rivals = {"photons": cures["joint weights, filtered start"]}
for name, features in qh.progress(classical.items()):
    rivals[name] = times_of(qh.Forecaster(features, qh.FilterReadout()).fit(train, val))
plots.scores(rivals | {"true equations": limits["true equations, filtered start"]})

# %% [markdown]
# All four tie. What counts is how the noise is treated, and no choice of features can add much
# to a model that is level with the true equations. The [results](../docs/results.md#noisy-chaos) try six other
# systems. On two of them, photons and classical features both stay short of that limit.
#
# ## The band
#
# You need not ask for any of this. `qh.tune` tries `FilterReadout` when the rows look noisy, and
# keeps it if validation agrees. `qh.forecast` calls `tune`, and adds the band of lesson 11.

# %%
result = qh.forecast(pd.concat([train, val]), n_steps=250)
print("readout chosen:", type(result.model.readout_).__name__)
plots.forecast(val.iloc[-60:], result, truth.iloc[:250])

# %% [markdown]
# Left of the grey line are measured rows, and right of it is the clean truth. The band comes from
# errors against measured rows, so it starts about as wide as the noise. It opens over a few
# Lyapunov times, of 1.1 time units each, until it spans most of the attractor. By then the line is
# only one possible future, but the band still holds most of the truth.
#
# ## One wrong row
#
# A **glitch** is the opposite of steady noise: one value is far off, and the rest are exact. Add 5
# to x in row 700 of 1,400 clean training rows.

# %%
exact_train, exact_val, exact_test = qh.split(qh.load_dataset("lorenz"), train=1400, val=300)
glitched = exact_train.copy()
glitched.iloc[700, 0] += 5
models = {
    "no glitch": qh.Forecaster().fit(exact_train, exact_val),
    "one glitch": qh.Forecaster().fit(glitched, exact_val),
    "one glitch, skipped": qh.Forecaster(readout=qh.GlitchReadout()).fit(glitched, exact_val),
}
print("examples skipped:", models["one glitch, skipped"].readout_.skipped_)
exponent = qh.LORENZ_EXPONENT
glitch_times = {name: qh.valid_times(each, exact_test, exponent) for name, each in models.items()}
plots.scores(glitch_times)

# %% [markdown]
# One value in 4,200 takes the valid time from over 25 to about 3. Least squares bends all the
# weights to shrink one huge miss. `GlitchReadout` leaves out the examples (a row and its successor)
# around such a miss, fits again, and gets it all back. It also drops the first two: the first row
# is never a target, so a glitch there would not show. `qh.tune` tries this readout too.
#
# ## Warm-ups
#
# **1.** The true slope is `slope`. The clean inputs have the standard deviation `spread`, and the
# noise on them `noise`. Which slope does regression find from very many rows?


# %%
def shrunk_slope(slope, spread, noise):
    return None  # your answer here


exercises.check(shrunk_slope)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(slope, spread, noise):
    return slope * spread**2 / (spread**2 + noise**2)


exercises.verify("shrunk_slope", solution)

# %% [markdown]
# **2.** Correct one number. Your `guess` has the variance `doubt`, and a sensor whose noise has the
# standard deviation `noise` gives a `reading`. Return the new guess.


# %%
def blend(guess, doubt, reading, noise):
    return None  # your answer here


exercises.check(blend)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(guess, doubt, reading, noise):
    gain = doubt / (doubt + noise**2)
    return guess + gain * (reading - guess)


exercises.verify("blend", solution)

# %% [markdown]
# ## Lab: build the filter
#
# The state has three values, so the doubt becomes a 3 by 3 **covariance matrix** $P$: variances on
# its diagonal, and beside it how the errors go together. The model's step is curved, so we carry
# the doubt along its local slopes. That makes this an **extended** Kalman filter. The checks try
# states of other sizes too, so write `len(state)` or `len(doubt)` in place of 3.
#
# **Step 1.** `step` takes a 2-D array of states, one per row, and returns the next states. Return
# the matrix $J$ of its slopes at `state`, a 1-D array: `J[i, j]` is the change of output `i` per
# change of value `j`. Nudge each value in turn by `1e-6`. To step a single state, write
# `step(np.array([state]))[0]`.


# %%
def step_slopes(step, state):
    return None  # your answer here


exercises.check(step_slopes)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(step, state):
    nudge = 1e-6
    nudged = state + nudge * np.eye(len(state))  # row j has value j nudged
    return (step(nudged) - step(np.array([state]))).T / nudge


exercises.verify("step_slopes", solution)

# %% [markdown]
# **Step 2.** Predict the doubt. Return $J P J^T + q^2 I$, where $P$ is `doubt`, $J$ is `slopes`,
# $q$ is `slack` and $I$ is the identity matrix.


# %%
def carry_doubt(doubt, slopes, slack):
    return None  # your answer here


exercises.check(carry_doubt)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(doubt, slopes, slack):
    return slopes @ doubt @ slopes.T + slack**2 * np.eye(len(doubt))


exercises.verify("carry_doubt", solution)

# %% [markdown]
# **Step 3.** Correct, as in the second warm-up. The gain is now the matrix
# $K = P\,(P + \sigma^2 I)^{-1}$, where $\sigma$ is `noise`. Return the new state,
# $\text{state} + K\,(\text{row} - \text{state})$, and the new doubt, $P - K P$.


# %%
def correct_state(state, doubt, row, noise):
    return None  # your answer here


exercises.check(correct_state)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(state, doubt, row, noise):
    gain = doubt @ np.linalg.inv(doubt + noise**2 * np.eye(len(state)))
    return state + gain @ (row - state), doubt - gain @ doubt


exercises.verify("correct_state", solution)

# %% [markdown]
# **Step 4.** Start at `rows[0]`, with the doubt $\sigma^2 I$. For each later row, call
# `predict(state, doubt)` and then `correct(state, doubt, row, noise)`; both return a new state and
# doubt. Return an array with one state for each row, the first included.


# %%
def filter_rows(predict, correct, rows, noise):
    return None  # your answer here


exercises.check(filter_rows)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(predict, correct, rows, noise):
    state, doubt = rows[0], noise**2 * np.eye(rows.shape[1])
    states = [state]
    for row in rows[1:]:
        state, doubt = predict(state, doubt)
        state, doubt = correct(state, doubt, row, noise)
        states.append(state)
    return np.array(states)


exercises.verify("filter_rows", solution)

# %% [markdown]
# Now the parts together, around the step of the photonic model `joint`, which works in z-scores.
# A rollout from a single row starts exactly there, so we can hand it either start.

# %%
slack, start = 0.01 * level, 800


def predict_both(state, doubt):
    step = joint.dynamics_.step
    return step(np.array([state]))[0], carry_doubt(doubt, step_slopes(step, state), slack)


def filter_table(rows):
    z = (rows.to_numpy() - joint.mean_) / joint.std_
    states = np.array(filter_rows(predict_both, correct_state, z, level))
    return pd.DataFrame(states * joint.std_ + joint.mean_, rows.index, rows.columns)


# %%
if exercises.passed(step_slopes, carry_doubt, correct_state, filter_rows):
    past = {"measured": test.iloc[:start].tail(100)}
    past["your filter"] = filter_table(past["measured"])
    misses, my_runs = pd.DataFrame(), {}
    for name, rows in past.items():
        miss = (rows - truth.loc[rows.index]) / joint.std_
        misses[name] = (miss**2).mean(axis=1) ** 0.5
        my_runs[f"start: {name}"] = joint.rollout(rows.iloc[-1:], 200)
    top, bottom = plt.subplots(2, figsize=(9.6, 6), layout="constrained")[1]
    plots.lines(misses, "time (a.u.)", "error of the state\n(z-scores)", "y", top)
    plots.series(truth.iloc[start : start + 200, :1], my_runs, axes=bottom)

# %% [markdown]
# Above: your filter begins at a measured row, and is soon, on average, several times closer to the
# truth than the sensor is.
#
# Below: the same model, run from the last measured row and from your last state.
# Yours stays with the truth for longer. Try other values of `start`, from 100 to 3,000, and run both
# cells again: the filter wins at most of them, but not at each. Then set `slack` to `level`. Why
# does the error of the state grow? Think of what a large doubt does to the gain.

# %% [markdown]
# ## Recap
#
# - Noise on the inputs biases a regression, and more rows do not cure it.
# - A forecast needs both cures: weights fitted together with the states, and a filtered start.
# - With both, photons and classical features forecast Lorenz as far as its true equations do.
# - One wrong row can spoil a fit to exact data. Find it, and leave it out.
#
# **Next:** [a circuit that remembers](13_feedback.ipynb), or back to [the map](00_start.ipynb).
