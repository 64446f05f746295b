"""The circuit (interferometer, data phases, interferometer) in Perceval and in MerLin.

Both libraries take seconds to load, so each function imports what it needs.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np

Occupation = tuple[int, ...]  # photons per mode


def occupations(n_modes: int, n_photons: int) -> list[Occupation]:
    """Every way to share the photons among the modes, in Perceval's and MerLin's order."""
    return [
        tuple(map(modes.count, range(n_modes)))
        for modes in combinations_with_replacement(range(n_modes), n_photons)
    ]


def n_occupations(n_modes: int, n_photons: int) -> int:
    """How many `occupations` there are, without listing them."""
    return comb(n_photons + n_modes - 1, n_photons)


def build_circuit(unitaries: np.ndarray, n_phases: int) -> Any:
    """The Perceval circuit, with free phases px0, px1, ... on the first modes."""
    import perceval as pcvl

    first, second = (pcvl.Matrix(unitary) for unitary in unitaries)
    circuit = pcvl.Circuit(len(first)).add(0, pcvl.Unitary(first, name="U1"))
    for mode in range(n_phases):
        circuit.add(mode, pcvl.PS(pcvl.P(f"px{mode}")))
    return circuit.add(0, pcvl.Unitary(second, name="U2"))


def build_layer(
    circuit: Any, input_state: Sequence[int], measurement: Any, noise: Any = None
) -> Any:
    """The MerLin layer that takes the circuit's phases, in float64, for one of `MEASUREMENTS`."""
    import merlin as ml
    import perceval as pcvl
    import torch

    space = ml.ComputationSpace[measurement.space]
    strategy = getattr(ml.MeasurementStrategy, measurement.strategy)
    experiment = pcvl.Experiment(circuit, noise=noise)
    if measurement.threshold_detectors:
        for mode in range(circuit.m):
            experiment.detectors[mode] = pcvl.Detector.threshold()
    with torch.sparse.check_sparse_tensor_invariants():  # torch warns unless a choice is made
        return ml.QuantumLayer(
            experiment=experiment,
            input_parameters=["px"],
            input_state=list(input_state),
            measurement_strategy=strategy(space),
            dtype=torch.float64,
        )


def amplitudes(unitaries: np.ndarray, input_state: Occupation, phases: np.ndarray) -> np.ndarray:
    """Perceval's output amplitudes for each row of phases."""
    import perceval as pcvl

    first, second = unitaries
    padded = np.pad(phases, [(0, 0), (0, len(first) - phases.shape[1])])
    # The backend's engine takes a bare matrix. A circuit for each row takes five times as long.
    engine = pcvl.BackendFactory.get_backend("SLOS").get_exqalibur_backend()
    engine.set_unitary(first)
    engine.set_input_state(pcvl.BasicState(list(input_state)))
    size = n_occupations(len(input_state), sum(input_state))
    rows = np.empty((len(phases), size), dtype=complex)
    for row, shifts in zip(rows, np.exp(1j * padded), strict=True):
        engine.set_unitary(second * shifts @ first)
        row[:] = np.fromiter(engine.all_amplitudes(), complex, size)
    return rows
