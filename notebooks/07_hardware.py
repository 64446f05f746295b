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
# **Time:** 60 minutes. **Builds on:** lessons [2](02_circuit.ipynb) to [5](05_rollout.ipynb).
#
# We use 6 modes and 3 photons throughout. The input scale is 0.4, larger than before, so that the
# features move by more than their noise.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import perceval as pcvl

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)
scaled = ((train - train.mean()) / train.std(ddof=0)).to_numpy()


def chip(**settings):
    return qh.PhotonicReservoir(n_modes=6, n_photons=3, input_scale=0.4, **settings)


# %% [markdown]
# ## Shots
#
# One run of the chip, a shot, gives one outcome. We estimate each probability by counting, as one
# would for a die. The error of that estimate is **shot noise**.

# %%
p = chip().fit_transform(scaled[:1])[0]  # the exact probabilities of one row
rng = np.random.default_rng(0)
budgets = 10 ** np.arange(2, 11)
miss = [np.std(rng.multinomial(shots, p, size=100) / shots - p) for shots in budgets]
plots.lines(pd.Series(miss, budgets), "shots", "typical error of a probability", log="xy")
assert np.isclose(miss[0] / miss[2], 10, rtol=0.2)

# %% [markdown]
# One more digit costs a hundred times the shots. A digit is worth 2.3 Lyapunov times, so ten times
# the shots can buy little more than one.
#
# ## A readout that expects the noise
#
# The readout that was so good on exact features has huge weights, which cancel each other. Shot
# noise does not cancel. With weights $w$, it adds $w^\top C w$ to the squared error, where
#
# $$C = \frac{\operatorname{diag}(p) - p\,p^\top}{\text{shots}}$$
#
# is the **covariance** of the estimates: how they scatter, alone and together. So we put that term
# into the loss, in place of ridge's $\alpha |w|^2$. By hand, for the change of x at 10,000 shots:

# %%
P, change = chip().fit_transform(scaled[:-1]), np.diff(scaled[:, 0])
C = (np.diag(P.mean(axis=0)) - P.T @ P / len(P)) / 10_000  # averaged over the rows
naive = np.linalg.lstsq(P, change)[0]
aware = np.linalg.solve(P.T @ P / len(P) + C, P.T @ change / len(P))
counted = rng.multinomial(10_000, P) / 10_000
mse = {
    name: np.mean((counted @ w - change) ** 2) for name, w in [("naive", naive), ("aware", aware)]
}
plots.scores(mse, "MSE with counted features (z-scores)", log=True)
assert mse["aware"] < mse["naive"] / 20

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
plt.ylim(0, 8)
assert 1.5 < curves["told the covariance"][10**6] < 3 and 6 < exact < 8

# %% [markdown]
# The two are close, and neither can undo the noise: a million shots per step give about 2 Lyapunov
# times. The grey line is this small circuit with exact probabilities, about 7.
#
# **Predict, then move the sliders.** `"fock"` needs detectors that count photons. Most chips have
# **threshold detectors**, which only click, for one photon or several; `"clicks"` is their pattern.
# Can more shots make up for the simpler detectors?

# %% tags=["nbval-ignore-output"]
explorers.shots.show()

# %% [markdown]
# They can, at a price. `"unbunched"` has only 20 features, and soon stops improving at all. In
# these explorers the shots are drawn at random, so differences of 0.2 or so are only scatter.

# %% [markdown]
# ## Photon loss
#
# A photon reaches its detector with a probability called the **transmittance**. If we post-select
# runs in which all three arrive, in different modes, we get the same features as without loss, but
# we pay in discarded runs. `shots` counts every run, kept or not.

# %%
kept = {}
for transmittance in [1.0, 0.5, 0.2, 0.05]:
    lossy = chip(measurement="unbunched", noise=pcvl.NoiseModel(transmittance=transmittance)).fit(
        scaled
    )
    kept[transmittance] = round(1e6 * lossy.kept_fraction(scaled).mean())
pd.Series(kept, name="runs kept per million").rename_axis("transmittance").to_frame()

# %% [markdown]
# **Predict, then move the sliders.** `"clicks"` discards nothing: it also uses runs with missing
# photons. At a transmittance of 0.05, which measurement does better? These sliders use a million
# shots.

# %% tags=["nbval-ignore-output"]
explorers.loss.show()

# %% [markdown]
# Clicks do a little better, but neither does well. A run with one photon left tells us little, and
# runs with all three are rare.

# %% [markdown]
# ## Photons that are not quite alike
#
# Real photons differ a little in colour or timing. Their **indistinguishability** runs from 1 for
# identical photons to 0 for photons that do not interfere with each other at all.
#
# **Predict, then move the slider.** In lesson 6, distinguishable photons did as well as identical
# ones. Is that still so with a million shots?

# %% tags=["nbval-ignore-output"]
explorers.distinguishability.show()

# %% [markdown]
# With threshold detectors the whole range makes little more difference than the scatter.

# %% [markdown]
# ## One photon too many
#
# Now and then a source emits two photons in place of one. The number **g2** measures how often:
# about g2 / 2 of the pulses.
#
# **Predict, then move the slider.** The readout is fitted to the flawed chip, not to the ideal one.
# Will a few extra photons hurt?

# %% tags=["nbval-ignore-output"]
explorers.g2.show()

# %% [markdown]
# Hardly. A flaw that stays the same from run to run just gives other features, and the readout
# learns those.

# %% [markdown]
# ## All together
#
# Take an illustrative device: indistinguishability 0.88, g2 0.02, transmittance 0.05, threshold
# detectors, and five million runs per second. First each flaw alone, at a million shots.

# %%
flaws = {"indistinguishability": 0.88, "g2": 0.02, "transmittance": 0.05}
device = pcvl.NoiseModel(**flaws)
costs = {
    "shots alone": valid(shots=1e6),
    "threshold detectors": valid(shots=1e6, measurement="clicks"),
}
for flaw, value in flaws.items():
    noise = pcvl.NoiseModel(**{flaw: value})
    costs[f"threshold, {flaw} {value}"] = valid(shots=1e6, measurement="clicks", noise=noise)
costs["the whole device"] = valid(shots=1e6, measurement="clicks", noise=device)
plots.scores(costs)
assert costs["the whole device"].median() < 0.6 * costs["threshold, g2 0.02"].median()

# %% [markdown]
# Photon loss is the flaw that matters. The others change the signal; loss takes it away.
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
assert 0.7 < price["the device"][20] < 1.5 and 1.7 < price["the device"][2000] < 3

# %% [markdown]
# On this device, **20 seconds per step buy about one Lyapunov time**. That is 37 steps, so the
# forecast takes 12 minutes. Two Lyapunov times cost nearly a hundred times more per step. A laptop
# computes a far better forecast in a few milliseconds.
#
# **Predict, then move the sliders.** You may improve one part of the device. Which would you pick?

# %% tags=["nbval-ignore-output"]
explorers.device.show()

# %% [markdown]
# ## The same features from a processor
#
# So far NumPy drew the counts from exact probabilities. Perceval's `Processor` is the interface
# that a real chip has: set the phases, ask for samples. Here a local one plays the device, with its
# transmittance raised to 0.5 so that a short run shows many patterns.

# %%
noise = pcvl.NoiseModel(**flaws | {"transmittance": 0.5})
reservoir = chip(measurement="clicks", noise=noise).fit(scaled)
circuit = reservoir.circuit_
for parameter, phase in zip(circuit.get_parameters(), 0.4 * scaled[0], strict=True):
    parameter.set_value(phase)

# %%
pcvl.random_seed(0)
processor = pcvl.Processor("CliffordClifford2017", circuit, noise=noise)  # a sampling simulator
for mode in range(6):
    processor.add(mode, pcvl.Detector.threshold())
processor.min_detected_photons_filter(0)  # keep every run
processor.with_input(pcvl.BasicState(reservoir.input_state_))
samples = pd.Series([tuple(state) for state in processor.samples(20_000)["results"]])

# %%
shares = samples.value_counts(normalize=True)
sampled = [shares.get(outcome, 0) for outcome in reservoir.outcomes_]
both = pd.DataFrame(
    {"exact": reservoir.transform(scaled[:1])[0], "sampled": sampled}, reservoir.outcomes_
)
plots.bars(both.nlargest(10, "exact"), x="the ten likeliest click patterns")
assert (abs(both["sampled"] - both["exact"]) < 5 * np.sqrt(both["exact"] / 20_000) + 2e-4).all()

# %% [markdown]
# They agree within shot noise. For a remote chip you would use Perceval's `RemoteProcessor` with an
# access token, and four things would change:
#
# - The noise is the chip's own, and it drifts. You do not pass a `NoiseModel`.
# - Each job waits in a queue. Training rows can be sent together, but a rollout cannot: each step
#   needs the result of the last.
# - The interferometers are compiled to the chip's mesh, and phases are set with limited precision.
# - You have no exact probabilities, so you fit the readout on counts.
#
# ## Exercises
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
# ## Recap
#
# - Shot noise takes most of the valid time, and ten times the shots win back at most about one
#   Lyapunov time.
# - Loss multiplies the shots needed. Steady flaws of the source are learnt by the readout.
#
# A random circuit was not designed to resist noise. **Next:**
# [training the circuit](08_training_the_circuit.ipynb).
