"""The course's figures. Black is always the truth. Names from the data are drawn as plain text."""

from .charts import (
    STYLE,
    VALID_TIME,
    attractors,
    bars,
    forecast,
    heat_map,
    lines,
    scores,
    series,
    use_style,
)
from .diagrams import circuit, loop

__all__ = [
    "STYLE",
    "VALID_TIME",
    "attractors",
    "bars",
    "circuit",
    "forecast",
    "heat_map",
    "lines",
    "loop",
    "scores",
    "series",
    "use_style",
]
