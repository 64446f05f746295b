"""A readout that is told about shot noise instead of meeting it."""

from typing import Any

import numpy as np

from ..readout import RidgeReadout


class ShotNoiseReadout(RidgeReadout):
    """A ridge readout that is told how shots will scatter the features.

    A `Forecaster` fits it on the reservoir's exact probabilities, with the expected squared
    error of the shots, ``w^T C w``, added to the loss. Forecasts still use sampled features.
    """

    def prepare(self, features: Any, inputs: np.ndarray, n_others: int) -> tuple[Any, dict]:
        """The features to be fitted on, and keywords for `fit`; `n_others` exact columns follow."""
        if not hasattr(features, "shot_covariance"):
            raise ValueError(
                "ShotNoiseReadout needs a PhotonicReservoir, with no other step before or after "
                "it. Use RidgeReadout."
            )
        if not features.shots:
            return features, {}
        covariance = np.pad(features.shot_covariance(inputs), (0, n_others))
        return features.without_shots(), {"noise": covariance}
