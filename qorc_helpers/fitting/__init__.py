"""Readouts that `tune` tries where plain regression falls short: noise, glitches, fast flows."""
