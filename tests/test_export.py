"""Student copies and static pages, on a small course made here and on the real one."""

import runpy
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from jupytext import TextFileContentsManager
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

ROOT = Path(__file__).resolve().parent.parent
export = runpy.run_path(str(ROOT / "tools" / "export.py"))["main"]
SOLUTION = {"tags": ["solution"], "jupyter": {"source_hidden": True}}


def widget(text):
    view = {"model_id": "0", "version_major": 2, "version_minor": 0}
    data = {"application/vnd.jupyter.widget-view+json": view, "text/plain": text}
    return new_output("display_data", data)


def write_lesson(course, name, text):
    cells = [
        new_markdown_cell(text),
        new_code_cell("6 * 7", execution_count=1, outputs=[new_output("stream", text="forty-two")]),
        new_code_cell("explore()", outputs=[widget("50%|#  | 1/2"), widget("VBox(children=())")]),
        new_code_cell("secret_answer", metadata=SOLUTION),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook = new_notebook(cells=cells, metadata={"jupytext": {"formats": "ipynb,py:percent"}})
    nbformat.write(notebook, course / "notebooks" / f"{name}.ipynb")
    (course / "notebooks" / f"{name}.py").write_text("secret_answer")


@pytest.fixture
def course(tmp_path):
    for folder in ("notebooks", "docs"):
        (tmp_path / folder).mkdir()
    for name in ("pyproject.toml", "notebooks/jupytext.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    write_lesson(
        tmp_path,
        "00_start",
        "# Is 1 < 2?\n[next](01_data.ipynb#Some-data) [term](../docs/glossary.md#valid-time) "
        "[web](https://example.org/page.md) $x^2$",
    )
    write_lesson(tmp_path, "01_data", "# Some data\n[back](00_start.ipynb)")
    (tmp_path / "docs" / "glossary.md").write_text(
        "# Glossary\n## Valid time\n![plot](a%20plot.png) [lesson](../notebooks/01_data.ipynb) "
        "[all](../notebooks/)"
    )
    (tmp_path / "docs" / "a plot.png").write_bytes(b"picture")
    return tmp_path


def read_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def broken_links(site):
    pages = {path.resolve(): read_html(path) for path in site.rglob("*.html")}
    broken = []
    for path, page in pages.items():
        for tag in page.select("a[href], img[src]"):
            url = urlsplit(tag.get("href") or tag["src"])
            if url.scheme:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            found = target.is_file() and target.is_relative_to(site.resolve())
            if found and url.fragment and target in pages:
                found = pages[target].find(id=[url.fragment, unquote(url.fragment)])
            if not found:
                broken.append((path.name, url.geturl()))
    return broken


def test_student_copies_have_no_solutions_or_outputs(course):
    write_lesson(course, "02_more", "[the script](02_more.py)")
    export(["student"], course)
    folder = course / "build" / "student"
    notebook = nbformat.read(folder / "notebooks" / "00_start.ipynb", as_version=4)
    nbformat.validate(notebook)
    code = [(cell.source, cell.outputs, cell.execution_count) for cell in notebook.cells[1:]]
    assert code == [("6 * 7", [], None), ("explore()", [], None)]
    assert not [path for path in folder.rglob("*.*") if b"secret_answer" in path.read_bytes()]
    assert (folder / "docs" / "glossary.md").exists() and (folder / "docs" / "a plot.png").exists()


def test_saving_a_student_copy_writes_no_script(course):
    export(["student"], course)
    jupyter = TextFileContentsManager(root_dir=str(course))
    for folder, paired in [("notebooks", True), ("build/student/notebooks", False)]:
        script = course / folder / "00_start.py"
        script.unlink(missing_ok=True)
        jupyter.save(jupyter.get(f"{folder}/00_start.ipynb"), f"{folder}/00_start.ipynb")
        assert script.exists() == paired


def test_pages(course):
    export(["html"], course)
    site = course / "build" / "html"
    assert broken_links(site) == []
    index = [(a.text, a["href"]) for a in read_html(site / "index.html").select("li a")]
    assert index == [
        ("Is 1 < 2?", "notebooks/00_start.html"),
        ("Some data", "notebooks/01_data.html"),
        ("Glossary", "docs/glossary.html"),
    ]
    page = read_html(site / "notebooks" / "00_start.html")
    assert page.find("a", string="next")["href"] == "01_data.html#Some-data"
    assert page.find("a", string="web")["href"] == "https://example.org/page.md"
    assert "secret_answer" in page.select_one("details:not([open])").text
    assert "forty-two" in page.text
    assert page.text.count("needs a live notebook") == 1
    assert "VBox" not in page.text and "50%" not in page.text
    assert all("mathjax" in script["src"].lower() for script in page.select("script[src]"))


def test_broken_link_is_reported(course, capsys):
    write_lesson(course, "01_data", "# Some data\n[gone](99_gone.ipynb)")
    export(["html"], course)
    assert "Broken link in 01_data.ipynb" in capsys.readouterr().err
    assert broken_links(course / "build" / "html") == [("01_data.html", "99_gone.html")]


@pytest.mark.parametrize(("kind", "suffix"), [("student", ".ipynb"), ("html", ".html")])
def test_edited_files_are_kept_and_others_updated(course, capsys, kind, suffix):
    command = [kind, str(course / "out")]
    edited, untouched = (course / "out/notebooks" / (n + suffix) for n in ("00_start", "01_data"))
    export(command, course)
    edited.write_text("my work")
    for edition in ("Second", "Third"):
        for name in ("00_start", "01_data"):
            write_lesson(course, name, f"# {edition} edition")
        export(command, course)
        assert edited.read_text() == "my work"
        assert f"{edition} edition" in untouched.read_text(encoding="utf-8")
        output = capsys.readouterr().out
        assert f"Kept {edited}" in output and str(untouched) not in output
    edited.unlink()
    export(command, course)
    assert "Third edition" in edited.read_text(encoding="utf-8")


@pytest.mark.parametrize("manifest", [None, "{cut off"])
def test_files_of_unknown_origin_are_kept(course, manifest):
    (course / "out").mkdir()
    (course / "out" / "index.html").write_text("my page")
    if manifest:
        (course / "out" / ".exported.json").write_text(manifest)
    export(["html", str(course / "out")], course)
    assert (course / "out" / "index.html").read_text() == "my page"


@pytest.mark.parametrize(
    ("folder", "message"), [(".", "the course itself"), ("pyproject.toml", "could not write")]
)
def test_unusable_folder_is_refused(course, capsys, folder, message):
    with pytest.raises(SystemExit):
        export(["student", str(course / folder)], course)
    assert message in capsys.readouterr().err


def test_every_link_of_the_real_course_resolves(tmp_path):
    export(["html", str(tmp_path)])
    lessons = {path.stem for path in ROOT.glob("notebooks/[0-9]*.ipynb")}
    assert lessons <= {path.stem for path in tmp_path.glob("notebooks/*.html")}
    assert broken_links(tmp_path) == []
