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
# - forecast a short, seasonal series, and say how far to trust the forecast;
# - do the same for your own CSV file, and download the result.
#
# **Time:** 45 minutes, and 25 for the lab. **Builds on:** lessons [9](09_memory.ipynb) and
# [10](10_benchmark.ipynb).

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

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
plots.series(laser.iloc[:1000].add_prefix("laser "), time_unit="rows")

# %% [markdown]
# The pulses grow, and then collapse without warning. `qh.tune` searches the window, the circuit and
# the input scale on the validation rows.

# %%
laser_model = qh.tune(laser_train, laser_val)
by_window = laser_model.search_.groupby("window")["error"].min()
plots.lines(by_window, "window (rows of the laser)", "best validation score (z-scores)", log="y")

# %% [markdown]
# A window of 8 to 12 rows does best: it holds a whole pulse. `search_` is the table of everything
# tried, best first. Its score joins the one-step MSE and the MSE of free runs, so lower is better.
#
# A score means little alone. `baselines.compare` sets it beside persistence and a tuned linear
# model, on the test rows.

# %%
laser_scores = baselines.compare(laser_model, laser_train, laser_val, laser_test)
plots.scores(laser_scores, "one-step test MSE on the laser (z-scores)", log=True)
print("The laser:", baselines.verdict(laser_scores))

# %% [markdown]
# On real, nonlinear data the reservoir has less than a tenth of the linear model's error. As lesson
# 6 showed, the credit goes to nonlinear features, not to photons. The printed *verdict* counts a
# gain only if it is over 10% and too large to be the luck of these test rows.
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
# ## A short series that grows
#
# Most real series are less kind than the laser: short, noisy, and with a trend and seasons. Here
# are 14 years of *simulated* monthly sales. We hide the last two years.

# %%
months = np.arange(168)
growth = 100 * 1.01**months
seasons = 1 + 0.25 * np.sin(2 * np.pi * months / 12)
luck = np.exp(np.random.default_rng(seed=2).normal(0, 0.02, len(months)).cumsum())
dates = pd.date_range("2011-01", periods=len(months), freq="MS", name="month")
sales = pd.DataFrame({"sales": growth * seasons * luck}, dates)
past, hidden = sales.iloc[:-24], sales.iloc[-24:]

# %% [markdown]
# A reservoir knows only the range that it was trained on, and these sales keep leaving it. So
# `qh.forecast` also tries *seasonal* models, which take out the growth and the seasons, learn what
# is left, and put them back.
#
# It judges each model by *trial forecasts*: fit on the earlier rows, start from many places in the
# later ones, and compare with what happened. Then it refits the chosen model on all rows.

# %%
outlook = qh.forecast(past, n_steps=24, level=0.9)
plots.forecast(past.iloc[-48:], outlook, truth=hidden, title="simulated sales", unit="items")

# %% [markdown]
# Left of the grey line are the last four known years. The forecast keeps the growth and the yearly
# wave. The shaded *band* is meant to hold 90% of the true values. Its width 12 months ahead follows
# from how far the trial forecasts missed 12 months ahead. Later months were missed by more, so it
# widens.
#
# Here it holds most of the hidden months. But neighbouring months miss together, so the 90% is an
# average over many series. Try other seeds: now and then the truth leaves the band for months. And
# no band foresees a kind of change that the past does not show.
#
# Which model made the forecast, and what did the photons add?

# %%
plots.scores(outlook.scores, "trial error on the sales (standard deviations)", log=True)
print("Simulated sales:", outlook.verdict)

# %% [markdown]
# The seasonal models have less than half the error of repeating last year, with photons or without.
# So here the photons add nothing, and that is the right answer: without its growth and seasons, this
# series is random, and nonlinear features have nothing to find. Many real series are like that.

# %% [markdown]
# ## Your file
#
# You need a CSV file with one row per time step, evenly spaced, and one to ten columns of numbers.
# A forecast takes at least 12 rows, and the lab 30.
# **Upload** it with the button, or give its **path**, as in `FilePicker("mine.csv")`. The latest
# wins, and the line under the button names it. Choose columns in the list (Ctrl-click or Cmd-click
# for several).
#
# - An upload can have 50 MB, or usually 10 MB on a server that this course did not set up. It is
#   kept until the kernel restarts, so Run All is safe.
# - If a file is ambiguous, the message names the keyword that settles it. Add that to the cell, as
#   in `FilePicker(missing=-999, fill="previous")`, and run it again.
#   [Reading your data](../docs/your-data.md) lists them.
#
# Until you choose a file, the picker offers four years of *simulated* daily weather.

# %% tags=["nbval-ignore-output"]
picker = widgets.FilePicker()
picker

# %% [markdown]
# Run the next cell after each choice. `n_steps` is the number of rows to forecast.


# %% tags=["nbval-ignore-output"]
def forecast_file(file, n_steps):
    result = qh.forecast(file.series, n_steps, level=0.9)
    print(f"{file.name}: {result.verdict}")
    recent = file.series.iloc[-max(120, 3 * n_steps) :]
    plots.forecast(recent, result, title=file.name, unit="as in file", time_unit="as in file")
    saved = qh.save_series(result.table(), f"{file.stem}-forecast.csv")
    print("Saved as", saved)
    return widgets.download_link(saved)


forecast_file(picker.read(), n_steps=30)

# %% [markdown]
# The forecast starts where the file ends, in the file's own units and times. It comes from the
# model that the verdict names. It cannot know future random swings, so for the example it is much
# smoother than the data, and the band allows for them.
#
# The saved file has the forecast and both edges of the band. Saving never replaces a file: a second
# run adds `-2` to the name. Binder keeps no files, so use the link before you leave.
#
# Outside this lesson, the whole job is three lines:
#
# ```python
# result = qh.forecast(qh.read_series("mine.csv"), n_steps=30)
# print(result.verdict)
# qh.save_series(result.table(), "mine-forecast.csv")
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
# it on `laser_scores["reservoir"]` and `laser_scores["linear"]`.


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
# The laser's verdict looks one row ahead. You will write your own, with error bars, and take it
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
# The rival is the same model without the circuit, so it is linear. It gets the same safety net.


# %%
def draw_skill(ax, reservoir, train, val, test):
    linear = clone(reservoir).set_params(features="passthrough").fit(train, val)
    aheads = [k for k in [1, 2, 5, 10, 20, 40] if k == 1 or reservoir.window_ + k < len(test) / 2]
    known, truth, skills = train.to_numpy(), test.to_numpy(), []
    for k in aheads:
        with warnings.catch_warnings(action="ignore"):  # the net catches what diverges
            guesses = [each.predict(test, k).to_numpy(copy=True) for each in (reservoir, linear)]
        errors = [row_errors(np.array(safety_net(each, known)), truth, known) for each in guesses]
        n_shared = min(map(len, errors))
        skills.append(skill_with_error(*(np.array(each)[-n_shared:] for each in errors)))
    means, standard_errors = np.transpose(skills)
    ax.errorbar(aheads, means, 2 * standard_errors, fmt="o-", capsize=4)
    ax.axhline(0, color="grey")
    ax.set(xscale="log", xlabel="rows ahead")
    ax.set_xticks(aheads, aheads)
    ax.minorticks_off()
    return means, standard_errors


# %%
if exercises.passed(safety_net, row_errors, skill_with_error):
    file = picker.read()
    train, val, test = qh.split(file.series)
    model = qh.tune(train, val)
    left, right = plt.subplots(1, 2, sharey=True, figsize=(9.6, 3.8), layout="constrained")[1]
    laser_skill = draw_skill(left, laser_model, laser_train, laser_val, laser_test)
    my_skill = draw_skill(right, model, train, val, test)
    left.set(title="the laser", ylabel="skill against a linear model")
    right.set_title(file.name, parse_math=False)

# %% [markdown]
# The bars reach two standard errors each way, even past the limit of 1, and a gain is clear only
# if its whole bar is above zero. On the laser the skill starts above 0.9, and with the net about
# half of it is left at 40 rows ahead. For the example weather it is near zero up to 10 rows.
#
# Two cautions. Neighbouring rows' errors are alike, so the bars are too short, the more so further
# ahead: distrust a small gain there, such as the weather's at 20 and 40 rows. And a series with a
# trend rightly leaves its training range, so the net harms it.
#
# Your file may show skill here although its verdict said that the photons added nothing. That
# verdict compared seasonal models, and `qh.tune` does not always pick one.

# %% [markdown]
# ## Recap
#
# - Nonlinear features help where the data is nonlinear and not too noisy, as with the laser.
# - On a short, seasonal series, the trend and the seasons matter more than the photons.
# - Trust a forecast as far as its errors on held-out rows allow: they give the verdict and the band.
#
# That is the end of the main course. Four optional tracks go on from here, in any order:
#
# - [12. Noise](12_noise.ipynb): forecast chaos from noisy measurements.
# - [13. Feedback](13_feedback.ipynb): give the reservoir a memory of its own.
# - [14. Classification](14_classification.ipynb): let an input drive a different output.
# - [15. A chip](15_chip.ipynb): go from a lab's counts to a forecast.
#
# Or try your skills on unnamed systems in the [class competition](../docs/competition.md). The
# [teaching guide](../docs/teaching.md) has a capstone project, and the
# [glossary](../docs/glossary.md) ends with further reading. Back to [the map](00_start.ipynb).
