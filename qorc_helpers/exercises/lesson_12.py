"""Lesson 12."""

from .engine import Exercise

EXERCISES: dict[str, Exercise] = {}
