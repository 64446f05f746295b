"""Lesson 15."""

__all__: list[str] = []
