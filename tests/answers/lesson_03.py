import math

import merlin as ml
import numpy as np
import pandas as pd
import perceval as pcvl
import torch
from ipywidgets import FloatLogSlider, FloatSlider
from scipy import special

from . import A, Answers, B
from .lesson_02 import CHIP

PATTERNS = np.array([[3, 0, 0, 0], [1, 1, 1, 0], [0, 2, 1, 0], [0, 1, 1, 1], [1, 0, 1, 1]])

FOCK = {"measurement_strategy": ml.MeasurementStrategy.probs(ml.ComputationSpace.FOCK)}
EXACT = FOCK | {"dtype": torch.float64}


def photons(chip, n):
    return (np.arange(chip.m) < n).astype(int).tolist()


def layer(chip, state, **options):
    return ml.QuantumLayer(circuit=chip, input_parameters=["px"], input_state=state, **options)


def row_by_row(layer, states, scale):
    return [[*layer(torch.tensor(scale * row[None]))[0].tolist(), *row] for row in states]


def slider(low, high, log=math.log10, **options):
    return FloatLogSlider(high, min=log(low), max=log(high), description="scale", **options)


LAYER = layer(CHIP.copy(), [1, 0, 1, 0], **EXACT)

ANSWERS = {
    "count_outcomes": Answers(
        [(8, 4), (1, 5), (2, 9), (12, 1)],
        [
            lambda m, n: special.comb(m + n - 1, m - 1),
            lambda m, n: math.factorial(m + n - 1) / math.factorial(n) / math.factorial(m - 1),
        ],
        [
            (lambda m, n: 84, "should be"),
            (lambda m, n: math.comb(m + 2, n), "should be"),
            (lambda m, n: math.comb(m, n), "unbunched"),
        ],
    ),
    "post_select": Answers(
        [(np.array([0.1, 0.3, 0.15, 0.4, 0.05]), PATTERNS)],
        [
            lambda p, o: pd.Series(p)[(o < 2).all(axis=1)].pipe(lambda kept: kept / kept.sum()),
            lambda p, o: list(p[~(o > 1).any(1)] / (1 - p[(o > 1).any(1)].sum())),
        ],
        [
            (lambda p, o: p[[1, 2, 4]] / p[[1, 2, 4]].sum(), "should be"),
            (lambda p, o: p[o.max(1) != 2] / p[o.max(1) != 2].sum(), "Three or more"),
            (lambda p, o: p[(o <= 1).all(1)], "divide"),
            (lambda p, o: np.where((o < 2).all(1), p, 0) / p[(o < 2).all(1)].sum(), "Leave"),
        ],
    ),
    "make_layer": Answers(
        [(CHIP, 3), (CHIP, 1)],
        [
            lambda chip, n: layer(chip, photons(chip, n), **EXACT),
            lambda chip, n: layer(
                chip, pcvl.BasicState(photons(chip, n)), dtype=torch.double, **FOCK
            ),
        ],
        [
            (lambda chip, n: layer(chip, photons(chip, n), **FOCK), "float64"),
            (lambda chip, n: layer(chip, photons(chip, n)), "FOCK"),
            (lambda chip, n: layer(chip, photons(chip, n)[::-1], **EXACT), "should be"),
        ],
    ),
    "make_features": Answers(
        [(LAYER, A, 0.15), (LAYER, B[:3], 2.0)],
        [row_by_row, lambda layer, x, scale: np.c_[layer(scale * torch.from_numpy(x)).detach(), x]],
        [
            (lambda layer, x, scale: np.c_[layer(torch.Tensor(scale * x).double()), x], "float32"),
            (lambda layer, x, scale: np.c_[x, layer(torch.tensor(scale * x))], "come first"),
        ],
    ),
    "scale_slider": Answers(
        [(0.001, 1), (0.02, 0.5), (3, 700)],
        [
            lambda low, high: slider(low, high, step=0.01, continuous_update=False),
            lambda low, high: slider(low, high, math.log2, base=2, continuous_update=False),
        ],
        [
            (slider, "continuous_update=False"),
            (lambda low, high: slider(low, high, float, continuous_update=False), "exponents"),
            (lambda low, high: FloatSlider(high, min=low, max=high), "FloatSlider"),
        ],
    ),
}
