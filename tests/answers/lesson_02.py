import numpy as np
import perceval as pcvl
from scipy.stats import unitary_group

from qorc_helpers.photonics.optics import build_circuit

from . import A, Answers, B

U2, U3 = (unitary_group.rvs(n, random_state=5) for n in (2, 3))

CHIP = build_circuit(unitary_group.rvs(4, size=2, random_state=1), 3)


def with_slashes(angles, splitter=pcvl.BS, order=list):
    mesh = pcvl.Circuit(len(angles[0]))
    for row in angles.tolist():
        for mode, angle in enumerate(row):
            mesh //= (mode, pcvl.PS(phi=angle))
        for mode in order(range(1, len(row))):
            mesh //= (mode - 1, splitter())
    return mesh


def one_staircase(angles):
    mesh = pcvl.Circuit(angles.shape[1])
    for (_, mode), angle in np.ndenumerate(angles[:-1]):
        mesh.add(mode, pcvl.PS(angle))
    return mesh.add(0, with_slashes(angles[-1:]))


def sandwich(mesh, n_inputs, name="px", first=0):
    middle = pcvl.Circuit(mesh.m)
    for k in range(n_inputs):
        middle.add(first + k, pcvl.PS(pcvl.Parameter(name + str(k))))
    return mesh // middle // mesh


def from_matrix(mesh, n_inputs):
    return build_circuit([mesh.compute_unitary()] * 2, n_inputs)


def matrix(chip, phases):
    for parameter, phase in zip(chip.get_parameters(), phases, strict=True):
        parameter.set_value(phase)
    return np.array(chip.compute_unitary())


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
    "make_mesh": Answers(
        [(A[:2],), (B[:4].T,)],
        [with_slashes, lambda angles: pcvl.Unitary(with_slashes(angles).compute_unitary())],
        [
            (lambda angles: with_slashes(angles, pcvl.BS.H), "matrix should be"),
            (lambda angles: with_slashes(angles, order=reversed), "matrix should be"),
            (lambda angles: with_slashes(angles[:1]), "first layer alone"),
            (one_staircase, "staircase of its own"),
        ],
    ),
    "make_chip": Answers(
        [
            (pcvl.Unitary(pcvl.Matrix(U3)), 2),
            (pcvl.Unitary(with_slashes(B[:5].T).compute_unitary()), 5),
        ],
        [sandwich, from_matrix],
        [
            (lambda mesh, n: sandwich(mesh, n, "x"), "should be ['px0'"),
            (lambda mesh, n: sandwich(mesh, mesh.m), "Only the first"),
            (lambda mesh, n: pcvl.Circuit(n).add(0, sandwich(mesh, n)), "mesh.m modes"),
            (lambda mesh, n: sandwich(mesh, n, first=mesh.m - n), "should be"),
        ],
    ),
    "exit_chances": Answers(
        [(CHIP, A[0]), (CHIP, B[3])],
        [
            lambda chip, x: [abs(row[0]) ** 2 for row in matrix(chip, x)],
            lambda chip, x: np.abs(matrix(chip, x) @ np.eye(chip.m)[0]) ** 2,
        ],
        [
            (lambda chip, x: abs(matrix(chip, x)[0]) ** 2, "column 0"),
            (lambda chip, x: abs(matrix(chip, x[::-1])[:, 0]) ** 2, "should be"),
        ],
    ),
}
