"""What lets a student change numbers and run cells again, in any order."""

import ast
from collections import Counter

import bench
import pytest

from qorc_helpers.exercises import BY_LESSON, CORRECT

pytestmark = pytest.mark.parametrize("stem", bench.SCRIPTS)


def shared_names(stem):
    """The names that some cell takes from another."""
    uses = [bench.names_in(cell.source) for cell in bench.cells(stem)]
    return {name for bound, read in uses for name in read - bound}


def test_its_claims_are_held(stem):
    assert "pytest.mark.says" in (bench.ROOT / f"tests/claims/test_{stem}.py").read_text("utf-8")


def test_no_cell_asserts(stem):
    nodes = [node for cell in bench.cells(stem) for node in ast.walk(ast.parse(cell.source))]
    assert [ast.unparse(node) for node in nodes if isinstance(node, ast.Assert)] == []


def test_a_name_that_cells_share_is_set_in_one_cell(stem):
    setters = Counter(name for cell in bench.cells(stem) for name in bench.names_in(cell.source)[0])
    assert [name for name in sorted(shared_names(stem)) if setters[name] > 1] == []


def test_with_the_solutions_every_check_passes_and_the_lab_draws(stem, run):
    lines = [line for shown in run.shown for line in shown.text.splitlines()]
    assert lines.count(CORRECT) == len(BY_LESSON[int(stem[:2])])
    assert not [line for line in lines if line.startswith("Still to do")]
    if stem != "00_start":
        assert "## Lab" in bench.prose(stem)
        cells = zip(run.cells, run.shown, strict=True)
        assert any(shown.figures for cell, shown in cells if "exercises.passed(" in cell.source)


def test_each_cell_can_be_run_again(stem, run):
    names = shared_names(stem) & set(run.variables)

    def state():
        return {name: bench.fingerprint(run.variables[name]) for name in names}

    after_run_all = state()
    for cell, first in reversed(list(zip(run.cells, run.shown, strict=True))):
        again = run.execute(cell)
        if not bench.tagged(cell, "nbval-ignore-output"):  # a widget's id is new each time
            assert again == first, f"This cell shows something else when run again:\n{cell.source}"
        changed = [name for name, value in state().items() if value != after_run_all[name]]
        assert not changed, f"Running this cell again changes {changed}:\n{cell.source}"
