"""Lesson 14: the boundary that a reservoir draws between two moons."""

from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..plots.classes import boundary
from ..reservoir import PhotonicReservoir
from ..widgets import Explorer, Slider
from .shared import PHOTONS

__all__ = ["moons"]


def _draw_moons(figure: Figure, n_photons: int, input_scale: float) -> None:
    points, labels = make_moons(1200, noise=0.15, random_state=0)
    seen, unseen = (points[:200], labels[:200]), (points[200:], labels[200:])
    circuit = PhotonicReservoir(5, n_photons, input_scale)
    model = make_pipeline(circuit, StandardScaler(), RidgeClassifier(alpha=0.01)).fit(*seen)
    boundary(model, *seen, ax=figure.subplots())
    figure.suptitle(
        f"{len(circuit.outcomes_)} features. Accuracy: {model.score(*seen):.0%} on these points, "
        f"{model.score(*unseen):.0%} on new ones"
    )


moons = Explorer(
    _draw_moons,
    n_photons=PHOTONS._replace(start=3),
    input_scale=Slider("input scale (rad)", [0.01, 0.1, 0.3, 1.0, 2.0, 3.0, 10.0], 1.0),
)
