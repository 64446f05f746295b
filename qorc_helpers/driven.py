"""Tasks in which an input drives a different output, and classical features for them.

The input u is uniform on [0, 0.5]. Row t holds u(t), as a z-score, and the output y(t + 1).
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

from .readout import RidgeReadout
from .support.checks import generator


class Task(NamedTuple):
    """One series, and the rows of each part. Those before `train` are the washout.

    Where a protocol has no validation rows, `val` is the end of `train`.
    """

    inputs: np.ndarray
    outputs: np.ndarray
    train: slice
    val: slice
    test: slice

    def errors(self, features: Any) -> dict[str, float]:
        """The validation and test MSE of a ridge readout on a copy of a transformer."""
        X, y = clone(features).fit_transform(self.inputs), self.outputs
        early = slice(self.train.start, self.val.start)
        readout = RidgeReadout().fit(X[early], y[early], X[self.val], y[self.val])
        validation = np.mean((readout.predict(X[self.val]) - y[self.val]) ** 2)
        if early != self.train:
            readout = RidgeReadout(readout.alpha_).fit(X[self.train], y[self.train])
        test = np.mean((readout.predict(X[self.test]) - y[self.test]) ** 2)
        return {"validation": validation, "test": test}


def narma10(random_state: int = 0) -> Task:
    """``y(t+1) = 0.3 y(t) + 0.05 y(t) sum(y(t-9..t)) + 1.5 u(t-9) u(t) + 0.1``, in 5,000 rows.

    Some inputs make y blow up. They are drawn again.
    """
    rng = generator(random_state)
    while True:
        u, y = rng.uniform(0, 0.5, 5000), np.zeros(5001)
        for t in range(9, 5000):
            recent = y[t - 9 : t + 1].sum()
            y[t + 1] = 0.3 * y[t] + 0.05 * y[t] * recent + 1.5 * u[t - 9] * u[t] + 0.1
            if y[t + 1] > 10:
                break
        else:
            return Task(_z_scores(u), y[1:], slice(200, 3200), slice(3200, 4000), slice(4000, 5000))


def memristor_task(random_state: int = 0) -> Task:
    """``y(t+1) = 0.4 y(t) + 0.4 y(t) y(t-1) + 0.6 u(t)**3 + 0.1``, in 1,000 rows.

    It is the task of arXiv 2504.18694, as in the repository merlinquantum/reproduced_papers.
    """
    u, y = generator(random_state).uniform(0, 0.5, 1000), [0.0, 0.0]
    for value in u:
        y.append(0.4 * y[-1] + 0.4 * y[-1] * y[-2] + 0.6 * value**3 + 0.1)
    return Task(_z_scores(u), np.array(y[2:]), slice(20, 500), slice(404, 500), slice(500, 1000))


def _z_scores(u: np.ndarray) -> np.ndarray:
    return (u[:, None] - 0.25) * np.sqrt(48)


def polynomial(degree: int, n_lags: int) -> Pipeline:
    """All products, up to `degree`, of the latest `n_lags` inputs. It starts from rest."""
    window = FunctionTransformer(_latest, kw_args={"n_lags": n_lags})
    return make_pipeline(window, PolynomialFeatures(degree))


def _latest(inputs: np.ndarray, n_lags: int) -> np.ndarray:
    padded = np.pad(inputs, [(n_lags, 0), (0, 0)])
    return np.hstack([padded[n_lags - lag : len(padded) - lag] for lag in range(n_lags)])


def echo_state_network(
    units: int, input_scale: float, gain: float, bias: float = 0.1, random_state: int = 0
) -> FunctionTransformer:
    """ReservoirPy's network, run from rest over the rows. `gain` is its spectral radius.

    Each unit has an offset of up to `bias`. Without one, tanh makes no even powers of the input.
    """
    settings = {
        "units": units,
        "input_scaling": input_scale,
        "input_connectivity": 1.0,
        "sr": gain,
        "bias": generator(random_state).uniform(-bias, bias, units),
        "seed": random_state,
    }
    return FunctionTransformer(_run_network, kw_args=settings)


def _run_network(inputs: np.ndarray, **settings: Any) -> np.ndarray:
    from reservoirpy.nodes import Reservoir

    return np.asarray(Reservoir(**settings).run(np.asarray(inputs)))
