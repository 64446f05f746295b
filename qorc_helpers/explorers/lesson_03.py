"""Lesson 3: what more photons add to the features."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .. import plots
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import PHOTONS

__all__ = ["photons"]


def _draw_photons(figure: Figure, n_photons: int, measurement: str) -> None:
    scattered = np.random.default_rng(0).uniform(-np.pi, np.pi, (500, 3))
    reservoir = PhotonicReservoir(7, n_photons, 1.0, measurement=measurement)
    features = reservoir.fit_transform(scattered)
    strengths = np.linalg.svd(features - features.mean(axis=0), compute_uv=False)
    sweep = np.linspace(-np.pi, np.pi, 200)
    curves = pd.DataFrame(reservoir.transform(np.outer(sweep, [1, 0, 0])), sweep)
    left, right = figure.subplots(1, 2)
    curves /= curves.max()
    wiggliest = (curves.diff().diff().std() / curves.std()).round(9).nlargest(2).index
    plots.lines(curves[wiggliest], "first phase (rad)", "feature / its maximum", ax=left)
    left.get_legend().remove()
    relative = pd.Series(strengths / strengths[0], range(1, len(strengths) + 1)).clip(1e-17)
    plots.lines(relative, "direction (strongest first)", "strength (relative)", "y", right)
    right.set(ylim=(3e-18, 5), yticks=[1e-16, 1e-8, 1])
    figure.suptitle(f"{len(strengths)} features, {(relative > 1e-12).sum()} of them independent")


photons = Explorer(
    _draw_photons,
    n_photons=PHOTONS,
    measurement=Slider("measurement", ["fock", "unbunched", "mode_means"], "fock"),
)
