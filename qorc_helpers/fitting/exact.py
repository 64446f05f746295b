"""What the flow and the filter both need: features that are the same each time they are asked."""

from ..dynamics import Dynamics, measured_parts
from ..support.estimators import steps_of


def require_exact(model: Dynamics) -> None:
    """Refuse shots, a device, and steps between the features and the readout."""
    name = type(steps_of(model.readout)[-1]).__name__
    if not hasattr(model.readout, "dynamics"):
        raise ValueError(f"{name} cannot be in a pipeline. Put the other steps in the features.")
    settings = {} if model.features is None else model.features.get_params()
    shots = [value for key, value in settings.items() if key.split("__")[-1] == "shots"]
    if any(shots) or measured_parts(model.features):
        raise ValueError(
            f"{name} needs exact features, without shots or a device. "
            "Use shots=None, or RidgeReadout."
        )
