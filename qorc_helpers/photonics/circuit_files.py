"""A reservoir's circuit as plain numbers in a JSON file, which outlasts any pickle."""

import json
from pathlib import Path

import numpy as np

from ..reservoir import PhotonicReservoir
from ..tables.saving import unused
from .noise import noise_model, noise_settings


def save_circuit(reservoir: PhotonicReservoir, path: str | Path) -> Path:
    """Write a fitted reservoir's settings and return the path. A name that is taken gets a number.

    The two interferometers are written out, since a seed may draw others in another SciPy.
    """
    if not hasattr(reservoir, "unitaries_"):
        raise ValueError(
            "save_circuit takes a fitted PhotonicReservoir, such as model.features_ or, on a "
            "device, model.features_.reservoir_."
        )
    settings = reservoir.get_params()
    settings["unitaries"] = {"real": reservoir.unitaries_.real, "imag": reservoir.unitaries_.imag}
    settings["input_state"] = reservoir.input_state_
    settings["noise"] = noise_settings(reservoir.noise)
    text = json.dumps(settings, indent=1, default=lambda array: np.asarray(array).tolist())
    path = unused(Path(path).expanduser())
    with open(path, "x", encoding="utf-8") as file:
        file.write(text)
    return path


def load_circuit(path: str | Path) -> PhotonicReservoir:
    """The reservoir that `save_circuit` wrote, ready to be fitted."""
    try:
        settings = json.loads(Path(path).expanduser().read_bytes())
        parts = settings["unitaries"]
        settings["unitaries"] = np.array(parts["real"]) + 1j * np.array(parts["imag"])
        settings["noise"] = noise_model(settings["noise"])
        return PhotonicReservoir(**settings)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is no circuit. Give a file that save_circuit wrote.") from error
