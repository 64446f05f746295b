"""The exercises of lesson 2, the circuit."""

import numpy as np

from .engine import Exercise, numbers, unitary

EXERCISES = {
    "coincidence": Exercise(
        lambda U: abs(U[0, 0] * U[1, 1] + U[0, 1] * U[1, 0]) ** 2,
        lambda rng, size: (unitary(rng, 2),),
        {
            "You added probabilities, as for distinguishable photons. Add the amplitudes.": (
                lambda u: abs(u[0, 0] * u[1, 1]) ** 2 + abs(u[0, 1] * u[1, 0]) ** 2
            ),
            "Photons' amplitudes are added, not subtracted.": lambda u: abs(np.linalg.det(u)) ** 2,
            "The amplitude is complex. Take abs() before squaring.": (
                lambda u: (u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0]) ** 2
            ),
            "That is the amplitude. A probability is abs(amplitude) ** 2.": [
                lambda u: u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0],
                lambda u: abs(u[0, 0] * u[1, 1] + u[0, 1] * u[1, 0]),
            ],
        },
    ),
    "circuit_matrix": Exercise(
        lambda U, phases: U @ np.diag(np.exp(1j * phases)) @ U,
        lambda rng, size: (unitary(rng, size + 1), numbers(rng, size + 1)),
        {
            "Use @ for a matrix product; * multiplies entry by entry.": (
                lambda u, x: u * np.diag(np.exp(1j * x)) * u
            ),
            "A phase turns an amplitude: exp(1j * phase), with the 1j.": (
                lambda u, x: u @ np.diag(np.exp(x)) @ u
            ),
            "A phase shifter multiplies by exp(1j * phase), not by the phase.": (
                lambda u, x: u @ np.diag(x) @ u
            ),
            "Take exp first and np.diag afterwards, or the zeros turn into ones.": (
                lambda u, x: u @ np.exp(1j * np.diag(x)) @ u
            ),
        },
    ),
}
