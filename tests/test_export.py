"""The students' folder, from a small course made here and from the real one."""

import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import export
import nbformat
import pytest
import small_course
from lesson_files import ROOT, is_solution, lessons, read
from nbformat.v4 import new_code_cell
from small_course import TO_DO, replace_in, save_in_jupyter, snapshot, write_lesson
from test_release import released


@pytest.fixture
def course(tmp_path):
    return small_course.make(tmp_path / "course")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def hand_out(course, out, capsys):
    def run():
        export.main([str(out)], course)
        return capsys.readouterr().out

    return run


def text_of(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    return path.read_text(encoding="utf-8")


def anywhere(words, folder):
    return [name for name, content in snapshot(folder).items() if words.encode() in content]


def test_copies_have_no_solutions_or_outputs(course, out, hand_out):
    write_lesson(course, "02_more", "[the script](02_more.py)")
    hand_out()
    notebook = nbformat.read(out / "notebooks/00_start.ipynb", 4)
    nbformat.validate(notebook)
    assert [(cell.outputs, cell.execution_count) for cell in notebook.cells[1:]] == [([], None)] * 3
    assert not anywhere("secret", out)


def test_links_bring_files_along_or_become_words(course, out, capsys):
    links = "[term](../docs/glossary.md#x) [gone](99.ipynb) [web](https://example.org/a.md)"
    write_lesson(course, "01_data", f"{links} [plans](../docs/teaching.md) `a[i](x)`")
    (course / "docs/glossary.md").write_text("![plot](a%20plot.png) [all](../notebooks/)")
    (course / "docs/a plot.png").write_bytes(b"picture")
    (course / "docs/teaching.md").write_text("secret")
    export.main([str(out)], course)
    expected = links.replace("[gone](99.ipynb)", "gone") + " plans `a[i](x)`"
    assert text_of(out / "notebooks/01_data.ipynb").startswith(expected)
    assert "Broken link in notebooks/01_data.ipynb: 99.ipynb" in capsys.readouterr().err
    assert (out / "docs/a plot.png").read_bytes() == b"picture"
    assert not anywhere("secret", out)


def test_saving_a_copy_inside_the_course_writes_no_script(course):
    export.main([], course)
    save_in_jupyter(course / "build/student/notebooks/00_start.ipynb")
    assert not list(course.glob("build/student/notebooks/*.py"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TO_DO, "return 2 * x  # typed"),
        (TO_DO, "return (2 * typed"),
        (TO_DO, f"# typed: 2 * x\n    {TO_DO}"),
        ("def double(x):", "def typed(x):\n    return 2 * x\n\ndef double(y):"),
        ("functions here.", "functions here.\ndef typed(): ..."),
    ],
)
def test_an_answer_typed_in_class_stays_with_the_instructor(course, out, hand_out, old, new):
    hand_out()
    before = snapshot(out)
    save_in_jupyter(course / "notebooks/00_start.ipynb", old, new)
    assert "Left out what was typed" in hand_out()
    assert snapshot(out) == before
    assert "typed" in text_of(course / "notebooks/00_start.ipynb")


def test_other_changes_wait_for_a_refresh(course, out, hand_out):
    scratch = new_code_cell("2 * x  # worked out in class")
    save_in_jupyter(course / "notebooks/00_start.ipynb", change=lambda nb: nb.cells.append(scratch))
    replace_in(course / "notebooks/01_data.py", "Some words", "Better words")
    (course / "notebooks/02_new.py").write_text("# %%\n1\n")
    with pytest.raises(SystemExit, match=r"(?s)in class.*differs.*no notebook.*refresh 00 01 02$"):
        hand_out()
    assert not out.exists()


def test_copies_of_lessons_are_no_lessons(course, out, hand_out):
    folder = course / "notebooks"
    for name in ("00_start-Copy1", "00_start copy", "Untitled"):
        shutil.copy(folder / "00_start.ipynb", folder / f"{name}.ipynb")
    save_in_jupyter(folder / "00_start-Copy1.ipynb")  # which gives it a script
    assert "Left out 00_start-Copy1.ipynb" in hand_out()
    assert sorted(snapshot(out / "notebooks")) == ["00_start.ipynb", "01_data.ipynb"]
    shutil.copy(folder / "00_start.ipynb", folder / "00_start_solved.ipynb")
    with pytest.raises(SystemExit, match="have one number"):
        hand_out()


def test_a_copy_that_was_only_run_is_updated(course, out, hand_out):
    hand_out()
    copy = out / "notebooks/00_start.ipynb"
    save_in_jupyter(copy, change=lambda notebook: notebook.cells.append(new_code_cell("")))
    with_outputs = copy.read_bytes()
    assert "Kept" not in hand_out() and copy.read_bytes() == with_outputs
    write_lesson(course, "00_start", "Second edition")
    assert "Kept" not in hand_out() and "Second edition" in text_of(copy)


def test_an_edited_copy_is_kept_and_gets_the_new_version_beside_it(course, out, hand_out):
    mine, new, newer = (out / f"notebooks/00_start{end}.ipynb" for end in ("", "-new", "-new-new"))
    hand_out()
    save_in_jupyter(mine, TO_DO, "return 'my work'")
    work = mine.read_bytes()
    assert f"Kept {mine}" in hand_out() and not new.exists()
    for edition in ("Second edition", "Third edition"):
        write_lesson(course, "00_start", edition)
        said = hand_out()
        assert f"new version is {new}" in said and "elete" not in said
        assert edition in text_of(new) and not newer.exists()
    save_in_jupyter(new, TO_DO, "return 'more work'")
    write_lesson(course, "00_start", "Fourth edition")
    hand_out()
    assert mine.read_bytes() == work
    assert "more work" in text_of(new) and "Fourth edition" in text_of(newer)


@pytest.mark.parametrize("manifest", [None, "{cut off", "[1]"])
def test_files_of_unknown_origin_are_kept(out, hand_out, manifest):
    (out / "notebooks").mkdir(parents=True)
    for name in ("README.md", "notebooks/00_start.ipynb", "notes.txt"):
        (out / name).write_text("mine")
    if manifest:
        (out / ".exported.json").write_text(manifest)
    hand_out()
    assert [content for content in snapshot(out).values() if content == b"mine"] == [b"mine"] * 3


def test_a_manifest_has_no_say_outside_its_folder(out, hand_out):
    hand_out()
    listed = json.loads((out / ".exported.json").read_text())
    outside = shutil.copy(out / "README.md", out.parent)
    (out / ".exported.json").write_text(json.dumps({"../README.md": listed["README.md"]}))
    hand_out()
    assert os.path.exists(outside)


@pytest.mark.parametrize(
    ("folder", "message"), [(".", "the course itself"), ("pyproject.toml", "could not write")]
)
def test_unusable_folder_is_refused(course, capsys, folder, message):
    with pytest.raises(SystemExit):
        export.main([str(course / folder)], course)
    assert message in capsys.readouterr().err


def test_a_folder_that_holds_the_book_is_refused(course, out, capsys):
    out.mkdir(exist_ok=True)
    (out / ".exported.json").write_text('{"index.html": ""}')
    with pytest.raises(SystemExit):
        export.main([str(out)], course)
    assert "holds the book" in capsys.readouterr().err


def test_an_export_of_the_release_updates_without_losing_an_edit(tmp_path, out, capsys):
    release = tmp_path / "release"
    names = ["00_start", "01_data", "02_circuit", "11_your_data"]
    paths = ["tools/export.py", "docs/teaching.md", "docs/glossary.md", "docs/results.md"]
    for path in [*paths, *(f"notebooks/{name}.ipynb" for name in names)]:
        (release / path).parent.mkdir(parents=True, exist_ok=True)
        (release / path).write_bytes(released(path))
    shutil.copy(release / "notebooks/00_start.ipynb", release / "notebooks/00_start-Copy1.ipynb")
    command = [sys.executable, release / "tools/export.py", "student", out]
    subprocess.run(command, check=True, capture_output=True)
    assert (out / "docs/teaching.md").exists()

    save_in_jupyter(out / "notebooks/00_start.ipynb")
    save_in_jupyter(out / "notebooks/01_data.ipynb", TO_DO, "return 'my work'")
    replace_in(out / "docs/glossary.md", "# Glossary", "# My glossary")
    (out / "notebooks/forecast.csv").write_text("1,2")
    edited = ["notebooks/01_data.ipynb", "docs/glossary.md", "notebooks/forecast.csv"]
    edits = {name: (out / name).read_bytes() for name in edited}
    assert b"my work" in edits["notebooks/01_data.ipynb"]

    export.main([str(out)])
    export.main([str(tmp_path / "fresh")])
    found, fresh = snapshot(out), snapshot(tmp_path / "fresh")
    assert {name: found[name] for name in edited} == edits
    assert capsys.readouterr().out.count("Kept") == 2
    assert found["notebooks/01_data-new.ipynb"] == fresh["notebooks/01_data.ipynb"]
    assert not {"docs/teaching.md", "notebooks/00_start-Copy1.ipynb"} & set(found)
    for name in fresh.keys() - {*edited, ".exported.json"}:
        assert found[name] == fresh[name], name


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    export.main([str(folder)])
    return folder


def pages(folder):
    return [*folder.glob("notebooks/*.ipynb"), *folder.glob("**/*.md")]


def test_the_real_folder_has_no_dead_link_and_no_missing_command(real):
    assert [path.name for path in lessons(real)] == [path.name for path in lessons(ROOT)]
    for page in pages(real):
        text = text_of(page)
        for link in re.findall(r"\]\((?!http|#)([\w./%-]+\.\w+)", text):
            assert (page.parent / unquote(link)).is_file(), f"{page.name} links to {link}"
        assert not re.findall(r"start\.py (?:test|student|html|refresh|competition)", text), page


def test_the_real_folder_holds_no_answers_and_promises_none(real):
    everything = "\n".join(map(text_of, pages(real)))
    assert not re.findall(r"folded\s+cell|unfold|def solution|exercises\.verify\(", everything)
    for lesson in lessons(ROOT):
        stubs = text_of(real / "notebooks" / lesson.name).count(TO_DO)
        assert stubs == len(list(filter(is_solution, read(lesson).cells)))
    guide = text_of(ROOT / "docs/teaching.md")
    capstone = text_of(real / "docs/capstone.md")
    rows = [row for row in guide.splitlines() if re.match(r"\| \w.*\?", row)]  # the questions
    assert len(rows) > 10 and not [row for row in rows if row in everything]
    assert capstone.startswith("# Capstone") and capstone in guide and "\n## " not in capstone


def test_the_real_folder_installs_and_runs_without_the_course(real, tmp_path):
    folder, site = shutil.copytree(real, tmp_path / "copy"), tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site, ".[course]"]
    subprocess.run(install, cwd=folder, check=True)
    lesson = nbformat.read(folder / "notebooks/01_data.ipynb", 4)
    code = [cell.source for cell in lesson.cells if cell.cell_type == "code"]
    (tmp_path / "lesson.py").write_text("\n".join([*code, "print(qh.__file__)"]), encoding="utf-8")
    env = os.environ | {"PYTHONPATH": str(site), "MPLBACKEND": "Agg"}
    said = subprocess.check_output([sys.executable, "lesson.py"], cwd=tmp_path, env=env, text=True)
    assert "Not done yet" in said and said.splitlines()[-1].startswith(str(site))
    usage = subprocess.check_output([sys.executable, folder / "start.py", "--help"], text=True)
    assert "JupyterLab" in usage and "refresh" not in usage
    for name in ("requirements.txt", ".jupyter/jupyter_server_config.json"):
        assert (folder / name).read_bytes() == (ROOT / name).read_bytes()
