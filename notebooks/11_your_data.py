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
# # Does it work on your data?
#
# **You will be able to**
#
# - tune a forecaster on a real measurement;
# - read your own CSV file, and learn whether the reservoir beats the simple models;
# - save a forecast in the file's own units and dates.
#
# **Time:** 40 minutes. **Builds on:** lessons [9](09_memory.ipynb) and [10](10_benchmark.ipynb).

# %%
import numpy as np

import qorc_helpers as qh
from qorc_helpers import baselines, exercises, explorers, plots, widgets

plots.use_style()

# %% [markdown]
# ## A real laser
#
# This is the light of a chaotic far-infrared laser, known from the Santa Fe forecasting competition
# (Weigend and Gershenfeld). It has one column, rounded to whole numbers. We use the first 4,000
# rows.

# %%
laser = qh.load_dataset("laser").iloc[:4000]
train, val, test = qh.split(laser)
plots.series(laser.iloc[:1000], time_unit="rows")

# %% [markdown]
# The pulses grow, and then collapse without warning. `qh.tune` searches the window, the circuit and
# the input scale on the validation rows. It works in three rounds, and takes a quarter of a minute
# or so.

# %%
laser_model = qh.tune(train, val)
by_window = laser_model.search_.groupby("window")["error"].min()
plots.lines(by_window, "window (rows)", "best validation score (z-scores)", log="y")

# %% [markdown]
# `search_` is the table of everything tried, best first. Its score joins the one-step MSE and the
# MSE of free runs.
#
# A score means little alone. `baselines.compare` sets it beside persistence and a tuned linear
# model, on the test rows.

# %%
scores = baselines.compare(laser_model, train, val, test)
plots.scores(scores, "one-step test MSE (z-scores)", log=True)
print(baselines.verdict(scores))
assert scores["reservoir"] < scores["linear"] / 10

# %% [markdown]
# On real, nonlinear data the reservoir has less than a tenth of the linear model's error. As lesson
# 6 showed, the credit goes to nonlinear features, not to photons. The verdict counts a gain only if
# it is over a tenth and larger than the scatter of the test rows, so a short series needs a clear
# one.
#
# **Predict, then move the slider.** Which fails first as we look further ahead: the steady pulses,
# or the collapse?

# %% tags=["nbval-ignore-output"]
explorers.steps_ahead.show(model=laser_model, test=test)

# %% [markdown]
# The collapse. A gap in the dashed line is a forecast that diverged: the model has seen only a few
# collapses, and can blow up when it is fed its own guess of one.

# %% [markdown]
# ## Your file
#
# You need a CSV file with one row per time step, evenly spaced, and one to ten columns of numbers.
# A few hundred rows are a fair minimum. There are two ways in:
#
# - **Upload** it with the button, select columns in the list (Ctrl-click or Cmd-click for several),
#   and then run the cells *below* the button. Running the button's own cell again clears it.
# - Or put its **path** in `PATH`.
#
# Until you do, the cells use an example: four years of *simulated* daily weather, with a yearly
# wave and random swings.
#
# If a file is ambiguous, the message names the keyword that settles it, such as
# `date_format="%d/%m/%Y"` or `missing=-999`. Give it to `FilePicker(...)` or `read_series(...)`.
# [Reading your data](../docs/your-data.md) lists them.

# %% tags=["nbval-ignore-output"]
picker = widgets.FilePicker()
picker

# %%
PATH = None  # or a path in quotes, such as "mine.csv"
series = (
    qh.read_series(PATH, columns=None) if PATH else picker.series()
)  # columns=["a", "b"] selects
series.tail(3)

# %% [markdown]
# ## Tune and compare

# %%
train, val, test = qh.split(series)
model = qh.tune(train, val)
scores = baselines.compare(model, train, val, test)
plots.scores(scores, "one-step test MSE (z-scores)", log=True)
print(baselines.verdict(scores))

# %% [markdown]
# For the example the reservoir is no better than a linear model, and that is the right answer: its
# swings are random and linear, so nonlinear features have nothing to find. Many real series are
# like that.
#
# ## Forecast and save
#
# The forecast starts where the file ends, in the file's own units and times.

# %%
forecast = model.rollout(series, n_steps=30)
plots.series(series.iloc[-120:], {"forecast": forecast}, unit="as in file", time_unit="as in file")
print("Saved as", qh.save_series(forecast, "forecast.csv"))

# %% [markdown]
# A forecast cannot know future random swings, so for the example it is much smoother than the data.
# Saving never replaces a file: a second run writes `forecast-2.csv`. On Binder, download it before
# you leave.
#
# Outside this lesson, the whole job is four lines:
#
# ```python
# train, val, test = qh.split(qh.read_series("mine.csv"))
# model = qh.tune(train, val)
# print(baselines.compare(model, train, val, test))
# qh.save_series(model.rollout(test, n_steps=30), "forecast.csv")
# ```
#
# ## Exercises
#
# **1.** `x` is a 1-D array. Return the MSE of persistence `k` rows ahead, which guesses that each
# value equals the one `k` rows before it.


# %%
def persistence_mse(x, k):
    return None  # your answer here


exercises.check(persistence_mse)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(x, k):
    return np.mean((x[k:] - x[:-k]) ** 2)


exercises.verify("persistence_mse", solution)

# %% [markdown]
# **2.** Forecasters often report *skill*: the share of a simple model's MSE that their model
# removes. It is 1 for a perfect model, 0 for no gain, and negative for a loss. Write it, and try it
# on `scores`.


# %%
def skill(mse, simple_mse):
    return None  # your answer here


exercises.check(skill)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(mse, simple_mse):
    return 1 - mse / simple_mse


exercises.verify("skill", solution)

# %% [markdown]
# ## Recap
#
# - Read, split, tune, and compare with persistence and a linear model before you trust a forecast.
# - Nonlinear features help where the data is nonlinear and not too noisy, as with the laser.
#
# That is the end of the course. The [teaching guide](../docs/teaching.md) has a capstone project,
# and the [glossary](../docs/glossary.md) ends with further reading. Back to
# [the map](00_start.ipynb).
