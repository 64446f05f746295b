"""Checks for the warm-ups and labs. `engine` judges; each lesson's file holds its exercises."""

from collections.abc import Callable
from importlib import import_module

from .engine import CORRECT, NOT_DONE, Exercise, judge

BY_LESSON: list[dict[str, Exercise]] = [
    import_module(f".lesson_{number:02}", __name__).EXERCISES for number in range(16)
]
EXERCISES = {name: exercise for lesson in BY_LESSON for name, exercise in lesson.items()}


def _name(attempt: Callable) -> str:
    return getattr(attempt, "__name__", type(attempt).__name__)


def feedback(name: str, attempt: Callable) -> str:
    """What to tell a student about their function."""
    if name not in EXERCISES:
        return f"No exercise is called {name}: keep the stub's name, and pass the function itself."
    return judge(EXERCISES[name], attempt)


def check(attempt: Callable) -> None:
    """Try an exercise's function on many cases and print the verdict. It never raises."""
    print(feedback(_name(attempt), attempt))


def passed(*attempts: Callable) -> bool:
    """Whether all these functions pass their checks. If not, print which do not, and why."""
    verdicts = {_name(each): feedback(_name(each), each) for each in attempts}
    to_do = [name for name, verdict in verdicts.items() if verdict != CORRECT]
    if to_do:
        print(f"Still to do: {', '.join(to_do)}. Then run this cell again to see your result.")
    for name in to_do:
        if verdicts[name] != NOT_DONE:
            print(f"{name}: {verdicts[name]}")
    return not to_do


def verify(name: str, solution: Callable) -> None:
    """Raise unless a lesson's own solution passes its check."""
    verdict = feedback(name, solution)
    if verdict != CORRECT:
        raise AssertionError(verdict)
