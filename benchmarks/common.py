"""What the benchmarks share."""

import time

import numpy as np
import pandas as pd

import qorc_helpers as qh
from tools.make_datasets import exact_lorenz

LORENZ = qh.split(qh.load_dataset("lorenz"), 700, 150)


def unseen_lorenz(n_rows=6000):
    """Another Lorenz trajectory, which no design choice or setting has met."""
    rows = exact_lorenz([-3, 5, 20], 500 + n_rows)[500:]
    return pd.DataFrame(rows, 0.03 * np.arange(n_rows), list("xyz"))


def show(title, rows):
    """Print a list of dicts as a Markdown table."""

    def cell(value):
        if not isinstance(value, float):
            return str(value)
        return "" if np.isnan(value) else format(value, ",.0f" if 1e3 <= value < 1e7 else ".3g")

    table = pd.DataFrame(rows).astype(object)
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    print(
        f"\n{title}\n",
        *(f"| {' | '.join(map(cell, line))} |" for line in lines),
        sep="\n",
        flush=True,
    )


def spread(values):
    return f"{np.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def quartiles(times):
    return "{1:.1f} ({0:.1f} to {2:.1f})".format(*np.percentile(times, [25, 50, 75]))


def z_mse(model, rows):
    return (qh.errors(model.predict(rows), rows)["MSE"] / model.std_**2).mean()


def seconds(*functions, rounds=5):
    """The median time of each function. They take turns, after one round of warming up."""
    times = np.empty((rounds + 1, len(functions)))
    for (turn, i), _ in np.ndenumerate(times):
        start = time.perf_counter()
        functions[i]()
        times[turn, i] = time.perf_counter() - start
    return np.median(times[1:], axis=0)
