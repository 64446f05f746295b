"""Lesson 14."""

__all__: list[str] = []
