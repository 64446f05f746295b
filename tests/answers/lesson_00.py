import numpy as np

from . import A, Answers, B

ANSWERS = {
    "lyapunov_times": Answers(
        [(1400, 0.03), (1, 2.5), (77, 0.001)],
        [
            lambda n, dt: n * dt / (1 / 0.9056),
            lambda n, dt: 0.906 * dt * n,
            lambda n, dt: dt / 1.1 * n,
        ],
        [
            (lambda n, dt: n * 0.02 * 0.9056, "should be"),
            (lambda n, dt: 0.9056 * 0.03 * n, "Use dt"),
            (lambda n, dt: n * dt / 0.9056, "multiply"),
            (lambda n, dt: round(n * dt * 0.9056, 1), "should be"),
        ],
    ),
    "worst_miss": Answers(
        [(A, B), (B, A), (A[:, 0], A[:, 0] + 1), (-abs(A[0]), abs(B[0]))],
        [
            lambda f, t: np.max(np.abs(t - f)),
            lambda f, t: max(abs(a - b) for a, b in zip(f.flat, t.flat, strict=True)),
            lambda f, t: np.abs(np.subtract(f, t, out=f)).max(),
        ],
        [
            (lambda f, t: (t - f).max(), "abs()"),
            (lambda f, t: abs((f - t).min()), "abs()"),
            (lambda f, t: abs(abs(f) - abs(t)).max(), "should be"),
            (lambda f, t: max(abs(f - t)), ".max()"),
        ],
    ),
}
