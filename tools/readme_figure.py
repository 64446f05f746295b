"""Draw the README's figures."""

from pathlib import Path

import matplotlib.pyplot as plt

import qorc_helpers as qh
from qorc_helpers import plots

DOCS = Path(__file__).parents[1] / "docs"

if __name__ == "__main__":
    plots.use_style()
    train, val, test = qh.split(qh.load_dataset("lorenz"), 700, 150)
    time = [step * 0.03 * qh.LORENZ_EXPONENT for step in range(1, 1401)]
    forecast = qh.Forecaster().fit(train, val).rollout(val, len(time)).set_axis(time)
    truth = test.iloc[: len(time), :1].set_axis(time)
    paths = {"forecast by 4 simulated photons": forecast}
    plots.series(truth, paths, time_unit="Lyapunov times")
    plt.savefig(DOCS / "forecast.png", dpi=110)
    plots.loop()
    plt.savefig(DOCS / "loop.png", dpi=150)
