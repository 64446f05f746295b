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
# # What is really in the features?
#
# **You will be able to**
#
# - turn a series into features, with three kinds of measurement;
# - count how many features are independent, and spot a blind direction;
# - write the reservoir as a Fourier series, and say what more photons add.
#
# **Time:** 45 minutes, and 25 for the lab. **Builds on:** [lesson 2](02_circuit.ipynb).

# %% slideshow={"slide_type": "skip"}
import itertools
import math

import ipywidgets
import matplotlib.pyplot as plt
import merlin as ml
import numpy as np
import pandas as pd
import torch

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots, widgets

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where we are
#
# Detectors count where the photons leave the chip. The probabilities of those counts are the
# features: all that the readout sees of the chip.

# %%
plots.loop("counts")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Compute the features once
#
# The circuit never changes, so each row's features are computed once and reused. `reservoir.layer_`
# is the MerLin layer of lesson 2, and we pass it the rows in **batches**: many at a time for speed,
# but not all at once, which bounds the memory.

# %%
train, val, test = qh.split(qh.load_dataset("lorenz_1000"))
scaled = (train - train.mean()) / train.std(ddof=0)
reservoir = qh.PhotonicReservoir(n_modes=3, n_photons=2, input_scale=1.0).fit(scaled)
batches = torch.tensor(scaled.to_numpy()).split(256)
features = torch.cat([reservoir.layer_(batch) for batch in batches]).detach().numpy()
features.shape

# %% slideshow={"slide_type": "slide"}
names = ["".join(map(str, outcome)) for outcome in reservoir.outcomes_]
table = pd.DataFrame(features, index=scaled.index, columns=names)
plots.lines(table.iloc[:120, :3], "time (a.u.)", "probability")

# %% [markdown]
# Three of the six features, named by their outcome: 110 is one photon in each of the first two
# modes. Each depends on the present row only. The circuit has no memory, so strictly it is an
# *extreme learning machine*: a fixed random feature map. For Lorenz that is all we need.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Three ways to measure
#
# - `"fock"` keeps the probability of every pattern, bunched or not.
# - `"unbunched"` throws away each run in which photons share a mode, and rescales the rest to add
#   up to 1. Throwing runs away is **post-selection**. The baseline does this.
# - `"mode_means"` keeps only the average number of photons in each mode.

# %%
kinds = {
    kind: qh.PhotonicReservoir(3, 2, input_scale=1.0, measurement=kind).fit(scaled)
    for kind in ["fock", "unbunched", "mode_means"]
}
summary = {kind: [len(r.outcomes_), r.kept_fraction(scaled).mean()] for kind, r in kinds.items()}
pd.DataFrame.from_dict(summary, "index", columns=["features", "share of runs kept"]).round(2)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How many are independent?
#
# A feature that is a weighted sum of the others tells a readout nothing new. The number of
# independent features is the **rank** of the feature table. We subtract each column's mean first,
# because a constant carries no information either.


# %%
def rank(values):
    return int(np.linalg.matrix_rank(values - values.mean(axis=0), tol=1e-9))


{kind: rank(r.transform(scaled)) for kind, r in kinds.items()}

# %% [markdown]
# Each is one less than the number of features, as their sum is fixed. The baseline's three features
# carry two numbers, fewer than the three that went in. With three photons in three modes it would
# be worse still: the only unbunched outcome is 111, a constant.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A blind direction
#
# In lesson 2, equal phases changed nothing. Adding the same amount to every mode's phase multiplies
# all amplitudes by one factor of modulus 1, and squaring removes it. So the baseline's features
# cannot tell (x, y, z) from (x + c, y + c, z + c), in z-scores. The cure is a fourth mode that
# carries no data, as a reference. Below, a feature ignores c with three modes, and follows it with
# four.

# %%
shifts = np.linspace(-2, 2, 50)
shifted = scaled.to_numpy()[0] + shifts[:, None]
first = pd.DataFrame(index=shifts)
for n_modes in (3, 4):
    moved = qh.PhotonicReservoir(n_modes, 2, input_scale=1.0).fit_transform(shifted)
    first[f"{n_modes} modes"] = moved[:, 0]
plots.lines(first, "c, added to all three phases (rad)", "first feature (probability)")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## What do more photons add?
#
# A slider will tell, and this time we build it ourselves, with the library ipywidgets. It takes a
# function that draws, a slider, and `interactive`, which calls the function again at every move.
# `widgets.show` displays the result, and keeps a picture of it in the saved notebook.
#
# **Predict, then move the slider.** The circuit is the phase between two beam splitters of lesson
# 2, and the feature is the chance that the photons leave as evenly shared as they can. One photon
# gave one peak per turn. How many will three give?


# %% tags=["nbval-ignore-output"]
def draw_feature(n_photons):
    splitter = np.array([[1, 1j], [1j, 1]]) / np.sqrt(2)
    sandwich = qh.PhotonicReservoir(2, n_photons, input_scale=1.0, unitaries=[splitter, splitter])
    sweep = np.linspace(0, 2 * np.pi, 200)
    feature = sandwich.fit_transform(sweep)[:, n_photons // 2]
    plots.lines(pd.Series(feature, sweep), "phase (rad)", "probability")


# continuous_update=False: draw when the handle is let go, not all along the way
slider = ipywidgets.IntSlider(1, min=1, max=5, description="photons", continuous_update=False)
widgets.show(ipywidgets.interactive(draw_feature, n_photons=slider))

# %% [markdown] slideshow={"slide_type": "fragment"}
# Three. Each further photon adds a peak, so the feature answers to ever smaller changes of the
# phase. (0 and $2\pi$ are the same phase, so a peak at both ends counts once.)

# %% [markdown] slideshow={"slide_type": "slide"}
# The course's explorers are made of the same parts. The next one uses seven modes. On the left are
# the two wiggliest features, as the first phase goes once round. For the right, the features are
# rearranged into weighted sums that share nothing with each other, called **directions**. How much
# each varies is its strength, or *singular value*. Strengths near $10^{-16}$ are only rounding
# error.

# %% [markdown]
# **Predict, then move the sliders.** Do more photons always give more features, whatever we
# measure?

# %% tags=["nbval-ignore-output"]
explorers.photons.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# Only with `fock`, where they rise from 7 to 462. With `unbunched` there are 7, 21, 35, 35 and 21:
# from four photons on, ever fewer patterns keep them all apart. Mode means stay seven single smooth
# waves however many photons there are: they show no interference between photons.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The reservoir is a Fourier series
#
# A photon that passes the first phase shifter picks up $e^{i\varphi}$; k photons pick up
# $e^{ik\varphi}$. So with n photons, a feature is a sum of waves, a **Fourier series**, with
# **frequencies** from 0 to n. A Fourier transform of one feature shows it.

# %%
turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)[:, None]
sizes = pd.DataFrame()
for n in (1, 2, 4):
    feature = qh.PhotonicReservoir(4, n, input_scale=1.0).fit_transform(turn)[:, 0]
    sizes[f"n = {n}"] = abs(np.fft.rfft(feature / feature.sum()))[:7]  # frequencies 0 to 6
plots.lines(sizes.clip(1e-16), "frequency (waves per turn)", "size of the wave (relative)", log="y")

# %% [markdown]
# Past frequency n there is nothing but rounding error. One photon is already nonlinear; more
# photons add frequencies.

# %% [markdown] slideshow={"slide_type": "slide"}
# Why? Take one photon and one phase. The photon passes the shifter or misses it, so the probability
# is $|c_0 + c_1 e^{i\varphi}|^2$. Multiplied out, that is a constant and one wave.
#
# With n photons and three phases, let the **route** $k = (k_0, k_1, k_2)$ count the photons that
# pass each shifter. A feature adds one amplitude per route, and squares:
#
# $$p(\varphi) = \Big|\sum_{k_0 + k_1 + k_2 \le n} c_k\, e^{i\,k\cdot\varphi}\Big|^2 ,$$
#
# and the random interferometer only sets the coefficients $c_k$. Multiplied out, each pair of
# routes gives a wave whose frequency is their *difference*. A difference and its negative count as
# two waves, a cosine and a sine. No rank can exceed the number of waves.


# %% slideshow={"slide_type": "slide"}
def n_waves(n_photons):
    triples = itertools.product(range(n_photons + 1), repeat=3)
    routes = np.array([k for k in triples if sum(k) <= n_photons])
    return len(routes), len({tuple(a - b) for a in routes for b in routes})


scattered = np.random.default_rng(0).uniform(-np.pi, np.pi, (1000, 3))
default = qh.PhotonicReservoir(n_modes=8, n_photons=4, input_scale=1.0).fit_transform(scattered)
print("routes and waves:", n_waves(4))
print("features and their rank:", (default.shape[1], rank(default)))

# %% [markdown]
# The circuit of lesson 0 has 330 features, but they span only the 309 waves: 308 independent ones
# and the constant. More modes could not add another.
#
# The Fourier series is also a shortcut. `transform` finds the coefficients once and then only adds
# up 35 routes per outcome, which is several times faster than MerLin's layer and gives the same
# numbers.

# %%
print("same as MerLin:", np.allclose(reservoir.transform(scaled), features))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The input scale
#
# Waves repeat. With `input_scale=1`, z-scores that differ by $2\pi$ get the same features, so data
# far outside the training range is mistaken for data inside it (**aliasing**). A smaller scale,
# such as our default of 0.15, uses a short, gently curved piece of each wave.

# %%
wide = np.linspace(-7, 7, 300)
curves = pd.DataFrame(index=wide)
for scale in (1.0, 0.15):
    swept = qh.PhotonicReservoir(8, 4, input_scale=scale).fit_transform(wide)
    curves[f"input_scale {scale}"] = swept[:, -1]
plots.lines(curves, "input (z-score)", "one feature (probability)")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# **1.** In how many patterns can `n_photons` identical photons leave `n_modes` modes? Picture the
# photons in a row, with walls between the modes. `math.comb(a, b)` counts the ways to pick b places
# out of a.


# %%
def count_outcomes(n_modes, n_photons):
    return None  # your answer here


exercises.check(count_outcomes)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(n_modes, n_photons):
    return math.comb(n_photons + n_modes - 1, n_photons)


exercises.verify("count_outcomes", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** Each row of the array `outcomes` is a pattern, such as `[1, 0, 1]`, and `p` holds their
# probabilities. Return those of the unbunched patterns alone, after post-selection.


# %%
def post_select(p, outcomes):
    return None  # your answer here


exercises.check(post_select)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(p, outcomes):
    kept = p[outcomes.max(axis=1) == 1]
    return kept / kept.sum()


exercises.verify("post_select", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Lab: your own features, under your own slider
#
# So far `qh.PhotonicReservoir` made the features. Now you make them from any circuit with MerLin,
# as in [lesson 2](02_circuit.ipynb), and build a slider to see what the input scale does to them.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 1.** `chip` is a circuit of `chip.m` modes with the free phases `px0`, `px1` and so on.
# Return an `ml.QuantumLayer` that sends one photon into each of the first `n_photons` modes, and
# gives the probabilities of all outcomes, in `torch.float64`.


# %%
def make_layer(chip, n_photons):
    return None  # your answer here


exercises.check(make_layer)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(chip, n_photons):
    return ml.QuantumLayer(
        circuit=chip,
        input_parameters=["px"],
        input_state=[1] * n_photons + [0] * (chip.m - n_photons),
        measurement_strategy=ml.MeasurementStrategy.probs(ml.ComputationSpace.FOCK),
        dtype=torch.float64,
    )


exercises.verify("make_layer", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 2.** `states` is an array of shape (rows, columns), and the phases are `input_scale` times
# the states. Return a NumPy array with one row per state: the layer's probabilities, followed by
# the state itself, which the readout may as well see too.


# %%
def make_features(layer, states, input_scale):
    return None  # your answer here


exercises.check(make_features)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(layer, states, input_scale):
    probabilities = layer(torch.tensor(input_scale * states)).detach().numpy()
    return np.hstack([probabilities, states])


exercises.verify("make_features", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 3.** Scales span decades. Return an `ipywidgets.FloatLogSlider` that runs from `low` to
# `high`, starts at `high`, and reports only when the handle is let go. Its `value` is the number
# itself, but its `min` and `max` are exponents of 10.


# %%
def scale_slider(low, high):
    return None  # your answer here


exercises.check(scale_slider)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(low, high):
    ends = {"min": np.log10(low), "max": np.log10(high)}
    return ipywidgets.FloatLogSlider(value=high, **ends, continuous_update=False)


exercises.verify("scale_slider", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Predict, then move your slider.** As the scale shrinks, what becomes of the weak directions?


# %% tags=["nbval-ignore-output"]
def draw_scale(input_scale):
    chip = qh.PhotonicReservoir(n_modes=6, n_photons=3).fit(scaled).circuit_
    mine = np.array(make_features(make_layer(chip, 3), np.array(scaled), input_scale))
    strengths = np.linalg.svd(mine - mine.mean(axis=0), compute_uv=False)  # the singular values
    first_feature = pd.Series(mine[:, 0], scaled.index).iloc[:120]
    _, (left, right) = plt.subplots(1, 2, layout="constrained")
    plots.lines(first_feature, "time (a.u.)", "first feature (probability)", ax=left)
    plots.lines(strengths / strengths[0], "direction", "strength (relative)", log="y", ax=right)
    right.set_ylim(1e-18, 5)


if exercises.passed(make_layer, make_features, scale_slider):
    widgets.show(ipywidgets.interactive(draw_scale, input_scale=scale_slider(0.001, 1)))

# %% [markdown] slideshow={"slide_type": "fragment"}
# A smaller scale makes each feature calmer, and the weak directions far weaker. Near 0.15 all stand
# above rounding error but the last, which is the probabilities' fixed sum; at 0.001 about half have
# sunk into it. The readout will have to work with directions that are many digits weaker than the
# first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# - The baseline's features carry two numbers, and are blind in one direction. Keep every outcome,
#   and one mode without data.
# - The features are a Fourier series in the phases. Photons set the frequencies; modes set how many
#   different sums of them we get.
#
# **Next:** [the readout](04_readout.ipynb).
