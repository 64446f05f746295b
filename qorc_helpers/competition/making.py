"""From a secret seed to the hand-out, the futures and the reference forecasts."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ortho_group

from .. import DivergenceWarning, Forecaster, baselines, progress, search, tune
from ..data import last_fifth
from .files import DIGITS, EXPONENT, HORIZON, LEVELS, N_STARTS, load, save
from .flows import FLOWS, follow

# The flows whose chaos is fast enough, and how far their equations' speeds may change.
SPREADS = {"Chen": 0.15, "Halvorsen": 0.04, "Rucklidge": 0.15, "Sprott B": 0.15}
PATH_ROWS, HISTORY_ROWS = 2000, 100
TRAIN_ROWS = {"clean": 300, "noisy": PATH_ROWS, "hidden": PATH_ROWS}
NOISE = {"clean": 0.0, "noisy": 0.02, "hidden": 0.0001}  # in standard deviations


def generator(seed: str, purpose: str) -> np.random.Generator:
    """Random numbers that tell nothing about the seed, or about those for another purpose."""
    digest = hashlib.sha256(os.fsencode(f"{purpose}:{seed}")).digest()
    return np.random.default_rng(int.from_bytes(digest))


def sped_up(rates: Callable, speeds: np.ndarray, *state: np.ndarray) -> np.ndarray:
    return speeds * rates(*state)


def chaotic_paths(name: str, rng: np.random.Generator) -> np.ndarray:
    """Unrelated paths of one new system, as (paths, rows, 3). The first is for training.

    Each equation of a known flow gets a speed of its own, which changes the attractor. Not
    every such system is chaotic, so we draw until one is.
    """
    rates, start, step = FLOWS[name]
    while True:
        changed = partial(sped_up, rates, 1 + SPREADS[name] * rng.uniform(-1, 1, (3, 1)))
        starts = start + rng.normal(0, 0.01, (1 + N_STARTS, 3))
        try:
            trial = follow(changed, starts, step, 1000)[1].mean()
            if trial < EXPONENT / 2:  # not chaotic, or so weakly that the rows would be far apart
                continue
            paths, exponents = follow(changed, starts, step * EXPONENT / trial, PATH_ROWS)
        except OverflowError:
            continue
        chaotic = exponents.min() > EXPONENT / 2 and abs(exponents.mean() / EXPONENT - 1) < 0.05
        offsets = (paths.mean(axis=1) - paths[0].mean(axis=0)) / paths[0].std(axis=0)
        if chaotic and np.abs(offsets).max() < 0.5:  # and all on one attractor
            return paths


def draw(seed: str, level: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A level's training series, histories and futures. Only the futures are free of noise."""
    names = generator(seed, "flows").permutation(list(SPREADS))
    rng = generator(seed, f"{level} system")
    paths = chaotic_paths(names[list(LEVELS).index(level)], rng)
    paths = (paths - paths[0].mean(axis=0)) / paths[0].std(axis=0)
    paths = paths @ ortho_group.rvs(3, random_state=rng)[:, : len(LEVELS[level])]
    paths /= paths[0].std(axis=0)
    units = 10 ** rng.uniform(-1, 1.5, paths.shape[2])
    paths = (paths + rng.uniform(-2, 2, len(units))) * units
    seen = paths + generator(seed, f"{level} noise").normal(0, NOISE[level] * units, paths.shape)
    histories = seen[1:, -HORIZON - HISTORY_ROWS : -HORIZON]
    return seen[0, : TRAIN_ROWS[level]], histories, paths[1:, -HORIZON:]


def write_level(seed: str, level: str, handout: Path) -> np.ndarray:
    """Write what the students see of a level, and return its futures."""
    train, histories, futures = draw(seed, level)
    rows = pd.MultiIndex.from_product(map(range, histories.shape[:2]), names=["start", "row"])
    tables = {
        "train": pd.DataFrame(train, columns=LEVELS[level]).rename_axis("row"),
        "histories": pd.DataFrame(np.concatenate(histories), rows, LEVELS[level]),
    }
    for name, table in tables.items():
        table.to_csv(handout / f"{level}_{name}.csv", mode="x", float_format=DIGITS)
    return futures


def reference_forecasts(level: str, handout: Path) -> dict[str, list[pd.DataFrame]]:
    """What the course's models make of a level, from the hand-out alone."""
    series, histories = load(level, handout)
    cut = last_fifth(len(series))
    train, val = series.iloc[:cut], series.iloc[cut:]
    models = {
        "persistence": baselines.persistence().fit(train),
        "linear": search(Forecaster("passthrough"), {"window": [1, 2, 4, 8, 16]}, train, val),
        "Forecaster": Forecaster().fit(train, val),
        "tune": tune(train, val),
    }
    with warnings.catch_warnings(action="ignore", category=DivergenceWarning):
        return {
            name: [model.rollout(history, HORIZON) for history in histories]
            for name, model in models.items()
        }


def make(handout: Path, secret: Path, seed: str) -> None:
    """Fill two new folders, one for the students and one for the instructor."""
    handout.mkdir()
    secret.mkdir(mode=0o700)
    (secret / ".gitignore").write_text("*\n")
    (secret / "seed.txt").write_bytes(os.fsencode(seed))
    futures, references, scales = {}, {}, {}
    for level in progress(LEVELS, "Making the levels"):
        futures[level] = list(write_level(seed, level, handout))
        references[level] = reference_forecasts(level, handout)
        scales[level] = load(level, handout)[0].std(ddof=0).tolist()
    save(futures, secret / "futures.csv")
    (secret / "scales.json").write_text(json.dumps(scales))
    (secret / "references").mkdir()
    for name in references["clean"]:
        forecasts = {level: references[level][name] for level in LEVELS}
        save(forecasts, secret / "references" / f"{name}.csv")
