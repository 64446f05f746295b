"""Drawings of the machine: the whole loop, and a circuit."""

from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path

from ..data import load_dataset

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#555555"
# In inches: the size of a stage's card, and the distance from one card to the next.
WIDTH, HEIGHT, PITCH = 1.3, 1.75, 1.63


# Each icon fills the square from -1 to 1.
def _point_on_attractor(ax: Any, row: int) -> None:
    x, _, z = load_dataset("lorenz").to_numpy()[:400].T
    x, z = x / 19, (z - 25) / 21
    ax.plot(x, z, "-", color=BLUE, linewidth=0.5, alpha=0.6)
    peak = z.argmax()
    ax.plot(x[peak + row], z[peak + row], "o", color=ORANGE, markersize=9, markeredgecolor="white")


def _dials(ax: Any) -> None:
    for x, y, angle in [(-0.52, 0.45, 0.8), (0.52, 0.45, 2.6), (0, -0.45, -0.6)]:
        ax.add_patch(Circle((x, y), 0.43, facecolor="white", edgecolor=BLUE, linewidth=1.5))
        tip = x + 0.36 * np.cos(angle), y + 0.36 * np.sin(angle)
        ax.plot([x, tip[0]], [y, tip[1]], "-", color=ORANGE, linewidth=2)


def _waveguides(ax: Any) -> None:
    x = np.linspace(-1, 1, 100)
    outer = 0.2 * np.exp(-(((np.abs(x) - 0.5) / 0.17) ** 2))
    inner = 0.2 * np.exp(-((x / 0.17) ** 2))
    for side in (1, -1):  # neighbouring guides bend together, and there the light mixes
        ax.plot(x, side * (0.72 - outer), "-", color=BLUE, linewidth=1.6)
        ax.plot(x, side * (0.24 + outer - inner), "-", color=BLUE, linewidth=1.6)
    ax.plot([-0.95, -0.95], [0.72, -0.24], "o", color=ORANGE, markersize=7)


def _histogram(ax: Any) -> None:
    for place, height in enumerate([0.7, 1.6, 0.4, 1.1, 0.25, 0.85]):
        ax.add_patch(Rectangle((-0.95 + 0.33 * place, -0.8), 0.25, height, color=BLUE, linewidth=0))


def _weighted_sums(ax: Any) -> None:
    inputs, outputs = np.linspace(-0.8, 0.8, 5), np.linspace(-0.5, 0.5, 3)
    for start, end in product(inputs, outputs):
        ax.plot([-0.75, 0.75], [start, end], "-", color=GREY, linewidth=0.5)
    ax.plot(np.full(5, -0.75), inputs, "o", color=BLUE, markersize=7)
    ax.plot(np.full(3, 0.75), outputs, "o", color=ORANGE, markersize=8)


STAGES: dict[str, tuple] = {
    "state": (partial(_point_on_attractor, row=-3), "x, y and z,\nnow"),
    "phases": (_dials, "each number\ndelays the light"),
    "chip": (_waveguides, "photons mix in\na fixed circuit"),
    "counts": (_histogram, "how often each\npattern shows"),
    "readout": (_weighted_sums, "weighted sums,\nfitted to data"),
    "next state": (partial(_point_on_attractor, row=-1), "x, y and z,\none step later"),
}


def _card(ax: Any, centre: float, name: str, marked: bool) -> None:
    icon, caption = STAGES[name]
    card = FancyBboxPatch((centre - WIDTH / 2, 0), WIDTH, HEIGHT, "round,pad=0,rounding_size=0.1")
    card.set(facecolor="#F6F7F9", edgecolor="#AAAAAA", linewidth=1)
    if marked:
        card.set(facecolor="#FFF3D6", edgecolor="black", linewidth=3)
        ax.text(centre, HEIGHT + 0.08, "▼ this lesson", ha="center", size=11, weight="bold")
    ax.add_patch(card)
    ax.text(centre, HEIGHT - 0.28, name, ha="center", size=13, weight="bold" if marked else None)
    ax.text(centre, 0.1, caption, ha="center", size=9.5, color="#222222")
    inset = ax.inset_axes([centre - 0.45, 0.5, 0.9, 0.9], transform=ax.transData)
    inset.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
    inset.set_axis_off()
    icon(inset)


def _arrow(ax: Any, *corners: tuple[float, float]) -> None:
    style: Any = {"arrowstyle": "-|>", "mutation_scale": 16, "color": GREY, "linewidth": 1.8}
    ax.add_patch(FancyArrowPatch(path=Path(corners), **style))


def loop(stage: str | Sequence[str] | None = None) -> None:
    """The forecaster's whole loop, with `stage` marked by a heavy frame and a label.

    `stage` is one of "state", "phases", "chip", "counts", "readout" and "next state", or a list.
    """
    marked = [] if stage is None else np.ravel(stage).tolist()
    for name in marked:
        if name not in STAGES:
            raise ValueError(f"There is no stage {name!r}. Choose from {list(STAGES)}.")

    bottom, top = -0.55, HEIGHT + (0.3 if marked else 0.08)
    ax = plt.figure(figsize=(9.6, top - bottom), layout="none").add_axes((0, 0, 1, 1))
    ax.set(xlim=(-4.8, 4.8), ylim=(bottom, top))
    ax.set_axis_off()
    centres = PITCH * (np.arange(len(STAGES)) - 2.5)
    for centre, name in zip(centres, STAGES, strict=True):
        _card(ax, centre, name, name in marked)
    for centre in centres[:-1]:
        start, end = centre + WIDTH / 2 + 0.04, centre + PITCH - WIDTH / 2
        _arrow(ax, (start, HEIGHT / 2), (end, HEIGHT / 2))
    first, last = centres[0], centres[-1]
    _arrow(ax, (last, -0.03), (last, -0.36), (first, -0.36), (first, -0.01))
    gap = {"facecolor": "white", "edgecolor": "none"}
    ax.text(0, -0.36, "the forecast goes round again", ha="center", va="center", size=11, bbox=gap)


def circuit(circuit: Any) -> None:
    """Perceval's drawing of a circuit, from anywhere in a cell."""
    import perceval as pcvl

    plt.close(plt.figure())  # start the backend out here: rc_context would undo its settings
    with redirect_stdout(StringIO()), plt.rc_context({"figure.dpi": 60}):  # it prints its canvas
        pcvl.pdisplay(circuit, output_format=pcvl.Format.MPLOT)
