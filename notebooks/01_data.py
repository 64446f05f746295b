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
# # What makes chaos hard to forecast?
#
# **You will be able to**
#
# - read a chaotic system as a time series and as a shape;
# - explain why one past state is enough, and why errors still grow;
# - split and scale a series without leaking its future.
#
# **Time:** 30 minutes, and 20 for the lab. **Builds on:** [lesson 0](00_start.ipynb).

# %% slideshow={"slide_type": "skip"}
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where we are
#
# The loop starts and ends with a state. This lesson is about those rows of data.

# %%
plots.loop(["state", "next state"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Three numbers that never repeat
#
# Lessons 1 to 5 rebuild a published starting point, which we call the **baseline**, and then
# improve it. It is the tutorial "QORC on a Lorenz Time Series" of the MerLin library, which adapts
# work by Olivier Bergeron and Louis Desruisseaux (Université de Sherbrooke, 2025). QORC is *quantum
# optical reservoir computing*. We start from its data: 1,000 rows, each a **state** (x, y, z).

# %%
series = qh.load_dataset("lorenz_1000")
series.head(3)

# %% slideshow={"slide_type": "slide"}
plots.series(series)

# %% [markdown]
# x and y swing around one level for a while, then flip to the other, with no visible rule for when.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The same rows as a shape
#
# Draw each state as a point in space, and order appears.

# %%
plots.attractors({"1,000 states": series})

# %% [markdown]
# The points keep to a thin shape with two wings, the **attractor**. Each flip of x is a change of
# wing.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One past state is enough
#
# The rows come from three equations (Lorenz, 1963):
#
# $$\dot x = 10\,(y - x), \qquad \dot y = x\,(28 - z) - y, \qquad \dot z = x y - \tfrac{8}{3} z .$$
#
# A dot is a rate of change. The right-hand sides hold only the present x, y and z, so the present
# state fixes the next one, and older rows add nothing. To check, give a solver a single row.


# %%
def rates(time, state):
    x, y, z = state
    return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]


dt = series.index[1] - series.index[0]
solved = solve_ivp(rates, (0, dt), series.iloc[0], rtol=1e-10, atol=1e-10).y[:, -1]
pd.DataFrame({"row 0": series.iloc[0], "solver": solved, "row 1": series.iloc[1]}).round(2)

# %% [markdown]
# From row 0 alone the solver lands on row 1. Our model must learn this map from one state to the
# next, without being shown the equations.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The butterfly effect
#
# If the future is fixed, why is it hard to forecast? Start a twin of the system a tiny gap away,
# and watch the distance between the two. We say that the twins *part* when it passes 5.

# %% [markdown] slideshow={"slide_type": "slide"}
# The distance is on a logarithmic axis, so steady exponential growth looks like a straight slope.
#
# **Predict, then move the slider.** With a gap of 0.001 the twins part after about 9 units of
# time. Does a gap a thousand times smaller buy a thousand times longer?

# %% tags=["nbval-ignore-output"]
explorers.butterfly.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# It does not: they part after about 16. On average the distance grows as $\text{gap} \times
# e^{\lambda t}$, with the Lyapunov exponent $\lambda = 0.9056$. So a gap ten times smaller *adds*
# $\ln 10 = 2.3$ Lyapunov times, or 2.5 units of time. That is an average: one move of the slider
# may add almost nothing, and another three times as much.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Split in time order
#
# We need three parts: **training** rows to learn from, **validation** rows to choose settings, and
# **test** rows that nothing has touched, for the final score. Shuffling first would be cheating, as
# each test row would have its close neighbours in the training part.

# %%
train, val, test = series.iloc[:700], series.iloc[700:850], series.iloc[850:]
plots.series(series[["x"]], borders=[val.index[0], test.index[0]])

# %% [markdown]
# The grey lines are the borders. From now on `qh.split` makes this 70 / 15 / 15 cut.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Scale without leaking
#
# z is around 24 while x is around 0. To put the columns on one footing we use **z-scores**:
# subtract the mean, divide by the standard deviation. (The name has nothing to do with our column
# z.) Both numbers come from the training rows only. Using later rows would be **leakage**:
# knowledge of the future that a real forecaster would not have.

# %%
mean, std = train.mean(), train.std(ddof=0)  # ddof=0: divide by the number of rows, as NumPy does
parts = {"train": train, "val": val, "test": test}
scaled = {name: (part - mean) / std for name, part in parts.items()}
means = pd.DataFrame({name: part.mean() for name, part in scaled.items()})
means.round(2) + 0  # adding 0 turns -0.0 into 0.0

# %% [markdown]
# The table holds the mean of each scaled column. Only the training part has mean 0, as it should
# be.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Pairs: this state, next state
#
# A model learns from examples of input and target. Ours are each row and the row after it, formed
# within each part so that no pair crosses a border. 700 rows give 699 pairs.

# %%
inputs, targets = scaled["train"].to_numpy()[:-1], scaled["train"].to_numpy()[1:]
figure, (left, right) = plt.subplots(1, 2, layout="constrained")
left.plot(inputs[:, 2], targets[:, 2], ".")
left.set(xlabel="z now (z-score)", ylabel="z next (z-score)")
right.plot(inputs[:, 0], (targets - inputs)[:, 2], ".")
right.set(xlabel="x now (z-score)", ylabel="change of z (z-score)")
plt.show()

# %% [markdown]
# Left: the next value is close to the present one, so "no change" is already a fair guess. Right:
# the *change* swings widely on both sides of x = 0, which no straight line can follow. A model
# needs curved, or **nonlinear**, functions of the state. Supplying those is the circuit's job.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# **1.** `train` and `test` are NumPy arrays of shape (rows, columns), with any number of columns.
# Return `test` as z-scores, without leakage.


# %%
def z_scores(train, test):
    return None  # your answer here


exercises.check(z_scores)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(train, test):
    return (test - train.mean(axis=0)) / train.std(axis=0)


exercises.verify("z_scores", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** Return `(inputs, targets)`, the one-step pairs of the NumPy array `values`: two arrays,
# each a row shorter.


# %%
def pairs(values):
    return None  # your answer here


exercises.check(pairs)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(values):
    return values[:-1], values[1:]


exercises.verify("pairs", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Lab: your first forecaster
#
# The labs of lessons 1 to 5 add up to a photonic forecaster of your own, so keep your answers. This
# one prepares its data, and tries it on a method that Lorenz himself proposed for the weather: find
# the most similar day in the past, an **analogue**, and expect the same to happen again.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 1.** `part` and `train` are arrays of shape (rows, columns). Turn `part` into z-scores,
# without leakage. Return `(states, changes)`: every scaled row but the last, and what must be added
# to each to get the row after it.


# %%
def make_examples(part, train):
    return None  # your answer here


exercises.check(make_examples)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(part, train):
    scaled = (part - train.mean(axis=0)) / train.std(axis=0)
    return scaled[:-1], scaled[1:] - scaled[:-1]


exercises.verify("make_examples", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 2.** `state` is one row. Find the row of `states` that is nearest to it, by the sum of
# squared differences. Return `state` plus the matching row of `changes`.


# %%
def analogue_step(state, states, changes):
    return None  # your answer here


exercises.check(analogue_step)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(state, states, changes):
    distances = ((states - state) ** 2).sum(axis=1)
    return state + changes[distances.argmin()]


exercises.verify("analogue_step", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 3.** A forecast must come in the data's own units. `scaled` holds z-scores: turn it back
# into the units of `train`.


# %%
def to_units(scaled, train):
    return None  # your answer here


exercises.check(to_units)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(scaled, train):
    return scaled * train.std(axis=0) + train.mean(axis=0)


exercises.verify("to_units", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# Now your three functions forecast the 300 rows after the training part, from the first one alone.

# %%
if exercises.passed(make_examples, analogue_step, to_units):
    later = pd.concat([val, test])
    states, changes = np.array(make_examples(np.array(train), np.array(train)))
    path = [make_examples(np.array(later), np.array(train))[0][0]]  # the one true state
    for _ in range(len(later) - 1):
        path.append(analogue_step(np.array(path[-1]), states, changes))
    values = np.array(to_units(np.array(path), np.array(train)))
    forecast = pd.DataFrame(values, later.index, later.columns)
    plots.series(later, {"your forecast": forecast})

# %% [markdown]
# The analogues follow the truth for about 90 steps, between two and three Lyapunov times. Near
# time 24 they slip, and by 26 they are on the wrong wing. The nearest of 699 states is still a
# large gap away, and the butterfly does the rest. To last longer we need a model that can tell
# what happens *between* the known states.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# - The present Lorenz state fixes the next, through a nonlinear map.
# - Errors grow exponentially: one more digit buys 2.3 more Lyapunov times.
# - Split in time order, and take the scaling from the training rows alone.
#
# **Next:** [the circuit](02_circuit.ipynb).
