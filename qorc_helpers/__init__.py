"""Support package of the course."""
