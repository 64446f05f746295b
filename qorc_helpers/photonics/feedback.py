"""A reservoir with memory."""


class FeedbackReservoir: ...


def memory_capacity() -> None:
    raise NotImplementedError
