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
# **Time:** 45 minutes, and 25 for the lab. **Builds on:** lessons [4](04_readout.ipynb) and
# [7](07_hardware.ipynb).

# %%
import matplotlib.pyplot as plt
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
# In lesson 7, shot noise took most of the valid time. With exact probabilities any random circuit
# will do, since the readout can magnify the faintest feature. With shots it would magnify the noise
# too. A good circuit puts what we need into *strong* changes of probability.
#
# Our budget is a million shots per step, with 6 modes and 3 photons. So that training gets no
# credit for merely finding a good input scale, we first tune the random circuit's scale, for the
# lowest one-step error.

# %%
N_MODES, N_PHOTONS, SHOTS = 6, 3, 1e6
random = qh.Forecaster(qh.PhotonicReservoir(N_MODES, N_PHOTONS, shots=SHOTS), qh.ShotNoiseReadout())
fixed = qh.search(
    random, {"features__input_scale": [0.15, 0.3, 0.45, 0.6, 0.9]}, train, val, steps=1
)
start = fixed.features_
print("best input scale:", start.input_scale)

# %% [markdown]
# ## A circuit with knobs
#
# An interferometer's matrix U must stay unitary, and a gradient step on its entries would spoil
# that. So we keep U and multiply it by $e^A$, a matrix version of the phase factor $e^{i\varphi}$.
# That is always unitary if $A$ is minus its own conjugate transpose. The cell builds such an $A$
# from any 6 × 6 real numbers, `turn`. These are our knobs, 36 for each interferometer. With all of
# them at 0, U is unchanged.


# %%
def unitaries(turn):
    A = torch.complex(turn - turn.mT, turn + turn.mT) / 2  # mT: the transpose
    return torch.tensor(start.unitaries_) @ torch.matrix_exp(A)


# %% [markdown]
# The simulator inside MerLin's layer takes one circuit matrix per row, as in lesson 2's second
# warm-up, and returns amplitudes that torch can differentiate.

# %%
fock = ml.ComputationSpace.FOCK
simulator = ml.build_slos_distribution_computegraph(
    N_MODES, N_PHOTONS, computation_space=fock, dtype=torch.float64
)


def probabilities(turn, scales):
    first, second = unitaries(turn)
    phases = torch.nn.functional.pad(scales * states, (0, N_MODES - 3))  # the rest get no data
    matrices = second @ torch.diag_embed(torch.exp(1j * phases)) @ first
    return simulator.compute(matrices, start.input_state_)[1].abs() ** 2


# %% [markdown]
# ## The loss
#
# For any circuit, lesson 7 gives the best readout by one linear solve. So we solve for it *inside*
# the loss, and gradient descent has only the circuit to find. The loss is the error of that readout
# with exact probabilities, plus the scatter that the shots add. (To keep the cell short, this
# readout sees only the probabilities. `Forecaster` also gives it x, y and z.)


# %%
def loss(turn, scales):
    p = probabilities(turn, scales)
    C = (torch.diag(p.mean(0)) - p.T @ p / len(p)) / SHOTS
    w = torch.linalg.solve(p.T @ p / len(p) + C, p.T @ changes / len(p))
    scatter = (w.T @ C @ w).diagonal()  # one entry each for x, y and z
    return ((p @ w - changes) ** 2).mean() + scatter.mean()


# %% [markdown]
# Lesson 4's optimiser, Adam, now adjusts `turn` and the three input scales, starting from the
# random circuit.

# %%
turn = torch.zeros(2, N_MODES, N_MODES, dtype=torch.float64, requires_grad=True)
scales = torch.full((3,), start.input_scale, dtype=torch.float64, requires_grad=True)
optimiser = torch.optim.Adam([turn, scales], lr=0.05)
history = []
for _ in qh.progress(range(150), "steps"):
    optimiser.zero_grad()
    value = loss(turn, scales)
    value.log().backward()  # the logarithm keeps the steps useful as the loss gets small
    optimiser.step()
    history.append(value.item())
plots.lines(pd.Series(history), "step", "expected MSE (z-scores)", log="y")

# %% [markdown]
# ## Freeze it
#
# Adam has lowered the loss about twelvefold, and gains little after 60 steps. The result is two
# matrices and three scales. They go into an ordinary `PhotonicReservoir`, which uses the fast
# Fourier series again and has no more need of torch.
#
# `qh.train_circuit` packs up the same recipe, with the state in the readout and the optimiser
# L-BFGS. It can go one step further: if `input_scale` is a matrix, every mode gets its own trained
# *mixture* of x, y and z.

# %%
found = {"unitaries": unitaries(turn).detach().numpy(), "input_scale": scales.detach().numpy()}
by_hand = qh.PhotonicReservoir(N_MODES, N_PHOTONS, shots=SHOTS, **found)
trained = qh.train_circuit(start, train)
mixture = np.random.default_rng(0).normal(0, 0.3, size=(3, N_MODES))
mixing = qh.PhotonicReservoir(N_MODES, N_PHOTONS, mixture, shots=SHOTS)
mixed = qh.train_circuit(mixing, train, n_steps=300)

# %%
circuits = {
    "random": start,
    "trained by hand": by_hand,
    "train_circuit": trained,
    "with mixtures": mixed,
}


def fitted(circuit):  # a fresh model, so a cell draws the same shots each time it is run
    return qh.Forecaster(circuit, qh.ShotNoiseReadout()).fit(train, val)


mse = {}
for name, circuit in circuits.items():
    model = fitted(circuit)
    mse[name] = (qh.errors(model.predict(test), test)["MSE"] / model.std_**2).mean()
plots.scores(mse, "one-step test MSE at a million shots (z-scores)", log=True)

# %%
times = {k: qh.valid_times(fitted(c), test, 0.9056, n_starts=200) for k, c in circuits.items()}
exact = qh.Forecaster(qh.PhotonicReservoir(N_MODES, N_PHOTONS)).fit(train, val)
plots.scores(
    times | {"random, exact probabilities": qh.valid_times(exact, test, 0.9056, n_starts=200)}
)

# %% [markdown]
# With the same photons and the same shots, the one-step MSE falls tenfold or more, and further with
# mixtures. The valid time grows by one to two Lyapunov times. That is a real gain, worth ten times
# the shots or more, and still short of the 9 to 10 that a random circuit reaches with exact
# probabilities. (That is at the default input scale. At lesson 7's larger 0.4, it reaches about 7.)
#
# **Predict, then move the slider.** The circuit was trained for a million shots. Does it keep its
# lead with far fewer? With far more?

# %% tags=["nbval-ignore-output"]
explorers.equal_shots.show(random=start, trained=trained)

# %% [markdown]
# With fewer shots it stays ahead, though at 100 neither is of any use. With more, the lead shrinks,
# and by $10^{10}$ it is gone: training accepted some error in the exact fit in exchange for less
# noise, and that error is what remains.
#
# Our gradients came from a simulator, which is possible only while the circuit is small enough to
# simulate. On a chip, each gradient would itself have to be estimated from shots, as in the lab.

# %% [markdown]
# ## Warm-ups
#
# **1.** A run with outcome j adds `w[j]` to the forecast, and happens with probability `p[j]`. The
# forecast is the average over `shots` runs. Return its variance, which is $w^\top C w$ with lesson
# 7's $C = (\operatorname{diag}(p) - p\,p^\top) / \text{shots}$.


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
# the one-step MSE falls from `before` to `after`? Then call your function with `mse["random"]` and
# `mse["train_circuit"]`, and compare with the valid times above.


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
# ## Lab: train it from counts alone
#
# A real chip has no `backward()`. You can only set its knobs and count. Nudging the 72 numbers of
# `turn` one by one, up and down, would take 144 passes over the training rows for one gradient. The
# method **SPSA** (simultaneous perturbation stochastic approximation) takes two: it nudges all the
# knobs at once, each up or down at random. Build it in NumPy.

# %% [markdown]
# **Step 1.** `counted` holds the measured shares, as (rows, outcomes), and `targets` the changes,
# as (rows, columns). Fit weights by least squares, with `np.linalg.lstsq(...)[0]`. Return the
# natural logarithm of their MSE on those same rows. The shot noise is in the counts already, so you
# need no $C$.


# %%
def counted_loss(counted, targets):
    return None  # your answer here


exercises.check(counted_loss)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(counted, targets):
    w = np.linalg.lstsq(counted, targets)[0]
    return np.log(np.mean((counted @ w - targets) ** 2))


exercises.verify("counted_loss", solution)

# %% [markdown]
# **Step 2.** `measure(knobs)` returns a loss, and `nudge` is an array of the same shape as `knobs`.
# Measure at `knobs + nudge` and at `knobs - nudge`. Return a slope for each knob, as if that knob
# alone had made the difference: the change of the loss, divided by the change of the knob. The other
# knobs spoil this guess, but with random signs, so their part averages out over the steps.


# %%
def guess_gradient(measure, knobs, nudge):
    return None  # your answer here


exercises.check(guess_gradient)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(measure, knobs, nudge):
    difference = measure(knobs + nudge) - measure(knobs - nudge)
    return difference / (2 * nudge)


exercises.verify("guess_gradient", solution)

# %% [markdown]
# **Step 3.** `gradient(knobs, nudge)` returns such a guess. For each nudge in `nudges`, move the
# knobs downhill by `rate` times the guess. Return the path: a list of the knobs at the start and
# after each step.


# %%
def descend(gradient, knobs, nudges, rate):
    return None  # your answer here


exercises.check(descend)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(gradient, knobs, nudges, rate):
    path = [knobs]
    for nudge in nudges:
        path.append(path[-1] - rate * gradient(path[-1], nudge))
    return path


exercises.verify("descend", solution)

# %% [markdown]
# The simulator now plays the chip, and gives your optimiser nothing but counts. The input scales
# stay as they were. Afterwards we score your path with the lesson's `loss`, to set it beside Adam's.
# **Predict, then run.** How much of Adam's gain can you get without a gradient?


# %%
def train_from_counts(n_steps, rate, seed=0):
    rng = np.random.default_rng(seed)

    def measure(knobs):
        p = probabilities(torch.tensor(knobs), start.input_scale).numpy()
        return counted_loss(rng.multinomial(SHOTS, p) / SHOTS, changes.numpy())

    def gradient(knobs, nudge):
        bar.update()
        return np.array(guess_gradient(measure, knobs, nudge))

    nudges = rng.choice([-0.05, 0.05], size=(n_steps, *turn.shape))
    with qh.progress(label="steps", total=n_steps) as bar:
        return descend(gradient, np.zeros(turn.shape), nudges, rate)


# %%
if exercises.passed(counted_loss, guess_gradient, descend):
    path = train_from_counts(n_steps=300, rate=0.004)
    mine = pd.Series([loss(torch.tensor(knobs), start.input_scale).item() for knobs in path])
    curves = {"Adam, exact gradients": pd.Series(history), "your SPSA, counts alone": mine}
    plots.lines(curves, "step", "expected MSE (z-scores)", log="y")
    hours = 2 * (len(path) - 1) * len(states) * SHOTS / 5e6 / 3600
    plt.title(f"Chip time: {hours:.3g} hours", loc="right")

# %% [markdown]
# Counts alone divide the MSE by four or five, where Adam divides it by about twelve within 60
# steps. And they have a price: at lesson 7's five million runs per second, your 300 steps would
# keep a perfect chip busy for about a day.

# %% [markdown]
# ## Recap
#
# - Under shot noise the choice of circuit matters, and it can be trained.
# - Solve the readout inside the loss, and leave only the circuit to gradient descent.
# - A chip can be trained from its counts alone, but slowly.
# - Valid time grows with the logarithm of precision, so a tenfold gain in MSE adds about one
#   Lyapunov time.
#
# **Next:** [memory](09_memory.ipynb).
