"""From a folder of submissions to a marks table and a leaderboard."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure

from .. import progress
from ..plots import STYLE
from ..selection.score import steps_valid
from ..tables.saving import unused
from ..tables.tagged import as_text
from .files import EXPONENT, LEVELS, read

PAR = 75  # the points, out of 100, for matching a level's best reference model


def valid_times(forecasts: np.ndarray, futures: np.ndarray, std: np.ndarray) -> np.ndarray:
    """Each start's valid time, as `qorc_helpers.valid_times` defines it. NaN is a miss."""
    with np.errstate(over="ignore"):
        return steps_valid(((forecasts - futures) / std) ** 2) * EXPONENT


def marks_table(secret: Path, submissions: Path) -> pd.DataFrame:
    """One row for each reference model and each entry of `submissions`, best first."""
    futures = read(secret / "futures.csv")
    stds = json.loads((secret / "scales.json").read_text())

    def scored(path: Path) -> dict:
        forecasts = read(path)
        return {
            level: valid_times(forecasts[level], futures[level], stds[level]).mean()
            for level in LEVELS
        }

    rows = [
        {"name": path.stem, "kind": "reference", **scored(path)}
        for path in sorted(secret.glob("references/*.csv"))
    ]
    best = pd.DataFrame(rows)[list(LEVELS)].max()
    for path in progress(sorted(submissions.glob("[!.]*")), "Marking"):
        name = "".join(letter if letter.isprintable() else "?" for letter in path.name)
        try:
            result = scored(path)
        except (ValueError, OSError) as error:
            result = {"problem": str(error)}
        rows.append({"name": name, "kind": "student", **result})

    table = pd.DataFrame(rows, columns=["name", "kind", "mark", *LEVELS, "problem"])
    points = PAR * table[list(LEVELS)] / best
    table["mark"] = points.clip(upper=100).mean(axis=1).round(1)
    order = table.assign(uncapped=points.sum(axis=1))
    order = order.sort_values(["mark", "uncapped"], ascending=False)
    return table.loc[order.index].round(2).reset_index(drop=True)


def leaderboard(table: pd.DataFrame) -> Figure:
    """A row of bars for each row of the marks table. The figure grows with the class."""
    figure = Figure(figsize=(12, 1.3 + 0.27 * len(table)), layout="constrained")
    axes = figure.subplots(1, 1 + len(LEVELS), sharey=True)
    reference = table["kind"] == "reference"
    colours = np.where(reference, "0.65", "#0072B2")
    for ax, column in zip(axes, ["mark", *LEVELS], strict=True):
        bars = ax.barh(table.index, table[column].fillna(0), color=colours)
        labels = table[column].map("{:.1f}".format, na_action="ignore").fillna("")
        ax.bar_label(bars, labels, padding=3, fontsize=10)
        ax.set(title=column, xlabel="valid time\n(Lyapunov times)")
        ax.margins(x=0.2)
    axes[0].set(xlabel="out of 100", xlim=(0, 125), xticks=[0, 50, 100])
    for row in table.index[table["mark"].isna()]:
        axes[0].text(2, row, "could not be read", va="center", fontsize=10)
    names = table["name"].where(table["name"].str.len() <= 36, shortened(table["name"]))
    names = names.mask(reference, names + " (reference)")
    axes[0].set_yticks(table.index, names, parse_math=False)
    axes[0].set_ylim(len(table) - 0.4, -0.6)
    return figure


def shortened(names: pd.Series) -> pd.Series:
    return names.str[:22] + "…" + names.str[-13:]


def write_results(table: pd.DataFrame, folder: Path) -> Path:
    """Write marks.csv and leaderboard.png into a new folder, and return it."""
    folder = unused(folder)
    folder.mkdir()
    sheet = table.assign(name=table["name"].map(as_text))
    sheet.to_csv(
        folder / "marks.csv", index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC
    )
    with style.context(STYLE):
        leaderboard(table).savefig(folder / "leaderboard.png")
    return folder
