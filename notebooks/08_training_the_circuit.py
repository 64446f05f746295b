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
# # Can training the circuit win some of it back?
#
# **You will be able to**
#
# - write a loss that counts shot noise, with the readout solved inside it;
# - train both interferometers and the input scales with torch through MerLin;
# - compare a trained and a random circuit at equal shots.
#
# **Time:** 45 minutes. **Builds on:** lessons [4](04_readout.ipynb) and [7](07_hardware.ipynb).

# %%
import merlin as ml
import numpy as np
import pandas as pd
import torch

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)
scaled = ((train - train.mean()) / train.std(ddof=0)).to_numpy()
states, changes = torch.tensor(scaled[:-1]), torch.tensor(np.diff(scaled, axis=0))

# %% [markdown]
# ## A fair rival
#
# With exact probabilities any random circuit will do, since the readout can magnify the faintest
# feature. With shots it would magnify the noise too. A good circuit puts what we need into *strong*
# changes of probability.
#
# Our budget is a million shots per step, with 6 modes and 3 photons. So that training gets no
# credit for merely finding a good input scale, the random circuit's scale is tuned first.

# %%
SHOTS = 1e6
random = qh.Forecaster(qh.PhotonicReservoir(6, 3, shots=SHOTS), qh.ShotNoiseReadout())
fixed = qh.search(
    random, {"features__input_scale": [0.15, 0.3, 0.45, 0.6, 0.9]}, train, val, steps=1
)
start = fixed.features_
print("best input scale:", start.input_scale)

# %% [markdown]
# ## A circuit with knobs
#
# A gradient step on the entries of U would leave it no longer unitary. So we keep U and multiply it
# by a rotation: the matrix exponential of $A$, where $A$ is minus its own conjugate transpose. That
# is always unitary, and 36 free real numbers, `turn`, make every such $A$. Each interferometer gets
# its own.

# %%
turn = torch.zeros(2, 6, 6, dtype=torch.float64, requires_grad=True)
scales = torch.full((3,), start.input_scale, dtype=torch.float64, requires_grad=True)


def unitaries():
    A = torch.complex(turn - turn.mT, turn + turn.mT) / 2  # mT: the transpose
    return torch.tensor(start.unitaries_) @ torch.matrix_exp(A)


# %% [markdown]
# The simulator inside MerLin's layer takes one circuit matrix per row, as in lesson 2's exercise,
# and returns amplitudes that torch can differentiate.

# %%
fock = ml.ComputationSpace.FOCK
simulator = ml.build_slos_distribution_computegraph(
    6, 3, computation_space=fock, dtype=torch.float64
)


def probabilities():
    first, second = unitaries()
    phases = torch.cat(
        [scales * states, torch.zeros_like(states)], dim=1
    )  # three modes get no data
    matrices = second @ torch.diag_embed(torch.exp(1j * phases)) @ first
    return simulator.compute(matrices, start.input_state_)[1].abs() ** 2


# %% [markdown]
# ## The loss
#
# For any circuit, lesson 7 gives the best readout by one linear solve. So we solve for it *inside*
# the loss, and gradient descent has only the circuit to find. The loss is the error of that readout
# with exact probabilities, plus the scatter that the shots add. (To keep the cell short, this
# readout does without the state itself.)


# %%
def loss():
    p = probabilities()
    C = (torch.diag(p.mean(0)) - p.T @ p / len(p)) / SHOTS
    w = torch.linalg.solve(p.T @ p / len(p) + C, p.T @ changes / len(p))
    return ((p @ w - changes) ** 2).mean() + torch.trace(w.T @ C @ w) / 3


# %%
with torch.no_grad():  # start afresh whenever this cell is run
    turn[:], scales[:] = 0, start.input_scale
optimiser = torch.optim.Adam([turn, scales], lr=0.05)
history = []
for _ in qh.progress(range(150), "steps"):
    optimiser.zero_grad()
    value = loss()
    value.log().backward()  # the logarithm keeps the steps useful as the loss gets small
    optimiser.step()
    history.append(value.item())
plots.lines(pd.Series(history), "step", "expected MSE (z-scores)", log="y")
assert history[-1] < history[0] / 5

# %% [markdown]
# ## Freeze it
#
# The result is two matrices and three scales. They go into an ordinary `PhotonicReservoir`, which
# uses the fast Fourier series again and has no more need of torch.
#
# `qh.train_circuit` packs up the same recipe, with the state in the readout and the optimiser
# L-BFGS. It can go one step further: if `input_scale` is a matrix, every mode gets its own trained
# *mixture* of x, y and z.

# %%
pair = unitaries().detach().numpy()
by_hand = qh.PhotonicReservoir(6, 3, scales.detach().numpy(), shots=SHOTS, unitaries=pair)
trained = qh.train_circuit(start, train)
mixture = np.random.default_rng(0).normal(0, 0.3, size=(3, 6))
mixed = qh.train_circuit(qh.PhotonicReservoir(6, 3, mixture, shots=SHOTS), train, n_steps=300)

# %%
circuits = {
    "random": start,
    "trained by hand": by_hand,
    "train_circuit": trained,
    "with mixtures": mixed,
}
models = {k: qh.Forecaster(c, qh.ShotNoiseReadout()).fit(train, val) for k, c in circuits.items()}
mse = {k: (qh.errors(m.predict(test), test)["MSE"] / m.std_**2).mean() for k, m in models.items()}
plots.scores(mse, "one-step test MSE at a million shots (z-scores)", log=True)
assert mse["train_circuit"] < mse["random"] / 8 and mse["with mixtures"] < mse["train_circuit"]

# %%
times = {k: qh.valid_times(m, test, 0.9056, n_starts=200) for k, m in models.items()}
exact = qh.Forecaster(qh.PhotonicReservoir(6, 3)).fit(train, val)
plots.scores(
    times | {"random, exact probabilities": qh.valid_times(exact, test, 0.9056, n_starts=200)}
)
assert times["train_circuit"].median() > times["random"].median() + 0.8

# %% [markdown]
# With the same photons and the same shots, the one-step MSE falls tenfold or more, and further with
# mixtures. The valid time grows by one to two Lyapunov times. That is a real gain, worth ten times
# the shots or more, and still short of the 9 or so that a random circuit of this size reaches with
# exact probabilities.
#
# **Predict, then move the slider.** The circuit was trained for a million shots. Does it keep its
# lead with far fewer? With far more?

# %% tags=["nbval-ignore-output"]
explorers.equal_shots.show(random=start, trained=trained)

# %% [markdown]
# With fewer shots it keeps its lead. With far more it loses it: training accepted some error in the
# exact fit in exchange for less noise, and that error is what remains.
#
# Our gradients came from a simulator, which is possible only while the circuit is small enough to
# simulate. On a chip, each gradient would itself have to be estimated from shots.
#
# ## Exercises
#
# **1.** A run with outcome j adds `w[j]` to the forecast, and happens with probability `p[j]`. The
# forecast is the average over `shots` runs. Return its variance, which is $w^\top C w$.


# %%
def forecast_variance(p, w, shots):
    return None  # your answer here


exercises.check(forecast_variance)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(p, w, shots):
    return (p @ w**2 - (p @ w) ** 2) / shots


exercises.verify("forecast_variance", solution)

# %% [markdown]
# **2.** An error grows by a factor e per Lyapunov time. How many Lyapunov times should we gain when
# the one-step MSE falls from `before` to `after`? Compare your answer for `mse["random"]` and
# `mse["train_circuit"]` with the figure above.


# %%
def time_gained(before, after):
    return None  # your answer here


exercises.check(time_gained)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(before, after):
    return np.log(np.sqrt(before / after))


exercises.verify("time_gained", solution)

# %% [markdown]
# ## Recap
#
# - Under shot noise the choice of circuit matters, and it can be trained.
# - Solve the readout inside the loss, and leave only the circuit to gradient descent.
# - Valid time grows with the logarithm of precision, so a tenfold gain in MSE adds about one
#   Lyapunov time.
#
# **Next:** [memory](09_memory.ipynb).
