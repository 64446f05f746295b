"""Editing a lesson: `refresh`, saving in JupyterLab, and the steps of the contributing page."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
import refresh
import small_course
from lesson_files import ROOT, STAMP, checksum, is_solution, lessons, why_not_ready
from small_course import TO_DO, replace_in, save_in_jupyter, snapshot, write_lesson


@pytest.fixture
def course(tmp_path):
    return small_course.make(tmp_path)


@pytest.fixture
def notebook(course):
    return course / "notebooks/01_data.ipynb"


@pytest.fixture
def script(course):
    return course / "notebooks/01_data.py"


def printed(notebook):
    return nbformat.read(notebook, 4).cells[1].outputs[0].text


def unfold(notebook):
    for cell in filter(is_solution, notebook.cells):
        del cell.metadata["jupyter"]


@pytest.mark.parametrize("word", ["1", "01", "01_data", "01_data.ipynb", "notebooks/01_data.py"])
def test_a_number_or_name_means_one_lesson(course, notebook, word):
    for name in ("10_more", "11_most", "01_data-Copy1"):
        write_lesson(course, name)
    assert refresh.chosen([word], course) == [notebook]
    assert [lesson.stem[:2] for lesson in refresh.chosen([], course)] == ["00", "01", "10", "11"]


def test_an_unknown_lesson_is_named_before_any_is_run(course):
    before = snapshot(course)
    with pytest.raises(SystemExit, match=r"no lesson 5\..*00_start, 01_data"):
        refresh.main(["1", "5"], course)
    assert snapshot(course) == before


def test_one_command_formats_folds_runs_and_stores(course, notebook, script):
    expected = script.read_text().replace("6 * 7", "6 * 8")
    save_in_jupyter(notebook, "6 * 7", "6*8", unfold)
    assert "source_hidden" not in script.read_text()
    refresh.main(["1"], course)
    assert script.read_text() == expected and printed(notebook) == "48\n"
    assert nbformat.read(notebook, 4).cells[3].metadata.jupyter.source_hidden
    assert not why_not_ready(notebook)
    stored = snapshot(course)
    refresh.main(["1"], course)
    assert snapshot(course) == stored


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_the_one_file_that_was_edited_counts(course, notebook, script, suffix):
    replace_in(notebook.with_suffix(suffix), "6 * 7", "6 * 9")
    refresh.main(["1"], course)
    assert printed(notebook) == "54\n" and "6 * 9" in script.read_text()


@pytest.mark.parametrize(("kind", "result"), [("script", "6\n"), ("notebook", "12\n")])
def test_two_edits_wait_for_a_choice(course, notebook, script, kind, result):
    replace_in(script, "6 * 7", "6 * 1")
    replace_in(notebook, "6 * 7", "6 * 2")
    before = snapshot(course)
    with pytest.raises(SystemExit, match="differ"):
        refresh.main(["1"], course)
    assert snapshot(course) == before
    refresh.main([f"--from-{kind}", "1"], course)
    assert printed(notebook) == result


def test_a_typed_answer_is_neither_stored_nor_dropped_unasked(course, notebook, script):
    clean = script.read_text()
    save_in_jupyter(notebook, TO_DO, "return 2 * x")
    before = snapshot(course)
    with pytest.raises(SystemExit, match="typed into double"):
        refresh.main(["1"], course)
    assert snapshot(course) == before
    refresh.main(["1", "--clear-answers"], course)
    assert script.read_text() == clean


@pytest.mark.parametrize(
    ("code", "message"), [("6 * (7", "could not be formatted"), ("6 / 0", "ZeroDivisionError")]
)
def test_a_broken_lesson_is_not_stored(course, script, code, message):
    replace_in(script, "6 * 7", code)
    before = snapshot(course)
    with pytest.raises(SystemExit, match=message):
        refresh.main(["1"], course)
    assert snapshot(course) == before


def test_an_edit_made_during_the_run_survives(course, script, monkeypatch):
    monkeypatch.setattr(refresh, "run", lambda _: replace_in(script, "Some", "Later"))
    with pytest.raises(SystemExit, match="saved while it ran"):
        refresh.main(["1"], course)
    assert "Later words" in script.read_text()


def test_running_and_saving_a_real_lesson_leaves_its_script_alone(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    for lesson in lessons(tmp_path):
        script = lesson.with_suffix(".py")
        before = script.read_text(encoding="utf-8")
        script.touch()
        save_in_jupyter(lesson)
        assert script.read_text(encoding="utf-8") == before
        assert not why_not_ready(lesson)


def test_the_steps_of_the_contributing_page_add_an_exercise(tmp_path):
    for folder in ("notebooks", "qorc_helpers", "tests", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("pyproject.toml", "start.py"):
        shutil.copy(ROOT / name, tmp_path)
    stored = nbformat.read(tmp_path / "notebooks/00_start.ipynb", 4)
    stored.metadata[STAMP] = checksum(stored)  # as its last refresh left it
    nbformat.write(stored, tmp_path / "notebooks/00_start.ipynb")
    page = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    section = page.split("## Add an exercise")[1].split("\n## ")[0]

    steps = re.findall(r"In `(\S+)`, (above|below) `(.+?)`.*?```python\n(.*?)```", section, re.S)
    assert len(steps) == 3
    for file, side, words, code in steps:
        text = (tmp_path / file).read_text(encoding="utf-8")
        if side == "above":  # the cell that holds the words
            place = text.rindex("# %%", 0, text.index(words))
            code += "\n"
        else:
            place = text.index(words) + len(words) + 1
        (tmp_path / file).write_text(text[:place] + code + text[place:], encoding="utf-8")

    # The real start.py, with this environment for its .venv. The style checks get the edited files.
    start = f"""
import start, sys
start.PYTHON, start.set_up, run = start.Path(sys.executable), lambda extras: None, start.run
files = {[file for file, *_ in steps]}
def narrowed(*args, **options):
    if args[-1] == "mypy":
        return 0
    return run(*args[:-1], *files) if args[-1] == "." else run(*args, **options)
start.run = narrowed
sys.exit(start.main(sys.argv[1:]))
"""
    commands = re.findall(r"^python start\.py (.*?) *(?:#.*)?$", section, re.M)
    assert [command.split()[0] for command in commands] == ["refresh", "test"]
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    for command in commands:
        arguments = [sys.executable, "-c", start, *command.split()]
        done = subprocess.run(arguments, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert re.search(r"\b4 passed", done.stdout)
    assert "typical_miss" in (tmp_path / "notebooks/00_start.ipynb").read_text(encoding="utf-8")
