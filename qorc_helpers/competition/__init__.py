"""The class competition. Students need only the names here; see docs/competition.md."""

from .files import EXPONENT, HORIZON, LEVELS, check, load, save

__all__ = ["EXPONENT", "HORIZON", "LEVELS", "check", "load", "save"]
