"""Random and trained circuits at a million shots, over five seeds."""

import numpy as np

import qorc_helpers as qh

from .common import LORENZ, show, unseen_lorenz, z_mse

train, val, _ = LORENZ
test = unseen_lorenz()
SHOTS = 1e6


def best_of(grid, reservoir=None):
    model = qh.Forecaster(reservoir, qh.ShotNoiseReadout())
    return qh.search(model, grid, train, val, steps=1)


def trial(size, kind, seed):
    """Validation chooses the random circuit's scale, and the trained one's starting scale."""
    rng = np.random.default_rng(seed)

    def circuit(scale):
        return qh.PhotonicReservoir(*size, scale, seed, shots=SHOTS)

    if kind == "random":
        model = best_of({"features__input_scale": [0.15, 0.3, 0.45, 0.6, 0.9]}, circuit(1))
    elif kind == "trained":
        model = best_of(
            {"features": [qh.train_circuit(circuit(s), train) for s in (0.3, 0.6, 0.9)]}
        )
    else:
        start = circuit(rng.normal(0, 0.07 * size[0], (3, size[0])))
        if "pairs" in kind:
            start.set_params(input_state=[2, 2] + [0] * (size[0] - 2))
        model = best_of({"features": [qh.train_circuit(start, train, n_steps=600)]})
    times = qh.valid_times(model, test, qh.LORENZ_EXPONENT, n_starts=500)
    return {"mse": z_mse(model, test), "time": times.median()}


def rows():
    for size in [(6, 3), (8, 4)]:
        mse = {}
        kinds = ["random", "trained", "trained, with mixtures", "trained, mixtures, two pairs"]
        for kind in kinds[: size[1]]:  # two pairs take four photons
            runs = qh.sweep(trial, {"size": [size], "kind": [kind], "seed": range(5)})
            mse[kind] = runs["mse"]
            yield {
                "Modes, photons": "{}, {}".format(*size),
                "Circuit": kind,
                "One-step MSE": runs["mse"].median(),
                "Gain": (mse["random"] / mse[kind]).median(),
                "Valid time": "{:.2f} ({:.2f} to {:.2f})".format(
                    *runs["time"].quantile([0.5, 0, 1])
                ),
            }


if __name__ == "__main__":
    show("A million shots per step: median of five seeds (lowest to highest)", rows())
