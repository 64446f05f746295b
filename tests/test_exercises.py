import ast
import re
import subprocess
import sys
import warnings
from copy import deepcopy
from importlib import import_module

import bench
import numpy as np
import pytest
from mutation import mutants

from qorc_helpers.exercises import BY_LESSON, CORRECT, EXERCISES, check, feedback, passed, verify
from qorc_helpers.exercises.engine import Exercise, judge, make_cases, numbers

LESSON_OF = {name: stem for stem in bench.SCRIPTS for name in BY_LESSON[int(stem[:2])]}
ANSWERS = {}
for number in range(len(BY_LESSON)):
    ANSWERS |= import_module(f"answers.lesson_{number:02}").ANSWERS
each_exercise = pytest.mark.parametrize(
    "name", EXERCISES, ids=lambda name: f"{LESSON_OF[name]}-{name}"
)


def define(name, source):
    """A function from its source, which sees the lesson's imports and nothing else."""
    names = dict(bench.imports(LESSON_OF[name]))
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(source, names)
    return names[name]


def outputs(name, function, case):
    seen = EXERCISES[name].observe(function(*deepcopy(case)), *deepcopy(case))
    return [np.asarray(part, complex) for part in (seen if isinstance(seen, tuple) else [seen])]


def differs(name, function, case, right):
    """Judged without the check's own comparison."""
    try:
        with warnings.catch_warnings(action="ignore"):
            for a, b in zip(outputs(name, function, case), right, strict=True):
                allowed = 10 * EXERCISES[name].tolerance * abs(b).max()
                if a.shape != b.shape or not abs(a - b).max() <= allowed:
                    return True
    except Exception:
        return True
    return False


@each_exercise
def test_every_mutant_that_differs_is_rejected(name):
    tree = bench.solutions(LESSON_OF[name])[name]
    solution = define(name, ast.unparse(tree))
    assert feedback(name, solution) == CORRECT
    # Inputs written by hand, and more of the check's kind that the check never sees.
    cases = [*ANSWERS[name].inputs, *make_cases(EXERCISES[name].case, 12, seed=1)]
    expected = [(case, outputs(name, solution, case)) for case in cases]
    wrong = {}
    for source in mutants(tree):
        mutant = define(name, source)
        if any(differs(name, mutant, case, right) for case, right in expected):
            wrong[source] = mutant
    assert len(wrong) >= 10
    for case in [*ANSWERS[name].inputs, *make_cases(EXERCISES[name].case, 1)]:
        constant = solution(*deepcopy(case))
        wrong[f"return {constant}"] = lambda *_, constant=constant: constant
    assert [source for source, mutant in wrong.items() if feedback(name, mutant) == CORRECT] == []


@each_exercise
def test_right_answers_written_in_other_ways_are_accepted(name):
    verdicts = [feedback(name, right) for right in ANSWERS[name].right]
    assert len(verdicts) >= 2 and set(verdicts) == {CORRECT}, verdicts


@each_exercise
def test_wrong_answers_hear_what_is_wrong_in_a_line_or_two(name):
    assert len(ANSWERS[name].wrong) >= 2
    for wrong, words in ANSWERS[name].wrong:
        verdict = feedback(name, wrong)
        assert verdict.startswith("Not yet.") and words in verdict, (words, verdict)
    for unknown in (lambda *_: "banana", lambda *_: np.ones((17, 13)), lambda *_: 12345.6):
        verdict = feedback(name, unknown)
        assert verdict.startswith("Not yet. With ") and "\n" not in verdict and len(verdict) < 500


@each_exercise
def test_no_hint_is_dead(name):
    """A mistake that the cases cannot tell from the solution, or from another, is never named."""
    for hint, makers in EXERCISES[name].mistakes.items():
        for mistake in makers if isinstance(makers, list) else [makers]:
            assert hint in feedback(name, mistake)


@pytest.mark.parametrize("stem", bench.SCRIPTS)
def test_each_exercise_has_a_stub_and_a_solution_that_leaves_the_stub_alone(stem):
    names = list(BY_LESSON[int(stem[:2])])
    assert {LESSON_OF[name] for name in names} == {stem}  # no other lesson took the name
    text = bench.SCRIPTS[stem].read_text(encoding="utf-8")
    assert re.findall(r"exercises\.check\((\w+)\)", text) == list(bench.solutions(stem))
    assert set(bench.solutions(stem)) == set(names)
    for cell in bench.cells(stem):
        if bench.tagged(cell, "solution"):
            assert bench.names_in(cell.source)[0] == {"solution"}
        for node in ast.parse(cell.source).body:
            if getattr(node, "name", None) in names:
                stub = define(node.name, ast.unparse(node))
                assert feedback(node.name, stub).startswith("Not done yet")


def test_an_unknown_mistake_gets_one_case_that_can_be_redone_by_hand():
    verdict = feedback("count_weights", lambda i, h, o: i + h + o)
    words = r"Not yet. With n_inputs = (\d), n_hidden = (\d), n_outputs = (\d), "
    words += r"the answer should be (\d+), but yours is (\d+)\."
    i, h, o, right, yours = map(int, re.fullmatch(words, verdict).groups())
    assert (right, yours) == (i * h + h + h * o + o, i + h + o)


def test_check_never_raises_but_verify_does(capsys):
    def skill(mse, simple_mse):
        print("here")
        return 1 / 0

    check(skill)
    printed = capsys.readouterr().out
    assert "ZeroDivisionError" in printed and printed.count("here") == 1
    check(0.75)
    assert "pass the function itself" in capsys.readouterr().out
    with pytest.raises(AssertionError):
        verify("skill", skill)


def test_passed_names_what_is_still_to_do(capsys):
    def skill(mse, simple_mse):
        return 1 - mse / simple_mse

    def pairs(values):
        return None

    assert passed(skill) and capsys.readouterr().out == ""
    assert not passed(skill, pairs)
    assert capsys.readouterr().out.startswith("Still to do: pairs.")

    def count_weights(n_inputs, n_hidden, n_outputs):
        raise NameError("a helper that was not pasted")

    assert not passed(count_weights)
    assert "a helper that was not pasted" in capsys.readouterr().out.splitlines()[1]


def test_an_answer_may_be_a_function_and_a_trap_has_its_own_hint():
    exercise = Exercise(
        lambda slope: lambda x: slope * x,
        lambda rng, size: (abs(numbers(rng, 1)[0]),),
        {},
        traps={"Slopes can be negative.": lambda rng, size: (-size,)},
        observe=lambda line, slope: line(np.array([1.0, -2.0])),
    )
    assert judge(exercise, lambda a: lambda x: x * a) == CORRECT
    assert judge(exercise, lambda a: lambda x: x * abs(a)) == "Not yet. Slopes can be negative."
    assert "could not be used" in judge(exercise, lambda a: a)


def test_importing_the_checks_loads_no_simulator():
    code = "import sys, qorc_helpers.exercises; print({'torch', 'perceval'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=bench.ROOT, text=True)
    assert printed.strip() == "set()"
