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
# # How do features become a prediction?
#
# **You will be able to**
#
# - train the baseline's neural network, and read its loss curves and errors;
# - replace it with ridge regression, which needs no training loop;
# - recognise when a score measures the data and not the model.
#
# **Time:** 50 minutes, and 30 for the lab. **Builds on:** [lesson 3](03_features.ipynb).

# %% slideshow={"slide_type": "skip"}
import numpy as np
import pandas as pd
import torch
from scipy.integrate import solve_ivp
from sklearn.linear_model import Ridge
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)  # more threads only slow so small a network down

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Where we are
#
# The readout turns features into the next state. It is the only part that learns.

# %%
plots.loop("readout")

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The examples
#
# As in the baseline, an input is the three unbunched features followed by the state itself, and its
# target is the next state. States are in z-scores.

# %%
series = qh.load_dataset("lorenz_1000")
train, val, test = qh.split(series)
parts = {"train": train, "val": val, "test": test}
mean, std = train.mean().to_numpy(), train.std(ddof=0).to_numpy()
small = qh.PhotonicReservoir(3, 2, input_scale=1.0, measurement="unbunched").fit(train)


# %%
def examples(part, reservoir):
    scaled = (part.to_numpy() - mean) / std
    return np.hstack([reservoir.transform(scaled[:-1]), scaled[:-1]]), scaled[1:]


tensors = {name: [torch.tensor(a) for a in examples(part, small)] for name, part in parts.items()}

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The baseline's network
#
# The readout is a **multilayer perceptron** (MLP): 64 weighted sums of the inputs, each passed
# through a ReLU, which sets negative values to 0, and then three weighted sums of those. The 64 are
# the **hidden units**.
#
# Training lowers the **loss**, here the mean squared error (**MSE**). For each batch of 32
# examples, torch finds the loss's slope with respect to each weight, its *gradient*, and the
# optimiser Adam takes a small step downhill, whose size is set by the **learning rate**. One pass
# over all examples is an **epoch**.


# %%
def train_network(n_hidden, learning_rate, batch_size, n_epochs):
    torch.manual_seed(0)
    n_inputs = tensors["train"][0].shape[1]
    mlp = nn.Sequential(nn.Linear(n_inputs, n_hidden), nn.ReLU(), nn.Linear(n_hidden, 3)).double()
    optimiser = torch.optim.Adam(mlp.parameters(), lr=learning_rate)
    batches = DataLoader(TensorDataset(*tensors["train"]), batch_size, shuffle=True)
    loss, losses = nn.MSELoss(), {"train": {}, "val": {}}
    for epoch in qh.progress(range(1, n_epochs + 1), "epochs"):
        for inputs, targets in batches:
            optimiser.zero_grad()
            loss(mlp(inputs), targets).backward()  # the gradient
            optimiser.step()  # one step downhill
        for name in losses:
            inputs, targets = tensors[name]
            losses[name][epoch] = loss(mlp(inputs), targets).item()
    return mlp, pd.DataFrame(losses)


# %% slideshow={"slide_type": "slide"}
network, history = train_network(n_hidden=64, learning_rate=1e-3, batch_size=32, n_epochs=200)
plots.lines(history, "epoch", "MSE (z-scores)", log="y")

# %% [markdown]
# Both curves fall together. Had the validation curve turned upward, the network would be learning
# its training rows by heart: **overfitting**.

# %% [markdown] slideshow={"slide_type": "slide"}
# **Predict, then move the sliders.** They train the same network afresh, from other random weights.
# Does a higher learning rate always end lower? Do smaller batches, or more units?

# %% tags=["nbval-ignore-output"]
explorers.training.show()

# %% [markdown] slideshow={"slide_type": "fragment"}
# Up to a rate of 0.0005 the curves are still falling at the end, so more units always help, and so
# do smaller batches, which take more steps per epoch. From 0.005 on the curves jump about, and
# batches of 16 end higher than batches of 64. At 0.1 every network ends far above the baseline,
# whose rate is 0.001. None overfits.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How good is one step?
#
# Back in the data's own units we take, for each column, the MSE and the mean absolute error
# (**MAE**), which is the average size of a miss.

# %%
predicted = {}
for name, part in parts.items():
    following = network(tensors[name][0]).detach().numpy()
    predicted[name] = pd.DataFrame(following * std + mean, part.index[1:], part.columns)
scores = pd.concat({name: qh.errors(predicted[name], series) for name in parts}, axis=1)
scores.loc["mean"] = scores.mean()
scores.round(3)

# %% [markdown]
# The tutorial reports a test MSE of 0.0044, averaged over x, y and z. Ours, in the last row, is
# close to that.

# %% slideshow={"slide_type": "slide"}
everything = pd.concat(predicted.values())
plots.series(series, {"one step ahead": everything}, borders=[val.index[0], test.index[0]])

# %% [markdown]
# It looks perfect on all three parts. Be wary: each point starts from the *true* previous row, and
# almost any model looks good like that. Lesson 5 sets a harder test.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How many hidden units?
#
# From here on our network is `qh.MLPReadout`, which needs no learning rate. It differs in three
# ways: it predicts the *change* of state, its units are smooth (tanh), and its optimiser, L-BFGS,
# looks at all examples at once. The explorer shows validation rows, since we are choosing a
# setting.

# %% [markdown]
# **Predict, then move the slider.** Does the error keep falling as the hidden layer grows?

# %% tags=["nbval-ignore-output"]
explorers.hidden_size.show()

# %% slideshow={"slide_type": "slide"}
quick = {n: qh.Forecaster(small, qh.MLPReadout(n)).fit(train) for n in [2, 4, 8, 16, 32, 64, 128]}
by_size = pd.Series({n: qh.errors(m.predict(val), val)["MSE"].mean() for n, m in quick.items()})
plots.lines(by_size, "hidden units", "mean validation MSE (a.u.)", log="xy")

# %% [markdown]
# These are all the slider's sizes, from 2 to 128. The error falls steeply and then levels off. Past
# about 32 units the limit is not the size of the network but how far the optimiser gets in its
# fixed number of steps.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## No loop at all: ridge regression
#
# With enough features the readout needs no hidden layer. One weighted sum per column will do, and
# the best weights $w$ can be solved for directly. **Ridge regression** minimises
#
# $$|Xw - Y|^2 + \alpha\,|w|^2 ,$$
#
# where $X$ holds the inputs and $Y$ the changes of state. The **ridge strength** $\alpha$ penalises
# large weights, which holds overfitting back. Our inputs are the 330 features of lesson 0 and the
# state. We make each a z-score, and take the mean off $Y$, so that the sums need no constant.

# %%
large = qh.PhotonicReservoir(n_modes=8, n_photons=4).fit(train)


def ridge_examples(part):
    inputs, following = examples(part, large)
    return inputs, following - inputs[:, -3:]  # the change: next state minus this state


# %%
(X, Y), (X_val, Y_val) = ridge_examples(train), ridge_examples(val)
centre, spread, offset = X.mean(axis=0), X.std(axis=0), Y.mean(axis=0)  # of training rows only
X, X_val = (X - centre) / spread, (X_val - centre) / spread
Y, Y_val = Y - offset, Y_val - offset

# %% [markdown] slideshow={"slide_type": "slide"}
# scikit-learn's `Ridge` solves this for a given $\alpha$; in the lab you will do so yourself. We
# try strengths over 24 decades.

# %%
mse = {}
for alpha in 10.0 ** np.arange(-20, 5, 2):
    w = Ridge(alpha, fit_intercept=False, solver="svd").fit(X, Y).coef_.T
    mse[alpha] = {"train": np.mean((X @ w - Y) ** 2), "val": np.mean((X_val @ w - Y_val) ** 2)}
plots.lines(pd.DataFrame(mse).T, "ridge strength alpha", "MSE (z-scores)", log="xy")

# %% [markdown]
# Too strong, and both errors are high. Too weak, and the training error falls while the validation
# error rises. `qh.Forecaster` does all of this, from scaling to picking $\alpha$ on `val`.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A floor that is not the model's
#
# How good could any model be? Let the true equations take the same test, solved very accurately.


# %%
def true_step(state):
    def rates(time, state):
        x, y, z = state
        return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]

    return solve_ivp(rates, series.index[:2], state, rtol=1e-10, atol=1e-10).y[:, -1]


equations = pd.DataFrame(map(true_step, test.to_numpy()[:-1]), test.index[1:], test.columns)

# %% slideshow={"slide_type": "slide"}
rivals = {
    "baseline": predicted["test"],
    "ridge, 330 features": qh.Forecaster().fit(train, val).predict(test),
    "the true equations": equations,
}
final = {name: qh.errors(rows, test)["MSE"].mean() for name, rows in rivals.items()}
plots.scores(final, "mean test MSE (a.u.)", log=True)

# %% [markdown]
# Ridge is more than ten times better than the baseline. It even beats the true equations! That is a
# warning, not a triumph: `lorenz_1000` was made by a solver set to low accuracy, so its rows do not
# quite obey the equations. Scores near 2e-4 measure that solver. To go further we need better data.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Warm-ups
#
# **1.** `predicted` and `truth` are arrays of shape (rows, columns). Return the MSE of each column.


# %%
def column_mse(predicted, truth):
    return None  # your answer here


exercises.check(column_mse)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(predicted, truth):
    return ((predicted - truth) ** 2).mean(axis=0)


exercises.verify("column_mse", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **2.** How many numbers does an MLP learn? Each hidden unit and each output is a weighted sum of
# the layer before it, plus a constant of its own, called the *bias*.


# %%
def count_weights(n_inputs, n_hidden, n_outputs):
    return None  # your answer here


exercises.check(count_weights)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(n_inputs, n_hidden, n_outputs):
    return (n_inputs + 1) * n_hidden + (n_hidden + 1) * n_outputs


exercises.verify("count_weights", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Lab: ridge, to the last digit
#
# Textbooks solve ridge with the *normal equations*, $(X^\top X + \alpha I)\,w = X^\top Y$. That
# squares the strength of each direction (lesson 3), so one at $10^{-8}$ sinks into rounding error.
# We want those directions.
#
# The *singular value decomposition* (SVD) keeps them. It writes $X = L\,\mathrm{diag}(s)\,R$, with
# the strengths $s$. Plain least squares would multiply each direction by $1 / s$, which blows up
# the weak ones. Ridge is gentler:
#
# $$w = R^\top\,\mathrm{diag}\Big(\frac{s}{s^2 + \alpha}\Big)\,\big(L^\top Y\big) .$$

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 1.** `X` has the shape (rows, features) and `Y` (rows, columns). Return $w$.
# `np.linalg.svd(X, full_matrices=False)` gives $L$, $s$ and $R$. Keep the formula's brackets: they
# change nothing on paper, but a computer that multiplies by $Y$ last loses the digits that we are
# after.


# %%
def ridge_weights(X, Y, alpha):
    return None  # your answer here


exercises.check(ridge_weights)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(X, Y, alpha):
    left, s, right = np.linalg.svd(X, full_matrices=False)
    return right.T @ np.diag(s / (s**2 + alpha)) @ (left.T @ Y)


exercises.verify("ridge_weights", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 2.** Turn the columns of `X` into z-scores, take each column's mean off `Y`, and get
# weights from `solve(X, Y, alpha)`, a function such as your `ridge_weights`. Then define the
# readout with an inner `def`, and return that *function*. It takes new rows of features, scales
# them as `X` was scaled, and predicts their `Y`, mean included.


# %%
def fit_readout(X, Y, alpha, solve):
    return None  # your answer here


exercises.check(fit_readout)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(X, Y, alpha, solve):
    centre, spread, offset = X.mean(axis=0), X.std(axis=0), Y.mean(axis=0)
    weights = solve((X - centre) / spread, Y - offset, alpha)

    def readout(rows):
        return (rows - centre) / spread @ weights + offset

    return readout


exercises.verify("fit_readout", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# **Step 3.** `readouts` is a list of such functions. Return the MSE of each on the examples `X` and
# `Y`, averaged over rows and columns.


# %%
def readout_errors(readouts, X, Y):
    return None  # your answer here


exercises.check(readout_errors)


# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"} tags=["solution"]
# Solution (click to unfold)
def solution(readouts, X, Y):
    return [np.mean((readout(X) - Y) ** 2) for readout in readouts]


exercises.verify("readout_errors", solution)

# %% [markdown] slideshow={"slide_type": "slide"}
# Here is the better data: `lorenz`, the series of lesson 0, which has no solver error. Your SVD
# competes with the normal equations on its validation rows.


# %%
def normal_equations(X, Y, alpha):
    return np.linalg.lstsq(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ Y)[0]


exact_train, exact_val, _ = qh.split(qh.load_dataset("lorenz"), train=700, val=150)

# %%
if exercises.passed(ridge_weights, fit_readout, readout_errors):
    alphas = 10.0 ** np.arange(-30, 1, 2)
    curves = pd.DataFrame(index=alphas)
    for label, solve in {"your SVD": ridge_weights, "normal equations": normal_equations}.items():
        readouts = [fit_readout(*ridge_examples(exact_train), alpha, solve) for alpha in alphas]
        curves[label] = np.array(readout_errors(readouts, *ridge_examples(exact_val)))
    plots.lines(curves, "ridge strength alpha", "validation MSE (z-scores)", log="xy")

# %% [markdown]
# The two agree while $\alpha$ is large. Then the normal equations stall, and your SVD goes on to an
# MSE below 1e-24, more than a billion times lower. Lesson 5 turns those digits into time.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# - The baseline's MLP reaches a one-step MSE of a few thousandths.
# - More features and ridge regression do better, with no training loop.
# - Errors in the data set a floor under every score.
#
# **Next:** [running freely](05_rollout.ipynb).
