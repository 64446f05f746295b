"""How many of a circuit's features survive the shots (Hu et al., arXiv 2307.16083).

The eigentasks are the uncorrelated weighted sums of the features, from the one that shot noise
disturbs least to the one that it disturbs most.
"""

from typing import Any

import numpy as np

from ..support.checks import as_matrix, positive_number


def eigentask_signals(probabilities: Any) -> np.ndarray:
    """Each eigentask's share of signal in a single shot, strongest first.

    `probabilities` are exact, with a row for each of many inputs and a column for each outcome.
    The first eigentask is the constant, whose share is 1.
    """
    p = as_matrix(probabilities, "probabilities")
    if p.min() < 0 or not np.allclose(p.sum(axis=1), 1):
        raise ValueError("Each row must hold the probabilities of all outcomes, and add up to 1.")
    p = p[:, p.any(axis=0)]
    strengths = np.linalg.svd(p / np.sqrt(p.sum(axis=0)), compute_uv=False)
    return np.minimum(strengths**2, 1)


def usable_shares(signals: np.ndarray, shots: float) -> np.ndarray:
    """Each eigentask's share of signal after `shots`. The sum is the number of usable features."""
    power = positive_number("shots", shots) * signals
    return power / (power + 1 - signals)
