import numpy as np
from scipy.stats import unitary_group

from . import A, Answers, B

U2, U3 = (unitary_group.rvs(n, random_state=5) for n in (2, 3))

ANSWERS = {
    "coincidence": Answers(
        [(U2,), (np.eye(2),), (np.array([[0.6, 0.8], [-0.8, 0.6]]),)],
        [
            lambda u: np.abs(np.prod(np.diag(u)) + np.prod(np.diag(u[::-1]))) ** 2,
            lambda u: (abs(u[0, 0]) ** 2 - abs(u[0, 1]) ** 2) ** 2,
        ],
        [
            (lambda u: abs(u[0, 0] ** 2 + u[0, 1] ** 2) ** 2, "should be"),
            (lambda u: abs(u[0, 0] * u[1, 1] + u[0, 1] ** 2) ** 2, "should be"),
            (lambda u: abs(u[0, 0]) ** 4 + abs(u[0, 1]) ** 4, "distinguishable"),
        ],
    ),
    "circuit_matrix": Answers(
        [(U3, A[0]), (U2, B[1, :2])],
        [
            lambda u, x: (u * np.exp(1j * x)) @ u,
            lambda u, x: u.dot(np.diag(np.cos(x) + 1j * np.sin(x))).dot(u).tolist(),
        ],
        [
            (lambda u, x: u @ np.diag(np.exp(1j * x)) @ u.T, "should be"),
            (lambda u, x: u @ np.diag(np.exp(-1j * x)) @ u, "should be"),
            (lambda u, x: u @ np.exp(np.diag(1j * x)) @ u, "exp first"),
        ],
    ),
}
