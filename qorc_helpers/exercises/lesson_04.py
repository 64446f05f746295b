"""The exercises of lesson 4, the readout."""

import numpy as np

from .engine import Exercise, numbers, whole

EXERCISES = {
    "column_mse": Exercise(
        lambda predicted, truth: ((predicted - truth) ** 2).mean(0),
        lambda rng, size: tuple(numbers(rng, 2, whole(rng, 2, 2 * size), whole(rng, 2, size + 2))),
        {
            "That is one number for all columns. Use axis=0.": lambda a, b: ((a - b) ** 2).mean(),
            "That is one number for each row. Use axis=0.": lambda a, b: ((a - b) ** 2).mean(1),
            "Square first and average afterwards.": lambda a, b: (a - b).mean(0) ** 2,
            "That is the MAE. Square the errors.": lambda a, b: np.abs(a - b).mean(0),
        },
    ),
    "count_weights": Exercise(
        lambda n_inputs, n_hidden, n_outputs: (
            (n_inputs + 1) * n_hidden + (n_hidden + 1) * n_outputs
        ),
        lambda rng, size: (
            whole(rng, 1, 3 * size),
            whole(rng, 2, 4 * size**2),
            whole(rng, 1, size + 2),
        ),
        {
            "Each hidden unit and each output also has a bias.": lambda i, h, o: i * h + h * o,
            "The outputs have biases too.": lambda i, h, o: (i + 1) * h + h * o,
        },
    ),
}
