import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from lesson_files import ROOT, lessons, why_not_ready

LESSONS = lessons(ROOT)
TAGS = "solution", "nbval-ignore-output"
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


def nbval(folder):
    """Run the notebooks in a folder, comparing every stored output."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path}
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-x", "-q"]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_there_are_sixteen_lessons():
    assert [int(lesson.name[:2]) for lesson in LESSONS] == list(range(16))


@each_lesson
def test_lesson_runs_and_prints_what_is_stored(lesson, tmp_path):
    shutil.copy(lesson, tmp_path)
    result = nbval(tmp_path)
    assert result.returncode == 0, result.stdout[-5000:]


def test_a_falsified_number_fails(tmp_path):
    text = LESSONS[1].read_text(encoding="utf-8")
    assert "18.31" in text
    (tmp_path / "false.ipynb").write_text(text.replace("18.31", "18.32"), encoding="utf-8")
    result = nbval(tmp_path)
    assert result.returncode == 1 and "Cell outputs differ" in result.stdout


@each_lesson
def test_notebook_equals_its_script(lesson):
    assert lesson.with_suffix(".py").exists()
    assert not why_not_ready(lesson), f"Run: python start.py refresh {lesson.stem}"


@each_lesson
def test_lesson_form(lesson):
    notebook = nbformat.read(lesson, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)  # nbval skips the others
    assert max(len(cell.source.splitlines()) for cell in code) <= 25
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "widgets" not in notebook.metadata and "site-packages" not in str(outputs)
    for cell in code:  # a figure shows under its own cell
        draws = re.search(r"plots\.(?!use_style)|plt\.|explorers\.", cell.source)
        pictured = any("image/png" in output.get("data", {}) for output in cell.outputs)
        if "exercises.passed(" in cell.source:  # a lab's result waits for the student
            assert not pictured and cell.outputs[0].text.startswith("Still to do")
        elif not cell.source.startswith(("def ", "# Solution")):
            assert bool(draws) == pictured, cell.source
    tagged = {tag: [c for c in code if tag in c.metadata.get("tags", [])] for tag in TAGS}
    assert len(tagged["solution"]) >= 2
    folded = [cell.metadata.get("jupyter", {}).get("source_hidden") for cell in tagged["solution"]]
    assert all(folded), f"A solution was saved unfolded. Run: python start.py refresh {lesson.stem}"
    assert tagged["nbval-ignore-output"]
    widget = "explorers|widgets|FilePicker"  # nothing else escapes the comparison
    assert all(re.search(widget, cell.source) for cell in tagged["nbval-ignore-output"])
