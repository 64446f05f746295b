"""Lesson 15."""

from .engine import Exercise

EXERCISES: dict[str, Exercise] = {}
