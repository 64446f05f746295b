"""Figures of data. Each takes a DataFrame or a Series, with any names and any index."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.dates import date2num

from .timeline import Timeline, name_of

STYLE = Path(__file__).parents[1] / "course.mplstyle"
VALID_TIME = "valid time (Lyapunov times)"
UNNAMED = "value"  # what a Series without a name is called


def use_style() -> None:
    """Make every later figure large, and readable without colour vision."""
    plt.style.use(STYLE)


def _axes(ax: Any, height: float = 3.8) -> Any:
    return plt.subplots(figsize=(9.6, height), layout="constrained")[1] if ax is None else ax


def _panels(axes: Any, n: int, margin: float) -> np.ndarray:
    """The given axes, or `n` new ones above each other."""
    if axes is None:
        size = 9.6, margin + 1.2 * n
        axes = plt.subplots(n, sharex=True, figsize=size, layout="constrained")[1]
    return np.ravel(axes)


def _table(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.Series) and data.name is None:
        data = data.rename(UNNAMED)
    return pd.DataFrame(data).astype(float)


def _label(ax: Any, x: Any, y: Any) -> None:
    ax.set_xlabel(name_of(x), parse_math=False)
    ax.set_ylabel(name_of(y), parse_math=False)


def _legend_above(ax: Any, drawn: dict) -> None:
    """Name what was just `drawn`. By itself Matplotlib skips names that start with "_"."""
    earlier = dict(zip(*ax.get_legend_handles_labels(), strict=True))
    entries = earlier | drawn
    where = {"loc": "lower left", "bbox_to_anchor": (0, 0.98), "borderaxespad": 0}
    legend = ax.legend(list(entries), map(name_of, entries.values()), ncols=4, **where)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _matching(forecast: Any, truth: pd.DataFrame, label: Any) -> pd.DataFrame:
    """A forecast's columns, in the truth's order."""
    forecast = _table(forecast)
    single = forecast.shape[1] == truth.shape[1] == 1
    if forecast.columns.equals(truth.columns) or (single and UNNAMED in [*forecast, *truth]):
        return forecast
    if not truth.columns.isin(forecast.columns).all():
        raise ValueError(
            f"The forecast {label!r} has the columns {list(forecast)}, but the truth has "
            f"{list(truth)}. Give it the truth's names, or draw only the columns that both have."
        )
    return forecast.reindex(columns=truth.columns)


def series(
    truth: Any,
    forecasts: Mapping | None = None,
    borders: Sequence = (),
    unit: str = "a.u.",
    time_unit: str = "a.u.",
    axes: Any = None,
) -> None:
    """Each column against time, under any `forecasts`, with a line at each of the `borders`."""
    truth = _table(truth)
    paths = {label: _matching(path, truth, label) for label, path in (forecasts or {}).items()}
    time = Timeline(truth.index)
    axes = _panels(axes, truth.shape[1], 1.7)
    times = time.place(truth.index)
    starts = [time.place(path.index)[0] for path in paths.values() if len(path)]
    all_later = bool(starts) and (times < min(starts)).all()
    for i, (ax, name) in enumerate(zip(axes, truth.columns, strict=True)):
        column = truth.iloc[:, i].to_numpy()
        style = {"color": "black", "linestyle": "-", "linewidth": 1.1}
        (line,) = ax.plot(times, column, label="truth", **style)
        drawn = {line: "truth"}
        low, high = ax.get_ylim()  # the truth sets the scale, however far a forecast strays
        ax.set_ylim(low - (high - low) / 11, high + (high - low) / 11)
        for label, path in paths.items():
            (line,) = ax.plot(time.place(path.index), path.iloc[:, i], label=name_of(label))
            drawn[line] = label
        if all_later:  # but it says nothing of the scale after its end
            ax.autoscale(axis="y")
        for border in time.place(borders) if len(borders) else []:
            ax.axvline(border, color="grey", linewidth=2.5, alpha=0.7, linestyle="-")
        time.set_ticks(ax.xaxis)
        _label(ax, time.label(time_unit) if ax is axes[-1] else "", f"{name_of(name)}\n({unit})")
        if paths and i == 0:
            _legend_above(ax, drawn)


def forecast(
    history: Any,
    result: Any,
    truth: Any = None,
    title: str = "",
    unit: str = "a.u.",
    time_unit: str = "a.u.",
    axes: Any = None,
) -> None:
    """Each column of `history`, then a forecast in its band, over the `truth` if that is known.

    `result` is what `qh.forecast` returns, or anything with `values`, `lower` and `upper`.
    """
    history = _table(history)
    known = history
    if truth is not None:
        later = _matching(truth, history, "truth").set_axis(history.columns, axis=1)
        known = pd.concat([history, later])
    axes = _panels(axes, history.shape[1], 2.7)
    series(known, {"forecast": result.values}, history.index[-1:], unit, time_unit, axes)
    lower = _matching(result.lower, history, "lower")
    upper = _matching(result.upper, history, "upper")
    axes[0].lines[0].set_label("history" if truth is None else "truth")
    name = f"{100 * result.level:g}% band" if hasattr(result, "level") else "band"
    for i, ax in enumerate(axes):
        line = ax.lines[-2]  # the forecast; the border was drawn after it
        times, bounds = line.get_xdata(), (lower.iloc[:, i], upper.iloc[:, i])
        band = ax.fill_between(times, *bounds, color=line.get_color(), alpha=0.25, label=name)
        if len(times) == 1:  # one row makes neither a line nor an area
            line.set_marker("o")
            band.set_linewidth(8)
        ax.autoscale(axis="y")
    _legend_above(axes[0], {})
    if title:
        axes[0].set_title(name_of(title), parse_math=False, pad=28)


def attractors(paths: Mapping) -> None:
    """Three-column paths side by side in 3-D, each point coloured by its time."""
    tables = {title: _table(path) for title, path in paths.items()}
    for title, path in tables.items():
        if path.shape[1] != 3:
            raise ValueError(
                f"An attractor needs three columns, and {title!r} has {path.shape[1]}. "
                "Choose three, or draw it with plots.series."
            )
    figure = plt.figure(figsize=(5.6 * len(paths), 4.8), layout="constrained")
    for place, (title, path) in enumerate(tables.items(), start=1):
        ax: Any = figure.add_subplot(1, len(paths), place, projection="3d")
        ax.set_title(name_of(title), parse_math=False)
        x, y, z = (f"{name_of(name)} (a.u.)" for name in path)
        _label(ax, x, y)
        ax.set_zlabel(z, parse_math=False)
        ax.locator_params(nbins=4)
        ax.set_box_aspect(None, zoom=0.88)

        time = Timeline(path.index)
        times = time.place(path.index)
        colours = date2num(times) if time.kind == "dates" else times
        dots = ax.scatter(*path.to_numpy().T, c=colours, s=5, depthshade=False)
        bar = figure.colorbar(dots, shrink=0.6, pad=0.08)
        bar.set_label(time.label("a.u."), parse_math=False)
        time.set_ticks(bar.ax.yaxis)


def lines(table: Any, x: str, y: str, log: str = "", ax: Any = None) -> None:
    """One line per column against the index. `log` names the logarithmic axes: "x", "y", "xy"."""
    ax, table = _axes(ax), _table(table)
    time = Timeline(table.index)
    places, drawn = time.place(table.index), {}
    for (name, column), marker in zip(table.items(), cycle("os^Dv*")):
        known = column.notna().to_numpy()
        style = {"linestyle": "-"} if table.shape[1] == 1 else {}
        if known.sum() <= 20:
            style["marker"] = marker
        (line,) = ax.plot(places[known], column[known], label=name_of(name), **style)
        drawn[line] = name
    ax.set(**{f"{axis}scale": "log" for axis in log})
    if table.index.dtype.kind == "i" and "x" not in log:
        ax.locator_params("x", integer=True)
    time.set_ticks(ax.xaxis)
    _label(ax, f"{x} ({time.unit})" if time.unit else x, y)
    if table.shape[1] > 1:
        _legend_above(ax, drawn)


def _bar_name(key: Any) -> str:
    digits = isinstance(key, tuple) and all(part in range(10) for part in key)
    return "".join(map(str, key)) if digits else name_of(key)


def bars(table: Any, y: str = "probability", x: str = "photons per mode", ax: Any = None) -> None:
    """Grouped bars, one group per row. Rows named by tuples of digits are patterns: 101."""
    ax, table = _axes(ax), _table(table)
    places, width, drawn = np.arange(len(table)), 0.8 / table.shape[1], {}
    for i, ((name, column), hatch) in enumerate(zip(table.items(), cycle(["", "//", ".."]))):
        left = places - 0.4 + i * width
        style = {"align": "edge", "hatch": hatch, "edgecolor": "white"}
        drawn[ax.bar(left, column, width, label=name_of(name), **style)] = name
    ax.set_xticks(places, map(_bar_name, table.index), parse_math=False)
    _label(ax, x, y)
    if table.shape[1] > 1:
        _legend_above(ax, drawn)


def scores(results: Any, x: str = VALID_TIME, log: bool = False, ax: Any = None) -> None:
    """A row per model: a dot per value, a bar between the quartiles, and the median in figures."""
    rows = list(results.items() if hasattr(results, "items") else results)
    ax = _axes(ax, 1.2 + 0.42 * len(rows))
    for row, (_, values) in enumerate(rows):
        values = np.ravel(values)
        low, high = np.percentile(values, [25, 75], method="nearest")
        median = np.median(values)
        jitter = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
        ax.plot(values, row + jitter, ".", color="C1", alpha=0.5)
        ax.plot([low, high], [row, row], "-", color="C0", linewidth=3)
        ax.plot(median, row, "D", color="black")
        text = format(median, ".1f" if not log else ".2g" if 1e-3 <= median < 99 else ".1e")
        ax.text(1.01, row, text, transform=ax.get_yaxis_transform(), va="center")
    ax.set_yticks(range(len(rows)), [name_of(name) for name, _ in rows], parse_math=False)
    ax.set(ylim=(row + 0.6, -0.6), **{"xscale": "log"} if log else {"xlim": (0, None)})
    ax.set_xlabel(name_of(x), parse_math=False)
    ax.grid(axis="x", alpha=0.3)
    if log:  # whole decades, so that a small difference looks small
        low, high = np.log10(ax.get_xlim())
        ax.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
        ax.tick_params(axis="x", which="minor", labelbottom=False)


def heat_map(table: Any, x: str, y: str, label: str) -> None:
    """A table of errors as colours on a logarithmic scale, with each value written in."""
    table = _table(table)
    ax = _axes(None, 1.4 + 0.55 * len(table))
    image = ax.imshow(table, norm=LogNorm(), cmap="cividis", aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        colour = "white" if image.norm(value) < 0.55 else "black"
        ax.text(column, row, f"{value:.0e}", ha="center", va="center", color=colour)
    ax.set_xticks(range(table.shape[1]), map(name_of, table.columns), parse_math=False)
    ax.set_yticks(range(len(table)), map(name_of, table.index), parse_math=False)
    _label(ax, x, y)
    ax.figure.colorbar(image).set_label(name_of(label), parse_math=False)
