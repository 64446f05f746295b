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
# # How do I get from a simulator to a chip?
#
# **You will be able to**
#
# - fit and forecast from a device's counts, and pay for each row only once;
# - see what drift does to a fitted model, and weigh three cures;
# - keep counts and circuits in files that others can use.
#
# **Time:** 60 minutes, and 30 for the lab. **Builds on:** lessons [7](07_hardware.ipynb) and
# [8](08_training_the_circuit.ipynb).
#
# Every device here is a simulator on your own computer. **No remote chip was run**, for this lesson
# or for the package's tests.

# %%
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import perceval as pcvl

import qorc_helpers as qh
from qorc_helpers import baselines, exercises, explorers, plots

plots.use_style()
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)
SHOTS = 1_000_000
design = qh.PhotonicReservoir(6, 3, input_scale=0.4, shots=SHOTS)

# %% [markdown]
# ## A forecast from counts
#
# A chip returns no probabilities. You send it phases, and it returns **counts**: how often each
# outcome occurred. `qh.MeasuredReservoir` joins a **design**, the reservoir above, to a **device**
# that runs it. Its features are each outcome's share of a row's counts.
#
# Our first device is lesson 7's Perceval computer, with imperfect photons and loss. Rows go to it
# in batches of 100, and each batch is one **job**. Chip time is money, so a fit first says what it
# will use.

# %%
pcvl.random_seed(0)
computer = pcvl.SimulatedComputer("SLOS")
computer.noise = pcvl.NoiseModel(indistinguishability=0.88, transmittance=0.8)
model = qh.Forecaster(qh.MeasuredReservoir(design, computer)).fit(train, val)

# %% [markdown]
# That is each training and validation row that has a next row, once. As in lesson 7, Perceval
# counts a shot whenever at least one photon is detected. Shots that lost a photon are paid for and
# then discarded, since our design lists only outcomes with all three.

# %%
pcvl.random_seed(1)
forecasts = {"one step": model.predict(test.iloc[:150]), "free run": model.rollout(val, 150)}
plots.series(test.iloc[:150, :1], forecasts)

# %% [markdown]
# Single steps lie on the truth, and the free run follows it for a while. The single steps took two
# jobs. The free run took 150, because each step needs the result of the last.
#
# For a real chip, only the computer changes. This is Perceval's form, which we have not run:
#
# ```python
# computer = pcvl.RemoteComputer(pcvl.QuandelaCommunicationLayer(platform_name, token))
# ```
#
# If its detectors only click, give the design `measurement="clicks"`.
#
# ## Your own device
#
# In a laboratory, the device is whatever drives your hardware. Any function will do that takes
# phases, as (rows, phases), and returns counts, as (rows, outcomes) in the order of `outcomes_`.
# Our stand-in draws them from the course's simulator, which is much quicker than Perceval's.


# %%
def stand_in(indistinguishability=0.88):
    noise = pcvl.NoiseModel(indistinguishability=indistinguishability)
    simulator = qh.PhotonicReservoir(6, 3, input_scale=1.0, shots=SHOTS, noise=noise)
    simulator.fit(np.zeros((1, 3)))
    return lambda phases: np.rint(SHOTS * simulator.transform(phases)).astype(int)


# %% [markdown]
# Jobs fail, and people press Stop. This device loses its connection in the fourth job.

# %%
working, fails = stand_in(), iter([False, False, False, True])


def unreliable(phases):
    if next(fails, False):
        raise ConnectionError("The connection was lost.")
    return working(phases)


chip = qh.MeasuredReservoir(design, unreliable)
try:
    qh.Forecaster(chip).fit(train, val)
except ConnectionError as error:
    print(error)
first_model = qh.Forecaster(chip).fit(train, val)

# %% [markdown]
# The second fit measured only the 548 rows that were missing. The counts live in `chip`, so in your
# own work **make it in one cell and fit in another**: making it again starts from nothing.
#
# Only an unfinished fit is resumed. A new fit, and every forecast, takes fresh counts.
#
# ## Keep the counts
#
# All that was measured is one table: a code that identifies the circuit, the number of the fit, the
# phases (`px0` to `px2`), and a column for each outcome. Say that these were taken on a Monday.

# %%
monday = chip.counts_table()
monday.iloc[:3, :9].round(3)

# %% [markdown]
# `save_counts` writes it as CSV, and never over another file. With `counts=`, anyone can fit from
# it later, with no device. Counts from another circuit are refused. We use a temporary folder; give
# a plain name such as `"monday.csv"` to keep the file.

# %%
with TemporaryDirectory() as folder:
    path = chip.save_counts(Path(folder, "monday.csv"))
    at_home = qh.Forecaster(qh.MeasuredReservoir(design, counts=path)).fit(train, val)
print("The same readout:", np.allclose(at_home.readout_.coef_, first_model.readout_.coef_))

# %% [markdown]
# So you can try other readouts free of charge. A free run still needs a device, since it visits
# states that nobody has measured.
#
# ## Drift
#
# Lesson 7 found that a readout learns a chip's steady flaws. But flaws **drift**: the source ages,
# and the room warms. Given both counts and a device, a model learns from Monday's counts and
# forecasts on today's chip.


# %%
def valid(device, counts=None):
    today = qh.MeasuredReservoir(design, device, counts, verbose=False)
    fitted = qh.Forecaster(today).fit(train, val)
    return qh.valid_times(fitted, test, qh.LORENZ_EXPONENT, n_starts=100)


# %% [markdown]
# **Predict, then move the sliders.** On Monday the indistinguishability was 0.88. How much valid
# time is left if it slips by about 1%, to 0.87? The second slider makes each phase shifter miss its
# setting by an **offset**. Valid times that differ by up to 0.4 or so are only scatter.

# %% tags=["nbval-ignore-output"]
explorers.drift.show()

# %% [markdown]
# About half is left. At 0.83 almost nothing is left. A phase offset of 0.03 rad, under two degrees,
# also costs about half. Shot noise points another way at each step, but drift pushes every step the
# same way, and the readout has never seen that push.
#
# ## Two cures, and their cost
#
# The plain cure is to **measure again** and refit. The other is to **let the readout see the
# drift**: vary the flaw on purpose from job to job while measuring, so that the readout learns to
# ignore it. Here small jobs take turns among three settings of the source.

# %%
sources = cycle([stand_in(0.85), stand_in(0.88), stand_in(0.91)])
restless = qh.MeasuredReservoir(design, lambda phases: next(sources)(phases), batch_size=10)
qh.Forecaster(restless).fit(train, val)
varied = restless.counts_table()

# %%
DAYS = [0.88, 0.87, 0.86, 0.83, 0.78]
tables = {"Monday's counts": monday, "measured again": None, "varied counts": varied}
cures = {
    name: {now: valid(stand_in(now), counts).median() for now in DAYS}
    for name, counts in qh.progress(tables.items())
}
plots.lines(cures, "indistinguishability today (0.88 on Monday)", plots.VALID_TIME)

# %% [markdown]
# Measuring again restores the valid time, up to scatter, and costs all 848 rows. At lesson 7's five
# million pulses per second that is about three minutes, and far longer with loss.
# The varied counts cost no extra rows. They hold up within the range that they saw, and fade beyond.
#
# **Predict, then move the sliders.** The source above varied by 0.03 each way: that is the slider's
# spread. Does a readout that ignores the source's drift also ignore a phase offset?

# %% tags=["nbval-ignore-output"]
explorers.wander.show()

# %% [markdown]
# No: at any spread, an offset of 0.1 rad leaves less than half of the valid time. That is this
# cure's cost. It covers only the flaws that you foresaw and can vary.
#
# ## Is the chip worth it?
#
# Two controls, on the same rows. Distinguishable photons get the same circuit and shots. Random
# Fourier features are as many as the chip's 56, with their scale chosen on the validation rows, and
# need no chip at all.

# %%
fourier = qh.search(*baselines.contenders(6, 3)["random Fourier"], train, val)
rivals = {
    "the chip on Monday": valid(stand_in(0.88), monday),
    "the chip at 0.87": valid(stand_in(0.87), monday),
    "distinguishable photons": valid(stand_in(0.0)),
    "random Fourier features": qh.valid_times(fourier, test, qh.LORENZ_EXPONENT, n_starts=100),
}
plots.scores(rivals)

# %% [markdown]
# Interference lowered the MSE in lesson 7, but here it buys little valid time. Distinguishable
# photons are within scatter of Monday's chip, so a drift of 1% costs more than interference gained.
# The classical features, which have neither shots nor drift, last several times as long. Report
# such a control beside any result from a chip.
#
# ## The chip that was built
#
# A real interferometer differs from its design, so laboratories **characterise** it: they measure
# its matrix. A measured matrix is never exactly unitary. `unitaries=` takes the nearest unitary in
# its place, provided that all singular values are within 0.05 of 1. It also takes Perceval
# circuits. We mimic a measurement by rounding the first matrix to two decimals. How far off are the
# probabilities?

# %%
rows = ((train - train.mean()) / train.std(ddof=0)).to_numpy()
ideal = qh.PhotonicReservoir(6, 3, 0.4).fit(rows)
characterised = ideal.unitaries_[0].round(2)  # as if measured to two decimals
as_circuit = pcvl.Unitary(pcvl.Matrix(ideal.unitaries_[1]))
built = qh.PhotonicReservoir(6, 3, 0.4, unitaries=[characterised, as_circuit]).fit(rows)
misses = built.transform(rows) - ideal.transform(rows)
shot_noise = np.sqrt(ideal.transform(rows).mean() / SHOTS)
print(f"Typical error of a probability: {misses.std():.4f}. Shot noise: {shot_noise:.4f}.")

# %% [markdown]
# That is good enough to plan an experiment. But the error exceeds the shot noise and, like drift,
# it does not average out. So fit the readout on the chip's own counts.
#
# ## Keep and share a circuit
#
# A circuit trained as in lesson 8 is worth keeping. Python's `pickle` is a poor way to store it:
# the file opens only in the same version of this package, and opening a stranger's can run any
# code. `qh.save_circuit` writes the settings and both matrices as plain numbers in JSON, which any
# language can read.

# %%
trained = qh.train_circuit(design, train, n_steps=10)
with TemporaryDirectory() as place:
    shared = qh.load_circuit(qh.save_circuit(trained, Path(place, "trained.json"))).fit(rows)
before, after = (each.without_shots().transform(rows) for each in (trained, shared))
print("The same features, to the last bit:", np.array_equal(before, after))

# %% [markdown]
# The readout is not in the file. It belongs to one chip on one day, and is refitted from counts in
# a moment. A circuit's file and a table of counts together are a result that others can check.
#
# ## Warm-ups
#
# **1.** Each job waits `wait` seconds in a queue. You fit on `n_rows` rows, at most `batch_size` to
# a job, then run freely for `n_steps` steps. How many seconds do you wait in all?


# %%
def jobs_waiting(n_rows, batch_size, n_steps, wait):
    return None  # your answer here


exercises.check(jobs_waiting)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(n_rows, batch_size, n_steps, wait):
    return (np.ceil(n_rows / batch_size) + n_steps) * wait


exercises.verify("jobs_waiting", solution)

# %% [markdown]
# **2.** `np.linalg.svd` splits a square matrix into a unitary, its singular values, and another
# unitary. The singular values say how much it stretches each direction, and a unitary's are all 1.
# Return the nearest unitary to `matrix`: the same product, with the singular values set to 1.


# %%
def nearest_unitary(matrix):
    return None  # your answer here


exercises.check(nearest_unitary)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(matrix):
    left, _, right = np.linalg.svd(matrix)
    return left @ right


exercises.verify("nearest_unitary", solution)

# %% [markdown]
# ## Lab: notice the drift, and undo it
#
# Measuring all 848 rows every morning is costly. Build a third cure: measure only 20 **reference
# rows** again, and compare them with Monday's.
#
# **Step 1.** Has the chip drifted at all? `then` and `now` hold counts of the same rows, as (rows,
# outcomes). Turn each row into shares of its own total $N$; `sum(axis=1, keepdims=True)` helps.
# Shot noise gives a share $p$ the variance $p(1-p)/N$. Add up the squared changes of all shares.
# Then add up all their variances, on both days. Return the first sum over the second. Without drift
# that is about 1.


# %%
def drift_alarm(then, now):
    return None  # your answer here


exercises.check(drift_alarm)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(then, now):
    n_then, n_now = then.sum(axis=1, keepdims=True), now.sum(axis=1, keepdims=True)
    p, q = then / n_then, now / n_now
    variances = p * (1 - p) / n_then + q * (1 - q) / n_now
    return np.sum((q - p) ** 2) / np.sum(variances)


exercises.verify("drift_alarm", solution)

# %% [markdown]
# **Step 2.** Which way has it drifted? Return how far each outcome's share has risen from `then` to
# `now`, averaged over the rows: one number per outcome.


# %%
def mean_shift(then, now):
    return None  # your answer here


exercises.check(mean_shift)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(then, now):
    change = now / now.sum(axis=1, keepdims=True) - then / then.sum(axis=1, keepdims=True)
    return change.mean(axis=0)


exercises.verify("mean_shift", solution)

# %% [markdown]
# **Step 3.** Make today's `counts` look like Monday's. Return their shares less `shift`, with any
# negative result raised to 0. A device may return shares in place of counts.


# %%
def undo_shift(counts, shift):
    return None  # your answer here


exercises.check(undo_shift)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(counts, shift):
    return np.maximum(counts / counts.sum(axis=1, keepdims=True) - shift, 0)


exercises.verify("undo_shift", solution)

# %% [markdown]
# **Predict, then run.** Your functions wrap today's device, and Monday's readout stays as it is. Can
# 20 rows do the work of 848?


# %%
def check_up(device):
    reference = monday.sample(20, random_state=0)
    then = reference.filter(like="|").to_numpy()  # the columns of counts
    now = device(reference.filter(like="px").to_numpy())  # the same phases, today
    shift = mean_shift(then, now)
    return drift_alarm(then, now), lambda phases: undo_shift(device(phases), shift)


# %%
if exercises.passed(drift_alarm, mean_shift, undo_shift):
    alarms, mine = {}, {}
    for day in DAYS:
        alarms[day], corrected = check_up(stand_in(day))
        mine[day] = valid(corrected, monday).median()
    plots.lines(
        pd.Series(alarms), "indistinguishability today", "your alarm (1 = no drift)", log="y"
    )
    plots.lines(cures | {"your 20 rows": mine}, "indistinguishability today", plots.VALID_TIME)

# %% [markdown]
# Partly. At 0.87 the alarm already reads about 2, and there your correction wins back much of what
# was lost, for a fortieth of the rows. After a large drift it falls far short of a refit, because
# the true shift differs from row to row. So check often, correct small drifts, and refit after
# large ones.
#
# ## Recap
#
# - A fit measures each row once, in batches. A free run pays a job for every step.
# - A drift of 1% can halve the valid time. Measure again, train on varied counts, or correct with
#   reference rows.
# - Keep counts as a table and circuits as plain numbers, and put a classical control beside them.
#
# This was the last lesson. The [teaching guide](../docs/teaching.md) has a capstone project. Back to
# [the map](00_start.ipynb).
