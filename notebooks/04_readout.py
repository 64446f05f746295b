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
# **Time:** 45 minutes. **Builds on:** [lesson 3](03_features.ipynb).

# %% slideshow={"slide_type": "skip"}
import numpy as np
import pandas as pd
import torch
from scipy.integrate import solve_ivp
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import qorc_helpers as qh
from qorc_helpers import exercises, explorers, plots

plots.use_style()
torch.set_num_threads(1)  # more threads only slow so small a network down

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
# optimiser Adam takes a small step downhill. One pass over all examples is an **epoch**.

# %% slideshow={"slide_type": "slide"}
torch.manual_seed(0)
network = nn.Sequential(nn.Linear(6, 64), nn.ReLU(), nn.Linear(64, 3)).double()
optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)  # lr: the learning rate, or step size
batches = DataLoader(TensorDataset(*tensors["train"]), batch_size=32, shuffle=True)
loss = nn.MSELoss()

# %%
history = []
for _ in qh.progress(range(200), "epochs"):
    for inputs, targets in batches:
        optimiser.zero_grad()
        loss(network(inputs), targets).backward()  # the gradient
        optimiser.step()  # one step downhill
    history.append({k: loss(network(X), Y).item() for k, (X, Y) in tensors.items() if k != "test"})

# %% slideshow={"slide_type": "slide"}
plots.lines(pd.DataFrame(history, index=range(1, 201)), "epoch", "MSE (z-scores)", log="y")

# %% [markdown]
# Both curves fall together. Had the validation curve turned upward, the network would be learning
# its training rows by heart: **overfitting**.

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
assert 0.0022 < scores["test", "MSE"].mean() < 0.0088
scores.loc["mean"] = scores.mean()
scores.round(3)

# %% [markdown]
# The tutorial reports a test MSE of 0.0044, averaged over x, y and z. Our mean agrees.

# %% slideshow={"slide_type": "slide"}
everything = pd.concat(predicted.values())
plots.series(series, {"one step ahead": everything}, borders=[val.index[0], test.index[0]])

# %% [markdown]
# It looks perfect on all three parts. Be wary: each point starts from the *true* previous row, and
# almost any model looks good like that. Lesson 5 sets a harder test.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How many hidden units?
#
# The explorer retrains at every move. To be quick it uses `qh.MLPReadout`, which differs in three
# ways: it predicts the *change* of state, its units are smooth (tanh), and its optimiser, L-BFGS,
# looks at all examples at once. It shows validation rows, since we are choosing a setting.

# %% [markdown]
# **Predict, then move the slider.** Does the error keep falling as the hidden layer grows?

# %% tags=["nbval-ignore-output"]
explorers.hidden_size.show()

# %% slideshow={"slide_type": "slide"}
quick = {n: qh.Forecaster(small, qh.MLPReadout(n)).fit(train) for n in [2, 4, 8, 16, 32, 64, 128]}
by_size = pd.Series({n: qh.errors(m.predict(val), val)["MSE"].mean() for n, m in quick.items()})
plots.lines(by_size, "hidden units", "mean validation MSE (a.u.)", log="xy")
assert by_size[2] > 50 * by_size[16] and by_size[128] > by_size[16] / 10

# %% [markdown]
# The error falls steeply and then levels off. Past about 32 units the limit is not the size of the
# network but how far the optimiser gets in its fixed number of steps.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## No loop at all: ridge regression
#
# With enough features the readout needs no hidden layer. One weighted sum per column will do, and
# the best weights $w$ can be solved for directly. **Ridge regression** minimises
#
# $$|Xw - Y|^2 + \alpha\,|w|^2 ,$$
#
# where $X$ holds the inputs and $Y$ the changes of state. The **ridge strength** $\alpha$ penalises
# large weights, which holds overfitting back. We take the 330 features of lesson 0, and make each a
# z-score.

# %%
large = qh.PhotonicReservoir(n_modes=8, n_photons=4).fit(train)
(X, Y), (X_val, Y_val) = examples(train, large), examples(val, large)
Y, Y_val = Y - X[:, -3:], Y_val - X_val[:, -3:]  # the change: next state minus this state
X, X_val = (X - X.mean(0)) / X.std(0), (X_val - X.mean(0)) / X.std(0)
Y, Y_val = Y - Y.mean(0), Y_val - Y.mean(0)

# %% [markdown] slideshow={"slide_type": "slide"}
# The *singular value decomposition* splits $X$ into independent directions with strengths $s$, as
# in lesson 3. Plain least squares would multiply each by $1 / s$, which blows up the weak ones.
# Ridge multiplies by $s / (s^2 + \alpha)$.

# %%
left, s, right = np.linalg.svd(X, full_matrices=False)
mse = {}
for alpha in 10.0 ** np.arange(-20, 5, 2):
    w = right.T @ ((s / (s**2 + alpha))[:, None] * (left.T @ Y))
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
assert final["ridge, 330 features"] < 2e-4 < final["the true equations"] < 3e-4

# %% [markdown]
# Ridge is more than ten times better than the baseline. It even beats the true equations! That is a
# warning, not a triumph: `lorenz_1000` was made by a solver set to low accuracy, so its rows do not
# quite obey the equations. Scores near 2e-4 measure that solver. To go further we need better data.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Exercises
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
# ## Recap
#
# - The baseline's MLP reaches a one-step MSE of a few thousandths.
# - More features and ridge regression do better, with no training loop.
# - Errors in the data set a floor under every score.
#
# **Next:** [running freely](05_rollout.ipynb).
