"""What students might write, and inputs that owe nothing to a check's own cases."""

from typing import NamedTuple

import numpy as np


class Answers(NamedTuple):
    inputs: list  # tuples of arguments, on which mutants are told from the solution
    right: list  # functions that must be accepted
    wrong: list  # pairs: a function that must be rejected, and words that its verdict must hold


A, B = np.random.default_rng(7).normal([[[1]], [[-2]]], [3, 0.5, 20], (2, 11, 3))
