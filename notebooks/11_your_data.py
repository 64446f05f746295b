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
# **Time:** 40 minutes, and 25 for the lab. **Builds on:** lessons [9](09_memory.ipynb) and
# [10](10_benchmark.ipynb).

# %%
import warnings

import matplotlib.pyplot as plt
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
laser_train, laser_val, laser_test = qh.split(laser)
plots.series(laser.iloc[:1000], time_unit="rows")

# %% [markdown]
# The pulses grow, and then collapse without warning. `qh.tune` searches the window, the circuit and
# the input scale on the validation rows. It works in three rounds, and takes a quarter of a minute
# or so.

# %%
laser_model = qh.tune(laser_train, laser_val)
by_window = laser_model.search_.groupby("window")["error"].min()
plots.lines(by_window, "window (rows)", "best validation score (z-scores)", log="y")

# %% [markdown]
# A window of 8 to 12 rows does best: it holds a whole pulse. `search_` is the table of everything
# tried, best first. Its score joins the one-step MSE and the MSE of free runs.
#
# A score means little alone. `baselines.compare` sets it beside persistence and a tuned linear
# model, on the test rows.

# %%
laser_scores = baselines.compare(laser_model, laser_train, laser_val, laser_test)
plots.scores(laser_scores, "one-step test MSE (z-scores)", log=True)
print(baselines.verdict(laser_scores))

# %% [markdown]
# On real, nonlinear data the reservoir has less than a tenth of the linear model's error. As lesson
# 6 showed, the credit goes to nonlinear features, not to photons. The verdict counts a gain only if
# it is over a tenth and larger than the scatter of the test rows, so a short series needs a clear
# one.
#
# **Predict, then move the slider.** Which fails first as we look further ahead: the steady pulses,
# or the collapse?

# %% tags=["nbval-ignore-output"]
explorers.steps_ahead.show(model=laser_model, test=laser_test)

# %% [markdown]
# The collapse. It is lost from five rows ahead on, while the steady pulses before it are still
# followed at 20. A gap in the dashed line is a forecast that diverged: the model has seen only a
# few collapses, and can blow up when it is fed its own guess of one.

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
# The forecast starts where the file ends, in the file's own units and times. It is the
# reservoir's, whatever the verdict. For a linear model's, replace `model` in the cell with
# `qh.Forecaster("passthrough", window=model.window).fit(train, val)`.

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
# ## Warm-ups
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
# removes. It is 1 for a perfect model, 0 for no gain, and negative for a loss. Write it, and try
# it on `scores["reservoir"]` and `scores["linear"]`.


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
# ## Lab: how far ahead is the reservoir worth using?
#
# The verdict above looks one row ahead. You will write your own, with error bars, and take it
# further ahead: on the laser, and on your file. All arguments are arrays.

# %% [markdown]
# **Step 1.** One forecast that blows up can decide an MSE, so give the model a safety net.
# `predicted` and `train` have the shape (rows, columns). Replace each NaN by its column's training
# mean, and clip all else to that column's training minimum and maximum. Return a new array.


# %%
def safety_net(predicted, train):
    return None  # your answer here


exercises.check(safety_net)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(predicted, train):
    filled = np.where(np.isnan(predicted), train.mean(axis=0), predicted)
    return np.clip(filled, train.min(axis=0), train.max(axis=0))


exercises.verify("safety_net", solution)

# %% [markdown]
# **Step 2.** A model cannot predict the first rows of `truth`, so `predicted` is shorter; they
# *end* together. Return one error per predicted row: the mean over the columns of the squared miss,
# in units of each column's standard deviation in `train`.


# %%
def row_errors(predicted, truth, train):
    return None  # your answer here


exercises.check(row_errors)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(predicted, truth, train):
    misses = (predicted - truth[-len(predicted) :]) / train.std(axis=0)
    return (misses**2).mean(axis=1)


exercises.verify("row_errors", solution)

# %% [markdown]
# **Step 3.** Two models have step 2's errors on the same rows. A row's *gain* is the simple
# model's error minus the other's, divided by the simple model's mean error (its MSE), so the mean
# gain is the skill. Return `(skill, standard_error)`. The standard error is the gains' standard
# deviation, divided by the square root of their number.


# %%
def skill_with_error(errors, simple_errors):
    return None  # your answer here


exercises.check(skill_with_error)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(errors, simple_errors):
    gains = (simple_errors - errors) / simple_errors.mean()
    return gains.mean(), gains.std() / np.sqrt(len(gains))


exercises.verify("skill_with_error", solution)

# %% [markdown]
# The rival is a linear model with the same window and the same safety net.


# %%
def draw_skill(ax, reservoir, train, val, test):
    linear = qh.Forecaster("passthrough", window=reservoir.window).fit(train, val)
    aheads = [k for k in [1, 2, 5, 10, 20, 40] if k == 1 or reservoir.window + k < len(test) / 2]
    known, truth, skills = train.to_numpy(), test.to_numpy(), []
    for k in aheads:
        with warnings.catch_warnings(action="ignore"):  # the net catches what diverges
            guesses = [each.predict(test, k).to_numpy(copy=True) for each in (reservoir, linear)]
        errors = [row_errors(np.array(safety_net(each, known)), truth, known) for each in guesses]
        skills.append(skill_with_error(*np.array(errors)))
    means, standard_errors = np.transpose(skills)
    ax.errorbar(aheads, means, 2 * standard_errors, fmt="o-", capsize=4)
    ax.axhline(0, color="grey")
    ax.set(xscale="log", xlabel="rows ahead")
    ax.set_xticks(aheads, aheads)
    ax.minorticks_off()
    return means, standard_errors


# %%
if exercises.passed(safety_net, row_errors, skill_with_error):
    left, right = plt.subplots(1, 2, sharey=True, figsize=(9.6, 3.8), layout="constrained")[1]
    laser_skill = draw_skill(left, laser_model, laser_train, laser_val, laser_test)
    my_skill = draw_skill(right, model, train, val, test)
    left.set(title="the laser", ylabel="skill against a linear model")
    right.set(title="your file")

# %% [markdown]
# The bars reach two standard errors each way, even past the limit of 1, and a gain is clear only
# if its whole bar is above zero. On the laser the skill starts above 0.9, and with the net about
# half of it is left at 40 rows ahead. For the example weather it stays near zero.
#
# Two cautions. Neighbouring rows' errors are alike, so the bars are too short, the more so further
# ahead: distrust a small gain there, such as the weather's at 40 rows. And a series with a trend
# rightly leaves its training range, so the net harms it.

# %% [markdown]
# ## Recap
#
# - Read, split, tune, and compare with persistence and a linear model before you trust a forecast.
# - Nonlinear features help where the data is nonlinear and not too noisy, as with the laser.
#
# That is the end of the course. Try your skills on unnamed systems in the
# [class competition](../docs/competition.md). The [teaching guide](../docs/teaching.md) has a
# capstone project, and the [glossary](../docs/glossary.md) ends with further reading. Back to
# [the map](00_start.ipynb).
