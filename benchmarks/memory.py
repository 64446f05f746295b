"""The reservoir with feedback, beside classical models. Every score is a median of five seeds.

A seed draws the series and the model. Settings are chosen for each seed on its validation rows.
ReservoirPy gets the loop's grid of input scales and gains, times three sizes of bias.
"""

from functools import partial

import numpy as np
import pandas as pd
import torch

import qorc_helpers as qh
from qorc_helpers import driven
from qorc_helpers.explorers.lesson_13 import signals_of_five_circuits
from qorc_helpers.photonics.eigentasks import usable_shares

from .common import seconds, show, spread

SEEDS = range(5)
SHOTS = [1e4, 1e6, 1e8]
BIASES = {"bias": [0.1, 0.3, 0.9]}
MEMRISTOR = 2.08e-5  # arXiv 2504.18694, as reproduced in merlinquantum/reproduced_papers


def capacities():
    def median(n_modes, **settings):
        loops = (qh.FeedbackReservoir(n_modes, random_state=seed, **settings) for seed in SEEDS)
        return np.median([qh.memory_capacity(loop).sum() for loop in loops])

    for m in [8, 16, 24]:
        row = {"Modes": m, "0.9 (m - 1)": 0.9 * (m - 1), "Exact": median(m)}
        row["No feedback"] = median(m, gain=0)
        yield row | {f"{shots:.0e} shots": median(m, shots=shots) for shots in SHOTS}


def winner(task, make, grid):
    """The settings and errors of the model with the least validation error."""
    tried = qh.sweep(lambda **settings: task.errors(make(**settings)), grid)
    return tried.loc[tried["validation"].idxmin()]


def tuned(label, make, grid, tasks, relative):
    """One row of a table. `relative` divides the MSE by the variance of the test rows."""
    winners = []
    for seed, task in zip(SEEDS, tasks, strict=True):
        seeded = partial(make, random_state=seed) if grid else make
        best = winner(task, seeded, grid)
        best["test"] /= task.outputs[task.test].var() if relative else 1
        winners.append(best)
    table = pd.DataFrame(winners)
    errors = table["test"]
    chosen = ", ".join(f"{name} {table[name].median():g}" for name in grid)
    extent = f"{errors.min():.2g} to {errors.max():.2g}"
    return {"Model": label, "Median": errors.median(), "Range": extent, "Median choice": chosen}


def narma10():
    row = partial(tuned, tasks=[driven.narma10(seed) for seed in SEEDS], relative=True)
    loop = partial(qh.FeedbackReservoir, 24)
    grid = {"input_scale": [2e-5, 2e-4, 2e-3], "gain": [0.7, 0.8, 0.85, 0.9]}
    yield row("Loop, exact", loop, grid)
    yield row("ReservoirPy", partial(driven.echo_state_network, 300), grid | BIASES)
    yield row("Quadratic on 23 lags", partial(driven.polynomial, 2, 23), {})
    yield row("Linear on 23 lags", partial(driven.polynomial, 1, 23), {})
    sampled = {1e4: [0.07, 0.1, 0.15], 1e6: [0.05, 0.07, 0.1], 1e8: [0.02, 0.03, 0.05]}
    for shots, scales in sampled.items():
        grid = {"input_scale": scales, "gain": [0.8, 0.85, 0.9, 0.95]}
        yield row(f"Loop, {shots:.0e} shots", partial(loop, shots=shots), grid)


def memristor():
    row = partial(tuned, tasks=[driven.memristor_task(seed) for seed in SEEDS], relative=False)
    loop = partial(qh.FeedbackReservoir, 12)
    gains = {"gain": [0.3, 0.45, 0.6, 0.75]}
    grid = {"input_scale": [2e-4, 2e-3, 0.02]} | gains
    yield row("Loop, exact, 78 features", loop, grid)
    yield row("ReservoirPy, 78 features", partial(driven.echo_state_network, 78), grid | BIASES)
    yield row("Cubic on five lags, 56 features", partial(driven.polynomial, 3, 5), {})
    yield {"Model": "Published, 3 features", "Median": MEMRISTOR, "Range": "", "Median choice": ""}
    grid = {"input_scale": [0.002, 0.05, 0.3]} | gains
    yield row("Loop, exact, 3 features", partial(qh.FeedbackReservoir, 3, 1), grid)
    grid = {"input_scale": [0.05, 0.1, 0.2, 0.3, 0.4], "gain": [0.45, 0.6, 0.75]}
    for size, make in {78: loop, 286: partial(qh.FeedbackReservoir, 11, 3)}.items():
        for shots in SHOTS:
            label = f"Loop, {shots:.0e} shots, {size} features"
            yield row(label, partial(make, shots=shots), grid)


def usable_features():
    for overlap in [1.0, 0.88, 0.0]:
        signals = signals_of_five_circuits(overlap)
        row = {"Indistinguishability": overlap}
        for shots in [1e2, 1e4, 1e6]:
            row[f"{shots:.0e} shots"] = spread(usable_shares(signals, shots).sum(axis=1))
        yield row


def step_times(n_steps=500):
    inputs = np.random.default_rng(0).normal(size=(n_steps, 1))
    loop = qh.FeedbackReservoir(16).fit(inputs)
    layer, drives = loop.reservoir_.layer_, torch.tensor(inputs @ loop.input_weights_)
    counts = torch.tensor(loop.outcomes_, dtype=torch.float64)
    rest, feedback = torch.tensor(loop.resting_means_), torch.tensor(loop.feedback_)

    @torch.no_grad()
    def with_merlin():
        means, rows = rest, []
        for drive in drives:
            rows.append(layer((drive + (means - rest) @ feedback)[None])[0])
            means = rows[-1] @ counts
        return torch.stack(rows).numpy()

    difference = np.abs(with_merlin() - loop.transform(inputs)).max()
    theirs, ours = 1e6 / n_steps * seconds(with_merlin, lambda: loop.transform(inputs))
    times = {"MerLin's layer (µs)": theirs, "Ours (µs)": ours, "Times faster": theirs / ours}
    yield times | {"Largest difference": difference}


if __name__ == "__main__":
    show("Memory capacity, two photons, default settings", capacities())
    show("NARMA10, test NMSE, at most 300 features", narma10())
    show("The memristor task, test MSE", memristor())
    show("Usable features of 56, without feedback", usable_features())
    show("A step at 16 modes", step_times())
