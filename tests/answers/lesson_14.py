import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import label_binarize

from . import A, Answers, B


def likeness(new, known, scale):
    return rbf_kernel(new, known, gamma=scale**2 / 2)


ANSWERS = {
    "class_targets": Answers(
        [(np.array([2, 0, 2, 1, 0]), 4)],
        [
            lambda labels, n: label_binarize(labels, classes=range(n), neg_label=-1),
            lambda labels, n: [[1 if k == label else -1 for k in range(n)] for label in labels],
        ],
        [
            (lambda labels, n: np.eye(n)[labels], "not 0"),
            (lambda labels, n: 2 * np.eye(labels.max() + 1)[labels] - 1, "may not occur"),
            (lambda labels, n: 2 * np.eye(n)[:, labels] - 1, "Transpose"),
        ],
    ),
    "share_right": Answers(
        [(A, np.array([0, 2, 2, 1, 0, 1, 1, 2, 0, 2, 1])), (B[:3], np.array([2, 0, 1]))],
        [
            lambda outputs, labels: accuracy_score(labels, np.argmax(outputs, 1)),
            lambda o, labels: np.mean(o[np.arange(len(o)), labels] == o.max(axis=1)),
        ],
        [
            (lambda outputs, labels: sum(outputs.argmax(1) == labels), "a count"),
            (lambda outputs, labels: np.mean(outputs.argmax(1) != labels), "wrong answers"),
            (lambda outputs, labels: np.mean(np.argmax(outputs) == labels), "winning column"),
            (lambda outputs, labels: np.mean(outputs.max(1) == labels), "winning column"),
        ],
    ),
    "wave_features": Answers(
        [(A, B[:5].T, B[:5, 0], 0.3)],
        [
            lambda x, w, b, s: np.exp(1j * (np.dot(x, w) * s + b)).real,
            lambda x, w, b, s: [np.cos(b + w.T @ (s * row)) for row in x],
        ],
        [
            (lambda x, w, b, s: np.cos(s * (b + x.dot(w))), "Do not scale"),
            (lambda x, w, b, s: np.cos(x.dot(w) + b), "scale is missing"),
        ],
    ),
    "nearest_likeness": Answers(
        [(A[:4], B, 0.2)],
        [
            lambda *given: likeness(*given).max(axis=1).mean(),
            lambda new, known, s: np.mean([likeness([row], known, s).max() for row in new]),
        ],
        [
            (lambda *given: likeness(*given).mean(), "only the nearest"),
            (lambda *given: likeness(*given).max(axis=0).mean(), "along axis 1"),
            (lambda *given: likeness(*given).min(axis=1).mean(), "largest likeness"),
            (lambda a, b, s: np.exp(-((s * cdist(a, b).min(1).mean()) ** 2) / 2), "mean last"),
        ],
    ),
    "reported_accuracy": Answers(
        [(np.array([0.7, 0.95, 0.9, 0.5]), np.array([0.72, 0.91, 0.93, 0.4]))],
        [
            lambda val, test: max(zip(val, test, strict=True))[1],
            lambda val, test: test[val == val.max()].item(),
        ],
        [
            (lambda val, test: max(test), "test images choose"),
            (lambda val, test: max(val), "Report its test"),
        ],
    ),
}
