import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from . import A, Answers, B


def stacked(X, Y, alpha):
    n = X.shape[1]
    return np.linalg.lstsq(np.vstack([X, alpha**0.5 * np.eye(n)]), np.pad(Y, [(0, n), (0, 0)]))[0]


def normal_equations(X, Y, alpha):
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ Y)


def by_svd(multiply):
    def solve(X, Y, alpha):
        L, s, R = np.linalg.svd(X, full_matrices=False)
        return multiply(R, np.diag(s / (s**2 + alpha)), L, Y)

    return solve


def forgets_its_scale(X, Y, alpha, solve):
    X = (X - X.mean(0)) / X.std(0)
    weights = solve(X, Y - Y.mean(0), alpha)
    return lambda rows: (rows - X.mean(0)) / X.std(0) @ weights + Y.mean(0)


def with_scaler(X, Y, alpha, solve, centred=True):
    scaler = StandardScaler().fit(X)
    weights = solve(scaler.transform(X), Y - centred * Y.mean(0), alpha)
    return lambda rows: scaler.transform(rows) @ weights + Y.mean(0)


def in_place(X, Y, alpha, solve):
    centre, spread, offset = X.mean(0), X.std(0, ddof=1), Y.mean(0)
    X -= centre
    Y -= offset
    weights = solve(X / spread, Y, alpha) / spread[:, None]
    return lambda rows: offset + np.dot(rows - centre, weights)


ANSWERS = {
    "column_mse": Answers(
        [(A, B), (B[:3], A[:3]), (A[:1], B[:1])],
        [
            lambda a, b: pd.DataFrame(a - b).pow(2).mean(),
            lambda a, b: [np.mean((x - y) ** 2) for x, y in zip(a.T, b.T, strict=True)],
        ],
        [
            (lambda a, b: ((a - b) ** 2).sum(0) / 8, "should be"),
            (lambda a, b: np.var(a - b, axis=0), "should be"),
            (lambda a, b: np.mean((a - b) ** 2), "axis=0"),
        ],
    ),
    "count_weights": Answers(
        [(6, 64, 3), (1, 1, 1), (333, 2, 10)],
        [lambda i, h, o: h * (i + o + 1) + o, lambda i, h, o: float(np.sum([i * h, h, h * o, o]))],
        [
            (lambda i, h, o: 643, "should be"),
            (lambda i, h, o: (i + 1) * h + (h + 1) * 3, "should be"),
            (lambda i, h, o: h * (i + o), "bias"),
        ],
    ),
    "ridge_weights": Answers(
        [(A, B, 0.5), (A.T, B[:3, :2], 40.0), (A[:3], B[:3], 2.0)],
        [
            stacked,
            by_svd(lambda R, D, L, Y: R.T @ (D @ L.T @ Y)),
            lambda X, Y, alpha: (
                Ridge(alpha, fit_intercept=False, solver="svd")
                .fit(X, Y)
                .coef_.T.reshape(X.shape[1], -1)
            ),
        ],
        [
            (normal_equations, "normal equations"),
            (by_svd(lambda R, D, L, Y: R.T @ D @ L.T @ Y), "brackets"),
            (by_svd(lambda R, D, L, Y: R.T @ (D @ L.T) @ Y), "brackets"),
            (by_svd(lambda R, D, L, Y: R @ D @ (L.T @ Y)), "transpose"),
            (lambda X, Y, alpha: np.linalg.pinv(X) @ Y, "least squares"),
            (lambda X, Y, alpha: stacked(X, Y, alpha).T, "shape"),
        ],
    ),
    "fit_readout": Answers(
        [(A, B, 0.5, stacked), (B, A[:, :1], 30.0, normal_equations)],
        [with_scaler, in_place],
        [
            (
                lambda X, Y, alpha, solve: with_scaler(X, Y, alpha, solve, centred=False),
                "mean off Y",
            ),
            (lambda X, Y, alpha, solve: with_scaler(X, Y, alpha, stacked), "from solve"),
            (lambda X, Y, alpha, solve: solve(X, Y, alpha), "inner def"),
            (lambda X, Y, alpha, solve: lambda rows: None, "inner def"),
            (forgets_its_scale, "at first"),
        ],
    ),
    "readout_errors": Answers(
        [([np.sin, np.abs, np.negative], A, B)],
        [
            lambda fs, X, Y: np.square([f(X) - Y for f in fs]).mean(axis=(1, 2)),
            lambda fs, X, Y: pd.Series(np.linalg.norm(Y - f(X)) ** 2 / Y.size for f in fs),
        ],
        [
            (lambda fs, X, Y: [((f(X) - Y) ** 2).sum() for f in fs], "Average"),
            (lambda fs, X, Y: np.square([f(X) - Y for f in fs]).mean(), "for all readouts"),
            (lambda fs, X, Y: np.square([f(X) - Y for f in fs]).mean(axis=1), "columns too"),
            (lambda fs, X, Y: [np.var(f(X) - Y) for f in fs], "should be"),
        ],
    ),
}
