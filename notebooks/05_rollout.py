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
# - say which changes take it from 1 or 2 Lyapunov times to 25.
#
# **Time:** 40 minutes. **Builds on:** [lesson 4](04_readout.ipynb).

# %% slideshow={"slide_type": "skip"}
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch

import qorc_helpers as qh
from qorc_helpers import baselines, exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Teacher forcing and free running
#
# So far each prediction started from the true previous row. That is **teacher forcing**. A real
# forecast has no teacher: its output becomes its next input. That is **free running**, or a
# **rollout**.
#
# `baselines.tutorial()` is the baseline of lesson 4, training loop included.

# %%
train, val, test = qh.split(qh.load_dataset("lorenz_1000"))
baseline = baselines.tutorial().fit(train, val)

# %%
rows = [test.iloc[:1]]  # one true state, then 149 steps alone
for _ in range(149):
    rows.append(baseline.rollout(rows[-1], n_steps=1))
free = pd.concat(rows[1:])
assert np.allclose(free, baseline.rollout(test.iloc[:1], n_steps=149), atol=0.01)  # in one call

# %% slideshow={"slide_type": "slide"}
forced = baseline.predict(test)
plots.series(test, {"teacher forcing": forced, "free running": free})

# %% slideshow={"slide_type": "slide"}
ways = {"teacher forcing": qh.errors(forced, test), "free running": qh.errors(free, test)}
scores = {f"{kind}, {way}": ways[way][kind].mean() for kind in ("MSE", "MAE") for way in ways}
plots.scores(scores, "error, averaged over x, y and z (a.u.)", log=True)
assert scores["MSE, free running"] > 1000 * scores["MSE, teacher forcing"]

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
models = {"baseline": baselines.tutorial(), "330 features, ridge": qh.Forecaster()}
growth = {}
for name, model in models.items():
    miss = model.fit(train, val).rollout(val, 1400).to_numpy() - test.to_numpy()[:1400]
    growth[name] = np.sqrt(((miss / model.std_) ** 2).mean(axis=1))

# %% slideshow={"slide_type": "slide"}
growth = pd.DataFrame(growth, index=np.arange(1, 1401) * 0.03 * 0.9056)
plots.lines(growth, "time since the start (Lyapunov times)", "error (z-scores)", log="y")
for crossing in (growth > 0.4).idxmax():  # the first time above the threshold
    plt.axvline(crossing, color="grey", linestyle="-")
assert growth["330 features, ridge"].iloc[0] < 1e-11 and growth["baseline"].iloc[0] > 1e-4

# %% [markdown]
# The grey lines mark where each forecast stops being valid. The good model's error grows too, by
# about a factor e per Lyapunov time: no model escapes the butterfly effect. It lasts longer because
# it *starts* some ten digits lower.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The way to 25 Lyapunov times
#
# Some starts are easy and some hard, so `qh.valid_times` runs 50 of them, spread over rows that the
# model has never seen. We replace the baseline by ridge, and then grow the reservoir.

# %%
rough_train, rough_val, _ = qh.split(qh.load_dataset("lorenz_1000"))
ladder = {"baseline": models["baseline"]}
for modes, photons in [(6, 2), (6, 3), (8, 4)]:
    model = qh.Forecaster(qh.PhotonicReservoir(modes, photons)).fit(train, val)
    ladder[f"ridge, {modes} modes, {photons} photons"] = model
ladder["the same, trained on lorenz_1000"] = qh.Forecaster().fit(rough_train, rough_val)

# %% slideshow={"slide_type": "slide"}
times = {name: qh.valid_times(model, test, 0.9056) for name, model in ladder.items()}
plots.scores(times)
medians = [each.median() for each in times.values()]
assert medians[:4] == sorted(medians[:4]) and medians[0] < 2.5 and medians[3] > 25 > 4 * medians[4]

# %% [markdown]
# A larger reservoir gives a more precise step, and each digit adds 2.3 Lyapunov times. The last row
# shows the other half of the recipe: trained on rows with solver error, the same reservoir loses
# most of it.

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
# With two photons there is little to choose. From three on, ridge pulls away: it is solved exactly,
# so it turns each further independent feature into precision. The MLP stops wherever its optimiser
# has got to, a few digits in.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Wrong weather, right climate
#
# After the valid time, the forecast no longer says where the system *is*. Does it still behave like
# the Lorenz system? We run 4,000 steps and draw the last 2,000, long after it has lost the truth.

# %%
late = models["330 features, ridge"].rollout(val, 4000).iloc[2000:]
plots.attractors({"truth": test.iloc[2000:4000], "model, running freely": late})
assert np.allclose(late.std(), test.std(), rtol=0.1)

# %% [markdown]
# The colours differ, since the two visit the wings at different times. The shape is the same.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Exercises
#
# **1.** `step` is a function from a state to the next. Return a list of the `n_steps` states that
# follow `start`.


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
# ## Recap
#
# - Judge a forecaster running freely, by its valid time over many starts.
# - Valid time is precision: it takes exact data, enough features and an exactly solved readout.
#
# That completes the core course. But was it the photons that did it? **Next:**
# [fair baselines](06_baselines.ipynb).
