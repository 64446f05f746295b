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
# # Would it survive a real chip?
#
# **You will be able to**
#
# - say what shots, loss, imperfect photons and simple detectors each cost;
# - fit a readout that expects shot noise;
# - turn a valid time into seconds of chip time.
#
# **Time:** 60 minutes, and 30 for the lab. **Builds on:** lessons [2](02_circuit.ipynb) to
# [6](06_baselines.ipynb).
#
# We use 6 modes and 3 photons throughout. The input scale is 0.4, larger than before, so that the
# features move by more than their noise.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import perceval as pcvl

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)
scaled = ((train - train.mean()) / train.std(ddof=0)).to_numpy()
N_MODES, N_PHOTONS = 6, 3


def chip(**settings):
    return qh.PhotonicReservoir(N_MODES, N_PHOTONS, input_scale=0.4, **settings)


# %% [markdown]
# ## Shots
#
# One run of the chip, a **shot**, starts with a pulse of photons from the source and gives one
# outcome. We estimate each probability by counting, as one would for a die. The error of that
# estimate is **shot noise**. Every pulse counts as a shot here, even if all its photons are lost.

# %%
p = chip().fit_transform(scaled[:1])[0]  # the exact probabilities of one row
rng = np.random.default_rng(0)
budgets = 10 ** np.arange(2, 11)
miss = [np.std(rng.multinomial(shots, p, size=100) / shots - p) for shots in budgets]
plots.lines(pd.Series(miss, budgets), "shots", "typical error of a probability", log="xy")

# %% [markdown]
# One more digit costs a hundred times the shots. A digit is worth 2.3 Lyapunov times. So ten times
# the shots buy half a digit: at best, little more than one Lyapunov time.
#
# ## A readout that expects the noise
#
# The readout that was so good on exact features has huge weights, which cancel each other. Shot
# noise does not cancel. With weights $w$, it adds $w^\top C w$ to the squared error, where
#
# $$C = \frac{\operatorname{diag}(p) - p\,p^\top}{\text{shots}}$$
#
# is the **covariance** of the estimates: how they scatter, alone and together. So we put that term
# into the loss, in place of ridge's $\alpha |w|^2$. Each row has its own $p$, so we average $C$
# over the rows. As with ridge, one linear solve then gives the best weights, `aware`. The `naive`
# weights ignore the noise. Here both predict the change of x from 10,000 shots.

# %%
P, change = chip().fit_transform(scaled[:-1]), np.diff(scaled[:, 0])
n_shots = 10_000
C = (np.diag(P.mean(axis=0)) - P.T @ P / len(P)) / n_shots  # averaged over the rows
naive = np.linalg.lstsq(P, change)[0]
aware = np.linalg.solve(P.T @ P / len(P) + C, P.T @ change / len(P))
counted = np.random.default_rng(0).multinomial(n_shots, P) / n_shots
mse = {
    name: np.mean((counted @ w - change) ** 2) for name, w in [("naive", naive), ("aware", aware)]
}
plots.scores(mse, "MSE with counted features (z-scores)", log=True)

# %% [markdown]
# Expecting the noise lowers the error some fifty times. `qh.ShotNoiseReadout` does this. It needs
# the exact probabilities, which in a laboratory means a calibrated model of the chip. Without one,
# fit the ordinary readout on *counted* features, as `Forecaster` does by default: it then learns
# about the noise from the examples.


# %%
def valid(readout=None, **settings):
    model = qh.Forecaster(chip(**settings), readout or qh.ShotNoiseReadout()).fit(train, val)
    return qh.valid_times(model, test, 0.9056, n_starts=100)


readouts = {"told the covariance": qh.ShotNoiseReadout(), "fitted on counts": qh.RidgeReadout()}
curves = {k: {s: valid(r, shots=s).median() for s in budgets[::2]} for k, r in readouts.items()}
plots.lines(curves, "shots per step", plots.VALID_TIME, log="x")
exact = valid().median()
plt.axhline(exact, color="grey", linestyle="-")
plt.ylim(0, exact + 1)
plt.show()

# %% [markdown]
# The two are close, and neither can undo the noise: a million shots per step give about 2 Lyapunov
# times. The grey line is this small circuit with exact probabilities, about 7.
#
# **Predict, then move the sliders.** `"fock"` needs detectors that count photons. Most chips have
# **threshold detectors**, which only click, for one photon or several; `"clicks"` keeps the
# probability of each pattern of clicks. Can more shots make up for the simpler detectors?
#
# The curve is one forecast, and may be lucky, so judge by the two scores in the title. The valid
# time comes from random shots, so differences of 0.2 or so are only scatter. The **expected MSE**
# of one step has no scatter: it is the error with exact probabilities, plus $w^\top C w$.

# %% tags=["nbval-ignore-output"]
explorers.shots.show()

# %% [markdown]
# Up to a point. Wherever `"fock"` has up to $10^8$ shots, clicks with ten times as many have a
# lower MSE. Then their 41 features level off, between 5 and 6 Lyapunov times. `"unbunched"` has
# only 20 features, and never gets past about 1.4.

# %% [markdown]
# ## Photon loss
#
# A photon reaches its detector with a probability called the **transmittance**. `"unbunched"` keeps
# only the runs in which all three arrive, in different modes. So we get the same features as
# without loss, but we pay in discarded runs. `shots` counts every run, kept or not.

# %%
kept = {}
for transmittance in [1.0, 0.5, 0.2, 0.05]:
    loss = pcvl.NoiseModel(transmittance=transmittance)
    lossy = chip(measurement="unbunched", noise=loss).fit(scaled)
    kept[transmittance] = round(1e6 * lossy.kept_fraction(scaled).mean())
pd.Series(kept, name="runs kept per million").rename_axis("transmittance").to_frame()

# %% [markdown]
# All three must survive, so half the transmittance keeps an eighth of the runs.
#
# **Predict, then move the sliders.** `"clicks"` discards nothing: it also uses runs with missing
# photons. At a transmittance of 0.05, which measurement does better? These sliders use a million
# shots.

# %% tags=["nbval-ignore-output"]
explorers.loss.show()

# %% [markdown]
# Clicks, as at every transmittance. At 0.05 their MSE is over ten times lower, but even they last
# less than half a Lyapunov time. A run with one photon left tells us little, and runs with all
# three are rare. At 0.01, post-selection keeps too few runs to learn from.

# %% [markdown]
# ## Photons that are not quite alike
#
# Real photons differ a little in colour or timing. Their **indistinguishability** runs from 1 for
# identical photons to 0 for photons that do not interfere with each other at all.
#
# **Predict, then move the slider.** In lesson 6, distinguishable photons did as well as identical
# ones. Is that still so with a million shots and threshold detectors?

# %% tags=["nbval-ignore-output"]
explorers.distinguishability.show()

# %% [markdown]
# No. Each step towards identical photons lowers the MSE, about 2.5 times in all, and the valid time
# rises from about 1.1 to 1.7. Was that a lucky circuit? Here are eight, now with detectors that
# count photons, and with lesson 6's laser too.


# %%
def step_mse(**settings):
    model = qh.Forecaster(chip(shots=1e6, **settings), qh.ShotNoiseReadout()).fit(train, val)
    return (qh.errors(model.predict(test.iloc[:1000]), test)["MSE"] / model.std_**2).mean()


lights = {
    "identical photons": {},
    "distinguishable photons": {"noise": pcvl.NoiseModel(indistinguishability=0)},
    "post-selected laser": {"input_state": [N_PHOTONS] + [0] * (N_MODES - 1)},
}
by_seed = {
    name: [step_mse(random_state=seed, **light) for seed in range(8)]
    for name, light in lights.items()
}
plots.lines(by_seed, "seed of the circuit", "one-step test MSE (z-scores)", log="y")

# %% [markdown]
# Identical photons win in all eight. Distinguishable ones have about two to five times their MSE.
# **Under shot noise, interference helps.** As the phases change, the probabilities of identical
# photons swing further than those of distinguishable ones. With exact probabilities a faint swing
# is as good as a strong one; with shots, it has to stand above the noise.

# %% [markdown]
# ## One photon too many
#
# Now and then a source emits two photons in place of one. The number **g2** measures how often:
# about g2 / 2 of the pulses.
#
# **Predict, then move the slider.** The readout is fitted to the flawed chip, not to the ideal one.
# Will a few extra photons hurt? Watch the MSE, not the single forecast.

# %% tags=["nbval-ignore-output"]
explorers.g2.show()

# %% [markdown]
# Hardly. A g2 of 0.02 adds about 3% to the MSE, and even 0.4 does not double it. A flaw that stays
# the same from run to run just gives other features, and the readout learns those.

# %% [markdown]
# ## All together
#
# Take an illustrative device: indistinguishability 0.88, g2 0.02, transmittance 0.05, threshold
# detectors, and five million runs per second. At a million shots, we first change the detectors,
# then add one flaw at a time, then all three.

# %%
flaws = {"indistinguishability": 0.88, "g2": 0.02, "transmittance": 0.05}
device = pcvl.NoiseModel(**flaws)
costs = {
    "shots alone": valid(shots=1e6),
    "threshold detectors": valid(shots=1e6, measurement="clicks"),
}
for flaw, value in flaws.items():
    alone = pcvl.NoiseModel(**{flaw: value})
    costs[f"threshold, {flaw} {value}"] = valid(shots=1e6, measurement="clicks", noise=alone)
costs["the whole device"] = valid(shots=1e6, measurement="clicks", noise=device)
plots.scores(costs)

# %% [markdown]
# Photon loss is the flaw that matters most. The others weaken the signal; loss takes it away.
#
# So what does one forecast step cost? Chip time is shots divided by five million per second.

# %%
seconds = [0.002, 0.2, 20, 2000]
chips = {"perfect photons, no loss": None, "the device": device}
price = {
    name: {
        s: valid(shots=round(s * 5e6), measurement="clicks", noise=noise).median() for s in seconds
    }
    for name, noise in qh.progress(chips.items())
}
plots.lines(price, "chip time per forecast step (s)", plots.VALID_TIME, log="x")

# %% [markdown]
# On this device, **20 seconds per step buy about one Lyapunov time**. That is 37 steps, so the
# forecast takes 12 minutes. A hundred times as long buys little more than two Lyapunov times. A
# laptop computes a far better forecast in a few milliseconds.
#
# **Predict, then move the sliders.** You may improve one part of the device: double the
# transmittance, make the photons fully identical, or bring g2 to 0. Which would you pick? The
# sliders start at $10^8$ shots, or 20 seconds per step.

# %% tags=["nbval-ignore-output"]
explorers.device.show()

# %% [markdown]
# The transmittance. Doubling it divides the MSE by about 2.6. Fully identical photons take off about
# 12%, and a g2 of 0 about 4%. A transmittance of 0.2 is worth more than ten times the shots.
#
# At other settings a flaw can even help. With a million shots the device is so starved of light
# that a g2 of 0.4 lowers the MSE a little: extra photons are still photons.

# %% [markdown]
# ## What Quandela calls a shot
#
# Quandela, which makes Perceval and runs such chips, counts a shot only when **at least one photon
# is detected**. Our `shots` also counts the *dark* pulses, with no click at all, because they take
# chip time. To convert:

# %%
lit = {}
for name, noise in chips.items():
    detectors = chip(measurement="clicks", noise=noise).fit(scaled)
    any_click = np.any(detectors.outcomes_, axis=1)
    lit[name] = round(100 * detectors.transform(scaled[:1])[0, any_click].sum())
pd.Series(lit, name="Quandela's shots per 100 pulses").to_frame()

# %% [markdown]
# Without loss the two counts agree. On our device one pulse in seven is a shot for Quandela, so
# the $10^8$ pulses of 20 seconds are 14 million of its shots.
#
# ## The same features through Perceval
#
# So far NumPy drew the counts from exact probabilities. A real chip is reached through Perceval: an
# `Experiment` says what to run, a *computer* runs it, and an `ExecutionFactory` makes the jobs. Here
# a local simulator plays the device, with its transmittance raised to 0.5 so that a short run shows
# many patterns.

# %%
brighter = pcvl.NoiseModel(**flaws | {"transmittance": 0.5})
reservoir = chip(measurement="clicks", noise=brighter).fit(scaled)
experiment = pcvl.Experiment(reservoir.circuit_)
for mode in range(N_MODES):
    experiment.add(mode, pcvl.Detector.threshold())
experiment.with_input(pcvl.BasicState(reservoir.input_state_))
experiment.min_detected_photons_filter(1)  # keep each of Quandela's shots

# %%
pcvl.random_seed(0)
computer = pcvl.SimulatedComputer("SLOS")
computer.noise = brighter
factory = pcvl.ExecutionFactory(computer, experiment, max_shots_per_call=20_000)
phases = reservoir.input_scale * scaled[0]
factory.add_iteration(circuit_params={f"px{mode}": phase for mode, phase in enumerate(phases)})
runs = factory.samples(max_samples=20_000)["results_list"][0]["results"]
samples = pd.Series([tuple(state) for state in runs])

# %%
per_pulse = pd.Series(reservoir.transform(scaled[:1])[0], reservoir.outcomes_)
with_light = per_pulse.drop(index=[(0,) * N_MODES])
shares = samples.value_counts(normalize=True)
both = (with_light / with_light.sum()).to_frame("exact")
both["sampled"] = [shares.get(outcome, 0) for outcome in both.index]
plots.bars(both.nlargest(10, "exact"), x="the ten likeliest click patterns")

# %% [markdown]
# With the dark pulses left out of both, they agree within shot noise. For a remote chip you would
# put Perceval's `RemoteComputer`, with an access token, in the simulator's place.
# [Lesson 15](15_chip.ipynb) forecasts through this interface. Four things change on a real chip:
#
# - The noise is the chip's own, and it drifts. You do not pass a `NoiseModel`.
# - Each job waits in a queue. Training rows can be sent together, but a rollout cannot: each step
#   needs the result of the last.
# - Each interferometer is built from the chip's own beam splitters and phase shifters, whose
#   precision is limited.
# - You have no exact probabilities, so you fit the readout on counts.

# %% [markdown]
# ## Warm-ups
#
# **1.** An outcome has probability `p`. Return the standard deviation of its share among `shots`
# runs. Its variance is a diagonal entry of $C$.


# %%
def shot_error(p, shots):
    return None  # your answer here


exercises.check(shot_error)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(p, shots):
    return np.sqrt(p * (1 - p) / shots)


exercises.verify("shot_error", solution)

# %% [markdown]
# **2.** You want `n_kept` runs in which all `n_photons` photons arrive. The chip makes `rate` runs
# per second. How many seconds does that take, on average?


# %%
def chip_seconds(n_kept, transmittance, n_photons, rate):
    return None  # your answer here


exercises.check(chip_seconds)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(n_kept, transmittance, n_photons, rate):
    return n_kept / transmittance**n_photons / rate


exercises.verify("chip_seconds", solution)

# %% [markdown]
# ## Lab: your own lossy chip
#
# So far `NoiseModel` lost the photons for you. Now start from the perfect chip's probabilities, add
# loss and threshold detectors yourself, and work out what they cost without drawing a single shot.
# Loss that is the same in all modes may as well happen at the very end, in front of the detectors.

# %% [markdown]
# **Step 1.** `outcomes` holds the photons in each mode, as (outcomes, modes). Each photon survives
# on its own, with the probability `transmittance`, and a detector clicks unless all its photons are
# lost. Return the chance that each detector clicks, in the same shape.


# %%
def click_chances(outcomes, transmittance):
    return None  # your answer here


exercises.check(click_chances)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(outcomes, transmittance):
    return 1 - (1 - transmittance) ** outcomes


exercises.verify("click_chances", solution)

# %% [markdown]
# **Step 2.** `chances` is the result of step 1. `patterns` holds click patterns, as (patterns,
# modes), with 1 for a click and 0 for silence. Given the outcome, the detectors are independent.
# Return the probability of each pattern after each outcome, as (outcomes, patterns).


# %%
def detector_matrix(chances, patterns):
    return None  # your answer here


exercises.check(detector_matrix)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(chances, patterns):
    clicking = chances[:, None, :]
    return np.where(patterns == 1, clicking, 1 - clicking).prod(axis=2)


exercises.verify("detector_matrix", solution)

# %% [markdown]
# **Step 3.** `P` holds exact probabilities, one row per state, and `change` the target of each row.
# Find the weights $w$ that expect the noise of `shots` runs, as we found `aware`. Work out $C$
# afresh from these arguments, averaged over the rows. Return the MSE that they will have with
# counted features: their MSE with `P` itself, plus $w^\top C w$.


# %%
def expected_error(P, change, shots):
    return None  # your answer here


exercises.check(expected_error)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(P, change, shots):
    moments = P.T @ P / len(P)
    C = (np.diag(P.mean(axis=0)) - moments) / shots
    w = np.linalg.solve(moments + C, P.T @ change / len(P))
    return np.mean((P @ w - change) ** 2) + w @ C @ w


exercises.verify("expected_error", solution)

# %% [markdown]
# The perfect chip's probabilities times your matrix are the lossy chip's. **Predict, then run.** A
# transmittance of 0.1 keeps all three photons in one run of a thousand. Does it cost a thousand
# times the shots?


# %%
def lossy_features(transmittance):
    outcomes = np.array(chip().fit(scaled).outcomes_)
    patterns = np.array(list(product([0, 1], repeat=N_MODES)))
    clicks = P @ detector_matrix(np.array(click_chances(outcomes, transmittance)), patterns)
    return clicks[:, clicks.any(axis=0)]  # without the patterns that never happen


# %%
if exercises.passed(click_chances, detector_matrix, expected_error):
    mine = {}
    for transmittance in [1.0, 0.3, 0.1, 0.03]:
        clicks = lossy_features(transmittance)
        errors = {shots: expected_error(clicks, change, shots) for shots in budgets}
        mine[f"{transmittance:.0%} arrive"] = errors
    plots.lines(mine, "shots per step", "expected MSE of x (z-scores)", log="xy")

# %% [markdown]
# No, roughly a hundred times: that is how far the curve moves to the right. Post-selection would
# pay the full thousand, but clicks also learn from the runs with one or two photons left.

# %% [markdown]
# ## Recap
#
# - Shot noise takes most of the valid time, and ten times the shots win back at most about one
#   Lyapunov time.
# - Loss multiplies the shots needed. Steady flaws of the source are learnt by the readout.
# - With a limited number of shots, identical photons beat distinguishable ones and the laser.
#
# A random circuit was not designed to resist noise. **Next:**
# [training the circuit](08_training_the_circuit.ipynb).
