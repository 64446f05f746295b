"""Lesson 4's network and training loop, written out in NumPy to be quick enough for a slider.

On so small a network torch and scikit-learn spend nearly all their time on bookkeeping. A test
holds this file to torch's numbers.
"""

from collections.abc import Sequence

import numpy as np


def _with_ones(X: np.ndarray) -> np.ndarray:
    """A column of ones lets a layer's biases be one more row of its weights."""
    return np.column_stack([X, np.ones(len(X))])


def loss_curves(
    examples: Sequence[tuple[np.ndarray, np.ndarray]],
    learning_rate: float,
    batch_size: int,
    hidden_size: int,
    n_epochs: int = 200,
    seed: int = 0,
) -> np.ndarray:
    """Train Linear, ReLU, Linear by Adam on the first (inputs, targets) of `examples`.

    Returns the MSE on each of `examples` after each epoch, a row per epoch.
    """
    rng = np.random.default_rng(seed)
    n_inputs, n_outputs = examples[0][0].shape[1], examples[0][1].shape[1]
    examples = [(_with_ones(X), Y) for X, Y in examples]
    inputs, targets = examples[0]

    # All weights lie in one vector, so that Adam moves them in one go. The layers are views of it.
    sizes = [(n_inputs + 1) * hidden_size, (hidden_size + 1) * n_outputs]
    bounds = np.repeat([n_inputs**-0.5, hidden_size**-0.5], sizes)  # torch's starting range
    weights = rng.uniform(-bounds, bounds)
    gradient, mean, square = np.zeros((3, len(weights)))

    def layers(vector: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        second = vector[sizes[0] :].reshape(-1, n_outputs)
        return vector[: sizes[0]].reshape(-1, hidden_size), second[:-1], second[-1]

    first, second, bias = layers(weights)
    first_slope, second_slope, bias_slope = layers(gradient)

    def forward(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = X @ first
        hidden *= hidden > 0
        return hidden, hidden @ second + bias

    losses, step = [], 0
    for _ in range(n_epochs):
        order = rng.permutation(len(inputs))
        shuffled_inputs, shuffled_targets = inputs[order], targets[order]
        for start in range(0, len(inputs), batch_size):
            X = shuffled_inputs[start : start + batch_size]
            Y = shuffled_targets[start : start + batch_size]
            hidden, output = forward(X)
            slope = (output - Y) * (2 / Y.size)
            bias_slope[:] = slope.sum(axis=0)
            second_slope[:] = hidden.T @ slope
            first_slope[:] = X.T @ (slope @ second.T * (hidden > 0))

            step += 1
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            spread = np.sqrt(square * (1 / (1 - 0.999**step))) + 1e-8
            weights -= learning_rate / (1 - 0.9**step) * mean / spread
        losses.append([np.mean((forward(X)[1] - Y) ** 2) for X, Y in examples])
    return np.array(losses)
