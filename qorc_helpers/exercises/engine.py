"""Try a student's function on many seeded cases, and say in words what is wrong with it."""

import inspect
import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator

CORRECT = "Correct."
NOT_DONE = "Not done yet: make the function return its answer, then run this cell again."
NOTHING = "your function returned nothing."
SHOWN = 9  # the most numbers that a message spells out for one array

CaseMaker = Callable[[Generator, int], tuple]
Result = list[np.ndarray] | str  # an answer's arrays, or what went wrong in words


@dataclass(frozen=True)
class Exercise:
    """What a check knows.

    Attributes
    ----------
    solution
        A right answer. Messages take the names of the arguments from it.
    case
        ``case(rng, size)`` gives the arguments of one call. The size rises from 1 to 6, and the
        first case that fails is the one shown.
    mistakes
        Each hint, with a function that makes the mistake, or a list of such functions.
    also_right
        Functions that give other numbers, and are right too.
    traps
        Each hint, with a maker of hard cases. Failing on those alone earns the hint.
    observe
        ``observe(answer, *arguments)`` turns a circuit, a function or the like into numbers.
    subject
        What messages call those numbers.
    tolerance
        The miss allowed, as a share of the largest number in the right array.
    n_cases
        How many cases to try. Lower it where a call is slow.
    """

    solution: Callable
    case: CaseMaker
    mistakes: dict[str, Callable | list[Callable]]
    also_right: Sequence[Callable] = ()
    traps: dict[str, CaseMaker] = field(default_factory=dict)
    observe: Callable = lambda answer, *arguments: answer
    subject: str = "the answer"
    tolerance: float = 1e-6
    n_cases: int = 48


def numbers(rng: Generator, *shape: int) -> np.ndarray:
    """Numbers of both signs that are short to print, and distinct if there are up to 199."""
    tenths = rng.choice(np.arange(-99, 100), shape, replace=prod(shape) > 199)
    return tenths / 10


def whole(rng: Generator, low: int, high: int) -> int:
    """A Python integer from low to high, both included."""
    return int(rng.integers(low, high + 1))


def unitary(rng: Generator, n_modes: int) -> np.ndarray:
    """A random unitary matrix."""
    real, imaginary = rng.normal(size=(2, n_modes, n_modes))
    return np.linalg.qr(real + 1j * imaginary).Q * np.exp(1j * rng.uniform(0, 6, n_modes))


def make_cases(maker: CaseMaker, n_cases: int, seed: int = 0) -> list[tuple]:
    """The arguments of many calls, the smallest first."""
    rng = np.random.default_rng(seed)
    return [maker(rng, 1 + 6 * index // n_cases) for index in range(n_cases)]


def _array(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind in "SU":
        raise TypeError("it is text")
    return array.astype(complex if np.iscomplexobj(array) else float)


def _result(exercise: Exercise, function: Callable, case: tuple, n_parts: int | None) -> Result:
    """Call a function on a copy of the case. `n_parts` is None unless a tuple is wanted."""
    try:
        answer = function(*deepcopy(case))
    except (Exception, SystemExit) as error:
        return f"your function raised {type(error).__name__}: {error}"
    if answer is None or answer is ...:
        return NOTHING
    try:
        seen = exercise.observe(answer, *deepcopy(case))
        if n_parts is None:
            return [_array(seen)]
        parts = list(seen) if np.iterable(seen) else [seen]
        if len(parts) != n_parts:
            return f"your function should return {n_parts} things, with commas between them."
        return [_array(part) for part in parts]
    except Exception as error:
        return f"the {type(answer).__name__} that you returned could not be used: {error}"


def _results(exercise: Exercise, function: Callable, cases: list[tuple]) -> list[Result]:
    sample = exercise.observe(exercise.solution(*deepcopy(cases[0])), *deepcopy(cases[0]))
    n_parts = len(sample) if isinstance(sample, tuple) else None
    results: list[Result] = []
    for case in cases:
        # A student's print() shows once, not once for every case.
        quiet = redirect_stdout(io.StringIO()) if results else nullcontext()
        with quiet, warnings.catch_warnings(action="ignore"):
            results.append(_result(exercise, function, case, n_parts))
    return results


def _close(yours: np.ndarray, right: np.ndarray, tolerance: float) -> bool:
    allowed = tolerance * np.abs(right[np.isfinite(right)]).max(initial=0)
    return yours.shape == right.shape and np.allclose(yours, right, 0, allowed, equal_nan=True)


def _same(yours: Result, right: Result, tolerance: float) -> bool:
    if isinstance(yours, str) or isinstance(right, str):
        return str(yours).split(":")[0] == str(right).split(":")[0]  # the same kind of failure
    return all(_close(a, b, tolerance) for a, b in zip(yours, right, strict=True))


def _words(value: Any, digits: int = 4) -> str:
    """A value, short enough for a sentence."""
    if inspect.isfunction(value):
        return f"the function {value.__doc__}" if value.__doc__ else "a function"
    if isinstance(value, np.ndarray):
        if value.size > SHOWN:
            return f"an array of shape {value.shape}"
        return _words(value.tolist(), digits)
    if isinstance(value, list | tuple):
        return f"[{', '.join(_words(each, digits) for each in value)}]"
    if isinstance(value, float | complex):
        return f"{value:.{max(digits, 7) if value.real.is_integer() else digits}g}"
    return str(value) if isinstance(value, int | str | np.number) else f"a {type(value).__name__}"


def _difference(subject: str, yours: np.ndarray, right: np.ndarray) -> str:
    if yours.shape != right.shape:
        wanted, got = (f"of shape {a.shape}" if a.ndim else "one number" for a in (right, yours))
        return f"{subject} should be {wanted}, but yours is {got}."
    if right.size > SHOWN:
        worst = np.unravel_index(np.abs(yours - right).argmax(), right.shape)
        subject = f"entry {_words(worst)} of {subject}"
        yours, right = np.asarray(yours[worst]), np.asarray(right[worst])
    digits = 4 if _words(yours) != _words(right) else 15
    return f"{subject} should be {_words(right, digits)}, but yours is {_words(yours, digits)}."


def _explain(exercise: Exercise, case: tuple, yours: Result, right: Result) -> str:
    """One failing case, in a sentence."""
    names = inspect.signature(exercise.solution).parameters
    given = ", ".join(f"{name} = {_words(value)}" for name, value in zip(names, case, strict=False))
    if isinstance(yours, str) or isinstance(right, str):
        return f"With {given}, {yours}"
    close = [_close(a, b, exercise.tolerance) for a, b in zip(yours, right, strict=True)]
    part = close.index(False)
    subject = exercise.subject if len(right) == 1 else f"part {part + 1} of {exercise.subject}"
    return f"With {given}, {_difference(subject, yours[part], right[part])}"


def _misses(exercise: Exercise, yours: list[Result], others: list[Result]) -> list[int]:
    """The cases in which two functions disagree."""
    pairs = enumerate(zip(yours, others, strict=True))
    return [index for index, (a, b) in pairs if not _same(a, b, exercise.tolerance)]


def _fault(exercise: Exercise, cases: list[tuple], yours: list[Result]) -> str | None:
    """The first failing case in words, or None if the results are those of a right answer."""
    for function in [*exercise.also_right, exercise.solution]:
        right = _results(exercise, function, cases)
        misses = _misses(exercise, yours, right)
        if not misses:
            return None
    first = misses[0]
    return _explain(exercise, cases[first], yours[first], right[first])


def judge(exercise: Exercise, attempt: Callable) -> str:
    """The verdict on a student's function: correct, not done, a hint, or one failing case."""
    cases = make_cases(exercise.case, exercise.n_cases)
    yours = _results(exercise, attempt, cases)
    failures = [result for result in yours if isinstance(result, str)]
    if failures.count(NOTHING) == len(cases):
        return NOT_DONE
    fault = _fault(exercise, cases, yours)
    if fault and len(failures) < len(cases):
        for hint, makers in exercise.mistakes.items():
            for mistake in makers if isinstance(makers, list) else [makers]:
                if not _misses(exercise, yours, _results(exercise, mistake, cases)):
                    return f"Not yet. {hint}"
    if fault:
        return f"Not yet. {fault}"
    for hint, maker in exercise.traps.items():
        cases = make_cases(maker, exercise.n_cases)
        with redirect_stdout(io.StringIO()):
            if _fault(exercise, cases, _results(exercise, attempt, cases)):
                return f"Not yet. {hint}"
    return CORRECT
