"""One call from a series to its forecast."""


def forecast() -> None:
    raise NotImplementedError
