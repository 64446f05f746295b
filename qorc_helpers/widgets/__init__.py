"""The course's widgets: a figure under sliders, a film, a file picker and a download link.

`show` displays any of them, or a slider of your own, so that it survives saving and reopening.
"""

from .film import Film
from .picker import FilePicker
from .showing import show
from .sliders import Explorer, Slider
from .transfer import download_link

__all__ = ["Explorer", "FilePicker", "Film", "Slider", "download_link", "show"]
