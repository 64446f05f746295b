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
# **Time:** 50 minutes. **Builds on:** [lesson 5](05_rollout.ipynb); the last section also on
# [lesson 8](08_training_the_circuit.ipynb).

# %%
import copy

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
train, val, test = qh.split(lorenz[["x"]], train=1400, val=300)
forgetful = qh.Forecaster().fit(train, val)
plots.series(test.iloc[:200], {"from x alone": forgetful.rollout(val, 200)})
assert qh.valid_times(forgetful, test, 0.9056).median() < 0.3

# %% [markdown]
# One value of x does not say whether x is rising or falling. No function of that value can do
# better, however many features it has.

# %%
x = train["x"].to_numpy()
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
# `Forecaster(window=4)` shows the circuit the last four rows, one phase for each. The circuit still
# has no memory of its own; the **window** supplies it.
#
# **Predict, then move the slider.** How many past values does it take to get the swings of x back?
# Will we reach 25 Lyapunov times again?

# %% tags=["nbval-ignore-output"]
explorers.window.show()

# %% [markdown]
# Two rows bring back the swings, and three or more reach two or three Lyapunov times. That is far
# from 25: rebuilding y and z from x is a much less smooth task than the Lorenz step itself. Some
# runs even blow up: the package reports such a forecast as **diverged**, and stops it.
#
# ## Two more systems
#
# The **Hénon map** jumps from point to point: $x' = 1 - 1.4\,x^2 + y$ and $y' = 0.3\,x$. Its y is
# just the previous x, scaled, so a window of two should replace it exactly. The **Mackey-Glass**
# equation models the number of blood cells. Its rate of change depends on its value 17 steps ago,
# so it needs a long window.

# %%
henon, mackey = qh.load_dataset("henon_1000")[["x"]], qh.load_dataset("mackey_1000")
figure, (left, right) = plt.subplots(1, 2, layout="constrained")
plots.series(henon.iloc[:50], time_unit="steps", axes=left)
plots.series(mackey.iloc[:400], time_unit="steps", axes=right)
left.set_title("Hénon")
right.set_title("Mackey-Glass")
plt.show()

# %% [markdown]
# A window can be longer than the circuit has modes. `lags` then picks the rows that reach the
# circuit, 0 being the newest, while the readout still sees them all. Here we encode the newest and
# the oldest.


# %%
def one_step_error(series, window):
    train, val, _ = qh.split(series)
    model = qh.Forecaster(window=window, lags=sorted({0, window - 1})).fit(train, val)
    return qh.errors(model.predict(val), val)["MSE"].item() / model.std_.item() ** 2


systems, windows = {"Hénon": henon, "Mackey-Glass": mackey}, [1, 2, 4, 8, 12, 16, 18]
found = pd.DataFrame({k: {w: one_step_error(s, w) for w in windows} for k, s in systems.items()})
plots.lines(found, "window (rows)", "validation MSE (z-scores)", log="y")
assert found.loc[2, "Hénon"] < 1e-18
assert found.loc[18, "Mackey-Glass"] < found.loc[2, "Mackey-Glass"] / 100

# %% [markdown]
# Hénon drops by some twenty powers of ten at two rows, and gains nothing after. Mackey-Glass keeps
# improving up to 18 rows, where the window reaches back 17 steps.
#
# ## Windows as views
#
# In general a sample has `look_back` rows of input, a `gap`, and `look_ahead` rows of target,
# perhaps for only some columns. Neighbouring windows overlap, so copying them would multiply the
# memory. A NumPy **view** reads the same stored rows through a different shape.

# %%
inputs, targets = qh.make_windows(lorenz, look_back=16, gap=4, look_ahead=2, targets=["z"])
print("inputs", inputs.shape, "targets", targets.shape)
print("neighbours share their memory:", np.shares_memory(inputs[0], inputs[1]))
assert targets[0, 0, 0] == lorenz["z"].iloc[16 + 4]

# %% [markdown]
# ## Three ways to look k steps ahead
#
# 1. **Direct**: fit a readout that jumps k steps at once.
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
# the independent directions of lesson 4, each divided by its strength.

# %%
scaled = torch.tensor((train.to_numpy() - iterated.mean_) / iterated.std_)
_, strength, directions = torch.linalg.svd(inputs_of(scaled).detach(), full_matrices=False)
basis = directions[:-1].T / strength[:-1]  # the last is empty: probabilities add up to 1
adjustment = torch.zeros(basis.shape[1], 3, dtype=torch.float64, requires_grad=True)


def weights():
    return torch.tensor(ridge.coef_.T) + 0.01 * basis @ adjustment


# %%
def loss_through(k=10):
    states, total = scaled[:-k:2], 0  # start from every second row
    for step in range(1, k + 1):
        states = states + inputs_of(states) @ weights() + offset
        total = total + ((states - scaled[step::2][: len(states)]) ** 2).mean()
    return total.log()


# %%
optimiser = torch.optim.LBFGS([adjustment], max_iter=5, line_search_fn="strong_wolfe")


def closure():  # L-BFGS calls this whenever it wants the loss and its gradient
    optimiser.zero_grad()
    (value := loss_through()).backward()
    return value


for _ in qh.progress(range(10)):
    optimiser.step(closure)
through = copy.deepcopy(iterated)
through.readout_.coef_ = weights().detach().numpy().T


# %%
def mse(predicted):
    return (qh.errors(predicted, test)["MSE"] / iterated.std_**2).mean()


rows, ways = test.iloc[:3000], {}
for k in [1, 2, 5, 10, 20, 50, 100]:
    direct = qh.Forecaster(small, horizon=k).fit(train, val)
    ways[k] = {"direct": mse(direct.predict(rows)), "iterated": mse(iterated.predict(rows, k))}
    ways[k]["trained through 10 steps"] = mse(through.predict(rows, k))
ways = pd.DataFrame(ways).T
plots.lines(ways, "steps ahead, k", "test MSE (z-scores)", log="xy")
assert ways.loc[20, "iterated"] < ways.loc[20, "direct"] / 100
assert ways.loc[20, "trained through 10 steps"] < ways.loc[20, "iterated"] / 2

# %% [markdown]
# Iterating beats the direct jump by a wide margin. The map over one step is smooth and easy to fit;
# the map over 20 steps has been stretched and folded, and the same features cannot follow it.
# Training through the steps gives up a little at one step, and is several times better at 10 and
# 20. It costs far more to train, and by 100 steps chaos has caught up with all three.
#
# ## Exercises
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
# ## Recap
#
# - When part of the state is hidden, a window of past values stands in for it.
# - To look far ahead, fit one step precisely and iterate it.
#
# **Next:** [a published benchmark](10_benchmark.ipynb).
