import bench
import numpy as np
import pytest

from qorc_helpers import explorers
from qorc_helpers.reservoir import PhotonicReservoir

says = pytest.mark.says


@says(r"came out, $\sin^2(\varphi/2)$")
def test_one_phase(lesson):
    assert np.allclose(lesson.exits["leaves by mode 0"], np.sin(lesson.angles / 2) ** 2)


@says("leave by different exits half the time", "Identical photons never leave by different exits.")
def test_hong_ou_mandel(lesson):
    assert np.allclose(lesson.pair.loc[1, 1][["identical", "distinguishable"]], [0, 0.5])


@says(
    "Every bar answers to every phase.",
    "three equal phases give exactly the bars of no phases at all",
)
def test_the_phase_sliders():
    options = explorers.phases.sliders["px0"].options
    grid = np.stack(np.meshgrid(options, options, options, indexing="ij"), axis=-1)
    bars = PhotonicReservoir(3, 2, 1.0).fit_transform(grid.reshape(-1, 3))
    bars = bars.reshape(*grid.shape[:3], 6)
    assert all(np.ptp(bars, axis=phase).min() > 1e-4 for phase in range(3))
    assert np.allclose(np.einsum("iiij->ij", bars), bars[0, 0, 0], rtol=0, atol=1e-12)
    assert bars.max() < 0.8  # the top of the figure


@says("The first two rows are the bars that the sliders started with.")
def test_merlin_agrees_with_the_sliders(lesson):
    starts = {name: slider.start for name, slider in explorers.phases.sliders.items()}
    explorers.phases.draw(figure := bench.Figure(), **starts)
    heights = [bar.get_height() for bar in figure.axes[0].patches]
    assert np.allclose(heights, lesson.probabilities[[1, 0]].ravel(), rtol=0, atol=1e-12)


@says("here it gives the same table")
def test_the_reservoir_agrees_with_merlin(lesson):
    assert np.allclose(lesson.features, lesson.probabilities, rtol=0, atol=1e-12)


@says("builds this circuit for us")
def test_three_photons():
    lesson = bench.Run("02_circuit", {"n_photons=2": "n_photons=3"}).variables
    assert lesson["features"].shape == (3, 10)


@says("four new curves came out, which always add up to 1")
def test_the_lab(lesson):
    assert lesson.chances.shape == (120, 4) and np.allclose(lesson.chances.sum(axis=1), 1)
    assert np.ptp(lesson.chances.to_numpy(), axis=0).min() > 0.05
