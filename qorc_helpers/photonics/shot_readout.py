"""A readout that is told about shot noise instead of meeting it."""

from typing import Any

import numpy as np

from ..readout import RidgeReadout
from ..support.estimators import unwrapped


class ShotNoiseReadout(RidgeReadout):
    """A ridge readout that is told how shots will scatter the features.

    A `Forecaster` fits it on the reservoir's exact probabilities, with the expected squared
    error of the shots, ``w^T C w``, added to the loss. Forecasts still use sampled features.
    """

    def prepare(self, dynamics: Any, inputs: np.ndarray) -> tuple[Any, dict]:
        """The features to be fitted on, and keywords for `fit`, given the circuit's inputs."""
        features = unwrapped(dynamics.features)
        if not hasattr(features, "shot_covariance") or unwrapped(dynamics.readout) is not self:
            raise ValueError(
                "ShotNoiseReadout needs a PhotonicReservoir, with no other step before or between "
                "them. Use RidgeReadout."
            )
        if not features.shots:
            return features, {}
        matrix = dynamics.inputs.matrix
        n_exact = inputs.shape[1] if matrix is None else len(matrix)  # the window, free of noise
        covariance = np.pad(features.shot_covariance(inputs), (0, n_exact))
        return features.without_shots(), {"noise": covariance}
