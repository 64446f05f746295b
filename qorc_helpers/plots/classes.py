"""Figures for classification: a decision boundary, and rows of small images."""

from collections.abc import Mapping, Sequence
from math import isqrt
from typing import Any

import matplotlib.pyplot as plt
import numpy as np


def boundary(model: Any, points: np.ndarray, labels: np.ndarray, ax: Any = None) -> None:
    """Points of two classes in a plane, over the regions in which a fitted model answers each."""
    if ax is None:
        _, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
    edges = np.linspace(points.min(axis=0) - 0.5, points.max(axis=0) + 0.5, 120)
    x, y = np.meshgrid(*edges.T)
    output = model.decision_function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    ax.contourf(x, y, output, [-np.inf, 0, np.inf], colors=["C0", "C1"], alpha=0.2)
    ax.contour(x, y, output, [0], colors="black", linewidths=1)
    for label, colour, marker in zip(model.classes_, ["C0", "C1"], "o^", strict=True):
        ax.scatter(*points[labels == label].T, s=18, color=colour, marker=marker, zorder=3)
    ax.set(xlabel="first coordinate (a.u.)", ylabel="second coordinate (a.u.)")


def gallery(rows: Mapping[str, np.ndarray], titles: Sequence) -> None:
    """Named rows of flattened square images, from 0 (white) to 1, with a title for each column."""
    figure = plt.figure(figsize=(9.6, 0.4 + 1.1 * len(rows)), layout="constrained")
    for row, (name, images) in enumerate(rows.items()):
        for column, (image, title) in enumerate(zip(images, titles, strict=True)):
            ax = figure.add_subplot(len(rows), len(titles), row * len(titles) + column + 1)
            ax.imshow(image.reshape(isqrt(image.size), -1), cmap="gray_r", vmin=0, vmax=1)
            ax.set(xticks=[], yticks=[], frame_on=False)
            ax.set_title(str(title) if row == 0 else "", parse_math=False)
            ax.set_ylabel(name.replace(" ", "\n") if column == 0 else "", parse_math=False)
