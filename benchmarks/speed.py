"""Speed beside MerLin, torch and ReservoirPy. Both sides of a ratio take turns in one run."""

from itertools import count

import numpy as np
import torch
from reservoirpy.nodes import Reservoir, Ridge

import qorc_helpers as qh
from qorc_helpers import baselines
from qorc_helpers.photonics.measurement import Fock
from qorc_helpers.photonics.optics import build_layer

from .common import LORENZ, seconds, show

train, val, _ = LORENZ
z = ((train - train.mean()) / train.std(ddof=0)).to_numpy()
SEEDS = count(1)  # a timed fit gets a new circuit, since the series of a recent one is cached
WIDE = [(8, 4, 6), (8, 4, 7), (10, 3, 9), (12, 3, 11)]  # modes, photons, columns


def row(task, rival, theirs, ours, per=1, rounds=21):
    slow, fast = seconds(theirs, ours, rounds=rounds) * 1e3 / per
    return {
        "Task": task,
        "Against": rival,
        "Theirs (ms)": slow,
        "Ours (ms)": fast,
        "Ratio": slow / fast,
    }


def features(m, n, n_rows=1000, n_columns=3):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    reservoir = qh.PhotonicReservoir(m, n).fit(X)
    layer, phases = reservoir.layer_, torch.tensor(0.15 * X)
    task = f"Features, {m} modes, {n} photons, {n_rows:,} x {n_columns}"
    rounds = 3 if n > 4 else 41
    return row(
        task, "MerLin's layer", lambda: layer(phases), lambda: reservoir.transform(X), 1, rounds
    )


def set_up(m, n, n_columns):
    X = np.eye(n_columns)
    fitted = qh.PhotonicReservoir(m, n).fit(X)
    return row(
        f"Set-up, {m} modes, {n} photons, {n_columns} columns",
        "building MerLin's layer",
        lambda: build_layer(fitted.circuit_, fitted.input_state_, Fock),
        lambda: qh.PhotonicReservoir(m, n, random_state=next(SEEDS)).fit(X),
        rounds=7,
    )


def fresh_forecaster():
    return qh.Forecaster(qh.PhotonicReservoir(random_state=next(SEEDS)))


def plain_rollout(baseline, n_steps):
    """The tutorial's way: one MerLin call and one network call per step, in float32."""
    layer, network = baseline.features_.layer_.to(torch.float32), baseline.readout_.network_
    state, path = torch.tensor(z[-1:], dtype=torch.float32), []
    for _ in range(n_steps):
        state = network(torch.cat([layer(state), state], dim=1))
        path.append(state.numpy())
    return path


def run_freely(step, n_steps=1000):
    state = z[-1]
    return [state := step(state) for _ in range(n_steps)]


def rows():
    for size in [(3, 2), (4, 4), (5, 3), (6, 3), (7, 4), (8, 4), (10, 5), (12, 6)]:
        yield features(*size)
    for shape in [(1, 3), (10_000, 3), (1000, 1)]:
        yield features(8, 4, *shape)
    for m, n, n_columns in WIDE:
        yield features(m, n, 1000, n_columns)
    for size in [(8, 4, 3), *WIDE]:
        yield set_up(*size)

    baseline, model = baselines.tutorial().fit(train), qh.Forecaster().fit(train, val)
    reservoir = Reservoir(330, sr=0.9, input_scaling=0.1, seed=0)
    network = (reservoir >> (ridge := Ridge(1e-6))).fit(z[:-1], z[1:])
    for rival, theirs in {
        "the baseline": lambda: plain_rollout(baseline, 1000),
        "ReservoirPy's model, 330 units": lambda: run_freely(network.step),
        "its two nodes, called directly": lambda: run_freely(
            lambda x: ridge.step(reservoir.step(x))
        ),
    }.items():
        yield row("A rollout step", rival, theirs, lambda: model.rollout(val, 1000), per=1000)

    quick = qh.Forecaster(baseline.features, qh.MLPReadout())
    yield row(
        "Training the MLP",
        "the baseline",
        lambda: baseline.fit(train),
        lambda: quick.fit(train),
        rounds=3,
    )
    yield row(
        "Fit on 700 rows, then 149 steps",
        "the baseline",
        lambda: plain_rollout(baseline.fit(train), 149),
        lambda: fresh_forecaster().fit(train, val).rollout(val, 149),
        rounds=5,
    )


if __name__ == "__main__":
    show("Median times, one thread", rows())
