"""Step through the slides of lessons 0 to 5 as an instructor does, on a small projector."""

import os
import re
from pathlib import Path

import bench
import pytest
from lab import BROWSER, NOTEBOOK, running_lab
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not BROWSER, reason="No Chromium on PATH")

WIDTH, HEIGHT = 1280, 720
DECKS = list(bench.SCRIPTS)[:6]
PICTURES = os.environ.get("SLIDE_PICTURES")  # a folder that gets a picture of each slide

# The cells that the class sees, once the fading is over.
ON_SCREEN = """async () => {
    const notebook = jupyterapp.shell.currentWidget.content;
    await new Promise(requestAnimationFrame);
    document.getAnimations().filter(a => a instanceof CSSTransition).forEach(a => a.finish());
    const seen = node => node.checkVisibility({opacityProperty: true, visibilityProperty: true});
    return notebook.widgets.filter(cell => seen(cell.node)).map(({node, model}) => {
        const all = selector => [...node.querySelectorAll(selector)].filter(seen);
        const sizes = all('p, li, td, pre, .cm-line, .widget-label').map(
            text => parseFloat(getComputedStyle(text).fontSize));
        const boxes = all('.cm-scroller, .jp-OutputArea-output, .jp-MarkdownOutput');
        return {
            ...node.getBoundingClientRect().toJSON(),
            number: notebook.widgets.findIndex(cell => cell.node == node),
            source: model.sharedModel.source,
            prose: model.type == 'markdown',
            figure: all('img').length > 0,
            shrunk: all('.widget-image').some(img => img.height < img.naturalHeight - 1),
            smallest: Math.min(...sizes),
            scrolls: boxes.some(box => box.scrollWidth > box.clientWidth + 1),
        };
    });
}"""


@pytest.fixture(scope="module")
def projector():
    with running_lab(WIDTH, HEIGHT) as lab:
        yield lab


@pytest.fixture
def lab(projector):
    yield projector
    projector.command("deck:stop")
    projector.command("docmanager:save")
    projector.kernel("shutdown")


def go_to(lab, words):
    """Make the first cell that holds these words the active one."""
    lab.page.evaluate(
        """words => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(
                cell => cell.model.sharedModel.source.includes(words));
        }""",
        words,
    )


def start_deck(lab):
    lab.page.locator(f"{NOTEBOOK} h1").click()
    lab.command("deck:start")
    expect(lab.page.locator(".jp-Deck h1")).to_be_in_viewport()
    lab.page.wait_for_timeout(1500)  # the extension folds the side bars once more after a second
    lab.page.locator(".jp-Deck h1").click()


def walk(lab, name):
    """Press Space up to the recap, and return each slide's cells."""
    slides = [lab.page.evaluate(ON_SCREEN)]
    while not slides[-1][-1]["source"].startswith("## Recap"):
        picture = PICTURES and lab.page.screenshot()
        lab.page.keyboard.press("Space")
        cells, last = lab.page.evaluate(ON_SCREEN), slides[-1][-1]
        assert cells[-1]["number"] > last["number"], f"Nothing new after: {last['source']}"
        if cells[0]["number"] <= last["number"]:
            slides.pop()  # the same slide, with more on it
        elif picture:
            Path(PICTURES, f"{name}-{len(slides):02}.png").write_bytes(picture)
        slides.append(cells)
    return slides


def faults(slides):
    for cells in slides:
        title = cells[0]["source"][:50]
        if cells[0]["top"] < 0 or cells[-1]["bottom"] > HEIGHT:
            yield f"{cells[-1]['bottom'] - cells[0]['top']:.0f} px high: {title}"
        if any(cell["scrolls"] or cell["right"] > WIDTH for cell in cells):
            yield f"Too wide: {title}"
        if any(cell["shrunk"] for cell in cells):
            yield f"A slider's picture is shrunk: {title}"
        if min(cell["smallest"] for cell in cells) < 18:
            yield f"Small text: {title}"


def prose_without_its_figure(slides):
    """Prose that follows a figure stays with it, unless it opens a section."""
    for before, cells in zip(slides, slides[1:], strict=False):
        only_prose = all(cell["prose"] for cell in cells)
        if only_prose and not cells[0]["source"].startswith("#") and before[-1]["figure"]:
            yield f"Prose without its figure: {cells[0]['source'][:50]}"
        if "**Predict" in cells[-1]["source"]:
            yield f"A question without its slider: {cells[-1]['source'][:50]}"


def solve(lab, stem):
    """Type the solutions into the stubs, and run the lesson from there on."""
    answers = {}
    for cell in bench.cells(stem):
        if bench.tagged(cell, "solution"):
            body, name = re.search(
                r'def solution(.*)exercises.verify."(\w+)', cell.source, re.S
            ).groups()
            answers[name] = f"def {name}{body}exercises.check({name})"
    lab.page.evaluate(
        """answers => {
            for (const {model} of jupyterapp.shell.currentWidget.content.widgets) {
                const name = model.sharedModel.source.match(/exercises.check\\((\\w+)\\)/)?.[1];
                if (name) model.sharedModel.setSource(answers[name]);
            }
        }""",
        answers,
    )
    go_to(lab, "## Warm-ups")
    lab.command("notebook:run-all-below")


@pytest.mark.parametrize("stem", DECKS)
def test_each_press_shows_more_and_all_of_it_can_be_read(lab, stem):
    lab.open(stem)
    lab.run_all()
    start_deck(lab)
    slides = walk(lab, stem)
    found = [*faults(slides), *prose_without_its_figure(slides)]
    if stem != "00_start":  # it has no lab
        solve(lab, stem)
        go_to(lab, "## Lab")
        expect(lab.page.locator(".jp-Deck .jp-OutputArea", has_text="Still to do")).to_have_count(0)
        slides = walk(lab, f"{stem}-solved")
        assert any(cell["figure"] for cell in slides[-2])
        found += faults(slides)
    assert not found, "\n".join(found)


def test_shift_enter_stays_for_the_verdict(lab):
    lab.open("00_start")
    lab.run_cell("import numpy")
    start_deck(lab)
    go_to(lab, "def lyapunov_times")
    cell = lab.page.locator(".jp-Deck .jp-CodeCell", has_text="def lyapunov_times")
    cell.get_by_text("None", exact=True).dblclick()
    lab.page.keyboard.type("n_steps * dt * 0.9056")
    for count in (2, 3):  # from the editor, and then from outside it
        lab.page.keyboard.press("Shift+Enter")
        expect(cell.locator(".jp-InputPrompt")).to_have_text(f"[{count}]:", timeout=30_000)
        expect(cell.get_by_text("Correct.")).to_be_visible()
        assert "def lyapunov_times" in lab.page.evaluate(ON_SCREEN)[-1]["source"]
    lab.page.keyboard.press("Space")
    assert lab.page.evaluate(ON_SCREEN)[0]["source"].startswith("**2.**")

    go_to(lab, "plots.loop()")
    code = lab.page.locator(".jp-Deck .cm-line", has_text="plots.loop()")
    expect(code).not_to_be_in_viewport()
    lab.page.keyboard.press("Enter")
    expect(code).to_be_in_viewport()

    lab.command("deck:stop")
    lab.page.keyboard.press("Shift+Enter")  # outside the slides it moves on, as ever
    expect(lab.page.locator(f"{NOTEBOOK} .jp-Cell.jp-mod-active")).to_contain_text("load_dataset")
