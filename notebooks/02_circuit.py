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
# # How does a circuit turn numbers into probabilities?
#
# **You will be able to**
#
# - predict what one photon, and two, do at a beam splitter;
# - build the reservoir's circuit in Perceval and write data into it;
# - run it on many inputs at once with MerLin.
#
# **Time:** 40 minutes, and 25 for the lab. **Builds on:** [lesson 1](01_data.ipynb), complex
# numbers, matrix products.

# %% slideshow={"slide_type": "skip"}
import merlin as ml
import numpy as np
import pandas as pd
import perceval as pcvl
import torch
from scipy.stats import unitary_group

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where we are
#
# The state becomes phases, and the phases steer photons through a chip.

# %%
plots.loop(["phases", "chip"])

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One photon, one beam splitter
#
# A **photon** is the smallest portion of light. A **mode** is a path that it can take, drawn as a
# line. A **beam splitter** is a half-transparent mirror that joins two modes. We build circuits
# with the library Perceval, which marks the kind of splitter in its drawing ("Rx").

# %%
splitter = pcvl.Circuit(2).add(0, pcvl.BS())
plots.circuit(splitter)

# %% [markdown] slideshow={"slide_type": "slide"}
# A circuit is described by a matrix of complex numbers called **amplitudes**. Entry `[j, i]` is the
# amplitude to go from mode i to mode j, and the probability is its squared modulus, `abs(a) ** 2`.
# The matrix is **unitary**: it keeps the total probability at 1.

# %%
matrix = np.array(splitter.compute_unitary())
print(matrix.round(3))
print("a photon in mode 0 leaves with probabilities", (abs(matrix[:, 0]) ** 2).round(3))

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A phase steers the photon
#
# A **phase shifter** delays the light in one mode, which multiplies its amplitude by
# $e^{i\varphi}$. The angle $\varphi$ (Φ in the drawings) is the **phase**. Alone it changes no
# probability. But between two beam splitters the photon has two routes to each exit, and *the
# amplitudes of the routes add* before we square. They can reinforce or cancel: this is
# **interference**.

# %%
sandwich = pcvl.Circuit(2).add(0, pcvl.BS()).add(0, pcvl.PS(pcvl.P("phi"))).add(0, pcvl.BS())
plots.circuit(sandwich)

# %% slideshow={"slide_type": "slide"}
angles = np.linspace(0, 2 * np.pi, 100)
exits = [abs(np.array(sandwich.compute_unitary(assign={"phi": a}))[:, 0]) ** 2 for a in angles]
exits = pd.DataFrame(exits, index=angles, columns=["leaves by mode 0", "leaves by mode 1"])
plots.lines(exits, "phase (rad)", "probability")

# %% [markdown]
# A number went in as a phase, and a *nonlinear* function of it came out, $\sin^2(\varphi/2)$. That
# is what lesson 1 asked for, and one photon is enough to get it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Two photons: Hong-Ou-Mandel
#
# Now send one photon into each side of a single beam splitter. A **Fock state** counts the photons
# in each mode: 11 is one in each (in code, `[1, 1]`), and 20 is both in mode 0. If photons were
# coins, they would leave by different exits half the time. A `Processor` joins a circuit to a
# photon source and detectors, so let us ask it.


# %%
def outcomes(circuit, photons, noise=None):
    processor = pcvl.Processor("SLOS", circuit, noise=noise)  # SLOS: Perceval's exact simulator
    processor.min_detected_photons_filter(0)  # report every outcome
    processor.with_input(pcvl.BasicState(photons))
    return pd.Series({tuple(state): p for state, p in processor.probs()["results"].items()})


# %% slideshow={"slide_type": "slide"}
unlike = pcvl.NoiseModel(indistinguishability=0)  # photons that can be told apart, by colour say
pair = {
    "identical": outcomes(splitter, [1, 1]),
    "distinguishable": outcomes(splitter, [1, 1], unlike),
}
pair = pd.DataFrame(pair).fillna(0).sort_index(ascending=False)
plots.bars(pair)

# %% [markdown]
# Identical photons *never* leave by different exits. There are two ways to end in 11: both keep
# their mode, with amplitude $\frac{1}{\sqrt2} \cdot \frac{1}{\sqrt2} = \frac12$, or they swap, with
# amplitude $\frac{i}{\sqrt2} \cdot \frac{i}{\sqrt2} = -\frac12$. Nothing can tell the two ways
# apart, so they add, to zero. This is the **Hong-Ou-Mandel effect**, and it is the quantum part of
# our reservoir. Photons that share a mode are **bunched**.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The reservoir
#
# The baseline's reservoir is the same sandwich with three modes. Each beam splitter becomes an
# **interferometer**: a mesh of beam splitters and phase shifters that mixes all modes, described
# by one unitary matrix U. We draw U at random, once, and never train it. In the middle are three
# **free** phases, left open to be set to the z-scores of x, y and z.

# %%
U = pcvl.Matrix(unitary_group.rvs(3, random_state=np.random.default_rng(0)))
circuit = pcvl.Circuit(3).add(0, pcvl.Unitary(U))
for mode in range(3):
    circuit.add(mode, pcvl.PS(pcvl.P(f"px{mode}")))  # P: a parameter whose value comes later
circuit.add(0, pcvl.Unitary(U))
plots.circuit(circuit)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Predict, then move the sliders.** Two photons enter as 110, and can leave in six ways. Does one
# phase move one bar, or all of them? And what happens when you set all three phases to the same
# value?

# %% tags=["nbval-ignore-output"]
explorers.phases.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# Every bar answers to every phase. Yet three equal phases give exactly the bars of no phases at
# all. That is a flaw, as different states then look alike. Lesson 3 mends it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Many inputs at once: MerLin
#
# MerLin wraps a Perceval circuit as a layer for torch, the neural-network library. A torch *tensor*
# is much like a NumPy array. Each row of phases gives a row of probabilities, and
# `.detach().numpy()` turns the result back into an array.

# %%
layer = ml.QuantumLayer(
    circuit=circuit,
    input_parameters=["px"],  # parameters whose names start with px are inputs
    input_state=[1, 1, 0],
    measurement_strategy=ml.MeasurementStrategy.probs(ml.ComputationSpace.FOCK),  # all outcomes
    dtype=torch.float64,
)

# %% slideshow={"slide_type": "slide"}
phases = np.array([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.5, -2.0]])
probabilities = layer(torch.tensor(phases)).detach().numpy()
pd.DataFrame(probabilities, columns=["".join(map(str, key)) for key in layer.output_keys]).round(3)

# %% [markdown]
# The first two rows are the bars that the sliders started with. From now on `qh.PhotonicReservoir`
# builds this circuit for us, and here it gives the same table. It multiplies its input by
# `input_scale` to get the phases. As in scikit-learn, `fit` prepares it, `transform` computes, and
# `fit_transform` does both.

# %%
reservoir = qh.PhotonicReservoir(n_modes=3, n_photons=2, input_scale=1.0, random_state=0)
features = reservoir.fit_transform(phases)
pd.DataFrame(features, columns=["".join(map(str, key)) for key in reservoir.outcomes_]).round(3)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# **1.** One photon enters each mode of a two-mode circuit with the 2 × 2 matrix `U`. The photons
# are identical. Return the probability that they leave by different exits.


# %%
def coincidence(U):
    return None  # your answer here


exercises.check(coincidence)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(U):
    return abs(U[0, 0] * U[1, 1] + U[0, 1] * U[1, 0]) ** 2


exercises.verify("coincidence", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** Return the matrix of the whole reservoir: `U`, then the array `phases` (one per mode), then
# `U` again. `np.diag` turns a list of factors into a matrix.


# %%
def circuit_matrix(U, phases):
    return None  # your answer here


exercises.check(circuit_matrix)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(U, phases):
    return U @ np.diag(np.exp(1j * phases)) @ U


exercises.verify("circuit_matrix", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Lab: a chip of your own
#
# Our interferometer was a matrix out of thin air. A real one is made of parts, and you will now
# lay them out. `circuit.add(k, part)` puts a part after those already there, on mode `k` and as
# many further modes as it needs. Take `k` from `range`: Perceval refuses NumPy's integers.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 1.** `angles` is an array of shape (layers, modes). Return a circuit with one layer for
# each row. A layer is a phase shifter `pcvl.PS(angle)` on every mode, followed by a staircase of
# beam splitters `pcvl.BS()`: on modes 0 and 1, then on 1 and 2, and so on to the last pair.


# %%
def make_mesh(angles):
    return None  # your answer here


exercises.check(make_mesh)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(angles):
    n_modes = angles.shape[1]
    mesh = pcvl.Circuit(n_modes)
    for row in angles:
        for mode in range(n_modes):
            mesh.add(mode, pcvl.PS(row[mode]))
        for mode in range(n_modes - 1):
            mesh.add(mode, pcvl.BS())
    return mesh


exercises.verify("make_mesh", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 2.** `mesh` is such a circuit, packed into a single part of `mesh.m` modes. Return a new
# circuit of as many modes: `mesh`, then a free phase on each of the first `n_inputs` modes, then
# `mesh` again. Name the phases as in the reservoir above: `pcvl.P("px0")`, `pcvl.P("px1")` and so
# on.


# %%
def make_chip(mesh, n_inputs):
    return None  # your answer here


exercises.check(make_chip)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(mesh, n_inputs):
    chip = pcvl.Circuit(mesh.m).add(0, mesh)
    for mode in range(n_inputs):
        chip.add(mode, pcvl.PS(pcvl.P(f"px{mode}")))
    return chip.add(0, mesh)


exercises.verify("make_chip", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 3.** One photon enters mode 0 of `chip`, whose free phases, however many, are set to the
# array `phases`. Return the probability of each exit. `chip.compute_unitary(assign={"px0": 0.5,
# ...})` gives the matrix.


# %%
def exit_chances(chip, phases):
    return None  # your answer here


exercises.check(exit_chances)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(chip, phases):
    values = {f"px{mode}": phase for mode, phase in enumerate(phases)}
    amplitudes = np.array(chip.compute_unitary(assign=values))
    return abs(amplitudes[:, 0]) ** 2


exercises.verify("exit_chances", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# Here is your mesh with four modes, and what the chip makes of the Lorenz series.

# %%
if exercises.passed(make_mesh, make_chip, exit_chances):
    my_mesh = make_mesh(np.random.default_rng(0).uniform(0, 6, (2, 4)).round())
    plots.circuit(my_mesh)
    chip = make_chip(pcvl.Unitary(my_mesh.compute_unitary()), 3)  # the mesh as a single part
    rows = qh.load_dataset("lorenz_1000").iloc[:120]
    scaled = (rows - rows.mean()) / rows.std(ddof=0)
    chances = pd.DataFrame([exit_chances(chip, row) for row in np.array(scaled)], rows.index)
    plots.lines(chances.add_prefix("exit "), "time (a.u.)", "probability")

# %% [markdown]
# Three columns went in, and four new curves came out, which always add up to 1. They are your first
# features. Try more layers, or other angles: each chip bends the same data in its own way.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# - Amplitudes add, then get squared. That turns a phase into a nonlinear function.
# - Identical photons also interfere with each other.
# - The reservoir is interferometer, data as phases, interferometer.
#
# **Next:** [the features](03_features.ipynb).
