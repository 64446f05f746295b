"""A device, of whatever kind, as a function from rows of phases to rows of counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .chip import Chip
from .optics import build_circuit

DEFAULT_SHOTS = 10_000  # per row, on a local simulator


def as_function(device: Any, chip: Chip) -> Any:
    """The function that runs the circuit of `chip` on `device`, or None if there is no device."""
    if device is None or (callable(device) and not isinstance(device, type)):
        return device
    if isinstance(device, type) or not hasattr(device, "get_command"):
        raise ValueError(
            "device must be a Perceval computer, such as perceval.SimulatedComputer('SLOS'), or a "
            f"function from phases to counts, not a {type(device).__name__}. Perceval's legacy "
            "processors are not taken."
        )
    if device.is_remote and not chip.shots:
        raise ValueError("Shots on a remote computer cost money. Set the reservoir's shots.")
    if chip.noise and not device.is_remote and not device.noise.__dict__():
        raise ValueError("The reservoir's noise does not reach a device. Set device.noise.")
    return PercevalDevice(device, chip, chip.shots or DEFAULT_SHOTS)


@dataclass
class PercevalDevice:
    """Sends each batch to a Perceval computer as one job, with an iteration for each row."""

    computer: Any
    chip: Chip
    shots: int

    @property
    def shots_note(self) -> str:
        return f" Shots per row: {self.shots:,}."

    def __call__(self, phases: np.ndarray) -> list[list[int]]:
        from perceval import ExecutionFactory

        factory = ExecutionFactory(self.computer, self._experiment(), self.shots)
        for row in phases.tolist():
            factory.add_iteration(circuit_params={f"px{i}": phase for i, phase in enumerate(row)})
        job = factory.sample_count(max_samples=self.shots)
        if "results_list" not in job:
            raise RuntimeError(f"The job returned no counts: {job}. Try again.")
        return [self._in_order(each["results"]) for each in job["results_list"]]

    def _experiment(self) -> Any:
        import perceval as pcvl

        experiment = pcvl.Experiment(build_circuit(self.chip.unitaries, self.chip.n_phases))
        if self.chip.measurement.threshold_detectors:
            for mode in range(experiment.m):
                experiment.add(mode, pcvl.Detector.threshold())
        experiment.with_input(pcvl.BasicState(list(self.chip.state)))
        # Quandela's shot. With a stricter filter, a simulator would discard runs free of charge.
        experiment.min_detected_photons_filter(1)
        return experiment

    def _in_order(self, counts: Any) -> list[int]:
        """Patterns that the measurement does not list are discarded."""
        seen = {tuple(state): count for state, count in counts.items()}
        return [seen.get(pattern, 0) for pattern in self.chip.measurement.results]
