"""The book: the real one, in Chromium without a network, and a small course made here."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin
from urllib.request import url2pathname

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from lab import BROWSER, QUIET
from lesson_files import lessons
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect, sync_playwright
from updating import update

import qorc_helpers as qh
from book import main
from qorc_helpers import explorers

ROOT = Path(__file__).resolve().parent.parent
LESSONS = {path.stem: nbformat.read(path, 4) for path in lessons(ROOT)}
PHONE, DESKTOP = 390, 1280
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # of Sphinx's plugins


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a book")
    command = [sys.executable, ROOT / "tools/book.py", "pages"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "pages"


def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def pages(book):
    paths = [path for path in book.rglob("*.html") if "_static" not in path.parts]
    return {path: read(path) for path in paths}


@pytest.fixture(scope="module")
def chapters(book, pages):
    return {name: pages[book / f"notebooks/{name}.html"].article for name in LESSONS}


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("No Chromium on PATH; install it, or set CHROMIUM to a browser's path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def visit(browser, book):
    """Opens a page offline. A request from outside the book, or any error, fails the test."""
    page, faults = browser.new_page(offline=True), []
    inside = book.as_uri(), "data:"
    page.on("request", lambda request: request.url.startswith(inside) or faults.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def go(name, width=PHONE):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((book / name).as_uri())
        return page

    yield go
    page.close()
    assert faults == []


def test_the_sidebar_numbers_every_lesson(book, pages):
    links = pages[book / "index.html"].select(".bd-docs-nav a[href^='notebooks/']")
    assert [link["href"] for link in links] == [f"notebooks/{name}.html" for name in LESSONS]
    assert [int(link.text.split(".")[0]) for link in links] == [int(name[:2]) for name in LESSONS]


def test_every_link_and_picture_leads_somewhere(pages):
    ids = {path: {tag["id"] for tag in soup.select("[id]")} for path, soup in pages.items()}
    for path, soup in pages.items():
        for tag in soup.select("article a[href], article img"):
            address, anchor = urldefrag(urljoin(path.as_uri(), tag.get("href") or tag["src"]))
            if address.startswith("file:"):
                target = Path(url2pathname(address.removeprefix("file://")))
                assert target.is_file(), (path.name, address)
                assert not anchor or unquote(anchor) in ids[target], (path.name, anchor)


def test_the_reference_has_every_public_name_and_its_parameters(book, pages):
    reference = pages[book / "reference.html"]
    names = [name for name in qh.__all__ if callable(getattr(qh, name))]
    assert [name for name in names if not reference.find(id=f"qorc_helpers.{name}")] == []
    entry = reference.find(id="qorc_helpers.FeedbackReservoir").parent
    assert {"n_photons", "outcomes_"} <= {term.text for term in entry.select(".field-list strong")}


def test_every_solution_is_folded(chapters):
    for name, lesson in LESSONS.items():
        solutions = [cell for cell in lesson.cells if "solution" in cell.metadata.get("tags", [])]
        assert len(chapters[name].select("details:not([open]) .cell_input")) == len(solutions) > 0


def test_every_widget_works_or_is_labelled(chapters):
    for name, lesson in LESSONS.items():
        n_widgets = nbformat.writes(lesson).count("Run this cell, after those above it") // 2
        assert len(chapters[name].select(".qorc-sliders, .qorc-label")) == n_widgets > 0
        assert "Run this cell, after those above it" not in chapters[name].text
    label = chapters["02_circuit"].select_one(".qorc-label:has(+ img)").text
    assert label.startswith("Still picture at phase 0 (rad) = 1, phase 1 (rad) = 0, phase 2")
    assert "last of 600 frames" in chapters["05_rollout"].select_one(".qorc-label").text


def test_every_page_reads_offline_on_a_phone(book, pages, visit):
    n_formulas = 0
    for path in pages:
        page = visit(path.relative_to(book))
        formulas = page.locator("article .math").count()
        expect(page.locator(".math mjx-container > svg")).to_have_count(formulas, timeout=60_000)
        assert page.locator("[data-mjx-error], [data-mml-node=mtext][fill=red]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE, path.name
        cut_off = page.locator("article pre, article table, .math svg").evaluate_all(
            """all => all.filter(element => {
                let [box, right] = [element, element.getBoundingClientRect().left];
                right += Math.max(element.scrollWidth, element.getBoundingClientRect().width);
                for (; box.tagName != 'ARTICLE'; box = box.parentElement)
                    if (getComputedStyle(box).overflowX == 'auto'
                        && box.getBoundingClientRect().right <= innerWidth) return false;
                return right > innerWidth;
            }).map(element => element.textContent)"""
        )
        assert cut_off == [], path.name
        n_formulas += formulas
    prose = [
        cell.source for each in LESSONS.values() for cell in each.cells if "outputs" not in cell
    ]
    assert n_formulas >= len(re.findall(r"\$\$[^$]+\$\$|\$[^$]+\$", "".join(prose))) > 45


def test_a_reader_scrolls_code_and_unfolds_a_solution(visit):
    page = visit("notebooks/00_start.html")
    code = page.locator(".cell_input pre", has_text="qh.split(")
    code.hover()
    page.mouse.wheel(200, 0)
    page.wait_for_function("code => code.scrollLeft > 100", arg=code.element_handle())
    solution = page.locator("pre", has_text="def solution").first
    expect(solution).to_be_hidden()
    page.get_by_text("Show the solution").first.click()
    expect(solution).to_be_visible()


def test_the_menu_opens_on_a_phone(visit):
    page = visit("index.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav a[href*='03_features']").click()
    expect(page.locator("article h1")).to_contain_text("3. ")
    page.locator(".secondary-toggle:visible").click()
    page.locator(".page-toc").get_by_text("Recap").click()
    expect(page.locator("#recap h2")).to_be_in_viewport()


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_search_works_from_a_file(visit, width):
    page = visit("index.html", width)
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("Mandel")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?*")
    page.locator("#search-results a[href*='02_circuit']").first.click()
    expect(page.locator("article h1")).to_contain_text("2. ")


def shown(figure):
    picture = figure.locator("img")
    picture.evaluate("picture => picture.decode()")
    address = picture.evaluate("picture => picture.src")
    return Path(url2pathname(address.removeprefix("file://"))).read_bytes()


@pytest.mark.parametrize(
    "lesson, explorer, label, name, value",
    [
        ("03_features", "photons", "photons", "n_photons", 3),
        ("04_readout", "hidden_size", "hidden size", "hidden_size", 32),
        ("05_rollout", "rollout", "hidden size", "hidden_size", 32),
    ],
)
def test_a_slider_shows_the_picture_of_its_position(visit, lesson, explorer, label, name, value):
    page = visit(f"notebooks/{lesson}.html")
    figure = page.locator(".cell", has_text=f"explorers.{explorer}.show").locator(".qorc-sliders")
    row = figure.locator("label", has_text=label)
    assert shown(figure) == getattr(explorers, explorer).picture()
    row.locator("input").press("ArrowRight")
    expect(row.locator("output")).to_have_text(str(value))
    assert shown(figure) == getattr(explorers, explorer).picture(**{name: value})


def test_the_slider_that_lesson_3_builds_works_too(visit):
    page = visit("notebooks/03_features.html", DESKTOP)
    figure = page.locator(".cell", has_text="def draw_feature").locator(".qorc-sliders")
    pictures = set()
    for n_photons in range(1, 6):
        expect(figure.locator("output")).to_have_text(str(n_photons))
        pictures.add(shown(figure))
        figure.locator("input").press("ArrowRight")
    assert len(pictures) == 5


def write_lesson(course, name, text, *cells):
    lesson = new_notebook(cells=[new_markdown_cell(text), *cells])
    nbformat.write(lesson, course / f"notebooks/{name}.ipynb")
    jupytext.write(lesson, course / f"notebooks/{name}.py", fmt="py:percent")


@pytest.fixture
def course(tmp_path):
    root = tmp_path / "course"
    shutil.copytree(ROOT / "book", root / "book", ignore=shutil.ignore_patterns("*.md"))
    for folder in ("docs", "notebooks"):
        (root / folder).mkdir()
    index = "# Book\n\n```{toctree}\n:glob:\n\n*\n*/*\n```\n"
    (root / "book/index.md").write_text(index)
    for page in ("README.md", "CHANGELOG.md", "docs/guide.md"):
        (root / page).write_text("# Page\n\n## Shots, and `loss`\n")
    write_lesson(root, "00_start", "# Start")
    return root


@pytest.fixture
def build(course):
    return lambda *args: main(list(map(str, args)), course)


@pytest.mark.parametrize("link", ["01_gone.ipynb", "../docs/guide.md#gone"])
def test_a_warning_fails_the_build_and_nothing_is_written(course, build, capsys, link):
    write_lesson(course, "00_start", f"# Start\n\n[on]({link})")
    with pytest.raises(SystemExit, match="not written"):
        build()
    assert "gone" in capsys.readouterr().err
    assert not (course / "build").exists()


def test_a_lesson_as_an_instructor_leaves_it(course, build):
    links = [f"[a](../docs/guide.md#{a})" for a in ("shots-and-loss", "Shots,-and-loss")]
    (course / "docs/data.csv").write_text("1,2")
    text = f"# Start\n\n{' '.join(links)} [data](../docs/data.csv) [a folder](../docs)"
    live = {"application/vnd.jupyter.widget-view+json": {"model_id": "0"}, "image/png": "AAAA"}
    outputs = [live, {"text/html": '<p class="qorc-note">Run this cell</p>'}]
    slider = new_code_cell(
        "widgets.show(ipywidgets.interactive(draw, n_photons=from_an_earlier_cell))",
        outputs=[new_output("display_data", data) for data in outputs],
    )
    write_lesson(course, "00_start", text, new_code_cell("import math"), slider)
    shutil.copy(course / "notebooks/00_start.ipynb", course / "notebooks/00_start-Copy1.ipynb")
    build()
    (path,) = (course / "build/html/notebooks").iterdir()
    page = read(path).article
    first, second, data = [link["href"] for link in page.select("p a")]
    assert first == second == "../docs/guide.html#shots-and-loss"
    assert (path.parent / data).read_text() == "1,2"
    assert page.select_one(".qorc-label:has(+ img)").text.startswith("Still picture")


def test_building_again_updates_only_its_own_files(course, build, tmp_path, capsys):
    folder = tmp_path / "site"
    folder.mkdir()
    mine = [folder / "notes.txt", folder / "README.html", folder / "docs/guide.html"]
    for path in mine[:2]:
        path.write_text("mine")
    build(folder)
    mine[2].write_text("mine")
    write_lesson(course, "00_start", "# Begin")
    build(folder)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert read(folder / "notebooks/00_start.html").article.h1.text.startswith("0. Begin")
    assert f"Kept {mine[2]}" in capsys.readouterr().out


@pytest.mark.parametrize("place, cause", [(".", "course itself"), ("README.md", "is a file")])
def test_a_wrong_folder_is_refused(course, build, capsys, place, cause):
    with pytest.raises(SystemExit):
        build(course / place)
    assert cause in capsys.readouterr().err


def test_student_copies_are_not_replaced(build, tmp_path, capsys):
    update(tmp_path / "class", {"notebooks/00_start.ipynb": b"{}"})
    with pytest.raises(SystemExit):
        build(tmp_path / "class")
    assert "holds student copies" in capsys.readouterr().err
    assert (tmp_path / "class/notebooks/00_start.ipynb").exists()


def test_an_edit_that_was_not_run_stops_the_build(course, build):
    with (course / "notebooks/00_start.py").open("a") as script:
        script.write("\n# %%\n1 + 1\n")
    with pytest.raises(SystemExit, match="refresh 00"):
        build()


def test_an_answer_typed_in_class_stays_out(course, build):
    answer = new_code_cell("def twice(x):\n    return 2 * x\n\n\nexercises.check(twice)")
    code = "def solution(x):\n    return x + x\n\n\nexercises.verify('twice', solution)"
    solution = new_code_cell(code, metadata={"tags": ["solution"]})
    write_lesson(course, "00_start", "# Start", answer, solution)
    with pytest.raises(SystemExit, match="refresh 00 --clear-answers"):
        build()
