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
# # What if you cannot see the whole state?
#
# **You will be able to**
#
# - give a memoryless reservoir a look-back window;
# - cut any series into windows without copying it;
# - choose among three ways to predict far ahead.
#
# **Time:** 50 minutes, and 25 for the lab. **Builds on:** [lesson 5](05_rollout.ipynb); one
# section also on [lesson 8](08_training_the_circuit.ipynb).

# %%
import copy
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)

# %% [markdown]
# ## Hide y and z
#
# Real instruments rarely show every variable. Keep only x of the Lorenz system, and the model that
# ran for 25 Lyapunov times is lost at once.

# %%
lorenz = qh.load_dataset("lorenz")
x_train, x_val, x_test = qh.split(lorenz[["x"]], train=1400, val=300)
forgetful = qh.Forecaster().fit(x_train, x_val)
plots.series(x_test.iloc[:200], {"from x alone": forgetful.rollout(x_val, 200)})

# %% [markdown]
# One value of x does not say whether x is rising or falling. No function of that value can do
# better, however many features it has.

# %%
x = x_train["x"].to_numpy()
figure, (left, right) = plt.subplots(1, 2, sharey=True, layout="constrained")
left.plot(x[1:-1], x[2:] - x[1:-1], ".", markersize=3)
left.set(xlabel="x now (a.u.)", ylabel="next change of x (a.u.)")
right.plot(x[1:-1] - x[:-2], x[2:] - x[1:-1], ".", markersize=3)
right.set(xlabel="last change of x (a.u.)")
plt.show()

# %% [markdown]
# Left: each x is followed by many different changes. Right: the *previous* row narrows it down. The
# past of x stands in for the hidden y and z. Takens' theorem says that, for almost any way of
# measuring, enough past values determine the whole state.
#
# ## A look-back window
#
# The circuit has no memory of its own, so a **window** of past rows supplies it. `lags` names the
# rows of the window that reach the circuit, 0 being the newest. The slider sends them all, oldest
# first, to a circuit of 7 modes and 4 photons, at an input scale of 1:
#
# ```python
# qh.Forecaster(qh.PhotonicReservoir(7, 4, 1.0), window=window, lags=range(window - 1, -1, -1))
# ```
#
# **Predict, then move the slider.** How many past values does it take to get the swings of x back?
# Will we reach 25 Lyapunov times again?

# %% tags=["nbval-ignore-output"]
explorers.window.show()

# %% [markdown]
# Two rows bring back the swings, for about one Lyapunov time. Three or more last between 1.5 and 5,
# and a longer window is not always a better one. That is far from 25: rebuilding y and z from x is
# a much less smooth task than the Lorenz step itself.
#
# ## Let validation choose the lags
#
# The more rows reach the circuit, the more thinly its features are spread among them. If you leave
# out `lags`, the forecaster fits several ways to use the window, and keeps the simplest that does
# well on the validation rows. That takes longer, and `lags_` shows the choice. Here are both, with
# the default circuit, which has 8 modes and a much smaller input scale than the slider's.

# %%
all_four = qh.Forecaster(window=4, lags=[3, 2, 1, 0]).fit(x_train, x_val)
chosen = qh.Forecaster(window=4).fit(x_train, x_val)
print("lags chosen:", chosen.lags_)
runs = {}
for name, model in {"all four rows": all_four, "chosen": chosen}.items():
    with warnings.catch_warnings(action="ignore"):  # a forecast that blows up gives a warning
        path = model.rollout(x_val, 200)
    print(name, "diverged:", path.attrs["diverged"])
    typical = qh.valid_times(model, x_test, qh.LORENZ_EXPONENT).median()
    runs[f"{name} ({typical:.1f} Lyapunov times)"] = path
plots.series(x_test.iloc[:200], runs)

# %% [markdown]
# With all four rows this circuit blows up, although the slider's did not. The package reports such
# a forecast as **diverged**, and stops it. The legend gives median valid times: under one Lyapunov
# time with all four rows, and about two with the three that validation chose.
#
# ## Two more systems
#
# The **Hénon map** jumps from point to point: $x' = 1 - 1.4\,x^2 + y$ and $y' = 0.3\,x$. Its y is
# just the previous x, scaled, so a window of two should replace it exactly. The **Mackey-Glass**
# equation models the number of blood cells. Its rate of change depends on its value 17 steps ago:
# that is its **delay**.

# %%
henon, mackey = qh.load_dataset("henon_1000")[["x"]], qh.load_dataset("mackey_1000")
figure, (left, right) = plt.subplots(1, 2, layout="constrained")
plots.series(henon.iloc[:50], time_unit="steps", axes=left)
plots.series(mackey.iloc[:400], time_unit="steps", axes=right)
left.set_title("Hénon")
right.set_title("Mackey-Glass")
plt.show()

# %% [markdown]
# A window can be longer than the circuit has modes. One way is to encode only its two ends, the
# newest row and the oldest; the readout still sees them all. Another is to send the whole window.
# If there are too few modes for that, the circuit gets the window's **principal components**: the
# few weighted sums of its rows that vary the most. A fitted model's `inputs_` shows the weights.


# %%
def one_step_error(series, lags):
    train, val, _ = qh.split(series)
    model = qh.Forecaster(window=max(lags) + 1, lags=lags).fit(train, val)
    return qh.errors(model.predict(val), val)["MSE"].item() / model.std_.item() ** 2


# %%
henon_errors, mackey_errors = pd.Series(), pd.DataFrame()
for window in [1, 2, 4, 8, 18]:
    ends = sorted({0, window - 1})
    henon_errors.loc[window] = one_step_error(henon, ends)
    mackey_errors.loc[window, "two ends"] = one_step_error(mackey, ends)
    mackey_errors.loc[window, "whole window"] = one_step_error(mackey, range(window))
figure, (left, right) = plt.subplots(1, 2, figsize=(9.6, 3.8), layout="constrained")
plots.lines(henon_errors, "window (rows)", "validation MSE (z-scores)", "y", left)
plots.lines(mackey_errors, "window (rows)", "validation MSE (z-scores)", "y", right)
left.set_title("Hénon, two ends", pad=28)
right.set_title("Mackey-Glass", pad=28)
plt.show()

# %% [markdown]
# Hénon drops by some twenty powers of ten at two rows, and gains nothing after. With two ends,
# Mackey-Glass is precise only at 18 rows, where the oldest is the one in its equation. But it does
# not *need* that row: a whole window of eight does about as well. As Takens says, other past values
# can stand in.
#
# ## Windows as views
#
# In general a sample has `look_back` rows of input, a `gap`, and `look_ahead` rows of target,
# perhaps for only some columns. The rows of the gap are skipped. Each sample starts one row after
# the last, so copying them would store each row many times. A NumPy **view** reads the same stored
# rows through a different shape.

# %%
inputs, targets = qh.make_windows(lorenz, look_back=16, gap=4, look_ahead=2, targets=["z"])
print("inputs", inputs.shape, "targets", targets.shape)
print("neighbours share their memory:", np.shares_memory(inputs[0], inputs[1]))

# %% [markdown]
# ## Three ways to look k steps ahead
#
# 1. **Direct**: fit a readout that jumps k steps at once, with `horizon=k`.
# 2. **Iterated**: fit one step, and apply it k times.
# 3. **Trained through**: apply one step k times, and adjust the weights to lower the error along
#    the way.
#
# We go back to the full Lorenz state, with a reservoir so small (21 features) that its step has
# errors worth correcting. The third way needs gradients, so we write the model's step in torch,
# with MerLin's layer.

# %%
train, val, test = qh.split(lorenz, train=700, val=150)
small = qh.PhotonicReservoir(n_modes=6, n_photons=2)
iterated = qh.Forecaster(small).fit(train, val)
ridge, layer = iterated.readout_, iterated.features_.layer_
centre, offset = torch.tensor(ridge.mean_), torch.tensor(ridge.intercept_)


def inputs_of(states):
    return torch.cat([layer(small.input_scale * states), states], dim=1) - centre


# %% [markdown]
# The features are nearly alike, which makes gradient descent crawl. So we adjust the weights along
# lesson 3's directions, each divided by its strength. The loss is the error summed over `depth`
# steps; its logarithm keeps the gradient from being tiny.

# %%
scaled = torch.tensor((train.to_numpy() - iterated.mean_) / iterated.std_)
_, strength, directions = torch.linalg.svd(inputs_of(scaled).detach(), full_matrices=False)
basis = directions[:-1].T / strength[:-1]  # the last is empty: probabilities add up to 1


def weights(adjustment):
    return torch.tensor(ridge.coef_.T) + 0.01 * basis @ adjustment


# %%
depth = 10


def loss_through(adjustment):
    states, total = scaled[:-depth:4], 0  # start from every fourth row
    for step in range(1, depth + 1):
        states = states + inputs_of(states) @ weights(adjustment) + offset
        total = total + ((states - scaled[step::4][: len(states)]) ** 2).mean()
    return total.log()


# %%
adjustment = torch.zeros(basis.shape[1], 3, dtype=torch.float64, requires_grad=True)
optimiser = torch.optim.LBFGS([adjustment], max_iter=5, line_search_fn="strong_wolfe")


def closure():  # L-BFGS calls this whenever it wants the loss and its gradient
    optimiser.zero_grad()
    loss = loss_through(adjustment)
    loss.backward()
    return loss


for _ in qh.progress(range(4)):
    optimiser.step(closure)
through = copy.deepcopy(iterated)
through.readout_.coef_ = weights(adjustment).detach().numpy().T


# %%
def mse(predicted):
    return (qh.errors(predicted, test)["MSE"] / iterated.std_**2).mean()


rows, ways = test.iloc[:1500], {}
for k in [1, 2, 5, 10, 20, 50, 100]:
    direct = qh.Forecaster(small, horizon=k).fit(train, val)
    ways[k] = {"direct": mse(direct.predict(rows)), "iterated": mse(iterated.predict(rows, k))}
    ways[k][f"trained through {depth} steps"] = mse(through.predict(rows, k))
ways = pd.DataFrame(ways).T
plots.lines(ways, "steps ahead, k", "test MSE (z-scores)", log="xy")

# %% [markdown]
# Iterating beats the direct jump by a wide margin. The map over one step is smooth and easy to fit;
# the map over 20 steps has been stretched and folded, and the same features cannot follow it.
# Training through the steps gives up a little at one step, and is several times better at 10 and
# 20. It costs far more to train, and by 100 steps chaos is catching up with all three.
#
# ## When iterating fails
#
# That was exact data. Here is the measured brightness of a laser. Its pulses grow and then suddenly
# collapse. The figure shows a quarter of the training rows, so there are few collapses to learn
# from.

# %%
laser_train, laser_val, laser_test = qh.split(qh.load_dataset("laser").iloc[:4000])
plots.series(laser_train.iloc[:700], time_unit="steps")

# %% [markdown]
# We predict five rows ahead, and draw each test row's error as a dot.

# %%
laser_misses = {}
for way, horizon, steps in [("direct", 5, 1), ("iterated", 1, 5)]:
    model = qh.Forecaster(window=4, lags=[3, 2, 1, 0], horizon=horizon).fit(laser_train, laser_val)
    with warnings.catch_warnings(action="ignore"):
        miss = (model.predict(laser_test, steps) - laser_test) / model.std_
    laser_misses[way] = miss.dropna().squeeze() ** 2  # leaves out the forecasts that diverged
labelled = {f"{way}: MSE {miss.mean():.1f}": miss for way, miss in laser_misses.items()}
plots.scores(labelled, "squared error five rows ahead (z-scores)", log=True)

# %% [markdown]
# On a typical row the two are alike: the numbers on the right are the medians. But the iterated
# model is fed its own wrong guess of a collapse, and can blow up. Even without the forecasts that
# diverged, its MSE is over ten times that of the direct jump.
#
# ## Warm-ups
#
# **1.** How many samples does `make_windows` get from `n_rows` rows?


# %%
def count_windows(n_rows, look_back, gap, look_ahead):
    return None  # your answer here


exercises.check(count_windows)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(n_rows, look_back, gap, look_ahead):
    return n_rows - (look_back + gap + look_ahead) + 1


exercises.verify("count_windows", solution)

# %% [markdown]
# **2.** `x` is a 1-D array. Return an array with one row for each run of `window` consecutive
# values, oldest first.


# %%
def delay_rows(x, window):
    return None  # your answer here


exercises.check(delay_rows)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(x, window):
    return np.array([x[start : start + window] for start in range(len(x) - window + 1)])


exercises.verify("delay_rows", solution)

# %% [markdown]
# ## Lab: find the delay, and forecast with it
#
# Suppose that nobody had told you the delay of Mackey-Glass. You will give a bare reservoir a
# memory, with no `Forecaster`, and use it to find the delay and then to run freely.

# %% [markdown]
# **Step 1.** `x` is a 1-D array and `lags` a list, in any order. Return `(inputs, changes)`, with
# a row for each time `t` that has all its lags and a next value. That row of `inputs` holds
# `x[t - lag]` for each lag, and `changes`, a 1-D array, holds `x[t + 1] - x[t]`.


# %%
def lagged_examples(x, lags):
    return None  # your answer here


exercises.check(lagged_examples)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(x, lags):
    times = np.arange(max(lags), len(x) - 1)
    inputs = np.column_stack([x[times - lag] for lag in lags])
    return inputs, x[times + 1] - x[times]


exercises.verify("lagged_examples", solution)

# %% [markdown]
# **Step 2.** `fit(inputs, changes)` returns a function `predict`, from rows of inputs to their
# changes. `examples(x, lags)` is your step 1. For each of the `delays`, fit the lags `[0, delay]`
# on `train`. Return the list of their MSEs on `val`.


# %%
def delay_errors(examples, fit, train, val, delays):
    return None  # your answer here


exercises.check(delay_errors)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(examples, fit, train, val, delays):
    errors = []
    for delay in delays:
        inputs, changes = examples(train, [0, delay])
        predict = fit(inputs, changes)
        inputs, changes = examples(val, [0, delay])
        errors.append(np.mean((predict(inputs) - changes) ** 2))
    return errors


exercises.verify("delay_errors", solution)

# %% [markdown]
# **Step 3.** Run freely from the end of `history`, a 1-D array, and return the `n_steps` new
# values. `predict` takes a 2-D array like your `inputs`, even for one row, and returns one change
# per row. Each new value joins the past that later steps look back on.


# %%
def run_with_memory(predict, history, lags, n_steps):
    return None  # your answer here


exercises.check(run_with_memory)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(predict, history, lags, n_steps):
    past = list(history)
    for _ in range(n_steps):
        row = [past[-1 - lag] for lag in lags]
        past.append(past[-1] + predict(np.array([row]))[0])
    return np.array(past[len(history) :])


exercises.verify("run_with_memory", solution)

# %% [markdown]
# Now the parts together. `fit_photonic` is a reservoir and a ridge readout, neither with any
# memory.


# %%
def fit_photonic(inputs, changes):
    chip = qh.PhotonicReservoir(n_modes=6, n_photons=3, input_scale=0.5).fit(inputs)
    readout = qh.RidgeReadout(1e-8).fit(chip.transform(inputs), changes)
    return lambda rows: readout.predict(chip.transform(rows))


# %%
if exercises.passed(lagged_examples, delay_errors, run_with_memory):
    known = qh.split(mackey)[0]
    early, middle, late = qh.split((mackey - known.mean()) / known.std())
    parts, delays = (early.to_numpy()[:, 0], middle.to_numpy()[:, 0]), list(range(1, 31))
    lag_errors = pd.Series(delay_errors(lagged_examples, fit_photonic, *parts, delays), delays)
    delay, my_runs = int(lag_errors.idxmin()), {}
    for lags in [[0, 1], [0, delay]]:
        predict = fit_photonic(*lagged_examples(parts[0], lags))
        values = run_with_memory(predict, parts[1], lags, len(late))
        my_runs[f"lags {lags}"] = pd.Series(values, late.index)
    top, bottom = plt.subplots(2, figsize=(9.6, 6), layout="constrained")[1]
    plots.lines(lag_errors, "delay (steps)", "validation MSE\n(z-scores)", "y", top)
    plots.series(late, my_runs, unit="z-score", time_unit="steps", axes=bottom)

# %% [markdown]
# The error dips sharply at a delay of 17: you have read it off the data. With the two newest
# values the free run is soon lost. With the right two it lies on the truth to the end. Put other
# lags in the `for` loop: can four that stop short of the delay do as well? Does it help to spread
# them out?

# %% [markdown]
# ## Recap
#
# - When part of the state is hidden, a window of past values stands in for it.
# - To look far ahead on precise data, fit one step and iterate it. On measured data a direct jump
#   can be safer: try both on validation rows.
# - A circuit can also get a memory of its own, from feedback. That is the optional
#   [lesson 13](13_feedback.ipynb).
#
# **Next:** [a published benchmark](10_benchmark.ipynb).
