"""Choices made on validation rows: the score, what reaches the circuit, search and tune."""
