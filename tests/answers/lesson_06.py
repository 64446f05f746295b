import math

import numpy as np
from scipy import special, stats

from . import A, Answers, B

U = stats.unitary_group.rvs(3, random_state=1)
POWERS = np.array([[0.2, 0.7, 0.1], [0.5, 0.0, 0.5]])

ANSWERS = {
    "count_monomials": Answers(
        [(3, 10), (1, 1), (9, 2)],
        [
            lambda c, d: sum(math.comb(c + k - 1, k) for k in range(1, d + 1)),
            lambda c, d: special.comb(c + d, c) - 1,
        ],
        [(lambda c, d: 55, "should be"), (lambda c, d: math.comb(c + d, c), "constant")],
    ),
    "kaplan_yorke": Answers(
        [(np.array([0.9056, 0, -14.5723]),), (np.array([0.07, -0.01, -5.4]),)],
        [lambda s: 2 - sum(s[:2]) / s[-1], lambda s: 2 + s[:2].sum() / np.abs(s.min())],
        [
            (lambda s: 2 + 1 / abs(s[2]), "should be"),
            (lambda s: 2 + (s[0] + abs(s[1])) / abs(s[2]), "should be"),
            (lambda s: 2 + s[0] / abs(s[2]), "second exponent"),
        ],
    ),
    "exit_powers": Answers(
        [(A, U), (B[:3], U.T)],
        [
            lambda p, U: [abs((U @ np.diag(np.exp(1j * row)) @ U)[:, 0]) ** 2 for row in p],
            lambda p, U: abs(np.einsum("jk,rk,k->rj", U, np.exp(1j * p), U[:, 0])) ** 2,
        ],
        [
            (lambda p, U: abs(np.exp(1j * p) * U[:, 0]) ** 2, "should be"),
            (lambda p, U: abs((np.exp(-1j * p) * U[:, 0]) @ U.T) ** 2, "should be"),
            (lambda p, U: abs((np.exp(1j * p) * U[:, 0]) @ U) ** 2, "U.T"),
            (lambda p, U: abs(U @ (np.exp(p) * U[:, 0]).T).T ** 2, "with the 1j"),
        ],
    ),
    "pattern_chances": Answers(
        [(POWERS, np.array([[4, 0, 0], [1, 2, 1], [2, 0, 2]])), (POWERS, np.eye(3, dtype=int))],
        [
            lambda q, k: [stats.multinomial.pmf(k, k[0].sum(), row) for row in q],
            lambda q, k: np.transpose(
                [math.factorial(sum(n)) * np.prod(q**n / special.factorial(n), 1) for n in k]
            ),
        ],
        [
            (lambda q, k: 24 * (q[:, None] ** k / special.factorial(k)).prod(2), "one pattern"),
            (lambda q, k: np.exp(np.log(q) @ k.T), "one order"),
        ],
    ),
    "win_share": Answers(
        [(np.array([25.1, 3.0, 27.2, 9.0]), np.array([25.1, 2.9, 30.0, 1.0])), (A[:, 0] ** 2,) * 2],
        [
            lambda a, b: (sum(a > b) + sum(a >= b)) / (2 * len(a)),
            lambda a, b: np.heaviside(a - b, 0.5).mean(),
        ],
        [
            (lambda a, b: np.mean(a > np.median(b)), "should be"),
            (lambda a, b: sum(a > b) / len(a), "tie"),
        ],
    ),
}
