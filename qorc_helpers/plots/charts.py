"""The course's figures. Black is always the truth. Names from the data are drawn as plain text."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

STYLE = Path(__file__).parents[1] / "course.mplstyle"
VALID_TIME = "valid time (Lyapunov times)"


def use_style() -> None:
    """Make every later figure large, and readable without colour vision."""
    plt.style.use(STYLE)


def _axes(ax: Any, height: float = 3.8) -> Any:
    return plt.subplots(figsize=(9.6, height), layout="constrained")[1] if ax is None else ax


def _label(ax: Any, x: Any, y: Any) -> None:
    ax.set_xlabel(str(x), parse_math=False)
    ax.set_ylabel(str(y), parse_math=False)


def _legend(ax: Any, **where: Any) -> None:
    for text in ax.legend(**where).get_texts():
        text.set_parse_math(False)


def _legend_above(ax: Any) -> None:
    _legend(ax, loc="lower left", bbox_to_anchor=(0, 0.98), ncols=4, borderaxespad=0)


def series(
    truth: pd.DataFrame,
    forecasts: Mapping[str, pd.DataFrame] | None = None,
    borders: Sequence = (),
    unit: str = "a.u.",
    time_unit: str = "a.u.",
    axes: Any = None,
) -> None:
    """Each column against time, under any `forecasts`, with a line at each of the `borders`."""
    if axes is None:
        n = truth.shape[1]
        size = 9.6, 1.7 + 1.2 * n
        axes = plt.subplots(n, sharex=True, squeeze=False, figsize=size, layout="constrained")[1]
    axes = np.ravel(axes)
    for ax, (name, column) in zip(axes, truth.items(), strict=True):
        ax.plot(column, color="black", linestyle="-", linewidth=1.1, label="truth")
        ax.set_ylim(np.array(ax.get_ylim()) + np.ptp(column) * np.array([-0.1, 0.1]))
        for label, forecast in (forecasts or {}).items():
            ax.plot(forecast[name], label=label)
        for border in borders:
            ax.axvline(border, color="grey", linewidth=2.5, alpha=0.7, linestyle="-")
        _label(ax, "", f"{name}\n({unit})")
    dated = isinstance(truth.index, pd.DatetimeIndex)
    time = f"{truth.index.name or 'time'}" + ("" if dated else f" ({time_unit})")
    axes[-1].set_xlabel(time, parse_math=False)
    if dated:
        axes[-1].tick_params(axis="x", labelrotation=20)
    if forecasts:
        _legend_above(axes[0])


def attractors(paths: Mapping[str, pd.DataFrame]) -> None:
    """Three-column paths side by side in 3-D, each point coloured by its time."""
    figure = plt.figure(figsize=(5.6 * len(paths), 4.8), layout="constrained")
    for place, (title, path) in enumerate(paths.items(), start=1):
        ax: Any = figure.add_subplot(1, len(paths), place, projection="3d", title=title)
        dots = ax.scatter(*path.to_numpy().T, c=path.index, s=5, depthshade=False)
        x, y, z = (f"{name} (a.u.)" for name in path)
        _label(ax, x, y)
        ax.set_zlabel(z, parse_math=False)
        ax.locator_params(nbins=4)
        ax.set_box_aspect(None, zoom=0.88)
        figure.colorbar(dots, label="time (a.u.)", shrink=0.6, pad=0.08)


def lines(table: Any, x: str, y: str, log: str = "", ax: Any = None) -> None:
    """One line per column against the index. `log` names the logarithmic axes: "x", "y", "xy"."""
    ax, table = _axes(ax), pd.DataFrame(table)
    for (name, column), marker in zip(table.items(), cycle("os^Dv*")):
        column = column.dropna()
        style = {"linestyle": "-"} if table.shape[1] == 1 else {}
        ax.plot(column, marker=marker if len(column) <= 20 else None, label=str(name), **style)
    ax.set(**{f"{axis}scale": "log" for axis in log})
    if table.index.dtype.kind == "i" and "x" not in log:
        ax.locator_params("x", integer=True)
    _label(ax, x, y)
    if table.shape[1] > 1:
        _legend_above(ax)


def bars(table: Any, y: str = "probability", x: str = "photons per mode", ax: Any = None) -> None:
    """Grouped bars, one group per row. Rows named by tuples are shown as patterns: 101."""
    ax, table = _axes(ax), pd.DataFrame(table)
    places, width = np.arange(len(table)), 0.8 / table.shape[1]
    for i, ((name, column), hatch) in enumerate(zip(table.items(), cycle(["", "//", ".."]))):
        left = places - 0.4 + i * width
        ax.bar(left, column, width, align="edge", label=str(name), hatch=hatch, edgecolor="white")
    names = ["".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in table.index]
    ax.set_xticks(places, names, parse_math=False)
    _label(ax, x, y)
    if table.shape[1] > 1:
        _legend_above(ax)


def scores(results: Any, x: str = VALID_TIME, log: bool = False, ax: Any = None) -> None:
    """A row per model: a dot per value, a bar between the quartiles, and the median in figures."""
    ax = _axes(ax, 1.2 + 0.42 * len(dict(results)))
    for row, values in enumerate(map(np.ravel, dict(results).values())):
        low, high = np.percentile(values, [25, 75], method="nearest")
        median = np.median(values)
        jitter = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
        ax.plot(values, row + jitter, ".", color="C1", alpha=0.5)
        ax.plot([low, high], [row, row], "-", color="C0", linewidth=3)
        ax.plot(median, row, "D", color="black")
        text = format(median, ".1f" if not log else ".2g" if 1e-3 <= median < 99 else ".1e")
        ax.text(1.01, row, text, transform=ax.get_yaxis_transform(), va="center")
    ax.set_yticks(range(row + 1), list(dict(results)), parse_math=False)
    ax.set(ylim=(row + 0.6, -0.6), xlabel=x, **{"xscale": "log"} if log else {"xlim": (0, None)})
    ax.grid(axis="x", alpha=0.3)
    if log:  # whole decades, so that a small difference looks small
        low, high = np.log10(ax.get_xlim())
        ax.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
        ax.tick_params(axis="x", which="minor", labelbottom=False)


def heat_map(table: pd.DataFrame, x: str, y: str, label: str) -> None:
    """A table of errors as colours on a logarithmic scale, with each value written in."""
    ax = _axes(None, 1.4 + 0.55 * len(table))
    image = ax.imshow(table, norm=LogNorm(), cmap="cividis", aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        colour = "white" if image.norm(value) < 0.55 else "black"
        ax.text(column, row, f"{value:.0e}", ha="center", va="center", color=colour)
    ax.set_xticks(range(table.shape[1]), map(str, table.columns))
    ax.set_yticks(range(len(table)), map(str, table.index))
    _label(ax, x, y)
    ax.figure.colorbar(image, label=label)
