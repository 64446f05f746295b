# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How far can you see?
#
# Three chaotic systems have no names and no published equations. Forecast each for as long as you
# can, and hand in one CSV file. Keep this notebook in the folder with the six data files.
#
# | Level | You see | Training rows |
# | --- | --- | --- |
# | `clean` | all three variables, to twelve digits | 300 |
# | `noisy` | all three, with 2% noise | 2,000 |
# | `hidden` | two of the three, with 0.01% noise | 2,000 |
#
# Each level has 40 separate *histories* of 100 rows. You forecast the 750 rows after each. Your
# score is the mean valid time, as in lesson 5, against the truth without noise. A Lyapunov time is
# 25 rows. Matching the best of the course's own models on a level earns 75 points, and lasting a
# third longer earns 100. Your mark is the mean of the three levels.
#
# Put your name below, and choose **Run All**. That already writes a file that can be marked.

# %%
import warnings

import pandas as pd

import qorc_helpers as qh
from qorc_helpers import competition, plots

plots.use_style()
warnings.simplefilter("ignore", qh.DivergenceWarning)  # the last cell counts these forecasts
warnings.filterwarnings("ignore", ".* lower bounds")  # see "Try it"
my_name = "your-name"

# %% [markdown]
# ## Look at the data

# %%
for level in competition.LEVELS:
    series, histories = competition.load(level)
    beginning = series.iloc[:300].add_prefix(f"{level} ").rename_axis("time")
    plots.series(beginning, time_unit="rows")

# %% [markdown]
# ## Your model
#
# This is the cell to change. The circuit is a small one, and the same for all levels.


# %%
def fit_model(level: str, series: pd.DataFrame) -> qh.Forecaster:
    n_train = len(series) * 4 // 5
    train, val = series.iloc[:n_train], series.iloc[n_train:]
    circuit = qh.PhotonicReservoir(n_modes=5, n_photons=3, input_scale=0.3)
    return qh.Forecaster(circuit, window=1).fit(train, val)


# %% [markdown]
# ## Try it
#
# You can't see the futures, so keep the last part of each training series from the model, and
# measure on that. The clean series is short: 120 rows are held back, so no trial on it can reach 5
# Lyapunov times. Once its dots lie evenly spaced, the forecasts outlast those rows. Then go by the
# table, the mean squared error of a single step.

# %%
trials, step_errors = {}, {}
for level in competition.LEVELS:
    series, histories = competition.load(level)
    n_seen = len(series) * 3 // 5
    model, test = fit_model(level, series.iloc[:n_seen]), series.iloc[n_seen:]
    trials[level] = qh.valid_times(model, test, competition.EXPONENT)
    step_errors[level] = qh.errors(model.predict(test), test)["MSE"]
plots.scores(trials)
pd.DataFrame(step_errors).style.format("{:.1e}", na_rep="")

# %% [markdown]
# ## Forecast, save and check
#
# Now fit on all the rows, and run freely from each history. Any method will do, as long as it gives
# a table or array of 750 rows for each. A forecast that diverges counts up to there.

# %%
forecasts = {}
for level in competition.LEVELS:
    series, histories = competition.load(level)
    model = fit_model(level, series)
    forecasts[level] = [model.rollout(history, competition.HORIZON) for history in histories]

# %% [markdown]
# `save` never overwrites: a second file gets a number. `check` reads the file just as the marking
# will, and says what is wrong with it. Hand in the file that it names. Forecasts that "break off"
# have diverged: expect that on `hidden` until you change the model.

# %%
path = competition.save(forecasts, f"{my_name}.csv")
competition.check(path)

# %% [markdown]
# ## What to try
#
# - **Clean:** more modes and photons, and another input scale (lessons 3 and 5). `fit` takes
#   one series, but a readout of your own (lesson 4) can learn from the histories too.
# - **Noisy:** the last row of a history is not the true state. A longer `window` lets the model
#   average the noise away (lesson 9), and a filter does it better (lesson 12).
# - **Hidden:** two numbers do not fix the state, so `window=1` can't work. Try 2 to 12 (lesson 9).
# - `qh.search` and `qh.tune` try settings for you (lesson 11). `tune` is one of the models to beat.
# - Other circuits (`random_state`) make other errors. Does the median forecast last longer?
