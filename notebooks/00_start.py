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
# # Can a few photons forecast chaos?
#
# **You will be able to**
#
# - forecast a chaotic system with a simulated photonic circuit, in about ten lines;
# - say how long a forecast holds, in the system's own natural unit;
# - name the fine print that makes the result look so good.
#
# **Time:** 15 minutes. **Builds on:** NumPy. No photonics.
#
# Run a cell with Shift+Enter, or all of them with *Run > Run All Cells*. Change any number and run
# its cell again, and then the cells below it; the text describes the numbers that we chose. Series
# are pandas tables: arrays with named columns and a time for each row. `.iloc[:100]` takes the
# first 100 rows.

# %% slideshow={"slide_type": "skip"}
import numpy as np
from sklearn.base import clone

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The whole forecast
#
# The Lorenz system is a toy model of the weather with three variables: x, y and z. It is *chaotic*:
# the smallest error grows until a forecast is useless.
#
# We write x, y and z into a fixed optical circuit, the **reservoir**, as **phases**: small delays
# of the light. Then we send four photons, particles of light, through it. The probabilities of
# where they come out are our **features**. A weighted sum of the features, the **readout**, gives
# the next x, y and z. Only those weights are learnt. Lessons 1 to 5 each take a part of this loop,
# and in their labs you build all of it yourself.

# %%
plots.loop()

# %% slideshow={"slide_type": "slide"}
series = qh.load_dataset("lorenz")
train, val, test = qh.split(series, train=700, val=150)  # learn, choose settings, judge
reservoir = qh.PhotonicReservoir(n_modes=8, n_photons=4)  # a mode is a path for light
model = qh.Forecaster(reservoir).fit(train, val)
forecast = model.rollout(val, n_steps=1400)  # carry on from where val ends
plots.series(test.iloc[:1400], {"photonic forecast": forecast})

# %% [markdown]
# The model was given the starting point and nothing else: each step is computed from its own
# previous step. The two curves agree for about a thousand steps, from time 25 to beyond 55, and
# then part. (The Lorenz variables have no physical unit, so the axes say a.u., arbitrary units.)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How long is that?
#
# In a chaotic system a small error grows by a factor e = 2.718 in a typical time, the **Lyapunov
# time**. Its inverse is the **Lyapunov exponent**, 0.9056 for the Lorenz system. So a Lyapunov
# time is 1 / 0.9056 units of time. One step of our data is 0.03 units of time, which makes that
# about 37 steps.
#
# The **valid time** counts the Lyapunov times until a forecast is clearly wrong. One start could be
# lucky, so we try 50.

# %%
times = qh.valid_times(model, test, lyapunov_exponent=0.9056)
plots.scores({"50 starts": times})

# %% [markdown]
# Each dot is a start, the bar spans the middle half of them, and the diamond is the median, also
# written on the right. It is above 25. Over 25 Lyapunov times an error grows by $e^{25}$, about 70
# billion, so each single step must be right to more than ten digits.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Predict, then move the slider.** The model learnt from 700 rows. With 100 it holds for only 3
# or 4 Lyapunov times. Will 200 rows hold twice as long? And 2,800?

# %% tags=["nbval-ignore-output"]
explorers.training_rows.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# Far longer: 200 rows hold for about 15 Lyapunov times. The gain is steep up to 700 rows, about
# twice the circuit's 330 features. Going to 2,800 adds only about one Lyapunov time.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The fine print
#
# The result is real, but three things make it possible.
#
# 1. **The simulation is exact.** A real chip cannot report a probability. It is run many times,
#    each run is a **shot**, and the counts give an estimate.
# 2. **The data has no noise.** Every row is right to 16 digits.
# 3. **We see the whole state**: x, y and z.

# %% [markdown] slideshow={"slide_type": "slide"}
# Here is the same circuit with a million shots per step: first as it is, then tuned for shots, with
# a wider range of phases and a readout that allows for their noise (lesson 7). Last come exact
# probabilities again, but data that is rounded to two decimals.

# %%
counting = clone(reservoir).set_params(shots=1_000_000)  # a copy with one setting changed
counted = qh.Forecaster(counting).fit(train, val)
scales = {"features__input_scale": [0.15, 0.3, 0.45, 0.6, 0.9]}  # radians per standard deviation
tuned = qh.search(qh.Forecaster(counting, qh.ShotNoiseReadout()), scales, train, val, steps=1)
rounded = qh.Forecaster(reservoir).fit(train.round(2), val.round(2))
results = {
    "exact": times,
    "a million shots": qh.valid_times(counted, test, 0.9056),
    "a million shots, tuned": qh.valid_times(tuned, test, 0.9056),
    "data to two decimals": qh.valid_times(rounded, test.round(2), 0.9056),
}
plots.scores(results)

# %% [markdown]
# A million shots leave about 1 Lyapunov time, and tuning brings that to about 3 (the
# [results page](../docs/results.md#training-the-circuit) has five random circuits).
# Rounding leaves about 6. Lesson 9 takes on the third point, and hides part of the state.
#
# Lesson 6 will show that features with no photons in them do as well as the exact circuit. This
# course claims no quantum advantage: it teaches you to build the method, and to test such claims
# yourself.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# Replace `None` with your answer and run the cell; the check tells you how you did. The folded cell
# below each exercise holds a solution.
#
# **1.** Convert `n_steps` steps, each of duration `dt`, into Lyapunov times of the Lorenz system.


# %%
def lyapunov_times(n_steps, dt):
    return None  # your answer here


exercises.check(lyapunov_times)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(n_steps, dt):
    return n_steps * dt * 0.9056


exercises.verify("lyapunov_times", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** `forecast` and `truth` are NumPy arrays of one shape. Return the size of the largest miss,
# whether it is too high or too low.


# %%
def worst_miss(forecast, truth):
    return None  # your answer here


exercises.check(worst_miss)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(forecast, truth):
    return np.max(np.abs(forecast - truth))


exercises.verify("worst_miss", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap, and the map of the course
#
# A fixed circuit and a trained weighted sum forecast chaos for 25 Lyapunov times, given exact
# probabilities and exact data.
#
# | How it works | What it is worth | Beyond Lorenz |
# | --- | --- | --- |
# | [1. The data](01_data.ipynb) | [6. Fair baselines](06_baselines.ipynb) | [9. Memory](09_memory.ipynb) |
# | [2. The circuit](02_circuit.ipynb) | [7. A real chip](07_hardware.ipynb) | [10. A published benchmark](10_benchmark.ipynb) |
# | [3. The features](03_features.ipynb) | [8. Training the circuit](08_training_the_circuit.ipynb) | [11. Your own data](11_your_data.ipynb) |
# | [4. The readout](04_readout.ipynb) | | |
# | [5. Running freely](05_rollout.ipynb) | | |
#
# Then four optional tracks: [12. Noisy chaos](12_noise.ipynb),
# [13. Feedback](13_feedback.ipynb), [14. Classification](14_classification.ipynb) and
# [15. From simulator to chip](15_chip.ipynb).
#
# Every term is also in the [glossary](../docs/glossary.md). **Next:** [the data](01_data.ipynb).
