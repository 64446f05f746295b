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
# # Is it the photons?
#
# **You will be able to**
#
# - compare feature maps fairly, through one interface;
# - test whether a model has learnt the attractor itself;
# - say what noise in the data does to a ranking.
#
# **Time:** 45 minutes, and 25 for the lab. **Builds on:** [lesson 5](05_rollout.ipynb).

# %%
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import factorial
from sklearn.kernel_approximation import RBFSampler
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

import qorc_helpers as qh
from qorc_helpers import baselines, exercises, explorers, plots
from qorc_helpers.exercises.lesson_06 import quick_enough

plots.use_style()
train, val, test = qh.split(qh.load_dataset("lorenz"), train=700, val=150)

# %% [markdown]
# ## Swap the features, keep the rest
#
# The reservoir is a sum of waves with random coefficients. We can make waves without photons:
# **random Fourier features** are $\cos(k \cdot \text{state} + b)$, with each $k$ drawn from a
# Gaussian and each $b$ at random. `Forecaster` takes any scikit-learn *transformer*, an object with
# `fit` and `transform`, so only one argument changes. `gamma` sets how large the $k$ are, much like
# our input scale. scikit-learn's `RBFSampler` draws $k$ and $b$. We write its `transform` out, as
# its own spends most of a free run on checking its input.


# %%
class RandomWaves(RBFSampler):
    def transform(self, states):
        k, b = self.random_weights_, self.random_offset_
        return np.cos(states @ k + b) * (2 / len(b)) ** 0.5


waves = qh.Forecaster(RandomWaves(n_components=330, gamma=0.02, random_state=0)).fit(train, val)
photons = qh.Forecaster(qh.PhotonicReservoir()).fit(train, val)
both = {"330 random waves": waves, "330 photonic features": photons}
plots.scores({name: qh.valid_times(model, test, 0.9056) for name, model in both.items()})

# %% [markdown]
# The classical features do at least as well. But one setting each is not a comparison.
#
# ## A fair contest
#
# Everyone gets the same rows, at most 330 features, and six settings to try on the validation rows.
#
# | Contender | What it is |
# | --- | --- |
# | persistence | the guess that nothing changes; it has no settings |
# | linear | ridge on the last few states, with no features |
# | MLP alone | lesson 4's quick network on the state, with no reservoir |
# | NVAR | nonlinear vector autoregression: products of one degree of the last few states, as in the library ReservoirPy |
# | NVAR, all degrees | the same with the lower degrees too |
# | echo state network | ReservoirPy's classical reservoir, a random network with feedback, run over the last four states |
# | polynomials | all products of x, y and z up to some degree |
# | random Fourier | the random waves above |
# | distinguishable photons | our circuit, with no interference between photons |
# | identical photons | our circuit as it is: 8 modes, 4 photons |
# | post-selected laser | our circuit, with all four photons entering one mode |
#
# The last is our control with **classical light**. A laser pulse holds a random number of photons.
# Keep only the pulses that hold four, and you have exactly this input. Each photon then picks its
# exit on its own, with chances set by how an ordinary wave shares out its power.
#
# `qh.search` tries the settings and returns the best model; lesson 10 looks inside it.

# %%
best, times = {}, {}
for name, (model, grid) in qh.progress(baselines.contenders().items()):
    best[name] = qh.search(model, grid, train, val)
    times[name] = qh.valid_times(best[name], test, 0.9056)
plots.scores(times)

# %% [markdown]
# Six contenders end between about 25 and 28 Lyapunov times, and the photons are not in front.
# Distinguishable photons do as well as identical ones, so the Hong-Ou-Mandel effect is not the
# cause. The laser does about as well too, so we did not even need single photons. What the six
# share is hundreds of smooth features and an exact solve, which takes them close to the 16 digits
# of a floating-point number.
#
# ## Luck and size
#
# A random circuit could be a lucky one. `qh.sweep` tries ten seeds at each of four sizes, written
# (modes, photons). Beside them run about as many random waves, and polynomials. To keep it quick,
# the scales are fixed and there are 20 starts.


# %%
def median_time(features):
    model = qh.Forecaster(features).fit(train, val)
    return qh.valid_times(model, test, 0.9056, n_starts=20).median()


def trial(size, seed):
    n = math.comb(sum(size) - 1, size[1])  # the number of outcomes, from lesson 3
    photonic = median_time(qh.PhotonicReservoir(*size, random_state=seed))
    random = median_time(RandomWaves(n_components=n, gamma=0.02, random_state=seed))
    return {"n": n, "identical photons": photonic, "random Fourier": random}


trials = qh.sweep(trial, {"size": [(6, 2), (6, 3), (6, 4), (8, 4)], "seed": range(10)})

# %%
by_size = trials.groupby("n")[["identical photons", "random Fourier"]]
degrees = {
    math.comb(d + 3, 3) - 1: PolynomialFeatures(d, include_bias=False) for d in (3, 5, 7, 10)
}
polynomials = pd.Series({n: median_time(f) for n, f in degrees.items()}, name="polynomials")
table = pd.concat([by_size.median(), polynomials], axis=1, sort=True)
plots.lines(table, "number of features", plots.VALID_TIME)
for name, colour in zip(by_size.min(), ["C0", "C1"], strict=True):
    low, high = by_size.min()[name], by_size.max()[name]
    plt.fill_between(low.index, low, high, color=colour, alpha=0.2, linewidth=0)

# %% [markdown]
# The bands span the ten seeds. The number of features matters far more than the seed, or the kind
# of feature.
#
# ## Did it learn the attractor?
#
# A model could follow one path and still have the wrong dynamics. So we let the photonic model run
# for 50,000 steps and apply a test that Lorenz devised: plot each peak of z against the peak
# before it. This is the **return map**.


# %%
def peaks(z):
    before, at, after = z[:-2], z[1:-1], z[2:]
    top = (at > before) & (at > after)
    before, at, after = before[top], at[top], after[top]
    return at + (after - before) ** 2 / (8 * (2 * at - before - after))  # the top of a parabola


long_run = photons.rollout(val, 50_000)
learnt, true = peaks(long_run["z"].to_numpy()), peaks(test["z"].to_numpy())

# %%
plt.plot(learnt[:-1], learnt[1:], ".", markersize=9, label=f"model, {len(long_run):,} steps")
plt.plot(true[:-1], true[1:], "+", color="black", markersize=4, label="truth")
plt.gca().set(xlabel="a peak of z (a.u.)", ylabel="the next peak (a.u.)")
plt.legend()
plt.show()

# %% [markdown]
# The model stays on the attractor and draws the same tent.
#
# A sharper test is the **Lyapunov spectrum**. A small ball of states is stretched in one direction,
# keeps its length along the path, and is flattened in the third. The three rates are the Lyapunov
# exponents. `qh.lyapunov_spectrum` measures them by nudging the model; the published values are
# from Sprott.

# %%
spectrum = qh.lyapunov_spectrum(photons, val, n_steps=40_000)
rounded = spectrum.round(1) + 0  # adding 0 turns -0.0 into 0.0
published = np.array([0.9056, 0, -14.5723])
pd.DataFrame({"model": rounded, "published": published}, ["stretch", "along", "flatten"])

# %% [markdown]
# All three agree, even the flattening onto the attractor, which the data shows only faintly.
#
# ## Now add noise
#
# Measurements are never exact. We add Gaussian noise of 1% of each column's standard deviation to
# the training and validation rows, and tune everyone again. Forecasts still start from clean
# states, so we see what the noise does to the *model*.

# %%
rng = np.random.default_rng(0)
noisy = [
    part + 0.01 * train.std().to_numpy() * rng.normal(size=part.shape) for part in (train, val)
]
noisy_times = {}
for name, (model, grid) in qh.progress(baselines.contenders().items()):
    noisy_times[name] = qh.valid_times(qh.search(model, grid, *noisy), test, 0.9056)
plots.scores(noisy_times)

# %% [markdown]
# The large leads have gone. Apart from persistence and the linear model, all now last between
# about 2 and 4 Lyapunov times. NVAR, far behind on clean data, is level with the large feature
# maps: a ranking on exact data says little about measured data.
#
# **Predict, then move the slider.** How many Lyapunov times does each factor of ten in noise cost?
# Below which level does the noise stop mattering to these smaller models?

# %% tags=["nbval-ignore-output"]
explorers.observation_noise.show()

# %% [markdown]
# From $10^{-5}$ up, each factor of ten costs roughly two Lyapunov times, one digit's worth. At
# $10^{-6}$ and below, the models' own errors are the larger, and the noise hardly matters.

# %% [markdown]
# ## Warm-ups
#
# **1.** To match sizes we had to count polynomial features. Two variables up to degree 2 give five:
# $x$, $y$, $x^2$, $xy$, $y^2$. How many do `n_columns` variables give, up to `degree`? Count as for
# photon patterns: the factors are the photons, and the modes are the variables and the number 1.


# %%
def count_monomials(n_columns, degree):
    return None  # your answer here


exercises.check(count_monomials)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(n_columns, degree):
    return math.comb(n_columns + degree, degree) - 1  # without the product of ones alone


exercises.verify("count_monomials", solution)

# %% [markdown]
# **2.** The attractor is thicker than a surface but has no volume. Its *Kaplan-Yorke dimension* is
# $2 + (\lambda_1 + \lambda_2) / |\lambda_3|$, with the three `exponents` $\lambda$. Compute it,
# then try it on `spectrum`; the published value is 2.062.


# %%
def kaplan_yorke(exponents):
    return None  # your answer here


exercises.check(kaplan_yorke)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(exponents):
    return 2 + (exponents[0] + exponents[1]) / abs(exponents[2])


exercises.verify("kaplan_yorke", solution)

# %% [markdown]
# ## Lab: a rival made of classical light
#
# Build a contender with no single photons in it: a laser, our interferometer, and a power meter on
# each of its eight exits. A laptop does the rest. Then tune it like the others, and race it against
# the photons.

# %% [markdown]
# **Step 1.** A wave enters mode 0 of the interferometer `U`, so its amplitudes become `U[:, 0]`.
# Each mode's amplitude is multiplied by $e^{i\,\text{phase}}$, and the wave crosses `U` again.
# `phases` has the shape (rows, modes). Return the power at each exit, the squared size of its
# amplitude, in the same shape.


# %%
def exit_powers(phases, U):
    return None  # your answer here


exercises.check(exit_powers)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(phases, U):
    inside = U[:, 0] * np.exp(1j * phases)
    return abs(inside @ U.T) ** 2


exercises.verify("exit_powers", solution)

# %% [markdown]
# **Step 2.** Eight powers are few features, so multiply them. If $n$ photons each pick exit $j$
# with the chance $q_j$, the pattern $(k_1, k_2, \dots)$ has the probability
#
# $$n! \; \frac{q_1^{k_1}}{k_1!} \, \frac{q_2^{k_2}}{k_2!} \cdots$$
#
# `powers` holds the $q$, as (rows, modes), and `patterns` the $k$, as (patterns, modes). $n$ is a
# pattern's sum. Return the probabilities as (rows, patterns). Loops are too slow for the race, so
# use none: `powers[:, None, :] ** patterns` has the shape (rows, patterns, modes), and `factorial`
# works on arrays.


# %%
def pattern_chances(powers, patterns):
    return None  # your answer here


exercises.check(pattern_chances)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(powers, patterns):
    factors = powers[:, None, :] ** patterns / factorial(patterns)
    return factorial(patterns.sum(axis=1)) * factors.prod(axis=2)


exercises.verify("pattern_chances", solution)

# %% [markdown]
# **Step 3.** Some starts are hard for every model, so compare start by start. `mine` and `theirs`
# are arrays of valid times from the same starts. Return the share of starts that you win. A tie
# counts as half a win.


# %%
def win_share(mine, theirs):
    return None  # your answer here


exercises.check(win_share)


# %% jupyter={"source_hidden": true} tags=["solution"]
# Solution (click to unfold)
def solution(mine, theirs):
    return np.mean(mine > theirs) + np.mean(mine == theirs) / 2


exercises.verify("win_share", solution)

# %% [markdown]
# `FunctionTransformer` makes a transformer of any function. Yours gets the same six scales as the
# photons, and the same starts. **Predict, then run.** How far do the power meters get alone?


# %%
def laser_features(states, scale, chances, patterns):
    U = photons.features_.unitaries_[0]
    phases = np.pad(scale * states, [(0, 0), (0, len(U) - 3)])  # the other modes get no data
    return chances(np.array(exit_powers(phases, U)), patterns)


def laser_times(chances, patterns):
    scales = [0.04, 0.08, 0.15, 0.25, 0.4, 0.6]
    settings = [{"scale": scale, "chances": chances, "patterns": patterns} for scale in scales]
    grid = {"features__kw_args": settings}
    tuned = qh.search(qh.Forecaster(FunctionTransformer(laser_features)), grid, train, val)
    return qh.valid_times(tuned, test, 0.9056)


# %%
if exercises.passed(exit_powers, pattern_chances, win_share):
    outcomes = np.array(photons.features_.outcomes_)
    chances = quick_enough(pattern_chances, outcomes)  # yours, unless it would take too long
    meters = laser_times(chances, np.eye(outcomes.shape[1], dtype=int))  # one photon: the powers
    products, rival = laser_times(chances, outcomes), times["identical photons"]
    plots.scores({"your power meters": meters, "your products": products, "photons": rival})
    share = win_share(products.to_numpy(), rival.to_numpy())
    plt.title(f"Your products beat the photons from {share:.0%} of the starts")

# %% [markdown]
# The powers alone last about one Lyapunov time. Their products last about 25, and from some starts
# they beat the photons. They are the very features of the post-selected laser: counting four
# photons at once is one way to multiply four powers, and a laptop is another.

# %% [markdown]
# ## Recap
#
# - With exact probabilities, the photonic reservoir is a good feature map, and no better than
#   classical ones of its size. Laser light in the same circuit does about as well.
# - It learns the dynamics: the return map and the Lyapunov spectrum match.
# - Noise in the data removes the lead of all the precise models.
#
# The [results page](../docs/results.md#photons-beside-classical-features) has this contest over ten
# seeds. **Next:** [a real chip](07_hardware.ipynb).
