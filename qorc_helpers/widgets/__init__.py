"""The course's widgets: a figure under sliders, a film with a Play button, and a file picker.

`show` displays any of them, or a slider of your own, so that it survives saving and reopening.
"""

from .film import Film
from .picker import FilePicker
from .showing import show
from .sliders import Explorer, Slider

__all__ = ["Explorer", "FilePicker", "Film", "Slider", "show"]
