"""Lesson 14."""

from .engine import Exercise

EXERCISES: dict[str, Exercise] = {}
