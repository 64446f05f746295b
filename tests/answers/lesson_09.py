import numpy as np

from . import A, Answers, B

ANSWERS = {
    "count_windows": Answers(
        [(100, 8, 3, 2), (2, 1, 0, 1), (700, 4, 0, 13)],
        [
            lambda n, b, g, a: len(range(b + g + a, n + 1)),
            lambda n, b, g, a: max(0, n + 1 - a - g - b),
        ],
        [
            (lambda n, b, g, a: n - b - 2 * a, "should be"),
            (lambda n, b, g, a: n - (b + g + a), "One short"),
        ],
    ),
    "delay_rows": Answers(
        [(A[:, 0], 4), (B[:, 1], 1), (A[0], 3)],
        [
            lambda x, w: [list(x[i - w : i]) for i in range(w, len(x) + 1)],
            lambda x, w: np.column_stack([x[i : len(x) - w + 1 + i] for i in range(w)]),
        ],
        [
            (lambda x, w: np.column_stack([x[:-2], x[1:-1], x[2:]]), "shape"),
            (lambda x, w: np.array([x[i : i + w] for i in range(len(x) - w)]), "last window"),
        ],
    ),
}
