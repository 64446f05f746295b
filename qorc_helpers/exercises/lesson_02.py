"""The exercises of lesson 2, the circuit."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .engine import Exercise, numbers, unitary, whole


def make_mesh(angles: np.ndarray) -> Any:
    """For each row: a phase shifter on every mode, then a staircase of beam splitters."""
    return _mesh(angles, range(angles.shape[1] - 1))


def _mesh(angles: np.ndarray, splitters: range) -> Any:
    import perceval as pcvl

    mesh = pcvl.Circuit(angles.shape[1])
    for row in angles:
        for mode, angle in enumerate(row):
            mesh.add(mode, pcvl.PS(angle))
        for mode in splitters:
            mesh.add(mode, pcvl.BS())
    return mesh


def _one_staircase(angles: np.ndarray) -> Any:
    return make_mesh(angles.sum(axis=0, keepdims=True))  # phases in a row add up


def _interleaved(angles: np.ndarray) -> Any:
    import perceval as pcvl

    mesh = pcvl.Circuit(angles.shape[1])
    for (_, mode), angle in np.ndenumerate(angles):
        mesh.add(mode, pcvl.PS(angle))
        if mode + 1 < mesh.m:
            mesh.add(mode, pcvl.BS())
    return mesh


def make_chip(mesh: Any, n_inputs: int) -> Any:
    """The mesh, free phases px0, px1, ... on the first modes, and the mesh again."""
    return _half_chip(mesh, n_inputs).add(0, mesh)


def _half_chip(mesh: Any, n_inputs: int) -> Any:
    import perceval as pcvl

    chip = pcvl.Circuit(mesh.m).add(0, mesh)
    for mode in range(n_inputs):
        chip.add(mode, pcvl.PS(pcvl.P(f"px{mode}")))
    return chip


def _narrow_chip(mesh: Any, n_inputs: int) -> Any:
    import perceval as pcvl

    return pcvl.Circuit(n_inputs).add(0, make_chip(mesh, n_inputs))


def _matrix(chip: Any, phases: Any) -> np.ndarray:
    values = {f"px{mode}": phase for mode, phase in enumerate(phases)}
    names = sorted(parameter.name for parameter in chip.get_parameters())
    if names != list(values):
        raise ValueError(f"its free phases should be {list(values)}, but they are {names}.")
    return np.array(chip.compute_unitary(assign=values))


def _mesh_and_inputs(rng: Generator, size: int) -> tuple:
    """The mesh is one fixed part: for a Circuit, Perceval's ``mesh // x // mesh`` never returns."""
    import perceval as pcvl

    n_modes = whole(rng, 3, 3 + size // 2)
    return pcvl.Unitary(pcvl.Matrix(unitary(rng, n_modes))), whole(rng, 1, n_modes)


def chip_and_phases(rng: Generator, size: int) -> tuple:
    """A random chip, and a value for each of its free phases."""
    mesh, n_inputs = _mesh_and_inputs(rng, size)
    return make_chip(mesh, n_inputs), numbers(rng, n_inputs)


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
    "make_mesh": Exercise(
        make_mesh,
        lambda rng, size: (numbers(rng, whole(rng, 1, size), whole(rng, 2, size + 1)),),
        {
            "That is the first layer alone. Return the circuit after the loop, not in it.": (
                lambda angles: make_mesh(angles[:1])
            ),
            "Every layer has a staircase of its own: add it inside the loop.": _one_staircase,
            "Add all of a layer's phase shifters before its first beam splitter.": _interleaved,
            "The staircase has a beam splitter on every pair of neighbours: modes - 1 of them.": [
                lambda angles: _mesh(angles, range(0, angles.shape[1] - 1, 2)),
                lambda angles: _mesh(angles, range(angles.shape[1] - 2)),
            ],
        },
        observe=lambda mesh, angles: _matrix(mesh, []),
        subject="the circuit's matrix",
        n_cases=18,
    ),
    "make_chip": Exercise(
        make_chip,
        _mesh_and_inputs,
        {
            "Add the mesh again after the phases, or they change no probability.": _half_chip,
            "The chip has mesh.m modes. Only the first n_inputs of them get a free phase.": [
                lambda mesh, n: make_chip(mesh, mesh.m),
                _narrow_chip,
            ],
        },
        observe=lambda chip, mesh, n_inputs: _matrix(chip, range(1, n_inputs + 1)),
        subject="the circuit's matrix for the phases 1, 2, ...",
        n_cases=18,
    ),
    "exit_chances": Exercise(
        lambda chip, phases: abs(_matrix(chip, phases)[:, 0]) ** 2,
        chip_and_phases,
        {
            "Entry [j, i] leads from mode i to mode j, so take column 0, not row 0.": (
                lambda chip, phases: abs(_matrix(chip, phases)[0]) ** 2
            ),
            "That covers every entrance. The photon enters mode 0: take column 0.": (
                lambda chip, phases: abs(_matrix(chip, phases)) ** 2
            ),
            "Those are amplitudes. A probability is abs(amplitude) ** 2.": [
                lambda chip, phases: _matrix(chip, phases)[:, 0],
                lambda chip, phases: abs(_matrix(chip, phases)[:, 0]),
                lambda chip, phases: _matrix(chip, phases)[:, 0] ** 2,
            ],
        },
        n_cases=18,
    ),
}
