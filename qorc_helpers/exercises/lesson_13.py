"""Lesson 13."""

from .engine import Exercise

EXERCISES: dict[str, Exercise] = {}
