"""Accuracy on held-out handwritten digits: lesson 14's model beside its controls.

The lesson was designed on split 0 and circuit 0. Each seed here draws another split of the same
1,797 images, another circuit and other random waves.
"""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import GridSearchCV, ShuffleSplit, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import qorc_helpers as qh

from .common import show

SEEDS = range(101, 111)
SCALES = [0.1, 0.3, 0.6, 1.0, 1.5]
PHOTONS = "Photons, exact"


def contenders(seed):
    """For each model, the choices for the steps of the pipeline."""

    def photons(shots):
        return [qh.PhotonicReservoir(12, 3, scale, seed, shots=shots) for scale in SCALES]

    waves = [RBFSampler(gamma=s**2 / 2, n_components=364, random_state=seed) for s in SCALES]
    logistic = [LogisticRegression(C=C, max_iter=1000) for C in [0.01, 0.1, 1, 10, 100]]
    return {
        PHOTONS: {"features": photons(None)},
        **{f"Photons, 1e{k} shots": {"features": photons(10**k)} for k in range(6, 1, -1)},
        "Random Fourier features": {"features": waves},
        "Linear, ridge": {},
        "Linear, logistic": {"readout": logistic},
        "All pixels: random Fourier features": {"pca": [None], "features": waves},
        "All pixels: logistic": {"pca": [None], "z": [None], "readout": logistic},
        "All pixels: `RBFSampler` untuned, 100 features": {
            "pca": [None],
            "features": [RBFSampler(random_state=seed)],
        },
    }


def accuracies(seed):
    """Each model's test accuracy in per cent, with its settings chosen on the other images."""
    pixels, digits = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(pixels / 16, digits, stratify=digits, random_state=seed)
    ridge = RidgeClassifierCV(alphas=np.logspace(-3, 4, 8))
    steps = [("pca", PCA(11)), ("features", None), ("z", StandardScaler()), ("readout", ridge)]
    validation = ShuffleSplit(1, test_size=0.25, random_state=seed)
    found = {}
    for name, choices in contenders(seed).items():
        search = GridSearchCV(Pipeline(steps), choices, cv=validation, error_score="raise")
        found[name] = 100 * search.fit(X, y).score(X_test, y_test)
    return found


def rows():
    table = pd.DataFrame([accuracies(seed) for seed in SEEDS])
    for name, column in table.items():
        lead = column - table[PHOTONS]
        yield {
            "Model": name,
            "Mean accuracy (%)": f"{column.mean():.1f}",
            "Range": f"{column.min():.1f} to {column.max():.1f}",
            "Lead over exact photons (mean ± s.d.)": f"{lead.mean():+.1f} ± {lead.std():.1f}",
        }


if __name__ == "__main__":
    show(f"Held-out digits, {len(SEEDS)} splits and seeds; 11 components unless stated", rows())
